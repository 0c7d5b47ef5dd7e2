//! What one host does with one file, and the steps by which hosts arrive at it.

use super::{FoundFile, Source};
use crate::env::Env;
use crate::findings::Report;
use crate::frontmatter::Doc;
use crate::model::{Rule, Scope, Severity, Status};
use crate::platform::{IGNORES_CASE, path_text};
use crate::text::excerpt;
use crate::{file_names, paths};
use serde::Serialize;

use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Why a skill is off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Off {
    Renamed,
    /// In the user's settings, where no repo can undo it.
    ByUser,
    /// In the user's settings, but a repo can switch it back on.
    ByUserButRepoCanUndo,
    /// In settings that are not the user's.
    ByOthers,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Winner {
    /// `None` for a built-in.
    pub path: Option<PathBuf>,
    pub file: PathBuf,
}

/// A skill's hash beside the one in the host's own ledger.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LedgerHash {
    pub recorded: Option<String>,
    pub current: String,
}

impl LedgerHash {
    pub fn differs(&self) -> bool {
        self.recorded.as_ref().is_some_and(|recorded| *recorded != self.current)
    }
}

/// What one host does with a skill, reached by one path.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Verdict {
    /// As for `--host`; `None` if the skill lies where no host looks.
    pub host: Option<&'static str>,
    /// What this host calls the skill.
    pub name: String,
    /// What this host takes for its description.
    pub description: String,
    /// The markdown file as the host reaches it; `None` for a built-in.
    pub path: Option<PathBuf>,
    /// What becomes of it.
    pub status: Status,
    /// Why, in plain words.
    pub reason: String,
    /// Where the host may do otherwise than the status says.
    pub caveats: Vec<String>,
    pub(crate) source: Arc<Source>,
    /// The same for every way to one skill; for a built-in, its host and name.
    pub(crate) file: PathBuf,
    /// The directory entry that a rename would change.
    pub(crate) entry: PathBuf,
    pub(crate) is_link: bool,
    pub(crate) leads_to_renamed_file: bool,
    pub(crate) shadowed_by: Option<Winner>,
    pub(crate) off: Option<Off>,
    pub(crate) ledger: Option<LedgerHash>,
    /// Set for a community skill.
    pub(crate) author: Option<String>,
    /// Lies where no agent at all would read it.
    pub(crate) outside_agent_folders: bool,
    /// Findings that come from where the skill is, not from what it says.
    pub(crate) report: Report,
}

impl Verdict {
    /// Who put the skill there.
    pub fn scope(&self) -> Scope {
        self.source.scope
    }

    /// Starts as active, unless the file's name or state already decides.
    pub(crate) fn new(
        host: Option<&'static str>,
        source: &Arc<Source>,
        found: &FoundFile,
        doc: &Doc,
    ) -> Self {
        let named = doc.field("name").map(str::trim).filter(|name| !name.is_empty());
        let mut verdict = Self {
            name: named.map_or_else(|| file_names::label(&found.path), str::to_owned),
            description: doc.field("description").unwrap_or_default().to_owned(),
            path: Some(found.path.clone()),
            entry: found.entry.clone(),
            is_link: found.is_link,
            leads_to_renamed_file: found.leads_to_renamed_file,
            ..Self::bare(host, source, found.file.clone())
        };
        if found.renamed {
            verdict.mark_renamed();
        } else if let Some(unreadable) = &doc.unreadable {
            verdict.lose(Status::Unknown, unreadable.reason());
        }
        verdict
    }

    pub(crate) fn builtin(host: &'static str, name: &str, description: &str) -> Self {
        let source = Arc::new(Source::new("builtin".into(), Scope::Builtin));
        Self {
            name: name.to_owned(),
            description: description.to_owned(),
            reason: "Built into the host.".into(),
            ..Self::bare(Some(host), &source, Path::new(host).join(name))
        }
    }

    fn bare(host: Option<&'static str>, source: &Arc<Source>, file: PathBuf) -> Self {
        Self {
            host,
            name: String::new(),
            description: String::new(),
            path: None,
            status: Status::Active,
            reason: "It is in a folder that this host reads, and no other copy outranks it.".into(),
            caveats: Vec::new(),
            source: source.clone(),
            file,
            entry: PathBuf::new(),
            is_link: false,
            leads_to_renamed_file: false,
            shadowed_by: None,
            off: None,
            ledger: None,
            author: None,
            outside_agent_folders: false,
            report: Report::default(),
        }
    }

    pub(crate) fn mark_renamed(&mut self) {
        self.switch_off(Off::Renamed, "Renamed so that it does not load.");
    }

    /// Takes a skill out of the running. The first reason stands.
    pub(crate) fn lose(&mut self, status: Status, reason: impl Into<String>) {
        if self.status.loads() {
            self.status = status;
            self.reason = reason.into();
        }
    }

    /// `cause` is a clause, such as "it has no frontmatter".
    pub(crate) fn refuse(&mut self, cause: impl AsRef<str>) {
        self.lose(Status::Invalid, format!("Refused: {}.", cause.as_ref()));
    }

    pub(crate) fn make_manual(&mut self, because: &str) {
        self.lose(Status::Manual, format!("It loads only when asked for: {because}."));
    }

    pub(crate) fn switch_off(&mut self, off: Off, reason: impl Into<String>) {
        if self.off.is_none() {
            (self.status, self.reason, self.off) = (Status::Disabled, reason.into(), Some(off));
            self.shadowed_by = None;
        }
    }

    /// Refuses what is not a `SKILL.md` between one and `deepest` folders down.
    pub(crate) fn require_layout(
        &mut self,
        found: &FoundFile,
        depths: std::ops::RangeInclusive<usize>,
    ) {
        let name = paths::name_of(&found.path);
        if !file_names::is_skill_file(&name) || found.depth < *depths.start() {
            self.refuse("this host reads only `<name>/SKILL.md`; move it into a folder of its own");
        } else if name != file_names::SKILL_FILE && !IGNORES_CASE {
            self.refuse(format!(
                "`{name}` loads only where file names ignore case; rename it to SKILL.md"
            ));
        } else if found.depth > *depths.end() {
            self.refuse(format!(
                "it is too deep: {} folders down, where this host stops at {}",
                found.depth,
                depths.end()
            ));
        }
    }

    /// The file that findings about the skill itself name.
    pub(crate) fn main_file(&self) -> String {
        file_names::stable(&paths::name_of(&self.file))
    }

    pub(crate) fn displaces(&mut self, message: String) {
        let file = self.main_file();
        self.report.add(Rule::DisplacesUserSkill, Severity::Medium, &file, 1, || message);
    }

    /// Notes on a user's skill that a file in the project changes whether it loads.
    pub(crate) fn displaced_by_setting(&mut self, settings: &Path, deed: &str) {
        if self.scope() == Scope::User {
            let message = format!(
                "This project {deed} your skill {} for {}.",
                excerpt(&self.name),
                self.host_name()
            );
            self.report.add(
                Rule::DisplacesUserSkill,
                Severity::Medium,
                &path_text(settings),
                1,
                || message,
            );
        }
    }

    pub(crate) fn host_name(&self) -> &'static str {
        self.host.unwrap_or("no host")
    }

    pub(crate) fn location(&self, env: &Env) -> String {
        self.path
            .as_ref()
            .map_or_else(|| format!("the built-in {}", self.name), |path| env.short(path))
    }

    pub(crate) fn is_switched_off(&self) -> bool {
        matches!(self.off, Some(Off::Renamed | Off::ByUser))
    }
}
