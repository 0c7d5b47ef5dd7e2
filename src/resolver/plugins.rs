//! What is particular to plugins: their skills, and what outlasts an update.

use super::found::Keys;
use super::keys::distinct;
use super::{Found, Item};
use crate::content::{Entry, digest_of};
use crate::files::{Tree, file_names, path_text, paths};
use crate::model::{Kind, Scope};
use crate::store::Decisions;
use crate::store::keys::{path_in_place_key, published_place_key};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Running a plugin leaves these in its folder.
const BYTECODE: &str = "__pycache__";
const PACKAGES: &str = "node_modules";

pub fn attach_skills(all: &mut [Arc<Found>], unlisted: Vec<Arc<Found>>) {
    if all.iter().all(|found| found.kind() != Kind::Plugin) {
        return;
    }
    let skills = all.iter().filter(|found| found.is_a_skill()).cloned().chain(unlisted);
    let skills: BTreeMap<PathBuf, Arc<Found>> =
        skills.map(|skill| (skill.file().to_owned(), skill)).collect();
    for plugin in all.iter_mut().filter(|found| found.kind() == Kind::Plugin) {
        let Some(subject) = &plugin.subject else { continue };
        let from_its_folder = skills.range(subject.folder.clone()..);
        let below = from_its_folder.take_while(|(file, _)| file.starts_with(&subject.folder));
        // A skill's content is its whole folder, so the plugin must hold all of that.
        let is_covered = |file: &Path| {
            subject.holds(if file_names::owns_folder(file) { paths::parent(file) } else { file })
        };
        let own = below.filter(|(file, _)| is_covered(file)).map(|(_, skill)| skill.clone());
        Arc::make_mut(plugin).skills = own.collect();
    }
}

pub fn say_what_is_back_on(decisions: &Decisions, all: &mut [Arc<Found>]) {
    for found in all.iter_mut().filter(|found| found.is_back_on(decisions)) {
        for verdict in &mut Arc::make_mut(found).verdicts {
            verdict.caveat("You disabled it, and an update brought it back. `skillvet run` disables it again before the agent starts.");
        }
    }
}

fn digest_without(entries: &[Entry], folders: &[&str]) -> String {
    let is_kept = |entry: &&Entry| !entry.path.split('/').any(|part| folders.contains(&part));
    digest_of(&entries.iter().filter(is_kept).cloned().collect::<Vec<_>>())
}

impl Found {
    /// The real folder of the installed plugin that it is, or is in.
    pub(crate) fn installed_in(&self) -> Option<&Path> {
        let mut plugins = self.verdicts.iter().filter_map(|verdict| verdict.source.plugin.as_ref());
        Some(&plugins.find(|plugin| plugin.cached)?.folder)
    }

    /// For a plugin in a repository, the places through which a later install knows its approval.
    pub(crate) fn places_once_installed(&self) -> Vec<String> {
        let is_published = self.kind() == Kind::Plugin && self.scope() == Scope::Project;
        let is_a_whole_repo = self.subject.as_ref().is_some_and(|it| {
            it.project.as_ref() == Some(&it.folder) && !it.named_files.is_empty()
        });
        // Any marketplace can list a whole repository, so only its name will be the same.
        let by_name = is_a_whole_repo.then(|| published_place_key(&self.name));
        if is_published {
            distinct(self.published_places().into_iter().chain(by_name))
        } else {
            Vec::new()
        }
    }

    /// For a skill of an installed plugin, the places that are the same in every version.
    pub(crate) fn places_across_updates(&self) -> impl Iterator<Item = &String> {
        self.keys.places.iter().filter(|key| self.is_a_skill() && key.starts_with("installed "))
    }

    /// Whether the user disabled it in another version of its plugin, and it is within reach again.
    pub(crate) fn is_back_on<Log>(&self, decisions: &Decisions<Log>) -> bool {
        let mut places = self.places_across_updates().filter_map(|key| decisions.places.get(key));
        places.any(|place| place.stays_off) && !self.is_switched_off()
    }

    fn published_places(&self) -> Vec<String> {
        self.plugin_ids().map(|id| published_place_key(id)).collect()
    }

    /// Where the store has the same skill in the folder of another version of its plugin, or the
    /// same plugin as it was published.
    pub(crate) fn places_in_other_versions<Log>(&self, decisions: &Decisions<Log>) -> Vec<String> {
        let Some(version) = self.installed_in() else { return Vec::new() };
        if self.kind() == Kind::Plugin {
            return [self.published_places(), vec![published_place_key(&self.name)]].concat();
        }
        let (holder, own) = (paths::parent(version), &self.keys.places[0]);
        let id_start = format!("{}@", paths::name_of(holder));
        if !self.is_a_skill() || !self.plugin_ids().any(|id| id.starts_with(&id_start)) {
            return Vec::new();
        }
        let depth = version.iter().count();
        let inside = |key: &str| path_in_place_key(key).iter().skip(depth).collect::<PathBuf>();
        let (prefix, own_inside) = (path_text(holder.join("")), inside(own));
        let stored = decisions.places.range(prefix.clone()..).map(|(key, _)| key);
        let in_holder = stored.take_while(|key| key.starts_with(&prefix));
        in_holder.filter(|key| *key != own && inside(key) == own_inside).cloned().collect()
    }

    /// In a clone, a plugin at the root is only what it loads. An install has the rest of the
    /// repository too, which does not undo that approval.
    fn is_approved_as_a_clone(&self, decisions: &Decisions) -> bool {
        let keys = &self.keys.grants[0].read;
        let was_vetted = decisions.approval_at(&published_place_key(&self.name)).is_some();
        let part = self.definition().loaded_part.as_ref().filter(|_| was_vetted);
        let content = part.and_then(|part| part.hash(&Tree::disk()).ok());
        content.is_some_and(|content| decisions.approves_under_each(keys, &content.digest))
    }

    /// Whether it is an approved version of an installed plugin, but for what running it has left.
    pub(super) fn is_approved_but_for_leftovers(
        &self,
        entries: &[Entry],
        decisions: &Decisions,
    ) -> bool {
        if self.installed_in().is_none() {
            return false;
        }
        if self.is_approved_as_a_clone(decisions) {
            return true;
        }
        let Keys { places, grants, .. } = &self.keys;
        // An update that brings nothing else has not gained them by running.
        let last = places.iter().find_map(|place| decisions.approval_at(place));
        let of_another_version = last.filter(|_| decisions.approval_at(&places[0]).is_none());
        [&[BYTECODE][..], &[PACKAGES], &[BYTECODE, PACKAGES]].iter().any(|folders| {
            let digest = digest_without(entries, folders);
            decisions.approves_under_each(&grants[0].read, &digest)
                && of_another_version.is_none_or(|last| last.digest != digest)
        })
    }
}

impl Item {
    /// Approved along with the digest itself, since Python rewrites its bytecode at will.
    pub(crate) fn digest_without_bytecode(&self) -> Option<String> {
        self.found.installed_in().and(self.digest())?;
        Some(digest_without(self.entries(), &[BYTECODE]))
    }
}
