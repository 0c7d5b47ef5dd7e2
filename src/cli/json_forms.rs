//! The JSON form of skills and problems. Fields may be added, never removed or retyped.

use crate::hosts::origin::OriginClaim;
use crate::hosts::shared::{LedgerHash, Verdict};
use crate::model::{Finding, Problem, Scope, Status, Trust};
use crate::platform::path_text;
use crate::resolver::Item;
use serde::Serialize;

pub const SCHEMA: u32 = 1;

/// One host's view of one skill.
#[derive(Serialize)]
pub struct SkillJson<'a> {
    host: Option<&'a str>,
    name: &'a str,
    description: &'a str,
    path: Option<String>,
    scope: Scope,
    source: String,
    status: Status,
    reason: &'a str,
    caveats: &'a [String],
    shadowed_by: Option<String>,
    trust: Trust,
    pub needs_review: bool,
    digest: Option<&'a str>,
    ledger: Option<&'a LedgerHash>,
    findings: &'a [Finding],
    powers: Vec<&'a str>,
    origin_claims: &'a [OriginClaim],
}

impl<'a> SkillJson<'a> {
    pub fn new(item: &'a Item, verdict: &'a Verdict) -> Self {
        Self {
            host: verdict.host,
            name: &verdict.name,
            description: &verdict.description,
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
            ledger: verdict.ledger.as_ref(),
            findings: item.findings(),
            powers: item.report.powers.iter().map(|power| power.text.as_str()).collect(),
            origin_claims: &item.claims,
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
