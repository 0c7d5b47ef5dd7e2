//! Each host's verdict on a skill, with its reason.

use super::Page;
use crate::resolver::{Counting, Discovery, Item};
use crate::text::{Line, look};

pub fn write(page: &mut Page, discovery: &Discovery, item: &Item) {
    let env = &discovery.env;
    if item.found.verdicts.iter().any(|verdict| verdict.status != item.found.first_verdict().status)
    {
        page.say(
            "The verdicts differ, because each agent has its own folders and rules.",
            look::FAINT,
        );
    }
    let indent = Line::plain("  ");
    let mut verdicts = Vec::from_iter(&item.found.verdicts);
    verdicts.sort_by_key(|verdict| !discovery.is_in_use(verdict.host));
    for verdict in verdicts {
        page.gap();
        let mut title = Line::new(verdict.host_name(), look::STRONG)
            .with(format!(" {}", verdict.status.on_screen()), look::status(verdict.status));
        if verdict.name != item.found.name {
            title.push(format!("  as {}", crate::text::excerpt(&verdict.name)), look::FAINT);
        }
        if verdict.host.is_some() && !discovery.is_in_use(verdict.host) {
            title.push("  no sign of use here", look::FAINT);
        }
        page.hang(&Line::default(), title);
        page.hang(&indent, Line::plain(&verdict.reason));
        for caveat in &verdict.caveats {
            page.hang(&Line::new("  ! ", look::CAUTION), Line::plain(caveat));
        }
        page.hang(
            &indent,
            Line::new(format!("{}, {}", verdict.location(env), verdict.scope()), look::FAINT),
        );
    }
    page.gap();
    page.say(item.ruling(Counting::Usual).reason(), look::PLAIN);
    if item.found.subject.is_some()
        && item
            .found
            .verdicts
            .iter()
            .any(|verdict| verdict.path.as_deref() != Some(item.found.file()))
    {
        page.say(format!("The file itself is {}.", env.short(item.found.file())), look::PLAIN);
    }
    for claim in &item.found.claims {
        page.say(claim.sentence(), look::PLAIN);
    }
    for note in &discovery.notes {
        page.say(format!("Note: {}: {}", env.short(&note.path), note.message), look::FAINT);
    }
    for copy in discovery.copies_of(&item.found).into_iter().take(20) {
        page.say(
            format!("Another copy: {} ({}).", copy.first_verdict().location(env), copy.status()),
            look::PLAIN,
        );
    }
}
