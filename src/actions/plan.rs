//! The changes that an action will make. Nothing is written while they are gathered.

use super::Target;
use crate::files::{Env, Tree, path_text};
use crate::git::aside::with_lost_copies;
use crate::hosts::Scan;
use crate::store::{Change, Decisions, Place, Record};
use crate::syntax::FileEdits;
use anyhow::Result;
use std::collections::{HashMap, HashSet};

pub struct Plan<'a> {
    pub scan: Scan<'a>,
    pub decisions: &'a Decisions<Vec<Record>>,
    pub now: jiff::Timestamp,
    pub changes: Vec<Change>,
    pub notes: Vec<String>,
    pub failures: Vec<String>,
    /// Each with its position in `changes`.
    changed_places: HashMap<String, usize>,
    changed_approvals: HashSet<(String, String)>,
}

impl<'a> Plan<'a> {
    pub fn new(env: &'a Env, decisions: &'a Decisions<Vec<Record>>) -> Self {
        let (scan, now) =
            (Scan::new(env, with_lost_copies(Tree::disk(), env), None), jiff::Timestamp::now());
        let (changes, notes, failures, changed_places, changed_approvals) = Default::default();
        Self { scan, decisions, now, changes, notes, failures, changed_places, changed_approvals }
    }

    pub fn record_failure(&mut self, verb: &str, target: &Target, result: Result<()>) {
        if let Err(error) = result {
            self.failures.push(format!("cannot {verb} {}: {error:#}", target.name()));
        }
    }

    /// Two items can share a file, which then moves once.
    pub fn add(&mut self, change: Change) {
        if !self.changes.contains(&change) {
            self.changes.push(change);
        }
    }

    /// Edits to one file are gathered, so that it is written once.
    pub fn edit(&mut self, host: &str, FileEdits { file, mut edits }: FileEdits) {
        let path = path_text(file);
        for change in &mut self.changes {
            if let Change::Settings { file, edits: planned, .. } = change
                && *file == path
            {
                edits.retain(|edit| !planned.contains(edit));
                return planned.extend(edits);
            }
        }
        if !edits.is_empty() {
            self.changes.push(Change::Settings { host: host.into(), file: path, edits });
        }
    }

    pub fn set_approved(&mut self, keys: &[String], digest: &str, granted: bool) {
        for key in keys.iter().filter(|key| self.decisions.approves(key, digest) != granted) {
            let (name, digest) = (key.clone(), digest.to_owned());
            if self.changed_approvals.insert((name.clone(), digest.clone())) {
                self.changes.push(Change::Approval { name, digest, granted });
            }
        }
    }

    pub fn set_places(&mut self, keys: &[String], edit: &dyn Fn(&mut Place)) {
        for key in keys {
            // Two items can share a place, which then changes in one step.
            let planned = self.changed_places.get(key).map(|&index| &mut self.changes[index]);
            if let Some(Change::Place { after, .. }) = planned {
                edit(after);
                continue;
            }
            let before = self.decisions.place(key);
            let mut after = before.clone();
            edit(&mut after);
            if after != before {
                self.changed_places.insert(key.clone(), self.changes.len());
                self.changes.push(Change::Place { path: key.clone(), before, after });
            }
        }
    }
}
