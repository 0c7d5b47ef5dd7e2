//! What a repository does to an agent, on one screen. Each line leads to its item.

mod loaded;

use super::effects::{group_of, part_to_refuse, why_off};
use super::{Page, marker};
use crate::content::Part;
use crate::content::{Effect, Origin};
use crate::model::{EffectKind, Finding, Kind, Rule, Scope, Severity, Status, Trust};
use crate::resolver::{Catalog, Discovery, Item};
use crate::text::look::Style;
use crate::text::{Line, count, look, one_line};
use loaded::LABEL_WIDTH;
use std::collections::BTreeMap;
use std::collections::HashSet;
use std::sync::Arc;

/// An item with its position in the catalog.
type Listed<'a> = (usize, &'a Item);

#[derive(Clone, Copy)]
struct Heading {
    label: &'static str,
    /// Of the facts under it.
    style: Style,
    /// The lowest is the gravest, and gets spare rows first.
    gravity: usize,
    /// Its order on the page.
    position: usize,
}

const fn heading(label: &'static str, style: Style, gravity: usize, position: usize) -> Heading {
    Heading { label, style, gravity, position }
}

const CHANGED: Heading = heading("Changed", look::CAUTION, 2, 0);
const REJECTED: Heading = heading("Rejected", look::DANGER, 2, 0);
const NOT_CHECKED: Heading = heading("Not checked", look::DANGER, 2, 1);
/// Of each group of effects. These take the positions 2 to 9.
const GRAVITY_OF_EFFECTS: [usize; 8] = [1, 4, 6, 3, 5, 7, 8, 9];
const HIDDEN_TEXT: Heading = heading("Hidden text", look::DANGER, 0, 10);
const HIGH_FINDING: Heading = heading("High finding", look::DANGER, 0, 10);
const ONCE_INSTALLED: Heading = heading("If installed", look::PLAIN, 9, 14);
const ALWAYS_READ: Heading = heading("Always read", look::PLAIN, 10, 11);
const READ_ON_DEMAND: Heading = heading("Read on demand", look::PLAIN, 10, 12);
const OTHER_FILES: Heading = heading("Other files", look::PLAIN, 10, 13);

#[derive(Clone)]
struct Fact {
    /// The position of its item in the catalog.
    item: usize,
    what: String,
    place: String,
    /// What several of its kind are called.
    noun: &'static str,
    part: Option<Arc<Part>>,
    is_refused: bool,
}

struct Section {
    heading: Heading,
    facts: Vec<Fact>,
    /// How many rows it may take.
    room: usize,
}

/// How the items that need review divide.
#[derive(Clone, Copy, Default)]
pub struct Backlog {
    /// Those that must be read.
    pub first: usize,
    /// Those that can be accepted unread.
    pub rest: usize,
}

impl Backlog {
    pub fn of(catalog: &Catalog) -> Self {
        let rest = catalog.steps().iter().filter(|item| item.can_be_accepted_unread()).count();
        Self { first: catalog.steps().len() - rest, rest }
    }

    /// What the keys `r` and `B` would do, if anything.
    pub fn choices(self) -> [Option<String>; 2] {
        match (self.first, self.rest) {
            (0, 0) => [None, None],
            (first, 0) => [Some(format!("review {first}")), None],
            (0, rest) => [Some(format!("review {rest}")), Some(format!("accept {rest} unread"))],
            (first, rest) => [
                Some(format!("review the {first} first")),
                Some(format!("accept the other {rest} unread")),
            ],
        }
    }
}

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
    let acting = due.iter().filter(|(_, item)| !item.report.effects.is_empty()).count();
    let is_all_understood =
        due.iter().all(|(_, item)| item.found.unreadable.is_none() && item.kind() != Kind::Files);
    let headline = match (due.len(), acting) {
        (0, _) if !discovery.problems.is_empty() => "it could not all be checked.".to_owned(),
        (0, _) => "nothing to review.".to_owned(),
        (due, 0) if !is_all_understood => {
            format!("{due} to review. What some of it does is not known.")
        }
        (due, 0) if !offered.is_empty() => format!("{due} to review. {}", what_would_run(&offered)),
        (due, 0) => format!("{due} to review. None acts by itself."),
        (due, 1) => format!("{due} to review. 1 of them acts by itself."),
        (due, acting) => format!("{due} to review. {acting} of them act by themselves."),
    };
    let place = Line::plain(discovery.env.tilde(discovery.env.project())).cut_start(page.width / 3);
    page.line(place.with(": ", look::PLAIN).with(headline, look::STRONG));
    page.gap();
    let footnotes = footnotes(catalog, &approved);
    let taken = page.rows.len() + footnotes.len() + usize::from(!footnotes.is_empty());
    let loaded = loaded::page(catalog, page.width);
    let mut sections = sections(&if due.is_empty() { what_loads(catalog) } else { due });
    sections.extend(once_installed(&offered));
    share_out(&mut sections, height.saturating_sub(taken + loaded.rows.len()));
    sections.sort_by_key(|section| section.heading.position);
    for section in &sections {
        section.write(&mut page, catalog);
    }
    page.append(loaded);
    if !footnotes.is_empty() {
        page.gap();
    }
    for footnote in footnotes {
        page.row(footnote.cut(page.width));
    }
    page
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

