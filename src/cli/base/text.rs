//! What changed since the base, for a terminal.

use super::{Review, heading_of};
use crate::cli::Output;
use crate::cli::check_output::write_problems;
use crate::content::Effect;
use crate::model::Severity;
use crate::pages;
use crate::pages::Page;
use crate::pages::effects::{group_of, write_what};
use crate::resolver::Change;
use crate::text::{Line, excerpt, look};
use std::io;

/// For one item in the summary. Its diff lists them all.
const MOST_LISTED: usize = 10;

pub fn write_summary(out: &mut Output, review: &Review) -> io::Result<()> {
    for change in review.changes() {
        write_change(out, review, change, MOST_LISTED)?;
        if review.fails(change) {
            out.line(&Line::new("  next: ", look::FAINT).with(review.next(change), look::ACCENT))?;
        }
    }
    write_problems(out, &review.comparison.discovery)?;
    if review.changes().is_empty() {
        return Ok(());
    }
    out.say(format!("Since {}: {}.", review.reference(), review.totals()))
}

pub fn write_diffs(out: &mut Output, review: &Review) -> io::Result<()> {
    if review.changes().is_empty() {
        return out.say(format!("No changes since {}.", review.reference()));
    }
    for (index, change) in review.changes().iter().enumerate() {
        if index > 0 {
            out.say("")?;
        }
        write_change(out, review, change, usize::MAX)?;
        let mut page = Page::new(out.width());
        for file in &change.diffs {
            pages::file_diff(&mut page, file);
        }
        out.page(&page)?;
    }
    Ok(())
}

fn write_change(out: &mut Output, review: &Review, change: &Change, most: usize) -> io::Result<()> {
    let name = Line::new(excerpt(change.item.name()), look::STRONG);
    out.line(&name.with(format!(" {}", review.message(change)), look::PLAIN))?;
    let mut page = Page::new(out.width().saturating_sub(2));
    let mut write_effect = |lead: Line, effect: &Effect| write_what(&mut page, &lead, effect);
    for new in change.new.effects.iter().take(most) {
        write_effect(Line::new(format!("+ {}  ", heading_of(new)), look::CAUTION), &new.effect);
    }
    for gone in change.new.removed_effects.iter().take(most) {
        write_effect(Line::new(format!("- {}  ", group_of(gone).1), look::FAINT), gone);
    }
    let findings: Vec<_> =
        change.new.findings.iter().filter(|found| found.severity != Severity::Note).collect();
    for finding in findings.iter().take(most) {
        pages::finding(&mut page, finding);
    }
    let lengths = [change.new.effects.len(), change.new.removed_effects.len(), findings.len()];
    let unlisted: usize = lengths.iter().map(|length| length.saturating_sub(most)).sum();
    if unlisted > 0 {
        page.say(format!("and {unlisted} more"), look::FAINT);
    }
    page.rows.iter().try_for_each(|row| out.line(&Line::plain("  ").then(&row.line)))
}
