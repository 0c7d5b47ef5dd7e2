//! Reads an item's content for its digest and findings.

use crate::content::{self, Content, Entry, EntryKind, Examiner, Format, Outline, Report, Subject};
use crate::files::{Asked, MARKDOWN_BYTES, Tree};
use crate::syntax::Unreadable;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Debug)]
pub struct Inspection {
    pub content: Result<Content, Unreadable>,
    /// What the content alone gives.
    pub report: Arc<Report>,
    /// Its links to files outside it that are missing.
    pub broken_links: Report,
    /// What this reading depends on.
    pub asked: Asked,
}

impl Inspection {
    /// Whether it still holds after these paths have changed.
    pub fn outlasts(&self, changed: &HashSet<&Path>) -> bool {
        let Ok(content) = &self.content else { return false };
        // A link can lead through other links, which were never asked about.
        let has_links = content.entries.iter().any(|entry| entry.link.is_some());
        let has_changed = |path: &PathBuf| path.ancestors().any(|folder| changed.contains(folder));
        let has_new_entry = |folder| changed.iter().any(|path| path.parent() == Some(folder));
        !has_links
            && !self.asked.paths.iter().any(has_changed)
            && !self.asked.listed.iter().any(|(folder, _)| has_new_entry(folder))
    }
}

/// Reads once for both digest and findings. `visit` sees the same bytes.
pub fn inspect(
    tree: &Tree,
    subject: &Subject,
    mut visit: impl FnMut(&Entry, Option<&[u8]>),
) -> Inspection {
    let tree = &tree.with_own_notes();
    let listed = content::list(tree, subject);
    let outline =
        listed.as_ref().map(|listed| Outline::new(subject, listed.iter().map(|file| &file.entry)));
    let mut examiner = Examiner::new(subject, outline.unwrap_or_default());
    let mut take = |entry: &Entry, bytes: Option<&[u8]>| {
        examiner.examine(entry, bytes);
        visit(entry, bytes);
    };
    // A folder past the limits must not hide what the main file says.
    if listed.is_err()
        && subject.has_main_file()
        && !subject.has_a_private_main_file
        && !matches!(subject.format, Format::Dotenv(_))
        && let Ok(bytes) = tree.read(&subject.file, MARKDOWN_BYTES)
    {
        take(&Entry::new(subject.main_name(), EntryKind::Main), Some(&bytes));
    }
    let content = listed.and_then(|listed| content::read(tree, subject, listed, take));
    let (mut report, mut broken_links) = (examiner.finish(), Report::default());
    for (target, link) in std::mem::take(&mut report.outside_links) {
        if !tree.exists(&target) {
            broken_links.add(link.rule, link.severity, &link.file, link.line, || link.message);
        }
    }
    broken_links.finish();
    Inspection { content, report: report.into(), broken_links, asked: tree.take_asked() }
}

/// Only the digest, with no findings.
pub fn hash_only(tree: &Tree, subject: &Subject) -> Inspection {
    let content = subject.hash(&tree.with_own_notes());
    let (report, broken_links, asked) = Default::default();
    Inspection { content, report, broken_links, asked }
}
