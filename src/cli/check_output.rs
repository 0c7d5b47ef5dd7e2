//! A check's result as text.

use super::Output;
use super::check_result::{Against, CheckResult, Notice, heading_of, notable_findings};
use crate::files::Env;
use crate::pages::effects::{group_of, write_what};
use crate::pages::{self, Page};
use crate::resolver::{Change, Changes, Item};
use crate::text::{Line, look};
use std::io;

/// For one changed item in the summary. Its diff lists them all.
const MOST_LISTED: usize = 10;

pub fn write_text(out: &mut Output, result: &CheckResult) -> io::Result<()> {
    let env = &result.discovery.env;
    for notice in &result.notices {
        write_notice(out, env, notice, MOST_LISTED)?;
        if notice.fails {
            out.line(&Line::new("  next: ", look::FAINT).with(&notice.next, look::ACCENT))?;
        }
    }
    for problem in &result.discovery.problems {
        let path = Line::new(env.short(&problem.path), look::STRONG);
        out.line(&path.with(format!(": {}", problem.message), look::DANGER))?;
        out.line(&Line::new("  next: ", look::FAINT).with(problem.advice, look::PLAIN))?;
    }
    match &result.against {
        _ if result.notices.is_empty() => Ok(()),
        Against::Base(base, _) => out.say(format!("Since {}: {}.", base.name(), result.totals())),
        Against::Decisions(_) if result.items().all(Item::needs_review) => {
            out.say(result.headline() + ". `skillvet` opens them, and `r` walks through them.")?;
            let due =
                Vec::from_iter(result.notices.iter().filter_map(|notice| notice.item.clone()));
            let advice = result.discovery.advice_on_following(&due);
            advice.map_or(Ok(()), |advice| out.say(advice.sentence("`skillvet follow`")))
        }
        _ => out.say(result.headline() + "."),
    }
}

pub fn write_diffs(out: &mut Output, result: &CheckResult, since: &str) -> io::Result<()> {
    if result.notices.is_empty() {
        let limit = if result.passes() { "" } else { " in what could be read" };
        return out.say(format!("No changes since {since}{limit}."));
    }
    for (index, (notice, change)) in result.changes().enumerate() {
        if index > 0 {
            out.say("")?;
        }
        write_notice(out, &result.discovery.env, notice, usize::MAX)?;
        let mut page = Page::new(out.width());
        change.diffs.iter().for_each(|file| pages::file_diff(&mut page, file));
        out.page(&page)?;
    }
    Ok(())
}

fn write_notice(out: &mut Output, env: &Env, notice: &Notice, most: usize) -> io::Result<()> {
    let Notice { name, path, message, item, change, .. } = notice;
    let mut title = Line::new(name, look::STRONG).with(format!(" {message}"), look::PLAIN);
    let mut page = Page::new(out.width().saturating_sub(2));
    if let Some(change) = change {
        write_what_is_new(&mut page, change, most);
    } else {
        if env.short(path) != *name {
            title.push(format!("  {}", env.short(path)), look::FAINT);
        }
        let high = item.iter().flat_map(|item| item.high_findings());
        high.take(3).for_each(|finding| pages::finding(&mut page, finding));
    }
    out.line(&title)?;
    page.rows.iter().try_for_each(|row| out.line(&Line::plain("  ").then(&row.line)))
}

fn write_what_is_new(page: &mut Page, change: &Change, most: usize) {
    let Changes { effects, removed_effects, .. } = &change.new;
    for new in effects.iter().take(most) {
        write_what(
            page,
            &Line::new(format!("+ {}  ", heading_of(new)), look::CAUTION),
            &new.effect,
        );
    }
    for gone in removed_effects.iter().take(most) {
        write_what(page, &Line::new(format!("- {}  ", group_of(gone).1), look::FAINT), gone);
    }
    notable_findings(change).take(most).for_each(|finding| pages::finding(page, finding));
    let lengths = [effects.len(), removed_effects.len(), notable_findings(change).count()];
    let unlisted: usize = lengths.iter().map(|length| length.saturating_sub(most)).sum();
    if unlisted > 0 {
        page.say(format!("and {unlisted} more"), look::FAINT);
    }
}
