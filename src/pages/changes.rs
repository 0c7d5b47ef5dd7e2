//! The diff: against `--base`, else the approved copy, else the copy that it shadows or loses to.

use super::page::push_source;
use super::{Page, Reading, effects, summary};
use crate::content::diff::{DiffLine, FileDiff, Side, compare};
use crate::content::effects::{Effect, Format, Origin};
use crate::content::findings::{Examiner, Report};
use crate::content::{Entry, Outline, Subject};
use crate::model::{Finding, Trust};
use crate::resolver::Discovery;
use crate::resolver::base::comes_to_life;
use crate::store::copies;
use crate::syntax::config;
use crate::text::{Line, count, look};
use anyhow::{Result, anyhow, ensure};
use std::collections::HashSet;

type Visit<'a> = &'a mut dyn FnMut(&Entry, Option<&[u8]>);

pub fn write(page: &mut Page, discovery: &Discovery, reading: &Reading) {
    let item = &reading.item;
    summary::heading(page, item);
    let (Some(subject), Some(digest)) = (&item.subject, reading.item.digest()) else {
        return page.say("There is no content to compare.", look::PLAIN);
    };
    let approval = item.decided.approval.as_ref();
    let other_copy =
        discovery.copies_of(item).into_iter().find_map(|copy| Some((copy, copy.subject.as_ref()?)));
    let compared = if let Some(base) = &discovery.options.base {
        let earlier = base.earlier(item).and_then(|found| found.subject.as_ref());
        let relation = if earlier.is_some() { "Against" } else { "Added since" };
        page.say(format!("{relation} {}.", base.name()), look::FAINT);
        if base.earlier(item).is_some_and(|before| comes_to_life(before, item)) {
            page.say("It now reaches an agent that it did not reach before.", look::CAUTION);
        }
        against(page, discovery, reading, subject, &|visit| {
            let read = earlier.map(|earlier| earlier.read(&base.discovery.tree(), visit));
            read.transpose().map(drop).map_err(|unreadable| anyhow!(unreadable.reason()))
        })
    } else if let Some(approval) = approval.filter(|approval| approval.digest != digest) {
        if item.decided_copy_is_unread {
            page.say("Against the copy that you accepted unread.", look::CAUTION);
        } else {
            page.say("Against the copy that you approved.", look::FAINT);
        }
        let read = |visit: Visit| copies::read(&discovery.env, &approval.digest, visit);
        against(page, discovery, reading, subject, &read)
            .map_err(|error| error.context("The approved copy cannot be shown"))
    } else if item.ledger_mismatch().is_some() {
        let known = if approval.is_some() {
            "It is as you approved it here, but"
        } else {
            "Only the agent's hash is known:"
        };
        page.gap();
        page.say(
            format!(
                "{known} there is no earlier text for that hash to compare with. Here is all of it."
            ),
            look::PLAIN,
        );
        summary::powers(page, &reading.item.report);
        page.gap();
        return super::source::write(page, discovery, reading, None);
    } else if let Some((copy, other)) = other_copy {
        let relation = match (item.loses_to(copy), copy.loses_to(item)) {
            (true, false) => "which it loses to",
            (false, true) => "which it overrides",
            _ => "which has the same name",
        };
        page.say(
            format!("Against {}, {relation}.", copy.first_verdict().location(&discovery.env)),
            look::FAINT,
        );
        against(page, discovery, reading, subject, &|visit| {
            other
                .read(&discovery.tree(), visit)
                .map(drop)
                .map_err(|unreadable| anyhow!(unreadable.reason()))
        })
    } else if item.trust == Trust::Approved || approval.is_some() {
        return page.say("No changes since it was approved.", look::PLAIN);
    } else {
        return page.say(
            "Nothing to compare with: it was never approved here and has no other copy.",
            look::PLAIN,
        );
    };
    if let Err(error) = compared {
        page.say(format!("{error:#}. Read it whole in Preview and Files."), look::CAUTION);
    }
}

fn against(
    page: &mut Page,
    discovery: &Discovery,
    reading: &Reading,
    subject: &Subject,
    read_earlier: &dyn Fn(Visit) -> Result<()>,
) -> Result<()> {
    let (mut old, mut new) =
        (Side::new(!reading.item.is_a_skill()), Side::new(!reading.item.is_a_skill()));
    read_earlier(&mut old.collector(reading.item.entries()))?;
    let mut examiner = Examiner::new(subject, Outline::new(subject, &old.entries));
    read_earlier(&mut |entry, bytes| examiner.examine(entry, bytes))?;
    let current = subject
        .read(&discovery.tree(), new.collector(&old.entries))
        .map_err(|unreadable| anyhow!(unreadable.cause))?;
    ensure!(Some(&*current.digest) == reading.item.digest(), "it has just changed on disk");
    let files = compare(&old, &new);
    page.gap();
    if files.is_empty() {
        page.say("The two are identical.", look::PLAIN);
    } else if files.iter().all(|file| file.only_line_endings) {
        page.say("Only line endings changed.", look::STRONG);
    } else if files.len() == 1
        && files[0].notes.is_empty()
        && says_the_same(subject.format, &old, &new)
    {
        page.say("Only the formatting changed.", look::STRONG);
    }
    let earlier = examiner.finish();
    if !reading.item.is_a_skill() {
        write_changed_effects(page, &earlier.effects, &reading.item.report.effects, &files);
    }
    write_what_is_new(page, reading, &earlier);
    page.body_starts_at = page.rows.len() + 2;
    for file in &files {
        write_file(page, file);
    }
    Ok(())
}

