//! The paths of an item without their bytes, so that a rule on one file can ask about the others.

use super::{Entry, EntryKind, Shape, Subject};
use crate::paths;
use crate::platform::text_path;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct Outline {
    kinds: BTreeMap<PathBuf, EntryKind>,
    /// The folder of which every path is listed here, if there is one.
    whole_folder: Option<PathBuf>,
}

impl Outline {
    pub fn new<'a>(subject: &Subject, entries: impl IntoIterator<Item = &'a Entry>) -> Self {
        let folder = subject.folder();
        let locate =
            |entry: &Entry| (paths::tidy(&folder.join(text_path(&entry.path))), entry.kind);
        Self {
            kinds: entries.into_iter().map(locate).collect(),
            whole_folder: (subject.shape == Shape::Folder).then(|| folder.to_owned()),
        }
    }

    pub fn kind_at(&self, path: &Path) -> Option<EntryKind> {
        self.kinds.get(path).copied()
    }

    /// Whether `path` lies below a link or a left-out folder, where only the disk knows more.
    pub fn is_behind_a_link(&self, path: &Path) -> bool {
        path.ancestors().skip(1).any(|folder| self.kinds.contains_key(folder))
    }

    /// Whether there is a file or folder at `path`; `None` if the content does not tell.
    pub fn has(&self, path: &Path) -> Option<bool> {
        let mut from_here = self.kinds.range(path.to_owned()..);
        match from_here.next().filter(|(listed, _)| listed.starts_with(path)) {
            Some((listed, EntryKind::Dangling)) if listed == path => Some(false),
            Some((listed, EntryKind::Escaping)) if listed == path => None,
            Some(_) => Some(true),
            None if self.is_behind_a_link(path) => None,
            None => path.starts_with(self.whole_folder.as_ref()?).then_some(false),
        }
    }
}
