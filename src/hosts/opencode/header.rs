//! OpenCode's reading of a `SKILL.md`, with its one attempt at mending broken YAML.

use crate::syntax::frontmatter::yaml;
use crate::syntax::{BOM, Doc, Node};

/// The name and description, or why it is dropped. `None` for a header that is a program.
pub fn read(doc: &Doc) -> Result<Option<(String, Option<String>)>, &'static str> {
    let text = doc.head.strip_prefix(BOM).unwrap_or(&doc.head);
    let rest = text.strip_prefix("---").filter(|rest| !rest.starts_with('-'));
    let rest = rest.ok_or(doc.why_headerless())?;
    let (language, rest) = rest.split_at(rest.find('\n').unwrap_or(rest.len()));
    if matches!(&*language.trim().to_lowercase(), "js" | "javascript") {
        return Ok(None);
    }
    let header = rest.split("\n---").next().unwrap_or_default().replace("\n\t", "\n ");
    let mended =
        || if doc.head.starts_with(BOM) { None } else { parse(&with_prose_quoted(&header)) };
    // Most headers are sound, and have been parsed already.
    let parsed = doc.header.yaml.clone().and_then(|range| doc.head.get(range));
    let is_known =
        parsed.map(str::trim) == Some(header.trim()) && doc.header.first_error().is_none();
    let fields = if is_known { Some(doc.header.fields.clone()) } else { parse(&header) };
    let fields = fields.or_else(mended).ok_or("its frontmatter is not valid YAML")?;
    let name =
        fields.get("name").and_then(Node::string).ok_or("it needs a `name` that is a string")?;
    let description = fields.get("description").map(Node::string);
    let description = description.map(|text| text.ok_or("its `description` is not a string"));
    Ok(Some((name.to_owned(), description.transpose()?.map(str::to_owned))))
}

fn parse(header: &str) -> Option<Node> {
    Some(yaml::parse(header, 1).ok().filter(|parsed| parsed.repeated_key.is_none())?.root)
}

fn with_prose_quoted(header: &str) -> String {
    let mend = |line: &str| {
        let (key, value) =
            line.split_once(':').map(|(key, value)| (key.trim_end(), value.trim()))?;
        let is_key = !key.is_empty() && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        (is_key && value.contains(':') && !value.starts_with(['"', '\'']))
            .then(|| format!("{key}: |-\n  {value}"))
    };
    header.lines().map(|line| mend(line).unwrap_or_else(|| line.to_owned()) + "\n").collect()
}
