//! Which of an item's files were themselves edited, by the paths that git knows them by.
//!
//! An item can change without that: a hook may start to name a script that was always there.

use super::Trees;
use crate::limits::SETTINGS_BYTES;
use crate::paths::parent;
use crate::resolver::Item;
use crate::tree::Tree;
use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

/// A line of JSON, whatever its depth and whether or not another follows.
fn bare(line: &str) -> &str {
    line.trim().trim_end_matches(',')
}

impl Trees<'_> {
    /// `sides` is the item before and after, where it exists.
    pub(super) fn edited_files<'a>(
        &self,
        sides: impl Iterator<Item = &'a Item>,
    ) -> BTreeSet<PathBuf> {
        let mut edited = BTreeSet::new();
        for item in sides {
            for path in item.verdicts.iter().filter_map(|verdict| verdict.path.as_ref()) {
                edited.extend(self.edited_link(path));
            }
            for entry in item.entries().iter().filter(|entry| entry.is_in_digest()) {
                let path = item.locate(&entry.path);
                edited.extend(self.edited_link(&path));
                if entry.sha256.is_some() {
                    edited.extend(self.edited_file(&path));
                }
            }
        }
        edited
    }

    /// An excerpt counts its own lines, so this looks for one of them among those that its file gained.
    pub(super) fn edited_line_of_excerpt(&self, item: &Item) -> Option<usize> {
        let excerpt = item.subject.as_ref()?.excerpt.as_ref()?;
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
        let link = inside
            .filter(|link| self.old.link_target(link) != self.new.link_target(link))
            .last()?;
        Some(self.new.real_or_same(parent(link)).join(link.file_name()?))
    }

    pub(super) fn edited_file(&self, path: &Path) -> Option<PathBuf> {
        let real = self.new.real(path).or_else(|_| self.old.real(path)).ok()?;
        let content = |tree: &Tree| {
            let hashed = tree.hash_shared(&real).ok()?;
            Some((hashed.sha256.clone(), hashed.executable))
        };
        let is_edited =
            real.starts_with(self.env.project()) && content(self.old) != content(self.new);
        is_edited.then_some(real)
    }
}
