//! The first page of an item: what a reviewer needs to know, and then its text.

use super::scripts::Scripts;
use super::{Page, Reading, Row, effects, files, markdown, plugin, source, summary};
use crate::content::{EntryKind, Format};
use crate::model::{Kind, Severity};
use crate::resolver::{Discovery, Item};
use crate::text::count;

/// Past this, the imports are only named, and Files opens them.
const MOST_IMPORTED_BYTES: u64 = 1 << 20;
const TOO_LONG: &str = "Too long to show here; open it under Files.";

pub fn write(page: &mut Page, discovery: &Discovery, reading: &Reading) {
    let item = &reading.item;
    summary::write(page, discovery, reading);
    let Some(subject) = &item.found.subject else { return };
    if !item.found.is_a_skill() {
        page.body_starts_at = page.rows.len() + 2;
        effects::write(page, Scripts::new(discovery, reading));
    }
    if item.kind() == Kind::Plugin {
        return plugin::write(page, item, subject);
    }
    if !subject.has_main_file() {
        page.rule(&count(item.entries().len(), "file"));
        return files::write_entries(page, item);
    }
    if let Some(text) = source::main_text(page, reading) {
        page.rule("");
        let (name, text) = (subject.main_name(), reading.masked(None, &text));
        if subject.format.is_markdown() || subject.format == Format::Plain {
            markdown::write(page, &text, &flagged_lines(item, &name));
        } else {
            source::lines(page, &name, &text);
        }
        page.flag(item.findings(), &name);
    }
    if item.kind() == Kind::Instructions {
        write_imports(page, discovery, reading);
    }
}

fn flagged_lines(item: &Item, file: &str) -> Vec<usize> {
    let own = item.findings().iter().filter(|found| found.file == file);
    own.filter(|found| found.severity != Severity::Note).map(|found| found.line).collect()
}

/// The model gets them with the file, so they are read with it.
fn write_imports(page: &mut Page, discovery: &Discovery, reading: &Reading) {
    let (item, mut bytes) = (&reading.item, 0);
    for entry in item.entries().iter().filter(|entry| entry.kind == EntryKind::File) {
        let (name, mut part) = (&entry.path, Page::new(page.width));
        page.rule(&format!("imported: {name}"));
        bytes += entry.size;
        let text = source::supporting_text(&mut part, discovery, reading, entry);
        match text.as_ref().map(|text| reading.masked(Some(entry), text)) {
            _ if bytes > MOST_IMPORTED_BYTES => part.warn(TOO_LONG),
            Ok(text) if name.ends_with(".md") => {
                markdown::write(&mut part, &text, &flagged_lines(item, name))
            }
            Ok(text) => source::lines(&mut part, name, &text),
            Err(why) => part.warn(why),
        }
        part.flag(item.findings(), name);
        // A jump to a line means a line of the main file.
        page.rows.extend(part.rows.into_iter().map(|row| Row { source_line: 0, ..row }));
    }
}
