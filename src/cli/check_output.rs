//! A check's result as text.

use super::Output;
use super::check_result::{CheckResult, Failure};
use crate::model::Severity;
use crate::pages;
use crate::pages::Page;
use crate::resolver::Discovery;
use crate::text::{Line, count, look};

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
