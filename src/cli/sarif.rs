//! A check's report as SARIF 2.1.0, for GitHub code scanning.

use super::args::FailOn;
use super::check_result::{Against, CheckResult, Notice, heading_of};
use super::sarif_rules::{self, Explanation};
use crate::content::Effect;
use crate::files::paths::parent;
use crate::files::{Tree, portable_text, sha256, text_path};
use crate::model::{Finding, Severity};
use crate::resolver::lock::lock_file;
use crate::resolver::{Change, Discovery, Item};
use crate::text::{Line, count};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde::Serialize;
use serde_json::{Value, json};
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

/// GitHub refuses a run with more than 25,000, and one more says how many were left out.
const MOST_RESULTS: usize = 24_998;
const ESCAPED_IN_URI: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// The gravest sorts first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
enum Level {
    Error,
    Warning,
    Note,
}

/// A file and a line.
type Place = (PathBuf, usize);

struct Alert {
    rule: String,
    level: Level,
    place: Place,
    message: String,
    /// What tells it from others of its rule in its file, whichever line it moves to.
    identity: String,
}

struct Log<'a> {
    discovery: &'a Discovery,
    rules: BTreeMap<String, Explanation>,
    alerts: Vec<Alert>,
}

pub fn of(result: &CheckResult) -> Value {
    let mut log = Log { discovery: &result.discovery, rules: BTreeMap::new(), alerts: Vec::new() };
    match result.against {
        Against::Base(_, fail_on) => {
            result.changes().for_each(|(notice, change)| log.add_change(notice, change, fail_on))
        }
        _ => result.notices.iter().for_each(|notice| log.add_item(notice)),
    }
    log.finish()
}

/// A file that stands for the item, since a folder cannot be annotated.
fn file_of(item: &Item) -> PathBuf {
    let is_a_folder = item.found.subject.as_ref().is_some_and(|subject| !subject.has_main_file());
    match item.entries().iter().find(|entry| entry.is_in_digest()) {
        Some(first) if is_a_folder => item.found.locate(&first.path),
        _ => item.found.file().to_owned(),
    }
}

impl Log<'_> {
    fn add_item(&mut self, notice: &Notice) {
        let env = &self.discovery.env;
        let file = match notice.item.as_deref().map(file_of) {
            Some(file) if file.starts_with(env.project()) => file,
            Some(_) => notice.path.clone(),
            // All that is left of it is its entry in the lock.
            None => lock_file(env),
        };
        self.add_notice(notice, (file, 1));
        if let Some(item) = &notice.item {
            item.findings().iter().for_each(|found| self.add_finding(item, found, found.line));
        }
    }

    /// GitHub shows a result only on a line that was added.
    fn add_change(&mut self, notice: &Notice, change: &Change, fail_on: FailOn) {
        // No file is left to point at, so it is worth a result only as the reason for failing.
        if change.is_a_removal() && !notice.fails {
            return;
        }
        let level = if fail_on == FailOn::High { Level::Warning } else { Level::Error };
        for new in &change.new.effects {
            let Effect { what, origin, .. } = &new.effect;
            let message = format!("{}: {what} ({origin} in {})", heading_of(new), notice.name);
            self.add(
                "new-effect",
                level,
                change.place_of(new),
                &message,
                format!("{} {origin} {what}", notice.name),
            );
        }
        for found in &change.new.findings {
            self.add_finding(&change.item, found, change.place(&found.file, found.line).1);
        }
        let in_file = |path: &str| Some(change.place(path, change.first_added_line(path)?));
        let added = change.diffs.iter().find_map(|diff| in_file(&diff.path));
        self.add_notice(notice, added.unwrap_or_else(|| (file_of(&change.item), 1)));
    }

    fn add(&mut self, rule: &str, level: Level, place: Place, message: &str, identity: String) {
        self.rules.entry(rule.into()).or_insert_with(|| sarif_rules::of_check(rule));
        self.alerts.push(Alert {
            rule: rule.into(),
            level,
            place,
            message: inert(message),
            identity,
        });
    }

    fn add_notice(&mut self, Notice { state, name, message, next, fails, .. }: &Notice, at: Place) {
        let level = if *fails { Level::Error } else { Level::Note };
        self.add(
            &format!("skill-{state}"),
            level,
            at,
            &format!("{name} {message}. Next: {next}"),
            name.clone(),
        );
    }

    fn add_finding(&mut self, item: &Item, finding: &Finding, line: usize) {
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
        // A message may name a line.
        let identity = finding.message.replace(|c: char| c.is_ascii_digit(), "");
        self.add(finding.rule.as_str(), level, (path, line), &finding.message, identity);
    }

    fn finish(mut self) -> Value {
        let (root, tree) = (self.discovery.env.project(), self.discovery.tree());
        for problem in &self.discovery.problems {
            self.add(
                "unreadable-input",
                Level::Error,
                (problem.path.clone(), 1),
                &problem.message,
                String::new(),
            );
        }
        self.alerts.sort_by_key(|alert| alert.level);
        let left_out = self.alerts.split_off(MOST_RESULTS.min(self.alerts.len()));
        if let Some(first) = left_out.first() {
            let more = count(left_out.len(), "more result");
            let message = format!("{more} did not fit, none graver than those listed.");
            self.add("results-left-out", Level::Note, first.place.clone(), &message, String::new());
        }
        let mut repeats: HashMap<String, usize> = HashMap::new();
        let result = |Alert { rule, level, place: (path, line), message, identity }: &Alert| {
            let file = artifact(root, &as_git_tracks_it(&tree, root, path));
            let hash = sha256(json!([rule, file["uri"], identity]).to_string().as_bytes());
            let repeat = repeats.entry(hash.clone()).and_modify(|seen| *seen += 1).or_insert(1);
            // GitHub reads no other key.
            let fingerprints =
                json!({"primaryLocationLineHash": format!("{}:{repeat}", &hash[..32])});
            let location = json!({"physicalLocation": {"artifactLocation": file, "region": {"startLine": line}}});
            json!({"ruleId": rule, "level": level, "message": {"text": message}, "locations": [location], "partialFingerprints": fingerprints})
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
