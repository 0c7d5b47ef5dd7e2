//! Searches a whole repository. Only a folder that git ignores and that holds nothing tracked can
//! be left out, since a clone can deliver ignored files too.

use super::Scan;
use super::found::Repo;
use super::scan::is_markdown_name;
use crate::files::file_names::is_skill_path;
use crate::files::limits::SKILLS;
use crate::files::walk::{Gathered, Limit, walk};
use crate::files::{FileType, paths};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const MOST_FOLDERS: usize = 500_000;

enum Sighting {
    Markdown { is_link: bool },
    DotFolder,
    Config,
    Ignored,
}

impl Scan<'_> {
    /// A search of everything below `root`, for a host that reads all of it.
    pub fn search_all(&self, root: &Path) -> Repo {
        self.search(root, |_| true)
    }

    /// The search of the open project, unless that would be a whole home folder.
    pub fn project(&self) -> Arc<Repo> {
        let root = self.env.project();
        if self.env.holds_home(root) {
            return Arc::default();
        }
        // Not `get_or_init`: a worker that waited for it could be one that the search needs.
        self.project.get().cloned().unwrap_or_else(|| {
            let repo =
                Arc::new(self.search(root, |folder| !(self.skips_ignored && folder.is_left_out)));
            _ = self.project.set(repo.clone());
            repo
        })
    }

    fn search(&self, root: &Path, enters: impl Fn(&Folder) -> bool) -> Repo {
        let top = Folder { path: root.to_owned(), is_left_out: false };
        let choose = |next: Vec<Folder>| next.into_iter().filter(&enters).collect();
        let visit = |folder, next: &mut _| self.visit(&folder, next);
        let walked = walk(top, Limit::Folders(MOST_FOLDERS), visit, choose);
        if walked.is_past_the_limit {
            self.report_past_limit(root, "500,000 folders");
        }
        let mut repo = Repo::default();
        for (path, sighting) in walked.found {
            match sighting {
                Sighting::Markdown { is_link } => repo.markdown.push((path, is_link)),
                Sighting::DotFolder => repo.dot_folders.push(path),
                Sighting::Config => repo.config.push(path),
                Sighting::Ignored => _ = repo.ignored.insert(path),
            }
        }
        self.refuse_too_many_skills(root, &mut repo);
        repo
    }

    /// The problem shuts the gate, so reading them all would change nothing.
    fn refuse_too_many_skills(&self, root: &Path, repo: &mut Repo) {
        let skills = repo.markdown.iter().map(|(path, _)| path).filter(|path| is_skill_path(path));
        let Some(one) = skills.clone().nth(SKILLS) else { return };
        let holder = one.ancestors().find(|folder| skills.clone().all(|it| it.starts_with(folder)));
        self.report_past_limit(holder.unwrap_or(root), "100,000 skills");
        repo.markdown.retain(|(path, _)| !is_skill_path(path));
    }

    fn visit(&self, folder: &Folder, next: &mut Gathered<Folder, (PathBuf, Sighting)>) {
        let listing = self.listing_for_search(&folder.path);
        // An agent runs as the same user, so it cannot get into a closed folder either.
        if let Err(error) = &*listing
            && !folder.is_left_out
            && !self.tree.is_closed(&folder.path)
        {
            self.report_unlistable(&folder.path, error);
        }
        for (name, file_type) in listing.iter().flatten().filter(|(name, _)| name != ".git") {
            let path = paths::inside(&folder.path, name);
            let mut note = |sighting| next.found.push((path.clone(), sighting));
            let (is_folder, is_link) =
                (*file_type == FileType::Folder, *file_type == FileType::Link);
            if (is_folder || is_link) && name.as_encoded_bytes().starts_with(b".") {
                note(Sighting::DotFolder);
            }
            if is_folder {
                let is_outermost = !folder.is_left_out && self.is_left_out(&path);
                if is_outermost {
                    note(Sighting::Ignored);
                }
                next.folders.push(Folder { path, is_left_out: folder.is_left_out || is_outermost });
            } else if is_markdown_name(&name.to_string_lossy()) {
                note(Sighting::Markdown { is_link });
            } else {
                note(Sighting::Config);
            }
        }
    }

    /// An agent started in an ignored folder reads all of it.
    fn is_left_out(&self, folder: &Path) -> bool {
        let is_ignored =
            |path| self.git().is_some_and(|git| git.is_ignored(&self.tree, path, true));
        let cwd = &self.env.cwd;
        // Claude Code makes its worktrees here, and each is checked when an agent starts in it.
        let is_a_worktree = || {
            paths::parent(folder).ends_with(".claude/worktrees")
                && *self.checkouts.repository_of(folder)
                    == *self.checkouts.repository_of(&self.env.root)
        };
        (is_ignored(folder) || is_a_worktree())
            && !cwd.starts_with(folder)
            && !(folder.starts_with(cwd) && is_ignored(cwd))
    }
}

struct Folder {
    path: PathBuf,
    /// Whether it is left out of the gate's search, by itself or with a folder above it.
    is_left_out: bool,
}
