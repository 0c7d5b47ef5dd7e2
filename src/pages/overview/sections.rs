//! Sorts what the items do under the overview's headings.

use super::fact::{Fact, Listed, without_repeats};
use crate::content::Origin;
use crate::model::{Kind, Rule, Scope, Severity, Status, Trust};
use crate::pages::effects::group_of;
use crate::text::count;
use crate::text::look::{self, Style};
use std::collections::BTreeMap;

#[derive(Clone, Copy)]
pub struct Heading {
    pub label: &'static str,
    /// Of the facts under it.
    pub style: Style,
    /// The lowest is the gravest, and gets spare rows first.
    pub gravity: usize,
    /// Its order on the page.
    pub position: usize,
}

impl Heading {
    pub fn is_urgent(self) -> bool {
        self.gravity <= GRAVITY_OF_EFFECTS[0]
    }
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

pub struct Section {
    pub heading: Heading,
    pub facts: Vec<Fact>,
}

impl Section {
    fn new(heading: Heading, facts: Vec<Fact>) -> Self {
        Self { heading, facts: without_repeats(facts) }
    }
}

/// What each plugin of a marketplace would run.
pub fn once_installed(offered: &[Listed]) -> Option<Section> {
    let facts = offered.iter().flat_map(|&listed @ (_, plugin)| {
        let running = plugin.report.effects.iter().filter(|effect| effect.runs_or_connects());
        running.map(move |effect| Fact::of_effect(listed, effect))
    });
    (!offered.is_empty()).then(|| Section::new(ONCE_INSTALLED, facts.collect()))
}

/// From the gravest down.
pub fn of(shown: &[Listed]) -> Vec<Section> {
    let mut by_gravity = BTreeMap::new();
    let mut add = |heading: Heading, fact| {
        let section = by_gravity.entry((heading.gravity, heading.position, heading.label));
        section.or_insert((heading, Vec::new())).1.push(fact);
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
        match (format!("{amount}, {lines}"), items.len()) {
            (what, 1) => add(heading, Fact::new(first, what)),
            (what, _) => add(heading, Fact::about_several(first.0, what)),
        }
    }
    by_gravity.into_values().map(|(heading, facts)| Section::new(heading, facts)).collect()
}
