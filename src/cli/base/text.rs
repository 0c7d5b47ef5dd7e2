//! What changed since the base, for a terminal.

use super::{Review, heading_of, notable_findings};
use crate::cli::Output;
use crate::cli::check_output::write_problems;
use crate::pages;
use crate::pages::Page;
use crate::pages::effects::{group_of, write_what};
use crate::resolver::{Change, Changes};
use crate::text::{Line, excerpt, look};
use std::io;

/// For one item in the summary. Its diff lists them all.
const MOST_LISTED: usize = 10;

pub fn write_summary(out: &mut Output, review: &Review) -> io::Result<()> {
    for change in review.changes() {
        write_change(out, review, change, MOST_LISTED)?;
        if review.fails(change) {
            out.next(&review.next(change))?;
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
    let Changes { effects, removed_effects, .. } = &change.new;
    out.details(&|page| {
        for new in effects.iter().take(most) {
            let lead = Line::new(format!("+ {}  ", heading_of(new)), look::CAUTION);
            write_what(page, &lead, &new.effect);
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
    })
}
