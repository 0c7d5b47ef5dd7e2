//! `check`: against the user's decisions, or with `--locked` against the project's lock.

use super::args::Format;
use super::check_result::{CheckResult, Failure};
use super::json_forms::{self, ProblemJson, SCHEMA, SkillJson};
use super::{FINE, Invocation, NEEDS_REVIEW, Output, sarif};
use crate::env::Env;
use crate::model::{Severity, Trust};
use crate::pages::{self, Page};
use crate::platform::{path_text, text_path};
use crate::resolver::lock::{self, Lock, Locked};
use crate::resolver::{Depth, Options, Skill, discover};
use crate::text::{Line, count, look};
use anyhow::{Context, Result};
use rayon::prelude::*;
use serde::Serialize;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

impl Invocation {
    pub(super) fn check(&mut self, all: bool, locked: bool, format: Format) -> Result<u8> {
        let result = if locked {
            self.against_lock()?
        } else {
            against_decisions(&self.env, &self.options, all, &self.flags)
        };
        match format {
            Format::Text => write_text(&mut self.out, &result)?,
            Format::Json => self.out.json(&as_json(&result))?,
            Format::Sarif => self.out.json(&sarif::log(&result))?,
        }
        Ok(if result.is_clean() { FINE } else { NEEDS_REVIEW })
    }

    fn against_lock(&self) -> Result<CheckResult> {
        let (root, flags) = (self.env.project(), &self.flags);
        let lock = Lock::read(&self.env)?.with_context(|| {
            format!("{} has no skillvet.lock; `skillvet lock` writes one", path_text(root))
        })?;
        let mut locked: BTreeMap<&str, &Locked> =
            lock.skills.iter().map(|skill| (&*skill.path, skill)).collect();
        let catalog = lock::project_catalog(&self.env)?;
        let tree = catalog.tree();
        let current: Vec<_> =
            catalog.skills.par_iter().map(|skill| Locked::of(&tree, root, skill)).collect();
        let mut differences = HashMap::new();
        for (skill, now) in catalog.skills().zip(current) {
            let earlier = lock::path_of(root, skill).and_then(|path| locked.remove(&*path));
            let difference = match (now, earlier) {
                (Err(error), _) => Some(("unreadable", format!("could not be checked: {error}"))),
                (Ok(_), None) => {
                    Some(("added", "was added since skillvet.lock was written".to_owned()))
                }
                (Ok(now), Some(earlier)) => now.changes_since(earlier).map(|files| {
                    ("changed", format!("changed since skillvet.lock was written: {files}"))
                }),
            };
            let counts = self.options.host.is_none()
                || skill
                    .verdicts
                    .iter()
                    .any(|verdict| verdict.host == self.options.host.as_deref());
            differences.extend(
                difference
                    .filter(|_| counts)
                    .map(|difference| (skill.file().to_owned(), difference)),
            );
        }
        let mut catalog = catalog.complete(
            |skill| if differences.contains_key(skill.file()) { Depth::Full } else { Depth::Skip },
            || {},
        );
        catalog.env = self.env.clone();
        let differing = catalog.skills.iter().filter_map(|skill| {
            let (state, message) = differences.remove(skill.file())?;
            Some(failure(
                skill,
                state,
                message,
                format!("skillvet show{flags} {} && skillvet lock{flags}", catalog.word_for(skill)),
            ))
        });
        let counts = |gone: &&Locked| {
            self.options.host.as_ref().is_none_or(|host| gone.could_be_read_by(host))
        };
        let removed = locked.into_values().filter(counts).map(|gone| Failure {
            state: "removed",
            name: gone.name.clone(),
            path: root.join(text_path(&gone.path)),
            message: "was removed since skillvet.lock was written".into(),
            next: format!("skillvet lock{flags}"),
            skill: None,
        });
        Ok(CheckResult { failures: differing.chain(removed).collect(), catalog })
    }
}

