//! A verdict while a host is still working it out.

use super::{FoundFile, Off, Other, Source, Verdict};
use crate::content::findings::Report;
use crate::files::platform::IGNORES_CASE;
use crate::files::{file_names, path_text, paths};
use crate::model::{Kind, Rule, Scope, Severity, Status};
use crate::syntax::Doc;
use crate::text::excerpt;
use derive_more::{Deref, DerefMut};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A [`Verdict`] in the making. It dereferences to one, and adds the steps that hosts share.
#[derive(Clone, Debug, Deref, DerefMut)]
pub struct Draft {
    #[deref]
    #[deref_mut]
    pub verdict: Verdict,
    /// Findings that come from where the file lies, not from what it says. Few drafts have any.
    pub report: Option<Box<Report>>,
    /// `None` for a skill.
    pub other: Option<Arc<Other>>,
    /// Only a search of a folder that git ignores finds it, and the gate makes none.
    pub is_left_out: bool,
    /// A command of a plugin that nobody has installed. It is decided on with the plugin, and has no row.
    pub is_only_a_part: bool,
}

impl Draft {
    pub fn kind(&self) -> Kind {
        self.other.as_ref().map_or(Kind::Skill, |other| other.subject.kind)
    }

    /// The same in every draft of one item. Several plugins can share a folder.
    pub fn identity(&self) -> std::ffi::OsString {
        let mut identity = self.file.clone().into_os_string();
        if self.kind() == Kind::Plugin {
            identity.push(format!("#{}", self.name));
        }
        identity
    }

    /// Starts as active, unless the file's name or state already decides.
    pub fn new(
        host: Option<&'static str>,
        source: &Arc<Source>,
        found: &FoundFile,
        doc: &Doc,
    ) -> Self {
        let named = doc.field("name").map(str::trim).filter(|name| !name.is_empty());
        let mut verdict = Self::bare(host, source, found.file.clone());
        verdict.name = named.map_or_else(|| file_names::label(&found.path), str::to_owned);
        verdict.description = doc.field("description").unwrap_or_default().to_owned();
        (verdict.path, verdict.entry) = (Some(found.path.clone()), found.entry.clone());
        verdict.is_link = found.is_link;
        verdict.leads_to_renamed_file = found.leads_to_renamed_file;
        if found.renamed {
            verdict.switch_off(Off::Renamed, "Renamed so that it does not load.");
        } else if let Some(unreadable) = &doc.unreadable {
            verdict.demote(Status::Unknown, unreadable.reason());
        }
        verdict
    }

    pub fn builtin(host: &'static str, name: &str, description: &str) -> Self {
        let source = Arc::new(Source::new(super::BUILT_IN_FOLDER.into(), Scope::Builtin));
        let mut verdict = Self::bare(Some(host), &source, Path::new(host).join(name));
        (verdict.name, verdict.description) = (name.to_owned(), description.to_owned());
        verdict.reason = "Built into the agent.".into();
        verdict
    }

    fn bare(host: Option<&'static str>, source: &Arc<Source>, file: PathBuf) -> Self {
        let verdict = Verdict {
            host,
            name: String::new(),
            description: String::new(),
            path: None,
            status: Status::Active,
            reason: "It is in a folder that this agent reads, and no other copy outranks it."
                .into(),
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
            overrides_a_copy: false,
            is_enabled_by_project: false,
        };
        Self { verdict, report: None, other: None, is_left_out: false, is_only_a_part: false }
    }

    /// Changes the status of a file that would load so far. The first reason stands.
    pub fn demote(&mut self, status: Status, reason: impl Into<String>) {
        if self.status.loads() {
            self.status = status;
            self.reason = reason.into();
        }
    }

    /// `cause` is a clause, such as "it has no frontmatter".
    pub fn refuse(&mut self, cause: impl AsRef<str>) {
        self.demote(Status::Invalid, format!("Refused: {}.", cause.as_ref()));
    }

    pub fn make_manual(&mut self, because: &str) {
        self.demote(Status::Manual, format!("It loads only when asked for: {because}."));
    }

    pub fn switch_off(&mut self, off: Off, reason: impl Into<String>) {
        if self.off.is_none() {
            (self.status, self.reason, self.off) = (Status::Disabled, reason.into(), Some(off));
            self.shadowed_by = None;
        }
    }

    /// Refuses the file unless it is a `SKILL.md` whose depth is within `depths`.
    pub fn require_layout(&mut self, found: &FoundFile, depths: std::ops::RangeInclusive<usize>) {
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

    pub fn displaces(&mut self, message: String) {
        let file = self.main_file();
        self.report.get_or_insert_default().add(
            Rule::DisplacesUserSkill,
            Severity::Medium,
            &file,
            1,
            || message,
        );
    }

    /// Notes on a user's skill that a file in the project changes whether it loads.
    pub fn displaced_by_setting(&mut self, settings: &Path, deed: &str) {
        if self.scope() == Scope::User {
            let message = format!(
                "This project {deed} your {} {} for {}.",
                self.kind(),
                excerpt(&self.name),
                self.host_name()
            );
            self.report.get_or_insert_default().add(
                Rule::DisplacesUserSkill,
                Severity::Medium,
                &path_text(settings),
                1,
                || message,
            );
        }
    }
}
