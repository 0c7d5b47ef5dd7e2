//! YAML as a tree with line numbers, built from parser events so that limits apply as it grows.

use crate::files::{FRONTMATTER_BYTES, FRONTMATTER_DEPTH, FRONTMATTER_NODES};
use crate::syntax::node::{Node, Value};
use crate::text::{excerpt, pattern};
use libyaml_safer::{Event, EventData, Parser, ScalarStyle};
use regex::{Captures, Regex};
use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

pub const NO_BREAK_SPACE: &str = "a no-break space, U+00A0, stands for a space";
const BARE_TAG: &str =
    "its frontmatter has a YAML tag with no value, which skillvet cannot read here";

static TAG_AND_COMMA: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"!<tag:yaml\.org,2002:[a-z]+>,?|![^ \t\r\n,]*,"));

#[derive(Clone, Debug, PartialEq)]
pub struct SyntaxError {
    pub line: usize,
    pub message: String,
}

#[derive(Debug, PartialEq)]
pub enum ParseFailure {
    Syntax(SyntaxError),
    Limit(String),
}

#[derive(Debug, Default)]
pub struct Parsed {
    pub root: Node,
    pub repeated_key: Option<SyntaxError>,
    /// Values written in double quotes, where escapes can spell any character.
    pub escaped: Vec<Node>,
    pub nodes: usize,
}

/// A finished node with its size after aliases.
#[derive(Clone)]
struct Built {
    node: Node,
    nodes: usize,
    levels: usize,
}

#[derive(Default)]
struct Open {
    is_map: bool,
    line: usize,
    anchor: Option<String>,
    children: Vec<Node>,
    nodes_before: usize,
    levels: usize,
}

/// `first_line` is the line of the file on which `yaml` starts.
pub fn parse(yaml: &str, first_line: usize) -> Result<Parsed, ParseFailure> {
    if yaml.len() > FRONTMATTER_BYTES {
        return Err(ParseFailure::Limit(too_long()));
    }
    // The parser panics on a tag right before a comma. Only a parse can tell a tag from a
    // `!` in prose, so first parse with a space before the comma, and keep that if it was a tag.
    let set_apart = |found: &Captures| {
        found[0].strip_suffix(',').map_or_else(|| found[0].to_owned(), |tag| format!("{tag} ,"))
    };
    if yaml.contains('!')
        && let Cow::Owned(spaced) = TAG_AND_COMMA.replace_all(yaml, set_apart)
    {
        let builder = build(&spaced, first_line)?;
        match (builder.has_bare_tag, builder.has_spaced_comma) {
            (true, false) => return Ok(builder.parsed),
            // A value may have been altered, and with it a path that the digest has to cover.
            (true, true) => return Err(ParseFailure::Limit(BARE_TAG.into())),
            (false, _) => {}
        }
    }
    Ok(build(yaml, first_line)?.parsed)
}

fn build(yaml: &str, first_line: usize) -> Result<Builder, ParseFailure> {
    // The parser needs a final line break after a block scalar.
    let terminated = format!("{}\n", yaml.strip_suffix('\n').unwrap_or(yaml));
    let mut parser = Parser::new();
    parser.set_input(terminated.as_bytes());
    let mut builder = Builder::default();
    for event in parser {
        let refuse = |error| ParseFailure::Syntax(describe_error(&error, yaml, first_line));
        builder.take(event.map_err(refuse)?, first_line)?;
    }
    Ok(builder)
}

pub(super) fn too_long() -> String {
    format!("its frontmatter is larger than the limit of {} KiB", FRONTMATTER_BYTES >> 10)
}

pub(super) fn too_many_nodes() -> String {
    "its frontmatter is past the limit of 10,000 nodes after aliases".into()
}

fn describe_error(error: &libyaml_safer::Error, yaml: &str, first_line: usize) -> SyntaxError {
    // An unclosed quote or bracket is noticed far from where it was opened.
    let opened =
        error.context_mark().filter(|_| !error.context().is_some_and(|c| c.contains("block")));
    let line = opened.or(error.problem_mark()).map_or(0, |mark| mark.line as usize);
    // Text pasted from a web page often has no-break spaces, which look like plain ones.
    let has_false_space = |text: &str| {
        let value = text.split_once(':').map_or("", |(_, value)| value);
        [value, text.trim_start_matches(' ')].iter().any(|part| part.starts_with('\u{A0}'))
    };
    match yaml.lines().take(line + 1).position(has_false_space) {
        Some(line) => SyntaxError { line: first_line + line, message: NO_BREAK_SPACE.into() },
        None => SyntaxError { line: first_line + line, message: error.problem().to_owned() },
    }
}

