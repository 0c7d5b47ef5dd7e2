//! Which characters a reader cannot see. The screen and the `hidden-text` rule both ask here.

use std::fmt::Write;
use std::ops::Range;
use unicode_width::UnicodeWidthChar;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Control,
    Direction,
    ZeroWidth,
    Selector,
    Tag,
}

/// Neighbouring invisible characters of one kind.
#[derive(Debug)]
pub struct Run<'a> {
    pub class: Class,
    pub range: Range<usize>,
    pub text: &'a str,
}

pub fn class_of(character: char) -> Option<Class> {
    Some(match u32::from(character) {
        0..0x20 | 0x7F..0xA0 | 0x2028 | 0x2029 => Class::Control,
        0x20..0x7F => return None,
        0x061C | 0x200E | 0x200F | 0x202A..=0x202E | 0x2066..=0x2069 => Class::Direction,
        0x180B..=0x180D | 0x180F | 0xFE00..=0xFE0F | 0xE0100..=0xE01EF => Class::Selector,
        0xE0000..=0xE007F => Class::Tag,
        0xAD | 0x034F | 0x115F | 0x1160 | 0x17B4 | 0x17B5 | 0x180E => Class::ZeroWidth,
        0x200B..=0x200D | 0x2060..=0x206F | 0x3164 | 0xFEFF | 0xFFA0 => Class::ZeroWidth,
        0xFFF0..=0xFFFB | 0x13430..=0x1343F | 0x1BCA0..=0x1BCA3 => Class::ZeroWidth,
        0x1D173..=0x1D17A | 0xE0080..=0xE0FFF => Class::ZeroWidth,
        _ => return None,
    })
}

/// Every run in `text` that ordinary writing does not explain. Tabs and line ends are ordinary.
pub fn runs(text: &str) -> impl Iterator<Item = Run<'_>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            at += skip_ordinary_ascii(&text.as_bytes()[at..]);
            let start = at;
            let first = text[at..].chars().next()?;
            let class = class_of(first).filter(|_| !text[at..].starts_with("\r\n"));
            let Some(class) = class else {
                at += first.len_utf8();
                continue;
            };
            let ends_run = |&(offset, c): &(usize, char)| {
                class_of(c) != Some(class)
                    || matches!(c, '\n' | '\t')
                    || text[start + offset..].starts_with("\r\n")
            };
            at = text[start..].char_indices().find(ends_run).map_or(text.len(), |(n, _)| start + n);
            let run = Run { class, range: start..at, text: &text[start..at] };
            if !is_ordinary_writing(&run, &text[..start], &text[at..]) {
                return Some(run);
            }
        }
    })
}

/// Whole blocks are tested without branching, which lets the compiler use vector instructions.
fn skip_ordinary_ascii(bytes: &[u8]) -> usize {
    const BLOCK: usize = 32;
    let ordinary = |&byte: &u8| (0x20..0x7F).contains(&byte) | (byte == b'\n') | (byte == b'\t');
    let clean = |block: &&[u8]| block.iter().fold(true, |all, byte| all & ordinary(byte));
    let skipped = bytes.chunks_exact(BLOCK).take_while(clean).count() * BLOCK;
    skipped + bytes[skipped..].iter().take_while(|byte| ordinary(byte)).count()
}

/// Emoji sequences, glyph variants and the joiners that some scripts are spelled with.
fn is_ordinary_writing(run: &Run, before: &str, after: &str) -> bool {
    let Some(previous) = before.chars().next_back() else { return false };
    let next = after.chars().next();
    let mut characters = run.text.chars();
    let only = characters.next().filter(|_| characters.next().is_none());
    match (run.class, only) {
        (Class::Tag, _) => {
            previous == '🏴'
                && ["gbeng", "gbsct", "gbwls"].contains(&&*run.decoded())
                && run.text.chars().count() == 6
        }
        (Class::Selector, Some('\u{FE0E}' | '\u{FE0F}')) => {
            is_pictograph(previous) || matches!(previous, '0'..='9' | '#' | '*')
        }
        (Class::Selector, Some(_)) => matches!(u32::from(previous),
            0x1820..=0x18AA | 0x2200..=0x22FF | 0x3400..=0x9FFF | 0xF900..=0xFAFF | 0x20000..=0x323AF),
        (_, Some('\u{200D}')) if next.is_some_and(is_pictograph) => {
            is_pictograph(previous) || previous == '\u{FE0F}'
        }
        (_, Some('\u{200C}' | '\u{200D}')) => uses_joiners(previous),
        _ => false,
    }
}

fn is_pictograph(character: char) -> bool {
    matches!(u32::from(character),
        0xA9 | 0xAE | 0x203C | 0x2049 | 0x2122 | 0x2139 | 0x2190..=0x2BFF | 0x3030 | 0x303D
        | 0x3297 | 0x3299 | 0x1F000..=0x1FAFF)
}

/// Arabic, Syriac, the Indic scripts, Myanmar, Khmer and Mongolian.
fn uses_joiners(character: char) -> bool {
    matches!(u32::from(character),
        0x0620..=0x0DFF | 0x1000..=0x109F | 0x1780..=0x18AF | 0xFB50..=0xFDFF | 0xFE70..=0xFEFC)
}

/// Whether a terminal gives the character no cell of its own.
pub fn has_no_width(character: char) -> bool {
    character.width() == Some(0)
}

impl Run<'_> {
    /// The text that tag characters spell, or the bytes that variation selectors number.
    pub fn decoded(&self) -> String {
        let byte = |character: char| match u32::from(character) {
            code @ 0xE0000..0xE007F => Some((code - 0xE0000) as u8),
            code @ 0xFE00..=0xFE0F => Some((code - 0xFE00) as u8),
            code @ 0xE0100..=0xE01EF => Some((code - 0xE0100 + 16) as u8),
            _ => None,
        };
        let printable =
            |byte: u8| if (0x20..0x7F).contains(&byte) { char::from(byte) } else { '·' };
        self.text.chars().filter_map(byte).map(printable).collect()
    }

    /// The hidden message, if the run spells one.
    pub fn message(&self) -> Option<String> {
        let carries_text = self.class == Class::Tag || self.text.chars().nth(1).is_some();
        carries_text.then(|| self.decoded()).filter(|text| text.chars().any(|c| c != '·'))
    }

    /// What stands for the run on screen.
    pub fn token(&self) -> String {
        match self.message() {
            Some(message) => format!("‹hidden: \"{message}\"›"),
            None => ["‹", &code_points(self.text), "›"].concat(),
        }
    }
}

/// `U+200B×3 U+200C`.
pub fn code_points(text: &str) -> String {
    let (mut names, mut characters) = (String::with_capacity(16), text.chars().peekable());
    while let Some(character) = characters.next() {
        let times = 1 + std::iter::from_fn(|| characters.next_if_eq(&character)).count();
        names += if names.is_empty() { "U+" } else { " U+" };
        _ = write!(names, "{:04X}", u32::from(character));
        if times > 1 {
            _ = write!(names, "×{times}");
        }
    }
    names
}
