//! What a reviewer needs before reading: trust, powers, verdicts and findings.

use super::scripts::Scripts;
use super::{Page, Reading, effects, findings, row, why};
use crate::content::{Entry, EntryKind, Report};
use crate::hosts::Verdict;
use crate::model::{Kind, Rule, Severity, Status, Trust};
use crate::resolver::gate::{Owner, Pass, Stop};
use crate::resolver::{Counting, Discovery, Found, Item, Ruling};
use crate::text::{Line, byte_size, count, excerpt, look, quote, some_of};

/// Above the text, that is. High findings are all listed, and Files has the rest.
const MOST_FINDINGS: usize = 5;
const MOST_POWERS: usize = 6;
const WHY_OWN_FILE_COUNTS: &str = "It is your own file, but it has a high finding, allows any \
    command, or takes in a tracked file that is no item.";

pub fn write(page: &mut Page, discovery: &Discovery, reading: &Reading) {
    let item = &*reading.item;
    let (found, description) = (&item.found, &item.found.first_verdict().description);
    heading(page, item);
    if item.kind() == Kind::Plugin && !description.is_empty() {
        page.plain(quote(description));
    }
    if found.is_a_skill() {
        powers(page, &item.report);
        effects::write_reach_of_a_skill(page, Scripts::new(discovery, reading));
    }
    if found.subject.as_ref().is_some_and(|subject| subject.has_main_file()) {
        other_files(page, item);
    }
    page.gap();
    verdicts(page, discovery, found);
    page.gap();
    gravest_findings(page, item);
    if found.subject.is_none() {
        page.plain(description);
    }
}

fn gravest_findings(page: &mut Page, item: &Item) {
    let mut groups = findings::alike(item.findings());
    let has_a_table = !item.found.is_a_skill() && !item.report.effects.is_empty();
    // Such a note would only repeat the powers or the effects.
    groups.retain(|same| match same[0].rule {
        Rule::PreApprovedTools | Rule::RunsByItself => same[0].severity != Severity::Note,
        rule => !(rule == Rule::UnpinnedPackage && has_a_table),
    });
    let count_of = |severity| groups.iter().filter(|same| same[0].severity == severity).count();
    // Notes must not push a table of effects off the screen.
    let wanted = groups.len() - if has_a_table { count_of(Severity::Note) } else { 0 };
    let listed = count_of(Severity::High).max(MOST_FINDINGS).min(wanted);
    for same in &groups[..listed] {
        findings::repeated(page, same);
    }
    if listed < groups.len() {
        let rest = count(groups.len() - listed, if listed == 0 { "note" } else { "more finding" });
        page.say(format!("{rest} under Files."), look::FAINT);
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
        title.push("  ", look::PLAIN);
        title.push(trust_phrase(item), look::trust(item.trust, item.needs_review()));
    }
    page.line(title);
    if let Some(unreadable) = &item.found.unreadable {
        page.say(format!("{} It cannot be approved.", unreadable.reason()), look::DANGER);
    }
    let ruling = item.ruling(Counting::Usual);
    if matches!(
        ruling,
        Ruling::Passes(Pass::IgnoredDependency | Pass::UsersLocalFile | Pass::Excused(_))
    ) {
        page.say(ruling.reason(), look::FAINT);
    }
    let is_own = item.found.owner == Owner::UsersLocalFile;
    if is_own && matches!(ruling, Ruling::Stops(Stop::New | Stop::Changed)) {
        page.warn(WHY_OWN_FILE_COUNTS);
    }
    if item.trust != Trust::Rejected
        && item.digest().is_some_and(|digest| item.decided.rejected_digests.contains(digest))
    {
        page.say("You rejected exactly this content here earlier.", look::DANGER);
    }
    if let Some(ledger) = item.found.ledger_mismatch() {
        page.say("Its hash differs from the agent's ledger.", look::DANGER);
        let recorded = ledger.recorded.as_deref().unwrap_or_default();
        page.hang(&Line::new("recorded ", look::FAINT), Line::plain(recorded));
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
            let changed = format!("; changed since you {}", item.earlier_decision());
            format!("rejected on {when}{again}{}", if item.has_changed() { &changed } else { "" })
        }
        (Trust::Changed, _) if item.found.definition().is_deleted => {
            "deleted, and its guards with it".into()
        }
        (Trust::Approved, _) if item.is_unread => "accepted unread, for this repository".into(),
        (Trust::Approved, Some(when)) if is_as_approved => format!("approved on {when}"),
        (Trust::Approved, _) => "approved earlier, with exactly this content".into(),
        (Trust::Changed, Some(when)) if !is_as_approved => {
            format!("changed since you {} on {when}", item.earlier_decision())
        }
        (Trust::Changed, Some(_)) if item.kind() == Kind::Plugin => {
            "changed: this repository now loads it".into()
        }
        (Trust::Changed, Some(_)) if item.found.ledger_mismatch().is_none() => {
            "changed: now reached under another name".into()
        }
        (Trust::Changed, _) => "changed".into(),
        (Trust::New, _) => "new, never decided on".into(),
    }
}

