//! A checkout's index and objects, read once for all of its items.

use crate::git::History;
use bstr::{BString, ByteSlice};
use gix::ObjectId;
use gix::index::entry::Mode;
use gix::index::{Entry, State};
use std::cell::RefCell;
use std::collections::HashMap;

type Folder = HashMap<BString, (ObjectId, Mode)>;

pub struct Opened {
    index: State,
    pub history: History,
    top_of_head: Option<ObjectId>,
    folders: RefCell<HashMap<ObjectId, Option<Folder>>>,
}

impl Opened {
    pub fn new(index: State, history: History) -> Self {
        let top = || history.repository.find_commit(history.find("HEAD")?).ok()?.tree_id().ok();
        let top_of_head = top().map(|id| id.detach());
        Self { index, history, top_of_head, folders: RefCell::default() }
    }

    /// The index entries of a file or folder, each with what follows `path` in its own.
    pub fn entries_at<'a>(&'a self, path: &'a str) -> impl Iterator<Item = (&'a [u8], &'a Entry)> {
        let (index, path) = (&self.index, path.as_bytes());
        let first = index.entries().partition_point(|entry| entry.path(index).as_bytes() < path);
        let with_rest =
            move |entry: &'a Entry| Some((entry.path(index).strip_prefix(path)?, entry));
        let alike = index.entries()[first..].iter().map_while(with_rest);
        alike.filter(|(rest, _)| rest.is_empty() || rest.starts_with(b"/"))
    }

    pub fn in_head(&self, path: &[u8]) -> Option<(ObjectId, Mode)> {
        let mut folders = self.folders.borrow_mut();
        path.split_str("/").try_fold((self.top_of_head?, Mode::DIR), |(id, _), name| {
            let folder = folders.entry(id).or_insert_with(|| self.folder(id));
            folder.as_ref()?.get(name.as_bstr()).copied()
        })
    }

    fn folder(&self, id: ObjectId) -> Option<Folder> {
        let folder = self.history.repository.find_tree(id).ok()?;
        let entries = folder.decode().ok()?.entries.into_iter();
        Some(entries.map(|it| (it.filename.into(), (it.oid.into(), it.mode.into()))).collect())
    }
}
