//! Hosts' settings files: read as plain values, and edited one reversible key at a time.

mod edit;
mod json;
mod toml;

pub use edit::{Edit, FileEdits};

use super::BOM;
use super::config::{size, slips};
use crate::files::{SETTINGS_BYTES, Tree};
use anyhow::{Result, bail, ensure};
use serde_json::Value;
use std::path::Path;

#[derive(Clone, Copy, PartialEq)]
pub enum Syntax {
    Json,
    JsonWithComments,
    /// With comments, trailing commas or a byte order mark.
    LooseJson,
    Toml,
    /// JSON that only its host writes, and that grows past the limit of nodes in ordinary use.
    Ledger,
}

pub fn read(tree: &Tree, path: &Path, syntax: Syntax) -> Result<Value> {
    parse(tree.read_text(path, SETTINGS_BYTES)?.as_deref(), syntax)
}

/// A missing file is null; any other must hold an object.
pub fn parse(text: Option<&str>, syntax: Syntax) -> Result<Value> {
    let Some(text) = text else { return Ok(Value::Null) };
    parse_text(text, syntax).map_err(|error| slips::explain(text, error))
}

fn parse_text(text: &str, syntax: Syntax) -> Result<Value> {
    let text = if syntax == Syntax::LooseJson { text.trim_start_matches(BOM) } else { text };
    if syntax != Syntax::Toml && text.starts_with(BOM) {
        bail!("it starts with a byte order mark (BOM), which JSON forbids; save it without one");
    }
    match syntax {
        Syntax::Json | Syntax::JsonWithComments | Syntax::LooseJson => size::check_json(text)?,
        Syntax::Toml => size::check_toml(text)?,
        Syntax::Ledger => {}
    }
    let value = match syntax {
        Syntax::Json | Syntax::Ledger => serde_json::from_str(text)?,
        Syntax::Toml => toml::parse(text)?,
        _ if text.trim().is_empty() => return Ok(Value::Null),
        _ => json::parse(text, syntax == Syntax::LooseJson)?,
    };
    ensure!(value.is_object(), "it does not hold a JSON object");
    Ok(value)
}

/// Applies edits and leaves the rest of the text as it is, comments and order included.
pub fn rewrite(text: Option<&str>, syntax: Syntax, edits: &[Edit]) -> Result<String> {
    let settings = parse(text, syntax)?;
    edits.iter().try_for_each(|edit| edit.check(&settings))?;
    let apply = if syntax == Syntax::Toml { toml::apply } else { json::apply };
    let rewritten = apply(text.unwrap_or_default(), edits)?;
    // A repeated key would make the edit land where the host does not look.
    let settings = parse(Some(&rewritten), syntax)?;
    let has_landed = |edit: &Edit| edit.reversed().check(&settings).is_ok();
    ensure!(edits.iter().all(has_landed), "a key in it is repeated");
    Ok(rewritten)
}

/// The strings of a list.
pub fn strings(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

/// The context for an error that kept a settings file from being written.
pub fn left_alone(file: &Path) -> String {
    format!("{} was left alone", crate::files::path_text(file))
}
