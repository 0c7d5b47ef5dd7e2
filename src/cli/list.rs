//! `list`.

use super::args::List;
use super::json_forms::Document;
use super::{FINE, Invocation, Output};
use crate::model::Problem;
use crate::pages::{catalog as catalog_pages, overview, row};
use crate::resolver::{Discovery, Item, resolve};
use crate::text::{Line, look};
use crate::tui;
use anyhow::Result;
use std::io;

const WIDEST_NAME: usize = 40;

impl Invocation {
    pub(super) fn status(&mut self) -> Result<u8> {
        const ROWS: usize = 20;
        let catalog = resolve(&self.env, &self.options);
        let width = if self.out.is_terminal { self.out.width() } else { 80 };
        // In a marketplace, each plugin that would run something gets a row.
        let plugins = catalog.items().filter(|item| overview::would_run_code(item)).count();
        let mut page = overview::page(&catalog, width, ROWS.max(ROWS - 4 + plugins));
        page.gap();
        let row::Totals { to_review, only_text, .. } = row::Totals::of(&catalog);
        let choices = [
            (to_review, "To review: ", ""),
            (only_text, "To accept what is only text, unread: ", " approve --rest"),
        ];
        for (_, choice, command) in choices.into_iter().filter(|(items, ..)| *items > 0) {
            let line = Line::new(format!("skillvet{}{command}", self.flags), look::ACCENT);
            page.hang(&Line::plain(choice), line);
        }
        self.out.page(&page)?;
        Ok(FINE)
    }

    pub(super) fn list(&mut self, List { json, filter, by_cost }: List) -> Result<u8> {
        let catalog = resolve(&self.env, &self.options);
        let (discovery, out) = (&*catalog.discovery, &mut self.out);
        let mut items = match &filter {
            Some(filter) => tui::matching(&catalog, filter),
            None => {
                catalog.items().filter(|item| json || discovery.is_listed(&item.found)).collect()
            }
        };
        if by_cost {
            items.sort_by_cached_key(|item| item.rank_by_cost(discovery));
        }
        if json {
            out.json(&Document::of_list(discovery, &items))?;
            return Ok(FINE);
        }
        match (&filter, &items[..]) {
            (Some(_), []) => out.say("Nothing matches.")?,
            (None, []) => out.page(&catalog_pages::nothing_found(discovery, out.width()))?,
            _ if by_cost => write_costs(out, discovery, &items)?,
            _ => write_groups(out, discovery, &items)?,
        }
        let notes = if filter.is_none() { &discovery.notes[..] } else { &[] };
        write_faults(out, discovery, notes)?;
        if filter.is_none() && !items.is_empty() {
            out.line(&row::Totals::of(&catalog).within(out.width()))?;
        }
        Ok(FINE)
    }
}

fn name(discovery: &Discovery, item: &Item) -> Line {
    row::name(&item.found).then(&row::twin_mark(discovery, &item.found))
}

fn name_width(discovery: &Discovery, items: &[&Item]) -> usize {
    items.iter().map(|item| name(discovery, item).width()).max().unwrap_or(0).min(WIDEST_NAME)
}

fn write_costs(out: &mut Output, discovery: &Discovery, items: &[&Item]) -> io::Result<()> {
    out.line(&row::cost(None).with("  tokens, estimated", look::PLAIN).restyled(|_| look::FAINT))?;
    let width = name_width(discovery, items);
    for item in items {
        let place = item.found.first_verdict().location(&discovery.env);
        let line = row::cost(Some(item.cost(discovery))).with("  ", look::PLAIN);
        out.line(
            &line.then(&name(discovery, item).padded(width)).with(format!(" {place}"), look::FAINT),
        )?;
    }
    Ok(())
}

fn write_groups(out: &mut Output, discovery: &Discovery, items: &[&Item]) -> io::Result<()> {
    let width = name_width(discovery, items);
    let source_of = |item: &Item| item.found.first_verdict().source.clone();
    for group in items.chunk_by(|a, b| source_of(a).folder == source_of(b).folder) {
        let source = source_of(group[0]);
        let heading = Line::new(discovery.env.short(&source.folder), look::HEADING);
        out.line(&heading.with(format!("  {}", source.scope), look::FAINT))?;
        for item in group {
            let columns = [
                row::symbol(item),
                name(discovery, item).padded(width),
                row::status(discovery, &item.found).padded(12),
                row::trust(item).padded(8),
                row::findings(item).padded(2),
                row::hosts(discovery, &item.found),
            ];
            let join = |line: Line, column| line.with(" ", look::PLAIN).then(column);
            out.line(&columns.iter().fold(Line::plain(" "), join))?;
        }
    }
    Ok(())
}

fn write_faults(out: &mut Output, discovery: &Discovery, notes: &[Problem]) -> io::Result<()> {
    let problems = ("problem: ", look::DANGER, &discovery.problems[..]);
    for (label, style, faults) in [problems, ("note: ", look::FAINT, notes)] {
        for fault in faults {
            let text = format!("{}: {}", discovery.env.short(&fault.path), fault.message);
            out.line(&Line::new(label, style).with(text, look::PLAIN))?;
        }
    }
    Ok(())
}
