//! The second half of resolving: read what was discovered, and apply the user's decisions.

use super::changes::Version;
use super::decided::Decided;
use super::inspect::inspect;
use super::{Counting, Discovery, Found, Inspection, Item, ItemId, gate};
use crate::content::{self, FileDiff, Subject};
use crate::files::Tree;
use crate::model::{Kind, Problem, Severity, Status, Trust};
use rayon::prelude::*;
use std::cmp::Reverse;
use std::sync::Arc;

/// Every item within reach of a folder, as it was at one moment.
#[derive(Clone, Debug)]
pub struct Catalog {
    pub(crate) discovery: Arc<Discovery>,
    /// In the order of the discovery.
    pub(crate) items: Vec<Arc<Item>>,
}

impl Catalog {
    /// Every item, of whatever kind.
    pub fn items(&self) -> impl Iterator<Item = &Item> {
        self.items.iter().map(|item| &**item)
    }

    /// One for each skill on disk, however many hosts or links reach it.
    pub fn skills(&self) -> impl Iterator<Item = &Item> {
        self.items().filter(|item| item.kind() == Kind::Skill)
    }

    /// Folders and settings that could not be read.
    pub fn problems(&self) -> &[Problem] {
        &self.discovery.problems
    }

    /// `read` may give an earlier inspection instead of making a new one.
    pub(crate) fn new(
        mut discovery: Discovery,
        read: impl Fn(&Tree, &Subject) -> Arc<Inspection> + Sync,
    ) -> Self {
        let tree = discovery.tree();
        let finish = |found: &Arc<Found>| {
            let inspection = found.subject.as_ref().map(|subject| read(&tree, subject));
            let mut item = Item::new(found, inspection, &discovery.decisions);
            item.lines_to_read =
                changed_lines(&discovery, &tree, &item).unwrap_or(item.lines_to_read);
            Arc::new(item)
        };
        let items: Vec<Arc<Item>> = discovery.found.par_iter().map(finish).collect();
        // Reading an item can turn its status to unknown.
        discovery.found = items.iter().map(|item| item.found.clone()).collect();
        Self { discovery: Arc::new(discovery), items }
    }

    pub(crate) fn item(&self, id: &ItemId) -> Option<&Arc<Item>> {
        self.items.get(self.discovery.position(id)?)
    }

    /// Whether the item is still listed, with this very digest.
    pub(crate) fn has(&self, id: &ItemId, digest: Option<&str>) -> bool {
        self.item(id).is_some_and(|item| item.digest() == digest)
    }

    pub(crate) fn review_queue(&self, counting: Counting) -> Vec<Arc<Item>> {
        let due = self.items.iter().filter(|item| item.ruling(counting).stops());
        worst_first(&self.discovery, due.cloned().collect())
    }
}

impl Discovery {
    pub(crate) fn read_item(&self, tree: &Tree, found: &Arc<Found>) -> Arc<Item> {
        let inspection = found.subject.as_ref().map(|subject| inspect(tree, subject, |_, _| {}));
        Arc::new(Item::new(found, inspection.map(Arc::new), &self.decisions))
    }

    /// The items that need review, worst first.
    pub(crate) fn items_to_review(&self, tree: &Tree, counting: Counting) -> Vec<Arc<Item>> {
        let doubtful =
            self.found.par_iter().filter(|found| !self.plainly_passes(tree, found, counting));
        let read = doubtful.map(|found| self.read_item(tree, found));
        worst_first(self, read.filter(|item| item.ruling(counting).stops()).collect())
    }

    /// Asks the rule about the worst that an item could hold, and reads only enough to rule that out.
    fn plainly_passes(&self, tree: &Tree, found: &Found, counting: Counting) -> bool {
        let decided = Decided::on(found, &self.decisions);
        let trust = decided.trust_otherwise(found);
        let passes_with = |content| !gate::rule(found.facts(trust, content), counting).stops();
        let in_doubt = found.subject.as_ref().filter(|_| !passes_with(gate::Content::Unreadable));
        let Some(subject) = in_doubt else { return true };
        if found.is_back_with_a_refused_part() {
            return false;
        }
        let passes_if_readable = passes_with(gate::Content::Risky);
        match found.unreadable {
            Some(_) => false,
            // An installed plugin can be huge, and its listing shows whether it is within the limits.
            None if passes_if_readable && found.kind() == Kind::Plugin => {
                content::list(tree, subject).is_ok()
            }
            None => subject.hash(tree).is_ok_and(|content| {
                passes_if_readable || decided.accepts(found, &content, &self.decisions).is_some()
            }),
        }
    }
}

/// `None` unless there is an approved copy that it differs from.
fn changed_lines(discovery: &Discovery, tree: &Tree, item: &Item) -> Option<usize> {
    let digest = &item.decided.approval.as_ref().filter(|_| item.has_changed())?.digest;
    let approved = Version::Copy { discovery, digest, of: item };
    let compared = approved.compare(Version::of(tree, Some(&item.found)), item.entries()).ok()?;
    Some(compared.files.iter().flat_map(FileDiff::lines).filter(|line| line.sign != ' ').count())
}

/// What must be read comes before what can be accepted unread. Among equals, the shortest is first.
fn worst_first(discovery: &Discovery, mut items: Vec<Arc<Item>>) -> Vec<Arc<Item>> {
    items.sort_by_cached_key(|item| {
        let has = |severity| Reverse(item.report.count_of(severity) > 0);
        let earliest_effect = item.report.effects.iter().map(|effect| effect.when).min();
        let is_shadowed = discovery.leading_status(&item.found) == Status::Shadowed;
        let is_always_read =
            item.kind() == Kind::Instructions && item.found.status() == Status::Active;
        let can_wait = (item.can_be_accepted_unread(), is_shadowed && earliest_effect.is_none());
        let acts = (item.trust.min(Trust::New), earliest_effect.is_none(), earliest_effect);
        let reading = (has(Severity::Medium), Reverse(is_always_read), item.lines_to_read);
        (can_wait, has(Severity::High), acts, reading)
    });
    items
}
