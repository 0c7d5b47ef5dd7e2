//! What a repository does to an agent, on one screen. Each line leads to its item.

use super::effects::group_of;
use super::{Page, marker};
use crate::content::{Effect, Origin};
use crate::model::{EffectKind, Kind, Rule, Scope, Severity, Status, Trust};
use crate::resolver::{Catalog, Item};
use crate::text::look::Style;
use crate::text::{Line, count, look, one_line};
use std::collections::BTreeMap;

const LABEL_WIDTH: usize = 16;

#[derive(Clone)]
struct Fact {
    /// The position of its item in the catalog.
    item: usize,
    what: String,
    place: String,
    /// What several of its kind are called.
    noun: &'static str,
}

struct Section {
    label: Line,
    style: Style,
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
        let rest = catalog.items().filter(|item| item.can_be_accepted_unread()).count();
        Self { first: catalog.items().filter(|item| item.needs_review()).count() - rest, rest }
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
    let mut page = Page::new(width.min(160));
    let indices = |wanted: &dyn Fn(&Item) -> bool| {
        (0..catalog.items.len()).filter(|&index| wanted(&catalog.items[index])).collect::<Vec<_>>()
    };
    let mut shown = indices(&Item::needs_review);
    let acts = |index: &&usize| !catalog.items[**index].report.effects.is_empty();
    let place = Line::plain(catalog.discovery.env.tilde(catalog.discovery.env.project()))
        .cut_start(page.width / 3);
    let headline = match (shown.len(), shown.iter().filter(acts).count()) {
        (0, _) if !catalog.discovery.problems.is_empty() => {
            "it could not all be checked.".to_owned()
        }
        (0, _) => "nothing to review.".to_owned(),
        (due, 0) => format!("{due} to review. None acts by itself."),
        (due, 1) => format!("{due} to review. 1 of them acts by itself."),
        (due, acting) => format!("{due} to review. {acting} of them act by themselves."),
    };
    page.hang(&Line::default(), place.with(": ", look::PLAIN).with(headline, look::STRONG));
    let approved = indices(&|item| {
        item.trust == Trust::Approved
            && item.found.scope() == Scope::Project
            && !item.found.is_switched_off()
    });
    let footnotes = footnotes(catalog, &approved);
    if shown.is_empty() {
        shown = approved;
    }
    page.gap();
    let mut sections = sections(catalog, &shown);
    share_out(
        &mut sections,
        height
            .saturating_sub(page.rows.len() + footnotes.len() + usize::from(!footnotes.is_empty())),
    );
    sections.sort_by_key(|(position, _)| *position);
    for (_, section) in &sections {
        section.write(&mut page, catalog);
    }
    if !footnotes.is_empty() {
        page.gap();
    }
    for footnote in footnotes {
        page.row(footnote.cut(page.width));
    }
    page
}

fn footnotes(catalog: &Catalog, approved: &[usize]) -> Vec<Line> {
    let mut lines = Vec::new();
    if let Some(first) = catalog.discovery.problems.first() {
        let text = format!(
            "{}. {}: {}",
            count(catalog.discovery.problems.len(), "problem"),
            catalog.discovery.env.short(&first.path),
            first.message
        );
        lines.push(Line::new(text, look::DANGER));
    }
    let unread = approved.iter().filter(|&&index| catalog.items[index].is_unread).count();
    let mut counts = Vec::from_iter(match (approved.len() - unread, unread) {
        (0, 0) => None,
        (read, 0) => Some(format!("{read} approved.")),
        (0, unread) => Some(format!("{unread} accepted unread.")),
        (read, unread) => Some(format!("{read} approved, and {unread} accepted unread.")),
    });
    let published = catalog
        .items()
        .filter(|item| item.kind() == Kind::Plugin && item.found.is_outside_agent_folders())
        .count();
    counts.extend((published > 0).then(|| {
        format!("{} published here, which no agent loads from here.", count(published, "plugin"))
    }));
    lines.extend(counts.into_iter().map(|text| Line::new(text, look::FAINT)));
    lines
}

