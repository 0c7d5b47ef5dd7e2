//! The steps by which a host arrives at its verdict.

use super::{Definition, FoundFile, Off, Source, Verdict};
use crate::files::{IGNORES_CASE, file_names, path_text, paths};
use crate::model::{Finding, Rule, Scope, Severity, Status};
use crate::text::excerpt;
use anyhow::{Result, ensure};
use std::path::Path;
use std::sync::Arc;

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
        };
        if found.renamed {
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

    pub(crate) fn switch_off(&mut self, off: Off, reason: impl Into<String>) {
        if self.off.is_none() {
            (self.status, self.reason, self.off) = (Status::Disabled, reason.into(), Some(off));
            self.shadowed_by = None;
        }
    }

    /// Refuses the file unless it is a `SKILL.md` whose depth is within `depths`.
    pub(crate) fn require_layout(
        &mut self,
        found: &FoundFile,
        depths: std::ops::RangeInclusive<usize>,
    ) {
        let name = paths::name_of(&found.path);
        if !file_names::is_skill_file(&name) || found.depth < *depths.start() {
            self.refuse(
                "this agent reads only `<name>/SKILL.md`; move it into a folder of its own",
            );
        } else if name != file_names::SKILL_FILE && !IGNORES_CASE {
            self.refuse(format!(
                "`{name}` loads only where file names ignore case; rename it to SKILL.md"
            ));
        } else if found.depth > *depths.end() {
            self.refuse(format!(
                "it is too deep: {} folders down, where this agent stops at {}",
                found.depth,
                depths.end()
            ));
        }
    }

    pub(crate) fn ensure_its_name_is_known(&self) -> Result<()> {
        ensure!(
            self.status != Status::Unknown,
            "{} switches by name, and this skill's could not be read",
            self.host_name()
        );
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
            self.findings.push(Finding {
                rule,
                severity,
                file: path_text(settings),
                line: 1,
                message,
            });
        }
    }
}
