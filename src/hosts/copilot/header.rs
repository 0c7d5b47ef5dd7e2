//! Copilot CLI's reading of a skill or a command: strict YAML, with no repair.

use crate::hosts::SkillHeader;
use crate::syntax::{Doc, Node, ParseFailure};

/// `Err` is the cause of the refusal. Only a command can do without a header.
pub fn read(doc: &Doc, default_name: &str, needs_header: bool) -> Result<SkillHeader, String> {
    let (header, fields) = (&doc.header, &doc.header.fields);
    if doc.is_utf16 || needs_header && (header.yaml.is_none() || header.after_blank_line) {
        return Err(doc.why_headerless().into());
    }
    if let Some(error) = header.first_error() {
        return Err(ParseFailure::Syntax(error.clone()).cause(header));
    }
    let string = |key: &str| {
        let string = fields.get(key).map(Node::string);
        string.map(|text| text.ok_or(format!("`{key}` must be a string"))).transpose()
    };
    let name = string("name")?.unwrap_or(default_name).trim();
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-_.: ".contains(c);
    if name.len() > 64
        || !name.starts_with(|c: char| c.is_ascii_alphanumeric())
        || !name.chars().all(is_allowed)
    {
        return Err("its name must be at most 64 letters, digits, spaces and `-_.:`, and start with a letter or digit".into());
    }
    let description = string("description")?;
    if description.is_some_and(|text| text.encode_utf16().count() > 1024) {
        return Err("`description` is longer than 1024 characters".into());
    }
    string("argument-hint").map_err(|cause| cause + "; put it in quotes")?;
    let are_strings = |tools: &Node| {
        let tools = tools.list().unwrap_or(std::slice::from_ref(tools));
        tools.iter().all(|tool| tool.string().is_some())
    };
    if !fields.get("allowed-tools").is_none_or(are_strings) {
        return Err("`allowed-tools` must be a string or a list of them".into());
    }
    let manual = fields
        .get("disable-model-invocation")
        .map(|flag| flag.boolean().ok_or("`disable-model-invocation` must be true or false"));
    Ok(SkillHeader {
        name: name.split_whitespace().collect::<Vec<_>>().join("-"),
        description: description.unwrap_or(&doc.opening).to_owned(),
        is_manual: manual.transpose()?.unwrap_or(false),
    })
}
