//! `check`: against the user's decisions, the project's lock, or a base commit.

use super::args::{Check, Format};
use super::check_output::write_text;
use super::check_result::{Against, CheckResult, Notice};
use super::hints::Hints;
use super::json_forms::Document;
use super::{FINE, Invocation, NEEDS_REVIEW, check_markdown, sarif};
use crate::files::{Env, Tree, path_text, text_path};
use crate::git::Gaps;
use crate::hosts;
use crate::resolver::base::Base;
use crate::resolver::gate::{Counting, Ruling, Stop};
use crate::resolver::incomplete::{gap_in_project, mark_incomplete};
use crate::resolver::snapshot::{self, Difference, State};
use crate::resolver::{Ignored, Item, Lock, Options, discover_in};
use crate::text::some_of;
use anyhow::{Context, Result};
use std::io::Write;
use std::sync::Arc;

impl Invocation {
    pub(super) fn check(&mut self, arguments: Check) -> Result<u8> {
        let Check { all, locked, base, fail_on, format } = arguments;
        let counting = if all { Counting::All } else { Counting::Usual };
        let result = match base {
            Some(base) => self.against_base(&Base::open(&self.env, &base)?, fail_on)?,
            None if locked => self.against_lock()?,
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

    fn against_lock(&self) -> Result<CheckResult> {
        let (env, root) = (&self.env, self.env.project());
        let lock = Lock::read(env)?.with_context(|| {
            format!("{} has no skillvet.lock; `skillvet lock` writes one", path_text(root))
        })?;
        let (locked, (discovery, now)) = (lock.snapshot(), lock.counterpart(env)?);
        let mut differences = snapshot::compare(&locked, &now);
        mark_incomplete(&discovery, &mut differences);
        let host = self.options.host.as_deref();
        let counts =
            |one: &&Difference| one.differs() && host.is_none_or(|host| concerns(host, one));
        let counted: Vec<_> = differences.iter().filter(counts).collect();
        // `lock` refuses a checkout that lacks part of an item, so filling that gap comes first.
        let find_gap = |_| gap_in_project(&Gaps::find(env), &discovery, &differences);
        let gap = counted.first().and_then(find_gap);
        let (tree, hints) = (discovery.tree(), Hints::new(&discovery, &self.flags));
        let describe = |difference: &Difference| {
            let since = "since skillvet.lock was written";
            let message = match &difference.state {
                State::Incomplete(gap) => format!("could not be checked: {}", gap.describe(env)),
                State::Unreadable(cause) => format!("could not be checked: {cause}"),
                State::Changed(files) => format!("changed {since}: {}", some_of(files, 5)),
                state => format!("was {} {since}", state.word()),
            };
            let item = difference.found_now().map(|found| discovery.read_item(&tree, found));
            let relock = format!("skillvet lock{}", self.flags);
            let next = match (&difference.state, &item, &gap) {
                (State::Incomplete(gap), ..) => gap.remedy(),
                // A lock cannot be written while anything is unreadable.
                (State::Unreadable(_), Some(item), _) => hints.mend_or_reject(item).0,
                (_, _, Some(gap)) => gap.remedy(),
                (_, Some(item), _) => format!("{} && {relock}", hints.command("show", item)),
                _ => relock,
            };
            let state = difference.state.word();
            let Some(gone) = difference.record_before().filter(|_| item.is_none()) else {
                return Some(Notice::of(&item?, state, message, next));
            };
            let (name, path) = (gone.name.clone(), root.join(text_path(&gone.path)));
            Some(Notice { state, name, path, message, next, item, change: None, fails: true })
        };
        let notices = counted.into_iter().filter_map(describe).collect();
        Ok(CheckResult { notices, discovery, against: Against::Lock })
    }
}

/// A lock names no hosts, so for what is gone this goes by folders, and anything else counts for all.
fn concerns(host: &str, difference: &Difference) -> bool {
    if let Some(found) = difference.found_now() {
        return found.is_read_by(Some(host));
    }
    let skill = difference.record_before().filter(|record| record.kind.is_none());
    let paths = skill.into_iter().flat_map(|record| record.also_at.iter().chain([&record.path]));
    let mut readers = paths.flat_map(|path| hosts::readers_of(path.as_ref())).peekable();
    readers.peek().is_none() || readers.any(|reader| reader.id == host)
}

pub fn against_decisions(
    env: &Env,
    options: &Options,
    counting: Counting,
    flags: &str,
) -> CheckResult {
    let ignored = if counting == Counting::All { Ignored::FindAll } else { Ignored::Skip };
    let tree = Tree::for_one_check();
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
            Stop::Unreadable => {
                format!("could not be checked: {}", item.found.unreadable.as_ref()?.cause)
            }
            Stop::Changed if is_by_ledger => {
                "has changed: its hash differs from the host's ledger".into()
            }
            Stop::Changed => format!("has changed since you {}", item.earlier_decision()),
            Stop::New => "is new and has not been reviewed".into(),
        };
        let to_run = |verb| (hints.command(verb, item), None);
        let (state, (next, obstacle)) = match stop {
            Stop::Rejected => ("rejected", hints.reject(item)),
            Stop::Unreadable => ("unreadable", hints.mend_or_reject(item)),
            Stop::Changed => ("changed", to_run(if is_by_ledger { "show" } else { "diff" })),
            Stop::New => ("new", to_run("show")),
        };
        message.extend(obstacle.map(|obstacle| format!(" ({obstacle})")));
        Some(Notice::of(item, state, message, hints.mend_the_store().unwrap_or(next)))
    };
    let notices = discovery.items_to_review(&tree, counting).iter().filter_map(describe).collect();
    rayon::spawn(|| drop(tree));
    CheckResult { notices, discovery, against: Against::Decisions }
}
