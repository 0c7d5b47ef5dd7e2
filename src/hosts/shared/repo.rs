//! Searches a whole repository. Only a folder that git ignores and that holds nothing tracked can
//! be left out, since a clone can deliver ignored files too.

use super::Scan;
use super::found::Repo;
use super::scan::{FolderListing, is_markdown_name};
use crate::files::paths;
use rayon::prelude::*;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const MOST_FOLDERS: usize = 500_000;

impl Scan<'_> {
    /// A search of everything below `root`, for a host that reads all of it.
    pub fn search_all(&self, root: &Path) -> Repo {
        search(self, root, false)
    }

    /// The search of the open project, unless that would be a whole home folder.
    pub fn project(&self) -> Arc<Repo> {
        let root = self.env.project();
        if self.env.holds_home(root) {
            return Arc::default();
        }
        // Not `get_or_init`: a worker that waited for it could be one that the search needs.
        self.project.get().cloned().unwrap_or_else(|| {
            let repo = Arc::new(search(self, root, self.skips_ignored));
            _ = self.project.set(repo.clone());
            repo
        })
    }

    /// An agent started in an ignored folder reads all of it.
    fn is_left_out(&self, folder: &Path) -> bool {
        let cwd = &self.env.cwd;
        self.is_ignored(folder, true)
            && !cwd.starts_with(folder)
            && !(folder.starts_with(cwd) && self.is_ignored(cwd, true))
    }
}

struct FolderToSearch {
    path: PathBuf,
    /// Whether it is left out of the gate's search, by itself or with a folder above it.
    is_left_out: bool,
}

/// What one worker has found in its share of a level.
#[derive(Default)]
struct PartialSearch {
    repo: Repo,
    next_level: Vec<FolderToSearch>,
}

/// Level by level and not by recursion, since a stranger chooses how deep the folders go.
fn search(scan: &Scan, root: &Path, skips_ignored: bool) -> Repo {
    let mut repo = Repo::default();
    let mut level = vec![FolderToSearch { path: root.to_owned(), is_left_out: false }];
    let mut searched = 0;
    while !level.is_empty() {
        searched += level.len();
        if searched > MOST_FOLDERS {
            scan.problem(
                root,
                "Past the limit of 500,000 folders, so it was not searched to the end.",
            );
            break;
        }
        let add = |mut part: PartialSearch, folder| {
            part.add_folder(scan, folder);
            part
        };
        let parts: Vec<PartialSearch> =
            std::mem::take(&mut level).into_par_iter().fold(PartialSearch::default, add).collect();
        for part in parts {
            repo.append(part.repo);
            level.extend(part.next_level);
        }
        level.retain(|folder| !(skips_ignored && folder.is_left_out));
    }
    repo
}

impl PartialSearch {
    fn add_folder(&mut self, scan: &Scan, folder: FolderToSearch) {
        match &*scan.listing_for_search(&folder.path) {
            Ok(listing) => self.add_listing(scan, &folder, listing),
            Err(_) if folder.is_left_out => {}
            // An agent runs as the same user, so it cannot get in either.
            Err(_) if scan.tree.is_closed(&folder.path) => {}
            Err(error) => scan.report_unlistable(&folder.path, error),
        }
    }

    fn add_listing(&mut self, scan: &Scan, folder: &FolderToSearch, listing: &FolderListing) {
        let (repo, inside) = (&mut self.repo, |name| paths::inside(&folder.path, name));
        let subfolders = listing.folders.iter().filter(|name| *name != ".git");
        for path in subfolders.clone().map(inside) {
            let is_outermost = !folder.is_left_out && scan.is_left_out(&path);
            if is_outermost {
                repo.ignored.insert(path.clone());
            }
            let is_left_out = folder.is_left_out || is_outermost;
            self.next_level.push(FolderToSearch { path, is_left_out });
        }
        let has_a_dot = |name: &&OsString| name.as_encoded_bytes().starts_with(b".");
        repo.dot_folders.extend(subfolders.chain(&listing.links).filter(has_a_dot).map(inside));
        repo.config.extend(listing.config.iter().chain(&listing.links).map(inside));
        let linked = listing.links.iter().filter(|name| is_markdown_name(&name.to_string_lossy()));
        repo.markdown.extend(listing.markdown.iter().map(|name| (inside(name), false)));
        repo.markdown.extend(linked.map(|name| (inside(name), true)));
    }
}
