//! What a check found, whatever it compared with. Each output format is written from this.

use super::args::FailOn;
use crate::files::Env;
use crate::model::{Finding, Severity};
use crate::pages::effects::group_of;
use crate::resolver::base::Base;
use crate::resolver::{Change, Discovery, Item, NewEffect};
use crate::text::{count, excerpt};
use std::path::PathBuf;
use std::sync::Arc;

pub struct CheckResult {
    pub notices: Vec<Notice>,
    pub discovery: Discovery,
    pub against: Against,
}

pub enum Against {
    /// With the items that passed by following.
    Decisions(Vec<Arc<Item>>),
    Lock,
    Base(Arc<Base>, FailOn),
}

/// What a check says of one item.
pub struct Notice {
    /// `new`, `changed`, `rejected` or `unreadable`; against a lock or base also `added` or `removed`.
    pub state: &'static str,
    pub name: String,
    pub path: PathBuf,
    /// In words that follow the name.
    pub message: String,
    /// The command to run next.
    pub next: String,
    /// `None` for what only the lock still has.
    pub item: Option<Arc<Item>>,
    /// Only against a base, which alone also tells of what does not fail.
    pub change: Option<Change>,
    pub fails: bool,
}

impl Notice {
    pub fn of(item: &Arc<Item>, state: &'static str, message: String, next: String) -> Self {
        let path = item.found.first_verdict().path.clone().unwrap_or_default();
        let (name, item) = (excerpt(item.name()), Some(item.clone()));
        Self { state, name, path, message, next, item, change: None, fails: true }
    }

    pub fn is_a_removal(&self) -> bool {
        self.change.as_ref().is_some_and(Change::is_a_removal)
    }
}

impl CheckResult {
    pub fn passes(&self) -> bool {
        self.discovery.problems.is_empty() && !self.notices.iter().any(|notice| notice.fails)
    }

    /// Those that are still there.
    pub fn items(&self) -> impl Iterator<Item = &Item> {
        let present = self.notices.iter().filter(|notice| !notice.is_a_removal());
        present.filter_map(|notice| notice.item.as_deref())
    }

    pub fn changes(&self) -> impl Iterator<Item = (&Notice, &Change)> {
        self.notices.iter().filter_map(|notice| Some((notice, notice.change.as_ref()?)))
    }

    /// Such as `2 items to review`.
    pub fn headline(&self) -> String {
        format!("{} to review", count(self.notices.len(), "item"))
    }

    /// Such as `2 items, 1 new effect, 0 new high findings`.
    pub fn totals(&self) -> String {
        let effects = self.changes().map(|(_, change)| change.new.effects.len()).sum();
        let findings = self.changes().flat_map(|(_, change)| &change.new.findings);
        let high = findings.filter(|finding| finding.severity == Severity::High).count();
        let (items, effects) = (count(self.notices.len(), "item"), count(effects, "new effect"));
        format!("{items}, {effects}, {}", count(high, "new high finding"))
    }
}

/// None where the item's name says it all.
pub fn edited_files(env: &Env, change: &Change) -> Vec<String> {
    let files: Vec<String> = change.files.iter().map(|file| env.short(file)).collect();
    if files == [change.item.name()] { Vec::new() } else { files }
}

pub fn notable_findings(change: &Change) -> impl Iterator<Item = &Finding> {
    change.new.findings.iter().filter(|finding| finding.severity != Severity::Note)
}

/// Such as `Runs at start`. It holds nothing of a stranger's.
pub fn heading_of(new: &NewEffect) -> String {
    let note = if new.changed_script.is_some() { ", and its script changed" } else { "" };
    format!("{}{note}", group_of(&new.effect).1)
}
