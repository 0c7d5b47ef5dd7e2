//! `check`: against the user's decisions, or with `--locked` against the project's lock.

use super::args::Format;
use super::check_result::{CheckResult, Failure};
use super::hints::Hints;
use super::json_forms::{self, ProblemJson, SCHEMA, SkillJson};
use super::{FINE, Invocation, NEEDS_REVIEW, Output, sarif};
use crate::env::Env;
use crate::model::{Severity, Trust};
use crate::pages::{self, Page};
use crate::platform::{path_text, text_path};
use crate::resolver::lock::{self, Lock, Locked};
use crate::resolver::{Item, Options, discover};
use crate::text::{Line, count, look};
use anyhow::{Context, Result};
use rayon::prelude::*;
use serde::Serialize;
use std::collections::BTreeMap;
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
            lock.skills.iter().map(|item| (&*item.path, item)).collect();
        let mut discovery = lock::discover_project(&self.env)?;
        discovery.env = self.env.clone();
        let tree = discovery.tree();
        let current: Vec<_> =
            discovery.found.par_iter().map(|found| Locked::of(&tree, root, found)).collect();
        let (mut failures, hints) = (Vec::new(), Hints::new(&discovery, flags));
        for (found, now) in discovery.found.iter().zip(current) {
            let earlier = lock::path_of(root, found).and_then(|path| locked.remove(&*path));
            let host = self.options.host.as_deref();
            if host.is_some() && !found.verdicts.iter().any(|verdict| verdict.host == host) {
                continue;
            }
            let (state, message) = match (now, earlier) {
                (Err(error), _) => ("unreadable", format!("could not be checked: {error}")),
                (Ok(_), None) => ("added", "was added since skillvet.lock was written".to_owned()),
                (Ok(now), Some(earlier)) => match now.changes_since(earlier) {
                    Some(files) => {
                        ("changed", format!("changed since skillvet.lock was written: {files}"))
                    }
                    None => continue,
                },
            };
            let item = discovery.read_item(&tree, found);
            // A lock cannot be written while anything is unreadable.
            let next = match state {
                "unreadable" => hints.reject(&item).0,
                _ => format!("{} && skillvet lock{flags}", hints.command("show", &item)),
            };
            failures.push(failure(&item, state, message, next));
        }
        let counts = |gone: &&Locked| {
            self.options.host.as_ref().is_none_or(|host| gone.could_be_read_by(host))
        };
        let removed = locked.into_values().filter(counts).map(|gone| Failure {
            state: "removed",
            name: gone.name.clone(),
            path: root.join(text_path(&gone.path)),
            message: "was removed since skillvet.lock was written".into(),
            next: format!("skillvet lock{flags}"),
            item: None,
        });
        failures.extend(removed);
        Ok(CheckResult { failures, discovery })
    }
}

pub fn against_decisions(env: &Env, options: &Options, all: bool, flags: &str) -> CheckResult {
    let discovery = discover(env, options);
    let hints = Hints::new(&discovery, flags);
    let describe = |item: &Arc<Item>| {
        let (state, mut message, verb) = match (&item.unreadable, item.trust) {
            (_, Trust::Rejected) if item.status().loads() => {
                ("rejected", "was rejected, but is loading again".into(), "reject")
            }
            (_, Trust::Rejected) => {
                ("rejected", "was rejected, but an agent can still reach it".into(), "reject")
            }
            (Some(unreadable), _) => {
                ("unreadable", format!("could not be checked: {}", unreadable.cause), "reject")
            }
            (_, Trust::Changed) if item.decided.approval.is_none() => {
                ("changed", "has changed: its hash differs from the host's ledger".into(), "show")
            }
            (_, Trust::Changed) => ("changed", "has changed since you approved it".into(), "diff"),
            _ => ("new", "is new and has not been reviewed".into(), "show"),
        };
        let (next, obstacle) = match hints.mend_the_store() {
            Some(advice) => (advice, None),
            None if verb == "reject" => hints.reject(item),
            None => (hints.command(verb, item), None),
        };
        message.extend(obstacle.map(|obstacle| format!(" ({obstacle})")));
        failure(item, state, message, next)
    };
    let failures = discovery.items_to_review(all).iter().map(describe).collect();
    CheckResult { failures, discovery }
}

fn failure(item: &Arc<Item>, state: &'static str, message: String, next: String) -> Failure {
    let path = item.first_verdict().path.clone().unwrap_or_default();
    Failure {
        state,
        name: crate::text::excerpt(&item.name),
        path,
        message,
        next,
        item: Some(item.clone()),
    }
}

pub fn write_text(out: &mut Output, result: &CheckResult) -> std::io::Result<()> {
    let env = &result.discovery.env;
    for Failure { name, path, message, next, item, .. } in &result.failures {
        out.line(
            &Line::new(name, look::STRONG)
                .with(format!(" {message}"), look::PLAIN)
                .with(format!("  {}", env.short(path)), look::FAINT),
        )?;
        let mut page = Page::new(out.width().saturating_sub(2));
        let high = item
            .iter()
            .flat_map(|item| item.findings())
            .filter(|finding| finding.severity == Severity::High);
        for finding in high.take(3) {
            pages::finding(&mut page, finding);
        }
        page.rows.iter().try_for_each(|row| out.line(&Line::plain("  ").then(&row.line)))?;
        out.line(&Line::new("  next: ", look::FAINT).with(next, look::ACCENT))?;
    }
    for problem in &result.discovery.problems {
        out.line(
            &Line::new(env.short(&problem.path), look::STRONG)
                .with(format!(": {}", problem.message), look::DANGER),
        )?;
        out.line(&Line::new("  next: ", look::FAINT).with(problem.advice, look::PLAIN))?;
    }
    match result.failures.len() {
        0 => Ok(()),
        due if result
            .failures
            .iter()
            .all(|failure| failure.item.as_ref().is_some_and(|item| item.needs_review())) =>
        {
            out.say(format!(
                "{} to review. `skillvet` opens them, and `r` walks through them.",
                count(due, "skill")
            ))
        }
        due => out.say(format!("{} to review.", count(due, "skill"))),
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
    let skills = result.failures.iter().filter_map(|failure| failure.item.as_deref());
    let mut entries: Vec<SkillJson> = skills
        .flat_map(|item| item.verdicts.iter().map(move |verdict| SkillJson::new(item, verdict)))
        .collect();
    for entry in &mut entries {
        entry.needs_review = true;
    }
    let items = result.failures.iter().map(brief).collect();
    Checked {
        schema: SCHEMA,
        ok: result.is_clean(),
        items,
        skills: entries,
        problems: json_forms::problems(&result.discovery.problems),
    }
}
