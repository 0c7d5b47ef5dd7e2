//! `--base`: the project as it is, against the commit that its branch started from.
//!
//! The old side is made into a lock in memory, so both checks agree on what counts as a change.

mod change;
mod edited;

pub use change::{Change, ChangeKind, comes_to_life};

use super::lock::{Lock, Locked, VERSION_2, discover_project, path_of};
use super::{Discovery, Found, lock};
use crate::files::{Env, Tree};
use crate::git::{Commit, Gaps};
use crate::model::{Kind, Problem, Severity};
use anyhow::Result;
use rayon::prelude::*;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

/// What makes two items the same one, before and after.
type Key = (String, Kind);

/// The old side.
#[derive(Debug)]
pub struct Base {
    /// As the user gave it.
    pub reference: String,
    pub commit: Commit,
    pub discovery: Discovery,
    items: BTreeMap<Key, Arc<Found>>,
    lock: Lock,
}

pub struct Comparison {
    pub base: Arc<Base>,
    /// The new side.
    pub discovery: Discovery,
    /// The gravest first.
    pub changes: Vec<Change>,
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

fn key_of(env: &Env, found: &Found) -> Option<Key> {
    Some((path_of(env.project(), found)?, found.id.0))
}

/// An item can lie in any folder, so one that was added may be among what is left out.
fn sparse_checkout(env: &Env) -> Option<Problem> {
    let (gaps, disk) = (Gaps::find(env), Tree::disk());
    // A submodule that is not checked out still has its folder, and is empty on both sides.
    let gap = gaps.missing().find(|gap| !disk.is_taken(&gap.path))?;
    let message = format!("Changes may be missed, since {}.", gap.describe(env));
    let advice = "compare in a full checkout, such as after `git sparse-checkout disable`";
    Some(Problem { advice, ..Problem::new(&gap.path, message) })
}

impl Base {
    pub fn open(env: &Env, reference: &str) -> Result<Arc<Self>> {
        let commit = Commit::merge_base(env.project(), reference)?;
        let discovery = discover_project(commit.tree.with_own_notes(), env, VERSION_2)?;
        let found = &discovery.found;
        let readable = |found: &Arc<Found>| Locked::of(&commit.tree, env.project(), found).ok();
        let lock = Lock::new(VERSION_2, found.par_iter().filter_map(readable).collect());
        let items =
            found.iter().filter_map(|found| Some((key_of(env, found)?, found.clone()))).collect();
        commit.ensure_nothing_was_missing()?;
        Ok(Arc::new(Self { reference: reference.to_owned(), commit, discovery, items, lock }))
    }

    /// For a sentence, in which a whole hash would crowd out the rest.
    pub fn name(&self) -> &str {
        let is_a_hash = self.reference.parse().is_ok_and(|id: gix::ObjectId| id == self.commit.id);
        if is_a_hash { &self.reference[..12] } else { &self.reference }
    }

    /// What an item was at the base; `None` if it was added since.
    pub fn earlier(&self, found: &Found) -> Option<&Arc<Found>> {
        self.items.get(&key_of(&self.discovery.env, found)?)
    }

    /// With `host`, only what that host reads or used to read.
    pub fn compare(self: &Arc<Self>, host: Option<&str>) -> Result<Comparison> {
        let env = &self.discovery.env;
        let (mut discovery, differences) = lock::compare(env, &self.lock)?;
        discovery.problems.extend(sparse_checkout(env));
        let differing: HashMap<_, _> = differences
            .into_iter()
            .filter_map(|difference| Some((difference.found?.id.clone(), difference.state)))
            .collect();
        let mut gone = self.items.clone();
        let mut pairs = Vec::new();
        for found in &discovery.found {
            pairs.push((key_of(env, found).and_then(|key| gone.remove(&key)), Some(found)));
        }
        pairs.extend(gone.into_values().map(|found| (Some(found), None)));

        let trees = Trees { old: &self.commit.tree, new: &discovery.tree(), env };
        let compare_pair = |(before, now): (Option<Arc<Found>>, Option<&Arc<Found>>)| {
            let mut verdicts = before.iter().chain(now).flat_map(|found| &found.verdicts);
            if host.is_some() && !verdicts.any(|verdict| verdict.host == host) {
                return None;
            }
            let state = now.and_then(|found| differing.get(&found.id));
            let wakes = before.as_ref().zip(now).is_some_and(|(old, new)| comes_to_life(old, new));
            if now.is_some() && state.is_none() && !wakes {
                return None;
            }
            let before = before.map(|found| self.discovery.read_item(trees.old, &found));
            let now = now.map(|found| discovery.read_item(trees.new, found));
            Change::between(&trees, before, now, state)
        };
        let mut changes: Vec<Change> = pairs.into_par_iter().filter_map(compare_pair).collect();
        changes
            .sort_by_key(|change| (!change.has_new(Severity::High), change.new.effects.is_empty()));
        self.commit.ensure_nothing_was_missing()?;
        Ok(Comparison { base: self.clone(), discovery, changes })
    }

    /// Leaves in the user's own discovery only what was added or changed.
    pub(super) fn narrow(self: &Arc<Self>, discovery: &mut Discovery) {
        let env = &self.discovery.env;
        match self.compare(None) {
            Ok(Comparison { changes, .. }) => {
                let present = changes.iter().filter(|change| change.kind != ChangeKind::Removed);
                let keys: HashSet<Key> =
                    present.filter_map(|change| key_of(env, &change.item)).collect();
                discovery
                    .found
                    .retain(|found| key_of(env, found).is_some_and(|key| keys.contains(&key)));
            }
            Err(error) => {
                discovery.problems.push(Problem::new(env.project(), format!("{error:#}.")))
            }
        }
    }
}
