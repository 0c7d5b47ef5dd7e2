//! Config files as [`Node`]s with their lines. It forgives more than any host does, so that a file
//! which one host refuses still shows what it would do in another.

pub mod dotenv;
mod ini;
pub mod size;
pub mod slips;
mod utf16;

pub use ini::ini;
pub use utf16::json_in_utf16;

use crate::syntax::node::Value;
use crate::syntax::{BOM, Node};
use crate::text::LineIndex;
use anyhow::{Result, anyhow, ensure};
use jsonc_parser::common::Ranged;
use jsonc_parser::{ParseOptions, ast};
use std::ops::Range;
use toml_edit::{Document, Item, TableLike};

fn string(line: usize, text: &str) -> Node {
    Node::new(line, Value::Scalar { text: text.to_owned(), plain: false })
}

fn list(line: usize, items: impl Iterator<Item = Node>) -> Node {
    Node::new(line, Value::List(items.collect()))
}

/// Comments and trailing commas are allowed. A repeated key keeps both its values.
pub fn json(text: &str) -> Result<Node> {
    parse_json(text).map_err(|error| slips::explain(text, error))
}

pub fn toml(text: &str) -> Result<Node> {
    parse_toml(text).map_err(|error| slips::explain(text, error))
}

pub fn yaml(text: &str) -> Result<Node> {
    let header = super::frontmatter::Header::of_yaml(text);
    match (header.past_limit, header.syntax_error) {
        (Some(limit), _) => Err(anyhow!(limit.replace("its frontmatter", "it"))),
        (_, Some(error)) => {
            Err(slips::explain(text, anyhow!("{} at line {}", error.message, error.line)))
        }
        _ => Ok(header.fields),
    }
}

fn parse_json(text: &str) -> Result<Node> {
    let text = text.trim_start_matches(BOM);
    size::check_json(text)?;
    // Otherwise the path `C:\srv` would be shown as `C:srv`.
    let options = ParseOptions { allow_extended_string_escapes: false, ..Default::default() };
    let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &options)?;
    let Some(value) = parsed.value else { return Ok(Node::default()) };
    let is_nested = matches!(value, ast::Value::Object(_) | ast::Value::Array(_));
    ensure!(is_nested, "it does not hold a JSON object");
    Ok(from_json(&value, &LineIndex::new(text)))
}

fn from_json(value: &ast::Value, lines: &LineIndex) -> Node {
    let (line, span) = (lines.line_at(value.range().start), value.range().start..value.range().end);
    let node = match value {
        ast::Value::StringLit(text) => string(line, &text.value),
        ast::Value::NumberLit(number) => Node::scalar(line, number.value),
        ast::Value::BooleanLit(flag) => Node::scalar(line, &flag.value.to_string()),
        ast::Value::NullKeyword(_) => Node::scalar(line, "null"),
        ast::Value::Array(all) => {
            list(line, all.elements.iter().map(|item| from_json(item, lines)))
        }
        ast::Value::Object(object) => {
            let pair = |field: &ast::ObjectProp| {
                let key = string(lines.line_at(field.range.start), field.name.as_str());
                [key, from_json(&field.value, lines)]
            };
            Node::new(line, Value::Map(object.properties.iter().flat_map(pair).collect()))
        }
    };
    node.at(span)
}

fn parse_toml(text: &str) -> Result<Node> {
    size::check_toml(text)?;
    Ok(from_table(toml_document(text)?.as_table(), 1, &LineIndex::new(text)))
}

pub(super) fn toml_document(text: &str) -> Result<Document<&str>> {
    Document::parse(text).map_err(|error| {
        let line = line_of(error.span(), &LineIndex::new(text));
        anyhow!("{} at line {line}", error.message().trim())
    })
}

fn line_of(span: Option<Range<usize>>, lines: &LineIndex) -> usize {
    lines.line_at(span.unwrap_or_default().start)
}

fn from_table(table: &dyn TableLike, line: usize, lines: &LineIndex) -> Node {
    let section = |table: &toml_edit::Table| from_table(table, line_of(table.span(), lines), lines);
    let mut pairs = Vec::new();
    for (name, item) in table.iter() {
        let line = line_of(table.key(name).and_then(|key| key.span()), lines);
        let value = match item {
            Item::Value(value) => from_toml(value, lines),
            Item::Table(table) => from_table(table, line, lines),
            Item::ArrayOfTables(tables) => list(line, tables.iter().map(section)),
            Item::None => continue,
        };
        pairs.extend([string(line, name), value]);
    }
    Node::new(line, Value::Map(pairs))
}

fn from_toml(value: &toml_edit::Value, lines: &LineIndex) -> Node {
    let line = line_of(value.span(), lines);
    let node = match value {
        toml_edit::Value::String(text) => string(line, text.value()),
        toml_edit::Value::Array(all) => list(line, all.iter().map(|item| from_toml(item, lines))),
        toml_edit::Value::InlineTable(table) => from_table(table, line, lines),
        other => Node::scalar(line, other.clone().decorated("", "").to_string().trim()),
    };
    node.at(value.span().unwrap_or_default())
}
