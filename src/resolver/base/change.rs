//! What happened to one item since the base, and which of its effects and findings are new.

use super::Trees;
use crate::content::diff::{FileDiff, Side};
use crate::content::effects::{Effect, Origin};
use crate::content::{Excerpt, diff};
use crate::files::Tree;
use crate::model::{EffectKind, Finding, Kind, Severity, Status, When};
use crate::resolver::lock::State;
use crate::resolver::{Found, Item};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub enum ChangeKind {
    Added,
    Changed,
    Removed,
    /// With the cause.
    Unreadable(String),
}

pub struct Change {
    pub kind: ChangeKind,
    /// As it is now; if it was removed, as it was.
    pub item: Arc<Item>,
    /// An agent now reads it that did not before, so all that it does is new.
    pub comes_to_life: bool,
    /// Real paths, as git would list them.
    pub files: BTreeSet<PathBuf>,
    /// Credentials are masked in them.
    pub diffs: Vec<FileDiff>,
    pub effects: Vec<NewEffect>,
    pub removed_effects: Vec<Effect>,
    pub findings: Vec<Finding>,
    /// Where a plugin's entry changed in its marketplace file.
    marketplace_line: Option<usize>,
}

pub struct NewEffect {
    pub effect: Effect,
    /// Set if it is new only because this file of the item changed.
    pub changed_script: Option<String>,
}

/// Whether some agent is nearer to loading the item than it was.
pub fn comes_to_life(before: &Found, now: &Found) -> bool {
    let nearness = |status: Status| (status.loads(), status == Status::Untrusted);
    let is_nearer = now.verdicts.iter().any(|verdict| {
        let earlier = before.verdicts.iter().filter(|earlier| earlier.host == verdict.host);
        let nearest = earlier.map(|earlier| nearness(earlier.status)).max();
        nearness(verdict.status) > nearest.unwrap_or_default()
    });
    is_nearer
        || before.is_switched_off() && !now.is_switched_off()
        || before.is_outside_agent_folders() && !now.is_outside_agent_folders()
}

impl Change {
    /// `state` is what the lock's comparison says. `None` if nothing happened after all.
    pub(super) fn between(
        trees: &Trees,
        before: Option<Arc<Item>>,
        now: Option<Arc<Item>>,
        state: Option<&State>,
    ) -> Option<Self> {
        let item = now.clone().or(before.clone())?;
        let (before, now) = (before.as_deref(), now.as_deref());
        let kind = match (before, now, state) {
            (_, _, Some(State::Unreadable(cause))) => ChangeKind::Unreadable(cause.clone()),
            (_, _, Some(State::Incomplete(gap))) => ChangeKind::Unreadable(format!(
                "{}; run `{}`",
                gap.describe(trees.env),
                gap.remedy()
            )),
            (None, _, _) => ChangeKind::Added,
            (_, None, _) => ChangeKind::Removed,
            _ => ChangeKind::Changed,
        };
        let comes_to_life = before.zip(now).is_some_and(|(old, new)| comes_to_life(old, new));
        let files = trees.edited_files(before, now);
        // Nothing can hide behind a link that led nowhere before and still does.
        let dangles = |side: Option<&Item>| {
            side.and_then(|item| item.unreadable.as_ref()).is_some_and(|cause| cause.dangling)
        };
        // `files` gains and loses what other items stop or start naming.
        let only_regrouped =
            item.kind() == Kind::Files && item.unreadable.is_none() && !comes_to_life;
        if files.is_empty() && (only_regrouped || dangles(before) && dangles(now)) {
            return None;
        }
        let mut change = Self {
            diffs: diffs(trees, before, now),
            removed_effects: Vec::new(),
            effects: Vec::new(),
            findings: Vec::new(),
            marketplace_line: trees.edited_line_of_excerpt(&item),
            kind,
            item,
            comes_to_life,
            files,
        };
        if !matches!(change.kind, ChangeKind::Unreadable(_))
            && let Some(before) = before
        {
            change.removed_effects = effects_only_in(before, now);
        }
        if now.is_some_and(|now| !now.is_switched_off()) {
            let known = before.filter(|_| !comes_to_life);
            change.effects = change.new_effects(trees, known);
            change.findings = change.new_findings(known);
        }
        Some(change)
    }

    pub fn has_new(&self, severity: Severity) -> bool {
        self.findings.iter().any(|finding| finding.severity == severity)
    }

    /// The file and line for a line of one of the item's entries.
    pub fn place(&self, path: &str, line: usize) -> (PathBuf, usize) {
        let line = if path == Excerpt::NAME { self.marketplace_line.unwrap_or(1) } else { line };
        (self.item.locate(path), line)
    }

