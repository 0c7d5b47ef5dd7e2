//! Word wrapping that loses nothing but the spaces at a break.

use super::Line;
use super::line::{has_one_cell_each, width_of};
use super::look::Style;
use unicode_segmentation::UnicodeSegmentation;

impl Line {
    /// Always at least one line. A word longer than `width` is split.
    pub fn wrap(self, width: usize) -> Vec<Line> {
        if self.width() <= width {
            return vec![self];
        }
        let mut filler = LineFiller { width: width.max(2), ..LineFiller::default() };
        // A word may change style on the way, so it is gathered across spans.
        let mut word = Vec::new();
        for (text, style) in self.spans() {
            for piece in text.split_inclusive(' ') {
                let letters = piece.trim_end_matches(' ');
                if !letters.is_empty() {
                    word.push((letters, style));
                }
                if letters.len() < piece.len() {
                    filler.place(&word);
                    word.clear();
                    filler.spaces += 1;
                    filler.space_style = style;
                }
            }
        }
        filler.place(&word);
        filler.lines.push(filler.line);
        filler.lines
    }
}

#[derive(Default)]
struct LineFiller {
    width: usize,
    lines: Vec<Line>,
    line: Line,
    used: usize,
    /// Held back until the next word is known to fit.
    spaces: usize,
    space_style: Style,
}

impl LineFiller {
    fn place(&mut self, word: &[(&str, Style)]) {
        if word.is_empty() {
            return;
        }
        let length: usize = word.iter().map(|(text, _)| width_of(text)).sum();
        let needs = if length > self.width { 2 } else { length };
        let spaces = std::mem::take(&mut self.spaces);
        if self.used + spaces + needs <= self.width {
            for _ in 0..spaces {
                self.add(" ", self.space_style, 1);
            }
        } else if self.used > 0 {
            self.break_line();
        }
        let fits = self.used + length <= self.width;
        for &(text, style) in word {
            if fits {
                self.add(text, style, width_of(text));
            } else if has_one_cell_each(text) {
                self.add_by_rows(text, style);
            } else {
                self.add_by_cells(text, style);
            }
        }
    }

    fn add_by_rows(&mut self, mut text: &str, style: Style) {
        while let Some((end, _)) = text.char_indices().nth(self.width.saturating_sub(self.used)) {
            self.line.push_escaped(&text[..end], style);
            self.break_line();
            text = &text[end..];
        }
        self.add(text, style, text.chars().count());
    }

    fn add_by_cells(&mut self, text: &str, style: Style) {
        for cell in text.graphemes(true) {
            let columns = width_of(cell);
            if self.used + columns > self.width {
                self.break_line();
            }
            self.add(cell, style, columns);
        }
    }

    fn add(&mut self, text: &str, style: Style, columns: usize) {
        self.line.push_escaped(text, style);
        self.used += columns;
    }

    fn break_line(&mut self) {
        self.lines.push(std::mem::take(&mut self.line));
        self.used = 0;
    }
}
