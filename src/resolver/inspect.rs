//! Reads a skill's content for its digest and findings, and works out its trust.

use super::Skill;
use crate::content::{self, Content, Entry, EntryKind, Outline, Subject};
use crate::findings::{Examiner, Report};
use crate::frontmatter::Unreadable;
use crate::hosts;
use crate::limits::MARKDOWN_BYTES;
use crate::model::{Rule, Status, Trust};
use crate::tree::{Asked, Tree};
use crate::trust::Decisions;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Debug)]
pub struct Inspection {
    pub content: Result<Content, Unreadable>,
    /// What the content alone gives.
    pub report: Report,
    /// Its links to files outside it that are missing.
    broken_links: Report,
    /// What this reading depends on.
    pub asked: Asked,
}

impl Inspection {
    /// Whether it still holds after these paths have changed.
    pub fn outlasts(&self, changed: &HashSet<&Path>) -> bool {
        let Ok(content) = &self.content else { return false };
        // A link can lead through other links, which were never asked about.
        let has_links = content.entries.iter().any(|entry| entry.link.is_some());
        let has_changed = |path: &PathBuf| path.ancestors().any(|folder| changed.contains(folder));
        let has_new_entry = |folder| changed.iter().any(|path| path.parent() == Some(folder));
        !has_links
            && !self.asked.paths.iter().any(has_changed)
            && !self.asked.listed.iter().any(|(folder, _)| has_new_entry(folder))
    }
}

/// How much of a skill's content to read.
pub enum Depth {
    Full,
    /// Only what the gate needs: a digest where trust matters, findings where it is lacking.
    Gate {
        all: bool,
    },
    /// From an earlier scan, for a skill known not to have changed.
    Known(Arc<Inspection>),
    Skip,
}

/// An examiner that applies every host's rules too.
pub fn examiner(subject: &Subject, outline: Outline) -> Examiner<'_> {
    Examiner::new(subject, outline, |file, report| {
        for host in hosts::ALL {
            host.examine(file, report);
        }
    })
}

/// Reads once for both digest and findings. `visit` sees the same bytes.
pub fn inspect(
    tree: &Tree,
    subject: &Subject,
    mut visit: impl FnMut(&Entry, Option<&[u8]>),
) -> Inspection {
    let tree = &tree.with_own_notes();
    let listed = content::list(tree, subject);
    let outline =
        listed.as_ref().map(|listed| Outline::new(subject, listed.iter().map(|file| &file.entry)));
    let mut examiner = examiner(subject, outline.unwrap_or_default());
    let mut take = |entry: &Entry, bytes: Option<&[u8]>| {
        examiner.examine(entry, bytes);
        visit(entry, bytes);
    };
    // A folder past the limits must not hide what the main file says.
    if listed.is_err()
        && let Ok(bytes) = tree.read(&subject.file, MARKDOWN_BYTES)
    {
        take(&Entry::new(subject.main_name(), EntryKind::Main), Some(&bytes));
    }
    let content = listed.and_then(|listed| content::read(tree, listed, take));
    let (mut report, mut broken_links) = (examiner.finish(), Report::default());
    for (target, link) in std::mem::take(&mut report.outside_links) {
        if !tree.exists(&target) {
            broken_links.add(link.rule, link.severity, &link.file, link.line, || link.message);
        }
    }
    broken_links.finish();
    Inspection { content, report, broken_links, asked: tree.take_asked() }
}

pub fn settle(tree: &Tree, skill: &mut Skill, depth: Depth, decisions: &Decisions) {
    let Some(subject) = skill.subject.clone() else { return };
    let places = || skill.places.iter().filter_map(|place| decisions.places.get(place));
    skill.decided.approval =
        places().filter_map(|place| place.approval.clone()).max_by_key(|approval| approval.at);
    skill.decided.rejected_at = places().filter_map(|place| place.rejected_at).max();
    skill.trust = trust_of(skill, decisions);
    let full = || Arc::new(inspect(tree, &subject, |_, _| {}));
    let inspection = match depth {
        Depth::Full => full(),
        Depth::Known(inspection) => inspection,
        Depth::Skip => return,
        Depth::Gate { all } => {
            if skill.is_switched_off()
                || skill.is_outside_agent_folders() && !skill.must_be_reviewed(all)
            {
                return;
            }
            let could_pass = !skill.must_be_reviewed(all)
                || skill.names_on_disk.iter().all(|name| decisions.approved.contains_key(name));
            if could_pass {
                let content = subject.read(&tree.with_own_notes(), |_, _| {});
                adopt(
                    skill,
                    Arc::new(Inspection {
                        content,
                        report: Report::default(),
                        broken_links: Report::default(),
                        asked: Asked::default(),
                    }),
                    decisions,
                );
                if !skill.must_be_reviewed(all) {
                    return;
                }
            }
            full()
        }
    };
    adopt(skill, inspection, decisions);
}

fn adopt(skill: &mut Skill, inspection: Arc<Inspection>, decisions: &Decisions) {
    if let Err(unreadable) = &inspection.content {
        skill.unreadable.get_or_insert_with(|| unreadable.clone());
    }
    if let Some(unreadable) = &skill.unreadable {
        // A host's own cap or switch, or a path that it never follows, holds whatever the content.
        let stands = |status| {
            matches!(status, Status::OverBudget | Status::Disabled)
                || status == Status::Invalid && unreadable.dangling
        };
        for verdict in skill.verdicts.iter_mut().filter(|verdict| !stands(verdict.status)) {
            if verdict.status != Status::Unknown {
                verdict.caveats.push(format!(
                    "Going by its main file it would be {}. {}",
                    verdict.status, verdict.reason
                ));
            }
            (verdict.status, verdict.reason, verdict.shadowed_by) =
                (Status::Unknown, unreadable.reason(), None);
        }
    }
    skill.report = skill.report_with(&inspection);
    skill.inspection = Some(inspection);
    skill.trust = trust_of(skill, decisions);
}

impl Skill {
    /// The findings from where the skill lies, with those of a reading of its content.
    pub(crate) fn report_with(&self, inspection: &Inspection) -> Report {
        let mut report = inspection.report.clone();
        report.merge(&inspection.broken_links);
        let reads_yaml = self.verdicts.iter().any(|verdict| {
            verdict.host.and_then(hosts::by_id).is_none_or(|host| host.reads_yaml())
        });
        report.findings.retain(|finding| reads_yaml || finding.rule != Rule::FrontmatterError);
        report.merge(&self.location_report);
        report.finish();
        report
    }
}

fn trust_of(skill: &Skill, decisions: &Decisions) -> Trust {
    let is_approved =
        |digest| skill.names_on_disk.iter().all(|name| decisions.approves(name, digest));
    if skill.decided.rejected_at.is_some() {
        Trust::Rejected
    } else if skill.ledger_mismatch().is_some() {
        Trust::Changed
    } else if skill.digest().is_some_and(is_approved) {
        Trust::Approved
    } else if skill.decided.approval.is_some() {
        Trust::Changed
    } else {
        Trust::New
    }
}
