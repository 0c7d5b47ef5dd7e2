//! What a repository does to an agent, on one screen. Each line leads to its item.

mod fact;
mod loaded;
mod sections;
mod table;

use super::Page;
use crate::content::Effect;
use crate::model::{Kind, Scope, Trust};
use crate::resolver::{Catalog, Discovery, Item};
use crate::text::{Line, count, look};
use fact::Listed;
use std::collections::HashSet;

/// It fits `height` rows, by folding long lists into counts, the gravest last.
pub fn page(catalog: &Catalog, width: usize, height: usize) -> Page {
    let (mut page, discovery) = (Page::new(width.min(160)), &*catalog.discovery);
    let items_that = |are_wanted: fn(&Item) -> bool| -> Vec<Listed> {
        catalog.items().enumerate().filter(|(_, item)| are_wanted(item)).collect()
    };
    let steps: HashSet<_> = catalog.steps().iter().map(|item| &item.found.id).collect();
    let mut due = items_that(Item::needs_review);
    due.retain(|(_, item)| steps.contains(&item.found.id));
    let approved = items_that(|Item { trust, found, excuse, .. }| {
        (*trust == Trust::Approved || excuse.is_some())
            && found.scope() == Scope::Project
            && !found.is_switched_off()
    });
    let offered = items_that(would_run_code);
    let headline = headline(discovery, &due, &offered);
    let place = Line::plain(discovery.env.tilde(discovery.env.project())).cut_start(page.width / 3);
    page.line(place.with(": ", look::PLAIN).with(headline, look::STRONG));
    page.gap();
    let footnotes = footnotes(catalog, &approved);
    let taken = page.rows.len() + footnotes.len() + usize::from(!footnotes.is_empty());
    let loaded = loaded::page(catalog, page.width);
    let mut sections = sections::of(&if due.is_empty() { what_loads(catalog) } else { due });
    sections.extend(sections::once_installed(&offered));
    let room = height.saturating_sub(taken + loaded.rows.len());
    page.append(table::page(catalog, &sections, page.width, room));
    page.append(loaded);
    if !footnotes.is_empty() {
        page.gap();
    }
    for footnote in footnotes {
        page.row(footnote.cut(page.width));
    }
    page
}

/// It has the one count of what is left.
fn headline(discovery: &Discovery, due: &[Listed], offered: &[Listed]) -> String {
    let any = |is_so: fn(&Item) -> bool| due.iter().any(|(_, item)| is_so(item));
    let remark = if due.is_empty() && discovery.problems.is_empty() {
        return "nothing to review.".into();
    } else if due.is_empty() {
        return "it could not all be checked.".into();
    } else if any(|item| !item.report.effects.is_empty()) {
        ""
    } else if any(|item| item.found.unreadable.is_some() || item.kind() == Kind::Files) {
        " What some of it does is not known."
    } else if !offered.is_empty() {
        &format!(" {} would run code.", count(offered.len(), "plugin"))
    } else {
        " None acts by itself."
    };
    format!("{} to review.{remark}", due.len())
}

/// A plugin stands for its skills.
fn what_loads(catalog: &Catalog) -> Vec<Listed<'_>> {
    let loads = |Item { found, trust, .. }: &Item| match found.scope() {
        Scope::Project => {
            !found.is_switched_off()
                && !found.is_outside_agent_folders()
                && (*trust == Trust::Approved || found.status().loads())
        }
        _ => {
            catalog.discovery.is_the_users_and_loads(found)
                && !(found.is_a_skill() && found.installed_in().is_some())
        }
    };
    catalog.items().enumerate().filter(|(_, item)| loads(item)).collect()
}

/// For a plugin that is only published here.
pub fn would_run_code(item: &Item) -> bool {
    let is_offered = item.kind() == Kind::Plugin && item.found.is_outside_agent_folders();
    is_offered && !item.needs_review() && item.report.effects.iter().any(Effect::runs_or_connects)
}

fn footnotes(catalog: &Catalog, approved: &[Listed]) -> Vec<Line> {
    let Discovery { env, problems, .. } = &*catalog.discovery;
    let mut lines = Vec::new();
    if let Some(first) = problems.first() {
        let (problems, path) = (count(problems.len(), "problem"), env.short(&first.path));
        lines.push(Line::new(format!("{problems}. {path}: {}", first.message), look::DANGER));
    }
    let mut add = |text: String| lines.push(Line::new(text, look::FAINT));
    let unread = approved.iter().filter(|(_, item)| item.is_unread).count();
    let passed = approved.iter().filter(|(_, item)| item.excuse.is_some()).count();
    match (catalog.discovery.decisions.followed_in(env), passed) {
        (None, 0) => {}
        (None, _) => add(format!("{passed} passed without review.")),
        (Some(branch), _) => {
            add(format!("You follow {}. {passed} passed without review.", branch.name))
        }
    }
    match (approved.len() - unread - passed, unread) {
        (0, 0) => {}
        (read, 0) => add(format!("{read} approved.")),
        (0, unread) => add(format!("{unread} accepted unread.")),
        (read, unread) => add(format!("{read} approved, and {unread} accepted unread.")),
    }
    let plugins = catalog.items().filter(|item| item.kind() == Kind::Plugin);
    let unused = plugins.filter(|item| item.found.is_outside_agent_folders()).count();
    if unused > 0 {
        add(format!("{} published here, which no agent loads from here.", count(unused, "plugin")));
    }
    lines
}
