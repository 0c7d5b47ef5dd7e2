//! Each host's verdict on a skill, with its reason.

use super::Page;
use crate::hosts::{Host, Verdict};
use crate::model::Status;
use crate::resolver::cost::Tokens;
use crate::resolver::{Counting, Discovery, Found, Item};
use crate::text::{Line, excerpt, look, with_commas};

/// For one of the user's agents that has no verdict on an item.
pub fn not_read(discovery: &Discovery, host: &Host, found: &Found) -> String {
    let (name, verdict) = (host.title(), found.first_verdict());
    match &verdict.source.plugin {
        Some(_) => format!("{name} does not have this plugin."),
        None if found.is_a_skill() => {
            format!("{name} does not read {}.", discovery.env.short(&verdict.source.folder))
        }
        None => format!("{name} does not read this file."),
    }
}

fn write_those_that_miss_it(page: &mut Page, discovery: &Discovery, found: &Found) {
    for host in discovery.hosts_that_miss(found) {
        page.gap();
        let status = Status::Unloaded;
        page.line(
            Line::new(host.id, look::STRONG).with(format!(" {status}"), look::status(status)),
        );
        let is_movable = found.is_a_skill() && found.first_verdict().source.plugin.is_none();
        let folder = host.skill_folders.first().filter(|_| is_movable);
        let advice =
            folder.map(|folder| format!(" In a project it reads {folder}.")).unwrap_or_default();
        page.hang(&Line::plain("  "), Line::plain(not_read(discovery, host, found) + &advice));
    }
}

pub fn write(page: &mut Page, discovery: &Discovery, item: &Item) {
    let (env, found) = (&discovery.env, &item.found);
    let is_only_for_others = discovery.is_only_for_others(found);
    if !is_only_for_others
        && found.verdicts.iter().any(|verdict| verdict.status != found.first_verdict().status)
    {
        let text = "The verdicts differ, because each agent has its own folders and rules.";
        page.say(text, look::FAINT);
    }
    let (users, others): (Vec<_>, Vec<_>) =
        found.verdicts.iter().partition(|verdict| discovery.is_in_use(verdict.host));
    users.into_iter().for_each(|verdict| write_verdict(page, discovery, item, verdict));
    write_those_that_miss_it(page, discovery, found);
    // An agent that the user may never have heard of is named only where it would load more.
    let is_spoken_of = |verdict: &&Verdict| {
        discovery.leads_with(verdict.host) || verdict.host.is_none_or(|it| discovery.speaks_of(it))
    };
    let nearest = found.verdicts.iter().filter(is_spoken_of).map(|verdict| verdict.status).min();
    let matters = |it: &&Verdict| is_spoken_of(it) || nearest.is_none_or(|least| it.status < least);
    others
        .into_iter()
        .filter(matters)
        .for_each(|verdict| write_verdict(page, discovery, item, verdict));
    page.gap();
    page.plain(item.ruling(Counting::Usual).reason());
    let is_linked = found.verdicts.iter().any(|it| it.path.as_deref() != Some(found.file()));
    if found.subject.is_some() && is_linked {
        page.plain(format!("The file itself is {}.", env.short(found.file())));
    }
    for claim in &found.claims {
        page.plain(claim.sentence());
    }
    for note in discovery.notes.iter().filter(|note| !note.is_half_there) {
        page.say(format!("Note: {}: {}", env.short(&note.path), note.message), look::FAINT);
    }
    for copy in discovery.copies_of(found).into_iter().take(20) {
        let location = copy.first_verdict().location(env);
        page.plain(format!("Another copy: {location} ({}).", copy.status()));
    }
}

fn write_verdict(page: &mut Page, discovery: &Discovery, item: &Item, verdict: &Verdict) {
    let (env, found, indent) = (&discovery.env, &item.found, Line::plain("  "));
    page.gap();
    let mut title = Line::new(verdict.host_name(), look::STRONG)
        .with(format!(" {}", verdict.status.on_screen()), look::status(verdict.status));
    if verdict.name != found.name {
        title.push(format!("  as {}", excerpt(&verdict.name)), look::FAINT);
    }
    if verdict.host.is_some() && !discovery.is_in_use(verdict.host) {
        title.push("  no sign of use here", look::FAINT);
    }
    page.line(title);
    page.hang(&indent, Line::plain(&verdict.reason));
    for caveat in &verdict.caveats {
        page.hang(&Line::new("  ! ", look::CAUTION), Line::plain(caveat));
    }
    let place = format!("{}, {}", verdict.location(env), verdict.scope());
    page.hang(&indent, Line::new(place, look::FAINT));

    let Tokens { always, on_use } = item.tokens(verdict);
    if always + on_use > 0 && discovery.leads_with(verdict.host) {
        let [always, on_use] = [always, on_use].map(with_commas);
        page.hang(
            &indent,
            Line::new(
                format!("About {always} tokens in every request, and {on_use} on use."),
                look::FAINT,
            ),
        );
    }
}
