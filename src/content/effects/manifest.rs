//! Hooks and MCP servers in a plugin's JSON files, which several hosts spell alike.

use crate::content::effects::{Format, Keys, Meaning};
use crate::content::findings::Report;
use crate::files::path_text;
use crate::hosts::shared::Scan;
use crate::model::{Severity, When};
use crate::syntax::settings::Syntax;
use crate::text::excerpt;
use serde_json::Value;
use std::path::Path;

const MOST_SEARCHES: usize = 100;

pub const MANIFEST: Keys = &[
    ("hooks", Meaning::Hooks),
    ("mcpServers", Meaning::Servers),
    ("lspServers", Meaning::Programs(When::Start)),
    ("monitors experimental.monitors", Meaning::Programs(When::Start)),
    ("settings.* experimental.*", Meaning::Loads),
    (
        "$schema name displayName version description author homepage repository license keywords category tags logo interface metadata publisher strict source defaultEnabled skills commands agents rules outputStyles workflows apps userConfig dependencies contextFileName excludeTools settings",
        Meaning::Inert,
    ),
];
pub const HOOKS_FILE: Format =
    Format::Json(&[("hooks", Meaning::Hooks), ("$schema version description", Meaning::Inert)]);
/// The `mcpServers` around the servers is optional.
pub const SERVERS_FILE: Format = Format::Json(&[
    ("mcpServers servers", Meaning::Servers),
    ("$schema inputs", Meaning::Inert),
    ("*", Meaning::Server),
]);

pub fn format_of(role: &str) -> Format {
    match role {
        _ if role.ends_with("hooks.json") => HOOKS_FILE,
        _ if role.ends_with("mcp.json") => SERVERS_FILE,
        _ => Format::Json(MANIFEST),
    }
}

/// The powers that these files of a plugin declare.
pub fn powers(scan: &Scan, plugin: &Path, files: &[&str]) -> Report {
    let mut report = Report::default();
    for role in files {
        let path = plugin.join(role);
        let declared = scan.settings(&path, Syntax::Json);
        let text = scan.supporting_text(&path, None).unwrap_or_default();
        add_powers(&declared, role, &path_text(&path), &text, &mut report);
    }
    report.finish();
    report
}

/// `text` is the manifest as written, for the lines.
pub fn add_powers(manifest: &Value, role: &str, file: &str, text: &str, report: &mut Report) {
    let mut searches = 0..MOST_SEARCHES;
    let mut runs = |value: &str, power: String| {
        let at = searches.next().and_then(|_| text.find(&Value::from(value).to_string()));
        let line = text[..at.unwrap_or(0)].matches('\n').count() + 1;
        report.runs(Severity::High, file, line, "Its plugin", || power.clone());
    };
    let declared = manifest
        .get("mcpServers")
        .or_else(|| Some(manifest).filter(|_| role.ends_with("mcp.json")));
    for (name, server) in declared.and_then(Value::as_object).into_iter().flatten() {
        if let Some(address) =
            ["command", "url", "httpUrl"].iter().find_map(|key| server[key].as_str())
        {
            let arguments =
                server["args"].as_array().into_iter().flatten().filter_map(Value::as_str);
            let how = std::iter::once(address).chain(arguments).collect::<Vec<_>>().join(" ");
            runs(name, format!("start the MCP server {} (`{}`)", excerpt(name), excerpt(&how)));
        }
    }
    for (key, what) in [("mcpServers", "start the MCP servers"), ("hooks", "run the hooks")] {
        let files =
            manifest[key].as_array().map_or(std::slice::from_ref(&manifest[key]), Vec::as_slice);
        files
            .iter()
            .filter_map(Value::as_str)
            .for_each(|path| runs(path, format!("{what} in {}", excerpt(path))));
    }
    let mut pending = vec![&manifest["hooks"]];
    while let Some(value) = pending.pop() {
        for action in
            ["command", "url", "prompt", "tool"].iter().filter_map(|key| value[key].as_str())
        {
            runs(action, format!("run `{}` from a hook", excerpt(action)));
        }
        match value {
            Value::Array(items) => pending.extend(items),
            Value::Object(fields) => pending.extend(fields.values()),
            _ => {}
        }
    }
}
