//! TOML, edited in place.

use super::Edit;
use crate::syntax::BOM;
use crate::syntax::config::toml_document;
use anyhow::{Context, Result, bail};
use serde_json::Value;
use toml_edit::{Array, ArrayOfTables, InlineTable, Item, Table, TableLike, Value as Toml};

pub fn parse(text: &str) -> Result<Value> {
    Ok(table_to_json(toml_document(text)?.as_table()))
}

fn table_to_json(table: &dyn TableLike) -> Value {
    let item_to_json = |item: &Item| match item {
        Item::None => Value::Null,
        Item::Value(value) => to_json(value),
        Item::Table(table) => table_to_json(table),
        Item::ArrayOfTables(tables) => tables.iter().map(|table| table_to_json(table)).collect(),
    };
    table.iter().map(|(key, item)| (key, item_to_json(item))).collect()
}

fn to_json(value: &Toml) -> Value {
    match value {
        Toml::String(text) => text.value().as_str().into(),
        Toml::Integer(number) => (*number.value()).into(),
        Toml::Float(number) => (*number.value()).into(),
        Toml::Boolean(flag) => (*flag.value()).into(),
        Toml::Datetime(time) => time.value().to_string().into(),
        Toml::Array(items) => items.iter().map(to_json).collect(),
        Toml::InlineTable(table) => table_to_json(table),
    }
}

pub fn apply(text: &str, edits: &[Edit]) -> Result<String> {
    let mut document = toml_document(text)?.into_mut();
    for edit in edits {
        apply_below(document.as_table_mut(), false, &edit.key, edit)?;
    }
    // toml_edit forgets how the file was saved.
    let mut rewritten = document.to_string();
    if text.contains("\r\n") {
        rewritten = rewritten.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    if text.starts_with(BOM) && !rewritten.starts_with(BOM) {
        rewritten.insert(0, BOM);
    }
    Ok(rewritten)
}

/// An inline table can hold only inline values.
fn apply_below(table: &mut dyn TableLike, inline: bool, key: &[String], edit: &Edit) -> Result<()> {
    let (name, rest) = key.split_first().context("an edit has no key")?;
    if !rest.is_empty() {
        let mut implicit = Table::new();
        implicit.set_implicit(true);
        let empty = if inline { InlineTable::new().into() } else { Item::Table(implicit) };
        let child = table.entry(name).or_insert(empty);
        let inline = child.is_inline_table();
        let child =
            child.as_table_like_mut().with_context(|| format!("`{name}` is not a table"))?;
        apply_below(child, inline, rest, edit)?;
    } else if edit.in_list {
        let empty = if inline { Array::new().into() } else { ArrayOfTables::new().into() };
        edit_list(table.entry(name).or_insert(empty), edit)?;
    } else {
        set(table, name, edit.after.as_ref())?;
    }
    let is_bare = |item: &Item| match item {
        Item::Table(table) => table.is_empty() && !format!("{:?}", table.decor()).contains('#'),
        Item::ArrayOfTables(tables) => tables.is_empty(),
        _ => inline && item.as_array().is_some_and(Array::is_empty),
    };
    if table.get(name).is_some_and(is_bare) {
        table.remove(name);
    }
    Ok(())
}

fn set(table: &mut dyn TableLike, name: &str, value: Option<&Value>) -> Result<()> {
    let mut new: Toml = match value {
        Some(Value::Bool(flag)) => (*flag).into(),
        Some(Value::String(text)) => text.as_str().into(),
        Some(other) => bail!("{other} cannot be written to TOML"),
        None => {
            table.remove(name);
            return Ok(());
        }
    };
    match table.get_mut(name).and_then(Item::as_value_mut) {
        Some(old) => {
            *new.decor_mut() = old.decor().clone();
            *old = new;
        }
        None => _ = table.insert(name, Item::Value(new)),
    }
    Ok(())
}

/// A list of tables, written as `[[name]]` sections or inline.
fn edit_list(list: &mut Item, edit: &Edit) -> Result<()> {
    let is_old = |index: &usize| {
        list.get(index).and_then(Item::as_table_like).map(table_to_json) == edit.before
    };
    let length = list.as_array_of_tables().map(ArrayOfTables::len);
    let length = length.or(list.as_array().map(Array::len));
    let length = length.context("a list in it has an unexpected type")?;
    let old = (0..length).rfind(is_old).filter(|_| edit.before.is_some());
    match (&mut *list, old, &edit.after) {
        (Item::ArrayOfTables(tables), Some(index), None) => _ = tables.remove(index),
        (Item::ArrayOfTables(tables), None, Some(_)) => tables.push(Table::new()),
        (Item::Value(Toml::Array(items)), Some(index), None) => _ = items.remove(index),
        (Item::Value(Toml::Array(items)), None, Some(_)) => items.push(InlineTable::new()),
        _ => {}
    }
    for (name, value) in edit.after.iter().filter_map(Value::as_object).flatten() {
        let table = list.get_mut(old.unwrap_or(length)).and_then(Item::as_table_like_mut);
        set(table.context("a list in it holds something other than tables")?, name, Some(value))?;
    }
    Ok(())
}
