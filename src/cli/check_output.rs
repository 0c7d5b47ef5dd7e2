//! A check's result as text and as JSON.

use super::check_result::{CheckResult, Failure};
use super::json_forms::{OtherJson, ProblemJson, SCHEMA, SkillJson};
use super::{Output, json_forms};
use crate::files::path_text;
use crate::model::Severity;
use crate::pages;
use crate::pages::Page;
use crate::resolver::Discovery;
use crate::text::{Line, count, look};
use serde::Serialize;

pub fn write_text(out: &mut Output, result: &CheckResult) -> std::io::Result<()> {
    let env = &result.discovery.env;
    for Failure { name, path, message, next, item, .. } in &result.failures {
        out.line(&Line::new(name, look::STRONG).with(format!(" {message}"), look::PLAIN).with(
            if env.short(path) == *name { String::new() } else { format!("  {}", env.short(path)) },
            look::FAINT,
        ))?;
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
    write_problems(out, &result.discovery)?;
    match result.failures.len() {
        0 => Ok(()),
        due if result.goes_by_decisions
            && result
                .failures
                .iter()
                .all(|failure| failure.item.as_ref().is_some_and(|item| item.needs_review())) =>
        {
            out.say(format!(
                "{} to review. `skillvet` opens them, and `r` walks through them.",
                count(due, result.noun())
            ))
        }
        due => out.say(format!("{} to review.", count(due, result.noun()))),
    }
}

pub fn write_problems(out: &mut Output, discovery: &Discovery) -> std::io::Result<()> {
    for problem in &discovery.problems {
        out.line(
            &Line::new(discovery.env.short(&problem.path), look::STRONG)
                .with(format!(": {}", problem.message), look::DANGER),
        )?;
        out.line(&Line::new("  next: ", look::FAINT).with(problem.advice, look::PLAIN))?;
    }
    Ok(())
}

pub fn as_json(result: &CheckResult) -> impl Serialize {
    #[derive(Serialize)]
    struct Checked<'a> {
        schema: u32,
        ok: bool,
        items: Vec<serde_json::Value>,
        skills: Vec<SkillJson<'a>>,
        others: Vec<OtherJson<'a>>,
        problems: Vec<ProblemJson<'a>>,
    }
    let brief = |Failure { state, name, path, message, next, .. }: &Failure| serde_json::json!({"state": state, "name": name, "path": path_text(path), "message": message, "next": next});
    let failing = result.failures.iter().filter_map(|failure| failure.item.as_deref());
    let (skills, others): (Vec<_>, Vec<_>) = failing.partition(|item| item.is_a_skill());
    let entries: Vec<SkillJson> = skills
        .into_iter()
        .flat_map(|item| {
            item.verdicts.iter().map(move |verdict| SkillJson::in_a_report(item, verdict))
        })
        .collect();
    let items = result.failures.iter().map(brief).collect();
    Checked {
        schema: SCHEMA,
        ok: result.is_clean(),
        items,
        skills: entries,
        others: others.into_iter().map(OtherJson::new).collect(),
        problems: json_forms::problems(&result.discovery.problems),
    }
}
