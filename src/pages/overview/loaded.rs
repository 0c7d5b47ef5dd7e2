//! The end of the overview: what loads here, the user's own included, what that costs, and what
//! could go.

use crate::files::paths;
use crate::hosts::{Cut, Verdict};
use crate::model::{Kind, Scope, Status};
use crate::pages::{Page, why};
use crate::resolver::always_sent::AlwaysSent;
use crate::resolver::cost::tokens_of_a_list;
use crate::resolver::{Catalog, Discovery, Found};
use crate::text::look::{self, Style};
use crate::text::{Line, count, excerpt, some_of, with_commas};

pub const LABEL_WIDTH: usize = 16;
const BAR_WIDTH: usize = 14;
const MOST_AGENTS: usize = 3;
const MOST_NOT_LOADED: usize = 3;

/// In the order of `AlwaysSent::by_source`. Each has its own shade, to read without colour.
const SOURCES: [(&str, &str, Style); 3] =
    [("█", "project", look::ACCENT), ("▓", "yours", look::GOOD), ("▒", "plugins", look::KEYWORD)];
const BUILT_IN: &str = "░";

/// While something needs review, that gets the room, and this only says the cost.
pub fn page(catalog: &Catalog, width: usize) -> Page {
    let (mut page, discovery) = (Page::new(width), &*catalog.discovery);
    let is_brief = catalog.items().any(|item| item.needs_review());
    if !is_brief {
        write_yours(&mut page, discovery);
    }
    let agents = AlwaysSent::of(catalog);
    let has_several = !is_brief && discovery.agents_in_use() > 0;
    let shown = agents.iter().take(if has_several { MOST_AGENTS } else { 1 });
    for (index, sent) in shown.enumerate() {
        page.row(label("Always sent", index).then(&bar(sent)).then(&total(sent)).cut(width));
        if index == 0 && !is_brief {
            page.row(label("", 0).then(&legend(sent)).cut(width));
        }
    }
    for (index, sent) in agents.iter().filter(|sent| !sent.cut.is_empty()).enumerate() {
        let first = sent.cut.values().flatten().next().copied();
        let text = Line::new(what_is_cut(discovery, sent), look::CAUTION);
        write(&mut page, &label("Cut", index), text, first);
    }
    if !is_brief {
        write_duplicates(&mut page, discovery);
    }
    write_not_loaded(&mut page, discovery, is_brief);
    page
}

/// Only the first row of a section has its label.
fn label(text: &str, index: usize) -> Line {
    Line::new(if index == 0 { text } else { "" }, look::STRONG).padded(LABEL_WIDTH)
}

/// `item` is the position in the catalog that the row leads to.
fn write(page: &mut Page, label: &Line, text: Line, item: Option<usize>) {
    page.links.extend(item.map(|_| page.rows.len()));
    page.leads_to_items.extend(item);
    page.hang(label, text);
}

fn write_yours(page: &mut Page, discovery: &Discovery) {
    let (mut skills, mut plugins, mut in_plugins) = (0, 0, 0);
    for found in discovery.found.iter().filter(|found| discovery.is_the_users_and_loads(found)) {
        match (found.kind(), &found.first_verdict().source.plugin) {
            (Kind::Plugin, _) => plugins += 1,
            (_, Some(_)) => in_plugins += 1,
            (_, None) => skills += 1,
        }
    }
    let own = (skills > 0).then(|| count(skills, "skill"));
    let plugins = (plugins > 0)
        .then(|| format!("{} with {}", count(plugins, "plugin"), count(in_plugins, "skill")));
    let parts = Vec::from_iter(own.into_iter().chain(plugins));
    if !parts.is_empty() {
        page.hang(&label("Yours", 0), Line::plain(parts.join(", and ")));
    }
}

/// Each source in its share, then the agent's own skills, and dots for the room left in the budget.
fn bar(sent: &AlwaysSent) -> Line {
    let [built_in, room] =
        sent.budget.map_or([0; 2], |it| it.bytes_built_in_and_left().map(tokens_of_a_list));
    let whole = (sent.total() + built_in + room).max(1);
    let (mut bar, mut so_far) = (Line::default(), 0);
    for ((shade, _, style), tokens) in SOURCES.into_iter().zip(sent.by_source) {
        so_far += tokens;
        let cells = (so_far * BAR_WIDTH).div_ceil(whole) - bar.width();
        bar.push(shade.repeat(cells), style);
    }
    let cells = ((so_far + built_in) * BAR_WIDTH).div_ceil(whole) - bar.width();
    bar.push(BUILT_IN.repeat(cells), look::FAINT);
    let dots = "·".repeat(BAR_WIDTH - bar.width());
    bar.with(dots, look::FAINT)
}