pub fn against_decisions(env: &Env, options: &Options, all: bool, flags: &str) -> CheckResult {
    let catalog = discover(env, options).complete(|_| Depth::Gate { all }, || {});
    let describe = |skill: &Arc<Skill>| {
        let (state, message, verb) = match (&skill.unreadable, skill.trust) {
            (_, Trust::Rejected) if skill.status().loads() => {
                ("rejected", "was rejected, but is loading again".into(), "reject")
            }
            (_, Trust::Rejected) => {
                ("rejected", "was rejected, but a host can still reach it".into(), "reject")
            }
            (Some(unreadable), _) => {
                ("unreadable", format!("could not be checked: {}", unreadable.cause), "reject")
            }
            (_, Trust::Changed) if skill.decided.approval.is_none() => {
                ("changed", "has changed: its hash differs from the host's ledger".into(), "show")
            }
            (_, Trust::Changed) => ("changed", "has changed since you approved it".into(), "diff"),
            _ => ("new", "is new and has not been reviewed".into(), "show"),
        };
        failure(
            skill,
            state,
            message,
            format!("skillvet {verb}{flags} {}", catalog.word_for(skill)),
        )
    };
    CheckResult { failures: catalog.review_queue(all).into_iter().map(describe).collect(), catalog }
}

fn failure(skill: &Arc<Skill>, state: &'static str, message: String, next: String) -> Failure {
    let path = skill.first_verdict().path.clone().unwrap_or_default();
    Failure {
        state,
        name: crate::text::excerpt(&skill.name),
        path,
        message,
        next,
        skill: Some(skill.clone()),
    }
}

pub fn write_text(out: &mut Output, result: &CheckResult) -> std::io::Result<()> {
    let env = &result.catalog.env;
    for Failure { name, path, message, next, skill, .. } in &result.failures {
        out.line(
            &Line::new(name, look::STRONG)
                .with(format!(" {message}"), look::PLAIN)
                .with(format!("  {}", env.short(path)), look::FAINT),
        )?;
        let mut page = Page::new(out.width().saturating_sub(2));
        let high = skill
            .iter()
            .flat_map(|skill| skill.findings())
            .filter(|finding| finding.severity == Severity::High);
        high.take(3).for_each(|finding| pages::finding(&mut page, finding));
        page.rows.iter().try_for_each(|row| out.line(&Line::plain("  ").then(&row.line)))?;
        out.line(&Line::new("  next: ", look::FAINT).with(next, look::ACCENT))?;
    }
    for problem in &result.catalog.problems {
        out.line(
            &Line::new(env.short(&problem.path), look::STRONG)
                .with(format!(": {}", problem.message), look::DANGER),
        )?;
        out.line(
            &Line::new("  next: ", look::FAINT)
                .with("mend or remove it, then run `skillvet check` again", look::PLAIN),
        )?;
    }
    match result.failures.len() {
        0 => Ok(()),
        due => out.say(format!(
            "{} to review. `skillvet` opens them, and `r` walks through them.",
            count(due, "skill")
        )),
    }
}

fn as_json(result: &CheckResult) -> impl Serialize {
    #[derive(Serialize)]
    struct Checked<'a> {
        schema: u32,
        ok: bool,
        items: Vec<serde_json::Value>,
        skills: Vec<SkillJson<'a>>,
        problems: Vec<ProblemJson<'a>>,
    }
    let brief = |Failure { state, name, path, message, next, .. }: &Failure| serde_json::json!({"state": state, "name": name, "path": path_text(path), "message": message, "next": next});
    let skills = result.failures.iter().filter_map(|failure| failure.skill.as_deref());
    let mut entries: Vec<SkillJson> = skills
        .flat_map(|skill| skill.verdicts.iter().map(move |verdict| SkillJson::new(skill, verdict)))
        .collect();
    entries.iter_mut().for_each(|entry| entry.needs_review = true);
    let items = result.failures.iter().map(brief).collect();
    Checked {
        schema: SCHEMA,
        ok: result.is_clean(),
        items,
        skills: entries,
        problems: json_forms::problems(&result.catalog.problems),
    }
}
