//! A check's report as SARIF 2.1.0, for GitHub code scanning.

use super::check_result::CheckResult;
use crate::model::Severity;
use crate::platform::{portable_text, text_path};
use crate::text::Line;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::path::Path;

const ESCAPED_IN_URI: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub fn log(result: &CheckResult) -> Value {
    let root = result.discovery.env.project();
    let mut rules = BTreeSet::new();
    let mut results = Vec::new();
    let mut add = |rule: String, level: &str, path: &Path, line: usize, message: String| {
        let location = json!({"physicalLocation": {"artifactLocation": artifact(root, path), "region": {"startLine": line}}});
        results.push(json!({"ruleId": rule, "level": level, "message": {"text": inert(&message)}, "locations": [location]}));
        rules.insert(rule);
    };
    for failure in &result.failures {
        // An annotation needs the file that git tracks, not a path through a link.
        let file = failure
            .item
            .as_ref()
            .map(|item| item.file())
            .filter(|file| file.starts_with(root))
            .unwrap_or(&failure.path);
        add(
            format!("skill-{}", failure.state),
            "error",
            file,
            1,
            format!("{} {}. Next: {}", failure.name, failure.message, failure.next),
        );
        for finding in failure.item.iter().flat_map(|item| item.findings()) {
            let level = match finding.severity {
                Severity::High => "error",
                Severity::Medium => "warning",
                Severity::Note => "note",
            };
            let path =
                failure.item.as_ref().map(|item| item.locate(&finding.file)).unwrap_or_default();
            let path = if path.starts_with(root) || finding.file.starts_with('/') {
                path
            } else {
                file.to_owned()
            };
            add(finding.rule.to_string(), level, &path, finding.line, finding.message.clone());
        }
    }
    for problem in &result.discovery.problems {
        add("unreadable-input".into(), "error", &problem.path, 1, problem.message.clone());
    }
    let describe = |id: &String| json!({"id": id, "name": id, "shortDescription": {"text": id.replace('-', " ")}});
    let driver = json!({"name": "skillvet", "version": env!("CARGO_PKG_VERSION"), "rules": rules.iter().map(describe).collect::<Vec<_>>()});
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "results": results}],
    })
}

fn artifact(root: &Path, path: &Path) -> Value {
    let encoded = |path: &Path| {
        percent_encode(
            text_path(&portable_text(path)).as_os_str().as_encoded_bytes(),
            ESCAPED_IN_URI,
        )
        .to_string()
    };
    match path.strip_prefix(root) {
        Ok(inside) if inside.as_os_str().is_empty() => {
            json!({"uri": ".", "uriBaseId": "%SRCROOT%"})
        }
        Ok(inside) => json!({"uri": encoded(inside), "uriBaseId": "%SRCROOT%"}),
        Err(_) => json!({"uri": format!("file:///{}", encoded(path).trim_start_matches('/'))}),
    }
}

/// In SARIF's plain text, brackets make links and braces make placeholders.
fn inert(message: &str) -> String {
    let visible = Line::plain(message).to_string();
    visible
        .replace('\\', "\\\\")
        .replace('[', "\\[")
        .replace(']', "\\]")
        .replace('{', "{{")
        .replace('}', "}}")
}