fn says_the_same(format: Format, old: &Side, new: &Side) -> bool {
    let meaning = |side: &Side| match format {
        Format::Json(_) => Some(config::json(&side.main_text()?).ok()?.spelled()),
        Format::Toml(_) => Some(config::toml(&side.main_text()?).ok()?.spelled()),
        _ => None,
    };
    meaning(old).is_some_and(|before| Some(before) == meaning(new))
}

fn write_changed_effects(page: &mut Page, before: &[Effect], now: &[Effect], files: &[FileDiff]) {
    let [had, has] =
        [before, now].map(|effects| effects.iter().map(Effect::identity).collect::<HashSet<_>>());
    let runs_a_changed_file = |effect: &Effect| {
        files.iter().any(|file| file.path != effect.file && effect.names(&file.path))
    };
    let added = now.iter().filter(|effect| !had.contains(&effect.identity()));
    let altered =
        now.iter().filter(|effect| had.contains(&effect.identity()) && runs_a_changed_file(effect));
    let removed = before.iter().filter(|effect| !has.contains(&effect.identity()));
    let parts: [(_, _, _, Vec<_>); 3] = [
        ("Effects added", '+', look::GOOD, added.collect()),
        ("Effects whose script changed", '~', look::CAUTION, altered.collect()),
        ("Effects removed", '-', look::DANGER, removed.collect()),
    ];
    for (title, sign, style, changed) in parts.into_iter().filter(|part| !part.3.is_empty()) {
        page.say(title, look::STRONG);
        for effect in changed {
            let group = effects::group_of(effect).1.to_lowercase();
            let origin = Origin::Named(format!("{group}, {}", effect.origin));
            effects::write_what(
                page,
                &Line::new(format!("{sign} "), style),
                &Effect { origin, ..effect.clone() },
                look::PLAIN,
            );
        }
        page.gap();
    }
}

/// What the content can do or holds that the earlier copy did not.
fn write_what_is_new(page: &mut Page, reading: &Reading, earlier: &Report) {
    let Some(now) = reading.item.inspection.as_ref().map(|found| &found.report) else { return };
    let mut gained = Report::default();
    let had: HashSet<_> = earlier.effects.iter().map(Effect::identity).collect();
    let new = now.effects.iter().filter(|effect| !had.contains(&effect.identity()));
    gained.effects = new.filter(|_| reading.item.is_a_skill()).cloned().collect();
    gained.scripts =
        now.scripts.iter().filter(|script| !earlier.scripts.contains(script)).cloned().collect();
    gained.sites = &now.sites - &earlier.sites;
    if gained != Report::default() {
        page.say("New powers", look::STRONG);
        summary::powers(page, &gained);
        page.gap();
    }
    // Lines move, so findings are matched by what they say, each earlier one once.
    let mut known: Vec<&Finding> = earlier.findings.iter().collect();
    let mut is_new = |finding: &&Finding| {
        let twin = known.iter().position(|old| {
            (old.rule, &old.file, &old.message) == (finding.rule, &finding.file, &finding.message)
        });
        twin.map(|index| known.swap_remove(index)).is_none()
    };
    let found: Vec<&Finding> = now
        .findings
        .iter()
        .filter(|finding| reading.item.report.findings.contains(finding))
        .filter(&mut is_new)
        .collect();
    if !found.is_empty() {
        page.say(count(found.len(), "new finding"), look::STRONG);
        for finding in found {
            summary::finding(page, finding);
        }
    }
}

pub fn write_file(page: &mut Page, file: &FileDiff) {
    page.gap();
    let mut stop = page.rows.len();
    page.rule(&file.path);
    if !file.notes.is_empty() {
        page.say(file.notes.join("; "), look::CAUTION);
    }
    page.rows[stop].starts_hunk = true;
    let digits =
        file.hunks.iter().flatten().map(|line| line.number).max().unwrap_or(0).to_string().len();
    for (index, hunk) in file.hunks.iter().enumerate() {
        if index > 0 {
            stop = page.rows.len();
            page.say("⋯", look::FAINT);
            page.rows[stop].starts_hunk = true;
        }
        for line in hunk {
            write_line(page, line, digits);
        }
    }
}

fn write_line(page: &mut Page, DiffLine { sign, number, pieces }: &DiffLine, digits: usize) {
    let style = match sign {
        '+' => look::GOOD,
        '-' => look::DANGER,
        _ => look::PLAIN,
    };
    let mut line = Line::default();
    let is_changed = |index: usize| pieces.get(index).is_some_and(|(is_changed, _)| *is_changed);
    for (index, (_, text)) in pieces.iter().enumerate() {
        let joins_two = text == " " && index > 0 && is_changed(index - 1) && is_changed(index + 1);
        push_source(
            &mut line,
            text,
            if is_changed(index) || joins_two { style.patch(look::INVERSE) } else { style },
        );
    }
    let lead = |number: &dyn std::fmt::Display| {
        Line::new(format!("{sign} "), style).with(format!("{number:>digits$} "), look::FAINT)
    };
    page.hang_with(&lead(number), &lead(&""), line);
}
