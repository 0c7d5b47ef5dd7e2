//! What a check found, before it is written as text, JSON or SARIF.

use crate::resolver::{Discovery, Item};
use crate::text::{count, excerpt};
use std::path::PathBuf;
use std::sync::Arc;

/// One reason for the check to fail.
pub struct Failure {
    /// `new`, `changed`, `rejected` or `unreadable`; against a lock also `added` or `removed`.
    pub state: &'static str,
    pub name: String,
    pub path: PathBuf,
    pub message: String,
    /// The command to run next.
    pub next: String,
    pub item: Option<Arc<Item>>,
}

pub struct CheckResult {
    pub failures: Vec<Failure>,
    pub discovery: Discovery,
    /// False against a lock or a base, where deciding would not clear the failures.
    pub goes_by_decisions: bool,
}

impl CheckResult {
    /// Those that are still there.
    pub fn items(&self) -> impl Iterator<Item = &Item> {
        self.failures.iter().filter_map(|failure| failure.item.as_deref())
    }

    /// Such as `2 skills to review`.
    pub fn headline(&self) -> String {
        let noun = if self.items().all(|item| item.found.is_a_skill()) { "skill" } else { "item" };
        format!("{} to review", count(self.failures.len(), noun))
    }

    pub fn is_clean(&self) -> bool {
        self.failures.is_empty() && self.discovery.problems.is_empty()
    }
}

impl Failure {
    pub fn of(item: &Arc<Item>, state: &'static str, message: String, next: String) -> Self {
        let path = item.found.first_verdict().path.clone().unwrap_or_default();
        Self { state, name: excerpt(item.name()), path, message, next, item: Some(item.clone()) }
    }
}
