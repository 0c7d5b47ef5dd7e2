//! Which skill a word on the command line means.

use super::{Catalog, Skill};
use crate::model::Status;
use crate::platform::path_text;
use crate::text::shell_word;
use crate::{file_names, paths};
use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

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
    pub skill: Arc<Skill>,
    /// The path that the user gave, if they gave one.
    pub via: Option<PathBuf>,
}

/// Each word is a name, or the path of a skill's file or folder. `host` narrows the choice.
pub fn select(
    catalog: &Catalog,
    host: Option<&str>,
    words: &[PathBuf],
) -> Result<Vec<Selected>, SelectError> {
    let mut by_name: HashMap<&str, Vec<usize>> = HashMap::new();
    let mut by_path: HashMap<PathBuf, Vec<usize>> = HashMap::new();
    for (index, skill) in catalog.skills.iter().enumerate() {
        let verdicts: Vec<_> = skill
            .verdicts
            .iter()
            .filter(|verdict| host.is_none() || verdict.host == host)
            .collect();
        if verdicts.is_empty() {
            continue;
        }
        for name in verdicts
            .iter()
            .map(|verdict| &verdict.name)
            .chain(&skill.names_on_disk)
            .chain([&skill.name])
        {
            by_name.entry(name).or_default().push(index);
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
                by_path.entry(key).or_default().push(index);
            }
        }
    }
    let tree = catalog.tree();
    let mut selected: Vec<Selected> = Vec::new();
    for word in words {
        let (text, path) = (path_text(word), paths::tidy(&catalog.env.cwd.join(word)));
        let in_real_folder =
            tree.real_or_same(paths::parent(&path)).join(path.file_name().unwrap_or_default());
        let at_path = [&path, &in_real_folder, &tree.real_or_same(&path)]
            .into_iter()
            .find_map(|path| by_path.get(path));
        let is_plainly_a_path = at_path.is_some() && text.contains(std::path::is_separator);
        let named = by_name.get(word.to_str().unwrap_or(&text)).filter(|_| !is_plainly_a_path);
        let indices: Vec<usize> = at_path.into_iter().chain(named).flatten().copied().collect();
        if let Some(host) = host.filter(|_| indices.is_empty())
            && select(catalog, None, std::slice::from_ref(word)).is_ok()
        {
            let message = format!("{host} does not read {text}; leave out --host, or name another");
            return Err(SelectError { message, candidates: Vec::new() });
        }
        let skill = only_one(catalog, &text, &path, indices)?;
        if !selected.iter().any(|earlier| Arc::ptr_eq(&earlier.skill, &skill)) {
            selected.push(Selected { skill, via: at_path.map(|_| path) });
        }
    }
    Ok(selected)
}

fn only_one(
    catalog: &Catalog,
    word: &str,
    path: &Path,
    mut indices: Vec<usize>,
) -> Result<Arc<Skill>, SelectError> {
    indices.sort_unstable();
    indices.dedup();
    let mut skills: Vec<&Arc<Skill>> =
        indices.iter().map(|&index| &catalog.skills[index]).collect();
    if skills.iter().any(|skill| skill.subject.is_some()) {
        skills.retain(|skill| skill.subject.is_some());
    }
    // `SKILL.md` beside `SKILL.md.disabled` is one place: take the one named, else the live one.
    let live = skills.iter().filter(|skill| skill.status() != Status::Disabled).count();
    if live <= 1 && skills.iter().all(|skill| skill.places.first() == skills[0].places.first()) {
        skills.sort_by_key(|skill| (skill.file() != path, skill.status()));
        skills.truncate(1);
    }
    let message = match skills[..] {
        [skill] => return Ok(skill.clone()),
        [] => format!(
            "no skill is called {word} or lies at that path; `skillvet list` shows them all"
        ),
        _ => format!("{word} is ambiguous; give one of these paths instead:"),
    };
    Err(SelectError {
        message,
        candidates: skills.iter().map(|skill| catalog.word_for(skill)).collect(),
    })
}

impl Catalog {
    /// A shell word that selects exactly this skill.
    pub(crate) fn word_for(&self, skill: &Skill) -> String {
        let Some(path) = &skill.first_verdict().path else { return shell_word(&skill.name) };
        let text = path_text(path.strip_prefix(&self.env.cwd).unwrap_or(path));
        let needs_a_dot = text.starts_with('-') || !text.contains(std::path::is_separator);
        shell_word(&if needs_a_dot { format!("./{text}") } else { text })
    }
}
