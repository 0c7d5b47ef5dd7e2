//! Claude Code's reading of a header. It never refuses a file: a broken header only has no fields.

use crate::syntax::frontmatter::yaml;
use crate::syntax::{BOM, Doc, Node};
use crate::text::is_among;

const FENCE: &str = "---";
const LONGEST_SUMMARY: usize = 100;

pub struct Header {
    pub fields: Node,
    /// There is a header, and even mending did not make it YAML.
    pub is_broken: bool,
    /// The first line after it that is not blank.
    first_line: String,
}

impl Header {
    pub fn read(doc: &Doc) -> Self {
        let text = doc.head.strip_prefix(BOM).unwrap_or(&doc.head);
        let (source, body) = split(text).unwrap_or(("", text));
        // Most headers are sound, and have been parsed already.
        let parsed = doc.header.yaml.clone().and_then(|range| doc.head.get(range));
        let is_known = parsed == Some(source) && doc.header.syntax_error.is_none();
        let fields = match is_known {
            true => Some(doc.header.fields.clone()),
            false => parse(source).or_else(|| parse(&mended(source))),
        };
        let mut lines = body.split('\n').map(|line| line.trim_start_matches(BOM).trim());
        let first_line = lines.find(|line| !line.is_empty()).unwrap_or(&doc.first_line).to_owned();
        Self { is_broken: fields.is_none(), fields: fields.unwrap_or_default(), first_line }
    }

    /// A value as JavaScript would print it; `None` if it is blank, a list or a table.
    pub fn text(&self, key: &str) -> Option<String> {
        let node = self.fields.get(key)?;
        let text = node.text()?.trim();
        let hex = node
            .plain_text()
            .and_then(|text| text.strip_prefix("0x"))
            .and_then(|digits| u64::from_str_radix(digits, 16).ok());
        let printed = match (node.boolean(), node.string(), text.parse::<f64>()) {
            (Some(flag), ..) => flag.to_string(),
            (_, None, Ok(number)) => number.to_string(),
            _ => hex.map_or_else(|| text.to_owned(), |number| number.to_string()),
        };
        (!printed.is_empty()).then_some(printed)
    }

    /// `None` if the key is not there. Any value but a yes is a no.
    pub fn flag(&self, key: &str) -> Option<bool> {
        self.fields.get(key)?;
        Some(self.text(key).is_some_and(|text| is_among(&text.to_lowercase(), "true yes on 1")))
    }

    /// What stands in for a missing description.
    pub fn summary(&self) -> Option<String> {
        let unmarked = self.first_line.trim_start_matches('#');
        let is_a_heading = unmarked.starts_with(char::is_whitespace);
        let line = if is_a_heading { unmarked.trim_start() } else { &self.first_line };
        let units: Vec<u16> = line.encode_utf16().collect();
        match units.len() {
            0 => None,
            1..=LONGEST_SUMMARY => Some(line.to_owned()),
            _ => Some(String::from_utf16_lossy(&units[..LONGEST_SUMMARY - 3]) + "..."),
        }
    }

    /// Whether its `paths` make it wait for some file to be read. `**` stands for no file in particular.
    pub fn waits_for_a_path(&self) -> bool {
        let written = self.fields.get("paths").into_iter().flat_map(Node::texts);
        let mut patterns = written
            .filter_map(|(node, _)| node.string())
            .flat_map(|text| text.split([',', '{', '}']))
            .map(str::trim);
        patterns.any(|pattern| !matches!(pattern.strip_suffix("/**").unwrap_or(pattern), "" | "**"))
    }
}

/// The header and what follows it. It ends at the first `---`, even inside a line.
pub fn split(text: &str) -> Option<(&str, &str)> {
    let (padding, rest) = text.strip_prefix(FENCE)?.split_once('\n')?;
    rest.split_once(FENCE).filter(|_| padding.trim().is_empty())
}

/// Its parser lets control characters through, where ours would refuse them.
fn parse(source: &str) -> Option<Node> {
    let source = source.replace(|c: char| c.is_control() && !"\t\r\n".contains(c), " ");
    Some(yaml::parse(&source, 1).ok()?.root)
}

/// Tabs that indent become spaces, and a top-level value with YAML's punctuation gets quotes.
fn mended(source: &str) -> String {
    let quoted = |line: &str| {
        let (key, value) = line.split_once(':')?;
        let is_a_key =
            !key.is_empty() && key.chars().all(|c| c.is_ascii_alphabetic() || "_-".contains(c));
        let value = value.strip_prefix(char::is_whitespace).filter(|_| is_a_key)?.trim_start();
        let is_between = |start, end| value.starts_with(start) && value.ends_with(end);
        let is_sound = is_between('"', '"')
            || is_between('\'', '\'')
            || is_between('[', ']') && parse(value).is_some();
        let has_punctuation =
            value.contains(": ") || value.contains(|c| "{}[]*&#!|>%@`".contains(c));
        (has_punctuation && !is_sound).then(|| format!("{key}: '{}'", value.replace('\'', "''")))
    };
    let with_spaces = |line: &str| {
        let rest = line.trim_start_matches('\t');
        "  ".repeat(line.len() - rest.len()) + rest
    };
    source.lines().map(|line| quoted(line).unwrap_or_else(|| with_spaces(line)) + "\n").collect()
}
