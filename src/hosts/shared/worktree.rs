//! What an agent that starts in a linked worktree takes from the repository's main checkout.

use super::plugin::on_or_off;
use super::{FileRule, Scan, Verdict};

use std::path::{Path, PathBuf};

impl Scan<'_> {
    /// `None` unless the open project is a linked worktree.
    pub fn main_checkout(&self) -> Option<PathBuf> {
        let main = self.checkouts.repository_of(&self.env.root);
        (*main != self.env.root && *main != self.env.home).then(|| main.to_path_buf())
    }

    /// A file below `owner`, a folder of the main checkout; `None` if there is no such file.
    pub fn inherited(
        &self,
        host: &'static str,
        row: &FileRule,
        owner: &Path,
        path: &Path,
    ) -> Option<Verdict> {
        let path = on_or_off(self, owner.join(path))?;
        let definition = self.define(row, owner, &path);
        let fixed_part = row.patterns.split('*').next().unwrap_or_default();
        let group = owner.join(fixed_part.rsplit_once('/').map_or("", |(folder, _)| folder));
        let mut verdict = self.verdict_on(Some(host), &definition, &path, &group);
        let (status, reason) = row.status;
        verdict.demote(status, format!("This worktree takes it from the main checkout. {reason}"));
        Some(verdict)
    }
}
