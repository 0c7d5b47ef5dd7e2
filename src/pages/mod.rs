//! An item laid out for reading, as wrapped lines. The TUI draws them and commands print them.

pub mod catalog;
mod changes;
mod colour;
pub mod effects;
mod files;
mod header;
mod literal;
mod margin;
pub mod markdown;
pub mod overview;
mod page;
mod plugin;
mod preview;
pub mod row;
pub mod search;
mod source;
mod summary;
mod table;
mod why;

pub use changes::write_file as file_diff;
pub use page::{Page, Row};
pub use summary::{finding, marker};

use crate::content::{Entry, EntryKind};
use crate::resolver::{Discovery, Found, Inspection, Item, inspect};
use crate::text::{look, mask};
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// One reading of an item. Its digest, findings and text all come from the same bytes, so
/// approving this digest approves what is on screen.
pub struct Reading {
    pub item: Arc<Item>,
    pub has_copies: bool,
    main: Option<Vec<u8>>,
}

impl Reading {
    pub fn of(discovery: &Discovery, found: &Arc<Found>) -> Self {
        Self::reusing(discovery, found, None)
    }

    /// Takes the findings of `earlier` if the content is still the same. Only broken links can
    /// differ then, and the watcher has those read again.
    pub fn reusing(
        discovery: &Discovery,
        found: &Arc<Found>,
        earlier: Option<&Arc<Inspection>>,
    ) -> Self {
        let (tree, mut main) = (discovery.tree(), None);
        let mut keep_main = |entry: &Entry, bytes: Option<&[u8]>| {
            if entry.kind == EntryKind::Main {
                main = bytes.map(<[u8]>::to_vec);
            }
        };
        let inspection = found.subject.as_ref().map(|subject| match earlier {
            Some(earlier)
                if earlier.content.is_ok()
                    && earlier.content == subject.read(&tree, &mut keep_main) =>
            {
                earlier.clone()
            }
            _ => Arc::new(inspect(&tree, subject, &mut keep_main)),
        });
        let item = Arc::new(Item::new(found, inspection, &discovery.decisions));
        Self { item, has_copies: !discovery.copies_of(found).is_empty(), main }
    }

    /// `None` stands for the main file.
    fn masked<'a>(&self, entry: Option<&Entry>, text: &'a str) -> Cow<'a, str> {
        let main = self.item.entries().first();
        match self.item.found.subject.as_ref().zip(entry.or(main)) {
            Some((subject, entry)) => subject.masked(entry, text),
            None => mask(text),
        }
    }

    pub fn files_changed_since(&self, earlier: &Self) -> Vec<String> {
        let [now, before] = [self, earlier].map(|reading| {
            reading
                .item
                .entries()
                .iter()
                .map(|entry| (&entry.path, entry))
                .collect::<BTreeMap<_, _>>()
        });
        let paths: BTreeSet<_> = now.keys().chain(before.keys()).collect();
        paths
            .into_iter()
            .filter(|path| now.get(*path) != before.get(*path))
            .map(|path| path.to_string())
            .collect()
    }

    pub fn main_name(&self) -> String {
        self.item.found.subject.as_ref().map(|subject| subject.main_name()).unwrap_or_default()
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
    render_on(Page::new(width), discovery, reading, tab, file)
}

pub fn render_on(
    mut page: Page,
    discovery: &Discovery,
    reading: &Reading,
    tab: Tab,
    file: Option<&str>,
) -> Page {
    match tab {
        Tab::Preview => preview::write(&mut page, discovery, reading),
        Tab::Source => source::write(&mut page, discovery, reading, file),
        Tab::Diff => changes::write(&mut page, discovery, reading),
        Tab::Files => files::write(&mut page, reading),
        Tab::Why => why::write(&mut page, discovery, &reading.item),
    }
    if page.is_cut_short {
        page.gap();
        page.say("There is more. It will be here in a moment…", look::CAUTION);
    }
    page
}

/// Verdicts, powers, findings and text in one page. `file` is shown in place of the main file.
pub fn everything(
    discovery: &Discovery,
    reading: &Reading,
    file: Option<&Entry>,
    width: usize,
) -> Page {
    let mut page = Page::new(width);
    summary::heading(&mut page, &reading.item);
    if reading.item.found.is_a_skill() {
        summary::powers(&mut page, &reading.item.report);
    } else {
        effects::write(&mut page, &reading.item);
    }
    page.rule("Why");
    why::write(&mut page, discovery, &reading.item);
    if reading.item.found.subject.is_some() {
        page.rule("Files and findings");
        files::write(&mut page, reading);
        if let Some(file) = file {
            page.rule(&file.path);
            match source::supporting_text(&mut page, discovery, reading, file) {
                Ok(text) => {
                    source::lines(&mut page, &file.path, &reading.masked(Some(file), &text))
                }
                Err(why) => page.say(why, look::CAUTION),
            }
        } else {
            source::write_masked(&mut page, reading);
        }
    }
    page
}
