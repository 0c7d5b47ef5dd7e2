//! `check --base`, `diff --base` and `skillvet --base`.

use super::args::FailOn;
use super::check_output::write_diffs;
use super::check_result::{Against, CheckResult, Notice, edited_files};
use super::{FINE, Invocation};
use crate::files::Env;
use crate::git::Side;
use crate::resolver::base::Base;
use crate::resolver::snapshot::State;
use crate::resolver::{Change, select};
use crate::text::{shell_word, some_of};
use anyhow::{Result, bail};
use serde_json::{Value, json};
use std::path::PathBuf;
use std::sync::Arc;

impl Invocation {
    pub(super) fn against_base(&self, base: &Arc<Base>, fail_on: FailOn) -> Result<CheckResult> {
        let (discovery, changes) = base.compare(self.options.host.as_deref())?;
        let (flags, since) = (&self.flags, range(base.name(), base.head.as_deref()));
        let describe = |change: Change| {
            let item = discovery.word_for(&change.item.found);
            // `show` reads the disk, where the head is not.
            let next = match change.is_unreadable() && base.head.is_none() {
                true => format!("skillvet show{flags} {item}"),
                false => format!("skillvet diff{flags} {since} {item}"),
            };
            let message = what_happened(&self.env, &change, base.name());
            let notice = Notice::of(&change.item, change.state.word(), message, next);
            Notice { fails: fails(&change, fail_on), change: Some(change), ..notice }
        };
        let notices = changes.into_iter().map(describe).collect();
        Ok(CheckResult { notices, discovery, against: Against::Base(base.clone(), fail_on) })
    }

    pub(super) fn diff_base(
        &mut self,
        reference: &str,
        head: Option<&str>,
        word: Option<PathBuf>,
    ) -> Result<u8> {
        let base = Base::open(&self.env, reference, head)?;
        let mut result = self.against_base(&base, FailOn::default())?;
        if let Some(words) = word.map(|word| [word]) {
            // An item that was removed is known only to the old side.
            let selected = select(&result.discovery, None, &words)
                .or_else(|error| select(&base.discovery, None, &words).map_err(|_| error))?;
            let id = &selected[0].found.id;
            result.notices.retain(|notice| notice.item.iter().any(|item| item.found.id == *id));
        }
        write_diffs(&mut self.out, &result, base.name())?;
        self.warn_of_problems(&result.discovery)?;
        Ok(FINE)
    }

    /// Makes the TUI show only what was added or changed. With no such item, says so instead.
    pub(super) fn narrow_to_changes(
        &mut self,
        reference: &str,
        head: Option<&str>,
    ) -> Result<bool> {
        if head.is_some() {
            let diff = format!("skillvet diff{} {}", self.flags, range(reference, head));
            bail!(
                "the terminal UI decides on what is on disk, so it takes no --head; run `{diff}`"
            );
        }
        let base = Base::open(&self.env, reference, None)?;
        let result = self.against_base(&base, FailOn::default())?;
        if result.items().next().is_none() {
            write_diffs(&mut self.out, &result, base.name())?;
            self.warn_of_problems(&result.discovery)?;
            return Ok(false);
        }
        self.options.base = Some(base);
        Ok(true)
    }
}

/// The flags that ask for the same comparison again.
fn range(base: &str, head: Option<&str>) -> String {
    let head = head.map(|head| format!(" --head {}", shell_word(head)));
    format!("--base {}{}", shell_word(base), head.unwrap_or_default())
}

/// What cannot be read may hold anything, so it fails at every level.
fn fails(change: &Change, level: FailOn) -> bool {
    let is_grave = change.has_a_new_high_finding() || change.is_unreadable();
    match level {
        FailOn::Change => true,
        FailOn::Effect => is_grave || !change.new.effects.is_empty(),
        FailOn::High => is_grave,
    }
}

fn what_happened(env: &Env, change: &Change, since: &str) -> String {
    let files = edited_files(env, change);
    let files = if files.is_empty() { String::new() } else { format!(": {}", some_of(&files, 5)) };
    match &change.state {
        State::Unreadable(cause) => format!("could not be checked: {cause}"),
        State::Incomplete(gap) => {
            format!("could not be checked: {}; run `{}`", gap.describe(env), gap.remedy())
        }
        State::Added | State::Removed => {
            format!("was {} since {since}{files}", change.state.word())
        }
        _ if change.comes_to_life => {
            format!("now reaches an agent that it did not reach at {since}{files}")
        }
        _ => match change.item.found.what_runs_it() {
            Some(runner) => format!("changed since {since}{files}. {runner}"),
            None => format!("changed since {since}{files}"),
        },
    }
}

/// The two ends of the comparison.
pub fn as_json(base: &Base) -> Value {
    let mut ends = json!({"ref": base.reference, "commit": base.commit.id.to_string()});
    if let Side::Commit(head) = &base.new_side {
        ends["head"] = json!({"ref": base.head, "commit": head.id.to_string()});
    }
    ends
}
