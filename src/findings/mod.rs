//! What a reviewer should know about a skill's files, whoever loads them.

mod commands;
mod files;
mod header;
mod hidden;
mod markdown;
mod report;

pub use files::{describe, text_of};
pub use markdown::{HIDING_HTML, parse as parse_markdown};
pub use report::Report;

use crate::content::{Entry, EntryKind, Subject};
use crate::file_names;
use crate::frontmatter::Header;
use std::cell::OnceCell;

/// One text file of a skill.
pub struct TextFile<'a> {
    pub subject: &'a Subject,
    /// Relative to the skill's folder.
    pub path: &'a str,
    pub text: &'a str,
    /// Set for the file that hosts load.
    pub header: Option<&'a Header>,
    line_ends: OnceCell<Vec<usize>>,
}

impl TextFile<'_> {
    pub fn line_at(&self, offset: usize) -> usize {
        let ends = self
            .line_ends
            .get_or_init(|| memchr::memchr_iter(b'\n', self.text.as_bytes()).collect());
        ends.partition_point(|&end| end < offset) + 1
    }

    pub fn is_markdown(&self) -> bool {
        self.header.is_some()
            || file_names::split_markdown(file_names::strip_suffix(self.path).0).is_some()
    }
}

/// Applies every general rule to one entry, and `host_rules` too if it is text.
pub fn examine(
    subject: &Subject,
    entry: &Entry,
    bytes: Option<&[u8]>,
    report: &mut Report,
    host_rules: impl Fn(&TextFile, &mut Report),
) {
    files::examine_entry(entry, bytes, report);
    let Some(text) = bytes.and_then(|bytes| text_of(entry, bytes)) else { return };
    let header = (entry.kind == EntryKind::Main).then(|| Header::read(&text));
    let file = TextFile {
        subject,
        path: &entry.path,
        text: &text,
        header: header.as_ref(),
        line_ends: OnceCell::new(),
    };
    report.lines += memchr::memchr_iter(b'\n', text.as_bytes()).count();
    hidden::examine(&file, report);
    commands::examine(&file, report);
    files::examine_text(&file, report);
    if file.is_markdown() {
        markdown::examine(&file, report);
    }
    if let Some(header) = file.header {
        header::examine(&file, header, report);
    }
    host_rules(&file, report);
}
