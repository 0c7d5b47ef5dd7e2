//! The JSON forms. Fields may be added, never removed or retyped.

use super::check_result::{Against, CheckResult, Notice};
use crate::content::Effect;
use crate::content::findings::powers;
use crate::files::path_text;
use crate::hosts::origin::OriginClaim;
use crate::hosts::{LedgerHash, Verdict};
use crate::model::{Finding, Problem, Scope, Status, Trust};
use crate::resolver::{Catalog, Change, Counting, Discovery, Item};
use crate::text::mask;
use serde::Serialize;
use serde_json::{Value, json};
use std::borrow::Cow;

const SCHEMA: u32 = 1;

/// What `list` and every check print.
#[derive(Default, Serialize)]
pub struct Document<'a> {
    schema: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    ok: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    items: Option<Vec<Value>>,
    skills: Vec<SkillJson<'a>>,
    #[serde(rename = "others")]
    all_but_skills: Vec<Value>,
    problems: Vec<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    notes: Option<Vec<Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    base: Option<Value>,
}

impl<'a> Document<'a> {
    fn new(discovery: &Discovery, items: &mut dyn Iterator<Item = &'a Item>) -> Self {
        let problems = discovery.problems.iter().map(problem).collect();
        let mut document = Self { schema: SCHEMA, problems, ..Self::default() };
        for item in items {
            if item.found.is_a_skill() {
                document.skills.extend(item.verdicts().iter().map(|verdict| skill(item, verdict)));
            } else {
                document.all_but_skills.push(with_every_host(item));
            }
        }
        document
    }

    pub fn of_list(catalog: &'a Catalog) -> Self {
        let notes = Some(catalog.discovery.notes.iter().map(problem).collect());
        Self { notes, ..Self::new(&catalog.discovery, &mut catalog.items()) }
    }

    pub fn of_check(result: &'a CheckResult) -> Self {
        let mut document = Self::new(&result.discovery, &mut result.items());
        for skill in &mut document.skills {
            skill.needs_review = true;
            // Reports end up in public, so they hold nothing of a private file.
            if skill.is_private {
                skill.description = "".into();
            }
        }
        if let Against::Base(base, _) = &result.against {
            document.base = Some(super::base::as_json(base));
        }
        let items = Some(result.notices.iter().map(notice).collect());
        Self { ok: Some(result.passes()), items, ..document }
    }
}

/// One host's view of one skill. There can be so many that each borrows its text.
#[derive(Serialize)]
struct SkillJson<'a> {
    host: Option<&'a str>,
    name: &'a str,
    description: Cow<'a, str>,
    path: Option<String>,
    scope: Scope,
    source: String,
    status: Status,
    reason: &'a str,
    caveats: &'a [String],
    shadowed_by: Option<String>,
    trust: Trust,
    needs_review: bool,
    review_reason: &'static str,
    digest: Option<&'a str>,
    ledger: Option<&'a LedgerHash>,
    findings: &'a [Finding],
    powers: Vec<String>,
    origin_claims: &'a [OriginClaim],
    effects: Vec<Value>,
    not_followed: &'a [String],
    unread: bool,
    #[serde(skip)]
    is_private: bool,
}

fn skill<'a>(item: &'a Item, verdict: &'a Verdict) -> SkillJson<'a> {
    let winner = verdict.shadowed_by.as_ref();
    SkillJson {
        host: verdict.host,
        name: &verdict.name,
        description: mask(&verdict.description),
        path: verdict.path.as_ref().map(path_text),
        scope: verdict.scope(),
        source: path_text(&verdict.source.folder),
        status: verdict.status,
        reason: &verdict.reason,
        caveats: &verdict.caveats,
        shadowed_by: winner.map(|winner| winner.path.as_ref().map_or("builtin".into(), path_text)),
        trust: item.trust,
        needs_review: item.needs_review(),
        review_reason: item.ruling(Counting::Usual).reason(),
        digest: item.digest(),
        ledger: verdict.ledger.as_deref(),
        findings: item.findings(),
        powers: powers::of(&item.report.effects).into_iter().map(|power| power.text).collect(),
        origin_claims: &item.found.claims,
        effects: effects(item, item.report.effects.iter()),
        not_followed: &item.found.definition().not_followed,
        unread: item.is_unread,
        is_private: verdict.is_private,
    }
}

/// The form of an item that is no skill.
fn with_every_host(item: &Item) -> Value {
    let view = |Verdict { host, status, reason, path, caveats, .. }: &Verdict| {
        let path = path.as_ref().map(path_text);
        json!({"host": host, "status": status, "reason": reason, "path": path, "caveats": caveats})
    };
    let read = item.entries().iter().filter(|entry| entry.sha256.is_some());
    json!({
        "kind": item.kind(),
        "name": item.name(),
        "path": path_text(item.found.file()),
        "scope": item.found.scope(),
        "hosts": Vec::from_iter(item.verdicts().iter().map(view)),
        "trust": item.trust,
        "unread": item.is_unread,
        "needs_review": item.needs_review(),
        "review_reason": item.ruling(Counting::Usual).reason(),
        "digest": item.digest(),
        "files": Vec::from_iter(read.map(|entry| path_text(item.found.locate(&entry.path)))),
        "effects": effects(item, item.report.effects.iter()),
        "findings": item.findings(),
        "not_followed": item.found.definition().not_followed,
    })
}

fn effects<'a>(item: &Item, effects: impl Iterator<Item = &'a Effect>) -> Vec<Value> {
    let describe =
        |effect @ Effect { kind, when, what, origin, file, line, reach, .. }: &Effect| {
            let reach =
                Vec::from_iter(reach.iter().map(|it| path_text(item.found.locate(&it.path))));
            let (label, file) = (origin.to_string(), path_text(item.found.locate(file)));
            json!({
                "id": item.found.id_of(&effect.name()),
                "effect": kind,
                "when": when,
                "what": what,
                "label": label,
                "file": file,
                "line": line,
                "reach": reach,
                "refused": item.found.is_refused(effect),
                "off_for": item.found.off_for(effect),
            })
        };
    effects.map(describe).collect()
}

fn problem(problem: &Problem) -> Value {
    json!({"path": path_text(&problem.path), "message": problem.message})
}

fn notice(Notice { state, name, path, message, next, change, fails, .. }: &Notice) -> Value {
    let path = path_text(path);
    let mut entry =
        json!({"state": state, "name": name, "path": path, "message": message, "next": next});
    if let Some(Change { item, files, new, .. }) = change {
        entry["kind"] = json!(item.kind());
        entry["fails"] = json!(fails);
        entry["files"] = files.iter().map(path_text).collect();
        entry["new_effects"] = effects(item, new.effects.iter().map(|new| &new.effect)).into();
        entry["removed_effects"] = effects(item, new.removed_effects.iter()).into();
        entry["new_findings"] = json!(new.findings);
    }
    entry
}
