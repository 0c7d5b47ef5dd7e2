//! One file or folder that is set aside, or is to be, in one checkout.

use super::checkout::{Checkout, listed_at, root_above};
use super::exclude::Names;
use crate::files::{Env, portable_text, text_path};
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};

/// Its files go by what follows its path: `""` for itself, `/hooks/a.sh` for one in its folder.
pub struct Target<'a> {
    pub env: &'a Env,
    pub checkout: Checkout,
    pub names: Names,
}

/// If `path` is either name of something that is set aside, its own name and its copy's.
pub fn listed_names(path: &Path) -> Option<(PathBuf, PathBuf)> {
    let root = root_above(path)?;
    let mut all = listed_at(root).into_iter().map(|it| (root.join(it.path), root.join(it.copy)));
    all.find(|(file, copy)| file == path || copy == path)
}

impl<'a> Target<'a> {
    pub fn at(env: &'a Env, file: &Path, copy: &Path) -> Result<Self> {
        let root = root_above(file).context("it lies in no repository")?;
        let [path, copy] =
            [file, copy].map(|it| portable_text(it.strip_prefix(root).unwrap_or(it)));
        let can_be_spelled = !path.contains(char::is_control) && root.join(&path) == file;
        ensure!(can_be_spelled, "git's patterns cannot spell its name");
        Ok(Self { env, checkout: Checkout::at(env, root)?, names: Names { path, copy } })
    }

    pub fn in_each_worktree(&self) -> Vec<Self> {
        let all = self.checkout.all_worktrees(self.env).into_iter();
        all.map(|checkout| Self { env: self.env, checkout, names: self.names.clone() }).collect()
    }

    pub fn is_listed(&self) -> bool {
        listed_at(&self.checkout.root).contains(&self.names)
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.checkout.root.join(text_path(&format!("{}{name}", self.names.path)))
    }

    pub fn copy(&self, name: &str) -> PathBuf {
        self.checkout.root.join(text_path(&format!("{}{name}", self.names.copy)))
    }
}
