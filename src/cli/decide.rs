//! `approve`, `reject`, `disable`, `enable`, `forget` and `undo`.

use super::check_result::CheckResult;
use super::{ERROR, FINE, Invocation, Output};
use crate::actions::{Action, NoLongerApplies, Outcome, Target, Undo};
use crate::files::Tree;
use crate::model::Problem;
use crate::pages::Page;
use crate::resolver::discover_and_select_parts;
use crate::resolver::{Counting, Ignored, Options, Selected, discover};
use crate::resolver::{Discovery, ItemId, discover_and_select};
use crate::store::Store;
use crate::text::{count, look};
use crate::{actions, pages};
use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use std::collections::HashSet;
use std::path::PathBuf;

impl Invocation {
    pub(super) fn decide(
        &mut self,
        action: &Action,
        words: &[PathBuf],
        digest: Option<String>,
    ) -> Result<u8> {
        // One item is one decision for all hosts; --host only narrows the choice and picks the switch.
        let options = Options { host: None, ..self.options.with(Ignored::FindAll) };
        let takes_parts = matches!(action, Action::Reject | Action::Forget);
        let select = if takes_parts { discover_and_select_parts } else { discover_and_select };
        let choose = || select(&self.env, &options, self.options.host.as_deref(), words);
        // Opening the store creates it, which a mistyped name should not.
        let has_no_store = || !Tree::disk().exists(&self.env.data);
        if has_no_store()
            && let Err(error) = choose()
            && has_no_store()
        {
            return Err(error.into());
        }
        self.say_if_waiting()?;
        let store = Store::open(&self.env)?;
        let (discovery, selected) = choose()?;
        let tree = discovery.tree();
        let read = |chosen: &Selected| Target {
            via: chosen.via.clone(),
            parts: chosen.parts.clone(),
            ..Target::of(&discovery.read_item(&tree, &chosen.found))
        };
        let targets: Vec<Target> = selected.par_iter().map(read).collect();
        if let Some(expected) = digest {
            targets.iter().try_for_each(|target| ensure_digest(target, &expected))?;
        }
        let mut outcome = actions::perform_with(store, &self.env, &self.options, action, &targets)?;
        if *action == Action::Approve {
            outcome.notes.extend(high_findings(&targets));
            for note in &discovery.notes {
                if targets.iter().any(|target| target.item.found.file() == note.path) {
                    outcome.notes.push(note.message.clone());
                }
            }
            for Problem { path, message, .. } in discovery.problems.iter().take(3) {
                let path = self.env.short(path);
                outcome.notes.push(format!("The gate stays shut for {path}. {message}"));
            }
        }
        self.report(outcome)
    }

    pub(super) fn accept_the_rest(&mut self) -> Result<u8> {
        let discovery = discover(&self.env, &self.options.with(Ignored::Skip));
        let due = discovery.items_to_review(&discovery.tree(), Counting::Usual);
        let rest: Vec<Target> =
            due.iter().filter(|item| item.can_be_accepted_unread()).map(Target::of).collect();
        self.say_if_waiting()?;
        let mut outcome = match rest.len() {
            0 => Outcome::of("Nothing can be accepted unread.".into()),
            _ => actions::perform(&self.env, &self.options, &Action::AcceptUnread, &rest)?,
        };
        if due.len() > rest.len() {
            let (left, flags) = (count(due.len() - rest.len(), "item"), &self.flags);
            outcome.notes.push(format!("{left} must still be read; see `skillvet check{flags}`."));
        }
        self.report(outcome)
    }

    pub(super) fn approve_author(&mut self, author: String) -> Result<u8> {
        self.out.say_all(&[actions::author_warning(&author)])?;
        self.say_if_waiting()?;
        let action = Action::ApproveAuthor(author);
        self.report(actions::perform(&self.env, &self.options, &action, &[])?)
    }

    pub(super) fn undo(&mut self, skip: bool) -> Result<u8> {
        self.say_if_waiting()?;
        match actions::undo(&self.env, Undo { skip, in_this_project: false }) {
            Err(error) if error.is::<NoLongerApplies>() => {
                let mut errors = Output::stderr();
                errors.say(format!("skillvet: {error:#}"))?;
                errors.say("It no longer applies. Pass over it to reach older actions.")?;
                errors.say("  next: skillvet undo --skip")?;
                Ok(ERROR)
            }
            outcome => self.report(outcome?),
        }
    }

    pub(super) fn say_if_waiting(&self) -> Result<()> {
        if Store::is_busy(&self.env) {
            Output::stderr().say(actions::WAITING)?;
        }
        Ok(())
    }

    pub(super) fn report(&mut self, outcome: Outcome) -> Result<u8> {
        self.out.say_all(&outcome.notes)?;
        let mut errors = Output::stderr();
        for failure in &outcome.failures {
            errors.say(format!("skillvet: {failure}"))?;
        }
        Ok(if outcome.failures.is_empty() { FINE } else { ERROR })
    }
}

fn ensure_digest(Target { item, digest, .. }: &Target, expected: &str) -> Result<()> {
    let name = item.name();
    let found = digest.as_deref().with_context(|| format!("{name} could not be read whole"))?;
    let [is, should_be] = [found, expected.trim()].map(|text| text.trim_start_matches("sha256:"));
    let matches = is.eq_ignore_ascii_case(should_be);
    ensure!(matches, "the digest of {name} is {found}, not the one given; nothing was approved");
    Ok(())
}

/// A command asks no questions, so it says afterwards what the TUI would have asked about.
fn high_findings(targets: &[Target]) -> Vec<String> {
    let mut page = Page::new(usize::MAX);
    for Target { item, .. } in targets {
        if item.high_findings().next().is_some() {
            let warning = "has high findings; `skillvet undo` takes the approval back.";
            page.say(format!("{} {warning}", item.name()), look::PLAIN);
        }
        item.high_findings().take(5).for_each(|finding| pages::finding(&mut page, finding));
    }
    page.rows.iter().map(|row| row.line.to_string()).collect()
}

/// For `run`: takes away the rejected items that have come back, each at most once. True if it did.
pub fn set_aside_again(result: &CheckResult, tried: &mut HashSet<ItemId>) -> Result<bool> {
    let rejected = result.items().filter(|item| item.has_come_back());
    let ids = rejected.map(|item| item.found.id.clone()).filter(|id| tried.insert(id.clone()));
    let (ids, Discovery { env, options, .. }) = (Vec::from_iter(ids), &result.discovery);
    if ids.is_empty() {
        return Ok(false);
    }
    let Outcome { notes, failures } =
        actions::set_aside_again(env, options, &ids).unwrap_or_else(|error| Outcome {
            notes: Vec::new(),
            failures: vec![format!("{error:#}")],
        });
    let mut errors = Output::stderr();
    notes.iter().chain(&failures).try_for_each(|line| errors.say(format!("skillvet: {line}")))?;
    Ok(!notes.is_empty())
}
