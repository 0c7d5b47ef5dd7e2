//! The files behind an effect, as a tree. A short script stands in place, to be read with its hook.

use super::{Page, Reading, Row, source};
use crate::content::{Effect, Entry, EntryKind, Origin, ReachedFile};
use crate::resolver::Discovery;
use crate::text::{Line, byte_size, count, excerpt, look};
use std::collections::HashSet;

const MOST_IN_A_TREE: usize = 40;
const DEEPEST_INDENT: usize = 8;
/// A script is short within both of these.
const SHORT_LINES: usize = 30;
const SHORT_BYTES: u64 = 3000;
const MOST_IN_PLACE: usize = 100;

/// For one page, on which each script's text stands once.
pub struct Scripts<'a> {
    discovery: &'a Discovery,
    pub reading: &'a Reading,
    in_place: HashSet<&'a str>,
}

impl<'a> Scripts<'a> {
    pub fn new(discovery: &'a Discovery, reading: &'a Reading) -> Self {
        Self { discovery, reading, in_place: HashSet::new() }
    }

    /// What it runs, and the other files that it names.
    pub fn write(&mut self, page: &mut Page, effect: &Effect, indent: usize) {
        let own_depth = usize::from(effect.origin == Origin::Program);
        for ReachedFile { path, depth } in effect.reach.iter().take(MOST_IN_A_TREE) {
            let depth = depth.saturating_sub(own_depth).min(DEEPEST_INDENT);
            self.write_one(page, path, indent + 2 * depth);
        }
        for Entry { path, .. } in self.reading.item.entries() {
            if *path != effect.file && effect.names(path) && !shares_a_name(effect, path) {
                self.write_one(page, path, indent);
            }
        }
        if let Some(more @ 1..) = effect.reach.len().checked_sub(MOST_IN_A_TREE) {
            let text = format!("and {} under Files", count(more, "more file"));
            page.hang(&Line::default().padded(indent + 2), Line::new(text, look::FAINT));
        }
    }

    fn write_one(&mut self, page: &mut Page, path: &str, indent: usize) {
        let entry = self.reading.item.entries().iter().find(|entry| entry.path == path);
        let detail = match entry {
            Some(entry) if entry.kind == EntryKind::File => byte_size(entry.size),
            Some(entry) if entry.kind == EntryKind::Main => return,
            Some(_) => "not read".into(),
            None => "reviewed by itself".into(),
        };
        let mut line = Line::new(path, look::CODE).with(format!("  {detail}"), look::FAINT);
        let holder = self.reading.approved_with.get(path);
        if let Some(holder) = holder {
            line.push(format!("  approved with {}", excerpt(holder)), look::GOOD);
        }
        page.link(&Line::default().padded(indent).with("↳ ", look::FAINT), line, path, 1);
        let is_wanted = |entry: &&Entry| holder.is_none() && entry.size <= SHORT_BYTES;
        if let Some(entry) = entry.filter(is_wanted)
            && self.in_place.len() < MOST_IN_PLACE
            && self.in_place.insert(&entry.path)
        {
            self.write_text(page, entry, indent + 2);
        }
    }

    fn write_text(&self, page: &mut Page, entry: &Entry, indent: usize) {
        let mut part = Page::new(page.width.saturating_sub(indent));
        let text = source::supporting_text(&mut part, self.discovery, self.reading, entry);
        let Some(text) = text.ok().filter(|text| text.lines().count() <= SHORT_LINES) else {
            return;
        };
        std::mem::swap(&mut part.painter, &mut page.painter);
        source::lines(&mut part, &entry.path, &self.reading.masked(Some(entry), &text));
        std::mem::swap(&mut part.painter, &mut page.painter);
        part.flag(self.reading.item.findings(), &entry.path);
        // A jump to a line means a line of the main file.
        page.rows.extend(part.rows.into_iter().map(|row| Row {
            line: Line::default().padded(indent).then(&row.line),
            source_line: 0,
            ..row
        }));
        page.script_ends.extend(entry.sha256.clone().map(|hash| (page.rows.len() - 1, hash)));
    }
}

/// Then the command names that file, which is in the tree already.
fn shares_a_name(effect: &Effect, path: &str) -> bool {
    effect.reach.iter().any(|reached| reached.path.rsplit('/').next() == path.rsplit('/').next())
}
