//! One file or folder that is set aside, or is to be, in one checkout.

use super::batch::shared;
use super::checkout::{Checkout, clear_leftovers, root_above};
use super::exclude::Names;
use crate::files::{Env, portable_text, text_path};
use anyhow::{Context, Result, ensure};
use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// Its files go by what follows its path: `""` for itself, `/hooks/a.sh` for one in its folder.
pub struct Target<'a> {
    pub env: &'a Env,
    pub checkout: Rc<Checkout>,
    pub names: Names,
}

/// Gives targets that share their checkout, so that git's files are read once for all of them.
pub struct Targets<'a> {
    env: &'a Env,
    by_root: RefCell<HashMap<PathBuf, Result<Rc<Checkout>>>>,
}

impl<'a> Targets<'a> {
    pub fn new(env: &'a Env) -> Self {
        Self { env, by_root: RefCell::default() }
    }

    /// The files lie in one checkout, which is first rid of what a kill left.
    pub(super) fn about_to_move(
        env: &'a Env,
        moves: &[(PathBuf, PathBuf)],
    ) -> Vec<Result<Target<'a>>> {
        moves.iter().take(1).for_each(|(file, _)| clear_leftovers(env, file));
        let targets = Self::new(env);
        moves.iter().map(|(file, copy)| targets.at(file, copy)).collect()
    }

    pub(super) fn at(&self, file: &Path, copy: &Path) -> Result<Target<'a>> {
        let root = root_above(file).context("it lies in no repository")?;
        let [path, copy] =
            [file, copy].map(|it| portable_text(it.strip_prefix(root).unwrap_or(it)));
        let can_be_spelled = !path.contains(char::is_control) && root.join(&path) == file;
        ensure!(can_be_spelled, "git's patterns cannot spell its name");
        let (env, mut by_root) = (self.env, self.by_root.borrow_mut());
        let checkout =
            by_root.entry(root.into()).or_insert_with(|| Checkout::at(env, root).map(Rc::new));
        Ok(Target { env, checkout: shared(checkout)?.clone(), names: Names { path, copy } })
    }

    /// If `path` is either name of something that is set aside, its own name and its copy's.
    pub fn listed_names(&self, path: &Path) -> Option<(PathBuf, PathBuf)> {
        let Target { checkout, names, .. } = self.at(path, path).ok()?;
        let Names { path, copy } = checkout.listed().get(&names.path)?;
        Some((checkout.root.join(path), checkout.root.join(copy)))
    }
}

impl Target<'_> {
    pub fn in_worktree(&self, checkout: &Rc<Checkout>) -> Self {
        Self { env: self.env, checkout: checkout.clone(), names: self.names.clone() }
    }

    /// Freshly read, and with its own among them.
    pub fn worktrees(&self) -> Vec<Rc<Checkout>> {
        self.checkout.all_worktrees(self.env).into_iter().map(Rc::new).collect()
    }

    pub fn is_listed(&self) -> bool {
        self.checkout.listed().get(&self.names.copy) == Some(&self.names)
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.checkout.root.join(text_path(&format!("{}{name}", self.names.path)))
    }

    pub fn copy(&self, name: &str) -> PathBuf {
        self.checkout.root.join(text_path(&format!("{}{name}", self.names.copy)))
    }
}
