//! What came with the clone, from git's index and ignore rules. No `git` is ever run.

pub mod aside;
mod checkouts;
mod clean_clone;
mod commit;
mod config;
mod gaps;
mod history;
mod ignore;
mod index;
mod jj;
mod objects;
mod provenance;
mod reflog;
mod refs;
mod reftable;
mod remote_branch;
mod side;
mod start_point;
mod tracked;

pub use checkouts::{Checkouts, is_a_dotenv};
pub use commit::{Commit, has_a_temporary_index};
pub use gaps::{Gap, Gaps};
pub use history::History;
pub use ignore::RootRules;
pub use provenance::{Provenance, Source};
pub use remote_branch::RemoteBranch;
pub use side::Side;
pub use start_point::StartPoint;

use crate::files::paths::parent;
use crate::files::{Env, IGNORES_CASE, Tree};
use config::Config;
use gix::glob::pattern::Case;
use gix::index::entry::Mode;
use ignore::IgnoreRules;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use tracked::Tracked;

/// One checkout.
pub struct Git {
    root: PathBuf,
    tracked: Tracked,
    ignore_rules: IgnoreRules,
    /// Whether the executable bits on this disk mean anything.
    trusts_file_modes: bool,
}

/// Where git keeps a checkout's own files, and those that it shares with its worktrees.
struct GitFolders {
    own: PathBuf,
    common: PathBuf,
}

/// A file in which git keeps one path, relative to the file's folder.
fn path_in(tree: &Tree, file: &Path, prefix: &str) -> Option<PathBuf> {
    let text = tree.read_text(file, 4096).ok()??;
    tree.real(&parent(file).join(text.strip_prefix(prefix)?.trim())).ok()
}

impl GitFolders {
    fn of(tree: &Tree, root: &Path) -> Option<Self> {
        let dot_git = root.join(".git");
        let own =
            if tree.is_folder(&dot_git) { dot_git } else { path_in(tree, &dot_git, "gitdir:")? };
        let common = path_in(tree, &own.join("commondir"), "").unwrap_or_else(|| own.clone());
        tree.is_folder(&common.join("objects")).then_some(Self { own, common })
    }
}

/// The same for a repository and all its worktrees. Anyone can write a `.git` file that names
/// another repository, so a worktree counts only if that repository points back at it.
pub fn main_checkout(tree: &Tree, root: &Path) -> PathBuf {
    if let Some(GitFolders { own, common }) = GitFolders::of(tree, root)
        && parent(&own) == common.join("worktrees")
        && path_in(tree, &own.join("gitdir"), "") == Some(root.join(".git"))
    {
        return if common.ends_with(".git") { parent(&common).to_owned() } else { common };
    }
    root.to_owned()
}

/// The folders that a checkout's `.gitmodules` names.
pub fn submodules_of(tree: &Tree, root: &Path) -> BTreeSet<PathBuf> {
    let Some(listed) = config::parse(tree, &root.join(".gitmodules")) else {
        return BTreeSet::new();
    };
    let sections = listed.sections_by_name("submodule").into_iter().flatten();
    let paths = sections.filter_map(|section| section.value("path"));
    paths.map(|folder| root.join(folder.to_string())).collect()
}

impl Git {
    /// `None` where git cannot tell what is tracked. Then everything counts.
    pub fn open(tree: &Tree, env: &Env, root: &Path) -> Option<Self> {
        let folders = GitFolders::of(tree, root)?;
        let config = Config::read(tree, env, &folders);
        let users_rules = match config.core_text("excludesFile") {
            Some(file) => root.join(env.expand_home(file)),
            None => config::users_folder(env).join("ignore"),
        };
        let case = if config.core_boolean("ignoreCase") == Some(true) {
            Case::Fold
        } else {
            Case::Sensitive
        };
        let files = [users_rules, folders.common.join("info/exclude")];
        let ignore_rules = IgnoreRules::new(tree, root, &files, case);
        let trusts_file_modes = cfg!(unix) && config.core_boolean("fileMode") != Some(false);
        let mut index = index::read(tree, &folders.own.join("index"), config.hash)?;
        index::expand(&mut index, root, |folder| tree.exists(folder));
        let tracked = Tracked::of(&index, if IGNORES_CASE { Case::Fold } else { case })?;
        Some(Self { root: root.to_owned(), tracked, ignore_rules, trusts_file_modes })
    }

    fn mode_at(&self, path: &Path) -> Option<Mode> {
        self.tracked.mode_at(path.strip_prefix(&self.root).ok()?)
    }

    pub fn is_tracked(&self, path: &Path) -> bool {
        path.strip_prefix(&self.root).is_ok_and(|inside| self.tracked.contains(inside))
    }

    /// Tracked beats ignored.
    pub fn is_ignored(&self, tree: &Tree, path: &Path, is_folder: bool) -> bool {
        path.strip_prefix(&self.root).is_ok_and(|inside| !self.tracked.contains(inside))
            && self.ignore_rules.exclude(tree, path, is_folder)
    }
}
