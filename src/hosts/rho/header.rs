//! Rho's validation of a `SKILL.md`.

use crate::hosts::SkillHeader;
use crate::syntax::frontmatter::{between, is_exact_fence};
use crate::syntax::{Doc, frontmatter};
use crate::text::excerpt;
use serde::Deserialize;

/// serde_yaml is the engine Rho uses, so the same types give the same refusals.
#[derive(Deserialize)]
struct Fields {
    name: String,
    description: String,
    compatibility: Option<String>,
    #[serde(rename = "license")]
    _license: Option<String>,
    #[serde(rename = "allowed-tools")]
    _allowed_tools: Option<String>,
    #[serde(rename = "disable-model-invocation")]
    manual: Option<serde_yaml::Value>,
}

/// `Err` is the cause of the refusal.
pub fn validate(doc: &Doc, folder_name: &str) -> Result<SkillHeader, String> {
    if let Some(cause) = doc.why_undecodable() {
        return Err(cause.into());
    }
    let yaml = between(&doc.head, is_exact_fence, is_exact_fence).ok_or(doc.why_headerless())?;
    let yaml = &doc.head[yaml];
    let yaml = yaml.strip_suffix("\r\n").or(yaml.strip_suffix('\n')).unwrap_or(yaml);
    let fields: Fields =
        frontmatter::deserialize(yaml).map_err(|error| error.cause(&doc.header))?;
    let is_manual = match &fields.manual {
        None => false,
        Some(serde_yaml::Value::Bool(flag)) => *flag,
        Some(other) => other
            .as_str()
            .and_then(|word| word.to_ascii_lowercase().parse().ok())
            .ok_or("`disable-model-invocation` must be true or false")?,
    };
    let fits = |text: &str, most| (1..=most).contains(&text.chars().count());
    if !is_name(&fields.name, &['-']) {
        Err("`name` must be 1 to 64 of a-z, 0-9 and single inner hyphens".into())
    } else if !fits(&fields.description, 1024) {
        Err("`description` must be 1 to 1024 characters".into())
    } else if fields.compatibility.is_some_and(|text| !fits(&text, 500)) {
        Err("`compatibility` must be 1 to 500 characters".into())
    } else if fields.name != folder_name {
        Err(format!("its name, {}, is not its folder's, {}", fields.name, excerpt(folder_name)))
    } else {
        Ok(SkillHeader { name: fields.name, description: fields.description, is_manual })
    }
}

/// The rule for the names of skills and, with dots allowed too, of plugins.
pub fn is_name(name: &str, separators: &[char]) -> bool {
    let is_allowed = |c| matches!(c, 'a'..='z' | '0'..='9') || separators.contains(&c);
    (1..=64).contains(&name.len())
        && name.chars().all(is_allowed)
        && name.trim_matches(separators) == name
        && !name.contains("--")
        && !name.contains("..")
}
