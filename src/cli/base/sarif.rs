//! What changed since the base, as SARIF. GitHub shows a result only on a line that was added.

use super::{Review, heading_of, place_of};
use crate::cli::args::FailOn;
use crate::cli::sarif::{Level, Log, NEW_EFFECT, file_of};
use crate::model::Finding;
use crate::resolver::Change;
use crate::text::excerpt;
use serde_json::Value;
use std::path::PathBuf;

pub fn of(review: &Review) -> Value {
    let mut log = Log::new(&review.comparison.discovery);
    for change in review.changes() {
        let (item, fails) = (&change.item, review.fails(change));
        // No file is left to point at, so it is worth a result only as the reason for failing.
        if change.is_a_removal() && !fails {
            continue;
        }
        let name = excerpt(item.name());
        for new in &change.new.effects {
            let level = if review.fail_on == FailOn::High { Level::Warning } else { Level::Error };
            let (path, line) = place_of(change, new);
            let (heading, effect) = (heading_of(new), &new.effect);
            let message = format!("{heading}: {} ({} in {name})", effect.what, effect.origin);
            log.add(NEW_EFFECT, level, &path, line, &message);
        }
        for finding in &change.new.findings {
            let (_, line) = change.place(&finding.file, finding.line);
            log.add_finding(item, &Finding { line, ..finding.clone() });
        }
        let (path, line) = first_added_line(change);
        let level = if fails { Level::Error } else { Level::Note };
        log.add_failure(&review.entry(change), level, &path, line);
    }
    log.finish()
}

fn first_added_line(change: &Change) -> (PathBuf, usize) {
    let in_file = |path: &str| Some(change.place(path, change.first_added_line(path)?));
    let added = change.diffs.iter().find_map(|diff| in_file(&diff.path));
    added.unwrap_or_else(|| (file_of(&change.item), 1))
}
