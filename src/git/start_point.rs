//! The commit that an agent's new worktree starts from.

use super::{History, main_checkout};
use crate::files::{Env, Tree};
use anyhow::{Context, Result, ensure};
use gix::ObjectId;
use std::time::Duration;

pub enum StartPoint {
    Head,
    /// Of the main checkout, also from a linked worktree.
    MainHead,
    /// That branch if there is one, else `MainHead`.
    Branch(String),
    /// Of `origin`, which is fetched first if the last fetch is that old. With no `origin`, `HEAD`.
    DefaultBranch {
        fetched_after: Duration,
    },
}

impl History {
    /// `Err` says why it cannot be known.
    pub fn commit_at(&self, env: &Env, start: &StartPoint) -> Result<ObjectId> {
        let head = |history: &Self| history.find("HEAD").context("there is no commit yet");
        let main_head = || head(&Self::open(&main_checkout(&Tree::disk(), env.project()))?);
        match start {
            StartPoint::Head => head(self),
            StartPoint::MainHead => main_head(),
            StartPoint::Branch(name) => {
                let on_origin = self.find(&format!("refs/remotes/origin/{name}"));
                match self.find(&format!("refs/heads/{name}")) {
                    Some(branch) => Ok(branch),
                    None => {
                        ensure!(on_origin.is_none(), "it may start from origin/{name}");
                        main_head()
                    }
                }
            }
            StartPoint::DefaultBranch { fetched_after } => {
                let known = ["HEAD", "main"]
                    .iter()
                    .find_map(|name| self.find(&format!("refs/remotes/origin/{name}")));
                let Some(url) = self
                    .repository
                    .config_snapshot()
                    .string("remote.origin.url")
                    .map(|url| url.to_string())
                else {
                    return known.map_or_else(|| head(self), Ok);
                };
                let known = known.context(
                    "origin's default branch is not known; run `git remote set-head origin --auto`",
                )?;
                ensure!(
                    self.was_fetched_within(*fetched_after)
                        || head_of_local_remote(env, &url) == Some(known),
                    "the agent fetches origin first; run `git fetch`, so that it can be compared"
                );
                Ok(known)
            }
        }
    }

    #[allow(clippy::disallowed_methods, reason = "a tree knows no times")]
    fn was_fetched_within(&self, time: Duration) -> bool {
        let fetched =
            self.folders.common.join("FETCH_HEAD").metadata().and_then(|file| file.modified());
        fetched.is_ok_and(|at| at.elapsed().is_ok_and(|age| age < time))
    }
}

/// What a fetch would bring is known if the remote is a folder.
fn head_of_local_remote(env: &Env, url: &str) -> Option<ObjectId> {
    let remote = gix::open_opts(env.project().join(url), gix::open::Options::isolated()).ok()?;
    Some(remote.head_id().ok()?.detach())
}
