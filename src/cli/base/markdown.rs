//! What changed since the base, for a pull request: effects, findings, items, and folded diffs.

use super::{Review, heading_of, notable_findings, place_of};
use crate::cli::markdown::{Markdown, code, code_block, finding_line, place};
use crate::resolver::Change;
use crate::text::{count, some_of};

/// Of one item, so that a long diff leaves room for the others.
const MOST_DIFF_LINES: usize = 120;

pub fn of(review: &Review) -> String {
    let (changes, since) = (review.changes(), code(review.reference()));
    let mut page = Markdown::new(&match (review.passes(), changes.is_empty()) {
        (true, true) => format!("no changes since {since}"),
        (true, false) => format!("changes since {since}"),
        (false, _) => format!("changes since {since} need review"),
    });
    if !changes.is_empty() {
        page.paragraph(&format!("{}.", review.totals()));
    }
    let (mut effects, mut findings) = (Vec::new(), Vec::new());
    for change in changes {
        for new in &change.new.effects {
            let place = place(review.env(), place_of(change, new));
            let (what, label) = (code(&new.effect.what), code(&new.effect.origin.to_string()));
            let order = (new.effect.kind, new.effect.when);
            effects.push((order, format!("**{}:** {what} ({label} at {place})", heading_of(new))));
        }
        for found in notable_findings(change) {
            let place = place(review.env(), change.place(&found.file, found.line));
            findings.push((found.severity, finding_line(found, &place)));
        }
    }
    effects.sort_by_key(|(order, _)| *order);
    findings.sort_by_key(|(severity, _)| *severity);
    page.list("New effects", effects.into_iter().map(|(_, line)| line));
    page.list("New findings", findings.into_iter().map(|(_, line)| line));
    page.problems(&review.comparison.discovery);
    page.list("Items", changes.iter().map(|change| item_line(review, change)));
    let with_diffs = changes.iter().filter(|change| !change.diffs.is_empty());
    let left_out = with_diffs.filter(|change| !fold_diff(&mut page, review, change)).count();
    if left_out > 0 {
        let diffs = count(left_out, "diff");
        page.paragraph(&format!("{diffs} did not fit. `skillvet diff --base REF` shows them all."));
    }
    page.finish()
}

fn item_line(review: &Review, change: &Change) -> String {
    let (item, state) = (&change.item, change.state.word());
    let files = Vec::from_iter(review.files(change).iter().map(|file| code(file)));
    let mut line = format!("{} ({}, {state})", code(item.name()), item.kind());
    if change.is_unreadable() {
        line += &format!(": {}", code(&review.message(change)));
    } else if !files.is_empty() {
        line += &format!(": {}", some_of(&files, 5));
    }
    if change.comes_to_life {
        line += ". It now reaches an agent that it did not reach before";
    }
    line
}

/// Returns whether it fitted.
fn fold_diff(page: &mut Markdown, review: &Review, change: &Change) -> bool {
    let (mut lines, mut added, mut removed) = (Vec::new(), 0, 0);
    for file in &change.diffs {
        let path = review.env().short(&change.item.found.locate(&file.path));
        lines.push(format!("# {path}  {}", file.notes.join("; ")).trim_end().to_owned());
        for hunk in &file.hunks {
            lines.extend(hunk.first().map(|line| format!("@@ line {} @@", line.number)));
            for line in hunk {
                added += usize::from(line.sign == '+');
                removed += usize::from(line.sign == '-');
                let text: String = line.pieces.iter().map(|(_, text)| text.as_str()).collect();
                lines.push(format!("{} {text}", line.sign));
            }
        }
    }
    let unshown = lines.len().saturating_sub(MOST_DIFF_LINES);
    lines.truncate(MOST_DIFF_LINES);
    let mut body = code_block("diff", &lines);
    if unshown > 0 {
        let (more, next) = (count(unshown, "more line"), code(&review.next(change)));
        body += &format!("\n\n{more}: {next}");
    }
    page.fold(change.item.name(), &format!("+{added} −{removed}"), &body)
}
