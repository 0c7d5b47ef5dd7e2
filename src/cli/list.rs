//! `list`.

use super::json_forms::Document;
use super::{FINE, Invocation, Output};
use crate::pages::{catalog as catalog_pages, overview, row};
use crate::resolver::{Catalog, Item, resolve};
use crate::text::{Line, look};
use anyhow::Result;

const WIDEST_NAME: usize = 40;

impl Invocation {
    pub(super) fn status(&mut self) -> Result<u8> {
        const ROWS: usize = 20;
        let catalog = resolve(&self.env, &self.options);
        let width = if self.out.is_terminal { self.out.width() } else { 80 };
        let mut page = overview::page(&catalog, width, ROWS);
        page.gap();
        let choices = overview::Backlog::of(&catalog).choices();
        for (choice, command) in choices.iter().zip(["", " approve --rest"]) {
            if let Some(choice) = choice {
                let line = Line::new(format!("skillvet{}{command}", self.flags), look::ACCENT);
                page.hang(&Line::plain(format!("To {choice}: ")), line);
            }
        }
        self.out.page(&page)?;
        Ok(FINE)
    }

    pub(super) fn list(&mut self, json: bool) -> Result<u8> {
        let catalog = resolve(&self.env, &self.options);
        if json {
            self.out.json(&Document::of_list(&catalog))?;
        } else {
            write_groups(&mut self.out, &catalog)?;
        }
        Ok(FINE)
    }
}

fn write_groups(out: &mut Output, catalog: &Catalog) -> std::io::Result<()> {
    let discovery = &catalog.discovery;
    let items: Vec<&Item> =
        catalog.items().filter(|item| discovery.is_listed(&item.found)).collect();
    if items.is_empty() {
        out.page(&catalog_pages::nothing_found(discovery, out.width()))?;
    }
    let widest = items.iter().map(|item| row::name(&item.found).width()).max().unwrap_or(0);
    let source_of = |item: &Item| item.found.first_verdict().source.clone();
    for group in items.chunk_by(|a, b| source_of(a).folder == source_of(b).folder) {
        let source = source_of(group[0]);
        let heading = Line::new(discovery.env.short(&source.folder), look::HEADING);
        out.line(&heading.with(format!("  {}", source.scope), look::FAINT))?;
        for item in group {
            let columns = [
                row::symbol(item),
                row::name(&item.found).padded(widest.min(WIDEST_NAME)),
                row::status(discovery, &item.found).padded(12),
                row::trust(item).padded(8),
                row::findings(item).padded(2),
                row::hosts(discovery, &item.found),
            ];
            let join = |line: Line, column| line.with(" ", look::PLAIN).then(column);
            out.line(&columns.iter().fold(Line::plain(" "), join))?;
        }
    }
    let problems = ("problem: ", look::DANGER, &discovery.problems);
    for (label, style, faults) in [problems, ("note: ", look::FAINT, &discovery.notes)] {
        for fault in faults {
            let text = format!("{}: {}", discovery.env.short(&fault.path), fault.message);
            out.line(&Line::new(label, style).with(text, look::PLAIN))?;
        }
    }
    if items.is_empty() { Ok(()) } else { out.line(&row::Totals::of(catalog).within(out.width())) }
}
