//! What an item runs, when, and what it may do, as a table whose rows lead to their lines.

use super::Page;
use super::page::source_lines;
use super::scripts::Scripts;
use crate::content::{Effect, EntryKind, Origin, Part, PartKind};
use crate::model::{EffectKind, When};
use crate::resolver::Item;
use crate::text::{Line, excerpt, look};
use std::sync::Arc;

/// Looking for scripts costs effects times files.
const MOST_SEARCHED_FOR_SCRIPTS: usize = 2000;

/// The groups that effects are shown in, in their order, each with its heading.
pub fn group_of(effect: &Effect) -> (usize, &'static str) {
    match (effect.kind, effect.when) {
        (EffectKind::Runs, When::Start) => (0, "Runs at start"),
        (EffectKind::Runs, When::Event) => (1, "Runs on events"),
        (EffectKind::Runs, When::Use) => (2, "Runs on use"),
        (EffectKind::Connects, _) => (3, "Connects to"),
        (EffectKind::Allows, _) => (4, "Allows unasked"),
        (EffectKind::Unknown, _) => (5, "Not understood"),
        (EffectKind::Loads, _) => (6, "Loads"),
        (EffectKind::Sets, _) => (7, "Sets"),
    }
}

/// A command keeps its own lines.
pub fn write_what(page: &mut Page, lead: &Line, effect: &Effect) {
    let is_said_by_the_group = match &effect.origin {
        Origin::Setting | Origin::Variable | Origin::UnknownKey | Origin::Program => true,
        Origin::Permissions(key) => key == "permissions.allow",
        _ => false,
    };
    let mut first = Line::default();
    if !is_said_by_the_group {
        first.push(format!("{}: ", effect.origin), look::ACCENT);
    }
    let mut lines = Vec::from_iter(
        source_lines(&effect.what, 1, look::PLAIN).into_iter().map(|(_, line)| line),
    );
    // An approval does not cover the package's next version.
    if let Some(last) = lines.last_mut().filter(|_| effect.is_unpinned()) {
        last.push(" (unpinned)", look::CAUTION);
    }
    let mut lines = lines.into_iter();
    page.link(lead, first.then(&lines.next().unwrap_or_default()), &effect.file, effect.line);
    for line in lines {
        page.hang(&Line::default().padded(lead.width()), line);
    }
}

/// Why it does not come about, for every agent or for some.
pub fn why_off(item: &Item, effect: &Effect) -> Option<String> {
    let hosts = item.found.off_for(effect);
    match item.found.is_refused(effect) {
        true => Some("refused".into()),
        false => (!hosts.is_empty()).then(|| format!("off for {}", hosts.join(", "))),
    }
}

/// `None` unless it can be refused alone.
pub fn part_to_refuse(item: &Item, effect: &Effect) -> Option<Arc<Part>> {
    effect.part.clone().filter(|part| item.found.way_to_refuse(part.kind).is_some())
}

fn write_with_its_state(page: &mut Page, lead: &Line, item: &Item, effect: &Effect) {
    let (first, state) = (page.rows.len(), why_off(item, effect));
    let state =
        state.map(|state| Line::new(format!("{state} "), look::CAUTION)).unwrap_or_default();
    write_what(page, &lead.clone().then(&state), effect);
    let part = part_to_refuse(item, effect).map(|part| (item.found.id.clone(), part));
    page.rows[first].parts.extend(part);
    if item.found.is_refused(effect) {
        for row in &mut page.rows[first..] {
            row.line = struck(std::mem::take(&mut row.line));
        }
    }
}

/// All but the word that says why.
pub fn struck(line: Line) -> Line {
    line.restyled(|style| if style == look::CAUTION { style } else { style.patch(look::STRUCK) })
}

/// Each id that `reject` takes.
pub fn write_ids(page: &mut Page, item: &Item) {
    let parts = item
        .report
        .effects
        .iter()
        .filter(|it| it.stands_for_its_part && part_to_refuse(item, it).is_some());
    for (index, effect) in parts.enumerate() {
        if index == 0 {
            page.rule("What can be refused alone");
        }
        let id = Line::new(item.found.id_of(&effect.name()), look::ACCENT);
        let is_told_by_its_id =
            effect.part.as_ref().is_some_and(|part| part.kind != PartKind::Hook);
        page.line(if is_told_by_its_id {
            id
        } else {
            id.with(format!("  {}", excerpt(&effect.what)), look::FAINT)
        });
    }
}

pub fn write(page: &mut Page, mut scripts: Scripts) {
    write_some(page, &mut scripts, |_| true);
    write_not_followed(page, &scripts.reading.item);
}

pub fn write_some(page: &mut Page, scripts: &mut Scripts, is_wanted: impl Fn(&Effect) -> bool) {
    let item = &*scripts.reading.item;
    let mut effects = Vec::from_iter(item.report.effects.iter().filter(|it| is_wanted(it)));
    effects.sort_by_key(|effect| (group_of(effect), &effect.file, effect.line));
    let main = item.found.subject.as_ref().map(|subject| subject.main_name()).unwrap_or_default();
    let digits = effects.iter().map(|effect| effect.line).max().unwrap_or(0).to_string().len();
    let mut searches = 0..MOST_SEARCHED_FOR_SCRIPTS;
    for group in effects.chunk_by(|a, b| group_of(a) == group_of(b)) {
        page.gap();
        page.title(group_of(group[0]).1);
        for in_file in group.chunk_by(|a, b| a.file == b.file) {
            if in_file[0].file != main {
                page.say(&in_file[0].file, look::FAINT);
            }
            for effect in in_file {
                let lead = Line::new(format!("{:>digits$} ", effect.line), look::FAINT);
                write_with_its_state(page, &lead, item, effect);
                let names_files = matches!(effect.kind, EffectKind::Runs | EffectKind::Loads);
                if names_files && searches.next().is_some() {
                    scripts.write(page, effect, lead.width());
                }
            }
        }
    }
}

/// A skill's effects are said in words, so only those that run the project's files get a row.
pub fn write_reach_of_a_skill(page: &mut Page, mut scripts: Scripts) {
    let item = &*scripts.reading.item;
    for effect in item.report.effects.iter().filter(|effect| !effect.reach.is_empty()) {
        write_what(page, &Line::default(), effect);
        scripts.write(page, effect, 0);
    }
    write_not_followed(page, item);
}

fn write_not_followed(page: &mut Page, item: &Item) {
    let mut gaps = item.found.definition().not_followed.clone();
    for entry in item.entries() {
        if matches!(entry.kind, EntryKind::Outside | EntryKind::Private) {
            gaps.push(format!("{} (may hold secrets)", entry.path));
        }
    }

    if !gaps.is_empty() {
        page.gap();
        page.hang(&Line::new("Not followed: ", look::STRONG), Line::plain(gaps.join(", ")));
    }
}
