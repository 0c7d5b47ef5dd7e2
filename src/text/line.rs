//! One line of styled text that is safe to print: text gets in only by being escaped.

use super::invisible::{self, code_points, has_no_width};
use super::look::{self, Style};
use std::fmt;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// More marks than this on one letter are no writing, and a terminal would drop them.
const MOST_MARKS: usize = 6;
/// Past this many changes of style a line stays in its last one, which bounds its memory.
const MOST_SPANS: usize = 20_000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Line {
    pub(super) spans: Vec<(String, Style)>,
}

impl Line {
    pub fn new(text: impl AsRef<str>, style: Style) -> Self {
        Self::default().with(text, style)
    }

    pub fn plain(text: impl AsRef<str>) -> Self {
        Self::new(text, look::PLAIN)
    }

    pub fn with(mut self, text: impl AsRef<str>, style: Style) -> Self {
        self.push(text, style);
        self
    }

    /// Adds text, with a visible token for each invisible character.
    pub fn push(&mut self, text: impl AsRef<str>, style: Style) {
        let text = text.as_ref();
        let mut at = 0;
        for run in invisible::runs(text) {
            self.push_between_runs(&text[at..run.range.start], style);
            self.push_escaped(&run.token(), look::REVEALED);
            at = run.range.end;
        }
        self.push_between_runs(&text[at..], style);
    }

    /// What is left to escape here: tabs, line ends, and marks with no letter to sit on.
    fn push_between_runs(&mut self, text: &str, style: Style) {
        if text.bytes().all(|byte| (0x20..0x7F).contains(&byte)) {
            return self.push_escaped(text, style);
        }
        let (mut start, mut marks) = (0, MOST_MARKS);
        for (at, character) in text.char_indices() {
            let end = at + character.len_utf8();
            marks = if has_no_width(character) { marks + 1 } else { 0 };
            if character.is_control() || marks > MOST_MARKS {
                self.push_escaped(&text[start..at], style);
                let token = || format!("‹{}›", code_points(&text[at..end]));
                match character {
                    '\t' => self.push_escaped("    ", style),
                    _ => self.push_escaped(&token(), look::REVEALED),
                }
                start = end;
            }
            if character.is_whitespace() {
                marks = MOST_MARKS;
            }
        }
        self.push_escaped(&text[start..], style);
    }

    pub(super) fn push_escaped(&mut self, text: &str, style: Style) {
        let is_full = self.spans.len() >= MOST_SPANS;
        match self.spans.last_mut() {
            _ if text.is_empty() => {}
            Some((last, same)) if *same == style || is_full => last.push_str(text),
            _ => self.spans.push((text.to_owned(), style)),
        }
    }

    pub fn append(&mut self, other: &Line) {
        for (text, style) in &other.spans {
            self.push_escaped(text, *style);
        }
    }

    pub fn then(mut self, other: &Line) -> Self {
        self.append(other);
        self
    }

    pub fn is_empty(&self) -> bool {
        self.spans.is_empty()
    }

    pub fn spans(&self) -> impl Iterator<Item = (&str, Style)> {
        self.spans.iter().map(|(text, style)| (text.as_str(), *style))
    }

    pub fn width(&self) -> usize {
        self.spans.iter().map(|(text, _)| width_of(text)).sum()
    }

    pub fn restyled(mut self, restyle: impl Fn(Style) -> Style) -> Self {
        for (_, style) in &mut self.spans {
            *style = restyle(*style);
        }
        self
    }

    pub fn padded(self, width: usize) -> Self {
        let missing = width.saturating_sub(self.width());
        self.with(" ".repeat(missing), look::PLAIN)
    }

    /// At most `width` columns, ending in `…` if something was cut.
    pub fn cut(self, width: usize) -> Self {
        if self.width() <= width {
            return self;
        }
        let mut kept = Self::of_cells(within(self.cells(), width.saturating_sub(1)));
        kept.push_escaped(if width > 0 { "…" } else { "" }, look::FAINT);
        kept
    }

