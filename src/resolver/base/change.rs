//! What happened to one item since the base, and which of its effects and findings are new.

use super::Trees;
use crate::content::Guard;
use crate::content::{Effect, Entry, Excerpt, FileDiff, Origin, Report};
use crate::model::{EffectKind, Kind, Severity, Status, When};
use crate::resolver::changes::{Changes, NewEffect, Version, added_lines};
use crate::resolver::snapshot::State;
use crate::resolver::{Found, Item};
use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

pub struct Change {
    pub state: State,
    /// As it is now; if it was removed, as it was.
    pub item: Arc<Item>,
    /// An agent now reads it that did not before, so all that it does is new.
    pub comes_to_life: bool,
    /// Real paths, as git would list them.
    pub files: BTreeSet<PathBuf>,
    /// Credentials are masked in them.
    pub diffs: Vec<FileDiff>,
    pub new: Changes,
    /// Where a plugin's entry changed in its marketplace file.
    marketplace_line: Option<usize>,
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
    /// `None` if nothing happened after all.
    pub(super) fn between(
        trees: &Trees,
        before: Option<Arc<Item>>,
        now: Option<Arc<Item>>,
        state: State,
    ) -> Option<Self> {
        let item = now.clone().or(before.clone())?;
        let (before, now) = (before.as_deref(), now.as_deref());
        let comes_to_life =
            before.zip(now).is_some_and(|(old, new)| comes_to_life(&old.found, &new.found));
        let files = trees.edited_files(before, now);
        // Nothing can hide behind a link that led nowhere before and still does.
        let dangles = |side: Option<&Item>| {
            side.and_then(|item| item.found.unreadable.as_ref()).is_some_and(|cause| cause.dangling)
        };
        // `files` gains and loses what other items stop or start naming.
        let only_regrouped =
            item.kind() == Kind::Files && item.found.unreadable.is_none() && !comes_to_life;
        if files.is_empty() && (only_regrouped || dangles(before) && dangles(now)) {
            return None;
        }
        // What is left of an item that cannot be read would look like a removal.
        let is_unreadable = now.is_some_and(|item| item.entries().is_empty());
        let diffs = if is_unreadable { Vec::new() } else { diffs(trees, before, now) };
        let (marketplace_line, new) = (trees.edited_line_of_excerpt(&item), Changes::default());
        let mut change = Self { state, item, comes_to_life, files, diffs, new, marketplace_line };
        change.new = change.what_is_new(trees, before, now);
        Some(change)
    }

    pub fn is_a_removal(&self) -> bool {
        matches!(self.state, State::Removed)
    }

    pub fn is_unreadable(&self) -> bool {
        matches!(self.state, State::Unreadable(_) | State::Incomplete(_))
    }

    pub fn has_a_new_high_finding(&self) -> bool {
        self.new.findings.iter().any(|finding| finding.severity == Severity::High)
    }

    /// The file and line for a line of one of the item's entries.
    pub fn place(&self, path: &str, line: usize) -> (PathBuf, usize) {
        let line = if path == Excerpt::NAME { self.marketplace_line.unwrap_or(1) } else { line };
        (self.item.found.locate(path), line)
    }

    /// The file and line at which it made an effect new.
    pub fn place_of(&self, new: &NewEffect) -> (PathBuf, usize) {
        match &new.changed_script {
            Some(script) => self.place(script, self.first_added_line(script).unwrap_or(1)),
            None => self.place(&new.effect.file, new.effect.line),
        }
    }

    pub fn first_added_line(&self, path: &str) -> Option<usize> {
        added_lines(&self.diffs, path).next()
    }

    fn what_is_new(&self, trees: &Trees, before: Option<&Item>, now: Option<&Item>) -> Changes {
        // A command may name a link, behind which the file changed.
        let mut changed: BTreeSet<&str> = self.diffs.iter().map(|diff| &*diff.path).collect();
        for link in self.item.entries().iter().filter(|entry| entry.link.is_some()) {
            if self.files.contains(&trees.new.real_or_same(&self.item.found.locate(&link.path))) {
                changed.insert(&link.path);
            }
        }
        let nothing = Report::default();
        let between = |before: Option<&Item>| {
            let [before, now] =
                [before, now].map(|item| item.map_or(&nothing, |item| &*item.report));
            Changes::between(before, now, &changed, &self.diffs)
        };
        let mut changes = between(before);
        if now.is_none_or(|now| now.found.is_switched_off()) {
            (changes.effects, changes.findings) = Default::default();
        } else {
            if self.comes_to_life {
                changes = Changes { removed_effects: changes.removed_effects, ..between(None) };
            }
            let scripts = self.changed_scripts(trees, &changed, &changes.effects);
            changes.effects.extend(scripts);
        }
        // Its guards go with the file, also where the file only stops applying. Those of a
        // subagent hold back nobody else.
        let applies =
            |item: &Item| item.kind() != Kind::Agent && item.found.has_guards_that_apply();
        if let Some(before) = before.filter(|item| applies(item) && !now.is_some_and(applies)) {
            changes.effects.retain(|new| !matches!(new.effect.origin, Origin::DroppedGuard(_)));
            changes.effects.extend(
                Guard::dropped(&before.report.guards, &[]).into_iter().map(NewEffect::from),
            );
        }
        if self.is_unreadable() {
            changes.removed_effects.clear();
        }
        changes
    }

    /// Nothing says what calls the scripts of these items, so any of them may run unasked.
    fn changed_scripts(
        &self,
        trees: &Trees,
        changed: &BTreeSet<&str>,
        told: &[NewEffect],
    ) -> Vec<NewEffect> {
        let item = &self.item;
        let scripts: HashSet<&String> = item.report.scripts.iter().collect();
        let is_told =
            |path: &str| told.iter().any(|new| new.effect.what == path || new.effect.reaches(path));
        let may_run_any = match item.kind() {
            Kind::Skill => item.report.effects.iter().any(Effect::allows_a_command),
            kind => matches!(kind, Kind::Files | Kind::Code | Kind::Plugin),
        };
        let is_new = |entry: &&Entry| {
            may_run_any
                && (entry.executable || scripts.contains(&entry.path))
                && changed.contains(&*entry.path)
                && !is_told(&entry.path)
                && (entry.link.is_some()
                    || trees.edited_file(trees.new, &item.found.locate(&entry.path)).is_some())
        };
        let as_effect = |Entry { path, .. }: &Entry| {
            let line = self.first_added_line(path).unwrap_or(1);
            let effect =
                Effect::new(EffectKind::Runs, When::Use, Origin::named("script"), path.clone());
            let effect = Effect { file: path.clone(), line, ..effect };
            NewEffect::from(effect)
        };
        item.entries().iter().filter(is_new).map(as_effect).collect()
    }
}

fn diffs(trees: &Trees, before: Option<&Item>, now: Option<&Item>) -> Vec<FileDiff> {
    let old = Version::of(trees.old, before.map(|item| &*item.found));
    let new = Version::of(trees.new, now.map(|item| &*item.found));
    let entries = now.map_or(&[][..], Item::entries);
    // Where the old side cannot be read, the new one shows whole.
    let compared = old.compare(new, entries).or_else(|_| Version::Absent.compare(new, entries));
    let mut diffs = compared.map(|compared| compared.files).unwrap_or_default();
    diffs.retain(|diff| !diff.only_line_endings);
    diffs
}