#[derive(Default)]
struct Builder {
    parsed: Parsed,
    open: Vec<Open>,
    anchors: HashMap<String, Built>,
    has_bare_tag: bool,
    has_spaced_comma: bool,
}

impl Builder {
    fn take(&mut self, event: Event, first_line: usize) -> Result<(), ParseFailure> {
        let line = first_line + event.start_mark.line as usize;
        let span = event.start_mark.index as usize..event.end_mark.index as usize;
        let syntax =
            |message: &str| ParseFailure::Syntax(SyntaxError { line, message: message.into() });
        let is_map = matches!(event.data, EventData::MappingStart { .. });
        match event.data {
            EventData::DocumentStart { .. } if self.parsed.nodes > 0 => {
                return Err(syntax("a second document starts"));
            }
            EventData::Scalar { anchor, tag, value, style, .. } => {
                self.has_bare_tag |= tag.is_some() && value.is_empty();
                self.has_spaced_comma |= value.contains(" ,");
                let plain = tag.map_or(style == ScalarStyle::Plain, |tag| !tag.ends_with(":str"));
                let node = Node::new(line, Value::Scalar { text: value, plain }).at(span);
                if style == ScalarStyle::DoubleQuoted {
                    self.parsed.escaped.push(node.clone());
                }
                self.grow(1, 0)?;
                self.finish(Built { node, nodes: 1, levels: 0 }, anchor);
            }
            EventData::Alias { anchor } => {
                if self.open.iter().any(|open| open.anchor.as_ref() == Some(&anchor)) {
                    return Err(ParseFailure::Limit(too_many_nodes()));
                }
                let built =
                    self.anchors.get(&anchor).ok_or_else(|| syntax("unknown alias"))?.clone();
                self.grow(built.nodes, built.levels)?;
                self.finish(built, None);
            }
            EventData::SequenceStart { anchor, .. } | EventData::MappingStart { anchor, .. } => {
                let nodes_before = self.parsed.nodes;
                self.grow(1, 1)?;
                self.open.push(Open { is_map, line, anchor, nodes_before, ..Open::default() });
            }
            EventData::SequenceEnd | EventData::MappingEnd => self.end(),
            _ => {}
        }
        Ok(())
    }

    fn grow(&mut self, nodes: usize, levels: usize) -> Result<(), ParseFailure> {
        self.parsed.nodes += nodes;
        if self.parsed.nodes > FRONTMATTER_NODES {
            return Err(ParseFailure::Limit(too_many_nodes()));
        }
        if self.open.len() + levels > FRONTMATTER_DEPTH {
            let limit =
                format!("its frontmatter nests past the limit of {FRONTMATTER_DEPTH} levels");
            return Err(ParseFailure::Limit(limit));
        }
        Ok(())
    }

    fn end(&mut self) {
        let Some(open) = self.open.pop() else { return };
        let wrap = if open.is_map { Value::Map } else { Value::List };
        let (node, mut seen) = (Node::new(open.line, wrap(open.children)), HashSet::new());
        let repeated = node.pairs().find(|(key, _)| key.text().is_some_and(|k| !seen.insert(k)));
        if let Some((key, _)) = repeated {
            let name = excerpt(key.text().unwrap_or_default());
            let message = format!("the key `{name}` is repeated");
            self.parsed.repeated_key.get_or_insert(SyntaxError { line: key.line, message });
        }
        let nodes = self.parsed.nodes - open.nodes_before;
        self.finish(Built { node, nodes, levels: open.levels + 1 }, open.anchor);
    }

    fn finish(&mut self, built: Built, anchor: Option<String>) {
        if let Some(anchor) = anchor {
            self.anchors.insert(anchor, built.clone());
        }
        match self.open.last_mut() {
            Some(parent) => {
                parent.levels = parent.levels.max(built.levels);
                parent.children.push(built.node);
            }
            None => self.parsed.root = built.node,
        }
    }
}
