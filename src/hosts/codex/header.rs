//! Codex's reading of a `SKILL.md`, with its one attempt at mending broken YAML.

use crate::hosts::SkillHeader;
use crate::syntax::frontmatter::{between, yaml};
use crate::syntax::{Doc, frontmatter};
use crate::text::one_line;
use serde::Deserialize;

#[derive(Deserialize)]
struct Fields {
    name: Option<String>,
    description: Option<String>,
    #[serde(default, rename = "metadata")]
    _metadata: Metadata,
}

#[derive(Default, Deserialize)]
struct Metadata {
    #[serde(rename = "short-description")]
    _short_description: Option<String>,
}

/// `Err` is the cause of the refusal.
pub fn read(doc: &Doc, folder_name: &str) -> Result<SkillHeader, String> {
    if let Some(cause) = doc.why_undecodable() {
        return Err(cause.into());
    }
    let is_fence = |line: &str| line.trim() == "---";
    let text = &doc.head[between(&doc.head, is_fence, is_fence).ok_or(doc.why_headerless())?];
    let fields: Fields = frontmatter::deserialize(text).or_else(|refusal| {
        frontmatter::deserialize(&with_prose_quoted(text)).map_err(|_| refusal.cause(&doc.header))
    })?;
    let folded =
        |field: Option<String>| field.map(|text| one_line(&text)).filter(|text| !text.is_empty());
    let name = folded(fields.name).unwrap_or_else(|| one_line(folder_name));
    if name.chars().count() > 64 {
        return Err("its name is longer than 64 characters".into());
    }
    let description = folded(fields.description).ok_or("it has no `description`")?;
    Ok(SkillHeader { name, description, is_manual: false })
}

fn with_prose_quoted(text: &str) -> String {
    // The indent of the key whose `|` or `>` block we are in.
    let mut block: Option<usize> = None;
    let mut mend = |line: &str| {
        let indent = line.len() - line.trim_start_matches(' ').len();
        block = block.filter(|key_indent| indent > *key_indent || line.trim().is_empty());
        let (key, value) = line
            .split_once(':')
            .filter(|(_, value)| block.is_none() && value.starts_with(char::is_whitespace))?;
        let comment =
            value.match_indices('#').find(|(at, _)| value[..*at].ends_with(char::is_whitespace));
        let value = value[..comment.map_or(value.len(), |(at, _)| at)].trim();
        let is_prose = match value.chars().next()? {
            '|' | '>' => {
                block = Some(indent);
                false
            }
            '"' | '\'' => false,
            _ if value.contains(": ") || value.contains(":\t") => true,
            '[' | '{' | '@' | '`' => yaml::parse(value, 1).is_err(),
            _ => false,
        };
        is_prose.then(|| format!("{key}: '{}'", value.replace('\'', "''")))
    };
    text.lines().map(|line| mend(line).unwrap_or_else(|| line.to_owned()) + "\n").collect()
}
