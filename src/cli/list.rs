//! `list`.

use super::json_forms::{OtherJson, ProblemJson, SCHEMA, SkillJson};
use super::{FINE, Invocation, Output, json_forms};
use crate::pages::{catalog as catalog_pages, row};
use crate::resolver::{Catalog, Item, resolve};
use crate::text::{Line, look};
use anyhow::Result;
use serde::Serialize;

const WIDEST_NAME: usize = 40;

#[derive(Serialize)]
struct ListJson<'a> {
    schema: u32,
    skills: Vec<SkillJson<'a>>,
    others: Vec<OtherJson<'a>>,
    problems: Vec<ProblemJson<'a>>,
    notes: Vec<ProblemJson<'a>>,
}

impl Invocation {
    pub(super) fn status(&mut self) -> Result<u8> {
        const ROWS: usize = 20;
        let catalog = resolve(&self.env, &self.options);
        let width = if self.out.is_terminal { self.out.width() } else { 80 };
        let mut page = crate::pages::overview::page(&catalog, width, ROWS);
        page.gap();
        let choices = crate::pages::overview::Backlog::of(&catalog).choices();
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
            let skills = catalog.skills().flat_map(|item| {
                item.found.verdicts.iter().map(move |verdict| SkillJson::new(item, verdict))
            });
            let others = catalog.items().filter(|item| !item.found.is_a_skill());
            self.out.json(&ListJson {
                schema: SCHEMA,
                skills: skills.collect(),
                others: others.map(OtherJson::new).collect(),
                problems: json_forms::problems(&catalog.discovery.problems),
                notes: json_forms::problems(&catalog.discovery.notes),
            })?;
        } else {
            write_groups(&mut self.out, &catalog)?;
        }
        Ok(FINE)
    }
}

fn write_groups(out: &mut Output, catalog: &Catalog) -> std::io::Result<()> {
    let skills: Vec<&Item> =
        catalog.items().filter(|item| catalog.discovery.is_listed(&item.found)).collect();
    if skills.is_empty() {
        out.page(&catalog_pages::nothing_found(&catalog.discovery, out.width()))?;
    }
    let name_width = skills
        .iter()
        .map(|item| row::name(&item.found).width())
        .max()
        .unwrap_or(0)
        .min(WIDEST_NAME);
    for group in skills.chunk_by(|a, b| {
        a.found.first_verdict().source.folder == b.found.first_verdict().source.folder
    }) {
        let source = &group[0].found.first_verdict().source;
        out.line(
            &Line::new(catalog.discovery.env.short(&source.folder), look::HEADING)
                .with(format!("  {}", source.scope), look::FAINT),
        )?;
        for item in group {
            let columns = [
                row::symbol(item),
                row::name(&item.found).padded(name_width),
                row::status(&catalog.discovery, &item.found).padded(12),
                row::trust(item).padded(8),
                row::findings(item).padded(2),
                row::hosts(&catalog.discovery, &item.found),
            ];
            out.line(
                &columns.iter().fold(Line::plain(" "), |line, column| {
                    line.with(" ", look::PLAIN).then(column)
                }),
            )?;
        }
    }
    let kinds = [
        ("problem: ", look::DANGER, &catalog.discovery.problems),
        ("note: ", look::FAINT, &catalog.discovery.notes),
    ];
    for (label, style, faults) in kinds {
        for fault in faults {
            let text = format!("{}: {}", catalog.discovery.env.short(&fault.path), fault.message);
            out.line(&Line::new(label, style).with(text, look::PLAIN))?;
        }
    }
    if skills.is_empty() { Ok(()) } else { out.line(&row::Totals::of(catalog).within(out.width())) }
}
