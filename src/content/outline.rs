//! The paths of an item without their bytes, so that a rule on one file can ask about the others.

use super::{Entry, EntryKind, Shape, Subject};
use crate::files::{paths, text_path};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct Outline {
    kinds: BTreeMap<PathBuf, EntryKind>,
    /// Each link with the path that it names.
    links: BTreeMap<PathBuf, PathBuf>,
    /// The folder of which every path is listed here, if there is one.
    whole_folder: Option<PathBuf>,
}

impl Outline {
    pub fn new<'a>(subject: &Subject, entries: impl IntoIterator<Item = &'a Entry>) -> Self {
        let folder = &subject.folder;
        let is_whole = subject.shape == Shape::Folder || subject.named_folders == [""];
        let mut outline =
            Self { whole_folder: is_whole.then(|| folder.clone()), ..Self::default() };
        for entry in entries {
            let path = paths::tidy(&folder.join(text_path(&entry.path)));
            if let Some(target) = &entry.link {
                let target = paths::tidy(&paths::parent(&path).join(text_path(target)));
                outline.links.insert(path.clone(), target);
            }
            outline.kinds.insert(path, entry.kind);
        }
        outline
    }

    pub fn has_links(&self) -> bool {
        !self.links.is_empty()
    }

    /// Where `path` leads through the item's own links.
    pub fn without_links(&self, path: &Path) -> PathBuf {
        const MOST_LINKS_IN_A_ROW: usize = 40;
        let mut path = paths::tidy(path);
        for _ in 0..MOST_LINKS_IN_A_ROW {
            let links = path.ancestors().filter_map(|step| self.links.get_key_value(step));
            let Some((link, target)) = links.last() else { break };
            path = target.iter().chain(path.iter().skip(link.iter().count())).collect();
        }
        path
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
