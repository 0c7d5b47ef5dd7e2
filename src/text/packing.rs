//! Keeps a file of millions of short lines within memory, without dropping any of it.

use crate::files::ROWS;
use std::borrow::Cow;

/// How many of a file's lines share one row.
#[derive(Clone, Copy)]
pub struct Packing(usize);

impl Packing {
    pub const NONE: Self = Self(1);

    pub fn for_lines(lines: usize) -> Self {
        Self(lines.div_ceil(ROWS).max(1))
    }

    /// The line ends within a row become `⏎`.
    pub fn pack(self, text: &str) -> Cow<'_, str> {
        if self.0 == 1 {
            return text.into();
        }
        let ended = |(line, number)| [line, if number % self.0 == 0 { "\n" } else { "⏎" }];
        text.lines().zip(1_usize..).flat_map(ended).collect()
    }

    /// The line that a row starts with, both counted from 0.
    pub fn line_of(self, row: usize) -> usize {
        row * self.0
    }
}