fn fact_of(index: usize, item: &Item, effect: &Effect) -> Fact {
    let is_unpinned = item.findings().iter().any(|found| {
        (found.rule, &found.file, found.line) == (Rule::UnpinnedPackage, &effect.file, effect.line)
    });
    let noun = match (effect.kind, &effect.origin) {
        (EffectKind::Runs, Origin::Hook { .. }) => "hook",
        (EffectKind::Runs, Origin::Server(_) | Origin::OfferedServer) => "server",
        _ => "",
    };
    // Nearly every command starts with it, and it would leave no room for the rest.
    let what = one_line(&effect.what.chars().take(400).collect::<String>());
    let what = ["\"$CLAUDE_PROJECT_DIR\"/", "$CLAUDE_PROJECT_DIR/", "${CLAUDE_PROJECT_DIR}/"]
        .iter()
        .fold(what, |what, root| what.replace(root, "./"));
    Fact {
        item: index,
        what: what + if is_unpinned { " (unpinned)" } else { "" },
        place: place_of(item),
        noun,
    }
}

fn place_of(item: &Item) -> String {
    match item.kind() {
        Kind::Skill | Kind::Plugin => format!("{}: {}", item.kind(), item.found.name),
        _ => item.found.name.clone(),
    }
}

/// From the gravest down, each with its position on the page.
fn sections(catalog: &Catalog, shown: &[usize]) -> Vec<(usize, Section)> {
    /// The gravity of each group of effects, the gravest lowest.
    const GRAVITY: [usize; 8] = [1, 4, 6, 3, 5, 7, 8, 9];
    let mut by_gravity: BTreeMap<(usize, usize, String), Section> = BTreeMap::new();
    let mut add = |gravity, position, label: Line, style, fact| {
        let section = by_gravity.entry((gravity, position, label.to_string()));
        section.or_insert(Section { label, style, facts: Vec::new(), room: 1 }).facts.push(fact);
    };
    let heading = |text| Line::new(text, look::STRONG);
    let mut texts: [Vec<usize>; 3] = Default::default();
    for &index in shown {
        let item = &catalog.items[index];
        let about = |what: String| Fact { item: index, what, place: place_of(item), noun: "" };
        match (&item.found.unreadable, item.trust) {
            (Some(unreadable), _) => {
                add(2, 1, heading("Not checked"), look::DANGER, about(unreadable.cause.clone()))
            }
            (_, Trust::Changed) => add(
                2,
                0,
                heading("Changed"),
                look::CAUTION,
                about(format!("{} to read", count(item.lines_to_read, "line"))),
            ),
            (_, Trust::Rejected) => add(
                2,
                0,
                heading("Rejected"),
                look::DANGER,
                about("but an agent can still reach it".into()),
            ),
            _ => {}
        }
        // "Not checked" has said already that its file could not be read.
        let is_news = |effect: &&Effect| {
            item.found.unreadable.is_none() || effect.origin != Origin::UnreadableFile
        };
        for effect in item.report.effects.iter().filter(is_news) {
            let (group, label) = group_of(effect);
            add(
                GRAVITY[group],
                2 + group,
                heading(label),
                look::PLAIN,
                fact_of(index, item, effect),
            );
        }
        for found in item.findings().iter().filter(|found| found.severity == Severity::High) {
            let what = found
                .message
                .split_once(" hide the text ")
                .map_or(&*found.message, |(_, text)| text.trim_end_matches('.'));
            let is_imported = item.kind() == Kind::Instructions
                && item.found.locate(&found.file) != item.found.file();
            let place = if is_imported {
                format!("{}, in {}", found.file, item.found.name)
            } else {
                place_of(item)
            };
            let label = if found.rule == Rule::HiddenText { "Hidden text" } else { "High finding" };
            add(
                0,
                10,
                marker(Severity::High).with(label, look::STRONG),
                look::DANGER,
                Fact { place, ..about(what.into()) },
            );
        }
        match item.kind() {
            Kind::Instructions if item.found.status() == Status::Active => texts[0].push(index),
            Kind::Instructions | Kind::Skill | Kind::Agent | Kind::Command => texts[1].push(index),
            Kind::Files => texts[2].push(index),
            _ => {}
        }
    }
    for (offset, (label, items)) in
        ["Always read", "Read on demand", "Other files"].into_iter().zip(texts).enumerate()
    {
        let Some(&first) = items.first() else { continue };
        let all = || items.iter().map(|&index| &catalog.items[index]);
        let amount = if offset == 1 {
            count(items.len(), "item")
        } else {
            count(all().map(|item| item.entries().len()).sum(), "file")
        };
        let what =
            format!("{amount}, {}", count(all().map(|item| item.report.lines).sum(), "line"));
        let place = if items.len() == 1 { place_of(&catalog.items[first]) } else { String::new() };
        add(
            10,
            11 + offset,
            heading(label),
            look::PLAIN,
            Fact { item: first, what, place, noun: "" },
        );
    }
    by_gravity.into_iter().map(|((_, position, _), section)| (position, section)).collect()
}

