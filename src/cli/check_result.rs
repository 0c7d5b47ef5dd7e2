//! What a check found, before it is written as text, JSON or SARIF.

use crate::resolver::{Catalog, Skill};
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
    pub skill: Option<Arc<Skill>>,
}

pub struct CheckResult {
    pub failures: Vec<Failure>,
    pub catalog: Catalog,
}

impl CheckResult {
    pub fn is_clean(&self) -> bool {
        self.failures.is_empty() && self.catalog.problems.is_empty()
    }
}
