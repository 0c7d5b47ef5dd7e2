//! The `@path` words with which a command or a skill takes in a file.

use std::collections::BTreeSet;

const LONGEST_PATH: usize = 1024;

/// Hosts look at the raw text, and drop a `#fragment` and the punctuation at the end.
pub fn after_at_signs(text: &str) -> BTreeSet<String> {
    let starts_a_word =
        |at: &usize| text[..*at].chars().next_back().is_none_or(char::is_whitespace);
    let path_at = |at: usize| {
        let rest = &text[at + 1..text.floor_char_boundary(at + LONGEST_PATH)];
        let word = match rest.strip_prefix('"') {
            Some(quoted) => quoted.split_once('"')?.0,
            None => rest.split(char::is_whitespace).next()?,
        };
        let path = word.split('#').next()?.trim_end_matches(|c: char| !c.is_alphanumeric());
        (!path.is_empty()).then(|| path.to_owned())
    };
    memchr::memchr_iter(b'@', text.as_bytes()).filter(starts_a_word).filter_map(path_at).collect()
}
