//! JSON with comments, edited in place.

use super::Edit;
use anyhow::{Context, Result};
use jsonc_parser::common::Ranged;
use jsonc_parser::cst::{CstArray, CstInputValue, CstObject, CstObjectProp, CstRootNode};
use jsonc_parser::tokens::{Token, TokenAndRange};
use jsonc_parser::{CollectOptions, CommentCollectionStrategy, ParseOptions, ParseResult};
use serde_json::Value;
use std::collections::HashMap;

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

const LOOSEST: ParseOptions = ParseOptions { allow_trailing_commas: true, ..COMMENTS_ONLY };

pub fn parse(text: &str, allow_trailing_commas: bool) -> Result<Value> {
    let options = ParseOptions { allow_trailing_commas, ..COMMENTS_ONLY };
    Ok(jsonc_parser::parse_to_serde_value(text, &options)?)
}

pub fn apply(text: &str, edits: &[Edit]) -> Result<String> {
    let root = CstRootNode::parse(text, &LOOSEST)?;
    if !edits.is_empty() {
        apply_below(&root.object_value_or_set(), 0, &Vec::from_iter(edits))?;
    }
    let tidy = root.to_string();
    // The library takes the comments beside a removed value along. Halving finds the edit that does.
    match edits {
        _ if count_comments(&tidy)? >= count_comments(text)? => Ok(tidy),
        [edit] => cut_out(text, edit),
        _ => {
            let (first, second) = edits.split_at(edits.len() / 2);
            apply(&apply(text, first)?, second)
        }
    }
}

fn scan(text: &str) -> Result<ParseResult<'_>> {
    let wanted = CollectOptions { comments: CommentCollectionStrategy::AsTokens, tokens: true };
    Ok(jsonc_parser::parse_to_ast(text, &wanted, &LOOSEST)?)
}

fn is_comment(found: &TokenAndRange) -> bool {
    matches!(found.token, Token::CommentLine(_) | Token::CommentBlock(_))
}

fn count_comments(text: &str) -> Result<usize> {
    Ok(scan(text)?.tokens.into_iter().flatten().filter(is_comment).count())
}

/// Removes the value that `edit` removes and one comma, and nothing else.
fn cut_out(text: &str, edit: &Edit) -> Result<String> {
    let ParseResult { value, tokens, .. } = scan(text)?;
    let find = || {
        let (name, parents) = edit.key.split_last()?;
        let top = value.as_ref()?.as_object()?;
        let holder = parents.iter().try_fold(top, |object, name| object.get_object(name))?;
        if !edit.in_list {
            return Some(holder.get(name)?.range);
        }
        let mut items = holder.get_array(name)?.elements.iter();
        Some(items.rfind(|item| Some(Value::from((*item).clone())) == edit.before)?.range())
    };
    let removed_range =
        find().filter(|_| edit.after.is_none()).context("a comment in it would be lost")?;
    let tokens: Vec<_> = tokens.into_iter().flatten().filter(|found| !is_comment(found)).collect();
    let index_at = |offset| tokens.partition_point(|found| found.range.start < offset);
    let (first, end) = (index_at(removed_range.start), index_at(removed_range.end));
    let is_comma = |index: usize| tokens[index].token == Token::Comma;
    let gone =
        if is_comma(end) { first..end + 1 } else { first - usize::from(is_comma(first - 1))..end };
    let mut kept = text.to_owned();
    for found in tokens[gone].iter().rev() {
        kept.replace_range(found.range.start..found.range.end, "");
    }
    Ok(kept)
}

/// The keys of `edits` all lead to `object` in `depth` steps. It is searched once for all of them.
fn apply_below(object: &CstObject, depth: usize, edits: &[&Edit]) -> Result<()> {
    let named = |property: CstObjectProp| Some((property.name()?.decoded_value().ok()?, property));
    let mut properties: HashMap<_, _> =
        object.properties().into_iter().rev().filter_map(named).collect();
    let goes_deeper = |edit: &Edit| edit.key.len() > depth + 1;
    let go_the_same_way =
        |a: &&Edit, b: &&Edit| goes_deeper(a) && goes_deeper(b) && a.key[depth] == b.key[depth];
    for same in edits.chunk_by(go_the_same_way) {
        let (edit, name) = (same[0], same[0].key.get(depth).context("an edit has no key")?);
        let misshapen = || format!("`{name}` has an unexpected type");
        let property = if goes_deeper(edit) {
            let property = properties.remove(name);
            let property =
                property.unwrap_or_else(|| object.append(name, CstInputValue::Object(Vec::new())));
            apply_below(&property.object_value().with_context(misshapen)?, depth + 1, same)?;
            property
        } else if edit.in_list {
            let property = properties.remove(name);
            let property =
                property.unwrap_or_else(|| object.append(name, CstInputValue::Array(Vec::new())));
            edit_list(&property.array_value().with_context(misshapen)?, edit);
            property
        } else {
            match (properties.remove(name), &edit.after) {
                (Some(property), Some(value)) => {
                    property.set_value(input(value));
                    property
                }
                (None, Some(value)) => object.append(name, input(value)),
                (property, None) => {
                    property.into_iter().for_each(CstObjectProp::remove);
                    continue;
                }
            }
        };
        // What only held the removed value goes too, unless it holds a comment.
        let is_bare = |text: String| text.chars().all(|c| c.is_whitespace() || "[]{}".contains(c));
        match property.value().is_some_and(|value| is_bare(value.to_string())) {
            true => property.remove(),
            false => _ = properties.insert(name.clone(), property),
        }
    }
    Ok(())
}

fn edit_list(list: &CstArray, edit: &Edit) {
    let mut old = list.elements().into_iter().filter(|_| edit.before.is_some());
    if let Some(item) = old.rfind(|item| item.to_serde_value() == edit.before) {
        item.remove();
    }
    if let Some(item) = &edit.after {
        list.append(input(item));
    }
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
