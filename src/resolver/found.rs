//! An item as discovery knows it: where it lies, and what each host does with it.

use crate::content::Subject;
use crate::content::findings::Report;
use crate::hosts::origin::OriginClaim;
use crate::hosts::{LedgerHash, Verdict};
use crate::model::{Kind, Scope, Status};
use crate::syntax::Unreadable;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Identifies an item within one discovery. Disabling by rename changes it, unlike `places[0]`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ItemId(pub(crate) Kind, pub(crate) OsString);

#[derive(Clone, Debug)]
pub struct Found {
    pub(crate) id: ItemId,
    pub(crate) name: String,
    /// Never empty. The list shows the item under the first verdict's folder.
    pub(crate) verdicts: Vec<Verdict>,
    /// `None` for a built-in, which has no file.
    pub(crate) subject: Option<Subject>,
    /// The store's keys for its real path, and then for each path that leads to it.
    pub(crate) places: Vec<String>,
    /// The names of the files or folders by which it is reached.
    pub(crate) labels: Vec<String>,
    /// It is approved once its digest is approved under each of these.
    pub(crate) approval_keys: Vec<String>,
    /// The same for an acceptance without reading, which holds in one repository only.
    pub(crate) unread_keys: Vec<String>,
    pub(crate) claims: Vec<OriginClaim>,
    pub(crate) unreadable: Option<Unreadable>,
    /// Findings and powers that come from where it lies.
    pub(crate) location_report: Report,
    /// Paths that it names and that lead nowhere, and commands whose meaning lies elsewhere.
    pub(crate) not_followed: Vec<String>,
    /// Why it never shuts the gate, if it does not.
    pub(crate) exemption: Option<&'static str>,
    /// For a plugin, the skills that an approval of it covers.
    pub(crate) skills: Vec<Arc<Found>>,
}

impl Found {
    pub(crate) fn is_a_skill(&self) -> bool {
        self.id.0 == Kind::Skill
    }

    pub(crate) fn first_verdict(&self) -> &Verdict {
        &self.verdicts[0]
    }

    /// Its main file, in its real folder.
    pub(crate) fn file(&self) -> &Path {
        &self.first_verdict().file
    }

    /// Where the file of one of its entries, findings or effects is.
    pub(crate) fn locate(&self, path: &str) -> PathBuf {
        self.subject.as_ref().map_or_else(|| path.into(), |subject| subject.locate(path))
    }

    pub(crate) fn scope(&self) -> Scope {
        self.first_verdict().scope()
    }

    /// Of all its statuses, the nearest to loading, so that it never looks off while a host loads it.
    pub(crate) fn status(&self) -> Status {
        self.verdicts.iter().map(|verdict| verdict.status).min().unwrap_or(Status::Unknown)
    }

    pub(crate) fn author(&self) -> Option<&str> {
        self.verdicts.iter().find_map(|verdict| verdict.author.as_deref())
    }

    pub(crate) fn is_pending(&self) -> bool {
        self.verdicts.iter().any(|verdict| verdict.status == Status::Pending)
    }

    pub(crate) fn ledger_mismatch(&self) -> Option<&LedgerHash> {
        self.verdicts
            .iter()
            .filter_map(|verdict| verdict.ledger.as_deref())
            .find(|ledger| ledger.differs())
    }

    /// The copies that it loses to.
    pub(super) fn winners(&self) -> impl Iterator<Item = ItemId> {
        let winners = self.verdicts.iter().filter_map(|verdict| verdict.shadowed_by.as_ref());
        winners.map(|winner| ItemId(self.id.0, winner.file.clone().into()))
    }

    pub(crate) fn loses_to(&self, other: &Found) -> bool {
        self.winners().any(|winner| winner == other.id)
    }

    pub(crate) fn is_switched_off(&self) -> bool {
        self.subject.is_none() || self.verdicts.iter().all(Verdict::is_switched_off)
    }

    pub(crate) fn is_outside_agent_folders(&self) -> bool {
        self.verdicts.iter().all(|verdict| verdict.outside_agent_folders)
    }
}
