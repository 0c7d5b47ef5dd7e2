//! The changes that an action will make. Nothing is written while they are gathered.

use super::past::Past;
use super::{Target, batches};
use crate::files::{Env, Tree, path_text};
use crate::git::aside::{Targets, with_lost_copies};
use crate::hosts::Scan;
use crate::store::{Change, Decisions, Place, Record};
use crate::syntax::{Edit, FileEdits};
use anyhow::Result;
use serde_json::Value;
use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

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
    /// The positions in `changes` of those that move or edit a file, by its path.
    changed_files: HashMap<String, Vec<usize>>,
    planned_edits: HashSet<(String, Edit)>,
    /// What is set aside in git.
    pub git: Targets<'a>,
    /// Each file with switches that was read.
    pub settings: HashMap<PathBuf, Arc<Value>>,
    past: OnceCell<Past<'a>>,
}

impl<'a> Plan<'a> {
    pub fn new(env: &'a Env, decisions: &'a Decisions<Vec<Record>>) -> Self {
        let (scan, now) =
            (Scan::new(env, with_lost_copies(Tree::disk(), env), None), jiff::Timestamp::now());
        let (changes, notes, failures, changed_places, changed_approvals) = Default::default();
        let (changed_files, planned_edits, settings, past) = Default::default();
        Self {
            scan,
            decisions,
            now,
            changes,
            notes,
            failures,
            changed_places,
            changed_approvals,
            changed_files,
            planned_edits,
            git: Targets::new(env),
            settings,
            past,
        }
    }

    pub fn past(&self) -> &Past<'a> {
        self.past.get_or_init(|| Past::of(&self.decisions.log))
    }

    pub fn changes_to(&self, file: &str) -> impl Iterator<Item = &Change> + use<'_, 'a> {
        self.changed_files.get(file).into_iter().flatten().map(|&index| &self.changes[index])
    }

    pub fn record_failure(&mut self, verb: &str, target: &Target, result: Result<()>) {
        if let Err(error) = result {
            self.failures.push(format!("cannot {verb} {}: {error:#}", target.name()));
        }
    }

    /// Two items can share a file, which then moves once.
    pub fn add(&mut self, change: Change) {
        let file = batches::paths_of(&change).first().copied().unwrap_or_default().to_owned();
        if !self.changes_to(&file).any(|planned| *planned == change) {
            self.changed_files.entry(file).or_default().push(self.changes.len());
            self.changes.push(change);
        }
    }

    /// Edits to one file are gathered, so that it is written once.
    pub fn edit(&mut self, host: &str, FileEdits { file, mut edits }: FileEdits) {
        let path = path_text(&file);
        edits.retain(|edit| self.planned_edits.insert((path.clone(), edit.clone())));
        for &index in self.changed_files.get(&path).into_iter().flatten() {
            if let Change::Settings { edits: planned, .. } = &mut self.changes[index] {
                return planned.extend(edits);
            }
        }
        if !edits.is_empty() {
            self.add(Change::Settings { host: host.into(), file: path, edits });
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
                self.changes.push(Change::Place {
                    path: key.clone(),
                    before: before.into(),
                    after: after.into(),
                });
            }
        }
    }
}