pub fn powers(page: &mut Page, report: &Report) {
    let mut lead = Line::new("Can: ", look::STRONG);
    let mut add = |text: &str, style| {
        page.hang(&lead, Line::new(text, style));
        lead = Line::default().padded(lead.width());
    };
    let powers = crate::content::findings::powers::of(&report.effects);
    let grave = powers.iter().filter(|power| power.severity != Severity::Note).count();
    let listed = grave.max(MOST_POWERS);
    for power in powers.iter().take(listed) {
        let is_a_note = power.severity == Severity::Note;
        add(&power.text, if is_a_note { look::PLAIN } else { look::severity(power.severity) });
    }
    if powers.len() > listed {
        let more = count(powers.len() - listed, "more thing");
        add(&format!("do {more}, listed under Files"), look::PLAIN);
    }
    if !report.scripts.is_empty() {
        let scripts = count(report.scripts.len(), "script");
        add(&format!("use {scripts}: {}", some_of(&report.scripts, 4)), look::PLAIN);
    }
    if !report.sites.is_empty() {
        let sites = some_of(&report.sites.iter().collect::<Vec<_>>(), 6);
        page.hang(&Line::new("Links to ", look::STRONG), Line::plain(sites));
    }
}

/// An approval covers these too, and the preview does not show them.
fn other_files(page: &mut Page, item: &Item) {
    let is_other = |entry: &&Entry| !matches!(entry.kind, EntryKind::Main | EntryKind::LeftOut);
    let others = item.entries().iter().filter(is_other);
    let paths: Vec<&str> = others.clone().map(|entry| &*entry.path).collect();
    if !paths.is_empty() {
        let size = byte_size(others.map(|entry| entry.size).sum());
        let files = count(paths.len(), "more file");
        let text = format!("{files} under Files, {size}: {}", some_of(&paths, 3));
        page.hang(&Line::new("Has: ", look::STRONG), Line::plain(text));
    }
}

fn verdicts(page: &mut Page, discovery: &Discovery, found: &Found) {
    page.line(row::hosts(discovery, found));
    if discovery.is_only_for_others(found) {
        let missing = discovery.hosts_that_miss(found).into_iter();
        page.plain(
            Vec::from_iter(missing.map(|host| why::not_read(discovery, host, found))).join(" "),
        );
    }
    let twins = discovery.twins_of(found);
    if !twins.is_empty() {
        let places = twins.iter().map(|twin| {
            format!("{} ({})", excerpt(&twin.name), twin.first_verdict().location(&discovery.env))
        });
        page.hang(
            &Line::new("= ", look::CAUTION),
            Line::plain(format!("Duplicate of {}.", some_of(&Vec::from_iter(places), 2))),
        );
    }
    let is_in_use = |verdict: &Verdict| discovery.is_in_use(verdict.host);
    let anyone_in_use = found.verdicts.iter().any(is_in_use);
    let mut said: Vec<(&String, Vec<&str>)> = Vec::new();
    for verdict in found.verdicts.iter().filter(|verdict| !anyone_in_use || is_in_use(verdict)) {
        let is_worth_saying =
            !matches!(verdict.status, Status::Active | Status::Unknown) || verdict.overrides_a_copy;
        let reason = is_worth_saying.then_some(&verdict.reason);
        for sentence in reason.into_iter().chain(&verdict.caveats) {
            match said.iter_mut().find(|(earlier, _)| *earlier == sentence) {
                Some((_, hosts)) if hosts.last() == Some(&verdict.host_name()) => {}
                Some((_, hosts)) => hosts.push(verdict.host_name()),
                None => said.push((sentence, vec![verdict.host_name()])),
            }
        }
    }
    for run in said.chunk_by(|a, b| a.1 == b.1) {
        let whose =
            if found.verdicts.len() > 1 { &format!("{}: ", run[0].1.join(", ")) } else { "" };
        let sentences: Vec<&str> = run.iter().map(|(sentence, _)| sentence.as_str()).collect();
        page.line(Line::new(whose, look::FAINT).with(sentences.join(" "), look::PLAIN));
    }
    for note in discovery.notes.iter().filter(|note| note.path == found.file()) {
        page.warn(&note.message);
    }
    for claim in &found.claims {
        page.say(claim.sentence(), look::FAINT);
    }
}
