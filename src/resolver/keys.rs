//! Under which keys the store knows an item.

use super::found::{Found, Grant, Keys};
use crate::content::Subject;
use crate::files::{file_names, path_text, paths};
use crate::hosts::Scan;
use crate::model::{Kind, Scope};
use crate::store::keys;
use crate::store::keys::{approval_key, installed_place_key, place_key, unread_key};
use std::collections::HashSet;
use std::path::Path;

impl Keys {
    pub fn of(scan: &Scan, found: &Found, subject: &Subject) -> Self {
        let (open, checkouts) = (scan.env.project(), &scan.checkouts);
        let holder = if subject.kind == Kind::Skill { &subject.folder } else { &subject.file };
        // What a worktree takes from its main checkout has the keys that it has there.
        let main = checkouts.repository_of(open);
        let top = if holder.starts_with(open) { open } else { &main };
        let root = checkouts.roots_above(holder, top).next().unwrap_or(open);
        // What was decided from the folder around a repository counts too, when it is open again.
        let roots = [root].into_iter().chain((root != open).then_some(open));
        let grants = roots.map(|root| Grant::of(scan, found, subject, root)).collect();
        let places = places_of(found);
        let repository = checkouts.repository_of(root);
        let moved = places.iter().filter_map(|key| keys::moved_place_key(key, root, &repository));
        let in_the_main_checkout = if *repository == root { Vec::new() } else { moved.collect() };
        let of_other_versions = match subject.kind {
            Kind::Skill | Kind::Plugin => Vec::new(),
            kind => vec![approval_key(kind, &subject.main_name()), bound_key(scan, subject, root)],
        };
        Self { places, in_the_main_checkout, grants, of_other_versions }
    }
}

impl Grant {
    /// `root` is the checkout that counts as the item's repository.
    fn of(scan: &Scan, found: &Found, subject: &Subject, root: &Path) -> Self {
        let kind = subject.kind;
        let read = match kind {
            Kind::Skill => found.labels.iter().map(|label| approval_key(kind, label)).collect(),
            Kind::Plugin => {
                // In a repository it acts on that repository, and nobody chose to install it.
                let is_chosen = scan.env.plugin_argument.as_ref() == Some(&subject.folder);
                let is_in_a_repo =
                    found.scope() == Scope::Project && !found.is_outside_agent_folders();
                let bound = || format!("{}#{}", bound_key(scan, subject, root), found.name);
                let bound = (is_in_a_repo && !is_chosen).then(bound);
                [approval_key(kind, &found.name)].into_iter().chain(bound).collect()
            }
            // `npm test` means something else in the next repository.
            _ if kind == Kind::Files || found.definition().has_effects => {
                vec![bound_key(scan, subject, root)]
            }
            _ => vec![approval_key(kind, &subject.main_name())],
        };
        let repository = path_text(&*scan.checkouts.repository_of(root));
        let unread = read.iter().map(|key: &String| unread_key(&repository, key)).collect();
        Self { read, unread }
    }
}

/// A key that holds in one repository and its worktrees.
fn bound_key(scan: &Scan, subject: &Subject, root: &Path) -> String {
    let repository = path_text(&*scan.checkouts.repository_of(root));
    let path = paths::relative(root, &subject.file);
    approval_key(subject.kind, &format!("{repository}//{}", file_names::strip_suffix(&path).0))
}

fn places_of(found: &Found) -> Vec<String> {
    let (kind, file) = (found.kind(), found.file());
    let mut places = if kind == Kind::Plugin {
        vec![format!("{}#{}", place_key(kind, file), found.name)]
    } else {
        distinct([file].into_iter().chain(found.links()).map(|path| place_key(kind, path)))
    };
    // An installed plugin and its skills keep these whatever the version's folder.
    for verdict in &found.verdicts {
        if let (Some(host), Some(plugin)) = (verdict.host, &verdict.source.plugin)
            && plugin.cached
        {
            let inside = paths::relative(&plugin.folder, file);
            places.push(installed_place_key(kind, host, &plugin.id, &inside));
        }
    }
    places
}

pub fn distinct(all: impl Iterator<Item = String>) -> Vec<String> {
    let (mut all, mut seen): (Vec<_>, _) = (all.collect(), HashSet::new());
    if all.len() > 1 {
        all.retain(|text| seen.insert(text.clone()));
    }
    all.shrink_to_fit();
    all
}
