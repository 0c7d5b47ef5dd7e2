//! Our lines in `info/exclude`. All worktrees share that file, so it is the list of what is set aside.

use crate::files::file_names;
use bstr::ByteSlice;

const HEADING: &str = "# skillvet set aside: ";

/// A path from the checkout's root, and that of its renamed copy.
#[derive(Clone, PartialEq)]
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

    /// What follows the path in that of an index entry: nothing, or `/` and a name in the folder.
    pub fn rest_of<'a>(&self, entry: &'a [u8]) -> Option<&'a [u8]> {
        let rest = entry.strip_prefix(self.path.as_bytes())?;
        (rest.is_empty() || rest.starts_with(b"/")).then_some(rest)
    }
}

pub fn listed_in(text: &[u8]) -> Vec<Names> {
    let paths = text.lines().filter_map(|line| line.to_str().ok()?.strip_prefix(HEADING));
    let with_each_copy = |path: &str| {
        let copies = [file_names::with_suffix(path), file_names::with_infix(path)];
        copies.map(|copy| Names { path: path.to_owned(), copy })
    };
    let all = paths.filter(|path| is_plain(path)).flat_map(with_each_copy);
    let mut listed = Vec::from_iter(all.filter(|names| text.contains_str(names.lines())));
    listed.dedup();
    listed
}

/// To us a renamed copy is the item itself, and no ignored file.
pub fn without_our_lines(text: Vec<u8>) -> Vec<u8> {
    listed_in(&text).iter().fold(text, |text, names| text.replace(names.lines(), ""))
}
