//! The review queue: what needs review, worst first, one skill at a time.

use crate::resolver::Catalog;
use crate::text::count;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

/// Its order is fixed when it starts, so deciding never reshuffles what is left.
#[derive(Default)]
pub struct Queue {
    /// Each file with its length in lines.
    pub items: Vec<(PathBuf, usize)>,
    pub at: usize,
    pub skipped: HashSet<PathBuf>,
}

impl Queue {
    /// Adds what has come to need review since, or again.
    pub fn extend(&mut self, catalog: &Catalog) {
        let ahead: HashSet<&Path> = self.items[self.at..].iter().map(|(file, _)| &**file).collect();
        let due = catalog
            .review_queue(false)
            .into_iter()
            .filter(|skill| !ahead.contains(skill.file()) && !self.skipped.contains(skill.file()));
        let new: Vec<_> = due.map(|skill| (skill.file().to_owned(), skill.report.lines)).collect();
        self.items.extend(new);
    }

    /// After an undo, a decided skill is due again, and the queue moves on to the first that is.
    pub fn rewind(&mut self) {
        self.at = 0;
    }

    pub fn progress(&self) -> String {
        let lines: usize = self.items.iter().skip(self.at).map(|(_, lines)| lines).sum();
        format!(
            "Review {} of {} · {} left",
            (self.at + 1).min(self.items.len()),
            self.items.len(),
            count(lines, "line")
        )
    }
}
