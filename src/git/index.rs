//! Reads git's index in each of its forms: plain, split and sparse.

use super::history::History;
use crate::files::paths::parent;
use crate::files::{COMMIT_ENTRIES, STORE_BYTES, Tree, is_absent};
use bstr::BString;
use gix::hash::Kind;
use gix::index::entry::{Flags, Mode};
use gix::index::{State, decode};
use std::path::Path;
use std::time::UNIX_EPOCH;

fn options() -> decode::Options {
    let (thread_limit, alloc_limit_bytes) = (Some(1), Some(STORE_BYTES as usize));
    decode::Options { thread_limit, alloc_limit_bytes, ..Default::default() }
}

fn decode(bytes: &[u8], hash: Kind) -> Option<State> {
    Some(State::from_bytes(bytes, UNIX_EPOCH.into(), hash, options()).ok()?.0)
}

/// A missing file is an empty index, and `None` is one that cannot be read.
pub fn read(tree: &Tree, file: &Path, hash: Kind) -> Option<State> {
    let index = match tree.read(file, STORE_BYTES) {
        Err(error) if is_absent(&error) => return Some(State::new(hash)),
        bytes => decode(&bytes.ok()?, hash)?,
    };
    let link = index.link().map(|link| link.shared_index_checksum);
    let Some(checksum) = link.filter(|checksum| !checksum.is_null()) else { return Some(index) };
    // To join the halves of a split index, gix would wait on a pipe and follow links without end.
    let shared = tree.read(&parent(file).join(format!("sharedindex.{checksum}")), STORE_BYTES);
    decode(&shared.ok()?, hash).filter(|shared| shared.link().is_none())?;
    Some(gix::index::File::at(file, hash, true, options()).ok()?.into())
}

/// A sparse index has one entry for a whole folder. This lists the files of each `wanted` one in
/// its place, out of order. A folder that cannot be listed stays.
pub fn expand(index: &mut State, root: &Path, wanted: impl Fn(&Path) -> bool) {
    if !index.is_sparse() {
        return;
    }
    let mut pending = Vec::new();
    index.remove_entries(|_, path, entry| {
        let is_wanted = entry.mode == Mode::DIR
            && gix::path::from_bstr(path).is_ok_and(|path| wanted(&root.join(path)));
        pending.extend(is_wanted.then(|| (path.to_owned(), entry.id)));
        is_wanted
    });
    let history = pending.first().and_then(|_| History::open(root).ok());
    let mut add = |path: BString, id, mode| {
        index.dangerously_push_entry(
            Default::default(),
            id,
            Flags::SKIP_WORKTREE,
            mode,
            path.as_ref(),
        )
    };
    let mut seen = 0;
    while let Some((folder, id)) = pending.pop() {
        let history = history.as_ref().filter(|_| seen <= COMMIT_ENTRIES);
        let object = history.and_then(|history| history.repository.find_tree(id).ok());
        let Some(listing) = object.as_ref().and_then(|object| object.decode().ok()) else {
            add(folder, id, Mode::DIR);
            continue;
        };
        seen += listing.entries.len();
        for entry in listing.entries {
            let mut path = folder.clone();
            path.extend_from_slice(entry.filename);
            if entry.mode.is_tree() {
                path.push(b'/');
                pending.push((path, entry.oid.into()));
            } else {
                add(path, entry.oid.into(), entry.mode.into());
            }
        }
    }
}