fn total(sent: &AlwaysSent) -> Line {
    let text = format!(" {} ~{} tokens", sent.host.id, with_commas(sent.total()));
    let mut line = Line::plain(text);
    if let Some(budget) = sent.budget {
        let percent = (budget.wanted * 100).div_ceil(budget.limit.max(1));
        let style = if percent > 100 { look::CAUTION } else { look::FAINT };
        line.push(format!(", skills {percent}% of budget"), style);
    }
    line
}

fn legend(sent: &AlwaysSent) -> Line {
    let sources = SOURCES.into_iter().zip(sent.by_source).filter(|(_, tokens)| *tokens > 0);
    let legend = sources.fold(Line::default(), |line, ((shade, name, style), tokens)| {
        line.with(shade, style).with(format!(" {name} {}  ", with_commas(tokens)), look::FAINT)
    });
    match sent.budget.is_some_and(|budget| budget.built_in > 0) {
        true => legend.with(format!("{BUILT_IN} built in"), look::FAINT),
        false => legend.trimmed(),
    }
}

fn names(discovery: &Discovery, positions: &[usize]) -> String {
    some_of(&Vec::from_iter(positions.iter().map(|&at| excerpt(&discovery.found[at].name))), 2)
}

fn what_is_cut(discovery: &Discovery, sent: &AlwaysSent) -> String {
    let clause = |(how, items): (&Cut, &Vec<usize>)| match how {
        Cut::LeftOut => format!("leaves out {}", names(discovery, items)),
        Cut::NameOnly => format!("drops the description of {}", names(discovery, items)),
        Cut::AtRisk => "drops the descriptions of the least used skills".to_owned(),
        Cut::Shortened => format!("shortens {}", names(discovery, items)),
    };
    let limit = sent.budget.filter(|budget| budget.wanted > budget.limit);
    let limit = limit.map(|budget| format!(" Its budget for skills is {}.", budget.size()));
    let clauses = Vec::from_iter(sent.cut.iter().map(clause)).join("; it ");
    format!("{} {clauses}.{}", sent.host.title(), limit.unwrap_or_default())
}

fn write_duplicates(page: &mut Page, discovery: &Discovery) {
    // The user's own names are shorter than a plugin's, and come after them.
    let all = (0..discovery.found.len()).rev();
    let duplicates =
        Vec::from_iter(all.filter(|&at| discovery.is_a_duplicate(&discovery.found[at])));
    if let Some(&first) = duplicates.first() {
        let hint = Line::new("  is:duplicate", look::FAINT);
        let room = page.width.saturating_sub(LABEL_WIDTH + hint.width());
        let text =
            format!("{}: {}", count(duplicates.len(), "skill"), names(discovery, &duplicates));
        let text = Line::plain(text).cut(room).then(&hint);
        write(page, &label("Duplicates", 0), text, Some(first));
    }
}

/// `None` for one that loads, or that the user switched off.
fn why_not(discovery: &Discovery, found: &Found) -> Option<String> {
    let is_users = |verdict: &&Verdict| discovery.leads_with(verdict.host);
    match discovery.leading_status(found) {
        _ if found.scope() == Scope::Builtin || found.is_outside_agent_folders() => None,
        _ if !matches!(found.kind(), Kind::Skill | Kind::Plugin) => None,
        Status::Unloaded if discovery.is_only_for_others(found) => {
            Some(why::not_read(discovery, discovery.hosts_that_miss(found).first()?, found))
        }
        status @ (Status::Invalid | Status::Shadowed) => {
            let verdict = found.verdicts.iter().filter(is_users).find(|it| it.status == status)?;
            Some(verdict.reason.clone())
        }
        _ => None,
    }
}

fn write_not_loaded(page: &mut Page, discovery: &Discovery, is_brief: bool) {
    let notes = discovery.notes.iter().filter(|note| note.is_half_there);
    let notes =
        notes.map(|note| (None, format!("{}: {}", paths::name_of(&note.path), note.message)));
    let items =
        discovery.found.iter().enumerate().filter(|_| !is_brief).filter_map(|(at, found)| {
            Some((Some(at), format!("{}: {}", excerpt(&found.name), why_not(discovery, found)?)))
        });
    let all = Vec::from_iter(notes.chain(items));
    let most = if is_brief { 1 } else { MOST_NOT_LOADED };
    let room = page.width.saturating_sub(LABEL_WIDTH);
    for (index, (item, text)) in all.iter().take(most).enumerate() {
        // A note has no item to lead to, so it is said whole.
        let text = Line::plain(text).cut(if item.is_some() { room } else { 3 * room });
        write(page, &label("Not loaded", index), text, *item);
    }
    if let Some((item, _)) = all.get(most) {
        let more = Line::new(format!("and {} more", all.len() - most), look::FAINT);
        write(page, &label("", 0), more, *item);
    }
}
