//! JSON with comments, edited in place.

use super::Edit;
use anyhow::{Context, Result};
use jsonc_parser::common::Ranged;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use jsonc_parser::tokens::{Token, TokenAndRange};
use jsonc_parser::{CollectOptions, CommentCollectionStrategy, ParseOptions, ParseResult};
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

const LOOSEST: ParseOptions = ParseOptions { allow_trailing_commas: true, ..COMMENTS_ONLY };

pub fn parse(text: &str, allow_trailing_commas: bool) -> Result<Value> {
    let options = ParseOptions { allow_trailing_commas, ..COMMENTS_ONLY };
    Ok(jsonc_parser::parse_to_serde_value(text, &options)?)
}

pub fn apply(text: &str, edits: &[Edit]) -> Result<String> {
    edits.iter().try_fold(text.to_owned(), |text, edit| {
        let root = CstRootNode::parse(&text, &LOOSEST)?;
        apply_below(&root.object_value_or_set(), &edit.key, edit)?;
        let tidy = root.to_string();
        // The library takes the comments beside a removed value along.
        let lost_a_comment = count_comments(&tidy)? < count_comments(&text)?;
        if lost_a_comment { cut_out(&text, edit) } else { Ok(tidy) }
    })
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

fn apply_below(object: &CstObject, key: &[String], edit: &Edit) -> Result<()> {
    let (name, rest) = key.split_first().context("an edit has no key")?;
    let misshapen = || format!("`{name}` has an unexpected type");
    if !rest.is_empty() {
        apply_below(&object.object_value_or_create(name).with_context(misshapen)?, rest, edit)?;
    } else if edit.in_list {
        let list = object.array_value_or_create(name).with_context(misshapen)?;
        let mut old = list.elements().into_iter().filter(|_| edit.before.is_some());
        if let Some(item) = old.rfind(|item| item.to_serde_value() == edit.before) {
            item.remove();
        }
        if let Some(item) = &edit.after {
            list.append(input(item));
        }
    } else {
        match (object.get(name), &edit.after) {
            (Some(property), Some(value)) => property.set_value(input(value)),
            (Some(property), None) => property.remove(),
            (None, Some(value)) => _ = object.append(name, input(value)),
            (None, None) => {}
        }
    }
    // What only held the removed value goes too, unless it holds a comment.
    let is_bare = |text: String| text.chars().all(|c| c.is_whitespace() || "[]{}".contains(c));
    if let Some(property) = object.get(name)
        && property.value().is_some_and(|value| is_bare(value.to_string()))
    {
        property.remove();
    }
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
