//! Foreign text made safe to show. Whatever reaches a terminal goes through [`Line`].

pub mod invisible;
pub mod json;
mod line;
pub mod look;
mod packing;
pub mod secrets;
mod wrap;

pub use line::Line;
pub use packing::Packing;
pub use secrets::mask;

use crate::files::text_path;
use regex::Regex;

/// For a pattern that is written in our own source.
pub fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

/// Whether `word` is in a list that has spaces between its words.
pub fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// Runs of white space become one space.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The start of `text` on one line, short enough to quote in a sentence.
pub fn excerpt(text: &str) -> String {
    const LONGEST: usize = 100;
    let words = text.split_whitespace().flat_map(|word| [" ", word]).skip(1);
    let mut characters = words.flat_map(str::chars);
    let start: String = characters.by_ref().take(LONGEST).collect();
    if characters.next().is_some() { start + "…" } else { start }
}

/// `1 file`, `2 files`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// `32,768`.
pub fn with_commas(number: usize) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", with_commas(number / 1000), number % 1000),
    }
}

/// The first few items, and how many more there are.
pub fn some_of<T: AsRef<str>>(items: &[T], most: usize) -> String {
    let named: Vec<&str> = items.iter().take(most).map(AsRef::as_ref).collect();
    match items.len() - named.len() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}

pub fn byte_size(bytes: u64) -> String {
    match bytes {
        ..1_000 => format!("{bytes} B"),
        1_000..1_000_000 => format!("{:.1} KB", bytes as f64 / 1e3),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}

/// A path, as `path_text` spells it, as one word that sh, bash, zsh and fish all read alike. It
/// holds no raw control character.
pub fn shell_word(path: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "/._-+,:@".contains(c);
    if !path.contains(['\\', '\t']) && Line::plain(path).to_string() == path {
        let is_bare = !path.is_empty() && path.chars().all(is_plain);
        let quoted = format!("'{}'", path.replace('\'', r"'\''"));
        return if is_bare { path.to_owned() } else { quoted };
    }
    let spell = |&byte: &u8| match byte {
        _ if byte.is_ascii_alphanumeric() || b"/._".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    // A shell drops the line ends at the end of a command's output, so a pattern stands for those.
    let start = path.trim_end_matches('\n');
    let line_ends = "[[:cntrl:]]".repeat(path.len() - start.len());
    let spelled: String =
        text_path(start).as_os_str().as_encoded_bytes().iter().map(spell).collect();
    format!("\"$(printf '{spelled}')\"{line_ends}")
}

/// Finds the line of an offset, counted from 1.
pub struct LineIndex(Vec<usize>);

impl LineIndex {
    pub fn new(text: &str) -> Self {
        Self(memchr::memchr_iter(b'\n', text.as_bytes()).collect())
    }

    pub fn line_at(&self, offset: usize) -> usize {
        self.0.partition_point(|&end| end < offset) + 1
    }
}

/// A value for a message. It is masked first, since a cut could make a credential unrecognisable.
pub fn quote(text: &str) -> String {
    excerpt(&mask(text))
}
