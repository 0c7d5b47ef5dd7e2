//! Which item a word on the command line means.

use super::{Discovery, Found};
use crate::files::{file_names, path_text, paths};
use crate::hosts::plugin::MANIFESTS;
use crate::model::{Kind, Status};
use crate::text::shell_word;
use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use unicode_normalization::UnicodeNormalization;

/// A word that means no skill, or more than one.
#[derive(Debug)]
pub struct SelectError {
    message: String,
    /// The paths to choose from, ready for a shell.
    pub candidates: Vec<String>,
}

impl fmt::Display for SelectError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for SelectError {}

pub struct Selected {
    pub found: Arc<Found>,
    /// The path that the user gave, if they gave one.
    pub via: Option<PathBuf>,
}

/// Each word is a name, or the path of a skill's file or folder. `host` narrows the choice.
pub fn select(
    discovery: &Discovery,
    host: Option<&str>,
    words: &[PathBuf],
) -> Result<Vec<Selected>, SelectError> {
    let mut by_name: HashMap<String, Vec<usize>> = HashMap::new();
    let mut by_path: HashMap<String, Vec<usize>> = HashMap::new();
    for (index, found) in discovery.found.iter().enumerate() {
        let verdicts: Vec<_> = found
            .verdicts
            .iter()
            .filter(|verdict| host.is_none() || verdict.host == host)
            .collect();
        if verdicts.is_empty() {
            continue;
        }
        for name in
            verdicts.iter().map(|verdict| &verdict.name).chain(&found.labels).chain([&found.name])
        {
            by_name.entry(composed(name)).or_default().push(index);
        }
        if found.kind() == Kind::Plugin {
            by_path.entry(composed(&path_text(exact_path(found)))).or_default().push(index);
        }
        for path in verdicts
            .iter()
            .flat_map(|verdict| verdict.path.iter().flat_map(|path| [path, &verdict.file]))
        {
            let folder = file_names::owns_folder(path).then(|| paths::parent(path).to_owned());
            for key in [path.clone(), file_names::with_name(path, file_names::enabled)]
                .into_iter()
                .chain(folder)
            {
                by_path.entry(composed(&path_text(key))).or_default().push(index);
            }
        }
    }
    let tree = discovery.tree();
    let mut selected: Vec<Selected> = Vec::new();
    for word in words {
        let (text, path) = (path_text(word), paths::tidy(&discovery.env.cwd.join(word)));
        let in_real_folder =
            tree.real_or_same(paths::parent(&path)).join(path.file_name().unwrap_or_default());
        let at_path = [&path, &in_real_folder, &tree.real_or_same(&path)]
            .into_iter()
            .find_map(|path| by_path.get(&composed(&path_text(path))));
        let is_plainly_a_path = at_path.is_some() && text.contains(std::path::is_separator);
        let named =
            by_name.get(&composed(word.to_str().unwrap_or(&text))).filter(|_| !is_plainly_a_path);
        let mut indices: Vec<usize> = at_path.into_iter().chain(named).flatten().copied().collect();
        // A bare name means a skill first, then a plugin, and a path means the nearest kind.
        let rank = |index: &usize| {
            [Kind::Skill, Kind::Plugin].map(|kind| discovery.found[*index].kind() != kind)
        };
        let best = indices.iter().map(rank).min();
        indices.retain(|index| Some(rank(index)) == best);
        if indices.is_empty() && tree.is_file(&path) {
            indices = covering(discovery, host, &in_real_folder);
        }
        if let Some(host) = host
            && indices.is_empty()
            && select(discovery, None, std::slice::from_ref(word)).is_ok()
        {
            let message = format!("{host} does not read {text}; leave out --host, or name another");
            return Err(SelectError { message, candidates: Vec::new() });
        }
        let found = only_one(discovery, &text, &path, indices)?;
        if !selected.iter().any(|earlier| Arc::ptr_eq(&earlier.found, &found)) {
            selected.push(Selected { found, via: at_path.map(|_| path) });
        }
    }
    Ok(selected)
}

