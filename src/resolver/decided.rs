//! What the user's decisions come to for one item.

use super::Found;
use crate::content::Content;
use crate::content::Entry;
use crate::files::Tree;
use crate::model::Kind;
use crate::model::Trust;
use crate::store::copies;
use crate::store::{Approval, Decisions};
use std::collections::BTreeSet;
use std::collections::HashSet;

/// The latest decisions at any of an item's places.
#[derive(Clone, Debug, Default)]
pub struct Decided {
    pub approval: Option<Approval>,
    /// Whether the copy in `approval` was accepted without being read.
    pub approval_is_unread: bool,
    pub rejected_at: Option<jiff::Timestamp>,
    pub rejected_digests: BTreeSet<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Accepted {
    Read,
    Unread,
}

impl Decided {
    pub fn on(found: &Found, decisions: &Decisions) -> Self {
        let (keys, earlier) = (&found.keys, found.places_in_other_versions(decisions));
        let approvals =
            keys.places.iter().chain(&earlier).filter_map(|key| decisions.approval_at(key));
        // A worktree goes by the main checkout until something is approved in it.
        let inherited =
            || keys.in_the_main_checkout.iter().find_map(|key| decisions.approval_at(key));
        let approval = approvals.max_by_key(|approval| approval.at).or_else(inherited).cloned();
        let approval_is_unread = approval.as_ref().is_some_and(|Approval { digest, .. }| {
            let has = |key: &String| decisions.approves(key, digest);
            keys.grants.iter().flat_map(|grant| &grant.unread).any(has)
                && !keys.grants.iter().flat_map(|grant| &grant.read).any(has)
        });
        let mut decided = Self { approval, approval_is_unread, ..Self::default() };
        let keys = keys.where_rejections_lie().chain(&earlier);
        for place in keys.filter_map(|key| decisions.places.get(key)) {
            decided.rejected_at = decided.rejected_at.max(place.rejected_at);
            decided.rejected_digests.extend(place.rejected_digests.iter().cloned());
        }
        decided
    }

    /// `None` unless exactly this content stands approved.
    pub fn accepts(
        &self,
        found: &Found,
        content: &Content,
        decisions: &Decisions,
    ) -> Option<Accepted> {
        let (digest, grants) = (&content.digest, &found.keys.grants);
        let is_rejected = self.rejected_at.is_some() || self.rejected_digests.contains(digest);
        if is_rejected || found.ledger_mismatch().is_some() {
            return None;
        }
        let accepted = |digest: &str| {
            let holds = |keys: &[String]| decisions.approves_under_each(keys, digest);
            let is_read = grants.iter().any(|grant| holds(&grant.read));
            let is_unread = || grants.iter().any(|grant| holds(&grant.unread));
            is_read.then_some(Accepted::Read).or_else(|| is_unread().then_some(Accepted::Unread))
        };
        match accepted(digest) {
            Some(Accepted::Read) => Some(Accepted::Read),
            _ if found.is_approved_but_for_leftovers(&content.entries, decisions) => {
                Some(Accepted::Read)
            }
            None => {
                let Approval { digest, .. } = self.approval.as_ref()?;
                accepted(digest).filter(|_| only_lost_files(found, content, decisions, digest))
            }
            unread => unread,
        }
    }

    /// For content that it does not accept.
    pub fn trust_otherwise(&self, found: &Found) -> Trust {
        if self.rejected_at.is_some() {
            Trust::Rejected
        } else if self.approval.is_some() || found.ledger_mismatch().is_some() {
            Trust::Changed
        } else {
            Trust::New
        }
    }
}

/// The loose files of an agent's folder get fewer when a hook comes to reach one of them. That file
/// is then reviewed with the hook, and the others need no second look.
fn only_lost_files(
    found: &Found,
    content: &Content,
    decisions: &Decisions,
    approved: &str,
) -> bool {
    if found.kind() != Kind::Files {
        return false;
    }
    let mut before = HashSet::new();
    let read =
        copies::read(&decisions.copies, approved, |entry, _| _ = before.insert(entry.clone()));
    let is_known = |entry: &Entry| before.remove(entry) || !entry.is_in_digest();
    read.is_ok()
        && content.entries.iter().all(is_known)
        && before.iter().all(|lost| Tree::disk().is_taken(&found.locate(&lost.path)))
}
