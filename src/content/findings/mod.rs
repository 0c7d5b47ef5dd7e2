//! What a reviewer should know about an item's files, whoever loads them.
//!
//! The rules see the content and never the disk, so a stored copy is judged as it was.

pub mod boxel;
mod commands;
mod declared;
mod files;
mod header;
mod hidden;
mod markdown;
pub mod powers;
mod report;
#[cfg(test)]
mod tests;

pub use files::{describe, is_script, is_text, readable_parts, text_of};
pub use markdown::{HIDING_HTML, parse as parse_markdown};
pub use report::Report;

use super::effects::Effect;
use crate::content::effects::Format;
use crate::content::{Entry, EntryKind, Outline, Subject};
use crate::files::file_names;
use crate::model::{EffectKind, Kind, When};
use crate::syntax::Header;
use crate::text::LineIndex;
use std::cell::OnceCell;

/// One text file of an item.
pub struct TextFile<'a> {
    pub subject: &'a Subject,
    pub outline: &'a Outline,
    /// The header of the item's main file, whichever file this is.
    pub main_header: &'a Header,
    /// Relative to the item's folder.
    pub path: &'a str,
    pub text: &'a str,
    /// Set for a markdown file that hosts load.
    pub header: Option<&'a Header>,
    line_ends: OnceCell<LineIndex>,
}

impl TextFile<'_> {
    pub fn line_at(&self, offset: usize) -> usize {
        self.line_ends.get_or_init(|| LineIndex::new(self.text)).line_at(offset)
    }

    /// Whether a host that opens `path` in the item's folder gets this file, also through links.
    pub fn is_at(&self, path: &str) -> bool {
        let locate = |path: &str| self.outline.without_links(&self.subject.folder.join(path));
        self.path.eq_ignore_ascii_case(path)
            || self.outline.has_links() && locate(path) == locate(self.path)
    }

    pub fn is_markdown(&self) -> bool {
        self.header.is_some()
            || file_names::split_markdown(file_names::strip_suffix(self.path).0).is_some()
    }
}

/// Takes an item's entries in their order, and applies every rule to each.
pub struct Examiner<'a> {
    subject: &'a Subject,
    outline: Outline,
    main_header: Header,
    report: Report,
    /// What each script's risky commands come to if an effect, perhaps of a later file, runs it.
    if_run: Vec<(String, Report)>,
}

impl<'a> Examiner<'a> {
    pub fn new(subject: &'a Subject, outline: Outline) -> Self {
        Self {
            subject,
            outline,
            main_header: Header::default(),
            report: Report::default(),
            if_run: Vec::new(),
        }
    }

    pub fn examine(&mut self, entry: &Entry, bytes: Option<&[u8]>) {
        let report = &mut self.report;
        files::examine_entry(entry, bytes, report);
        let Some(bytes) = bytes else { return };
        let whole_text = text_of(entry, bytes);
        let is_binary = whole_text.is_none();
        let text = whole_text.unwrap_or_else(|| readable_parts(bytes).into());
        let format = self.subject.format_of(entry);
        let is_main = !is_binary
            && (format.is_markdown()
                || entry.kind == EntryKind::Main
                    && self.subject.kind == Kind::Command
                    && !matches!(format, Format::Toml(_)));
        if is_main {
            self.main_header = Header::read(&text);
        }
        let file = TextFile {
            subject: self.subject,
            outline: &self.outline,
            main_header: &self.main_header,
            path: &entry.path,
            text: &text,
            header: is_main.then_some(&self.main_header),
            line_ends: OnceCell::new(),
        };
        let known = report.findings.len();
        commands::examine(&file, matches!(format, Format::Code(_)), report);
        if report.findings.len() > known && is_script(entry, bytes) {
            let mut graver = Report::default();
            commands::examine(&file, true, &mut graver);
            self.if_run.push((entry.path.clone(), graver));
        }
        if is_binary {
            return hidden::examine_tags(&file, report);
        }
        commands::add_sites(&text, report);
        report.lines += memchr::memchr_iter(b'\n', text.as_bytes()).count();
        hidden::examine(&file, report);
        files::examine_text(&file, report);
        if file.is_markdown() {
            markdown::examine(&file, report);
        }
        if let Some(header) = file.header {
            header::examine(&file, header, report);
            header::examine_opening_fence(&file, report);
        }
        declared::examine(&file, format, report);
    }

    pub fn finish(mut self) -> Report {
        let is_run = |effect: &Effect| {
            effect.kind == EffectKind::Runs
                && (effect.when != When::Use || self.subject.kind == Kind::Settings)
        };
        for (script, graver) in &self.if_run {
            if self.report.effects.iter().any(|effect| is_run(effect) && effect.names(script)) {
                self.report.findings.extend_from_slice(&graver.findings);
            }
        }
        if self.subject.kind == Kind::Skill {
            powers::report_what_runs(&self.subject.main_name(), &mut self.report);
        }
        self.report.finish();
        self.report
    }
}
