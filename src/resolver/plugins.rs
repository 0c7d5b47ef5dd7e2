//! What is particular to plugins: their keys in the store, and what outlasts an update.

use super::{Found, Item};
use crate::content::{Entry, digest_of};
use crate::files::{file_names, path_text, paths};
use crate::hosts::{Definition, Scan};
use crate::model::{Kind, Scope};
use crate::store::Decisions;
use crate::store::keys::{approval_key, installed_place_key, path_in_place_key, place_key};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Running a plugin leaves these in its folder.
const BYTECODE: &str = "__pycache__";
const PACKAGES: &str = "node_modules";

pub fn describe(scan: &Scan, found: &mut Found, other: &Definition, repository: &str) {
    let (name, subject) = (found.name.clone(), &other.subject);
    found.places = vec![format!("{}#{name}", place_key(Kind::Plugin, &subject.folder))];
    found.places.extend(installed_places(found));
    let ids = found
        .verdicts
        .iter()
        .filter_map(|verdict| Some(verdict.source.plugin.as_ref()?.id.clone()));
    found.labels = [name.clone()].into_iter().chain(ids).collect();
    found.approval_keys = vec![approval_key(Kind::Plugin, &name)];
    // In a repository it acts on that repository, and nobody chose to install it.
    let is_chosen = scan.env.plugin_argument.as_ref() == Some(&subject.folder);
    if found.scope() == Scope::Project && !found.is_outside_agent_folders() && !is_chosen {
        let path = paths::relative(scan.env.project(), &subject.folder);
        let bound = format!("{repository}//{}#{name}", file_names::strip_suffix(&path).0);
        found.approval_keys.push(approval_key(Kind::Plugin, &bound));
    }
}

/// The places of an installed plugin, or of one of its skills, whatever the version's folder.
pub fn installed_places(found: &Found) -> Vec<String> {
    let installs = found.verdicts.iter().filter_map(|verdict| {
        Some((verdict.host?, verdict.source.plugin.as_ref().filter(|plugin| plugin.cached)?))
    });
    installs
        .map(|(host, plugin)| {
            installed_place_key(
                found.id.0,
                host,
                &plugin.id,
                &paths::relative(&plugin.folder, found.file()),
            )
        })
        .collect()
}

pub fn attach_skills(all: &mut [Arc<Found>], unlisted: Vec<Arc<Found>>) {
    if all.iter().all(|found| found.id.0 != Kind::Plugin) {
        return;
    }
    let skills = all.iter().filter(|found| found.is_a_skill()).cloned().chain(unlisted);
    let skills: BTreeMap<PathBuf, Arc<Found>> =
        skills.map(|skill| (skill.file().to_owned(), skill)).collect();
    for plugin in all.iter_mut().filter(|found| found.id.0 == Kind::Plugin) {
        let Some(subject) = &plugin.subject else { continue };
        let below = skills
            .range(subject.folder.clone()..)
            .take_while(|(file, _)| file.starts_with(&subject.folder));
        // A skill's content is its whole folder, so the plugin must hold all of that.
        let is_covered = |file: &Path| {
            subject.holds(if file_names::owns_folder(file) { paths::parent(file) } else { file })
        };
        let own =
            below.filter(|(file, _)| is_covered(file)).map(|(_, skill)| skill.clone()).collect();
        Arc::make_mut(plugin).skills = own;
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
        let is_published = self.id.0 == Kind::Plugin && self.scope() == Scope::Project;
        if is_published { self.published_places() } else { Vec::new() }
    }

    fn published_places(&self) -> Vec<String> {
        let plugins = self.verdicts.iter().filter_map(|verdict| verdict.source.plugin.as_ref());
        plugins.map(|plugin| crate::store::keys::published_place_key(&plugin.id)).collect()
    }

    /// Where the store has the same skill in the folder of another version of its plugin, or the
    /// same plugin as it was published.
    pub(crate) fn places_in_other_versions<Log>(&self, decisions: &Decisions<Log>) -> Vec<String> {
        if self.id.0 == Kind::Plugin && self.installed_in().is_some() {
            return self.published_places();
        }
        let Some(version) = self.installed_in().filter(|_| self.is_a_skill()) else {
            return Vec::new();
        };
        let (holder, own) = (paths::parent(version), path_in_place_key(&self.places[0]));
        let mut ids = self.verdicts.iter().filter_map(|verdict| verdict.source.plugin.as_ref());
        if !ids.any(|plugin| plugin.id.starts_with(&format!("{}@", paths::name_of(holder)))) {
            return Vec::new();
        }
        let inside = |path: &Path| path.iter().skip(version.iter().count()).collect::<PathBuf>();
        let prefix = path_text(holder.join(""));
        let stored = decisions
            .places
            .range(prefix.clone()..)
            .map(|(key, _)| key)
            .take_while(|key| key.starts_with(&prefix));
        stored
            .filter(|key| {
                **key != self.places[0] && inside(&path_in_place_key(key)) == inside(&own)
            })
            .cloned()
            .collect()
    }
}

impl Item {
    /// Approved along with the digest itself, since Python rewrites its bytecode at will.
    pub(crate) fn digest_without_bytecode(&self) -> Option<String> {
        self.installed_in().and(self.digest()).map(|_| digest_without(self.entries(), &[BYTECODE]))
    }

    /// Whether it is an approved version of an installed plugin, but for what running it has left.
    pub(super) fn has_only_gained_by_running(&self, decisions: &Decisions) -> bool {
        if self.installed_in().is_none() || self.digest().is_none() {
            return false;
        }
        let approved_here =
            decisions.places.get(&self.places[0]).and_then(|place| place.approval.as_ref());
        // An update that brings nothing else has not gained them by running.
        let mut approvals =
            self.places.iter().filter_map(|place| decisions.places.get(place)?.approval.as_ref());
        let last_of_another_version = approvals.next().filter(|_| approved_here.is_none());
        [&[BYTECODE][..], &[PACKAGES], &[BYTECODE, PACKAGES]]
            .iter()
            .map(|folders| digest_without(self.entries(), folders))
            .any(|digest| {
                self.approval_keys.iter().all(|key| decisions.approves(key, &digest))
                    && last_of_another_version.is_none_or(|last| last.digest != digest)
            })
    }
}
