//! Lays the sections out in the rows that there are. A command is wrapped, and a long list is folded.

use super::fact::Fact;
use super::loaded::LABEL_WIDTH;
use super::sections::{Heading, Section};
use crate::model::Severity;
use crate::pages::{Page, marker};
use crate::resolver::Catalog;
use crate::text::{Line, count, look, some_of};

/// Up to this many of what is hidden or runs at start are each shown before all else.
const MOST_URGENT: usize = 6;
const MOST_PLACES: usize = 3;
const AGENTS_WIDTH: usize = 22;

/// `sections` go from the gravest down. Each takes at least one entry, even if that does not fit.
pub fn page(catalog: &Catalog, sections: &[Section], width: usize, height: usize) -> Page {
    let with = |entries| {
        let mut shares = Vec::from_iter(sections.iter().zip(share_out(sections, entries)));
        shares.sort_by_key(|(section, _)| section.heading.position);
        let mut page = Page::new(width);
        for (section, room) in shares {
            write(&mut page, catalog, section.heading, &entries_of(&section.facts, room));
        }
        page
    };
    let mut fewer_and_fewer = (sections.len() + 1..=height).rev().map(with);
    fewer_and_fewer.find(|page| page.rows.len() <= height).unwrap_or_else(|| with(0))
}

fn by_item(facts: &[Fact]) -> impl Iterator<Item = &[Fact]> {
    facts.chunk_by(|a, b| a.item == b.item)
}

/// Every section has an entry. Then each gets a few, and what is left goes to the gravest.
fn share_out(sections: &[Section], entries: usize) -> Vec<usize> {
    let (mut rooms, mut spare) = (vec![1; sections.len()], entries.saturating_sub(sections.len()));
    for is_first_round in [true, false] {
        for (Section { heading, facts }, room) in sections.iter().zip(&mut rooms) {
            let items = by_item(facts).count();
            let wanted = match is_first_round {
                true if heading.is_urgent() && facts.len() <= MOST_URGENT => facts.len(),
                true => items.min(3),
                false => facts.len(),
            };
            // Part of one item's list says less than its count does.
            if wanted <= *room + spare || items > *room {
                let more = wanted.saturating_sub(*room).min(spare);
                *room += more;
                spare -= more;
            }
        }
    }
    rooms
}

fn entries_of(facts: &[Fact], room: usize) -> Vec<Fact> {
    if facts.len() <= room {
        return facts.to_vec();
    }
    let items = Vec::from_iter(by_item(facts));
    let (shown, rest) = items.split_at(if items.len() > room { room - 1 } else { items.len() });
    let mut entries = Vec::from_iter(shown.iter().map(|facts| Fact::folded(facts)));
    if let Some(first) = rest.first() {
        let times: usize = rest.iter().copied().flatten().map(|fact| fact.times).sum();
        let places = rest.iter().copied().flatten().flat_map(|fact| &fact.places);
        let places = count(std::collections::HashSet::<_>::from_iter(places).len(), "item");
        let more = if entries.is_empty() { "" } else { " more" };
        entries.push(Fact::about_several(first[0].item, format!("{times}{more} in {places}")));
    }
    entries
}

fn write(page: &mut Page, catalog: &Catalog, heading: Heading, entries: &[Fact]) {
    let mark = if heading.gravity == 0 { marker(Severity::High) } else { Line::default() };
    let mut label = mark.with(heading.label, look::STRONG);
    let agents_width = if page.width >= 100 { AGENTS_WIDTH } else { 0 };
    let room = page.width.saturating_sub(LABEL_WIDTH + agents_width);
    let place_column = room.saturating_sub(room.saturating_sub(24).clamp(8, 70) * 3 / 5);
    for (index, fact) in entries.iter().enumerate() {
        let what =
            Line::new(&fact.what, if fact.is_refused { look::STRUCK } else { heading.style });
        // A program is its own item.
        let places = Some(some_of(&fact.places, MOST_PLACES)).filter(|places| *places != fact.what);
        let places = Line::new(places.unwrap_or_default(), look::FAINT);
        let wrapped = what.wrap(room);
        let own_rows = wrapped.len();
        let mut rows = with_places(wrapped, places, place_column, room);
        // A row of its own would only say what the next entry says too.
        if entries.get(index + 1).is_some_and(|next| next.places == fact.places) {
            rows.truncate(own_rows);
        }
        let agents = Line::new(format!(" {}", agents_of(catalog, fact)), look::FAINT);
        rows[0] = std::mem::take(&mut rows[0]).padded(room).then(&agents.cut(agents_width));
        let first = page.rows.len();
        for row in rows {
            let label = std::mem::take(&mut label).fitted(LABEL_WIDTH);
            page.row(label.then(&row).cut(page.width).trimmed());
        }
        page.links.push(first);
        page.leads_to_items.push(fact.item);
        page.rows[first].parts.clone_from(&fact.parts);
    }
}

/// The places start at `column`, or as near to it as there is room: on the last row, else below it.
fn with_places(mut rows: Vec<Line>, places: Line, column: usize, room: usize) -> Vec<Line> {
    let last = rows.pop().unwrap_or_default();
    let start = column.min(room.saturating_sub(places.width()));
    if places.is_empty() || last.width() + 2 + places.width() <= room {
        let start = start.max(last.width() + 2);
        rows.push(if places.is_empty() { last } else { last.padded(start).then(&places) });
    } else {
        rows.extend([last, Line::default().padded(start).then(&places.cut_start(room))]);
    }
    rows
}

/// Only where the user has several, since one agent's name on every row says nothing.
fn agents_of(catalog: &Catalog, fact: &Fact) -> String {
    let discovery = &catalog.discovery;
    if fact.places.len() != 1 || discovery.agents_in_use() == 1 {
        return String::new();
    }
    let hosts = catalog.items[fact.item].found.verdicts.iter().filter_map(|verdict| verdict.host);
    let mut agents = Vec::from_iter(hosts.filter(|host| discovery.leads_with(Some(host))));
    agents.dedup();
    agents.join(" ")
}
