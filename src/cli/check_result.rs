//! What a check found, before it is written as text, JSON or SARIF.

use crate::resolver::{Discovery, Item};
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
}

impl CheckResult {
    pub fn is_clean(&self) -> bool {
        self.failures.is_empty() && self.discovery.problems.is_empty()
    }
}
