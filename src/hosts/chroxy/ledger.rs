//! `skills-trust.json`: Chroxy's hashes and community grants, in versions 1 and 2.

use super::{config, header};
use crate::files::platform::fold_case;
use crate::files::{Env, IGNORES_CASE, file_names, sha256};
use crate::hosts::{Off, Scan, Verdict};
use crate::syntax::{Edit, FileEdits, Syntax, settings};
use anyhow::{Context, Result, bail};
use serde_json::{Value, json};
use std::path::PathBuf;

const GRANTS: &str = "communityTrust";

pub enum Decision<'a> {
    /// Each with the bytes of the main file that was approved.
    Approve(Vec<(&'a Verdict, &'a [u8])>),
    ApproveAuthor(&'a str),
    Reject(Vec<&'a Verdict>),
}

/// Always in the shape of version 2.
pub struct Ledger(Value);

fn path(env: &Env) -> PathBuf {
    config::folder(env).join("skills-trust.json")
}

/// The real path that Chroxy will load the skill from, also while it is renamed off.
fn key_of(verdict: &Verdict) -> String {
    let is_itself_renamed = verdict.off == Some(Off::Renamed)
        && (verdict.entry == verdict.file || verdict.leads_to_renamed_file);
    let enabled =
        is_itself_renamed.then(|| file_names::with_name(&verdict.file, file_names::enabled));
    enabled.as_ref().unwrap_or(&verdict.file).to_string_lossy().into_owned()
}

/// Chroxy hashes the decoded body, so frontmatter can change unnoticed.
pub fn hash_of(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(bytes);
    sha256(text[header::read(&text).body..].as_bytes())
}

fn is_record(record: &Value) -> bool {
    let is_hash = |hash: &str| {
        hash.len() == 64 && hash.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
    };
    record["sha256"].as_str().is_some_and(is_hash) && record["firstSeen"].is_string()
}

impl Ledger {
    /// Chroxy reads a broken ledger as empty, so verdicts do too; the problem is reported.
    pub fn read(scan: &Scan) -> Self {
        let path = path(scan.env);
        Self::upgrade(scan.settings(&path, Syntax::Ledger)).unwrap_or_else(|error| {
            scan.problem(&path, format!("Could not be read: {error}."));
            Self(Value::Null)
        })
    }

    fn upgrade(stored: Value) -> Result<Self> {
        let mut ledger = match stored {
            Value::Object(fields) if fields.get("skills").is_some_and(Value::is_object) => {
                Value::Object(fields)
            }
            Value::Object(mut records) if records.is_empty() || records.values().any(is_record) => {
                let grants = records.shift_remove(GRANTS);
                json!({"skills": records, GRANTS: grants})
            }
            Value::Null => json!({"skills": {}}),
            _ => bail!("it is neither version 1 nor version 2 of Chroxy's ledger"),
        };
        if ledger[GRANTS].is_null() {
            ledger[GRANTS] = json!({"by-author": {}, "by-path": {}});
        }
        Ok(Self(ledger))
    }

    pub fn record(&self, verdict: &Verdict) -> Option<&Value> {
        let (records, key) = (self.0["skills"].as_object()?, fold_case(key_of(verdict)));
        let is_it = |other: &String| IGNORES_CASE && fold_case(other.clone()) == key;
        let in_other_case = || Some(records.iter().find(|(other, _)| is_it(other))?.1);
        records.get(&key).or_else(in_other_case).filter(|record| is_record(record))
    }

    fn has_grant(&self, kind: &str, key: &str) -> bool {
        self.0[GRANTS][kind][key]["grantedAt"].is_string()
    }

    pub fn grants(&self, verdict: &Verdict, author: &str) -> bool {
        self.has_grant("by-author", author) || self.has_grant("by-path", &key_of(verdict))
    }

    fn grant(&self, kind: &str, key: &str, grant: Value) -> Option<Edit> {
        Edit::set(&self.0, &[GRANTS, kind, key], Some(grant)).filter(|_| !self.has_grant(kind, key))
    }

    fn accept(&self, verdict: &Verdict, bytes: &[u8], now: &str) -> Option<Edit> {
        let hash = hash_of(bytes);
        let blank = || json!({"sha256": "", "firstSeen": now});
        let mut record = self.record(verdict).cloned().unwrap_or_else(blank);
        if record["sha256"] == hash {
            return None;
        }
        (record["sha256"], record["lastVerified"]) = (hash.into(), now.into());
        Edit::set(&self.0, &["skills", &fold_case(key_of(verdict))], Some(record))
    }
}

pub fn edits_for(scan: &Scan, decision: &Decision, now: &str) -> Result<Option<FileEdits>> {
    let file = path(scan.env);
    let open = || {
        let stored = settings::read(&scan.tree, &file, Syntax::Ledger);
        stored.and_then(Ledger::upgrade).with_context(|| settings::left_alone(&file))
    };
    let mut edits = Vec::new();
    match decision {
        Decision::ApproveAuthor(author) => {
            let grant = json!({"grantedAt": now, "grantedBy": "user"});
            edits.extend(open()?.grant("by-author", author, grant));
        }
        Decision::Approve(skills) if !skills.is_empty() => {
            let ledger = open()?;
            for (skill, bytes) in skills {
                edits.extend(ledger.accept(skill, bytes, now));
                if skill.author.is_some() {
                    edits.extend(ledger.grant(
                        "by-path",
                        &key_of(skill),
                        json!({"grantedAt": now}),
                    ));
                }
            }
        }
        Decision::Reject(skills) if skills.iter().any(|skill| skill.author.is_some()) => {
            let Ledger(ledger) = open()?;
            for skill in skills {
                edits.extend(Edit::set(&ledger, &[GRANTS, "by-path", &key_of(skill)], None));
            }
        }
        _ => return Ok(None),
    }
    Ok(Some(FileEdits { file, edits }))
}

/// Writes version 2 as Chroxy does, keeping every other record and field.
pub fn rewrite(text: Option<&str>, edits: &[Edit]) -> Result<String> {
    let Ledger(mut ledger) = Ledger::upgrade(settings::parse(text, Syntax::Ledger)?)?;
    for edit in edits {
        // Chroxy touches `lastVerified` by itself, which must not stand in the way of an undo.
        let current = edit.key.iter().fold(&ledger, |value, key| &value[key]);
        let has_the_hash =
            |record: &Value| is_record(record) && record["sha256"] == current["sha256"];
        if !edit.before.as_ref().is_some_and(has_the_hash) {
            edit.check(&ledger)?;
        }
        let (name, parents) = edit.key.split_last().context("an edit has no key")?;
        let mut holder = ledger.as_object_mut();
        for parent in parents {
            holder =
                holder.and_then(|holder| holder.entry(parent).or_insert(json!({})).as_object_mut());
        }
        let holder = holder.with_context(|| format!("`{}` is not an object", parents.join(".")))?;
        match &edit.after {
            Some(value) => holder.insert(name.clone(), value.clone()),
            None => holder.shift_remove(name),
        };
    }
    Ok(serde_json::to_string_pretty(&ledger)? + "\n")
}
