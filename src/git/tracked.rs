//! The paths in git's index, spelled so that they can be looked up on any system.

use crate::files::portable_text;
use gix::glob::pattern::Case;
use gix::index::entry::Mode;
use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

pub struct Tracked {
    /// All paths in one text, since the gate waits while tens of thousands of them are stored.
    paths: String,
    /// Where each path is in that text, sorted by path.
    entries: Vec<(Range<usize>, Mode)>,
    case: Case,
}

fn key_of(path: &Path, case: Case) -> Cow<'_, str> {
    match path.to_str().filter(|text| !text.contains('\\')) {
        _ if case == Case::Fold => portable_text(path).to_lowercase().into(),
        Some(plain) => plain.into(),
        None => portable_text(path).into(),
    }
}

/// Every path that it is given starts from the checkout's root.
impl Tracked {
    pub fn of(index: &gix::index::State, case: Case) -> Option<Self> {
        let mut paths = String::with_capacity(index.path_backing().len());
        let mut entries = Vec::with_capacity(index.entries().len());
        for entry in index.entries() {
            let start = paths.len();
            let path = gix::path::from_bstr(entry.path(index)).ok()?;
            // A folder in a sparse index ends with `/`.
            paths += key_of(&path, case).trim_end_matches('/');
            entries.push((start..paths.len(), entry.mode));
        }
        entries.sort_by_key(|(path, _)| &paths[path.clone()]);
        Some(Self { paths, entries, case })
    }

    /// The first entry that does not sort before `key`.
    fn first_from(&self, key: &str) -> Option<(&str, Mode)> {
        let position = self.entries.partition_point(|(path, _)| &self.paths[path.clone()] < key);
        let (path, mode) = self.entries.get(position)?;
        Some((&self.paths[path.clone()], *mode))
    }

    fn mode_of(&self, key: &str) -> Option<Mode> {
        self.first_from(key).filter(|(path, _)| *path == key).map(|(_, mode)| mode)
    }

    pub fn mode_at(&self, path: &Path) -> Option<Mode> {
        self.mode_of(&key_of(path, self.case))
    }

    /// A folder is tracked if anything in it is, and all of a submodule is.
    pub fn contains(&self, path: &Path) -> bool {
        let as_folder = [&key_of(path, self.case), "/"].concat();
        // A tracked file where the disk has a folder is a submodule, or a link to that folder.
        let mut itself_and_above = as_folder.rmatch_indices('/').map(|(end, _)| &as_folder[..end]);
        as_folder == "/"
            || self.first_from(&as_folder).is_some_and(|(path, _)| path.starts_with(&as_folder))
            || itself_and_above.any(|key| self.mode_of(key).is_some())
    }
}
