//! Gemini CLI's reading of a `SKILL.md`: YAML first, then line by line.

use crate::hosts::SkillHeader;
use crate::syntax::frontmatter::{between, is_padded_fence, yaml};
use crate::syntax::{BOM, Doc};

/// `Err` says why Gemini CLI drops the file.
pub fn read(doc: &Doc) -> Result<SkillHeader, String> {
    let head = doc.head.strip_prefix(BOM).unwrap_or(&doc.head);
    let inside = between(head, is_padded_fence, |line| line.starts_with("---"));
    let text = &head[inside.ok_or(doc.why_headerless())?];
    let fields = as_yaml(text).or_else(|| line_by_line(text));
    let (name, description) = fields.ok_or("it needs both `name` and `description`")?;
    Ok(SkillHeader { name: clean(&name), description, is_manual: false })
}

pub fn clean(name: &str) -> String {
    name.replace([':', '\\', '/', '<', '>', '*', '?', '"', '|'], "-")
}

fn as_yaml(text: &str) -> Option<(String, String)> {
    let parsed = yaml::parse(text, 2).ok().filter(|parsed| parsed.repeated_key.is_none())?;
    let field = |key| Some(parsed.root.get(key)?.string()?.to_owned());
    field("name").zip(field("description"))
}

/// Any indent will do, the last of a key wins, and indented lines continue a description.
fn line_by_line(text: &str) -> Option<(String, String)> {
    let (mut name, mut description) = (None, None);
    let mut lines = text.lines().peekable();
    while let Some(line) = lines.next() {
        match line.trim_start().split_once(':') {
            Some(("name", value)) => name = Some(value.trim().to_owned()),
            Some(("description", value)) => {
                let more = std::iter::from_fn(|| {
                    lines.next_if(|next| next.starts_with([' ', '\t']) && !next.trim().is_empty())
                });
                let parts: Vec<&str> = std::iter::once(value).chain(more).map(str::trim).collect();
                description = Some(parts.join(" ").trim().to_owned());
            }
            _ => {}
        }
    }
    name.zip(description)
}
