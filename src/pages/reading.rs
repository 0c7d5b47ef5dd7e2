//! An item as it was read for a page.

use crate::content::{Entry, EntryKind, Subject};
use crate::resolver::{Discovery, Found, Inspection, Item, inspect};
use crate::text::mask;
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// One reading of an item. Its digest, findings and text all come from the same bytes, so
/// approving this digest approves what is on screen.
pub struct Reading {
    pub item: Arc<Item>,
    pub has_copies: bool,
    /// Its scripts that are approved as part of another item, each with that item's name.
    pub approved_with: BTreeMap<String, String>,
    pub(super) main: Option<Vec<u8>>,
}

impl Reading {
    pub fn of(discovery: &Discovery, found: &Arc<Found>) -> Self {
        Self::reusing(discovery, found, None)
    }

    /// Takes the findings of `earlier` if the content is still the same. Only broken links can
    /// differ then, and the watcher has those read again.
    pub fn reusing(
        discovery: &Discovery,
        found: &Arc<Found>,
        earlier: Option<&Arc<Inspection>>,
    ) -> Self {
        let (tree, mut main) = (discovery.tree(), None);
        let mut keep_main = |entry: &Entry, bytes: Option<&[u8]>| {
            if entry.kind == EntryKind::Main {
                main = bytes.map(<[u8]>::to_vec);
            }
        };
        let inspection = found.subject.as_ref().map(|subject| {
            let earlier = earlier.filter(|earlier| earlier.content.is_ok());
            let same = earlier.filter(|it| it.content == subject.read(&tree, &mut keep_main));
            same.cloned().unwrap_or_else(|| Arc::new(inspect(&tree, subject, &mut keep_main)))
        });
        let item = Arc::new(discovery.item(&tree, found, inspection));
        let approved_with = discovery.scripts_approved_elsewhere(&tree, &item);
        Self { item, approved_with, has_copies: !discovery.copies_of(found).is_empty(), main }
    }

    pub fn subject(&self) -> Option<&Subject> {
        self.item.found.subject.as_ref()
    }

    pub fn main_name(&self) -> String {
        self.subject().map(Subject::main_name).unwrap_or_default()
    }

    /// `None` stands for the main file.
    pub(super) fn masked<'a>(&self, entry: Option<&Entry>, text: &'a str) -> Cow<'a, str> {
        match self.subject().zip(entry.or(self.item.entries().first())) {
            Some((subject, entry)) => subject.masked(entry, text),
            None => mask(text),
        }
    }

    pub fn files_changed_since(&self, earlier: &Self) -> Vec<String> {
        let [now, before] = [self.item.entries(), earlier.item.entries()]
            .map(|entries| BTreeMap::from_iter(entries.iter().map(|entry| (&entry.path, entry))));
        let paths: BTreeSet<&String> = now.keys().chain(before.keys()).copied().collect();
        paths.into_iter().filter(|path| now.get(path) != before.get(path)).cloned().collect()
    }
}
