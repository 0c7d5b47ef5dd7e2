//! One side of a comparison: where the project's files are read from.

use super::clean_clone::clean_clone;
use super::{Commit, Gaps};
use crate::files::{Env, Tree};
use anyhow::Result;
use std::path::PathBuf;

#[derive(Debug)]
pub enum Side {
    /// As a clean clone would have it, once it is all committed.
    WorkingTree,
    Commit(Commit),
}

impl Side {
    /// `kept` stays although git ignores it.
    pub fn tree(&self, env: &Env, kept: impl IntoIterator<Item = PathBuf>) -> Tree {
        match self {
            Self::WorkingTree => clean_clone(env, kept.into_iter()),
            Self::Commit(commit) => commit.tree.with_own_notes(),
        }
    }

    pub fn gaps(&self, env: &Env) -> Gaps {
        match self {
            Self::WorkingTree => Gaps::find(env),
            Self::Commit(commit) => Gaps::of_commit(env, commit),
        }
    }

    pub fn ensure_nothing_was_missing(&self) -> Result<()> {
        match self {
            Self::WorkingTree => Ok(()),
            Self::Commit(commit) => commit.ensure_nothing_was_missing(),
        }
    }
}
