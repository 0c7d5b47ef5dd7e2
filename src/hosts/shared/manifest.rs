//! Hooks and MCP servers in a plugin's JSON files, which several hosts spell alike.

use super::Scan;
use super::settings::Syntax;
use crate::findings::Report;
use crate::model::Severity;
use crate::platform::path_text;
use crate::text::excerpt;
use serde_json::Value;
use std::path::Path;

/// The powers that these files of a plugin declare.
pub fn powers(scan: &Scan, plugin: &Path, files: &[&str]) -> Report {
    let mut report = Report::default();
    for path in files.iter().map(|file| plugin.join(file)) {
        add_powers(&scan.settings(&path, Syntax::Json), &path_text(&path), &mut report);
    }
    report.finish();
    report
}

pub fn add_powers(manifest: &Value, file: &str, report: &mut Report) {
    let mut runs =
        |power: String| report.runs(Severity::High, file, 1, "Its plugin", || power.clone());
    let declared = manifest
        .get("mcpServers")
        .or_else(|| Some(manifest).filter(|_| file.ends_with("mcp.json")));
    for (name, server) in declared.and_then(Value::as_object).into_iter().flatten() {
        if let Some(address) =
            ["command", "url", "httpUrl"].iter().find_map(|key| server[key].as_str())
        {
            let arguments =
                server["args"].as_array().into_iter().flatten().filter_map(Value::as_str);
            let how = std::iter::once(address).chain(arguments).collect::<Vec<_>>().join(" ");
            runs(format!("start the MCP server {} (`{}`)", excerpt(name), excerpt(&how)));
        }
    }
    for (key, what) in [("mcpServers", "start the MCP servers"), ("hooks", "run the hooks")] {
        let files =
            manifest[key].as_array().map_or(std::slice::from_ref(&manifest[key]), Vec::as_slice);
        files
            .iter()
            .filter_map(Value::as_str)
            .for_each(|path| runs(format!("{what} in {}", excerpt(path))));
    }
    let mut pending = vec![&manifest["hooks"]];
    while let Some(value) = pending.pop() {
        match (value["command"].as_str().or(value["url"].as_str()), value) {
            (Some(command), _) => runs(format!("run `{}` from a hook", excerpt(command))),
            (_, Value::Array(items)) => pending.extend(items),
            (_, Value::Object(fields)) => pending.extend(fields.values()),
            _ => {}
        }
    }
}