/// For a plugin whose folder is also a skill or another plugin.
fn exact_path(plugin: &Found) -> PathBuf {
    plugin.file().join(format!("#{}", plugin.name))
}

/// A disk may store `é` as `e` and an accent, while a keyboard types it as one character.
fn composed(text: &str) -> String {
    if text.is_ascii() { text.to_owned() } else { text.nfc().collect() }
}

/// The items that have this file in their content.
fn covering(discovery: &Discovery, host: Option<&str>, file: &Path) -> Vec<usize> {
    let covers = |found: &Found| {
        let is_read = host.is_none() || found.verdicts.iter().any(|verdict| verdict.host == host);
        is_read && found.subject.as_ref().is_some_and(|subject| subject.holds(file))
    };
    let mut indices: Vec<usize> =
        (0..discovery.found.len()).filter(|&index| covers(&discovery.found[index])).collect();
    // A manifest means the plugin, and a file of one of its skills means that skill.
    let is_a_manifest = MANIFESTS
        .iter()
        .any(|name| file_names::with_name(file, file_names::enabled).ends_with(name));
    let meant = if is_a_manifest { Kind::Plugin } else { Kind::Skill };
    if indices.iter().any(|&index| discovery.found[index].kind() == meant) {
        indices.retain(|&index| discovery.found[index].kind() == meant);
    }
    indices
}

fn only_one(
    discovery: &Discovery,
    word: &str,
    path: &Path,
    mut indices: Vec<usize>,
) -> Result<Arc<Found>, SelectError> {
    indices.sort_unstable();
    indices.dedup();
    let mut all: Vec<&Arc<Found>> = indices.iter().map(|&index| &discovery.found[index]).collect();
    if all.iter().any(|found| found.subject.is_some()) {
        all.retain(|found| found.subject.is_some());
    }
    // Two folders can differ only in how an accent is spelled, and then the exact path decides.
    let is_at_path = |found: &&Arc<Found>| {
        !word.is_ascii() && word.contains(std::path::is_separator) && found.file().starts_with(path)
    };
    if all.iter().any(is_at_path) {
        all.retain(is_at_path);
    }
    // `SKILL.md` beside `SKILL.md.disabled` is one place: take the one named, else the live one.
    let live = all.iter().filter(|found| found.status() != Status::Disabled).count();
    if live <= 1 && all.iter().all(|found| found.keys.places.first() == all[0].keys.places.first())
    {
        all.sort_by_key(|found| (found.file() != path, found.status()));
        all.truncate(1);
    }
    let message = match all[..] {
        [found] => return Ok(found.clone()),
        [] if let Some(host) = &discovery.options.host => {
            format!(
                "{host} reads nothing that is called {word} or lies at that path; leave out --host to see all"
            )
        }
        [] => {
            format!(
                "no skill is called {word}, and no item lies at that path; `skillvet list` shows them all"
            )
        }
        _ => format!("{word} is ambiguous; give one of these paths instead:"),
    };
    Err(SelectError {
        message,
        candidates: all.iter().map(|found| discovery.word_for(found)).collect(),
    })
}

impl Discovery {
    /// A shell word that selects exactly this skill.
    pub(crate) fn word_for(&self, found: &Found) -> String {
        let Some(path) = &found.first_verdict().path else { return shell_word(&found.name) };
        let shares_its_folder = |other: &Arc<Found>| {
            other.id != found.id
                && (other.file() == found.file()
                    || other.is_a_skill() && paths::parent(other.file()) == found.file())
        };
        let is_unclear = found.kind() == Kind::Plugin
            && (*path == self.env.cwd || self.found.iter().any(shares_its_folder));
        let path = if is_unclear { &exact_path(found) } else { path };
        let text = path_text(path.strip_prefix(&self.env.cwd).unwrap_or(path));
        let needs_a_dot = text.starts_with('-') || !text.contains(std::path::is_separator);
        shell_word(&if needs_a_dot { format!("./{text}") } else { text })
    }
}
