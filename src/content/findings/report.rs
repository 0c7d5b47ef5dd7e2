//! Collects findings and effects. Findings are bounded so that a flood of one kind cannot bury another.

use crate::content::effects::{Effect, Origin};
use crate::model::{EffectKind, Finding, Rule, Severity, When};
use crate::text::{count, mask};
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

/// Of one rule and severity in one skill. The rest are counted in one more finding.
const MOST_PER_RULE: usize = 100;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    pub findings: Vec<Finding>,
    pub effects: Vec<Effect>,
    pub scripts: Vec<String>,
    pub holds_a_program: bool,
    /// The internet hosts that its links name.
    pub sites: BTreeSet<String>,
    /// Link targets that must be looked up on disk, each with the finding to add if it is missing.
    pub outside_links: Vec<(PathBuf, Finding)>,
    /// How much there is to read.
    pub lines: usize,
    tally: BTreeMap<(Rule, Severity), Tally>,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Tally {
    seen: usize,
    first_unlisted: Option<(String, usize)>,
}

impl Report {
    /// `message` is only called for a finding that will be listed.
    pub fn add(
        &mut self,
        rule: Rule,
        severity: Severity,
        file: &str,
        line: usize,
        message: impl FnOnce() -> String,
    ) {
        let tally = self.tally.entry((rule, severity)).or_default();
        tally.seen += 1;
        if tally.seen <= MOST_PER_RULE {
            self.findings.push(Finding {
                rule,
                severity,
                file: file.to_owned(),
                line,
                message: mask(&message()).into_owned(),
            });
        } else if tally.first_unlisted.is_none() {
            tally.first_unlisted = Some((file.to_owned(), line));
        }
    }

    /// An effect that comes about when the item is used.
    pub fn effect(
        &mut self,
        kind: EffectKind,
        file: &str,
        line: usize,
        origin: Origin,
        what: &str,
    ) {
        let (file, what) = (file.to_owned(), mask(what).into_owned());
        self.effects.push(Effect { when: When::Use, kind, file, line, what, origin });
    }

    /// Puts the gravest first and says what was left unlisted.
    pub fn finish(&mut self) {
        for ((rule, severity), tally) in std::mem::take(&mut self.tally) {
            if let Some((file, line)) = tally.first_unlisted {
                let more = count(tally.seen - MOST_PER_RULE, "more place");
                let message = format!("The same goes for {more}, from here on.");
                self.findings.push(Finding { rule, severity, file, line, message });
            }
        }
        self.findings.sort();
        self.findings.dedup();
        // A command that runs by itself is found in the file's text too, where it is only medium.
        let is_risky = |found: &Finding, severity| {
            (found.rule, found.severity) == (Rule::RiskyCommand, severity)
        };
        let high = self.findings.iter().filter(|found| is_risky(found, Severity::High));
        let high: BTreeSet<_> = high.map(|found| (found.file.clone(), found.line)).collect();
        self.findings.retain(|found| {
            !is_risky(found, Severity::Medium) || !high.contains(&(found.file.clone(), found.line))
        });
        self.effects.sort();
        self.effects.dedup();
    }

    pub fn count_of(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }
}
