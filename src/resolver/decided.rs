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
        let earlier = found.places_in_other_versions(decisions);
        let at = |key: &String| decisions.places.get(key);
        let approvals =
            found.keys.places.iter().chain(&earlier).filter_map(|key| at(key)?.approval.as_ref());
        let approval = approvals.max_by_key(|approval| approval.at).cloned();
        let rejections = || found.keys.where_rejections_lie().chain(&earlier).filter_map(at);
        let approval_is_unread = approval.as_ref().is_some_and(|Approval { digest, .. }| {
            let has = |key: &String| decisions.approves(key, digest);
            let grants = || found.keys.grants.iter();
            grants().flat_map(|grant| &grant.unread).any(has)
                && !grants().flat_map(|grant| &grant.read).any(has)
        });
        Self {
            approval,
            approval_is_unread,
            rejected_at: rejections().filter_map(|place| place.rejected_at).max(),
            rejected_digests: rejections()
                .flat_map(|place| place.rejected_digests.clone())
                .collect(),
        }
    }

    /// `None` unless exactly this content stands approved.
    pub fn accepts(
        &self,
        found: &Found,
        content: &Content,
        decisions: &Decisions,
    ) -> Option<Accepted> {
        let (digest, grants) = (&content.digest, &found.keys.grants);
        if self.rejected_at.is_some()
            || self.rejected_digests.contains(digest)
            || found.ledger_mismatch().is_some()
        {
            return None;
        }
        let is_read = grants.iter().any(|grant| decisions.approves_under_each(&grant.read, digest));
        if is_read || found.is_approved_but_for_leftovers(&content.entries, decisions) {
            return Some(Accepted::Read);
        }
        let is_unread =
            grants.iter().any(|grant| decisions.approves_under_each(&grant.unread, digest));
        is_unread.then_some(Accepted::Unread)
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
