//! Our lines in `info/exclude`. All worktrees share that file, so it is the list of what is set aside.

use crate::files::file_names;
use bstr::ByteSlice;
use std::collections::HashMap;
use std::ops::Range;

const HEADING: &str = "# skillvet set aside: ";

/// A path from the checkout's root, and that of its renamed copy.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Names {
    pub path: String,
    pub copy: String,
}

/// A pattern that matches this path and no other.
pub fn pattern(path: &str) -> String {
    let mut pattern = String::from("/");
    for character in path.chars() {
        pattern.extend(r"\*?[]!# ".contains(character).then_some('\\'));
        pattern.push(character);
    }
    pattern
}

/// Whether git would check this path out, so that it leads neither up nor into `.git`.
pub fn is_plain(path: &str) -> bool {
    let is_special = |part: &str| ["", ".", "..", ".git"].contains(&&*part.to_ascii_lowercase());
    !path.split(std::path::is_separator).any(is_special)
}

impl Names {
    /// The last line is for earlier copies, such as `SKILL.md.disabled.1`.
    pub fn lines(&self) -> String {
        let copy = pattern(&self.copy);
        format!("{HEADING}{}\n{copy}\n{copy}.[0-9]*\n", self.path)
    }
}

/// Finds what holds an index entry, by its path or a folder above it. With it comes the rest of the
/// entry's path: nothing, or `/` and a name in the folder.
pub fn holder<'a, T: Copy>(by_path: &HashMap<&[u8], T>, entry: &'a [u8]) -> Option<(T, &'a [u8])> {
    let mut ends = [entry.len()].into_iter().chain(memchr::memrchr_iter(b'/', entry));
    ends.find_map(|end| Some((*by_path.get(&entry[..end])?, &entry[end..])))
}

/// Each of our groups of lines, with its place.
fn groups(text: &[u8]) -> impl Iterator<Item = (Names, Range<usize>)> {
    let starts_a_line = |at: &usize| matches!(text[..*at], [] | [.., b'\n'] | [0xEF, 0xBB, 0xBF]);
    text.find_iter(HEADING).filter(starts_a_line).filter_map(|at| {
        let path = text[at + HEADING.len()..].lines().next()?.to_str().ok()?;
        let copies = [file_names::with_suffix(path), file_names::with_infix(path)];
        let mut both = copies.into_iter().map(|copy| Names { path: path.to_owned(), copy });
        let names = both.find(|it| is_plain(path) && text[at..].starts_with_str(it.lines()))?;
        let end = at + names.lines().len();
        Some((names, at..end))
    })
}

pub fn listed_in(text: &[u8]) -> Vec<Names> {
    groups(text).map(|(names, _)| names).collect()
}

pub fn without(text: &[u8], goes: impl Fn(&Names) -> bool) -> Vec<u8> {
    let (mut kept, mut done) = (Vec::new(), 0);
    for (_, place) in groups(text).filter(|(names, _)| goes(names)) {
        kept.extend(&text[done..place.start]);
        done = place.end;
    }
    [&kept, &text[done..]].concat()
}

/// To us a renamed copy is the item itself, and no ignored file.
pub fn without_our_lines(text: Vec<u8>) -> Vec<u8> {
    without(&text, |_| true)
}
