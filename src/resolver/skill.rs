//! One skill on disk: every host's verdict on it, and the user's one decision.

use super::Inspection;
use crate::content::Subject;
use crate::findings::Report;
use crate::frontmatter::Unreadable;
use crate::hosts::origin::OriginClaim;
use crate::hosts::shared::{LedgerHash, Verdict};
use crate::model::{Finding, Scope, Status, Trust};
use crate::trust::Place;
use std::path::Path;
use std::sync::Arc;

/// One skill on disk.
#[derive(Clone, Debug)]
pub struct Skill {
    pub(crate) name: String,
    /// Never empty. The first is the way in that the skill is listed under.
    pub(crate) verdicts: Vec<Verdict>,
    /// `None` for a built-in.
    pub(crate) subject: Option<Subject>,
    /// The keys of its decisions: its real path, then each path that leads to it.
    pub(crate) places: Vec<String>,
    /// The names that its places give it. Approval covers content under these names.
    pub(crate) names_on_disk: Vec<String>,

    pub(crate) claims: Vec<OriginClaim>,
    pub(crate) unreadable: Option<Unreadable>,
    pub(crate) inspection: Option<Arc<Inspection>>,
    /// Findings and powers that come from where it lies.
    pub(crate) location_report: Report,
    /// Those and its content's, once that is read.
    pub(crate) report: Report,
    pub(crate) trust: Trust,
    /// What was decided at its places.
    pub(crate) decided: Place,
}

impl Skill {
    /// What to call it. A host's own name for it is in that host's [`Verdict`].
    pub fn name(&self) -> &str {
        &self.name
    }

    /// One for each host and path that reaches it.
    pub fn verdicts(&self) -> &[Verdict] {
        &self.verdicts
    }

    /// What the user decided.
    pub fn trust(&self) -> Trust {
        self.trust
    }

    /// Whether it makes `skillvet check` fail.
    pub fn needs_review(&self) -> bool {
        self.must_be_reviewed(false)
    }

    /// `sha256:…` over its whole content; `None` for a built-in or what could not be read.
    pub fn digest(&self) -> Option<&str> {
        let content = self.inspection.as_ref()?.content.as_ref().ok()?;
        self.unreadable.is_none().then_some(&content.digest)
    }

    /// The gravest first.
    pub fn findings(&self) -> &[Finding] {
        &self.report.findings
    }

    pub(crate) fn first_verdict(&self) -> &Verdict {
        &self.verdicts[0]
    }

    /// Its identity in one catalog. A rename changes it; its first place stays.
    pub(crate) fn file(&self) -> &Path {
        &self.first_verdict().file
    }

    pub(crate) fn scope(&self) -> Scope {
        self.first_verdict().scope()
    }

    /// The nearest to loading that any host has it, so it never looks off while one loads it.
    pub(crate) fn status(&self) -> Status {
        self.verdicts.iter().map(|verdict| verdict.status).min().unwrap_or(Status::Unknown)
    }

    pub(crate) fn author(&self) -> Option<&str> {
        self.verdicts.iter().find_map(|verdict| verdict.author.as_deref())
    }

    pub(crate) fn is_pending(&self) -> bool {
        self.verdicts.iter().any(|verdict| verdict.status == Status::Pending)
    }

    /// Also a rejected skill can differ from what was approved before.
    pub(crate) fn has_changed(&self) -> bool {
        let digests = self.decided.approval.as_ref().zip(self.digest());
        self.trust == Trust::Changed
            || self.trust == Trust::Rejected
                && digests.is_some_and(|(approval, digest)| approval.digest != digest)
    }

    pub(crate) fn ledger_mismatch(&self) -> Option<&LedgerHash> {
        self.verdicts
            .iter()
            .filter_map(|verdict| verdict.ledger.as_ref())
            .find(|ledger| ledger.differs())
    }

    /// The files of the copies that it loses to.
    pub(super) fn winners(&self) -> impl Iterator<Item = &Path> {
        self.verdicts.iter().filter_map(|verdict| Some(&*verdict.shadowed_by.as_ref()?.file))
    }

    pub(crate) fn loses_to(&self, other: &Skill) -> bool {
        self.winners().any(|winner| winner.as_os_str() == other.file().as_os_str())
    }

    pub(crate) fn is_switched_off(&self) -> bool {
        self.subject.is_none() || self.verdicts.iter().all(Verdict::is_switched_off)
    }

    pub(crate) fn is_outside_agent_folders(&self) -> bool {
        self.verdicts.iter().all(|verdict| verdict.outside_agent_folders)
    }

    /// Goes by where the skill lies, not by its status: our copy of a host's rules may be wrong.
    /// With `all`, the user's own new skills and those out of the way count too.
    pub(crate) fn must_be_reviewed(&self, all: bool) -> bool {
        let is_foreign = self.scope() == Scope::Project || self.author().is_some();
        let might_hold_anything =
            self.unreadable.as_ref().is_some_and(|unreadable| !unreadable.dangling);
        let is_due = match self.trust {
            Trust::Approved => false,
            Trust::Changed | Trust::Rejected => true,
            Trust::New => {
                all || (is_foreign || might_hold_anything) && !self.is_outside_agent_folders()
            }
        };
        is_due && !self.is_switched_off()
    }
}
