//! What a reviewer should know about an item's files, whoever loads them.
//!
//! The rules see the content and never the disk, so a stored copy is judged as it was.

pub mod boxel;
mod commands;
mod declared;
mod encoded;
mod evaluation;
mod files;
mod header;
mod hidden;
mod labels;
mod looking;
mod markdown;
pub mod powers;
mod report;
#[cfg(test)]
mod tests;

pub use files::{describe, is_script, is_text, readable_parts, text_of};
pub use markdown::{HIDING_HTML, parse as parse_markdown};
pub use report::Report;

use super::effects::{Effect, Format, Origin};
use super::{Entry, EntryKind, Outline, Subject};
use crate::files::file_names;
use crate::model::{EffectKind, Kind, Rule, Severity, When};
use crate::syntax::Header;
use crate::text::{LineIndex, count, mask};
use std::cell::OnceCell;

/// One text file of an item, and the report that what is found in it goes into.
struct TextFile<'a> {
    subject: &'a Subject,
    outline: &'a Outline,
    /// The header of the item's main file, whichever file this is.
    main_header: &'a Header,
    /// Relative to the item's folder.
    path: &'a str,
    text: &'a str,
    /// Set for a markdown file that hosts load.
    header: Option<&'a Header>,
    line_ends: &'a OnceCell<LineIndex>,
    report: &'a mut Report,
}

/// The first of several alike places in a file, with its line, and how many follow.
#[derive(Default)]
struct Places {
    first: Option<(usize, String)>,
    more: usize,
}

impl Places {
    fn add(&mut self, line: usize, say: impl FnOnce() -> String) {
        self.more += usize::from(self.first.is_some());
        self.first.get_or_insert_with(|| (line, say()));
    }
}

impl TextFile<'_> {
    fn flag(&mut self, rule: Rule, severity: Severity, line: usize, say: impl FnOnce() -> String) {
        self.report.add(rule, severity, self.path, line, say);
    }

    /// The same at an offset.
    fn flag_at(&mut self, rule: Rule, severity: Severity, at: usize, say: impl FnOnce() -> String) {
        self.flag(rule, severity, self.line_at(at), say);
    }

    /// One finding, at the first of them, for places that would all say the same.
    fn flag_together(&mut self, rule: Rule, severity: Severity, places: Places) {
        let Some((line, sentence)) = places.first else { return };
        self.flag(rule, severity, line, || match places.more {
            0 => sentence,
            more => format!("{sentence} The file has {}.", count(more, "more such place")),
        });
    }

    /// One that comes about when the item is used.
    fn add_effect(&mut self, kind: EffectKind, line: usize, origin: Origin, what: &str) {
        let (file, what) = (self.path.to_owned(), mask(what).into_owned());
        self.report.effects.push(Effect {
            file,
            line,
            ..Effect::new(kind, When::Use, origin, what)
        });
    }

    fn line_at(&self, offset: usize) -> usize {
        self.line_ends.get_or_init(|| LineIndex::new(self.text)).line_at(offset)
    }

    /// Whether a host that opens `path` in the item's folder gets this file, also through links.
    fn is_at(&self, path: &str) -> bool {
        let locate = |path: &str| self.outline.without_links(&self.subject.folder.join(path));
        self.path.eq_ignore_ascii_case(path)
            || self.outline.has_links() && locate(path) == locate(self.path)
    }

    fn is_markdown(&self) -> bool {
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
        let (main_header, report, if_run) = Default::default();
        Self { subject, outline, main_header, report, if_run }
    }

    pub fn examine(&mut self, entry: &Entry, bytes: Option<&[u8]>) {
        files::examine_entry(entry, bytes, &mut self.report);
        let Some(bytes) = bytes else { return };
        let whole_text = text_of(entry, bytes);
        let is_binary = whole_text.is_none();
        let text = whole_text.unwrap_or_else(|| readable_parts(bytes).into());
        let format = self.subject.format_of(entry);
        let is_a_command = entry.kind == EntryKind::Main && self.subject.kind == Kind::Command;
        let is_a_prompt = is_a_command && !matches!(format, Format::Toml(_));
        let is_main = !is_binary && (format.is_markdown() || is_a_prompt);
        if is_main {
            self.main_header = Header::read(&text);
        }
        let file = &mut TextFile {
            subject: self.subject,
            outline: &self.outline,
            main_header: &self.main_header,
            path: &entry.path,
            text: &text,
            header: is_main.then_some(&self.main_header),
            line_ends: &OnceCell::new(),
            report: &mut self.report,
        };
        let known = file.report.findings.len();
        commands::examine(file, matches!(format, Format::Code(_)));
        if file.report.findings.len() > known && is_script(entry, bytes) {
            let mut graver = Report::default();
            commands::examine(&mut TextFile { report: &mut graver, ..*file }, true);
            self.if_run.push((entry.path.clone(), graver));
        }
        if is_binary {
            return hidden::examine_tags(file);
        }
        commands::add_sites(&text, file.report);
        file.report.lines += memchr::memchr_iter(b'\n', text.as_bytes()).count();
        hidden::examine(file);
        encoded::examine(file);
        if file.is_markdown() {
            markdown::examine(file);
        }
        if let Some(header) = file.header {
            header::examine(file, header);
        }
        declared::examine(file, format);
    }

    pub fn finish(mut self) -> Report {
        let is_run = |effect: &Effect| {
            effect.kind == EffectKind::Runs
                && (effect.when != When::Use || self.subject.kind == Kind::Settings)
        };
        for (script, graver) in &self.if_run {
            if self.report.effects.iter().any(|effect| is_run(effect) && effect.reaches(script)) {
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
