//! One thing to review, with its content read and the user's decisions applied.

use super::{Found, Inspection};
use crate::content::Entry;
use crate::content::findings::Report;
use crate::hosts::{Verdict, chroxy};
use crate::model::{Finding, Kind, Rule, Scope, Status, Trust};
use crate::store::{Decisions, Place};
use crate::syntax::Unreadable;
use derive_more::Deref;
use std::sync::Arc;

/// One thing to review, however many hosts or links reach it.
#[derive(Clone, Debug, Deref)]
pub struct Item {
    #[deref(forward)]
    pub(crate) found: Arc<Found>,
    /// `None` for a built-in.
    pub(crate) inspection: Option<Arc<Inspection>>,
    /// What its content and its location give, together.
    pub(crate) report: Arc<Report>,
    pub(crate) trust: Trust,
    /// The latest approval and rejection at any of its places.
    pub(crate) decided: Place,
    /// It was accepted without being read.
    pub(crate) is_unread: bool,
    /// The same of the copy in `decided`, which may be an earlier one.
    pub(crate) decided_copy_is_unread: bool,
    /// In a catalog, only the changed lines of a changed item.
    pub(crate) lines_to_read: usize,
    /// The hooks beside a rejected skill are still there, so its plugin takes its place at the gate.
    holds_a_rejected_skill: bool,
}

/// An [`Item`] of the kind [`Kind::Skill`].
pub type Skill = Item;

impl Item {
    /// What to call it. A host's own name for it is in that host's [`Verdict`].
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What sort of thing it is.
    pub fn kind(&self) -> Kind {
        self.id.0
    }

    /// One for each host and path that reaches it.
    pub fn verdicts(&self) -> &[Verdict] {
        &self.verdicts
    }

    /// What the user decided.
    pub fn trust(&self) -> Trust {
        self.trust
    }

    /// Whether it makes `skillvet check --everything` fail. For a skill the flag makes no difference.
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

    /// Whether it is `Changed`, or is rejected and differs from an earlier approval.
    pub(crate) fn has_changed(&self) -> bool {
        let digests = self.decided.approval.as_ref().zip(self.digest());
        self.trust == Trust::Changed
            || self.trust == Trust::Rejected
                && digests.is_some_and(|(approval, digest)| approval.digest != digest)
    }

