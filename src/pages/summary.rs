//! What a reviewer needs before reading: trust, powers, verdicts and findings.

use super::{Page, Reading};
use crate::content::{EntryKind, Report};
use crate::model::{Finding, Rule, Severity, Status, Trust};
use crate::resolver::gate::{Owner, Pass, Stop};
use crate::resolver::{Counting, Discovery, Item, Ruling};
use crate::text::{Line, byte_size, count, look, quote, some_of};

/// Above the text, that is. High findings are all listed, and Files has the rest.
const MOST_FINDINGS: usize = 5;
const MOST_POWERS: usize = 6;

pub fn write(page: &mut Page, discovery: &Discovery, reading: &Reading) {
    let item = &reading.item;
    heading(page, item);
    if item.kind() == crate::model::Kind::Plugin
        && !item.found.first_verdict().description.is_empty()
    {
        page.say(quote(&item.found.first_verdict().description), look::PLAIN);
    }
    if item.found.is_a_skill() {
        powers(page, &reading.item.report);
    }
    if item.found.subject.as_ref().is_some_and(|subject| subject.has_main_file()) {
        other_files(page, reading);
    }
    page.gap();
    verdicts(page, discovery, item);
    page.gap();
    // Such a note would only repeat the powers above it.
    let repeats =
        |found: &&Finding| (found.rule, found.severity) == (Rule::PreApprovedTools, Severity::Note);
    let findings: Vec<_> =
        reading.item.report.findings.iter().filter(|found| !repeats(found)).collect();
    let findings = alike(findings.into_iter());
    let grave = findings.iter().filter(|same| same[0].severity == Severity::High).count();
    // Notes must not push a table of effects off the screen.
    let has_a_table = !item.found.is_a_skill() && !item.report.effects.is_empty();
    let wanted =
        findings.iter().filter(|same| !has_a_table || same[0].severity != Severity::Note).count();
    let listed = grave.max(MOST_FINDINGS).min(wanted);
    for same in &findings[..listed] {
        repeated_finding(page, same);
    }
    if listed < findings.len() {
        page.say(
            format!(
                "{} under Files.",
                count(findings.len() - listed, if listed == 0 { "note" } else { "more finding" })
            ),
            look::FAINT,
        );
    }
    if item.found.subject.is_none() {
        page.say(&item.found.first_verdict().description, look::PLAIN);
    }
}

fn day(time: jiff::Timestamp) -> String {
    time.to_zoned(jiff::tz::TimeZone::system()).strftime("%-d %B %Y").to_string()
}

pub fn heading(page: &mut Page, item: &Item) {
    let mut title = Line::new(item.name(), look::STRONG).cut(300);
    if !item.found.is_a_skill() {
        title.push(format!("  {}", item.kind()), look::FAINT);
    }
    if item.found.subject.is_some() {
        title = title
            .with("  ", look::PLAIN)
            .with(trust_phrase(item), look::trust(item.trust, item.needs_review()));
    }
    page.hang(&Line::default(), title);
    if let Some(unreadable) = &item.found.unreadable {
        page.say(format!("{} It cannot be approved.", unreadable.reason()), look::DANGER);
    }
    match item.ruling(Counting::Usual) {
        ruling @ Ruling::Passes(Pass::IgnoredDependency | Pass::UsersLocalFile) => page.say(ruling.reason(), look::FAINT),
        Ruling::Stops(Stop::New | Stop::Changed) if item.found.owner == Owner::UsersLocalFile => page.say(
            "It is your own file, but it has a high finding, allows any command, or takes in a tracked file that is no item.",
            look::CAUTION,
        ),
        _ => {}
    }
    if item.trust != Trust::Rejected
        && item.digest().is_some_and(|digest| item.decided.rejected_digests.contains(digest))
    {
        page.say("You rejected exactly this content here earlier.", look::DANGER);
    }
    if let Some(ledger) = item.found.ledger_mismatch() {
        page.say("Its hash differs from the agent's ledger.", look::DANGER);
        page.hang(
            &Line::new("recorded ", look::FAINT),
            Line::plain(ledger.recorded.as_deref().unwrap_or_default()),
        );
        page.hang(&Line::new("current  ", look::FAINT), Line::plain(&ledger.current));
    }
}

fn trust_phrase(item: &Item) -> String {
    let approval = item.decided.approval.as_ref();
    let is_as_approved = approval.is_some_and(|approval| Some(&*approval.digest) == item.digest());
    match (item.trust, approval.map(|approval| day(approval.at))) {
        (Trust::Rejected, _) => {
            let when = item.decided.rejected_at.map(day).unwrap_or_default();
            let again = match item.found.status() {
                status if status.loads() => ", but it is loading again",
                _ if item.needs_review() => ", but an agent can still reach it",
                _ => "",
            };
            let changed = item
                .has_changed()
                .then(|| format!("; changed since you {}", item.earlier_decision()));
            format!("rejected on {when}{again}{}", changed.unwrap_or_default())
        }
        (Trust::Approved, _) if item.is_unread => "accepted unread, for this repository".into(),
        (Trust::Approved, Some(when)) if is_as_approved => format!("approved on {when}"),
        (Trust::Approved, _) => "approved earlier, with exactly this content".into(),
        (Trust::Changed, Some(when)) if !is_as_approved => {
            format!("changed since you {} on {when}", item.earlier_decision())
        }
        (Trust::Changed, Some(_)) if item.kind() == crate::model::Kind::Plugin => {
            "changed: this repository now loads it".into()
        }
        (Trust::Changed, Some(_)) if item.found.ledger_mismatch().is_none() => {
            "changed: now reached under another name".into()
        }
        (Trust::Changed, _) => "changed".into(),
        (Trust::New, _) => "new, never decided on".into(),
    }
}

