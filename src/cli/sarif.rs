//! A check's report as SARIF 2.1.0, for GitHub code scanning.

use super::check_result::{CheckResult, Failure};
use super::sarif_rules::{self, Explanation};
use crate::files::paths::parent;
use crate::files::{Tree, portable_text, text_path};
use crate::model::{Finding, Severity};
use crate::resolver::lock::lock_file;
use crate::resolver::{Discovery, Item};
use crate::text::{Line, count};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde::Serialize;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub const NEW_EFFECT: &str = "new-effect";
/// GitHub refuses a run with more than 25,000, and one more says how many were left out.
const MOST_RESULTS: usize = 24_998;
const ESCAPED_IN_URI: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// The gravest sorts first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Error,
    Warning,
    Note,
}

struct Alert {
    rule: String,
    level: Level,
    path: PathBuf,
    line: usize,
    message: String,
}

pub struct Log<'a> {
    discovery: &'a Discovery,
    rules: BTreeMap<String, Explanation>,
    alerts: Vec<Alert>,
}

/// A check against the user's decisions or the lock.
pub fn log(result: &CheckResult) -> Value {
    let env = &result.discovery.env;
    let mut log = Log::new(&result.discovery);
    for failure in &result.failures {
        let file = match failure.item.as_deref().map(file_of) {
            Some(file) if file.starts_with(env.project()) => file,
            Some(_) => failure.path.clone(),
            // All that is left of it is its entry in the lock.
            None => lock_file(env),
        };
        log.add_failure(failure, Level::Error, &file, 1);
        if let Some(item) = &failure.item {
            item.findings().iter().for_each(|finding| log.add_finding(item, finding));
        }
    }
    log.finish()
}

/// A file that stands for the item, since a folder cannot be annotated.
pub fn file_of(item: &Item) -> PathBuf {
    let is_a_folder = item.found.subject.as_ref().is_some_and(|subject| !subject.has_main_file());
    match item.entries().iter().find(|entry| entry.is_in_digest()) {
        Some(first) if is_a_folder => item.found.locate(&first.path),
        _ => item.found.file().to_owned(),
    }
}

impl<'a> Log<'a> {
    pub fn new(discovery: &'a Discovery) -> Self {
        Self { discovery, rules: BTreeMap::new(), alerts: Vec::new() }
    }

    pub fn add(&mut self, rule: &str, level: Level, path: &Path, line: usize, message: &str) {
        self.rules.entry(rule.to_owned()).or_insert_with(|| sarif_rules::of_check(rule));
        let (rule, path, message) = (rule.to_owned(), path.to_owned(), inert(message));
        self.alerts.push(Alert { rule, level, path, line, message });
    }

    pub fn add_failure(&mut self, failure: &Failure, level: Level, path: &Path, line: usize) {
        let Failure { state, name, message, next, .. } = failure;
        let message = format!("{name} {message}. Next: {next}");
        self.add(&format!("skill-{state}"), level, path, line, &message);
    }

    pub fn add_finding(&mut self, item: &Item, finding: &Finding) {
        let level = match finding.severity {
            Severity::High => Level::Error,
            Severity::Medium => Level::Warning,
            Severity::Note => Level::Note,
        };
        let root = self.discovery.env.project();
        let mut path = item.found.locate(&finding.file);
        if !path.starts_with(root) && !finding.file.starts_with('/') {
            path = file_of(item);
            if !path.starts_with(root) {
                path = item.found.first_verdict().path.clone().unwrap_or(path);
            }
        }
        self.rules.insert(finding.rule.to_string(), sarif_rules::of_finding(finding.rule));
        self.add(finding.rule.as_str(), level, &path, finding.line, &finding.message);
    }

    pub fn finish(mut self) -> Value {
        let (root, tree) = (self.discovery.env.project(), self.discovery.tree());
        for problem in &self.discovery.problems {
            self.add("unreadable-input", Level::Error, &problem.path, 1, &problem.message);
        }
        self.alerts.sort_by_key(|alert| alert.level);
        if let Some(first) = self.alerts.get(MOST_RESULTS) {
            let (path, line) = (first.path.clone(), first.line);
            let more = count(self.alerts.len() - MOST_RESULTS, "more result");
            self.alerts.truncate(MOST_RESULTS);
            let message = format!("{more} did not fit, none graver than those listed.");
            self.add("results-left-out", Level::Note, &path, line, &message);
        }
        let result = |Alert { rule, level, path, line, message }: &Alert| {
            let file = artifact(root, &as_git_tracks_it(&tree, root, path));
            let location = json!({"physicalLocation": {"artifactLocation": file, "region": {"startLine": line}}});
            json!({"ruleId": rule, "level": level, "message": {"text": message}, "locations": [location]})
        };
        let describe = |(id, Explanation { meaning, help }): (&String, &Explanation)| {
            json!({
                "id": id,
                "name": id,
                "shortDescription": {"text": id.replace('-', " ")},
                "fullDescription": {"text": meaning},
                "help": {"text": help},
            })
        };
        let rules: Vec<Value> = self.rules.iter().map(describe).collect();
        let results: Vec<Value> = self.alerts.iter().map(result).collect();
        let driver =
            json!({"name": "skillvet", "version": env!("CARGO_PKG_VERSION"), "rules": rules});
        json!({
            "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
            "version": "2.1.0",
            "runs": [{"tool": {"driver": driver}, "results": results}],
        })
    }
}

/// Git knows no path through a link. Where a link leaves the project, it knows only the link.
fn as_git_tracks_it(tree: &Tree, root: &Path, path: &Path) -> PathBuf {
    if let Ok(real) = tree.real(path)
        && real.starts_with(root)
        && !tree.is_folder(&real)
    {
        return real;
    }
    let in_real_folder = |path: &Path| Some(tree.real(parent(path)).ok()?.join(path.file_name()?));
    let links = path.ancestors().filter(|above| tree.is_link(above));
    let link = links.filter_map(in_real_folder).find(|link| link.starts_with(root));
    link.unwrap_or_else(|| path.to_owned())
}

fn artifact(root: &Path, path: &Path) -> Value {
    let encoded = |path: &Path| {
        let portable = text_path(&portable_text(path));
        percent_encode(portable.as_os_str().as_encoded_bytes(), ESCAPED_IN_URI).to_string()
    };
    let Ok(inside) = path.strip_prefix(root) else {
        return json!({"uri": format!("file:///{}", encoded(path).trim_start_matches('/'))});
    };
    let uri = if path == root { ".".into() } else { encoded(inside) };
    json!({"uri": uri, "uriBaseId": "%SRCROOT%"})
}

/// In SARIF's plain text, brackets make links and braces make placeholders.
fn inert(message: &str) -> String {
    let visible = Line::plain(message).to_string().replace('\\', "\\\\");
    visible.replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}")
}