/// On this machine or, as a server, on another.
pub fn runs(effect: &Effect) -> bool {
    matches!(effect.kind, EffectKind::Runs | EffectKind::Connects)
}

/// For a plugin that is only published here.
pub fn would_run_code(item: &Item) -> bool {
    let is_offered = item.kind() == Kind::Plugin && item.found.is_outside_agent_folders();
    is_offered && !item.needs_review() && item.report.effects.iter().any(runs)
}

fn what_would_run(offered: &[Listed]) -> String {
    format!("{} would run code.", count(offered.len(), "plugin"))
}

/// What each plugin of a marketplace would run.
fn once_installed(offered: &[Listed]) -> Option<Section> {
    let facts = offered.iter().flat_map(|&listed @ (_, plugin)| {
        let running = plugin.report.effects.iter().filter(|effect| runs(effect));
        running.map(move |effect| Fact::of_effect(listed, effect))
    });
    (!offered.is_empty()).then(|| Section {
        heading: ONCE_INSTALLED,
        facts: facts.collect(),
        room: 1,
    })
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

impl Fact {
    fn new((index, item): Listed, what: impl Into<String>) -> Self {
        let place = match item.kind() {
            Kind::Skill | Kind::Plugin => format!("{}: {}", item.kind(), item.found.name),
            _ => item.found.name.clone(),
        };
        Self { item: index, what: what.into(), place, noun: "", part: None, is_refused: false }
    }

    fn of_effect(listed @ (_, item): Listed, effect: &Effect) -> Self {
        let noun = match (effect.kind, &effect.origin) {
            (EffectKind::Runs, Origin::Hook { .. }) => "hook",
            (EffectKind::Runs, Origin::Server(_) | Origin::OfferedServer) => "server",
            _ => "",
        };
        let mut what = one_line(&effect.what.chars().take(400).collect::<String>());
        // Nearly every command starts with it, and it would leave no room for the rest.
        let of_a_plugin = ["${CLAUDE_PLUGIN_ROOT}/", "${CLAUDE_PLUGIN_ROOT:-.}/"];
        for root in ["\"$CLAUDE_PROJECT_DIR\"/", "$CLAUDE_PROJECT_DIR/", "${CLAUDE_PROJECT_DIR}/"]
            .into_iter()
            .chain(of_a_plugin)
        {
            what = what.replace(root, "./");
        }
        let unpinned = (Rule::UnpinnedPackage, &effect.file, effect.line);
        if item.findings().iter().any(|found| (found.rule, &found.file, found.line) == unpinned) {
            what += " (unpinned)";
        }
        let what = why_off(item, effect).map_or(what.clone(), |state| format!("{state}: {what}"));
        let (part, is_refused) = (part_to_refuse(item, effect), item.found.is_refused(effect));
        Self { noun, part, is_refused, ..Self::new(listed, what) }
    }

    fn of_finding(listed @ (_, item): Listed, Finding { file, message, .. }: &Finding) -> Self {
        let hidden = message.split_once(" hide the text ").map(|(_, it)| it.trim_end_matches('.'));
        let mut fact = Self::new(listed, hidden.unwrap_or(message));
        if item.kind() == Kind::Instructions && item.found.locate(file) != item.found.file() {
            fact.place = format!("{file}, in {}", item.found.name);
        }
        fact
    }

    /// Several facts about one item, on one row.
    fn folded(facts: &[Self]) -> Self {
        let first @ Self { noun, what, .. } = &facts[0];
        let what = match facts.len() {
            1 => return first.clone(),
            all if !noun.is_empty() && facts.iter().all(|fact| fact.noun == *noun) => {
                format!("{}: {what}, …", count(all, noun))
            }
            all => format!("{} and {} more", Line::plain(what).cut(24), all - 1),
        };
        Self { what, part: None, is_refused: false, ..first.clone() }
    }
}

/// From the gravest down.
fn sections(shown: &[Listed]) -> Vec<Section> {
    let mut by_gravity = BTreeMap::new();
    let mut add = |heading: Heading, fact| {
        let section = by_gravity.entry((heading.gravity, heading.position, heading.label));
        section.or_insert(Section { heading, facts: Vec::new(), room: 1 }).facts.push(fact);
    };
    let [mut always, mut on_demand, mut others]: [Vec<Listed>; 3] = Default::default();
    for &listed @ (_, item) in shown {
        let about = |what: &str| Fact::new(listed, what);
        let to_read = || format!("{} to read", count(item.lines_to_read, "line"));
        match (&item.found.unreadable, item.trust) {
            (Some(unreadable), _) => add(NOT_CHECKED, about(&unreadable.cause)),
            (_, Trust::Changed) => add(CHANGED, about(&to_read())),
            (_, Trust::Rejected) => add(REJECTED, about("but an agent can still reach it")),
            _ => {}
        }
        for effect in &item.report.effects {
            // "Not checked" has said already that its file could not be read.
            if item.found.unreadable.is_none() || effect.origin != Origin::UnreadableFile {
                let (group, label) = group_of(effect);
                let heading = heading(label, look::PLAIN, GRAVITY_OF_EFFECTS[group], 2 + group);
                add(heading, Fact::of_effect(listed, effect));
            }
        }
        for found in item.findings().iter().filter(|found| found.severity == Severity::High) {
            let heading = if found.rule == Rule::HiddenText { HIDDEN_TEXT } else { HIGH_FINDING };
            add(heading, Fact::of_finding(listed, found));
        }
        match item.kind() {
            // The row "Yours" counts these.
            _ if item.found.scope() != Scope::Project && !item.needs_review() => {}
            Kind::Instructions if item.found.status() == Status::Active => always.push(listed),
            Kind::Instructions | Kind::Skill | Kind::Agent | Kind::Command => {
                on_demand.push(listed)
            }
            Kind::Files => others.push(listed),
            _ => {}
        }
    }
    let files = |all: &[Listed]| count(all.iter().map(|(_, it)| it.entries().len()).sum(), "file");
    for (heading, amount, items) in [
        (ALWAYS_READ, files(&always), always),
        (READ_ON_DEMAND, count(on_demand.len(), "item"), on_demand),
        (OTHER_FILES, files(&others), others),
    ] {
        let Some(&first) = items.first() else { continue };
        let lines = count(items.iter().map(|(_, item)| item.report.lines).sum(), "line");
        let fact = Fact::new(first, format!("{amount}, {lines}"));
        add(heading, if items.len() == 1 { fact } else { Fact { place: String::new(), ..fact } });
    }
    by_gravity.into_values().collect()
}

/// Every section has a row. Then each gets a few, and what is left goes to the gravest.
fn share_out(sections: &mut [Section], height: usize) {
    let mut spare = height.saturating_sub(sections.len());
    for is_first_round in [true, false] {
        for section in sections.iter_mut() {
            let items = section.by_item().count();
            let wanted = if is_first_round { items.min(3) } else { section.facts.len() };
            // Part of one item's list says less than its count does.
            if wanted <= section.room + spare || items > section.room {
                let more = wanted.saturating_sub(section.room).min(spare);
                section.room += more;
                spare -= more;
            }
        }
    }
}

impl Section {
    fn by_item(&self) -> impl Iterator<Item = &[Fact]> {
        self.facts.chunk_by(|a, b| a.item == b.item)
    }

    fn rows(&self) -> Vec<Fact> {
        if self.facts.len() <= self.room {
            return self.facts.clone();
        }
        let mut rows: Vec<Fact> = self.by_item().map(Fact::folded).collect();
        if rows.len() > self.room {
            let rest = rows.split_off(self.room - 1);
            let facts = self.facts.iter().filter(|fact| fact.item >= rest[0].item).count();
            let more = if rows.is_empty() { "" } else { " more" };
            let what = format!("{facts}{more} in {}", count(rest.len(), "item"));
            rows.push(Fact {
                what,
                place: String::new(),
                part: None,
                is_refused: false,
                ..rest[0]
            });
        }
        rows
    }

    fn write(&self, page: &mut Page, catalog: &Catalog) {
        let Heading { label, style, gravity, .. } = self.heading;
        let mark = if gravity == 0 { marker(Severity::High) } else { Line::default() };
        let mut label = mark.with(label, look::STRONG);
        let agents_width = if page.width >= 100 { 22 } else { 0 };
        let place_width = (page.width - agents_width).saturating_sub(40).clamp(8, 70) * 3 / 5;
        let what_width = page.width.saturating_sub(LABEL_WIDTH + place_width + agents_width + 1);
        for Fact { item, what, place, part, is_refused, .. } in self.rows() {
            let style = if is_refused { look::STRUCK } else { style };
            let hosts = catalog.items[item].found.verdicts.iter().filter_map(|it| it.host);
            let is_named = |host| !place.is_empty() && catalog.discovery.leads_with(Some(host));
            let mut agents: Vec<&str> = hosts.filter(|host| is_named(host)).collect();
            agents.dedup();
            let line = (std::mem::take(&mut label).fitted(LABEL_WIDTH))
                .then(&Line::new(what, style).fitted(what_width))
                .with(" ", look::PLAIN)
                .then(&Line::new(&place, look::FAINT).cut_start(place_width).padded(place_width))
                .then(&Line::new(format!(" {}", agents.join(" ")), look::FAINT).cut(agents_width));
            page.links.push(page.rows.len());
            page.row(line.cut(page.width).trimmed());
            page.rows.last_mut().into_iter().for_each(|row| row.part = part.clone());
            page.leads_to_items.push(item);
        }
    }
}
