//! One thing to review, with its content read and the user's decisions applied.

use super::decided::{Accepted, Decided};
use super::gate::Ruling;
use super::guards;
use super::{Counting, Found, Inspection, gate};
use crate::content::Guard;
use crate::content::{Effect, Entry, Report};
use crate::files::Tree;
use crate::hosts::{Verdict, chroxy};
use crate::model::{Finding, Kind, Rule, Severity, Status, Trust};
use crate::store::Decisions;
use crate::syntax::Unreadable;
use std::sync::Arc;

/// One thing to review, however many hosts or links reach it.
#[derive(Clone, Debug)]
pub struct Item {
    pub(crate) found: Arc<Found>,
    /// `None` for a built-in.
    pub(crate) inspection: Option<Arc<Inspection>>,
    /// What its content and its location give, together.
    pub(crate) report: Arc<Report>,
    pub(crate) trust: Trust,
    pub(crate) decided: Decided,
    /// It was accepted without being read.
    pub(crate) is_unread: bool,
    /// In a catalog, only the changed lines of a changed item.
    pub(crate) lines_to_read: usize,
}

impl Item {
    /// What to call it. A host's own name for it is in that host's [`Verdict`].
    pub fn name(&self) -> &str {
        &self.found.name
    }

    /// What sort of thing it is.
    pub fn kind(&self) -> Kind {
        self.found.kind()
    }

    /// One for each host and path that reaches it.
    pub fn verdicts(&self) -> &[Verdict] {
        &self.found.verdicts
    }

    /// What the user decided.
    pub fn trust(&self) -> Trust {
        self.trust
    }

    /// Whether it makes `skillvet check` fail.
    pub fn needs_review(&self) -> bool {
        self.ruling(Counting::Usual).stops()
    }

    /// `sha256:…` over its whole content; `None` for a built-in or what could not be read.
    pub fn digest(&self) -> Option<&str> {
        let content = self.inspection.as_ref()?.content.as_ref().ok()?;
        self.found.unreadable.is_none().then_some(&content.digest)
    }

    /// The gravest first.
    pub fn findings(&self) -> &[Finding] {
        &self.report.findings
    }

    pub(crate) fn high_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings().iter().filter(|finding| finding.severity == Severity::High)
    }

    /// Whether it is `Changed`, or is rejected and differs from an earlier approval.
    pub(crate) fn has_changed(&self) -> bool {
        let digests = self.decided.approval.as_ref().zip(self.digest());
        self.trust == Trust::Changed
            || self.trust == Trust::Rejected
                && digests.is_some_and(|(approval, digest)| approval.digest != digest)
    }

    /// Whether the user said no to it, or to a part for which it was set aside.
    pub(crate) fn has_come_back(&self) -> bool {
        self.trust == Trust::Rejected || self.found.is_back_with_a_refused_part()
    }

    /// What the user did with the earlier copy, to follow "since you".
    pub(crate) fn earlier_decision(&self) -> &'static str {
        if self.decided.approval_is_unread { "accepted it unread" } else { "approved it" }
    }

    pub(crate) fn ruling(&self, counting: Counting) -> Ruling {
        let is_risky = || {
            self.found.takes_in_unreviewed
                || self.report.count_of(Severity::High) > 0
                || self.report.effects.iter().any(Effect::allows_any_command)
        };
        let content = match &self.found.unreadable {
            Some(cause) if cause.dangling => gate::Content::DeadLink,
            Some(_) => gate::Content::Unreadable,
            None if is_risky() => gate::Content::Risky,
            None => gate::Content::Ordinary,
        };
        gate::rule(self.found.facts(self.trust, content), counting)
    }

    /// A plugin's skills as they are now, but for any that cannot be read.
    pub(crate) fn read_its_skills(&self, tree: &Tree) -> Vec<Arc<Self>> {
        let read = |skill: &Arc<Found>| {
            let inspection = super::inspect::hash_only(tree, skill.subject.as_ref()?);
            Some(Arc::new(Self::new(skill, Some(Arc::new(inspection)), &Decisions::default())))
        };
        self.found.skills.iter().filter_map(read).filter(|skill| skill.digest().is_some()).collect()
    }

    /// Whether it is new, and is only text that does nothing by itself.
    pub(crate) fn can_be_accepted_unread(&self) -> bool {
        let needs_a_look = |found: &Finding| {
            found.severity == Severity::High
                || matches!(found.rule, Rule::RiskyCommand | Rule::DisplacesUserSkill)
        };
        self.trust == Trust::New
            && self.needs_review()
            && self.digest().is_some_and(|digest| !self.decided.rejected_digests.contains(digest))
            && self.report.effects.is_empty()
            && !self.report.holds_a_program
            && !self.findings().iter().any(needs_a_look)
            && self.kind() != Kind::Files
            && self.found.author().is_none()
    }

    /// Empty if it could not be read.
    pub(crate) fn entries(&self) -> &[Entry] {
        let content = self.inspection.as_ref().and_then(|read| read.content.as_ref().ok());
        content.map_or(&[], |content| &content.entries)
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
        let decided = Decided::on(&found, decisions);
        let content = inspection.as_ref().and_then(|read| read.content.as_ref().ok());
        let accepted = content
            .filter(|_| found.unreadable.is_none())
            .and_then(|content| decided.accepts(&found, content, decisions));
        let mut report =
            inspection.as_ref().map(|read| report_of(&found, read)).unwrap_or_default();
        if let (None, Some(approval), Some(subject)) = (accepted, &decided.approval, &found.subject)
            && subject.kind == Kind::Settings
            && !found.is_switched_off()
        {
            let now = if found.has_guards_that_apply() { &report.guards[..] } else { &[] };
            let dropped =
                Guard::dropped(&guards::of_copy(decisions, subject, &approval.digest), now);
            Arc::make_mut(&mut report).effects.extend(dropped);
        }
        Self {
            trust: accepted.map_or_else(|| decided.trust_otherwise(&found), |_| Trust::Approved),
            is_unread: accepted == Some(Accepted::Unread),
            lines_to_read: report.lines,
            found,
            inspection,
            report,
            decided,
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