pub fn marker(severity: Severity) -> Line {
    let symbol = match severity {
        Severity::High => "▲ ",
        Severity::Medium => "△ ",
        Severity::Note => "· ",
    };
    Line::new(symbol, look::severity(severity))
}

pub fn powers(page: &mut Page, report: &Report) {
    let mut lead = Line::new("Can: ", look::STRONG);
    let mut add = |text: String, style| {
        page.hang(&lead, Line::new(text, style));
        lead = Line::default().padded(lead.width());
    };
    let powers = crate::content::findings::powers::of(&report.effects);
    let grave = powers.iter().filter(|power| power.severity != Severity::Note).count();
    let listed = grave.max(MOST_POWERS);
    for power in powers.iter().take(listed) {
        add(
            power.text.clone(),
            if power.severity == Severity::Note {
                look::PLAIN
            } else {
                look::severity(power.severity)
            },
        );
    }
    if powers.len() > listed {
        add(
            format!("do {}, listed under Files", count(powers.len() - listed, "more thing")),
            look::PLAIN,
        );
    }
    if !report.scripts.is_empty() {
        add(
            format!(
                "use {}: {}",
                count(report.scripts.len(), "script"),
                some_of(&report.scripts, 4)
            ),
            look::PLAIN,
        );
    }
    if !report.sites.is_empty() {
        let sites = some_of(&report.sites.iter().collect::<Vec<_>>(), 6);
        page.hang(&Line::new("Links to ", look::STRONG), Line::plain(sites));
    }
}

/// An approval covers these too, and the preview does not show them.
fn other_files(page: &mut Page, reading: &Reading) {
    let others = || {
        reading
            .item
            .entries()
            .iter()
            .filter(|entry| !matches!(entry.kind, EntryKind::Main | EntryKind::LeftOut))
    };
    let paths: Vec<&str> = others().map(|entry| &*entry.path).collect();
    if !paths.is_empty() {
        let size = byte_size(others().map(|entry| entry.size).sum());
        let text = format!(
            "{} under Files, {size}: {}",
            count(paths.len(), "more file"),
            some_of(&paths, 3)
        );
        page.hang(&Line::new("Has: ", look::STRONG), Line::plain(text));
    }
}

fn verdicts(page: &mut Page, discovery: &Discovery, item: &Item) {
    page.hang(&Line::default(), super::row::hosts(discovery, &item.found));
    let anyone_in_use = item.found.verdicts.iter().any(|verdict| discovery.is_in_use(verdict.host));
    let mut said: Vec<(&String, Vec<&str>)> = Vec::new();
    for verdict in item
        .found
        .verdicts
        .iter()
        .filter(|verdict| !anyone_in_use || discovery.is_in_use(verdict.host))
    {
        let is_worth_saying =
            !matches!(verdict.status, Status::Active | Status::Unknown) || verdict.overrides_a_copy;
        for sentence in
            is_worth_saying.then_some(&verdict.reason).into_iter().chain(&verdict.caveats)
        {
            match said.iter_mut().find(|(earlier, _)| *earlier == sentence) {
                Some((_, hosts)) => hosts.push(verdict.host_name()),
                None => said.push((sentence, vec![verdict.host_name()])),
            }
        }
    }
    for (_, hosts) in &mut said {
        hosts.dedup();
    }
    for run in said.chunk_by(|a, b| a.1 == b.1) {
        let whose = if item.found.verdicts.len() > 1 {
            format!("{}: ", run[0].1.join(", "))
        } else {
            String::new()
        };
        let sentences: Vec<&str> = run.iter().map(|(sentence, _)| sentence.as_str()).collect();
        page.hang(
            &Line::default(),
            Line::new(whose, look::FAINT).with(sentences.join(" "), look::PLAIN),
        );
    }
    for note in discovery.notes.iter().filter(|note| note.path == item.found.file()) {
        page.say(&note.message, look::CAUTION);
    }
    for claim in &item.found.claims {
        page.say(claim.sentence(), look::FAINT);
    }
}

/// Gathers the findings that differ only in where they are.
pub fn alike<'a>(findings: impl Iterator<Item = &'a Finding>) -> Vec<Vec<&'a Finding>> {
    let (mut groups, mut positions) = (Vec::<Vec<_>>::new(), std::collections::HashMap::new());
    for found in findings {
        let position =
            *positions.entry((found.severity, found.rule, &found.message)).or_insert(groups.len());
        groups.resize_with(groups.len().max(position + 1), Vec::new);
        groups[position].push(found);
    }
    groups
}

pub fn finding(page: &mut Page, finding: &Finding) {
    repeated_finding(page, &[finding]);
}

pub fn repeated_finding(page: &mut Page, same: &[&Finding]) {
    let Finding { rule, severity, file, line, message } = same[0];
    let times = if same.len() > 1 { format!("×{} ", same.len()) } else { String::new() };
    let text = Line::new(rule.as_str(), look::severity(*severity))
        .with(format!(" {file}:{line} {times}"), look::FAINT)
        .with(message, look::PLAIN);
    page.hang(&marker(*severity), text);
}
