//! The diff: against `--base`, else the approved copy, else the copy that it shadows or loses to.

use super::page::push_source;
use super::{Page, Reading, effects, findings, source, summary};
use crate::content::{DiffLine, FileDiff, Format, Origin, Report, Side, Subject, digest_of};
use crate::files::file_names;
use crate::model::Kind;
use crate::model::Trust;
use crate::resolver::base::comes_to_life;
use crate::resolver::changes::Version;
use crate::resolver::{Changes, Compared, Discovery, Item};
use crate::syntax::config;
use crate::text::{Line, count, look};
use anyhow::{Context, Result, ensure};

pub fn write(page: &mut Page, discovery: &Discovery, reading: &Reading) {
    let (item, tree) = (&reading.item, discovery.tree());
    summary::heading(page, item);
    let (Some(subject), Some(digest)) = (&item.found.subject, item.digest()) else {
        return page.plain("There is no content to compare.");
    };
    item.found.what_runs_it().into_iter().for_each(|runner| page.plain(runner));
    let approval = item.decided.approval.as_ref();
    let twin = discovery.copies_of(&item.found).into_iter().find(|copy| copy.subject.is_some());
    let earlier = if let Some(base) = &discovery.options.base {
        let before = base.earlier(&item.found);
        let relation = if before.is_some() { "Against" } else { "Added since" };
        page.say(format!("{relation} {}.", base.name()), look::FAINT);
        if before.is_some_and(|before| comes_to_life(before, &item.found)) {
            page.warn("It now reaches an agent that it did not reach before.");
        }
        Version::of(&base.commit.tree, before.map(|found| &**found))
    } else if let Some(approval) = approval.filter(|approval| approval.digest != digest) {
        if item.decided.approval_is_unread {
            page.warn("Against the copy that you accepted unread.");
        } else {
            page.say("Against the copy that you approved.", look::FAINT);
        }
        Version::Copy { discovery, digest: &approval.digest, of: item }
    } else if item.found.ledger_mismatch().is_some() {
        let known = match approval {
            Some(_) => format!("It is as it was when you {}, but", item.earlier_decision()),
            None => "Only the agent's hash is known:".into(),
        };
        page.gap();
        let rest = "there is no earlier text for that hash to compare with. Here is all of it.";
        page.plain(format!("{known} {rest}"));
        summary::powers(page, &item.report);
        return source::write_masked(page, reading);
    } else if let Some(twin) = twin {
        let relation = match (item.found.loses_to(twin), twin.loses_to(&item.found)) {
            (true, false) => "which it loses to",
            (false, true) => "which it overrides",
            _ if twin.definition().body == item.found.definition().body
                && twin.name != item.found.name =>
            {
                "which has the same text"
            }
            _ => "which has the same name",
        };
        let location = twin.first_verdict().location(&discovery.env);
        page.say(format!("Against {location}, {relation}."), look::FAINT);
        Version::of(&tree, Some(twin))
    } else if item.trust == Trust::Approved || approval.is_some() {
        return page.plain("No changes since it was approved.");
    } else {
        return page
            .plain("Nothing to compare with: it was never approved here and has no other copy.");
    };
    let now = Version::Files(&tree, subject);
    if let Err(error) = write_against(page, item, subject, earlier, now) {
        let what = if matches!(earlier, Version::Copy { .. }) { "approved" } else { "other" };
        let advice = "Read it whole in Preview and Files.";
        page.warn(format!("The {what} copy cannot be shown: {error:#}. {advice}"));
    }
}

