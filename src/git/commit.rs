//! A commit as a [`Tree`]: one from the history, or the one that is staged.

use super::history::History;
use super::objects::{Files, Missing, Submodule, lacks};
use super::{GitFolders, index};
use crate::files::tree::links::FollowingLinks;
use crate::files::{Env, Tree, path_text};
use anyhow::{Context, Result, ensure};
use gix::ObjectId;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(derive_more::Debug)]
#[debug("Commit({id})")]
pub struct Commit {
    /// All zeros for the one that is staged.
    pub id: ObjectId,
    pub tree: Tree,
    pub(super) submodules: BTreeMap<PathBuf, Submodule>,
    missing: Missing,
}

/// Git names it to a hook, from the checkout's root.
fn named_index(env: &Env) -> Option<PathBuf> {
    env.var("GIT_INDEX_FILE").map(|file| env.project().join(file))
}

/// Whether git is committing what is not staged, as for `git commit -a`. If a hook refuses that
/// commit, git throws that index away.
pub fn has_a_temporary_index(env: &Env) -> bool {
    let disk = Tree::disk();
    let both = named_index(env).zip(GitFolders::of(&disk, env.project()));
    both.is_some_and(|(named, folders)| {
        disk.real_or_same(&named) != disk.real_or_same(&folders.own.join("index"))
    })
}

impl Commit {
    pub fn open(env: &Env, history: &History, id: ObjectId) -> Result<Self> {
        Ok(Self::of(id, Files::of_commit(env.project(), history.repository.clone(), id)?))
    }

    /// What `git commit` would record.
    pub fn staged(env: &Env) -> Result<Self> {
        let History { repository, folders, .. } = History::of_the_project(env)?;
        let (disk, hash, named) = (Tree::disk(), repository.object_hash(), named_index(env));
        ensure!(named.iter().all(|file| disk.exists(file)), "GIT_INDEX_FILE names no file");
        let file = named.unwrap_or_else(|| folders.own.join("index"));
        let index = index::read(&disk, &file, hash)
            .with_context(|| format!("git's index {} cannot be read", path_text(&file)))?;
        Ok(Self::of(hash.null(), Files::of_index(env.project(), repository, &index)?))
    }

    fn of(id: ObjectId, mut files: Files) -> Self {
        let (submodules, missing) = (std::mem::take(&mut files.submodules), files.missing.clone());
        Self { id, tree: Tree::new(Arc::new(FollowingLinks::new(files))), submodules, missing }
    }

    /// The first file that was asked for and whose object this clone lacks.
    pub fn missing_file(&self) -> Option<&Path> {
        self.missing.get().map(PathBuf::as_path)
    }

    /// A file that could not be read must not pass for one that was not there.
    pub fn ensure_nothing_was_missing(&self) -> Result<()> {
        self.missing_file().map_or(Ok(()), |path| Err(lacks(path)))
    }
}
