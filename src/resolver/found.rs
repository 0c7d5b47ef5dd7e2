//! An item as discovery knows it: where it lies, and what each host does with it.

use super::gate::{self, Facts, Owner};
use crate::content::{Report, Subject};
use crate::hosts::origin::OriginClaim;
use crate::hosts::{Definition, LedgerHash, Verdict};
use crate::model::{Kind, Scope, Status, Trust};
use crate::store::Refusals;
use crate::syntax::Unreadable;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Identifies an item within one discovery. Disabling by rename changes it, unlike its first place.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ItemId {
    pub(crate) kind: Kind,
    pub(crate) identity: OsString,
}

impl ItemId {
    pub(super) fn of(verdict: &Verdict) -> Self {
        Self { kind: verdict.kind(), identity: verdict.identity() }
    }
}

#[derive(Clone, Debug)]
pub struct Found {
    pub(crate) id: ItemId,
    pub(crate) name: String,
    /// Never empty. The list shows the item under the first verdict's folder.
    pub(crate) verdicts: Vec<Verdict>,
    /// `None` for a built-in, which has no file.
    pub(crate) subject: Option<Subject>,
    pub(crate) keys: Keys,
    /// The names of the files or folders by which it is reached.
    pub(crate) labels: Vec<String>,
    pub(crate) claims: Vec<OriginClaim>,
    pub(crate) unreadable: Option<Unreadable>,
    /// Findings that come from where it lies.
    pub(crate) location_report: Report,
    pub(crate) owner: Owner,
    /// It is the user's local file, but takes in a tracked file that no item under review covers.
    pub(crate) takes_in_unreviewed: bool,
    /// For a plugin, the skills that an approval of it covers.
    pub(crate) skills: Vec<Arc<Found>>,
    pub(crate) refusals: Refusals,
}

/// Under which keys the store knows an item.
#[derive(Clone, Debug, Default)]
pub struct Keys {
    /// For its real path, and then for each path that leads to it.
    pub places: Vec<String>,
    /// In a worktree, the same places in the main checkout, where rejections are kept for all.
    pub in_the_main_checkout: Vec<String>,
    /// Any one of them will do. New decisions go under the first.
    pub grants: Vec<Grant>,
    /// Those that other versions of it may have been approved under.
    pub of_other_versions: Vec<String>,
}

/// An item is approved once its digest is under each key of one of the two lists.
#[derive(Clone, Debug)]
pub struct Grant {
    pub read: Vec<String>,
    /// For an acceptance without reading, which holds in one repository only.
    pub unread: Vec<String>,
}

impl Keys {
    pub fn where_rejections_lie(&self) -> impl Iterator<Item = &String> {
        self.places.iter().chain(&self.in_the_main_checkout)
    }
}

impl Found {
    /// For a program that waits to be called: the sentence that says what calls it.
    pub fn what_runs_it(&self) -> Option<&str> {
        let waits = |it: &&Verdict| it.kind() == Kind::Code && it.status == Status::Manual;
        self.verdicts.iter().find(waits).map(|verdict| &*verdict.reason)
    }

    pub(crate) fn kind(&self) -> Kind {
        self.id.kind
    }

    pub(crate) fn definition(&self) -> &Definition {
        &self.first_verdict().definition
    }

    /// Most hosts reach an item by the same path.
    pub(super) fn paths(&self) -> Vec<&Path> {
        let mut paths: Vec<_> =
            self.verdicts.iter().filter_map(|verdict| verdict.path.as_deref()).collect();
        paths.dedup_by_key(|path| path.as_os_str());
        paths
    }

    /// The paths that lead to its file from elsewhere.
    pub(super) fn links(&self) -> impl Iterator<Item = &Path> {
        self.paths().into_iter().filter(|path| *path != self.file())
    }

    /// With `None`, those of every host.
    pub(crate) fn verdicts_of(&self, host: Option<&str>) -> impl Iterator<Item = &Verdict> {
        self.verdicts.iter().filter(move |verdict| host.is_none() || verdict.host == host)
    }

    pub(crate) fn is_read_by(&self, host: Option<&str>) -> bool {
        self.verdicts_of(host).next().is_some()
    }

    /// Of the plugin that it is, or is in, as each host knows it.
    pub(super) fn plugin_ids(&self) -> impl Iterator<Item = &String> {
        self.verdicts.iter().filter_map(|verdict| Some(&verdict.source.plugin.as_ref()?.id))
    }

    /// What the gate's rule needs to know.
    pub(super) fn facts(&self, trust: Trust, content: gate::Content) -> Facts {
        let place = match (self.is_outside_agent_folders(), self.kind()) {
            _ if self.is_switched_off() => gate::Place::OutOfReach,
            (true, Kind::Plugin) => gate::Place::OnlyPublished,
            (true, _) => gate::Place::OutsideAgentFolders,
            (false, _) => gate::Place::InAnAgentsFolder,
        };
        let has_a_refused_part = self.is_back_with_a_refused_part();
        Facts { trust, place, owner: self.owner, content, has_a_refused_part, excuse: None }
    }

    pub(crate) fn is_a_skill(&self) -> bool {
        self.kind() == Kind::Skill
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
        self.verdicts.iter().find_map(|verdict| verdict.ledger.as_deref().filter(|it| it.differs()))
    }

    /// The copies that it loses to.
    pub(super) fn winners(&self) -> impl Iterator<Item = ItemId> {
        let winners = self.verdicts.iter().filter_map(|verdict| verdict.shadowed_by.as_ref());
        winners.map(|winner| ItemId { kind: self.kind(), identity: winner.file.clone().into() })
    }

    pub(crate) fn loses_to(&self, other: &Found) -> bool {
        self.winners().any(|winner| winner == other.id)
    }

    pub(crate) fn is_switched_off(&self) -> bool {
        self.subject.is_none() || self.verdicts.iter().all(Verdict::is_switched_off)
    }

    /// An agent that refuses a settings file drops its guards too.
    pub(crate) fn has_guards_that_apply(&self) -> bool {
        let is_refused = self.verdicts.iter().any(|verdict| verdict.status == Status::Invalid);
        !is_refused && !self.is_switched_off() && !self.is_outside_agent_folders()
    }

    pub(crate) fn is_outside_agent_folders(&self) -> bool {
        self.verdicts.iter().all(|verdict| verdict.outside_agent_folders)
    }
}
