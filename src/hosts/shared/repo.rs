//! Searches a whole repository, ignored files included: a clone can deliver those too.

use super::Scan;
use super::found::Repo;
use super::scan::is_markdown_name;
use rayon::prelude::*;
use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

const MOST_FOLDERS: usize = 500_000;
/// Enough to follow edits in an ordinary project without using up the system's watches.
const MOST_WATCHED: usize = 4_000;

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
        let parts: Vec<Repo> = level.par_iter().map(|folder| visit(scan, folder)).collect();
        let room = MOST_WATCHED - repo.folders.len();
        repo.folders
            .extend(level.drain(..).filter(|folder| !folder.ends_with("node_modules")).take(room));
        for part in parts {
            repo.markdown.extend(part.markdown);
            repo.dot_folders.extend(part.dot_folders);
            level.extend(part.folders);
        }
    }
    repo
}

fn visit(scan: &Scan, folder: &Path) -> Repo {
    let listing = scan.passing_listing(folder);
    let Ok(listing) = (*listing).as_ref().inspect_err(|error| scan.unlistable(folder, error))
    else {
        return Repo::default();
    };
    let path = |name: &OsString| folder.join(name);
    let folders = listing.folders.iter().filter(|name| *name != ".git");
    let linked = listing.links.iter().filter(|name| is_markdown_name(&name.to_string_lossy()));
    let dotted = folders
        .clone()
        .chain(&listing.links)
        .filter(|name| name.as_encoded_bytes().starts_with(b"."));
    Repo {
        markdown: listing
            .markdown
            .iter()
            .map(|name| (path(name), false))
            .chain(linked.map(|name| (path(name), true)))
            .collect(),
        dot_folders: dotted.map(path).collect(),
        folders: folders.map(path).collect(),
    }
}
