//! `check`: against the user's decisions, the project's lock, or a base commit.

use super::args::{Check, Format};
use super::check_output::write_text;
use super::check_result::{Against, CheckResult, Notice};
use super::hints::Hints;
use super::json_forms::Document;
use super::{FINE, Invocation, NEEDS_REVIEW, check_markdown, sarif};
use crate::files::{Env, Tree};
use crate::git::aside::with_lost_copies;
use crate::resolver::base::Base;
use crate::resolver::gate::{Counting, Ruling, Stop};
use crate::resolver::{Ignored, Item, Options, discover_in};
use anyhow::Result;
use std::io::Write;
use std::sync::Arc;

impl Invocation {
    pub(super) fn check(&mut self, arguments: Check) -> Result<u8> {
        let Check { all, locked, staged, base, head, fail_on, format } = arguments;
        let counting = if all { Counting::All } else { Counting::Usual };
        let result = match base {
            Some(base) => {
                self.against_base(&Base::open(&self.env, &base, head.as_deref())?, fail_on)?
            }
            None if locked => self.against_lock(staged)?,
            None => against_decisions(&self.env, &self.options, counting, &self.flags),
        };
        match format {
            Format::Text => write_text(&mut self.out, &result)?,
            Format::Json => self.out.json(&Document::of_check(&result))?,
            Format::Sarif => self.out.json(&sarif::of(&result))?,
            Format::Markdown => self.out.raw().write_all(check_markdown::of(&result).as_bytes())?,
        }
        let status = if result.passes() { FINE } else { NEEDS_REVIEW };
        // The process ends here, which frees thousands of items at no cost.
        std::mem::forget(result);
        Ok(status)
    }
}

pub fn against_decisions(
    env: &Env,
    options: &Options,
    counting: Counting,
    flags: &str,
) -> CheckResult {
    let ignored = if counting == Counting::All { Ignored::FindAll } else { Ignored::Skip };
    let tree = with_lost_copies(Tree::for_one_check(), env);
    let options = Options { is_a_check: true, ..options.with(ignored) };
    let discovery = discover_in(tree.with_own_notes(), env, &options);
    let hints = Hints::new(&discovery, flags);
    let describe = |item: &Arc<Item>| {
        let Ruling::Stops(stop) = item.ruling(counting) else { return None };
        let is_by_ledger = item.decided.approval.is_none();
        let mut message = match stop {
            Stop::Rejected if item.found.status().loads() => {
                "was rejected, but is loading again".into()
            }
            Stop::Rejected => "was rejected, but an agent can still reach it".into(),
            Stop::RefusedPart => "is back, with the part that you refused".into(),
            Stop::Unreadable => {
                format!("could not be checked: {}", item.found.unreadable.as_ref()?.cause)
            }
            Stop::Changed if item.found.definition().is_deleted => {
                "was deleted, and its guards with it".into()
            }
            Stop::Changed if is_by_ledger => {
                "has changed: its hash differs from the agent's ledger".into()
            }
            Stop::Changed => format!("has changed since you {}", item.earlier_decision()),
            Stop::New => "is new and has not been reviewed".into(),
        };
        let to_run = |verb| (hints.command(verb, item), None);
        let (state, (next, obstacle)) = match stop {
            Stop::Rejected => ("rejected", hints.reject(item)),
            Stop::RefusedPart => ("rejected", (hints.refuse_again(item), None)),
            Stop::Unreadable => ("unreadable", hints.mend_or_reject(item)),
            Stop::Changed => ("changed", to_run(if is_by_ledger { "show" } else { "diff" })),
            Stop::New => ("new", to_run("show")),
        };
        message.extend(obstacle.map(|obstacle| format!(" ({obstacle})")));
        Some(Notice::of(item, state, message, hints.mend_the_store().unwrap_or(next)))
    };
    let [due, passed] = discovery.items_to_review(&tree, counting);
    let notices = due.iter().filter_map(describe).collect();
    rayon::spawn(|| drop(tree));
    CheckResult { notices, discovery, against: Against::Decisions(passed) }
}
