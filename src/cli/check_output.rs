//! A check's result as text.

use super::Output;
use super::check_result::{CheckResult, Failure};
use crate::pages;
use crate::resolver::{Discovery, Item};
use crate::text::{Line, look};

pub fn write_text(out: &mut Output, result: &CheckResult) -> std::io::Result<()> {
    for Failure { name, path, message, next, item, .. } in &result.failures {
        let path = result.discovery.env.short(path);
        let place = if path == *name { String::new() } else { format!("  {path}") };
        let title = Line::new(name, look::STRONG).with(format!(" {message}"), look::PLAIN);
        out.line(&title.with(place, look::FAINT))?;
        out.details(&|page| {
            let high = item.iter().flat_map(|item| item.high_findings());
            high.take(3).for_each(|finding| pages::finding(page, finding));
        })?;
        out.next(next)?;
    }
    write_problems(out, &result.discovery)?;
    if result.failures.is_empty() {
        return Ok(());
    }
    let all_are_queued = result.goes_by_decisions && result.items().all(Item::needs_review);
    let hint =
        if all_are_queued { " `skillvet` opens them, and `r` walks through them." } else { "" };
    out.say(format!("{}.{hint}", result.headline()))
}

pub fn write_problems(out: &mut Output, discovery: &Discovery) -> std::io::Result<()> {
    for problem in &discovery.problems {
        let path = Line::new(discovery.env.short(&problem.path), look::STRONG);
        out.line(&path.with(format!(": {}", problem.message), look::DANGER))?;
        out.line(&Line::new("  next: ", look::FAINT).with(problem.advice, look::PLAIN))?;
    }
    Ok(())
}
