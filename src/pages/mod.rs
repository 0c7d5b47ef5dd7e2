//! An item laid out for reading, as wrapped lines. The TUI draws them and commands print them.

pub mod catalog;
mod changes;
mod colour;
pub mod effects;
mod files;
mod findings;
mod header;
mod literal;
mod margin;
pub mod markdown;
pub mod overview;
mod page;
mod plugin;
mod preview;
mod reading;
pub mod repos;
pub mod row;
mod scripts;
pub mod search;
mod source;
mod summary;
mod table;
mod why;

pub use changes::write_file as file_diff;
pub use findings::{finding, marker};
pub use page::{Page, Row};
pub use reading::Reading;

use crate::content::Entry;
use crate::content::PartKind;
use crate::resolver::Discovery;
use scripts::Scripts;
use std::collections::BTreeMap;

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
        Tab::Files => files::write(&mut page, &reading.item),
        Tab::Why => why::write(&mut page, discovery, &reading.item),
    }
    if page.is_cut_short {
        page.gap();
        page.warn("There is more. It will be here in a moment…");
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
    let (mut page, item) = (Page::new(width), &*reading.item);
    let scripts = Scripts::new(discovery, reading);
    summary::heading(&mut page, item);
    plugin::write_those_of(&mut page, discovery, &item.found);
    if item.found.is_a_skill() {
        summary::powers(&mut page, &item.report);
        effects::write_reach_of_a_skill(&mut page, scripts);
    } else {
        effects::write(&mut page, scripts);
        effects::write_ids(&mut page, item);
    }
    page.rule("Why");
    why::write(&mut page, discovery, item);
    if item.found.subject.is_none() {
        return page;
    }
    page.rule("Files and findings");
    files::write(&mut page, item);
    if let Some(file) = file {
        page.rule(&file.path);
        match source::supporting_text(&mut page, discovery, reading, file) {
            Ok(text) => source::lines(&mut page, &file.path, &reading.masked(Some(file), &text)),
            Err(why) => page.warn(why),
        }
    } else {
        source::write_masked(&mut page, reading);
    }
    page
}

/// What these parts of an item do, and what each agent makes of its file.
pub fn parts(
    discovery: &Discovery,
    reading: &Reading,
    parts: &BTreeMap<String, PartKind>,
    width: usize,
) -> Page {
    let (mut page, item) = (Page::new(width), &*reading.item);
    summary::heading(&mut page, item);
    effects::write_some(&mut page, &mut Scripts::new(discovery, reading), |effect| {
        parts.contains_key(
            &effect.part.as_ref().map_or_else(|| effect.name(), |part| part.name.clone()),
        )
    });
    page.rule("Why");
    why::write(&mut page, discovery, item);
    page
}
