//! JSON with comments, edited in place.

use super::Edit;
use anyhow::{Context, Result};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::Value;

/// Hosts strip comments and then want plain JSON.
const COMMENTS_ONLY: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_loose_object_property_names: false,
    allow_trailing_commas: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub fn parse(text: &str) -> Result<Value> {
    Ok(jsonc_parser::parse_to_serde_value(text, &COMMENTS_ONLY)?)
}

pub fn apply(text: &str, edits: &[Edit]) -> Result<String> {
    let root = CstRootNode::parse(text, &COMMENTS_ONLY)?;
    let top = root.object_value_or_set();
    for edit in edits {
        apply_below(&top, &edit.key, edit)?;
    }
    Ok(root.to_string())
}

fn apply_below(object: &CstObject, key: &[String], edit: &Edit) -> Result<()> {
    let (name, rest) = key.split_first().context("an edit has no key")?;
    let misshapen = || format!("`{name}` has an unexpected type");
    if !rest.is_empty() {
        apply_below(&object.object_value_or_create(name).with_context(misshapen)?, rest, edit)?;
    } else if edit.in_list {
        let list = object.array_value_or_create(name).with_context(misshapen)?;
        let old = list
            .elements()
            .into_iter()
            .rfind(|item| edit.before.is_some() && item.to_serde_value() == edit.before);
        old.into_iter().for_each(|item| item.remove());
        edit.after.iter().for_each(|item| _ = list.append(input(item)));
    } else {
        match (object.get(name), &edit.after) {
            (Some(property), Some(value)) => property.set_value(input(value)),
            (Some(property), None) => property.remove(),
            (None, value) => value.iter().for_each(|value| _ = object.append(name, input(value))),
        }
    }
    // What only held the removed value goes too, unless it holds a comment.
    let is_bare = |text: String| text.chars().all(|c| c.is_whitespace() || "[]{}".contains(c));
    let emptied = object
        .get(name)
        .filter(|property| property.value().is_some_and(|value| is_bare(value.to_string())));
    emptied.into_iter().for_each(|property| property.remove());
    Ok(())
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(k, v)| (k.clone(), input(v))).collect())
        }
    }
}
