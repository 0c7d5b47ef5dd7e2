//! Collects findings, powers and effects. Findings are bounded so that a flood of one kind cannot bury another.

use crate::model::{Effect, EffectKind, Finding, Rule, Severity, When};
use crate::text::{count, excerpt, mask};
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

/// Of one rule and severity in one skill. The rest are counted in one more finding.
const MOST_PER_RULE: usize = 100;

/// Something the skill can do, in words that follow "Can".
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Power {
    pub severity: Severity,
    pub text: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    pub findings: Vec<Finding>,
    pub powers: Vec<Power>,
    pub effects: Vec<Effect>,
    pub scripts: Vec<String>,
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

    pub fn can(&mut self, severity: Severity, text: impl Into<String>) {
        if self.powers.iter().filter(|power| power.severity == severity).take(MOST_PER_RULE).count()
            < MOST_PER_RULE
        {
            self.powers.push(Power { severity, text: mask(&text.into()).into_owned() });
        }
    }

    /// A power that is also a finding; `actor` is the subject of its sentence.
    pub fn runs(
        &mut self,
        severity: Severity,
        file: &str,
        line: usize,
        actor: &str,
        power: impl Fn() -> String,
    ) {
        let listed = self.findings.len();
        self.add(Rule::RunsByItself, severity, file, line, || format!("{actor} can {}.", power()));
        if self.findings.len() > listed {
            self.can(severity, power());
        }
    }

    /// An effect that only one host's own rule finds, and that comes about when the item is used.
    pub fn effect(&mut self, kind: EffectKind, file: &str, line: usize, label: &str, what: &str) {
        let (file, label, what) = (file.to_owned(), excerpt(label), mask(what).into_owned());
        self.effects.push(Effect { when: When::Use, kind, file, line, what, label });
    }

    /// Whether merging it into another would add nothing.
    pub fn is_empty(&self) -> bool {
        self.findings.is_empty() && self.powers.is_empty()
    }

    pub fn merge(&mut self, other: &Report) {
        self.findings.extend_from_slice(&other.findings);
        self.powers.extend_from_slice(&other.powers);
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
        self.powers.sort();
        self.powers.dedup();
    }

    pub fn count_of(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }
}
