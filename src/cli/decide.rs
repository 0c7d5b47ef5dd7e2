//! `approve`, `reject`, `disable` and `enable`.

use super::{ERROR, FINE, Invocation, Output};
use crate::actions::{self, Action, Outcome, Target};
use crate::model::Severity;
use crate::pages::{self, Page};
use crate::resolver::{Depth, Options, Selected, discover, select};
use anyhow::{Context, Result, ensure};
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

impl Invocation {
    pub(super) fn decide(
        &mut self,
        action: &Action,
        words: &[PathBuf],
        digest: Option<String>,
    ) -> Result<u8> {
        // One skill is one decision for all hosts; --host only narrows the choice and picks the switch.
        let catalog = discover(&self.env, &Options { host: None, ..self.options.clone() });
        let selected = select(&catalog, self.options.host.as_deref(), words)?;
        let files: HashSet<_> = selected.iter().map(|chosen| chosen.skill.file()).collect();
        let needs_content = matches!(action, Action::Approve | Action::Reject);
        let catalog = catalog.complete(
            |skill| {
                if needs_content && files.contains(skill.file()) {
                    Depth::Full
                } else {
                    Depth::Skip
                }
            },
            || {},
        );
        let read: HashMap<_, _> =
            catalog.skills.iter().map(|skill| (skill.file(), skill)).collect();
        let target = |Selected { skill, via }: &Selected| Target {
            via: via.clone(),
            ..Target::of(read[skill.file()])
        };
        let targets: Vec<Target> = selected.iter().map(target).collect();
        if let Some(expected) = digest {
            for Target { skill, digest, .. } in &targets {
                let found = digest
                    .as_deref()
                    .with_context(|| format!("{} could not be read whole", skill.name))?;
                let matches = found
                    .trim_start_matches("sha256:")
                    .eq_ignore_ascii_case(expected.trim().trim_start_matches("sha256:"));
                ensure!(
                    matches,
                    "the digest of {} is {found}, not the one given; nothing was approved",
                    skill.name
                );
            }
        }
        let mut outcome = actions::perform(&self.env, &self.options, action, &targets)?;
        if *action == Action::Approve {
            outcome.notes.extend(high_findings(&targets));
        }
        self.report(outcome)
    }

    pub(super) fn approve_author(&mut self, author: String) -> Result<u8> {
        self.out.say(actions::author_warning(&author))?;
        self.out.flush()?;
        self.report(actions::perform(
            &self.env,
            &self.options,
            &Action::ApproveAuthor(author),
            &[],
        )?)
    }

    pub(super) fn report(&mut self, outcome: Outcome) -> Result<u8> {
        outcome.notes.iter().try_for_each(|note| self.out.say(note))?;
        self.out.flush()?;
        let mut errors = Output::stderr();
        outcome
            .failures
            .iter()
            .try_for_each(|failure| errors.say(format!("skillvet: {failure}")))?;
        Ok(if outcome.failures.is_empty() { FINE } else { ERROR })
    }
}

/// A command asks no questions, so it says afterwards what the TUI would have asked about.
fn high_findings(targets: &[Target]) -> Vec<String> {
    let mut page = Page::new(usize::MAX);
    for Target { skill, .. } in
        targets.iter().filter(|target| target.skill.report.count_of(Severity::High) > 0)
    {
        page.say(
            format!("{} has high findings; `skillvet undo` takes the approval back.", skill.name),
            crate::text::look::PLAIN,
        );
        let high = skill.findings().iter().filter(|finding| finding.severity == Severity::High);
        high.take(5).for_each(|finding| pages::finding(&mut page, finding));
    }
    page.rows.iter().map(|row| row.line.to_string()).collect()
}
