//! The JSON form of items and problems. Fields may be added, never removed or retyped.

use super::check_result::Failure;
use crate::content::Effect;
use crate::content::findings::powers;
use crate::files::path_text;
use crate::hosts::origin::OriginClaim;
use crate::hosts::{LedgerHash, Verdict};
use crate::model::{EffectKind, Finding, Kind, Problem, Scope, Status, Trust, When};
use crate::resolver::{Change, Counting, Discovery, Item};
use crate::text::mask;
use serde::Serialize;
use std::borrow::Cow;

pub const SCHEMA: u32 = 1;

/// One host's view of one skill.
#[derive(Serialize)]
pub struct SkillJson<'a> {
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
    effects: Vec<EffectJson<'a>>,
    unread: bool,
}

/// An item that is no skill, with every host's view of it.
#[derive(Serialize)]
pub struct OtherJson<'a> {
    kind: Kind,
    name: &'a str,
    path: String,
    scope: Scope,
    hosts: Vec<HostJson<'a>>,
    trust: Trust,
    unread: bool,
    needs_review: bool,
    review_reason: &'static str,
    digest: Option<&'a str>,
    files: Vec<String>,
    effects: Vec<EffectJson<'a>>,
    findings: &'a [Finding],
    not_followed: &'a [String],
}

#[derive(Serialize)]
struct HostJson<'a> {
    host: Option<&'a str>,
    status: Status,
    reason: &'a str,
    path: Option<String>,
    caveats: &'a [String],
}

#[derive(Serialize)]
pub struct EffectJson<'a> {
    effect: EffectKind,
    when: When,
    what: &'a str,
    label: String,
    file: String,
    line: usize,
}

impl<'a> EffectJson<'a> {
    pub fn new(item: &Item, effect: &'a Effect) -> Self {
        let Effect { kind, when, what, origin, line, .. } = effect;
        Self {
            effect: *kind,
            when: *when,
            what,
            label: origin.to_string(),
            line: *line,
            file: path_text(item.found.locate(&effect.file)),
        }
    }
}

fn effects_of(item: &Item) -> Vec<EffectJson<'_>> {
    item.report.effects.iter().map(|effect| EffectJson::new(item, effect)).collect()
}

impl<'a> OtherJson<'a> {
    pub fn new(item: &'a Item) -> Self {
        let describe = |verdict: &'a Verdict| HostJson {
            host: verdict.host,
            status: verdict.status,
            reason: &verdict.reason,
            path: verdict.path.as_ref().map(path_text),
            caveats: &verdict.caveats,
        };
        let read = item.entries().iter().filter(|entry| entry.sha256.is_some());
        Self {
            kind: item.kind(),
            name: item.name(),
            path: path_text(item.found.file()),
            scope: item.found.scope(),
            hosts: item.found.verdicts.iter().map(describe).collect(),
            trust: item.trust,
            unread: item.is_unread,
            needs_review: item.needs_review(),
            review_reason: item.ruling(Counting::Usual).reason(),
            digest: item.digest(),
            files: read.map(|entry| path_text(item.found.locate(&entry.path))).collect(),
            effects: effects_of(item),
            findings: item.findings(),
            not_followed: &item.found.definition().not_followed,
        }
    }
}

impl<'a> SkillJson<'a> {
    /// For one that fails a check. Reports end up in public, so they hold nothing of a private file.
    pub fn in_a_report(item: &'a Item, verdict: &'a Verdict) -> Self {
        let entry = Self::new(item, verdict);
        let description = if verdict.is_private { "".into() } else { entry.description };
        Self { needs_review: true, description, ..entry }
    }

    pub fn new(item: &'a Item, verdict: &'a Verdict) -> Self {
        Self {
            host: verdict.host,
            name: &verdict.name,
            description: mask(&verdict.description),
            path: verdict.path.as_ref().map(path_text),
            scope: verdict.scope(),
            source: path_text(&verdict.source.folder),
            status: verdict.status,
            reason: &verdict.reason,
            caveats: &verdict.caveats,
            shadowed_by: verdict
                .shadowed_by
                .as_ref()
                .map(|winner| winner.path.as_ref().map_or("builtin".into(), path_text)),
            trust: item.trust,
            needs_review: item.needs_review(),
            review_reason: item.ruling(Counting::Usual).reason(),
            digest: item.digest(),
            ledger: verdict.ledger.as_deref(),
            findings: item.findings(),
            powers: powers::of(&item.report.effects).into_iter().map(|power| power.text).collect(),
            origin_claims: &item.found.claims,
            effects: effects_of(item),
            unread: item.is_unread,
        }
    }
}

#[derive(Serialize)]
pub struct ProblemJson<'a> {
    path: String,
    message: &'a str,
}

pub fn problems(problems: &[Problem]) -> Vec<ProblemJson<'_>> {
    problems
        .iter()
        .map(|problem| ProblemJson { path: path_text(&problem.path), message: &problem.message })
        .collect()
}

/// What any check prints.
#[derive(Serialize)]
pub struct CheckJson<'a> {
    pub schema: u32,
    pub ok: bool,
    pub items: Vec<FailureJson<'a>>,
    pub skills: Vec<SkillJson<'a>>,
    pub others: Vec<OtherJson<'a>>,
    pub problems: Vec<ProblemJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base: Option<serde_json::Value>,
}

impl<'a> CheckJson<'a> {
    pub fn new(
        discovery: &'a Discovery,
        items: Vec<FailureJson<'a>>,
        failing: impl Iterator<Item = &'a Item>,
    ) -> Self {
        let (skills, others): (Vec<_>, Vec<_>) = failing.partition(|item| item.found.is_a_skill());
        let entries = |item: &'a Item| {
            item.found.verdicts.iter().map(move |verdict| SkillJson::in_a_report(item, verdict))
        };
        Self {
            schema: SCHEMA,
            ok: items.is_empty() && discovery.problems.is_empty(),
            items,
            skills: skills.into_iter().flat_map(entries).collect(),
            others: others.into_iter().map(OtherJson::new).collect(),
            problems: problems(&discovery.problems),
            base: None,
        }
    }
}

#[derive(Serialize)]
pub struct FailureJson<'a> {
    state: &'static str,
    name: String,
    path: String,
    message: String,
    next: String,
    #[serde(flatten)]
    change: Option<ChangeJson<'a>>,
}

impl<'a> FailureJson<'a> {
    pub fn new(failure: &Failure, change: Option<ChangeJson<'a>>) -> Self {
        let Failure { state, name, path, message, next, .. } = failure.clone();
        Self { state, name, path: path_text(path), message, next, change }
    }
}

/// What `--base` adds to each item.
#[derive(Serialize)]
pub struct ChangeJson<'a> {
    kind: Kind,
    fails: bool,
    files: Vec<String>,
    new_effects: Vec<EffectJson<'a>>,
    removed_effects: Vec<EffectJson<'a>>,
    new_findings: &'a [Finding],
}

impl<'a> ChangeJson<'a> {
    pub fn new(Change { item, files, new, .. }: &'a Change, fails: bool) -> Self {
        Self {
            kind: item.kind(),
            fails,
            files: files.iter().map(path_text).collect(),
            new_effects: new.effects.iter().map(|new| EffectJson::new(item, &new.effect)).collect(),
            removed_effects: new
                .removed_effects
                .iter()
                .map(|gone| EffectJson::new(item, gone))
                .collect(),
            new_findings: &new.findings,
        }
    }
}
