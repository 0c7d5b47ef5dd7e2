//! The JSON form of items and problems. Fields may be added, never removed or retyped.

use crate::content::effects::Effect;
use crate::content::findings::powers;
use crate::files::path_text;
use crate::hosts::origin::OriginClaim;
use crate::hosts::{LedgerHash, Verdict};
use crate::model::{EffectKind, Finding, Kind, Problem, Scope, Status, Trust, When};
use crate::resolver::Item;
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
            file: path_text(item.locate(&effect.file)),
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
            path: path_text(item.file()),
            scope: item.scope(),
            hosts: item.verdicts.iter().map(describe).collect(),
            trust: item.trust,
            unread: item.is_unread,
            needs_review: item.needs_review(),
            digest: item.digest(),
            files: read.map(|entry| path_text(item.locate(&entry.path))).collect(),
            effects: effects_of(item),
            findings: item.findings(),
            not_followed: &item.not_followed,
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
            digest: item.digest(),
            ledger: verdict.ledger.as_deref(),
            findings: item.findings(),
            powers: powers::of(&item.report.effects).into_iter().map(|power| power.text).collect(),
            origin_claims: &item.claims,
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
