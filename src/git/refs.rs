//! What gix cannot say of refs: anything kept in a reftable, and the first line of `FETCH_HEAD`.

use super::GitFolders;
use super::reftable::{self, Record};
use crate::files::Tree;
use gix::ObjectId;

/// As many as git follows.
const MOST_SYMBOLIC_REFS: usize = 5;

pub fn uses_reftable(tree: &Tree, folders: &GitFolders) -> bool {
    tree.is_file(&folders.common.join("reftable/tables.list"))
}

/// A worktree has a stack of its own for `HEAD` and the like.
fn record(tree: &Tree, folders: &GitFolders, name: &str) -> Option<Record> {
    let is_shared = name.starts_with("refs/") && !name.starts_with("refs/worktree/");
    let folder = if is_shared { &folders.common } else { &folders.own };
    reftable::find(tree, &folder.join("reftable"), name)
}

/// The full name that a ref such as `HEAD` points at; `None` if it names a commit.
pub fn points_at(tree: &Tree, folders: &GitFolders, name: &str) -> Option<String> {
    if uses_reftable(tree, folders) {
        let Record::Symbolic(target) = record(tree, folders, name)? else { return None };
        return Some(target);
    }
    let folder = if name == "HEAD" { &folders.own } else { &folders.common };
    Some(tree.read_text(&folder.join(name), 4096).ok()??.strip_prefix("ref:")?.trim().to_owned())
}

/// Such as `main`; `None` if `HEAD` is detached.
pub fn current_branch(tree: &Tree, folders: &GitFolders) -> Option<String> {
    Some(points_at(tree, folders, "HEAD")?.strip_prefix("refs/heads/")?.to_owned())
}

/// What exactly this name stands for in a reftable.
pub fn in_the_reftable(tree: &Tree, folders: &GitFolders, name: &str) -> Option<ObjectId> {
    let Record::Object(id) = record(tree, folders, name)? else { return None };
    Some(id)
}

/// What a short or full name stands for; `None` leaves the name to gix.
pub fn object_named(tree: &Tree, folders: &GitFolders, name: &str) -> Option<ObjectId> {
    if name == "FETCH_HEAD" {
        let start = tree.read_start(&folders.own.join(name), 65).ok()?;
        return ObjectId::from_hex(start.split(u8::is_ascii_whitespace).next()?).ok();
    }
    // A whole hash outranks a ref of that name.
    if !uses_reftable(tree, folders) || name.parse::<ObjectId>().is_ok() {
        return None;
    }
    let follow = |mut name: String| {
        for _ in 0..MOST_SYMBOLIC_REFS {
            match record(tree, folders, &name)? {
                Record::Object(id) => return Some(id),
                Record::Symbolic(target) => name = target,
                Record::Deleted => break,
            }
        }
        None
    };
    let places = ["", "refs/", "refs/tags/", "refs/heads/", "refs/remotes/"];
    let full_names = places.into_iter().map(|place| format!("{place}{name}"));
    full_names.chain([format!("refs/remotes/{name}/HEAD")]).find_map(follow)
}
