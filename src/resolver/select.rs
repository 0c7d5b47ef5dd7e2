//! Which item a word on the command line means.

use super::Options;
use super::discovery::discover;
use super::{Discovery, Found};
use crate::content::PartKind;
use crate::files::Env;
use crate::files::{file_names, path_text, paths};
use crate::hosts::plugin::MANIFESTS;
use crate::model::{Kind, Status};
use crate::text::shell_word;
use derive_more::{Display, Error};
use std::collections::BTreeMap;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use unicode_normalization::UnicodeNormalization;

/// A word that means no skill, or more than one.
#[derive(Debug, Display, Error)]
#[display("{message}")]
pub struct SelectError {
    pub(super) message: String,
    /// The paths to choose from, ready for a shell.
    pub candidates: Vec<String>,
}

pub struct Selected {
    pub found: Arc<Found>,
    /// The path that the user gave, if they gave one.
    pub via: Option<PathBuf>,
    /// Empty for the whole item.
    pub parts: BTreeMap<String, PartKind>,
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
        if !found.is_read_by(host) {
            continue;
        }
        let hosts_names = found.verdicts_of(host).map(|verdict| &verdict.name);
        for name in hosts_names.chain(&found.labels).chain([&found.name]) {
            by_name.entry(composed(name)).or_default().push(index);
        }
        for path in paths_that_mean(found, host) {
            by_path.entry(composed(&path_text(path))).or_default().push(index);
        }
    }
    let tree = discovery.tree();
    let mut selected: Vec<Selected> = Vec::new();
    for word in words {
        let (text, path) = (path_text(word), paths::tidy(&discovery.env.cwd.join(word)));
        let in_real_folder =
            tree.real_or_same(paths::parent(&path)).join(path.file_name().unwrap_or_default());
        let at = |path: &Path| by_path.get(&composed(&path_text(path)));
        let at_path = at(&path).or(at(&in_real_folder)).or(at(&tree.real_or_same(&path)));
        let is_plainly_a_path = at_path.is_some() && text.contains(std::path::is_separator);
        let named =
            by_name.get(&composed(word.to_str().unwrap_or(&text))).filter(|_| !is_plainly_a_path);
        let mut indices: Vec<usize> = at_path.into_iter().chain(named).flatten().copied().collect();
        // A bare name means a skill first, then a plugin, and a path means the nearest kind.
        for kind in [Kind::Skill, Kind::Plugin] {
            prefer(&mut indices, |&at| discovery.found[at].kind() == kind);
        }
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
            selected.push(Selected { found, via: at_path.map(|_| path), parts: BTreeMap::new() });
        }
    }
    Ok(selected)
}

fn paths_that_mean(found: &Found, host: Option<&str>) -> Vec<PathBuf> {
    let mut all = Vec::from_iter((found.kind() == Kind::Plugin).then(|| exact_path(found)));
    for verdict in found.verdicts_of(host) {
        for path in verdict.path.iter().flat_map(|path| [path, &verdict.file]) {
            all.extend([path.clone(), file_names::with_name(path, file_names::enabled)]);
            all.extend(file_names::owns_folder(path).then(|| paths::parent(path).to_owned()));
        }
    }
    all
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
    let holds_it =
        |found: &Found| found.subject.as_ref().is_some_and(|subject| subject.holds(file));
    let mut indices = Vec::from_iter(0..discovery.found.len());
    indices.retain(|&at| discovery.found[at].is_read_by(host) && holds_it(&discovery.found[at]));
    // A manifest means the plugin, and a file of one of its skills means that skill.
    let enabled = file_names::with_name(file, file_names::enabled);
    let is_a_manifest = MANIFESTS.iter().any(|name| enabled.ends_with(name));
    let meant = if is_a_manifest { Kind::Plugin } else { Kind::Skill };
    prefer(&mut indices, |&at| discovery.found[at].kind() == meant);
    indices
}

/// Keeps only those that are preferred, if any is.
fn prefer<T>(all: &mut Vec<T>, is_preferred: impl Fn(&T) -> bool) {
    if all.iter().any(&is_preferred) {
        all.retain(is_preferred);
    }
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
    prefer(&mut all, |found| found.subject.is_some());
    // Two folders can differ only in how an accent is spelled, and then the exact path decides.
    if !word.is_ascii() && word.contains(std::path::is_separator) {
        prefer(&mut all, |found| found.file().starts_with(path));
    }
    // `SKILL.md` beside `SKILL.md.disabled` is one place: take the one named, else the live one.
    let live = all.iter().filter(|found| found.status() != Status::Disabled).count();
    if live <= 1 && all.iter().all(|found| found.keys.places.first() == all[0].keys.places.first())
    {
        all.sort_by_key(|found| (found.file() != path, found.status()));
        all.truncate(1);
    }
    let message = match (&all[..], &discovery.options.host) {
        ([found], _) => return Ok(Arc::clone(found)),
        ([], Some(host)) => format!(
            "{host} reads nothing that is called {word} or lies at that path; leave out --host to see all"
        ),
        ([], None) => {
            format!("no item is called {word} or lies at that path; `skillvet list` shows them all")
        }
        _ => format!("{word} is ambiguous; give one of these paths instead:"),
    };
    let candidates = all.iter().map(|found| discovery.word_for(found)).collect();
    Err(SelectError { message, candidates })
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

/// The same after a fresh discovery. A file that is no item may be one that an agent's arguments
/// name, as with `--settings`, so it becomes an item for this purpose.
pub fn discover_and_select(
    env: &Env,
    options: &Options,
    host: Option<&str>,
    words: &[PathBuf],
) -> Result<(Discovery, Vec<Selected>), SelectError> {
    let discovery = discover(env, options);
    let error = match select(&discovery, host, words) {
        Ok(selected) => return Ok((discovery, selected)),
        Err(error) => error,
    };
    let unknown =
        words.iter().filter(|word| select(&discovery, None, std::slice::from_ref(word)).is_err());
    let files_in_arguments =
        env.files_among(&discovery.tree(), unknown.map(|word| env.cwd.join(word)));
    // With one host, a file that is no item may be another host's.
    if files_in_arguments.is_empty() || !error.candidates.is_empty() || options.host.is_some() {
        return Err(error);
    }
    let discovery = discover(&Env { files_in_arguments, ..env.clone() }, options);
    select(&discovery, None, words).map(|selected| (discovery, selected))
}