/// Every section has a row. Then each gets a few, and what is left goes to the gravest.
fn share_out(sections: &mut [(usize, Section)], height: usize) {
    let mut spare = height.saturating_sub(sections.len());
    for most in [3, usize::MAX] {
        for (_, section) in sections.iter_mut() {
            let wanted =
                if most == 3 { section.by_item().len().min(most) } else { section.facts.len() };
            // Part of one item's list says less than its count does.
            let is_worth_it =
                wanted <= section.room + spare || section.by_item().len() > section.room;
            let more = if is_worth_it { wanted.saturating_sub(section.room).min(spare) } else { 0 };
            section.room += more;
            spare -= more;
        }
    }
}

impl Section {
    fn by_item(&self) -> Vec<Fact> {
        let fold = |facts: &[Fact]| match facts {
            [only] => only.clone(),
            [first, ..]
                if !first.noun.is_empty() && facts.iter().all(|fact| fact.noun == first.noun) =>
            {
                Fact {
                    what: format!("{}: {}, …", count(facts.len(), first.noun), first.what),
                    ..first.clone()
                }
            }
            _ => Fact {
                what: format!(
                    "{} and {} more",
                    Line::plain(&facts[0].what).cut(24),
                    facts.len() - 1
                ),
                ..facts[0].clone()
            },
        };
        self.facts.chunk_by(|a, b| a.item == b.item).map(fold).collect()
    }

    fn rows(&self) -> Vec<Fact> {
        if self.facts.len() <= self.room {
            return self.facts.clone();
        }
        let mut rows = self.by_item();
        if rows.len() > self.room {
            let folded = rows.split_off(self.room - 1);
            let facts = self.facts.iter().filter(|fact| fact.item >= folded[0].item).count();
            let what = format!(
                "{facts}{} in {}",
                if rows.is_empty() { "" } else { " more" },
                count(folded.len(), "item")
            );
            rows.push(Fact { what, place: String::new(), ..folded[0].clone() });
        }
        rows
    }

    fn write(&self, page: &mut Page, catalog: &Catalog) {
        let agents_width = if page.width >= 100 { 22 } else { 0 };
        let place_width = (page.width - agents_width).saturating_sub(40).clamp(8, 70) * 3 / 5;
        let what_width = page.width.saturating_sub(LABEL_WIDTH + place_width + agents_width + 1);
        for (index, fact) in self.rows().into_iter().enumerate() {
            let label = if index == 0 { self.label.clone() } else { Line::default() };
            let verdicts = catalog.items[fact.item].found.verdicts.iter().filter(|verdict| {
                catalog.discovery.leads_with(verdict.host) && !fact.place.is_empty()
            });
            let mut agents: Vec<&str> = verdicts.filter_map(|verdict| verdict.host).collect();
            agents.dedup();
            let line = (label.fitted(LABEL_WIDTH))
                .then(&Line::new(&fact.what, self.style).fitted(what_width))
                .with(" ", look::PLAIN)
                .then(
                    &Line::new(&fact.place, look::FAINT).cut_start(place_width).padded(place_width),
                )
                .then(&Line::new(format!(" {}", agents.join(" ")), look::FAINT).cut(agents_width));
            page.links.push(page.rows.len());
            page.row(line.cut(page.width).trimmed());
            page.leads_to_items.push(fact.item);
        }
    }
}
