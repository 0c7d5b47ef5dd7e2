//! Config files as [`Node`]s with their lines. It forgives more than any host does, so that a file
//! which one host refuses still shows what it would do in another.

pub mod dotenv;
pub mod size;
pub mod slips;

use crate::syntax::node::Value;
use crate::syntax::{BOM, Node};
use crate::text::LineIndex;
use anyhow::{Result, anyhow, ensure};
use jsonc_parser::common::Ranged;
use jsonc_parser::{ParseOptions, ast};
use std::ops::Range;
use toml_edit::{Item, TableLike};

fn string(line: usize, text: &str) -> Node {
    Node::new(line, Value::Scalar { text: text.to_owned(), plain: false })
}

/// Comments and trailing commas are allowed. A repeated key keeps both its values.
pub fn json(text: &str) -> Result<Node> {
    parse_json(text).map_err(|error| slips::explain(text, error))
}

pub fn toml(text: &str) -> Result<Node> {
    parse_toml(text).map_err(|error| slips::explain(text, error))
}

fn parse_json(text: &str) -> Result<Node> {
    let text = text.trim_start_matches(BOM);
    size::check_json(text)?;
    // Otherwise the path `C:\srv` would be shown as `C:srv`.
    let options = ParseOptions { allow_extended_string_escapes: false, ..Default::default() };
    let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &options)?;
    let Some(value) = parsed.value else { return Ok(Node::default()) };
    ensure!(
        value.as_object().is_some() || value.as_array().is_some(),
        "it does not hold a JSON object"
    );
    Ok(from_json(&value, &LineIndex::new(text)))
}

fn from_json(value: &ast::Value, lines: &LineIndex) -> Node {
    let (line, span) = (lines.line_at(value.range().start), value.range().start..value.range().end);
    let node = match value {
        ast::Value::StringLit(text) => string(line, &text.value),
        ast::Value::NumberLit(number) => Node::scalar(line, number.value),
        ast::Value::BooleanLit(flag) => Node::scalar(line, &flag.value.to_string()),
        ast::Value::NullKeyword(_) => Node::scalar(line, "null"),
        ast::Value::Array(list) => Node::new(
            line,
            Value::List(list.elements.iter().map(|item| from_json(item, lines)).collect()),
        ),
        ast::Value::Object(object) => {
            let pair = |field: &ast::ObjectProp| {
                [
                    string(lines.line_at(field.range.start), field.name.as_str()),
                    from_json(&field.value, lines),
                ]
            };
            Node::new(line, Value::Map(object.properties.iter().flat_map(pair).collect()))
        }
    };
    node.at(span)
}

fn parse_toml(text: &str) -> Result<Node> {
    size::check_toml(text)?;
    let lines = LineIndex::new(text);
    let line_of = |span: Option<Range<usize>>| lines.line_at(span.map_or(0, |span| span.start));
    let document = toml_edit::Document::parse(text)
        .map_err(|error| anyhow!("{} at line {}", error.message().trim(), line_of(error.span())))?;
    Ok(from_table(document.as_table(), 1, &line_of))
}

type LineOf<'a> = &'a dyn Fn(Option<Range<usize>>) -> usize;

fn from_table(table: &dyn TableLike, line: usize, line_of: LineOf) -> Node {
    let mut pairs = Vec::new();
    for (name, item) in table.iter() {
        let line = line_of(table.key(name).and_then(|key| key.span()));
        let value = match item {
            Item::Value(value) => from_toml(value, line_of),
            Item::Table(table) => from_table(table, line, line_of),
            Item::ArrayOfTables(tables) => {
                let tables =
                    tables.iter().map(|table| from_table(table, line_of(table.span()), line_of));
                Node::new(line, Value::List(tables.collect()))
            }
            Item::None => continue,
        };
        pairs.extend([string(line, name), value]);
    }
    Node::new(line, Value::Map(pairs))
}

fn from_toml(value: &toml_edit::Value, line_of: LineOf) -> Node {
    let line = line_of(value.span());
    let node = match value {
        toml_edit::Value::String(text) => string(line, text.value()),
        toml_edit::Value::Array(items) => Node::new(
            line,
            Value::List(items.iter().map(|item| from_toml(item, line_of)).collect()),
        ),
        toml_edit::Value::InlineTable(table) => from_table(table, line, line_of),
        other => Node::scalar(line, other.clone().decorated("", "").to_string().trim()),
    };
    node.at(value.span().unwrap_or_default())
}