    /// The lines that the change added to one of the item's files.
    pub fn added_lines(&self, path: &str) -> impl Iterator<Item = usize> {
        let diffs = self.diffs.iter().filter(move |diff| diff.path == path);
        let lines = diffs.flat_map(|diff| diff.hunks.iter().flatten());
        lines.filter(|line| line.sign == '+').map(|line| line.number)
    }

    fn new_effects(&self, trees: &Trees, before: Option<&Item>) -> Vec<NewEffect> {
        let item = &self.item;
        let had = identities(before);
        // A command may name a link, behind which the file changed.
        let mut changed: BTreeSet<&str> = self.diffs.iter().map(|diff| &*diff.path).collect();
        for link in item.entries().iter().filter(|entry| entry.link.is_some()) {
            if self.files.contains(&trees.new.real_or_same(&item.locate(&link.path))) {
                changed.insert(&link.path);
            }
        }
        let mut new = Vec::new();
        for effect in &item.report.effects {
            if !had.contains(&effect.identity()) {
                new.push(NewEffect { effect: effect.clone(), changed_script: None });
            } else if let Some(path) = changed.iter().find(|path| effect.depends_on(path)) {
                let changed_script = Some(path.to_string());
                new.push(NewEffect { effect: effect.clone(), changed_script });
            }
        }
        // Nothing says what calls these, so any of them may run.
        if matches!(item.kind(), Kind::Files | Kind::Code) {
            let scripts: HashSet<&String> = item.report.scripts.iter().collect();
            let told: HashSet<String> = new.iter().map(|new| new.effect.what.clone()).collect();
            for entry in item.entries() {
                if (entry.executable || scripts.contains(&entry.path))
                    && !told.contains(&entry.path)
                    && changed.contains(&*entry.path)
                    && (entry.link.is_some()
                        || trees.edited_file(trees.new, &item.locate(&entry.path)).is_some())
                {
                    new.push(self.script_effect(&entry.path));
                }
            }
        }
        new
    }

    fn script_effect(&self, path: &str) -> NewEffect {
        let effect = Effect {
            when: When::Use,
            kind: EffectKind::Runs,
            file: path.to_owned(),
            line: self.added_lines(path).next().unwrap_or(1),
            what: path.to_owned(),
            origin: Origin::named("script"),
        };
        NewEffect { effect, changed_script: None }
    }

    /// Lines move, so findings are matched by what they say, each earlier one once.
    fn new_findings(&self, before: Option<&Item>) -> Vec<Finding> {
        let mut known: HashMap<_, usize> = HashMap::new();
        for old in before.iter().flat_map(|item| item.findings()) {
            *known.entry((old.rule, old.severity, &old.file, &old.message)).or_default() += 1;
        }
        // Of two that say the same, the one on an added line is the new one.
        let mut all: Vec<&Finding> = self.item.findings().iter().collect();
        all.sort_by_cached_key(|found| {
            self.added_lines(&found.file).any(|line| line == found.line)
        });
        let mut new = Vec::new();
        for found in all {
            match known.get_mut(&(found.rule, found.severity, &found.file, &found.message)) {
                Some(left @ 1..) => *left -= 1,
                _ => new.push(found.clone()),
            }
        }
        new.sort();
        new
    }
}

fn identities(item: Option<&Item>) -> HashSet<(When, EffectKind, &Origin, &str)> {
    item.iter().flat_map(|item| &item.report.effects).map(Effect::identity).collect()
}

fn effects_only_in(item: &Item, other: Option<&Item>) -> Vec<Effect> {
    let shared = identities(other);
    item.report
        .effects
        .iter()
        .filter(|effect| !shared.contains(&effect.identity()))
        .cloned()
        .collect()
}

fn diffs(trees: &Trees, before: Option<&Item>, now: Option<&Item>) -> Vec<FileDiff> {
    // What is left of an item that cannot be read would look like a removal.
    if now.is_some_and(|item| item.entries().is_empty()) {
        return Vec::new();
    }
    let read = |tree: &Tree, item: Option<&Item>, other: Option<&Item>| {
        let mut side = Side::new(true);
        if let Some(subject) = item.and_then(|item| item.subject.as_ref()) {
            // An old side that cannot be read has no entries, so the new one shows whole.
            _ = subject.read(tree, side.collector(other.map_or(&[], Item::entries)));
        }
        side
    };
    let mut diffs = diff::compare(&read(trees.old, before, now), &read(trees.new, now, before));
    diffs.retain(|diff| !diff.only_line_endings);
    diffs
}
