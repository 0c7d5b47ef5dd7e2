//! `key = value` lines, as in an `.npmrc`.

use crate::syntax::node::Value;
use crate::syntax::{BOM, Node, frontmatter};

/// A key alone is true. A section's heading is one more key, so the keys below it still show.
pub fn ini(text: &str) -> Node {
    let lines = frontmatter::lines(text.trim_start_matches(BOM)).map(|(_, line)| line.trim());
    let filled =
        lines.zip(1..).filter(|(line, _)| !line.is_empty() && !line.starts_with(['#', ';']));
    let pair = |(line, number): (&str, usize)| {
        let (key, value) = line.split_once('=').unwrap_or((line, "true"));
        [key, value].map(|part| Node::scalar(number, part.trim().trim_matches(['"', '\''])))
    };
    Node::new(1, Value::Map(filled.flat_map(pair).collect()))
}