    /// What the user did with the earlier copy, to follow "since you".
    pub(crate) fn earlier_decision(&self) -> &'static str {
        if self.decided_copy_is_unread { "accepted it unread" } else { "approved it" }
    }

    /// Goes by where the item lies, not by its status: our copy of a host's rules may be wrong.
    /// With `all`, the user's own new items and those outside any agent's folder count too.
    pub(crate) fn must_be_reviewed(&self, all: bool) -> bool {
        let is_foreign = self.scope() == Scope::Project
            || self.author().is_some()
            || self.verdicts.iter().any(|verdict| verdict.is_enabled_by_project);
        let might_hold_anything = self.unreadable.as_ref().is_some_and(|cause| !cause.dangling);
        match self.trust {
            _ if self.is_switched_off() => false,
            Trust::Approved => false,
            Trust::New | Trust::Changed if self.exemption.is_some() => all,
            Trust::Rejected if self.exemption.is_some() && self.is_a_skill() => all,
            Trust::Rejected if self.kind() == Kind::Plugin && self.is_outside_agent_folders() => {
                false
            }
            Trust::Changed | Trust::Rejected => true,
            Trust::New => {
                all || (is_foreign || might_hold_anything) && !self.is_outside_agent_folders()
            }
        }
    }

    /// A plugin's skills as they are now, but for any that cannot be read.
    pub(crate) fn read_its_skills(&self, tree: &crate::files::Tree) -> Vec<Arc<Self>> {
        let read = |skill: &Arc<Found>| {
            let inspection = super::inspect::hash_only(tree, skill.subject.as_ref()?);
            Some(Arc::new(Self::new(skill, Some(Arc::new(inspection)), &Decisions::default())))
        };
        self.skills.iter().filter_map(read).filter(|skill| skill.digest().is_some()).collect()
    }

    /// Whether it is new, and is only text that does nothing by itself.
    pub(crate) fn can_be_accepted_unread(&self) -> bool {
        let needs_a_look = |found: &Finding| {
            found.severity == crate::model::Severity::High
                || matches!(found.rule, Rule::RiskyCommand | Rule::DisplacesUserSkill)
        };
        self.trust == Trust::New
            && self.needs_review()
            && self.digest().is_some()
            && self.report.effects.is_empty()
            && !self.report.holds_a_program
            && !self.findings().iter().any(needs_a_look)
            && self.kind() != Kind::Files
            && self.author().is_none()
    }

    /// Empty if it could not be read.
    pub(crate) fn entries(&self) -> &[Entry] {
        let content = self.inspection.as_ref().and_then(|read| read.content.as_ref().ok());
        content.map_or(&[], |content| &content.entries)
    }

    /// Scripts that were written before there were other kinds must not start to fail on new ones.
    pub(crate) fn counts_only_with_everything(&self) -> bool {
        !self.is_a_skill() && self.trust == Trust::New && !self.holds_a_rejected_skill
    }

    pub(crate) fn new(
        found: &Arc<Found>,
        inspection: Option<Arc<Inspection>>,
        decisions: &Decisions,
    ) -> Self {
        let mut found = found.clone();
        let content_error = inspection.as_ref().and_then(|read| read.content.as_ref().err());
        if let Some(cause) = found.unreadable.as_ref().or(content_error).cloned() {
            mark_unknown(Arc::make_mut(&mut found), cause);
        }
        let earlier = found.places_in_other_versions(decisions);
        let places =
            || found.places.iter().chain(&earlier).filter_map(|place| decisions.places.get(place));
        let decided = Place {
            approval: places().filter_map(|place| place.approval.clone()).max_by_key(|a| a.at),
            rejected_at: places().filter_map(|place| place.rejected_at).max(),
        };
        let report = inspection.as_ref().map(|read| report_of(&found, read)).unwrap_or_default();
        let is_rejected = |skill: &Arc<Found>| {
            skill.places.iter().any(|key| {
                decisions.places.get(key).is_some_and(|place| place.rejected_at.is_some())
            })
        };
        let holds_a_rejected_skill = found.skills.iter().any(is_rejected);
        let decided_copy_is_unread = decided.approval.as_ref().is_some_and(|approval| {
            let has = |key: &String| decisions.approves(key, &approval.digest);
            found.unread_keys.iter().any(has) && !found.approval_keys.iter().any(has)
        });
        let mut item = Self {
            found,
            inspection,
            report,
            trust: Trust::New,
            decided,
            is_unread: false,
            decided_copy_is_unread,
            lines_to_read: 0,
            holds_a_rejected_skill,
        };
        item.trust = item.trust_under(decisions);
        let is_accepted = item.digest().is_some_and(|digest| {
            item.unread_keys.iter().all(|key| decisions.approves(key, digest))
        });
        if is_accepted
            && matches!(item.trust, Trust::New | Trust::Changed)
            && item.ledger_mismatch().is_none()
        {
            (item.trust, item.is_unread) = (Trust::Approved, true);
        }
        item.lines_to_read = item.report.lines;
        item
    }

    fn trust_under(&self, decisions: &Decisions) -> Trust {
        let is_approved =
            |digest| self.approval_keys.iter().all(|key| decisions.approves(key, digest));
        if self.decided.rejected_at.is_some() {
            Trust::Rejected
        } else if self.ledger_mismatch().is_some() {
            Trust::Changed
        } else if self.digest().is_some_and(is_approved)
            || self.has_only_gained_by_running(decisions)
        {
            Trust::Approved
        } else if self.decided.approval.is_some() {
            Trust::Changed
        } else {
            Trust::New
        }
    }
}

fn mark_unknown(found: &mut Found, cause: Unreadable) {
    for verdict in &mut found.verdicts {
        match verdict.status {
            // These statuses do not depend on the content, so a failed read does not change them.
            Status::OverBudget | Status::Disabled => continue,
            Status::Invalid if cause.dangling => continue,
            Status::Unknown => {}
            status => verdict
                .caveats
                .push(format!("Going by its main file it would be {status}. {}", verdict.reason)),
        }
        (verdict.status, verdict.reason) = (Status::Unknown, cause.reason());
        verdict.shadowed_by = None;
    }
    found.unreadable = Some(cause);
}

fn report_of(found: &Found, inspection: &Inspection) -> Arc<Report> {
    // Chroxy's header only looks like YAML, and its own verdict says what is wrong with it.
    let nobody_reads_yaml = found.verdicts.iter().all(|verdict| verdict.host == Some(chroxy::ID));
    let from_its_place = [&inspection.broken_links, &found.location_report];
    if !nobody_reads_yaml && from_its_place.iter().all(|report| report.findings.is_empty()) {
        return inspection.report.clone();
    }
    let mut report = Report::clone(&inspection.report);
    if nobody_reads_yaml {
        report.findings.retain(|finding| finding.rule != Rule::FrontmatterError);
    }
    for other in from_its_place {
        report.findings.extend_from_slice(&other.findings);
    }
    report.finish();
    report.into()
}
