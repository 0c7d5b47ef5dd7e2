//! Collects findings and effects. Findings are bounded so that a flood of one kind cannot bury another.

use crate::content::Guard;
use crate::content::effects::Effect;
use crate::model::{Finding, Rule, Severity};
use crate::text::{count, mask};
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

/// Of one rule and severity in one skill. The rest are counted in one more finding.
const MOST_PER_RULE: usize = 100;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    pub findings: Vec<Finding>,
    pub effects: Vec<Effect>,
    pub guards: Vec<Guard>,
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
            let message = mask(&message()).into_owned();
            self.findings.push(Finding { rule, severity, file: file.to_owned(), line, message });
        } else if tally.first_unlisted.is_none() {
            tally.first_unlisted = Some((file.to_owned(), line));
        }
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
        let place = |found: &Finding, severity| {
            let is_risky = found.rule == Rule::RiskyCommand && found.severity == severity;
            is_risky.then(|| (found.file.clone(), found.line))
        };
        let high: BTreeSet<_> =
            self.findings.iter().filter_map(|f| place(f, Severity::High)).collect();
        self.findings.retain(|f| place(f, Severity::Medium).is_none_or(|at| !high.contains(&at)));
        self.effects.sort();
        self.effects.dedup();
    }

    pub fn count_of(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }
}
