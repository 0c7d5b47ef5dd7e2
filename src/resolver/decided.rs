//! What the user's decisions come to for one item.

use super::Found;
use crate::content::Content;
use crate::model::Trust;
use crate::store::{Approval, Decisions};
use std::collections::BTreeSet;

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
        let approval = approvals.max_by_key(|approval| approval.at).cloned();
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
        let holds = |keys: &[String]| decisions.approves_under_each(keys, digest);
        let is_read = grants.iter().any(|grant| holds(&grant.read));
        if is_read || found.is_approved_but_for_leftovers(&content.entries, decisions) {
            return Some(Accepted::Read);
        }
        grants.iter().any(|grant| holds(&grant.unread)).then_some(Accepted::Unread)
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
