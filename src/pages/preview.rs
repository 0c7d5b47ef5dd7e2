//! The first page of an item: what a reviewer needs to know, and then its text.

use super::{Page, Reading, effects, files, markdown, source, summary};
use crate::content::{EntryKind, Format};
use crate::model::{Kind, Severity};
use crate::resolver::Discovery;
use crate::text::{count, look};

/// Past this, the imports are only named, and Files opens them.
const MOST_IMPORTED_BYTES: u64 = 1 << 20;

pub fn write(page: &mut Page, discovery: &Discovery, reading: &Reading) {
    let item = &reading.item;
    summary::write(page, discovery, reading);
    let Some(subject) = &item.found.subject else { return };
    if !item.found.is_a_skill() {
        page.body_starts_at = page.rows.len() + 2;
        effects::write(page, item);
    }
    if item.kind() == Kind::Plugin {
        return super::plugin::write(page, reading);
    }
    if !subject.has_main_file() {
        page.rule(&count(item.entries().len(), "file"));
        return files::write_entries(page, reading);
    }
    if let Some(text) = source::main_text(page, reading) {
        page.rule("");
        let is_markdown = subject.format.is_markdown() || subject.format == Format::Plain;
        write_text(page, reading, &reading.main_name(), &reading.masked(None, &text), is_markdown);
        page.flag(item.findings(), &reading.main_name());
    }
    if item.kind() == Kind::Instructions {
        write_imports(page, discovery, reading);
    }
}

fn write_text(page: &mut Page, reading: &Reading, name: &str, text: &str, is_markdown: bool) {
    if is_markdown {
        let own = reading
            .item
            .findings()
            .iter()
            .filter(|found| found.file == name && found.severity != Severity::Note);
        markdown::write(page, text, &own.map(|found| found.line).collect::<Vec<_>>());
    } else {
        source::lines(page, name, text);
    }
}

/// The model gets them with the file, so they are read with it.
fn write_imports(page: &mut Page, discovery: &Discovery, reading: &Reading) {
    let mut bytes = 0;
    for entry in reading.item.entries().iter().filter(|entry| entry.kind == EntryKind::File) {
        page.rule(&format!("imported: {}", entry.path));
        bytes += entry.size;
        let mut part = Page::new(page.width);
        match source::supporting_text(&mut part, discovery, reading, entry) {
            _ if bytes > MOST_IMPORTED_BYTES => {
                part.say("Too long to show here; open it under Files.", look::CAUTION)
            }
            Ok(text) => write_text(
                &mut part,
                reading,
                &entry.path,
                &reading.masked(Some(entry), &text),
                entry.path.ends_with(".md"),
            ),
            Err(why) => part.say(why, look::CAUTION),
        }
        part.flag(reading.item.findings(), &entry.path);
        // A jump to a line means a line of the main file.
        page.rows.extend(part.rows.into_iter().map(|row| super::Row { source_line: 0, ..row }));
    }
}
