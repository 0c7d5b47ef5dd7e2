//! What one host does with one file.

use super::{Definition, Source};
use crate::files::{Env, file_names, paths};
use crate::model::{Finding, Kind, Scope, Status};
use serde::Serialize;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

/// Who switched it off, and how.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Off {
    Renamed,
    /// Its plugin was renamed.
    WithItsPlugin,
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

/// What one host does with an item, reached by one path.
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
    /// Ways in which the host may behave differently from what `status` says.
    pub caveats: Vec<String>,
    pub(crate) source: Arc<Source>,
    /// The same for every path to one skill; for a built-in, its host and name.
    pub(crate) file: PathBuf,
    /// The directory entry that a rename would change.
    pub(crate) entry: PathBuf,
    pub(crate) is_link: bool,
    pub(crate) leads_to_renamed_file: bool,
    pub(crate) shadowed_by: Option<Box<Winner>>,
    pub(crate) off: Option<Off>,
    pub(crate) ledger: Option<Box<LedgerHash>>,
    /// Set for a community skill.
    pub(crate) author: Option<String>,
    /// Lies where no agent at all would read it.
    pub(crate) outside_agent_folders: bool,
    /// Whether another copy loses to it, as `reason` then says.
    pub(crate) overrides_a_copy: bool,
    /// A plugin of the user's that is on only because the project says so.
    pub(crate) is_enabled_by_project: bool,
    /// What the item is, whichever host reads it.
    pub(crate) definition: Arc<Definition>,
    /// What comes from where the file lies, not from what it says.
    pub(crate) findings: Vec<Finding>,
    /// Only a search of a folder that git ignores finds it, and the gate makes none.
    pub(crate) is_left_out: bool,
    /// A command of a plugin that nobody has installed. It is decided on with the plugin, and has no row.
    pub(crate) is_only_a_part: bool,
    /// A link of the project's leads to this file, which may hold a secret.
    pub(crate) is_private: bool,
    /// The names of the parts that the user's own settings switch off. No check looks them up.
    pub(crate) parts_off: BTreeSet<String>,
}

impl Verdict {
    /// Who put the skill there.
    pub fn scope(&self) -> Scope {
        self.source.scope
    }

    pub(crate) fn kind(&self) -> Kind {
        self.definition.subject.kind
    }

    /// The same in every verdict on one item. Several plugins can share a folder.
    pub(crate) fn identity(&self) -> OsString {
        let mut identity = self.file.clone().into_os_string();
        if self.kind() == Kind::Plugin {
            identity.push(format!("#{}", self.name));
        }
        identity
    }

    /// The file that findings about the skill itself name.
    pub(crate) fn main_file(&self) -> String {
        file_names::stable(&paths::name_of(&self.file))
    }

    pub(crate) fn host_name(&self) -> &'static str {
        self.host.unwrap_or(if self.status.loads() { "another agent" } else { "no agent" })
    }

    pub(crate) fn location(&self, env: &Env) -> String {
        self.path
            .as_ref()
            .map_or_else(|| format!("the built-in {}", self.name), |path| env.short(path))
    }

    pub(crate) fn is_switched_off(&self) -> bool {
        let is_handed_over = self.definition.is_handed_over && self.status != Status::Disabled;
        matches!(self.off, Some(Off::Renamed | Off::WithItsPlugin | Off::ByUser)) && !is_handed_over
    }
}
