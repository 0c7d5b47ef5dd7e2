//! One thing that an item makes the agent do. Its label, its phrase and some findings follow from it.

use super::tools::{ToolAccess, split_tools};
use crate::model::{EffectKind, When};
use crate::text::{excerpt, quote};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::sync::Arc;

/// A fact. Unlike a finding, it is no reason for doubt.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Effect {
    pub when: When,
    pub kind: EffectKind,
    /// As for a finding.
    pub file: String,
    pub line: usize,
    /// The command, URL, rule or key, with credentials masked.
    pub what: String,
    pub origin: Origin,
    /// The files that it runs, each before those that it leads to.
    pub reach: Arc<[ReachedFile]>,
    /// The hook, server, rule or variable that it comes from.
    pub part: Option<Arc<Part>>,
    /// A part can have several effects, and this one has its id.
    pub stands_for_its_part: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ReachedFile {
    /// As for an entry.
    pub path: String,
    /// How many files lie between the command and this one.
    pub depth: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PartKind {
    Hook,
    Server,
    Rule,
    Variable,
    /// Stands for an effect that is none of those, and so cannot be refused alone.
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Part {
    pub kind: PartKind,
    /// What follows the `#` in its id. Users have it in their store, so it must not change.
    pub name: String,
    /// Of all that it says, also what gives no effect, such as a server's headers.
    pub fingerprint: String,
    /// What can keep a hook from blocking a tool, such as ` (async = true)`.
    pub conditions: String,
}

fn is_in_a_name(character: char) -> bool {
    character.is_alphanumeric() || "._-".contains(character)
}

/// The parts of a command that could be a file's own name.
pub fn names_in(command: &str) -> impl Iterator<Item = &str> {
    command.split(|character| !is_in_a_name(character))
}

/// What declares an effect. It is displayed as the effect's label.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Origin {
    /// The event is empty for a text that stands where the hooks should be.
    Hook {
        event: String,
        matcher: String,
    },
    /// An MCP server, by its name.
    Server(String),
    /// An MCP server that Codex offers to install for every project.
    OfferedServer,
    /// Such as the `headers` of a server.
    PartOf(&'static str, Box<Origin>),
    ShellOnLoad,
    /// Rules for tools, by the key that lists them.
    Permissions(String),
    /// `note` says if its module was not checked.
    BoxelTool {
        asks_first: bool,
        note: &'static str,
    },
    /// The file itself is a program.
    Program,
    /// A [`Guard`](super::Guard) that an earlier version had, by its label.
    DroppedGuard(String),
    Setting,
    Variable,
    UnknownKey,
    /// It stands for all that a file may declare which could not be read.
    UnreadableFile,
    /// Anything else, by its key or in a few words.
    Named(String),
}

impl Origin {
    pub fn named(words: &str) -> Self {
        Self::Named(quote(words))
    }

    pub fn part(&self, part: &'static str) -> Self {
        Self::PartOf(part, Box::new(self.clone()))
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Hook { event, .. } if event.is_empty() => f.write_str("hooks"),
            Self::Hook { event, matcher } if matcher.is_empty() => write!(f, "{event} hook"),
            Self::Hook { event, matcher } => write!(f, "{event} hook on {matcher}"),
            Self::Server(name) => f.write_str(format!("MCP server {name}").trim_end()),
            Self::OfferedServer => f.write_str("MCP server"),
            Self::PartOf(part, whole) => write!(f, "{part} of {whole}"),
            Self::ShellOnLoad => f.write_str("shell on load"),
            Self::BoxelTool { .. } => f.write_str("Boxel tool"),
            Self::Program => f.write_str("program"),
            Self::DroppedGuard(label) => write!(f, "dropped guard, {label}"),
            Self::Setting => f.write_str("setting"),
            Self::Variable => f.write_str("variable"),
            Self::UnknownKey => f.write_str("unknown key"),
            Self::UnreadableFile => f.write_str("file"),
            Self::Permissions(words) | Self::Named(words) => f.write_str(words),
        }
    }
}

impl Effect {
    /// At the first line of a file that is still to be named.
    pub fn new(kind: EffectKind, when: When, origin: Origin, what: String) -> Self {
        let (file, reach, part, stands_for_its_part) = Default::default();
        Self { when, kind, file, line: 1, what, origin, reach, part, stands_for_its_part }
    }

    pub fn reaches(&self, path: &str) -> bool {
        self.reach.iter().any(|reached| reached.path == path) || self.names(path)
    }

    /// Whether its command names this file of the item, going by the file's own name.
    pub fn names(&self, path: &str) -> bool {
        let name = path.rsplit('/').next().unwrap_or(path);

        self.what.match_indices(name).any(|(at, _)| {
            !self.what[..at].ends_with(is_in_a_name)
                && !self.what[at + name.len()..].starts_with(is_in_a_name)
        })
    }

    /// Whether an edit to this file of the item changes what it does without changing its text.
    pub fn depends_on(&self, path: &str) -> bool {
        if path == self.file { self.origin == Origin::Program } else { self.reaches(path) }
    }

    /// What makes it the same effect after an edit has moved it.
    pub fn identity(&self) -> (When, EffectKind, &Origin, &str) {
        (self.when, self.kind, &self.origin, &self.what)
    }

    /// Whether it comes about with nobody being asked, once the item is in use.
    pub fn runs_by_itself(&self) -> bool {
        match self.origin {
            Origin::BoxelTool { .. } => self.kind == EffectKind::Allows,
            Origin::Hook { .. } | Origin::UnreadableFile => true,
            Origin::Server(_) | Origin::OfferedServer => self.kind != EffectKind::Unknown,
            _ => self.kind == EffectKind::Runs,
        }
    }

    /// The tools that it lets the agent use unasked.
    pub fn tools(&self) -> impl Iterator<Item = &str> {
        split_tools(if matches!(self.origin, Origin::Permissions(_)) { &self.what } else { "" })
    }

    /// On this machine or, as a server, on another.
    pub fn runs_or_connects(&self) -> bool {
        matches!(self.kind, EffectKind::Runs | EffectKind::Connects)
    }

    pub fn allows_a_command(&self) -> bool {
        self.tools().any(|tool| ToolAccess::of(tool) <= ToolAccess::SomeCommands)
    }

    pub fn allows_any_command(&self) -> bool {
        self.tools().any(|tool| ToolAccess::of(tool) == ToolAccess::AnyCommand)
    }

    /// In words that follow "Can".
    pub fn phrase(&self) -> String {
        let what = excerpt(&self.what);
        match (&self.origin, self.kind) {
            (Origin::Hook { .. }, _) => format!("run `{what}` from a hook"),
            (Origin::ShellOnLoad, _) => format!("run `{what}` on load"),
            (Origin::Server(_), EffectKind::Runs | EffectKind::Connects | EffectKind::Loads) => {
                format!("start the {} (`{what}`)", self.origin)
            }
            (Origin::OfferedServer, _) => {
                format!("offer to install the MCP server `{what}` for all projects")
            }
            (Origin::BoxelTool { asks_first, note }, _) => {
                let how = if *asks_first { "after asking" } else { "unasked" };
                format!("run the tool {what} {how}{note}")
            }
            (Origin::UnreadableFile, _) => format!("declare hooks or servers unseen, as {what}"),
            (_, EffectKind::Runs) => format!("run `{what}`"),
            (_, EffectKind::Connects) => format!("connect to {what}"),
            (_, EffectKind::Allows) => format!("allow {what}"),
            (_, EffectKind::Loads) => format!("load {what}"),
            (_, EffectKind::Sets | EffectKind::Unknown) => format!("set {what}"),
        }
    }
}
