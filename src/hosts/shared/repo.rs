//! Searches a whole repository. Only a folder that git ignores and that holds nothing tracked can
//! be left out, since a clone can deliver ignored files too.

use super::Scan;
use super::found::Repo;
use super::scan::{FolderListing, is_markdown_name};
use rayon::prelude::*;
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

fn search(scan: &Scan, root: &Path, skips_ignored: bool) -> Repo {
    let mut repo = Repo::default();
    let mut level = vec![root.to_owned()];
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
        let listings: Vec<_> =
            level.par_iter().map(|folder| scan.listing_for_search(folder)).collect();
        for (folder, listing) in std::mem::take(&mut level).into_iter().zip(listings) {
            match &*listing {
                Ok(listing) => add_listing(&folder, listing, &mut repo, &mut level),
                Err(_) if repo.leaves_out(&folder) => {}
                // An agent runs as the same user, so it cannot get in either.
                Err(_) if scan.tree.is_closed(&folder) => {}
                Err(error) => scan.report_unlistable(&folder, error),
            }
        }
        let is_outermost = |folder: &&PathBuf| !repo.leaves_out(folder) && scan.is_left_out(folder);
        let ignored: Vec<PathBuf> = level.iter().filter(is_outermost).cloned().collect();
        repo.ignored.extend(ignored);
        if skips_ignored {
            level.retain(|folder| !repo.ignored.contains(folder));
        }
    }
    repo
}

fn add_listing(
    folder: &Path,
    listing: &FolderListing,
    repo: &mut Repo,
    next_level: &mut Vec<PathBuf>,
) {
    let subfolders = listing.folders.iter().filter(|name| *name != ".git");
    next_level.extend(subfolders.clone().map(|name| folder.join(name)));
    for name in subfolders.chain(&listing.links) {
        if name.as_encoded_bytes().starts_with(b".") {
            repo.dot_folders.push(folder.join(name));
        }
    }
    repo.config.extend(listing.config.iter().chain(&listing.links).map(|name| folder.join(name)));
    let linked = listing.links.iter().filter(|name| is_markdown_name(&name.to_string_lossy()));
    repo.markdown.extend(listing.markdown.iter().map(|name| (folder.join(name), false)));
    repo.markdown.extend(linked.map(|name| (folder.join(name), true)));
}
