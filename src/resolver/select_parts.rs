//! Which part of a settings file a word means: by its id, a server's name, or a script that it runs.

use super::Options;
use super::discovery::{Discovery, discover};
use super::found::Found;
use super::select::{SelectError, Selected, discover_and_select, select};
use crate::content::{Effect, PartKind};
use crate::files::{Env, path_text, paths};
use crate::model::{EffectKind, Kind};
use crate::text::shell_word;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::slice::from_ref;
use std::sync::Arc;

type Selection = Result<Vec<Selected>, SelectError>;

/// The same as [`discover_and_select`], where a word may also mean a part.
pub fn discover_and_select_parts(
    env: &Env,
    options: &Options,
    host: Option<&str>,
    words: &[PathBuf],
) -> Result<(Discovery, Vec<Selected>), SelectError> {
    let discovery = discover(env, options);
    // Most words are names of items, and one lookup of them all is quickest.
    let may_be_a_script = |word: &PathBuf| discovery.tree().is_file(&env.cwd.join(word));
    let are_items = select(&discovery, host, words).is_ok();
    let (mut parts, mut others) = (Vec::<Selected>::new(), Vec::new());
    for word in words {
        let meant = if are_items && !may_be_a_script(word) {
            Vec::new()
        } else {
            meant_by(&discovery, host, word)?
        };
        others.extend(meant.is_empty().then(|| word.clone()));
        for chosen in meant {
            match parts.iter_mut().find(|earlier| earlier.found.id == chosen.found.id) {
                Some(earlier) => earlier.parts.extend(chosen.parts),
                None => parts.push(chosen),
            }
        }
    }
    let (discovery, mut selected) = match select(&discovery, host, &others) {
        Ok(selected) => (discovery, selected),
        Err(_) => discover_and_select(env, options, host, &others)?,
    };
    parts.retain(|part| selected.iter().all(|whole| whole.found.id != part.found.id));
    selected.extend(parts);
    Ok((discovery, selected))
}

/// Empty if it means no part.
fn meant_by(discovery: &Discovery, host: Option<&str>, word: &PathBuf) -> Selection {
    let (text, file) = (path_text(word), paths::tidy(&discovery.env.cwd.join(word)));
    if discovery.tree().is_file(&file) {
        return run_from(discovery, host, &discovery.tree().real_or_same(&file));
    }
    if select(discovery, host, from_ref(word))
        .map_or_else(|error| !error.candidates.is_empty(), |_| true)
    {
        return Ok(Vec::new());
    }
    let text = word.to_str().unwrap_or(&text);
    for (at, _) in text.match_indices('#') {
        if let Ok(selected) = select(discovery, host, &[text[..at].into()]) {
            return with_this_id(discovery, &selected[0].found, &text[at + 1..]).map(|it| vec![it]);
        }
    }
    let is_the_server = |effect: &Effect| {
        effect.part.as_ref().is_some_and(|part| part.kind == PartKind::Server && part.name == text)
    };
    let having = settings(discovery, host).map(|found| parts_of(discovery, found, is_the_server));
    let having = having.filter_map(Result::transpose).collect::<Selection>()?;
    if having.len() > 1 {
        let candidates = having.iter().map(|it| shell_word(&it.found.id_of(text))).collect();
        let message = format!("{text} is ambiguous; give one of these ids instead:");
        return Err(SelectError { message, candidates });
    }
    Ok(having)
}

fn settings<'a>(
    discovery: &'a Discovery,
    host: Option<&'a str>,
) -> impl Iterator<Item = &'a Arc<Found>> {
    discovery
        .found
        .iter()
        .filter(move |found| found.kind() == Kind::Settings && found.is_read_by(host))
}

/// The parts that run this script, unless it is an item by itself.
fn run_from(discovery: &Discovery, host: Option<&str>, script: &Path) -> Selection {
    let holds_it = |found: &&Arc<Found>| found.subject.as_ref().is_some_and(|it| it.holds(script));
    let holders = Vec::from_iter(settings(discovery, host).filter(holds_it));
    if holders.is_empty() || discovery.found.iter().any(|found| found.file() == script) {
        return Ok(Vec::new());
    }
    let running_it = |found: &Arc<Found>| {
        parts_of(discovery, found, |effect| {
            let mut reached = effect.reach.iter();
            effect.kind == EffectKind::Runs && reached.any(|it| found.locate(&it.path) == script)
        })
    };
    holders.into_iter().map(running_it).filter_map(Result::transpose).collect()
}

fn with_this_id(
    discovery: &Discovery,
    found: &Arc<Found>,
    name: &str,
) -> Result<Selected, SelectError> {
    // A part that has left the file can still be forgotten.
    if let Some(kind) = found.refusals.parts.get(name) {
        return Ok(Selected {
            found: found.clone(),
            via: None,
            parts: [(name.into(), *kind)].into(),
        });
    }
    parts_of(discovery, found, |effect| effect.name() == name)?.ok_or_else(|| {
        let item = discovery.read_item(&discovery.tree(), found);
        let parts = item.report.effects.iter().filter(|effect| effect.stands_for_its_part);
        let candidates = parts.take(40).map(|it| shell_word(&found.id_of(&it.name()))).collect();
        SelectError { message: format!("{} has no part called {name}", found.name), candidates }
    })
}

/// The parts of the effects that are wanted; `None` if there is no such effect.
fn parts_of(
    discovery: &Discovery,
    found: &Arc<Found>,
    is_wanted: impl Fn(&Effect) -> bool,
) -> Result<Option<Selected>, SelectError> {
    let (item, mut parts) = (discovery.read_item(&discovery.tree(), found), BTreeMap::new());
    for effect in item.report.effects.iter().filter(|effect| is_wanted(effect)) {
        match &effect.part {
            Some(part) => parts.insert(part.name.clone(), part.kind),
            None => parts.insert(effect.name(), PartKind::Other),
        };
    }
    Ok((!parts.is_empty()).then(|| Selected { found: found.clone(), via: None, parts }))
}
