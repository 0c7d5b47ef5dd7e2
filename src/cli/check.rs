//! `check`: against the user's decisions, or with `--locked` against the project's lock.

use super::args::Format;
use super::check_output::{as_json, write_text};
use super::check_result::{CheckResult, Failure};
use super::hints::Hints;
use super::{FINE, Invocation, NEEDS_REVIEW, Output, markdown, sarif};
use crate::files::{Env, Tree, path_text, text_path};
use crate::git::{Gap, Gaps};
use crate::model::Trust;
use crate::resolver::lock::{Difference, Lock, State};
use crate::resolver::{Ignored, Item, Options, discover_in, lock};
use crate::text::{count, some_of};
use anyhow::{Context, Result};
use std::io::{IsTerminal, Write};
use std::sync::Arc;

/// Which of the items that were never decided on count.
#[derive(Clone, Copy)]
pub struct Counted {
    /// The user's own too, and those that no agent reads.
    pub all: bool,
    /// Items of every kind, and not only skills.
    pub everything: bool,
}

impl Invocation {
    pub(super) fn check(&mut self, counted: Counted, locked: bool, format: Format) -> Result<u8> {
        let result = if locked {
            self.against_lock()?
        } else {
            against_decisions(
                &self.env,
                &Options { covers_the_provider: counted.everything, ..self.options.clone() },
                counted,
                &self.flags,
            )
        };
        match format {
            Format::Text => write_text(&mut self.out, &result)?,
            Format::Json => self.out.json(&as_json(&result))?,
            Format::Sarif => self.out.json(&sarif::log(&result))?,
            Format::Markdown => self.out.raw().write_all(markdown::of(&result).as_bytes())?,
        }
        self.out.flush()?;
        say_left_out(result.left_out)?;
        let status = if result.is_clean() { FINE } else { NEEDS_REVIEW };
        // The process ends here, which frees thousands of items at no cost.
        std::mem::forget(result);
        Ok(status)
    }

    pub(super) fn lock(&mut self, everything: bool) -> Result<u8> {
        let status = self.report(crate::actions::write_lock(&self.env, everything)?)?;
        if std::io::stderr().is_terminal()
            && Lock::read(&self.env)?.is_some_and(|lock| lock.version == lock::VERSION_1)
        {
            let whole = lock::discover_project(
                crate::git::clean_clone(&self.env, std::iter::empty()),
                &self.env,
                lock::VERSION_2,
            )?;
            say_left_out(whole.found.iter().filter(|found| !found.is_a_skill()).count())?;
        }
        Ok(status)
    }

