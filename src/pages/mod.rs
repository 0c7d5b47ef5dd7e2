//! A skill laid out for reading, as wrapped lines. The TUI draws them and commands print them.

mod changes;
mod files;
mod header;
mod literal;
mod margin;
pub mod markdown;
pub mod overview;
mod page;
pub mod row;
mod source;
mod summary;
mod table;
mod why;

pub use page::{Page, Row};
pub use summary::{finding, marker};

use crate::content::{Entry, EntryKind};
use crate::findings::Report;
use crate::model::Severity;
use crate::resolver::{Catalog, Inspection, Skill, inspect};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// One reading of a skill. Its digest, findings and text all come from the same bytes, so
/// approving this digest approves what is on screen.
pub struct Reading {
    pub skill: Arc<Skill>,
    pub report: Report,
    pub has_copies: bool,
    inspection: Option<Inspection>,
    main: Option<Vec<u8>>,
}

impl Reading {
    pub fn of(catalog: &Catalog, skill: &Arc<Skill>) -> Self {
        let mut main = None;
        let mut keep_main = |entry: &Entry, bytes: Option<&[u8]>| {
            if entry.kind == EntryKind::Main {
                main = bytes.map(<[u8]>::to_vec);
            }
        };
        let inspection =
            skill.subject.as_ref().map(|subject| inspect(&catalog.tree(), subject, &mut keep_main));
        let report = inspection.as_ref().map(|found| skill.report_with(found)).unwrap_or_default();
        Self {
            skill: skill.clone(),
            report,
            has_copies: !catalog.copies_of(skill).is_empty(),
            inspection,
            main,
        }
    }

    pub fn digest(&self) -> Option<&str> {
        Some(&self.inspection.as_ref()?.content.as_ref().ok()?.digest)
    }

    /// Whether the disk has moved on since the catalog was read.
    pub fn is_ahead_of_the_list(&self) -> bool {
        let listed = self.skill.inspection.as_ref().map(|found| found.content.as_ref().ok());
        listed.is_some_and(|content| content.map(|content| &*content.digest) != self.digest())
    }

    pub fn entries(&self) -> &[Entry] {
        let content = self.inspection.as_ref().and_then(|found| found.content.as_ref().ok());
        content.map_or(&[], |content| &content.entries)
    }

    pub fn files_changed_since(&self, earlier: &Self) -> Vec<String> {
        let [now, before] = [self, earlier].map(|reading| {
            reading.entries().iter().map(|entry| (&entry.path, entry)).collect::<BTreeMap<_, _>>()
        });
        let paths: BTreeSet<_> = now.keys().chain(before.keys()).collect();
        paths
            .into_iter()
            .filter(|path| now.get(*path) != before.get(*path))
            .map(|path| path.to_string())
            .collect()
    }

    pub fn main_name(&self) -> String {
        self.skill.first_verdict().main_file()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tab {
    Preview,
    Source,
    Diff,
    Files,
    Why,
}

impl Tab {
    pub const ALL: [Self; 5] = [Self::Preview, Self::Source, Self::Diff, Self::Files, Self::Why];
}

/// `file` picks a supporting file for Source.
pub fn render(
    catalog: &Catalog,
    reading: &Reading,
    tab: Tab,
    file: Option<&str>,
    width: usize,
) -> Page {
    let mut page = Page::new(width);
    match tab {
        Tab::Preview => {
            summary::write(&mut page, catalog, reading);
            if let Some(text) = source::main_text(&mut page, reading) {
                page.rule("");
                let (findings, name) = (&reading.report.findings, reading.main_name());
                let own = findings
                    .iter()
                    .filter(|found| found.file == name && found.severity != Severity::Note);
                markdown::write(&mut page, &text, &own.map(|found| found.line).collect::<Vec<_>>());
                page.flag(findings, &name);
            }
        }
        Tab::Source => source::write(&mut page, reading, file),
        Tab::Diff => changes::write(&mut page, catalog, reading),
        Tab::Files => files::write(&mut page, reading),
        Tab::Why => why::write(&mut page, catalog, &reading.skill),
    }
    page
}

/// Verdicts, powers, findings and text in one page.
pub fn everything(catalog: &Catalog, reading: &Reading, width: usize) -> Page {
    let mut page = Page::new(width);
    summary::heading(&mut page, catalog, &reading.skill);
    summary::powers(&mut page, &reading.report);
    page.rule("Why");
    why::write(&mut page, catalog, &reading.skill);
    if reading.skill.subject.is_some() {
        page.rule("Files and findings");
        files::write(&mut page, reading);
        page.rule("Text");
        source::write(&mut page, reading, None);
    }
    page
}
