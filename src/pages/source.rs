//! A file as it is written, with line numbers.

use super::page::{Page, source_lines};
use super::{Reading, files};
use crate::content::findings::{describe, readable_parts, text_of};
use crate::content::{Entry, EntryKind, Excerpt};
use crate::files::{MARKDOWN_BYTES, file_names, text_path, tree};
use crate::resolver::Discovery;
use crate::syntax::config::json_in_utf16;
use crate::syntax::{BOM, Unreadable, looks_utf16};
use crate::text::{Line, byte_size, look};
use std::borrow::Cow;
use std::path::Path;

/// The main file's text, or a note on the page of why there is none.
pub fn main_text<'a>(page: &mut Page, reading: &'a Reading) -> Option<Cow<'a, str>> {
    if private_main_file(reading).is_some() {
        page.gap();
        page.warn(
            "A link leads to its text, which may hold a secret. Only the Source tab shows it.",
        );
    }
    let bytes = reading.main.as_deref()?;
    if let Some(text) = json_in_utf16(&reading.main_name(), bytes) {
        return Some(text.into());
    }
    if looks_utf16(bytes) {
        page.gap();
        page.warn("Saved as UTF-16. This is how it reads to an agent, which takes it for UTF-8.");
    }
    Some(String::from_utf8_lossy(bytes))
}

fn private_main_file(reading: &Reading) -> Option<&Path> {
    let subject = reading.subject()?;
    let is_unread = subject.unread_files.iter().any(|entry| entry.path == subject.main_name());
    (subject.has_a_private_main_file || is_unread).then_some(&subject.file)
}

/// The main file, for a page that a command may print.
pub fn write_masked(page: &mut Page, reading: &Reading) {
    if let Some(text) = main_text(page, reading) {
        let name = reading.main_name();
        page.rule("Text");
        page.title(&name);
        lines(page, &name, &reading.masked(None, &text));
        page.flag(reading.item.findings(), &name);
    }
}

/// The Source tab, which is the one place where nothing is masked.
pub fn write(page: &mut Page, discovery: &Discovery, reading: &Reading, file: Option<&str>) {
    let (item, main) = (&reading.item, reading.main_name());
    if let Some(private) = private_main_file(reading).filter(|_| file.is_none_or(|it| it == main)) {
        page.title(&main);
        return match discovery.tree().read(private, MARKDOWN_BYTES) {
            Ok(bytes) => lines(page, &main, &String::from_utf8_lossy(&bytes)),
            Err(error) => page.warn(Unreadable::because(error).reason()),
        };
    }
    let mut others = item.entries().iter().filter(|entry| entry.kind != EntryKind::Main);
    let supporting =
        others.find(|entry| file.map_or(reading.main.is_none(), |it| it == entry.path));
    let name = supporting.map_or(&main, |entry| &entry.path);
    page.title(name);
    let text = match supporting {
        Some(entry) => supporting_text(page, discovery, reading, entry).map(Cow::Owned),
        None => main_text(page, reading).ok_or_else(|| item.found.first_verdict().reason.clone()),
    };
    match text {
        Ok(text) => lines(page, name, &text),
        Err(why) => page.warn(why),
    }
    page.flag(item.findings(), name);
}

/// Read again on demand, and shown only if it is still what the digest covers.
pub fn supporting_text(
    page: &mut Page,
    discovery: &Discovery,
    reading: &Reading,
    entry: &Entry,
) -> Result<String, String> {
    let subject = reading.subject().filter(|_| entry.kind == EntryKind::File && !entry.is_secret);
    let subject = subject.ok_or_else(|| format!("This is {}.", files::what_is(entry)))?;
    let opaque =
        |bytes| format!("This is {}, {}.", describe(entry, bytes).0, byte_size(entry.size));
    if entry.size > MARKDOWN_BYTES {
        return Err(opaque(None));
    }
    if let Some(excerpt) = subject.excerpt.as_ref().filter(|_| entry.path == Excerpt::NAME) {
        return Ok(excerpt.text.clone());
    }
    if let Some(part) = subject.parts.get(&entry.path) {
        page.say("Only this part of the file runs, and counts.", look::FAINT);
        return Ok(part.clone());
    }
    let file = subject.folder.join(text_path(&entry.path));
    let renamed = file_names::with_name(&file, file_names::with_suffix);
    let bytes =
        [file, renamed].iter().find_map(|file| discovery.tree().read(file, MARKDOWN_BYTES).ok());
    let bytes = bytes
        .filter(|bytes| Some(tree::sha256(bytes)) == entry.sha256)
        .ok_or("This file has just changed on disk.")?;
    if let Some(text) = text_of(entry, &bytes) {
        return Ok(text.into_owned());
    }
    let parts = readable_parts(&bytes);
    if parts.trim().is_empty() {
        return Err(opaque(Some(&bytes)));
    }
    page.warn(format!("{} These parts of it read as text.", opaque(Some(&bytes))));
    Ok(parts)
}

/// `name` is the file's, for its language.
pub fn lines(page: &mut Page, name: &str, text: &str) {
    let text = page.part_to_show(text.strip_prefix(BOM).unwrap_or(text));
    let digits = (text.matches('\n').count() + 1).to_string().len();
    let mut lines = source_lines(text, 1, look::PLAIN);
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    page.painter.paint(extension, text, 1, &mut lines);
    for (number, line) in lines {
        page.source_line = number;
        page.hang(&Line::new(format!("{number:>digits$} "), look::FAINT), line);
    }
    page.source_line = 0;
}
