//! The one walker. It goes level by level and not by recursion, since a stranger chooses how deep
//! the folders go, and it stops at a limit. What to enter and what to keep is the caller's policy.

use super::{FileType, Tree, path_text, paths};
use rayon::prelude::*;
use std::io;
use std::path::PathBuf;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// Fewer folders than this are not worth handing to another worker.
const FOLDERS_PER_WORKER: usize = 4;

#[derive(Clone, Copy)]
pub enum Limit {
    Folders(usize),
    Found(usize),
}

/// What visits have turned up.
pub struct Gathered<Folder, Found> {
    /// To be visited next.
    pub folders: Vec<Folder>,
    pub found: Vec<Found>,
}

pub struct Walked<Found> {
    pub found: Vec<Found>,
    pub is_past_the_limit: bool,
}

/// Visits the folders of a level in parallel. `choose` then picks the next level from those that
/// the visits turned up, in their order.
pub fn walk<Folder: Send, Found: Send>(
    top: Folder,
    limit: Limit,
    visit: impl Fn(Folder, &mut Gathered<Folder, Found>) + Sync,
    mut choose: impl FnMut(Vec<Folder>) -> Vec<Folder>,
) -> Walked<Found> {
    let (Limit::Folders(most) | Limit::Found(most)) = limit;
    let (mut level, mut found, used) = (vec![top], Vec::new(), AtomicUsize::new(0));
    let empty = || Gathered { folders: Vec::new(), found: Vec::new() };
    let add = |mut part: Gathered<Folder, Found>, folder| {
        if used.load(Relaxed) <= most {
            let before = part.found.len();
            visit(folder, &mut part);
            let counts_folders = matches!(limit, Limit::Folders(_));
            used.fetch_add(if counts_folders { 1 } else { part.found.len() - before }, Relaxed);
        }
        part
    };
    while !level.is_empty() && used.load(Relaxed) <= most {
        let parts = level.into_par_iter().with_min_len(FOLDERS_PER_WORKER).fold(empty, add);
        let mut next = Vec::new();
        for part in parts.collect::<Vec<_>>() {
            found.extend(part.found);
            next.extend(part.folders);
        }
        level = choose(next);
    }
    Walked { found, is_past_the_limit: used.into_inner() > most }
}

/// A file, folder or link that [`entries_below`] came to.
pub struct Reached {
    pub path: PathBuf,
    /// The same with `/` between its parts, after the name that was given for the top.
    pub name: String,
    pub file_type: FileType,
    /// `None` unless the policy chose to enter it.
    pub listing: Option<io::Result<()>>,
}

#[derive(PartialEq)]
pub enum Step {
    Skip,
    Keep,
    /// It is a folder, or a link to one, and its entries follow.
    Enter,
}

impl Reached {
    pub fn new(path: PathBuf, name: &str, file_type: FileType) -> Self {
        Self { path, name: name.to_owned(), file_type, listing: None }
    }
}

/// The folder `top` and all below it that `policy` does not skip.
pub fn entries_below(
    tree: &Tree,
    top: Reached,
    most: usize,
    policy: impl Fn(&Reached) -> Step + Sync,
) -> Walked<Reached> {
    let visit = |folder: Reached, next: &mut Gathered<Reached, Reached>| {
        let separator = if folder.name.is_empty() { "" } else { "/" };
        let listing = tree.list(&folder.path, |_| true).map(|entries| {
            for (name, file_type) in entries {
                let path = paths::inside(&folder.path, &name);
                let name = [&folder.name, separator, &path_text(name)].concat();
                let entry = Reached { path, name, file_type, listing: None };
                match policy(&entry) {
                    Step::Skip => {}
                    Step::Keep => next.found.push(entry),
                    Step::Enter => next.folders.push(entry),
                }
            }
        });
        next.found.push(Reached { listing: Some(listing), ..folder });
    };
    // The top is no entry of itself.
    walk(top, Limit::Found(most + 1), visit, |next| next)
}
