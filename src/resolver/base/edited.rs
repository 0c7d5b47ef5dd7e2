//! Which of an item's files were themselves edited, by the paths that git knows them by.
//!
//! An item can change without that: a hook may start to name a script that was always there.

use super::Trees;
use crate::files::paths::parent;
use crate::files::{SETTINGS_BYTES, Tree};
use crate::resolver::Item;
use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

/// A line of JSON, whatever its depth and whether or not another follows.
fn bare(line: &str) -> &str {
    line.trim().trim_end_matches(',')
}

impl Trees<'_> {
    pub(super) fn edited_files(&self, old: Option<&Item>, new: Option<&Item>) -> BTreeSet<PathBuf> {
        let mut edited = BTreeSet::new();
        for (tree, item, other) in [(self.old, old, new), (self.new, new, old)] {
            let Some(item) = item else { continue };
            for path in item.found.paths() {
                edited.extend(self.edited_link(path));
            }
            let twin = other.filter(|other| other.found.file() == item.found.file());
            let shared = HashSet::<_>::from_iter(twin.into_iter().flat_map(Item::entries));
            for entry in item.entries().iter().filter(|entry| entry.is_in_digest()) {
                let path = item.found.locate(&entry.path);
                edited.extend(self.edited_link(&path));
                if entry.sha256.is_some() && !shared.contains(entry) {
                    edited.extend(self.edited_file(tree, &path));
                }
            }
        }
        edited
    }

    /// An excerpt counts its own lines, so this looks for one of them among those that its file gained.
    pub(super) fn edited_line_of_excerpt(&self, item: &Item) -> Option<usize> {
        let excerpt = item.found.subject.as_ref()?.excerpt.as_ref()?;
        let text_in = |tree: &Tree| tree.read_text(&excerpt.file, SETTINGS_BYTES).ok().flatten();
        let (old, new) = (text_in(self.old).unwrap_or_default(), text_in(self.new)?);
        let known: HashSet<&str> = old.lines().map(bare).collect();
        let own: HashSet<&str> = excerpt.text.lines().map(bare).collect();
        let mut added = new.lines().map(bare).zip(1..).filter(|(line, _)| !known.contains(line));
        let first = added.clone().next();
        added.find(|(line, _)| own.contains(line)).or(first).map(|(_, number)| number)
    }

    /// The outermost link on the way to `path` that was added, removed or pointed elsewhere.
    fn edited_link(&self, path: &Path) -> Option<PathBuf> {
        let inside = path.ancestors().take_while(|above| above.starts_with(self.env.project()));
        let edited = inside.filter(|link| self.old.link_target(link) != self.new.link_target(link));
        let link = edited.last()?;
        Some(self.new.real_or_same(parent(link)).join(link.file_name()?))
    }

    /// The file that `path` leads to on one `side`, if the other has something else there.
    pub(super) fn edited_file(&self, side: &Tree, path: &Path) -> Option<PathBuf> {
        let real = side.real(path).ok()?;
        let content = |tree: &Tree| {
            tree.real(&real).ok().filter(|same| *same == real)?;
            let hashed = tree.hash_shared(&real).ok()?;
            Some((hashed.sha256.clone(), hashed.executable))
        };
        let is_edited =
            real.starts_with(self.env.project()) && content(self.old) != content(self.new);
        is_edited.then_some(real)
    }
}
