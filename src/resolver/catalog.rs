//! The second half of resolving: read what was discovered, and apply the user's decisions.

use super::changes::Version;
use super::inspect::{hash_only, inspect};
use super::{Discovery, Found, Inspection, Item, ItemId, Skill};
use crate::content::Subject;
use crate::content::diff::FileDiff;
use crate::files::Tree;
use crate::model::{Kind, Problem, Severity, Status, Trust};
use derive_more::Deref;
use rayon::prelude::*;
use std::cmp::Reverse;
use std::sync::Arc;

/// Every item within reach of a folder, as it was at one moment.
#[derive(Clone, Debug, Deref)]
pub struct Catalog {
    #[deref(forward)]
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
    pub fn skills(&self) -> impl Iterator<Item = &Skill> {
        self.items().filter(|item| item.kind() == Kind::Skill)
    }

    /// Folders and settings that could not be read.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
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
        self.items.get(self.position(id)?)
    }

    /// Whether the item is still listed, with this very digest.
    pub(crate) fn has(&self, id: &ItemId, digest: Option<&str>) -> bool {
        self.item(id).is_some_and(|item| item.digest() == digest)
    }

    /// With `all`, also the items that no agent reads here, and the user's own.
    pub(crate) fn review_queue(&self, all: bool) -> Vec<Arc<Item>> {
        worst_first(
            self,
            self.items.iter().filter(|item| item.must_be_reviewed(all)).cloned().collect(),
        )
    }
}

impl Discovery {
    pub(crate) fn read_item(&self, tree: &Tree, found: &Arc<Found>) -> Arc<Item> {
        let inspection = found.subject.as_ref().map(|subject| inspect(tree, subject, |_, _| {}));
        Arc::new(Item::new(found, inspection.map(Arc::new), &self.decisions))
    }

    /// The items that need review, worst first. An item that may pass is only hashed at first.
    pub(crate) fn items_to_review(
        &self,
        tree: &Tree,
        all: bool,
        wanted: impl Fn(&Item) -> bool + Sync,
    ) -> Vec<Arc<Item>> {
        let read_if_it_needs_review = |found: &Arc<Found>| {
            let subject = found.subject.as_ref().filter(|_| !found.is_switched_off())?;
            let before_reading = Item::new(found, None, &self.decisions);
            if !wanted(&before_reading) {
                return None;
            }
            let needs_review_with =
                |inspection| Item::new(found, inspection, &self.decisions).must_be_reviewed(all);
            let needs_review_unless_approved = before_reading.must_be_reviewed(all);
            if !needs_review_unless_approved && found.is_outside_agent_folders() {
                return None;
            }
            // A new plugin of the user's holds the gate only if it is past a limit, which needs no hash.
            if !needs_review_unless_approved
                && found.id.0 == Kind::Plugin
                && found.unreadable.is_none()
                && crate::content::list(tree, subject).is_ok()
            {
                return None;
            }
            let could_be_approved = [&found.approval_keys, &found.unread_keys]
                .iter()
                .any(|keys| keys.iter().all(|key| self.decisions.approved.contains_key(key)));
            let could_pass = could_be_approved || !needs_review_unless_approved;
            if could_pass && !needs_review_with(Some(Arc::new(hash_only(tree, subject)))) {
                return None;
            }
            Some(self.read_item(tree, found)).filter(|item| item.must_be_reviewed(all))
        };
        worst_first(self, self.found.par_iter().filter_map(read_if_it_needs_review).collect())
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
        let is_shadowed = discovery.leading_status(item) == Status::Shadowed;
        let is_always_read = item.kind() == Kind::Instructions && item.status() == Status::Active;
        (
            (
                item.can_be_accepted_unread(),
                is_shadowed && earliest_effect.is_none(),
                has(Severity::High),
            ),
            (item.trust.min(Trust::New), earliest_effect.is_none(), earliest_effect),
            (has(Severity::Medium), Reverse(is_always_read), item.lines_to_read),
        )
    });
    items
}
