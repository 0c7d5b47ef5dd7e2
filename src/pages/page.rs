//! Lines wrapped once, so that drawing any part of a long page costs the same.

use crate::content::Part;
use crate::files::ROWS;
use crate::model::{Finding, Severity};
use crate::resolver::ItemId;
use crate::text::look::Style;
use crate::text::{Line, Packing, look};
use std::sync::Arc;

/// A longer run of spaces is counted instead of drawn, or it would push text out of sight.
const LONGEST_GAP: usize = 60;
const LONGEST_RULE: usize = 200;
/// Whatever they hold, this many bytes are laid out in about a tenth of a second.
const QUICK_BYTES: usize = 128 << 10;

#[derive(Debug, Default)]
pub struct Page {
    pub rows: Vec<Row>,
    /// The rows that can be opened.
    pub links: Vec<usize>,
    /// The rows on which the hunks of a diff start.
    pub hunks: Vec<usize>,
    /// On the overview: for each link, the position of its item in the catalog.
    pub leads_to_items: Vec<usize>,
    /// The last row of each script that stands in place, with its hash.
    pub script_ends: Vec<(usize, String)>,
    pub width: usize,
    /// The first row of an item's own text, after its summary and its header.
    pub body_starts_at: usize,
    /// The line of the file that new rows come from, or 0.
    pub(super) source_line: usize,
    pub(super) painter: super::colour::Painter,
    is_quick: bool,
    /// Whether it is a quick page that lacks the end of its text.
    pub is_cut_short: bool,
}

#[derive(Debug, Default)]
pub struct Row {
    pub line: Line,
    pub source_line: usize,
    /// The gravest finding on this row.
    pub flag: Option<Severity>,
    /// The file and the line that this row leads to.
    pub opens: Option<Box<(String, usize)>>,
    /// What `x` refuses on this row: one part, or the same command in several files.
    pub parts: Vec<(ItemId, Arc<Part>)>,
}

impl Page {
    pub fn new(width: usize) -> Self {
        Self { width: width.max(8), ..Self::default() }
    }

    /// A page to show while the user waits: without colour, and with only the start of a long text.
    pub fn quick(width: usize) -> Self {
        let mut page = Self { is_quick: true, ..Self::new(width) };
        page.painter.is_off = true;
        page
    }

    pub fn has_put_off_work(&self) -> bool {
        self.is_cut_short || self.painter.has_put_off_work
    }

