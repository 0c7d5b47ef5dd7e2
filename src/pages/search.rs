//! Looks for a word in all of an item's files.

use crate::files::Tree;
use crate::resolver::Found;

const MOST_MATCHES: usize = 10_000;

/// The file and the line of each match, in any letter case.
pub fn matches(tree: &Tree, item: &Found, wanted: &str) -> Vec<(String, usize)> {
    let (wanted, mut matches) = (wanted.to_lowercase(), Vec::new());
    let Some(subject) = &item.subject else { return matches };
    // What cannot be read says so on its own page.
    _ = subject.read(tree, |entry, bytes| {
        let text = String::from_utf8_lossy(bytes.unwrap_or_default()).to_lowercase();
        let lines = text.lines().zip(1..).filter(|(line, _)| line.contains(&wanted));
        let room = MOST_MATCHES - matches.len();
        matches.extend(lines.take(room).map(|(_, number)| (entry.path.clone(), number)));
    });
    matches
}

pub fn has_all(tree: &Tree, item: &Found, words: &[String]) -> bool {
    words.iter().all(|word| !matches(tree, item, word).is_empty())
}
