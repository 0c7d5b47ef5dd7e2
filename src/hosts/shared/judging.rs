//! The steps by which a host arrives at its verdict.

use super::{Definition, FoundFile, Off, Source, Verdict};
use crate::files::{IGNORES_CASE, file_names, path_text, paths};
use crate::model::{Finding, Rule, Scope, Severity, Status};
use crate::text::excerpt;
use anyhow::{Result, ensure};
use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

/// What a host takes from a header that it accepts.
pub struct SkillHeader {
    pub name: String,
    pub description: String,
    /// It has `disable-model-invocation: true`.
    pub is_manual: bool,
}

impl Verdict {
    /// Starts as active, unless the file's name already decides.
    pub(crate) fn new(
        host: Option<&'static str>,
        source: &Arc<Source>,
        found: &FoundFile,
        definition: Arc<Definition>,
    ) -> Self {
        let mut verdict = Self {
            host,
            name: String::new(),
            description: definition.description.clone(),
            path: Some(found.path.clone()),
            status: Status::Active,
            reason: "It is in a folder that this agent reads, and no other copy outranks it."
                .into(),
            caveats: Vec::new(),
            source: source.clone(),
            file: found.file.clone(),
            entry: found.entry.clone(),
            is_link: found.is_link,
            leads_to_renamed_file: found.leads_to_renamed_file,
            shadowed_by: None,
            off: None,
            ledger: None,
            author: None,
            outside_agent_folders: false,
            overrides_a_copy: false,
            is_enabled_by_project: false,
            definition,
            findings: Vec::new(),
            is_left_out: false,
            is_only_a_part: false,
            is_private: false,
            parts_off: BTreeSet::new(),
        };
        if verdict.definition.is_handed_over {
            verdict.off = Some(Off::Renamed);
        } else if found.renamed {
            verdict.switch_off(Off::Renamed, "Renamed so that it does not load.");
        }
        verdict
    }

    /// Changes the status of a file that would load so far. The first reason stands.
    pub(crate) fn demote(&mut self, status: Status, reason: impl Into<String>) {
        if self.status.loads() {
            self.status = status;
            self.reason = reason.into();
        }
    }

    /// `cause` is a clause, such as "it has no frontmatter".
    pub(crate) fn refuse(&mut self, cause: impl AsRef<str>) {
        self.demote(Status::Invalid, format!("Refused: {}.", cause.as_ref()));
    }

    pub(crate) fn make_manual(&mut self, because: &str) {
        self.demote(Status::Manual, format!("It loads only when asked for: {because}."));
    }

    /// Takes a host's reading of the header, or the cause of its refusal.
    pub(crate) fn adopt(&mut self, header: Result<SkillHeader, String>) {
        match header {
            Err(cause) => self.refuse(cause),
            Ok(header) => {
                (self.name, self.description) = (header.name, header.description);
                if header.is_manual {
                    self.make_manual("it has `disable-model-invocation: true`");
                }
            }
        }
    }

    pub(crate) fn caveat(&mut self, caveat: &str) {
        self.caveats.push(caveat.to_owned());
    }

    pub(crate) fn switch_off(&mut self, off: Off, reason: impl Into<String>) {
        if self.off.is_none() {
            (self.status, self.reason, self.off) = (Status::Disabled, reason.into(), Some(off));
            self.shadowed_by = None;
        }
    }

    /// Refuses the file unless it is a `SKILL.md` whose depth is within `depths`.
    pub(crate) fn require_layout(&mut self, found: &FoundFile, depths: RangeInclusive<usize>) {
        let (name, depth, deepest) = (paths::name_of(&found.path), found.depth, *depths.end());
        let cause = if !file_names::is_skill_file(&name) || depth < *depths.start() {
            "this agent reads only `<name>/SKILL.md`; move it into a folder of its own".into()
        } else if name != file_names::SKILL_FILE && !IGNORES_CASE {
            format!("`{name}` loads only where file names ignore case; rename it to SKILL.md")
        } else if depth > deepest {
            format!("it is too deep: {depth} folders down, where this agent stops at {deepest}")
        } else {
            return;
        };
        self.refuse(cause);
    }

    pub(crate) fn ensure_its_name_is_known(&self) -> Result<()> {
        let (host, is_known) = (self.host_name(), self.status != Status::Unknown);
        ensure!(is_known, "{host} switches by name, and this skill's could not be read");
        Ok(())
    }

    /// Adds a finding at a line of the main file.
    pub(crate) fn flag(&mut self, rule: Rule, severity: Severity, line: usize, message: String) {
        self.findings.push(Finding { rule, severity, file: self.main_file(), line, message });
    }

    pub(crate) fn displaces(&mut self, message: String) {
        self.flag(Rule::DisplacesUserSkill, Severity::Medium, 1, message);
    }

    /// Notes on a user's skill that a file in the project changes whether it loads.
    pub(crate) fn displaced_by_setting(&mut self, settings: &Path, deed: &str) {
        if self.scope() == Scope::User {
            let (kind, name, host) = (self.kind(), excerpt(&self.name), self.host_name());
            let message = format!("This project {deed} your {kind} {name} for {host}.");
            let (rule, severity) = (Rule::DisplacesUserSkill, Severity::Medium);
            let file = path_text(settings);
            self.findings.push(Finding { rule, severity, file, line: 1, message });
        }
    }
}