    fn against_lock(&self) -> Result<CheckResult> {
        let (root, flags) = (self.env.project(), &self.flags);
        let lock = Lock::read(&self.env)?.with_context(|| {
            format!("{} has no skillvet.lock; `skillvet lock` writes one", path_text(root))
        })?;
        let (discovery, mut differences) = lock::compare(&self.env, &lock)?;
        if let Some(host) = self.options.host.as_deref() {
            differences.retain(|difference| match &difference.found {
                Some(found) => found.verdicts.iter().any(|verdict| verdict.host == Some(host)),
                None => difference.locked.is_some_and(|gone| gone.could_be_read_by(host)),
            });
        }
        let (tree, hints) = (discovery.tree(), Hints::new(&discovery, flags));
        // `lock` refuses a checkout that lacks part of an item, so filling that gap comes first.
        let blocking_gap = (!differences.is_empty())
            .then(|| lock::gap_in_project(&Gaps::find(&self.env), &discovery, Some(&lock)))
            .flatten();
        let describe = |Difference { state, found, locked }: Difference| {
            let remedy = match &state {
                State::Incomplete(gap) => Some(gap.remedy()),
                State::Unreadable(_) => None,
                _ => blocking_gap.as_ref().map(Gap::remedy),
            };
            let (state, message) = match state {
                State::Incomplete(gap) => {
                    ("unreadable", format!("could not be checked: {}", gap.describe(&self.env)))
                }
                State::Unreadable(cause) => {
                    ("unreadable", format!("could not be checked: {cause}"))
                }
                State::Added => ("added", "was added since skillvet.lock was written".into()),
                State::Removed => ("removed", "was removed since skillvet.lock was written".into()),
                State::Changed(files) => (
                    "changed",
                    format!("changed since skillvet.lock was written: {}", some_of(&files, 5)),
                ),
            };
            let relock = format!("skillvet lock{flags}");
            let Some(item) = found.map(|found| discovery.read_item(&tree, &found)) else {
                let (name, path) = locked
                    .map(|gone| (gone.name.clone(), text_path(&gone.path)))
                    .unwrap_or_default();
                return Failure {
                    state,
                    name,
                    path: root.join(path),
                    message,
                    next: remedy.unwrap_or(relock),
                    item: None,
                };
            };
            // A lock cannot be written while anything is unreadable.
            let next = remedy.unwrap_or_else(|| match state {
                "unreadable" => hints.reject(&item).0,
                _ => format!("{} && {relock}", hints.command("show", &item)),
            });
            Failure::of(&item, state, message, next)
        };
        let failures = differences.into_iter().map(describe).collect();
        Ok(CheckResult { failures, discovery, left_out: 0, goes_by_decisions: false })
    }
}

/// Only for a person: a script's output stays as it was released.
pub fn say_left_out(left_out: usize) -> std::io::Result<()> {
    if left_out == 0 || !std::io::stderr().is_terminal() {
        return Ok(());
    }
    Output::stderr().say(format!(
        "{} other than skills left out, such as hooks or instructions; --everything counts them.",
        count(left_out, "new item")
    ))
}

pub fn against_decisions(
    env: &Env,
    options: &Options,
    counted: Counted,
    flags: &str,
) -> CheckResult {
    let options = options.with(if counted.all { Ignored::FindAll } else { Ignored::Skip });
    let tree = Tree::for_one_check();
    let discovery = discover_in(tree.with_own_notes(), env, &options);
    let hints = Hints::new(&discovery, flags);
    let describe = |item: &Arc<Item>| {
        let (state, mut message, verb) = match (&item.unreadable, item.trust) {
            (_, Trust::Rejected) if item.status().loads() => {
                ("rejected", "was rejected, but is loading again".into(), "reject")
            }
            (_, Trust::Rejected) => {
                ("rejected", "was rejected, but an agent can still reach it".into(), "reject")
            }
            (Some(unreadable), _) => {
                ("unreadable", format!("could not be checked: {}", unreadable.cause), "reject")
            }
            (_, Trust::Changed) if item.decided.approval.is_none() => {
                ("changed", "has changed: its hash differs from the host's ledger".into(), "show")
            }
            (_, Trust::Changed) => {
                ("changed", format!("has changed since you {}", item.earlier_decision()), "diff")
            }
            _ => ("new", "is new and has not been reviewed".into(), "show"),
        };
        let (next, obstacle) = match hints.mend_the_store() {
            Some(advice) => (advice, None),
            None if verb == "reject" => hints.reject(item),
            None => (hints.command(verb, item), None),
        };
        message.extend(obstacle.map(|obstacle| format!(" ({obstacle})")));
        Failure::of(item, state, message, next)
    };
    let counts = |item: &Item| counted.everything || !item.counts_only_with_everything();
    let tells_of_the_rest = std::io::stderr().is_terminal();
    let due =
        discovery.items_to_review(&tree, counted.all, |item| tells_of_the_rest || counts(item));
    rayon::spawn(|| drop(tree));
    let failures: Vec<Failure> = due.iter().filter(|item| counts(item)).map(describe).collect();
    CheckResult {
        left_out: due.len() - failures.len(),
        failures,
        discovery,
        goes_by_decisions: true,
    }
}
