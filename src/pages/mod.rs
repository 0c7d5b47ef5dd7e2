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
use crate::model::Severity;
use crate::resolver::{Discovery, Found, Item, inspect};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// One reading of a skill. Its digest, findings and text all come from the same bytes, so
/// approving this digest approves what is on screen.
pub struct Reading {
    pub item: Arc<Item>,
    pub has_copies: bool,
    main: Option<Vec<u8>>,
}

impl Reading {
    pub fn of(discovery: &Discovery, found: &Arc<Found>) -> Self {
        let mut main = None;
        let keep_main = |entry: &Entry, bytes: Option<&[u8]>| {
            if entry.kind == EntryKind::Main {
                main = bytes.map(<[u8]>::to_vec);
            }
        };
        let inspection = found
            .subject
            .as_ref()
            .map(|subject| Arc::new(inspect(&discovery.tree(), subject, keep_main)));
        let item = Arc::new(Item::new(found, inspection, &discovery.decisions));
        Self { item, has_copies: !discovery.copies_of(found).is_empty(), main }
    }

    pub fn entries(&self) -> &[Entry] {
        let content = self.item.inspection.as_ref().and_then(|found| found.content.as_ref().ok());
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
        self.item.first_verdict().main_file()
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
    discovery: &Discovery,
    reading: &Reading,
    tab: Tab,
    file: Option<&str>,
    width: usize,
) -> Page {
    let mut page = Page::new(width);
    match tab {
        Tab::Preview => {
            summary::write(&mut page, discovery, reading);
            if let Some(text) = source::main_text(&mut page, reading) {
                page.rule("");
                let (findings, name) = (&reading.item.report.findings, reading.main_name());
                let own = findings
                    .iter()
                    .filter(|found| found.file == name && found.severity != Severity::Note);
                markdown::write(&mut page, &text, &own.map(|found| found.line).collect::<Vec<_>>());
                page.flag(findings, &name);
            }
        }
        Tab::Source => source::write(&mut page, discovery, reading, file),
        Tab::Diff => changes::write(&mut page, discovery, reading),
        Tab::Files => files::write(&mut page, reading),
        Tab::Why => why::write(&mut page, discovery, &reading.item),
    }
    page
}

/// Verdicts, powers, findings and text in one page.
pub fn everything(discovery: &Discovery, reading: &Reading, width: usize) -> Page {
    let mut page = Page::new(width);
    summary::heading(&mut page, &reading.item);
    summary::powers(&mut page, &reading.item.report);
    page.rule("Why");
    why::write(&mut page, discovery, &reading.item);
    if reading.item.subject.is_some() {
        page.rule("Files and findings");
        files::write(&mut page, reading);
        page.rule("Text");
        source::write(&mut page, discovery, reading, None);
    }
    page
}