fn write_against(
    page: &mut Page,
    item: &Item,
    subject: &Subject,
    earlier: Version,
    now: Version,
) -> Result<()> {
    let Compared { old, new, mut files } = earlier.compare(now, item.entries())?;
    ensure!(Some(&*digest_of(&new.entries)) == item.digest(), "it has just changed on disk");
    let before = earlier.report(subject, &old.entries)?;
    let now = &item.inspection.as_ref().context("it was not read")?.report;
    page.gap();
    let is_newly_reached = |file: &FileDiff| {
        let is_named =
            subject.named_files.contains(&file.path) || subject.parts.contains_key(&file.path);
        is_named && old.entries.iter().all(|entry| entry.path != file.path)
    };
    // An approval in a plugin's clone covered only what it loads, so those files come first.
    if let Some(part) = &item.found.definition().loaded_part {
        files.sort_by_key(|file| !part.holds(&part.locate(&file.path)));
    }
    let is_only_covered_further = matches!(earlier, Version::Copy { .. })
        && item.kind() != Kind::Files
        && files.iter().all(is_newly_reached);
    let is_one_file = matches!(&files[..], [only] if only.notes.is_empty());
    if files.is_empty() {
        page.plain("The two are identical.");
    } else if is_only_covered_further {
        page.title(
            "These files were not covered before. The files that you approved are unchanged.",
        );
        files.iter_mut().for_each(|file| file.notes[0] = "not covered before".into());
    } else if files.iter().all(|file| file.only_line_endings) {
        page.title("Only line endings changed.");
    } else if is_one_file && says_the_same(subject.format, &old, &new) {
        page.title("Only the formatting changed.");
    }
    let mut changes =
        Changes::between(&before, now, &files.iter().map(|file| &*file.path).collect(), &files);
    let mut gained = Report::default();
    if item.found.is_a_skill() {
        let added = changes.effects.iter().filter(|new| new.changed_script.is_none());
        gained.effects = added.map(|new| new.effect.clone()).collect();
    } else if !is_only_covered_further {
        write_changed_effects(page, &changes);
    }
    gained.scripts =
        now.scripts.iter().filter(|script| !before.scripts.contains(script)).cloned().collect();
    gained.sites = &now.sites - &before.sites;
    if gained != Report::default() {
        page.title("New powers");
        summary::powers(page, &gained);
        page.gap();
    }
    changes.findings.retain(|finding| item.findings().contains(finding));
    if !changes.findings.is_empty() {
        page.title(count(changes.findings.len(), "new finding"));
        changes.findings.iter().for_each(|finding| findings::finding(page, finding));
    }
    // What acts comes first, so that a plugin's hooks are not lost among its pages of text.
    files.sort_by_cached_key(|file| {
        let path = &file.path;
        let declares = [&before, &**now].iter().any(|it| {
            it.effects.iter().any(|effect| effect.file == *path && effect.origin != Origin::Program)
        });
        let is_prose = file_names::split_markdown(path).is_some();
        let is_a_script =
            now.scripts.contains(path) || now.effects.iter().any(|effect| effect.reaches(path));
        (item.kind() == Kind::Plugin).then_some((
            is_prose || !declares,
            is_prose || !is_a_script,
            !declares,
        ))
    });
    page.body_starts_at = page.rows.len() + 2;
    files.iter().for_each(|file| write_file(page, file));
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

fn write_changed_effects(page: &mut Page, changes: &Changes) {
    let new = |by_its_script| {
        let matching =
            changes.effects.iter().filter(|new| new.changed_script.is_some() == by_its_script);
        matching.map(|new| &new.effect).collect::<Vec<_>>()
    };
    let parts = [
        ("Effects added", "+ ", look::GOOD, new(false)),
        ("Effects whose script changed", "~ ", look::CAUTION, new(true)),
        ("Effects removed", "- ", look::DANGER, changes.removed_effects.iter().collect()),
    ];
    for (title, sign, style, changed) in parts.into_iter().filter(|part| !part.3.is_empty()) {
        page.title(title);
        for mut effect in changed.into_iter().cloned() {
            let group = effects::group_of(&effect).1.to_lowercase();
            effect.origin = Origin::Named(format!("{group}, {}", effect.origin));
            effects::write_what(page, &Line::new(sign, style), &effect);
        }
        page.gap();
    }
}

pub fn write_file(page: &mut Page, file: &FileDiff) {
    page.gap();
    page.hunks.push(page.rows.len());
    page.rule(&file.path);
    if !file.notes.is_empty() {
        page.warn(file.notes.join("; "));
    }
    let digits =
        file.hunks.iter().flatten().map(|line| line.number).max().unwrap_or(0).to_string().len();
    for (index, hunk) in file.hunks.iter().enumerate() {
        if index > 0 {
            page.hunks.push(page.rows.len());
            page.say("⋯", look::FAINT);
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
        let emphasis = if is_changed(index) || joins_two { look::INVERSE } else { look::PLAIN };
        push_source(&mut line, text, style.patch(emphasis));
    }
    let lead = |number: &dyn std::fmt::Display| {
        Line::new(format!("{sign} "), style).with(format!("{number:>digits$} "), look::FAINT)
    };
    page.hang_with(&lead(number), &lead(&""), line);
}
