//! Searches a whole repository, ignored files included: a clone can deliver those too.

use super::Scan;
use super::found::Repo;
use super::scan::{FolderListing, is_markdown_name};
use rayon::prelude::*;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const MOST_FOLDERS: usize = 500_000;

impl Scan<'_> {
    /// A search of everything below `root`.
    pub fn repo(&self, root: &Path) -> Arc<Repo> {
        self.repos.get(root, || search(self, root))
    }

    /// The search of the open project, unless that would be a whole home folder.
    pub fn project(&self) -> Arc<Repo> {
        let project = self.env.project();
        if self.env.holds_home(project) { Arc::default() } else { self.repo(project) }
    }
}

fn search(scan: &Scan, root: &Path) -> Repo {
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
                // An agent runs as the same user, so it cannot get in either.
                Err(_) if !scan.tree.exists(&folder.join(".")) && scan.tree.exists(&folder) => {}
                Err(error) => scan.report_unlistable(&folder, error),
            }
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
    let linked = listing.links.iter().filter(|name| is_markdown_name(&name.to_string_lossy()));
    repo.markdown.extend(listing.markdown.iter().map(|name| (folder.join(name), false)));
    repo.markdown.extend(linked.map(|name| (folder.join(name), true)));
}
