//! Hands each command of an item to [`Reach`], and gathers what they run.

use super::scan::Scan;
use crate::content::effects::names_in;
use crate::content::{Declared, Origin, Subject};
use crate::files::{file_names, paths};
use crate::model::{EffectKind, Kind};
use crate::reach::{Notes, Reach, Repo, Start};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct Ran {
    /// By the `what` of each effect.
    pub trees: BTreeMap<String, Vec<(usize, PathBuf)>>,
    pub notes: Notes,
    /// Those that a command itself names.
    pub scripts: BTreeSet<PathBuf>,
    /// The files that commands name only to lint or test them.
    pub only_checked: BTreeSet<PathBuf>,
    pub is_past_the_limit: bool,
}

/// Where commands are declared.
pub struct Place<'a> {
    pub scan: &'a Scan<'a>,
    pub subject: &'a Subject,
    pub project: &'a Path,
    pub file: &'a Path,
    /// The folder that the host takes for the project, or the plugin's.
    pub owner: &'a Path,
}

impl Ran {
    /// `words` are the files that the words of the commands name.
    pub fn follow(&mut self, declared: &Declared, words: &BTreeSet<PathBuf>, at: &Place) {
        let Place { scan, subject, project, file, owner } = *at;
        let is_private = |path: &Path| scan.is_private(project, path);
        let repo = Repo::new(&scan.tree, project, &is_private);
        let mut reach = Reach::new(&repo, &mut self.notes);
        let working_folder = if subject.kind == Kind::Plugin { project } else { owner };
        let start = Start { working_folder, plugin: owner, skill: paths::parent(file) };
        let mut by_name: BTreeMap<String, Vec<&PathBuf>> = BTreeMap::new();
        for word in words {
            by_name.entry(paths::name_of(word)).or_default().push(word);
        }
        let (mut seen, mut times_named) = (BTreeSet::new(), BTreeMap::<&PathBuf, usize>::new());
        for effect in
            declared.effects.iter().filter(|effect| seen.insert((&effect.what, effect.kind)))
        {
            let named = Vec::from_iter(
                names_in(&effect.what).filter_map(|name| by_name.get(name)).flatten(),
            );
            named.iter().for_each(|file| *times_named.entry(file).or_default() += 1);
            if effect.origin == Origin::Program {
                let name = paths::relative(&subject.folder, file);
                let tree = reach.of("", &[file.to_owned()], &start);
                self.trees.insert(file_names::strip_suffix(&name).0.to_owned(), tree);
            } else if effect.kind == EffectKind::Runs {
                let scripts = named.into_iter().filter(|file| repo.is_a_script(file));
                let scripts = Vec::from_iter(scripts.map(|file| (*file).clone()));
                // A module that the host imports has no command line.
                let lines = declared.commands.get(&effect.what).cloned();
                let tree = self.trees.entry(effect.what.clone()).or_default();
                for line in lines.unwrap_or([String::new()].into()) {
                    tree.extend(reach.of(&line, &scripts, &start));
                }
                self.scripts.extend(scripts);
            }
        }
        self.is_past_the_limit |= repo.is_past_the_limit();
        let checked = std::mem::take(&mut self.notes.checked);
        for (file, times) in times_named {
            if checked.iter().filter(|it| *it == file).count() == times {
                self.only_checked.insert(file.clone());
            } else {
                self.only_checked.remove(file);
            }
        }
        self.scripts.retain(|script| self.notes.whole.contains(script));
    }
}