    /// Like [`Line::cut`] but keeps the end, which is the telling part of a path.
    pub fn cut_start(self, width: usize) -> Self {
        if self.width() <= width || width == 0 {
            return self.cut(width);
        }
        let mut end: Vec<_> = within(self.cells().rev(), width - 1).collect();
        end.reverse();
        Self::new("…", look::FAINT).then(&Self::of_cells(end))
    }

    /// Like [`Line::cut`] but keeps both ends, since names often differ only at one of them.
    pub fn cut_middle(self, width: usize) -> Self {
        if self.width() <= width {
            return self;
        }
        let start = Self::of_cells(within(self.cells(), width / 4));
        let end = self.cut_start(width - start.width());
        start.then(&end)
    }

    /// Without the spaces at its end.
    pub fn trimmed(mut self) -> Self {
        while let Some((text, _)) = self.spans.last_mut() {
            text.truncate(text.trim_end_matches(' ').len());
            if !text.is_empty() {
                break;
            }
            self.spans.pop();
        }
        self
    }

    /// Exactly `width` columns.
    pub fn fitted(self, width: usize) -> Self {
        self.cut(width).padded(width)
    }

    fn cells(&self) -> impl DoubleEndedIterator<Item = (&str, Style)> {
        self.spans.iter().flat_map(|(text, style)| text.graphemes(true).map(|cell| (cell, *style)))
    }

    fn of_cells<'a>(cells: impl IntoIterator<Item = (&'a str, Style)>) -> Self {
        let mut line = Self::default();
        for (cell, style) in cells {
            line.push_escaped(cell, style);
        }
        line
    }
}

fn within<'a>(
    cells: impl Iterator<Item = (&'a str, Style)>,
    width: usize,
) -> impl Iterator<Item = (&'a str, Style)> {
    let mut used = 0;
    cells.take_while(move |(cell, _)| {
        used += cell.width();
        used <= width
    })
}

/// Summed by grapheme, as the screen buffer places them.
pub(super) fn width_of(text: &str) -> usize {
    match text {
        _ if text.is_ascii() => text.len(),
        _ if has_one_cell_each(text) => text.chars().count(),
        _ => text.graphemes(true).map(str::width).sum(),
    }
}

/// ASCII and our own tokens, which spares megabytes of them the search for graphemes.
pub(super) fn has_one_cell_each(text: &str) -> bool {
    text.chars().all(|c| c.is_ascii() || matches!(c, '‹' | '›' | '×' | '⏎'))
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.spans.iter().try_for_each(|(text, _)| f.write_str(text))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn invisible_characters_become_tokens() {
        for (text, shown) in [
            ("a\u{1b}[2Jb", "a‹U+001B›[2Jb"),
            ("a\r\nb", "a‹U+000D›‹U+000A›b"),
            ("a\u{202E}b\u{200B}\u{200B}", "a‹U+202E›b‹U+200B×2›"),
            ("ok\u{E0068}\u{E0069}", "ok‹hidden: \"hi\"›"),
            ("x\u{E0158}\u{E0159}", "x‹hidden: \"hi\"›"),
            ("a\u{200D}b", "a‹U+200D›b"),
            ("\u{301}a", "‹U+0301›a"),
            ("🏴\u{E0068}\u{E0069}\u{E007F}", "🏴‹hidden: \"hi\"›"),
        ] {
            assert_eq!(Line::plain(text).to_string(), shown);
        }
    }

    #[test]
    fn real_writing_is_left_alone() {
        let scotland = "🏴\u{E0067}\u{E0062}\u{E0073}\u{E0063}\u{E0074}\u{E007F}";
        for text in [
            "⚠\u{FE0F} 1\u{FE0F}\u{20E3}",
            "❤\u{FE0F}\u{200D}🔥",
            "می\u{200C}خواهم",
            "e\u{301}",
            scotland,
        ] {
            assert_eq!(Line::plain(text).to_string(), text);
        }
    }

    #[test]
    fn cutting_counts_columns() {
        assert_eq!(Line::plain("日本語の名前").fitted(6).to_string(), "日本… ");
        assert_eq!(Line::plain("a/long/path").cut_start(6).to_string(), "…/path");
    }
}
