//! A check's result for a pull request: effects, findings, items, and folded diffs.

use super::check_result::{
    Against, CheckResult, Notice, edited_files, heading_of, notable_findings,
};
use super::markdown::{Markdown, code, code_block};
use crate::files::Env;
use crate::model::{Finding, Problem};
use crate::pages::effects::group_of;
use crate::resolver::Change;
use crate::text::{count, some_of};
use std::path::PathBuf;

/// Of one item, so that a long diff leaves room for the others.
const MOST_DIFF_LINES: usize = 120;

pub fn of(result: &CheckResult) -> String {
    let env = &result.discovery.env;
    let mut page = match &result.against {
        Against::Base(base, _) => what_is_new(result, &code(base.name())),
        _ => what_is_due(result),
    };
    let problem = |Problem { path, message, .. }: &_| {
        format!("{}: {}", code(&env.short(path)), code(message))
    };
    page.list("Could not be read", result.discovery.problems.iter().map(problem).collect());
    page.list("Items", result.notices.iter().map(|notice| item_line(env, notice)).collect());
    let mut left_out = 0;
    for (notice, change) in result.changes().filter(|(_, change)| !change.diffs.is_empty()) {
        left_out += usize::from(!fold_diff(&mut page, env, change, &notice.next));
    }
    if left_out > 0 {
        let diffs = count(left_out, "diff");
        page.paragraph(&format!("{diffs} did not fit. `skillvet diff --base REF` shows them all."));
    }
    page.0
}

fn what_is_due(result: &CheckResult) -> Markdown {
    let mut page = Markdown::new(&match result.notices.len() {
        0 if result.passes() => "nothing to review".into(),
        0 => "not everything could be read".into(),
        _ => result.headline(),
    });
    let (mut effects, mut findings) = (Vec::new(), Vec::new());
    for item in result.items() {
        let place = |file: &str, line| place(result, (item.found.locate(file), line));
        for effect in &item.report.effects {
            let (order, heading) = group_of(effect);
            let (what, place) = (code(&effect.what), place(&effect.file, effect.line));
            effects.push((order, format!("**{heading}:** {what} ({place})")));
        }
        let describe = |found: &Finding| finding_line(found, &place(&found.file, found.line));
        findings.extend(item.high_findings().map(describe));
    }
    page.list("Effects", in_order(effects));
    page.list("High findings", findings);
    page
}

fn what_is_new(result: &CheckResult, since: &str) -> Markdown {
    let mut page = Markdown::new(&match (result.passes(), result.notices.is_empty()) {
        (true, true) => format!("no changes since {since}"),
        (true, false) => format!("changes since {since}"),
        (false, _) => format!("changes since {since} need review"),
    });
    if !result.notices.is_empty() {
        page.paragraph(&format!("{}.", result.totals()));
    }
    let (mut effects, mut findings) = (Vec::new(), Vec::new());
    for (_, change) in result.changes() {
        for new in &change.new.effects {
            let place = place(result, change.place_of(new));
            let (what, label) = (code(&new.effect.what), code(&new.effect.origin.to_string()));
            let order = (new.effect.kind, new.effect.when);
            effects.push((order, format!("**{}:** {what} ({label} at {place})", heading_of(new))));
        }
        for found in notable_findings(change) {
            let place = place(result, change.place(&found.file, found.line));
            findings.push((found.severity, finding_line(found, &place)));
        }
    }
    page.list("New effects", in_order(effects));
    page.list("New findings", in_order(findings));
    page
}

fn in_order(mut lines: Vec<(impl Ord + Copy, String)>) -> Vec<String> {
    lines.sort_by_key(|(order, _)| *order);
    lines.into_iter().map(|(_, line)| line).collect()
}

fn place(result: &CheckResult, (file, line): (PathBuf, usize)) -> String {
    code(&format!("{}:{line}", result.discovery.env.short(&file)))
}

fn finding_line(Finding { severity, rule, message, .. }: &Finding, place: &str) -> String {
    format!("**{severity}** {rule} at {place}: {}", code(message))
}

fn item_line(env: &Env, Notice { state, path, message, next, change, .. }: &Notice) -> String {
    let Some(change) = change else {
        let [path, message, next] = [&env.short(path), message, next].map(|text| code(text));
        return format!("{path} ({state}): {message}. Next: {next}");
    };
    let files: Vec<String> = edited_files(env, change).iter().map(|file| code(file)).collect();
    let mut line = format!("{} ({}, {state})", code(change.item.name()), change.item.kind());
    if change.is_unreadable() {
        line += &format!(": {}", code(message));
    } else if !files.is_empty() {
        line += &format!(": {}", some_of(&files, 5));
    }
    if change.comes_to_life {
        line += ". It now reaches an agent that it did not reach before";
    }
    line
}

/// Returns whether it fitted.
fn fold_diff(page: &mut Markdown, env: &Env, change: &Change, next: &str) -> bool {
    let (mut lines, mut added, mut removed) = (Vec::new(), 0, 0);
    for file in &change.diffs {
        let path = env.short(&change.item.found.locate(&file.path));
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
        let (more, next) = (count(unshown, "more line"), code(next));
        body += &format!("\n\n{more}: {next}");
    }
    page.fold(change.item.name(), &format!("+{added} −{removed}"), &body)
}