    /// As much of a file's text as this page lays out.
    pub(super) fn part_to_show<'a>(&mut self, text: &'a str) -> &'a str {
        let end = if self.is_quick { text.floor_char_boundary(QUICK_BYTES) } else { text.len() };
        self.is_cut_short |= end < text.len();
        &text[..end]
    }

    /// Adds a line that already fits.
    pub fn row(&mut self, line: Line) {
        self.rows.push(Row { line, source_line: self.source_line, ..Row::default() });
    }

    pub fn line(&mut self, line: Line) {
        self.hang(&Line::default(), line);
    }

    pub fn say(&mut self, text: impl AsRef<str>, style: Style) {
        self.line(Line::new(text, style));
    }

    pub fn plain(&mut self, text: impl AsRef<str>) {
        self.say(text, look::PLAIN);
    }

    pub fn title(&mut self, text: impl AsRef<str>) {
        self.say(text, look::STRONG);
    }

    pub fn warn(&mut self, text: impl AsRef<str>) {
        self.say(text, look::CAUTION);
    }

    /// Wraps `line` after `lead`, with later rows indented to match.
    pub fn hang(&mut self, lead: &Line, line: Line) {
        self.hang_with(lead, &Line::plain(" ".repeat(lead.width())), line);
    }

    pub fn hang_with(&mut self, first: &Line, rest: &Line, line: Line) {
        let parts = line.wrap(self.width.saturating_sub(first.width()));
        for (index, part) in parts.into_iter().enumerate() {
            let lead = if index == 0 { first } else { rest };
            self.row(if lead.is_empty() { part } else { lead.clone().then(&part) });
        }
    }

    /// The same as [`Page::hang`] for a row that can be opened.
    pub fn link(&mut self, lead: &Line, line: Line, file: &str, at: usize) -> &mut Row {
        let first_row = self.rows.len();
        self.links.push(first_row);
        self.hang(lead, line);
        self.rows[first_row].opens = Some(Box::new((file.to_owned(), at)));
        &mut self.rows[first_row]
    }

    /// Adds the rows of another page, with what they lead to.
    pub fn append(&mut self, other: Self) {
        self.links.extend(other.links.iter().map(|row| row + self.rows.len()));
        self.leads_to_items.extend(other.leads_to_items);
        self.rows.extend(other.rows);
    }

    /// One empty row between parts, and none at the top.
    pub fn gap(&mut self) {
        if self.rows.last().is_some_and(|row| !row.line.is_empty()) {
            self.rows.push(Row::default());
        }
    }

    pub fn rule(&mut self, title: &str) {
        self.gap();
        let mut line = Line::default();
        if !title.is_empty() {
            line = Line::new("── ", look::FAINT).with(title, look::STRONG).with(" ", look::FAINT);
        }
        let length = if self.width > LONGEST_RULE * 10 { 72 } else { self.width };
        let rest = "─".repeat(length.saturating_sub(line.width()));
        self.line(line.with(rest, look::FAINT));
    }

    /// The first row of the block that holds a line of the file.
    pub fn row_of(&self, source_line: usize) -> Option<usize> {
        let is_candidate = |row: &&Row| (1..=source_line).contains(&row.source_line);
        let nearest = self.rows.iter().filter(is_candidate).map(|row| row.source_line).max()?;
        self.rows.iter().position(|row| row.source_line == nearest)
    }

    /// Marks the rows on which `file` has findings.
    pub fn flag(&mut self, findings: &[Finding], file: &str) {
        for finding in findings.iter().rev().filter(|finding| finding.file == file) {
            if let Some(index) = self.row_of(finding.line) {
                self.rows[index].flag = Some(finding.severity);
            }
        }
    }
}

/// Adds a file's own text to a line, with long runs of white space counted.
pub fn push_source(line: &mut Line, text: &str, style: Style) {
    let is_blank =
        |character: char| character.is_whitespace() && !character.is_control() || character == '\t';
    let (mut start, mut at) = (0, 0);
    while text.len() - at >= LONGEST_GAP
        && let Some(found) = text[at..].find(is_blank)
    {
        let gap = at + found;
        at = text.len() - text[gap..].trim_start_matches(is_blank).len();
        let length = text[gap..at].chars().count();
        if length >= LONGEST_GAP {
            line.push(&text[start..gap], style);
            line.push(format!("‹{length} spaces›"), look::REVEALED);
            start = at;
        }
    }
    line.push(&text[start..], style);
}

/// Numbers the lines from `first`. `Err` is not a failure: it is the placeholder that replaces
/// a long run of blank lines.
pub fn numbered(text: &str, first: usize) -> impl Iterator<Item = (usize, Result<&str, Line>)> {
    const MOST_BLANK: usize = 4;
    let mut lines = text.lines().zip(first..);
    std::iter::from_fn(move || {
        let is_blank = |line: &str| line.trim_ascii().is_empty() && !line.contains(['\r', '\u{C}']);
        let blank = lines.clone().take_while(|(line, _)| is_blank(line)).count();
        let (line, number) = lines.next()?;
        if blank <= MOST_BLANK {
            return Some((number, Ok(line)));
        }
        lines.nth(blank - 2);
        Some((number, Err(Line::new(format!("‹{blank} blank lines›"), look::REVEALED))))
    })
}

/// The lines of a text in one style, ready to lay out.
pub fn source_lines(text: &str, first: usize, style: Style) -> Vec<(usize, Line)> {
    let styled = |text: &str| {
        let mut line = Line::default();
        push_source(&mut line, text, style);
        line
    };
    // Blank lines alone need no packing, as their runs are counted.
    let is_long = text.lines().filter(|line| !line.trim_ascii().is_empty()).nth(ROWS).is_some();
    let packing = if is_long { Packing::for_lines(text.lines().count()) } else { Packing::NONE };
    numbered(&packing.pack(text), 0)
        .map(|(row, text)| (first + packing.line_of(row), text.map_or_else(|token| token, styled)))
        .collect()
}
