//! One change is one decision: which items an approval of others settles too.

use super::delta::{Delta, Role};
use super::found::ItemId;
use super::item::Item;
use crate::content::EntryKind;
use crate::model::Kind;
use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

/// What the user has read once they have read some items.
#[derive(Default)]
pub struct Covered {
    items: HashSet<ItemId>,
    /// Each real path with its hash.
    files: HashSet<(PathBuf, Option<String>)>,
    edits: HashSet<String>,
}

impl Covered {
    pub fn by<'a>(items: impl IntoIterator<Item = &'a Arc<Item>>) -> Self {
        let mut covered = Self::default();
        items.into_iter().for_each(|item| covered.add(item));
        covered
    }

    fn add(&mut self, item: &Item) {
        self.items.extend(item.found.skills.iter().map(|skill| skill.id.clone()));
        if let Some(delta) = &item.delta {
            self.files
                .extend(delta.files.iter().map(|file| (file.real.clone(), file.sha256.clone())));
            self.edits.extend(delta.edit.clone());
        } else if item.kind() != Kind::Skill {
            // Its first page shows these whole.
            let shown = item
                .entries()
                .iter()
                .filter(|it| it.kind == EntryKind::Main || item.kind() == Kind::Instructions);
            self.files
                .extend(shown.map(|entry| (item.found.locate(&entry.path), entry.sha256.clone())));
        }
    }

    /// Approving a plugin approves its skills by itself.
    fn comes_with_its_plugin(&self, item: &Item) -> bool {
        self.items.contains(&item.found.id) && !item.has_come_back() && item.digest().is_some()
    }

    /// Whether its whole change has been read with another item.
    pub fn includes(&self, item: &Item) -> bool {
        let is_read = |delta: &Arc<Delta>| {
            let has_only_those_files = !delta.files.is_empty()
                && delta
                    .files
                    .iter()
                    .all(|it| self.files.contains(&(it.real.clone(), it.sha256.clone())));
            let is_the_same_edit =
                delta.edit.as_ref().is_some_and(|edit| self.edits.contains(edit));
            has_only_those_files
                && !delta.has_a_new_effect
                && item.found.location_report.findings.is_empty()
                || is_the_same_edit && delta.is_at_most(Role::Text)
        };
        !self.items.contains(&item.found.id) && item.delta.as_ref().is_some_and(is_read)
    }
}

/// Leaves one item of each change, in the same order.
pub fn one_for_each_change(mut due: Vec<Arc<Item>>) -> Vec<Arc<Item>> {
    let mut widest_first = due.clone();
    widest_first.sort_by_key(|item| {
        let files = item.delta.as_ref().map(|delta| &delta.files[..]);
        let is_about_another_file =
            files.is_some_and(|all| all.iter().all(|it| it.path != item.found.file()));
        (
            item.kind() != Kind::Plugin,
            Reverse(files.map_or(usize::MAX, <[_]>::len)),
            is_about_another_file,
        )
    });
    let (mut covered, mut settled) = (Covered::default(), HashSet::new());
    for item in &widest_first {
        if covered.comes_with_its_plugin(item) || covered.includes(item) {
            settled.insert(&item.found.id);
        } else if item.digest().is_some() {
            covered.add(item);
        }
    }
    due.retain(|item| !settled.contains(&item.found.id));
    due
}
