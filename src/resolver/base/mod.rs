//! `--base`: the working tree or a commit, against the commit that its branch started from.

mod change;
mod edited;

pub use change::{Change, comes_to_life};

use super::incomplete::mark_incomplete;
use super::snapshot::{Difference, Key, Snapshot, key_of};
use super::{Discovery, Found, snapshot};
use crate::files::{Env, Tree};
use crate::git::{Commit, Gap, History, Side};
use crate::model::Problem;
use anyhow::Result;
use rayon::prelude::*;
use std::collections::HashSet;
use std::sync::Arc;

/// The old side, and what it is compared with.
#[derive(Debug)]
pub struct Base {
    /// As the user gave it.
    pub reference: String,
    pub commit: Commit,
    pub discovery: Discovery,
    snapshot: Snapshot,
    /// As the user gave it; `None` for the working tree.
    pub head: Option<String>,
    pub new_side: Side,
}

/// Both sides' files.
struct Trees<'a> {
    old: &'a Tree,
    new: &'a Tree,
    env: &'a Env,
}

impl PartialEq for Base {
    fn eq(&self, other: &Self) -> bool {
        self.commit.id == other.commit.id
    }
}

impl Base {
    pub fn open(env: &Env, reference: &str, head: Option<&str>) -> Result<Arc<Self>> {
        let history = History::of_the_project(env)?;
        let commit =
            Commit::open(env, &history, history.merge_base(reference, head.unwrap_or("HEAD"))?)?;
        let new_side = match head {
            Some(head) => {
                Side::Commit(Commit::open(env, &history, history.commit_named("--head", head)?)?)
            }
            None => Side::WorkingTree,
        };
        let (discovery, snapshot) = Snapshot::take(commit.tree.with_own_notes(), env)?;
        commit.ensure_nothing_was_missing()?;
        let (reference, head) = (reference.to_owned(), head.map(str::to_owned));
        Ok(Arc::new(Self { reference, commit, discovery, snapshot, head, new_side }))
    }

    /// An item can lie in any folder, so one that was added may be among what cannot be seen.
    fn blind_spots(&self) -> Vec<Problem> {
        let env = &self.discovery.env;
        let gaps = self.new_side.gaps(env);
        let sparse = gaps.missing().find(|gap| !gap.is_a_submodule()).map(|gap| {
            let message = format!("Changes may be missed, since {}.", gap.describe(env));
            let advice = "compare in a full checkout, such as after `git sparse-checkout disable`";
            Problem { advice, ..Problem::new(&gap.path, message) }
        });
        let moved = |gap: &Gap| {
            let (cause, remedy) = (gap.describe(env), gap.remedy());
            let message = format!("It changed and may hold an item, but {cause}; run `{remedy}`.");
            let advice =
                "run that command; in GitHub Actions, check out with `submodules: recursive`";
            Problem { advice, ..Problem::new(&gap.path, message) }
        };
        sparse.into_iter().chain(gaps.moved_since(&self.commit).into_iter().map(moved)).collect()
    }

    /// For a sentence, in which a whole hash would crowd out the rest.
    pub fn name(&self) -> &str {
        let is_a_hash = self.reference.parse().is_ok_and(|id: gix::ObjectId| id == self.commit.id);
        if is_a_hash { &self.reference[..12] } else { &self.reference }
    }

    /// What an item was at the base; `None` if it was added since.
    pub fn earlier(&self, found: &Found) -> Option<&Arc<Found>> {
        self.snapshot.0.get(&key_of(self.discovery.env.project(), found)?)?.found.as_ref()
    }

    /// The new side, and its changes with the gravest first. With `host`, only what that host
    /// reads or used to read.
    pub fn compare(&self, host: Option<&str>) -> Result<(Discovery, Vec<Change>)> {
        let env = &self.discovery.env;
        let (mut discovery, now) = Snapshot::of(&self.new_side, env)?;
        discovery.problems.extend(self.blind_spots());
        let mut differences = snapshot::compare(&self.snapshot, &now);
        mark_incomplete(&self.new_side, &discovery, &mut differences);
        let trees = Trees { old: &self.commit.tree, new: &discovery.tree(), env };
        let describe = |difference: Difference| {
            let (before, now) = (difference.found_before(), difference.found_now());
            let is_asked_about = before.into_iter().chain(now).any(|found| found.is_read_by(host));
            let wakes = before.zip(now).is_some_and(|(old, new)| comes_to_life(old, new));
            if !is_asked_about || !difference.differs() && !wakes {
                return None;
            }
            let before = before.map(|found| self.discovery.read_item(trees.old, found));
            let now = now.map(|found| discovery.read_item(trees.new, found));
            Change::between(&trees, before, now, difference.state)
        };
        let mut changes: Vec<Change> = differences.into_par_iter().filter_map(describe).collect();
        changes.sort_by_key(|one| (!one.has_a_new_high_finding(), one.new.effects.is_empty()));
        self.commit.ensure_nothing_was_missing()?;
        self.new_side.ensure_nothing_was_missing()?;
        Ok((discovery, changes))
    }

    /// Leaves in the user's own discovery only what was added or changed.
    pub(super) fn narrow(&self, discovery: &mut Discovery) {
        let root = self.discovery.env.project();
        let changes = match self.compare(None) {
            Ok((_, changes)) => changes,
            Err(error) => {
                return discovery.problems.push(Problem::new(root, format!("{error:#}.")));
            }
        };
        let present = changes.iter().filter(|change| !change.is_a_removal());
        let keys: HashSet<Key> =
            present.filter_map(|change| key_of(root, &change.item.found)).collect();
        discovery.found.retain(|found| key_of(root, found).is_some_and(|key| keys.contains(&key)));
    }
}
