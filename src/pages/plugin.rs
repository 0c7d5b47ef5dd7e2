//! What a plugin holds, by kind, each row leading to its file.

use super::Page;
use crate::content::{Entry, EntryKind, Format, Subject};
use crate::files::file_names;
use crate::resolver::Item;
use crate::text::{Line, byte_size, count, look};

pub fn write(page: &mut Page, item: &Item, subject: &Subject) {
    let noun_of = |entry: &Entry| match subject.format_of(entry) {
        Format::Command if file_names::owns_folder(entry.path.as_ref()) => (0, "skill"),
        Format::Command | Format::Toml(_) => (1, "command"),
        Format::Agent => (2, "subagent"),
        Format::Json(_) => (4, "config file"),
        _ if item.report.scripts.contains(&entry.path) => (3, "script"),
        _ => (5, "other file"),
    };
    let entries = item.entries().iter().filter(|entry| entry.kind != EntryKind::LeftOut);
    let mut entries: Vec<_> = entries.map(|entry| (noun_of(entry), entry)).collect();
    entries.sort_by_key(|(noun, _)| *noun);
    for group in entries.chunk_by(|a, b| a.0 == b.0) {
        page.gap();
        page.title(count(group.len(), group[0].0.1));
        for (_, entry) in group {
            let line =
                Line::plain(&entry.path).with(format!("  {}", byte_size(entry.size)), look::FAINT);
            page.link(&Line::plain("  "), line, &entry.path, 0);
        }
    }
}
