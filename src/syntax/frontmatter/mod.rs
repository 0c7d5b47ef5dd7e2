//! Our own, forgiving reading of a skill's header. Hosts judge it by their stricter rules.

mod at_signs;
mod doc;
mod shell_on_load;
pub mod yaml;

pub use doc::{Body, Doc, Unreadable, looks_utf16};
pub use shell_on_load::shell_on_load;
pub use yaml::SyntaxError;

use super::node::{Node, Value};
use crate::files::FRONTMATTER_NODES;
use serde::de::DeserializeOwned;
use std::ops::Range;
use yaml::{ParseFailure, Parsed};

pub const BOM: char = '\u{FEFF}';

#[derive(Debug, Default)]
pub struct Header {
    /// Between the fences; `None` if there is no header.
    pub yaml: Option<Range<usize>>,
    /// Where the text after the header starts.
    pub body: usize,
    /// Whatever could be made out, also when the YAML is broken.
    pub fields: Node,
    pub escaped: Vec<Node>,
    pub syntax_error: Option<SyntaxError>,
    pub repeated_key: Option<SyntaxError>,
    /// The limit that the header is past, if any. Its fields are then unknown.
    pub past_limit: Option<String>,
    pub after_blank_line: bool,
    pub unclosed: bool,
}

/// Lines with their offsets and endings: LF, CRLF or a lone CR.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let rest = text.get(at..).filter(|rest| !rest.is_empty())?;
        let length = match memchr::memchr2(b'\n', b'\r', rest.as_bytes()) {
            Some(end) => end + if rest[end..].starts_with("\r\n") { 2 } else { 1 },
            None => rest.len(),
        };
        at += length;
        Some((at - length, &rest[..length]))
    })
}

/// The text between a first line and the next line that a host takes for fences.
pub fn between(
    text: &str,
    opens: impl Fn(&str) -> bool,
    closes: impl Fn(&str) -> bool,
) -> Option<Range<usize>> {
    let mut lines = text.split_inclusive('\n');
    let start = lines.next().filter(|line| opens(line))?.len();
    let mut end = start;
    for line in lines {
        if closes(line) {
            return Some(start..end);
        }
        end += line.len();
    }
    None
}

pub fn is_exact_fence(line: &str) -> bool {
    line.trim_end_matches(['\r', '\n']) == "---"
}

pub fn is_padded_fence(line: &str) -> bool {
    line.trim_end() == "---"
}

/// Reads YAML into a struct the way Rust hosts do, once it is known to be within our limits.
pub fn deserialize<T: DeserializeOwned>(text: &str) -> Result<T, ParseFailure> {
    const FIRST_LINE: usize = 2;
    yaml::parse(text, FIRST_LINE)?;
    serde_yaml::from_str(text).map_err(|error| {
        let line = error.location().map_or(0, |at| at.line() - 1) + FIRST_LINE;
        let message = error.to_string();
        let cause = message.split(" at line ").next().unwrap_or_default();
        ParseFailure::Syntax(SyntaxError { line, message: crate::text::excerpt(cause) })
    })
}

impl ParseFailure {
    /// The refusal as a clause. serde_yaml reports a repeated key at the top, so `header` places it.
    pub fn cause(&self, header: &Header) -> String {
        match self {
            Self::Limit(limit) => limit.clone(),
            Self::Syntax(error) => {
                let repeated = header.repeated_key.as_ref();
                let repeated = repeated.filter(|_| error.message.contains("duplicate"));
                let SyntaxError { line, message } = repeated.unwrap_or(error);
                format!("its frontmatter is wrong at line {line} ({message})")
            }
        }
    }
}

impl Header {
    pub fn read(text: &str) -> Self {
        let skipped = text.len() - text.trim_start_matches(BOM).len();
        let mut rows = lines(&text[skipped..]).map(|(at, line)| (skipped + at, line)).zip(1..);
        let opening = rows.find(|((_, line), _)| !line.trim().is_empty());
        let mut header = Self { body: skipped, ..Self::default() };
        let Some(((at, fence), number)) = opening.filter(|((_, line), _)| is_padded_fence(line))
        else {
            return header;
        };
        let Some(((end, closing), _)) = rows.find(|((_, line), _)| is_padded_fence(line)) else {
            // Claude Code ends a header at the first `---`, even inside a line, and heeds its keys.
            if let Some((fields, _)) = text[at + fence.len()..].split_once("---") {
                header.take_fields(fields, number + 1);
                // To other hosts it is no header, and so no faulty one.
                (header.syntax_error, header.repeated_key) = (None, None);
            }
            return Self { unclosed: true, ..header };
        };
        let start = at + fence.len();
        header.yaml = Some(start..end);
        header.body = end + closing.len();
        header.after_blank_line = number > 1;
        header.take_fields(&text[start..end], number + 1);
        header
    }

    /// A whole YAML file, read as forgivingly as a header.
    pub fn of_yaml(text: &str) -> Self {
        let mut header = Self::default();
        header.take_fields(text.trim_start_matches(BOM), 1);
        header
    }

    fn take_fields(&mut self, text: &str, first_line: usize) {
        let parsed = yaml::parse(text, first_line).or_else(|refusal| match refusal {
            ParseFailure::Limit(limit) => Err(limit),
            ParseFailure::Syntax(error) => {
                self.syntax_error = Some(error);
                parse_key_by_key(text, first_line)
            }
        });
        match parsed {
            Ok(Parsed { root, escaped, repeated_key, .. }) => {
                (self.fields, self.escaped, self.repeated_key) = (root, escaped, repeated_key)
            }
            Err(limit) => self.past_limit = Some(limit),
        }
    }

    pub fn first_error(&self) -> Option<&SyntaxError> {
        self.syntax_error.as_ref().or(self.repeated_key.as_ref())
    }
}

/// Reads each top-level key by itself, so one bad line hides none of the others.
fn parse_key_by_key(text: &str, first_line: usize) -> Result<Parsed, String> {
    let starts_key = |line: &str| !line.starts_with([' ', '\t', '-', '#', '\r', '\n']);
    let rows = lines(text).zip(first_line..).filter(|((at, line), _)| *at == 0 || starts_key(line));
    let mut starts: Vec<(usize, usize)> = rows.map(|((at, _), number)| (at, number)).collect();
    starts.push((text.len(), 0));
    let (mut whole, mut nodes) = (Parsed::default(), Vec::new());
    for &[(start, line), (end, _)] in starts.array_windows() {
        match yaml::parse(&text[start..end], line) {
            Ok(part) => {
                nodes.extend(part.root.pairs().flat_map(|(key, value)| [key, value]).cloned());
                whole.escaped.extend(part.escaped);
                whole.nodes += part.nodes;
            }
            Err(ParseFailure::Limit(limit)) => return Err(limit),
            Err(ParseFailure::Syntax(_)) => {
                let Some((key, value)) = text[start..end].split_once(':') else { continue };
                let pair = [key.trim().trim_matches(['"', '\'']), value.trim()];
                nodes.extend(pair.map(|text| Node::scalar(line, text)));
            }
        }
        if whole.nodes > FRONTMATTER_NODES {
            return Err(yaml::too_many_nodes());
        }
    }
    Ok(Parsed { root: Node::new(1, Value::Map(nodes)), ..whole })
}
