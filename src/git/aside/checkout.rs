//! A checkout whose git files we may write, and the other worktrees of its repository.

use super::batch::shared;
use super::exclude::{self, Names};
use super::locked;
use super::opened::Opened;
use crate::files::paths::parent;
use crate::files::{Env, Tree, write};
use crate::git::config::Config;
use crate::git::{GitFolders, History, index, main_checkout, path_in};
use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;
use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

/// What it reads of git's files it reads once, so it does not see what is written afterwards.
pub struct Checkout {
    pub root: PathBuf,
    pub(super) folders: GitFolders,
    pub config: Config,
    listed: OnceCell<HashMap<String, Names>>,
    pattern_lines: OnceCell<HashSet<Vec<u8>>>,
    opened: OnceCell<Result<Opened>>,
}

/// What is set aside in the repository of the checkout at `root`.
pub fn listed_at(root: &Path) -> Vec<Names> {
    let folders = GitFolders::of(&Tree::disk(), root);
    let text = folders.and_then(|it| locked::read(&it.common.join("info/exclude")).ok());
    exclude::listed_in(&text.unwrap_or_default())
}

pub fn root_above(path: &Path) -> Option<&Path> {
    let disk = Tree::disk();
    path.ancestors().skip(1).find(|folder| disk.exists(&folder.join(".git")))
}

/// Removes what a skillvet left among git's files if it was killed while it moved `file`.
pub fn clear_leftovers(env: &Env, file: &Path) {
    let checkout = root_above(file).and_then(|root| Checkout::at(env, root).ok());
    for one in checkout.map(|it| it.all_worktrees(env)).unwrap_or_default() {
        for file in [one.index_file(), one.config_file(), one.exclude_file(), one.patterns_file()] {
            locked::clear_leftovers(&file);
        }
        write::remove_leftovers_in(&one.edits_folder());
        _ = std::fs::remove_dir(one.edits_folder());
    }
}

impl Checkout {
    pub fn at(env: &Env, root: &Path) -> Result<Self> {
        let disk = Tree::disk();
        let folders = GitFolders::of(&disk, root).context("its .git cannot be read")?;
        let config = Config::read(&disk, env, &folders);
        // Anyone can write a `.git` that names another repository, whose files are not ours to change.
        let named = config.core_text("worktree").map(|it| disk.real_or_same(&folders.own.join(it)));
        let is_its_own = disk.real_or_same(&folders.common) == root.join(".git")
            || main_checkout(&disk, root) != root
            || named.as_deref() == Some(root);
        ensure!(is_its_own, "its .git names a repository that does not point back at it");
        let (listed, pattern_lines, opened) = Default::default();
        Ok(Self { root: root.to_owned(), folders, config, listed, pattern_lines, opened })
    }

    /// What is set aside, by either of its names.
    pub fn listed(&self) -> &HashMap<String, Names> {
        let by_both =
            |names: Names| [(names.path.clone(), names.clone()), (names.copy.clone(), names)];
        self.listed
            .get_or_init(|| listed_at(&self.root).into_iter().rev().flat_map(by_both).collect())
    }

    /// Of its sparse checkout, each with its line end.
    pub fn pattern_lines(&self) -> &HashSet<Vec<u8>> {
        self.pattern_lines.get_or_init(|| {
            let text = locked::read(&self.patterns_file()).unwrap_or_default();
            text.lines_with_terminator().map(Vec::from).collect()
        })
    }

    pub fn opened(&self) -> Result<&Opened> {
        let open = || Ok(Opened::new(self.index()?, History::open(&self.root)?));
        shared(self.opened.get_or_init(open))
    }

    pub fn index_file(&self) -> PathBuf {
        self.folders.own.join("index")
    }

    pub fn config_file(&self) -> PathBuf {
        self.folders.common.join("config")
    }

    pub fn exclude_file(&self) -> PathBuf {
        self.folders.common.join("info/exclude")
    }

    pub fn patterns_file(&self) -> PathBuf {
        self.folders.own.join("info/sparse-checkout")
    }

    pub fn edits_folder(&self) -> PathBuf {
        self.folders.own.join("skillvet")
    }

    pub fn index(&self) -> Result<gix::index::State> {
        index::read(&Tree::disk(), &self.index_file(), self.config.hash)
            .context("git's index cannot be read")
    }

    /// This one is among them.
    pub fn all_worktrees(&self, env: &Env) -> Vec<Self> {
        let (disk, common) = (Tree::disk(), &self.folders.common);
        let linked = disk.list(&common.join("worktrees"), |_| false).unwrap_or_default();
        let dot_gits = linked.iter().filter_map(|(name, _)| {
            path_in(&disk, &common.join("worktrees").join(name).join("gitdir"), "")
        });
        let mut roots = Vec::from_iter(dot_gits.map(|file| parent(&file).to_owned()));
        roots.extend([parent(common).to_owned(), self.root.clone()]);
        roots.sort();
        roots.dedup();
        let opened = roots.iter().filter_map(|root| Self::at(env, root).ok());
        opened.filter(|other| other.folders.common == *common).collect()
    }
}
