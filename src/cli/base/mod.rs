//! `check --base`, `diff --base` and `skillvet --base`.

mod markdown;
mod sarif;
mod text;

use super::args::{FailOn, Format};
use super::check_result::Failure;
use super::json_forms::{self, Document};
use super::{FINE, Invocation, NEEDS_REVIEW};
use crate::files::Env;
use crate::model::{Finding, Severity};
use crate::pages::effects::group_of;
use crate::resolver::base::Base;
use crate::resolver::snapshot::State;
use crate::resolver::{Change, Comparison, NewEffect, select};
use crate::text::{count, shell_word, some_of};
use anyhow::Result;
use std::io::Write;
use std::path::PathBuf;

/// A comparison, with the wording and the verdict that all formats share.
struct Review {
    comparison: Comparison,
    fail_on: FailOn,
    /// What a suggested command needs to work in the same folder.
    flags: String,
}

impl Invocation {
    fn review(&self, reference: &str, fail_on: FailOn) -> Result<Review> {
        let comparison = Base::open(&self.env, reference)?.compare(self.options.host.as_deref())?;
        Ok(Review { comparison, fail_on, flags: self.flags.clone() })
    }

    pub(super) fn check_base(&mut self, base: &str, fail_on: FailOn, format: Format) -> Result<u8> {
        let review = self.review(base, fail_on)?;
        match format {
            Format::Text => text::write_summary(&mut self.out, &review)?,
            Format::Json => self.out.json(&review.as_json())?,
            Format::Sarif => self.out.json(&sarif::of(&review))?,
            Format::Markdown => self.out.raw().write_all(markdown::of(&review).as_bytes())?,
        }
        Ok(if review.passes() { FINE } else { NEEDS_REVIEW })
    }

    pub(super) fn diff_base(&mut self, base: &str, word: Option<PathBuf>) -> Result<u8> {
        let mut review = self.review(base, FailOn::default())?;
        let Comparison { base, discovery, changes } = &mut review.comparison;
        if let Some(word) = word {
            let words = [word];
            // An item that was removed is known only to the old side.
            let selected = select(discovery, None, &words)
                .or_else(|error| select(&base.discovery, None, &words).map_err(|_| error))?;
            changes.retain(|change| change.item.found.id == selected[0].found.id);
        }
        text::write_diffs(&mut self.out, &review)?;
        self.warn_of_problems(&review.comparison.discovery)?;
        Ok(FINE)
    }

    /// Makes the TUI show only what was added or changed. With no such item, says so instead.
    pub(super) fn narrow_to_changes(&mut self, base: &str) -> Result<bool> {
        let review = self.review(base, FailOn::default())?;
        let Comparison { base, changes, .. } = &review.comparison;
        if changes.iter().all(|change| change.is_a_removal()) {
            text::write_diffs(&mut self.out, &review)?;
            return Ok(false);
        }
        self.options.base = Some(base.clone());
        Ok(true)
    }
}

impl Review {
    fn changes(&self) -> &[Change] {
        &self.comparison.changes
    }

    fn reference(&self) -> &str {
        self.comparison.base.name()
    }

    /// What cannot be read may hold anything, so it fails at every level.
    fn fails(&self, change: &Change) -> bool {
        let is_grave = change.has_a_new_high_finding() || change.is_unreadable();
        match self.fail_on {
            FailOn::Change => true,
            FailOn::Effect => is_grave || !change.new.effects.is_empty(),
            FailOn::High => is_grave,
        }
    }

    fn passes(&self) -> bool {
        self.comparison.discovery.problems.is_empty()
            && !self.changes().iter().any(|change| self.fails(change))
    }

    fn env(&self) -> &Env {
        &self.comparison.discovery.env
    }

    /// The files that were edited; none where the item's name says it all.
    fn files(&self, change: &Change) -> Vec<String> {
        let files = Vec::from_iter(change.files.iter().map(|file| self.env().short(file)));
        if files == [change.item.name()] { Vec::new() } else { files }
    }

    /// What happened, in words that follow the item's name.
    fn message(&self, change: &Change) -> String {
        let (since, files) = (self.reference(), self.files(change));
        let files =
            if files.is_empty() { String::new() } else { format!(": {}", some_of(&files, 5)) };
        match &change.state {
            State::Added => format!("was added since {since}{files}"),
            State::Removed => format!("was removed since {since}{files}"),
            State::Unreadable(cause) => format!("could not be checked: {cause}"),
            State::Incomplete(gap) => format!(
                "could not be checked: {}; run `{}`",
                gap.describe(self.env()),
                gap.remedy()
            ),
            _ if change.comes_to_life => {
                format!("now reaches an agent that it did not reach at {since}{files}")
            }
            _ => format!("changed since {since}{files}"),
        }
    }

    fn next(&self, change: &Change) -> String {
        let item = self.comparison.discovery.word_for(&change.item.found);
        let (flags, base) = (&self.flags, shell_word(self.reference()));
        match change.is_unreadable() {
            true => format!("skillvet show{flags} {item}"),
            false => format!("skillvet diff{flags} --base {base} {item}"),
        }
    }

    fn entry(&self, change: &Change) -> Failure {
        Failure::of(&change.item, change.state.word(), self.message(change), self.next(change))
    }

    fn as_json(&self) -> Document<'_> {
        let Comparison { base, discovery, changes } = &self.comparison;
        let entries = changes.iter().map(|change| {
            let entry = json_forms::failure(&self.entry(change));
            json_forms::with_change(entry, change, self.fails(change))
        });
        let present = changes.iter().filter(|change| !change.is_a_removal());
        let items = &mut present.map(|change| &*change.item);
        Document::of_check(discovery, self.passes(), entries.collect(), items).against(base)
    }

    /// `2 items, 1 new effect, 0 new high findings`.
    fn totals(&self) -> String {
        let effects = self.changes().iter().map(|change| change.new.effects.len()).sum();
        let findings = self.changes().iter().flat_map(|change| &change.new.findings);
        let high = findings.filter(|finding| finding.severity == Severity::High).count();
        let totals =
            [(self.changes().len(), "item"), (effects, "new effect"), (high, "new high finding")];
        totals.map(|(number, noun)| count(number, noun)).join(", ")
    }
}

fn notable_findings(change: &Change) -> impl Iterator<Item = &Finding> {
    change.new.findings.iter().filter(|finding| finding.severity != Severity::Note)
}

/// Such as `Runs at start`. It holds nothing of a stranger's.
fn heading_of(new: &NewEffect) -> String {
    let note = if new.changed_script.is_some() { ", and its script changed" } else { "" };
    format!("{}{note}", group_of(&new.effect).1)
}

/// The file and line at which the change made an effect new.
fn place_of(change: &Change, new: &NewEffect) -> (PathBuf, usize) {
    let Some(script) = &new.changed_script else {
        return change.place(&new.effect.file, new.effect.line);
    };
    change.place(script, change.first_added_line(script).unwrap_or(1))
}
