//! Each host's verdict on a skill, with its reason.

use super::Page;
use crate::resolver::{Counting, Discovery, Item};
use crate::text::{Line, excerpt, look};

pub fn write(page: &mut Page, discovery: &Discovery, item: &Item) {
    let (env, found) = (&discovery.env, &item.found);
    if found.verdicts.iter().any(|verdict| verdict.status != found.first_verdict().status) {
        let text = "The verdicts differ, because each agent has its own folders and rules.";
        page.say(text, look::FAINT);
    }
    let indent = Line::plain("  ");
    let mut verdicts = Vec::from_iter(&found.verdicts);
    verdicts.sort_by_key(|verdict| !discovery.is_in_use(verdict.host));
    for verdict in verdicts {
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
    }
    page.gap();
    page.plain(item.ruling(Counting::Usual).reason());
    let is_linked = found.verdicts.iter().any(|it| it.path.as_deref() != Some(found.file()));
    if found.subject.is_some() && is_linked {
        page.plain(format!("The file itself is {}.", env.short(found.file())));
    }
    for claim in &found.claims {
        page.plain(claim.sentence());
    }
    for note in &discovery.notes {
        page.say(format!("Note: {}: {}", env.short(&note.path), note.message), look::FAINT);
    }
    for copy in discovery.copies_of(found).into_iter().take(20) {
        let location = copy.first_verdict().location(env);
        page.plain(format!("Another copy: {location} ({}).", copy.status()));
    }
}
