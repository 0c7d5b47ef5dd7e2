//! The log of actions, each with what it would take to reverse it.

use super::Carried;
use super::Place;
use crate::git::RemoteBranch;
use crate::syntax::Edit;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Record {
    pub at: jiff::Timestamp,
    /// `approve`, `reject`, `undo disable` and so on.
    pub action: String,
    #[serde(rename = "skills")]
    pub items: Vec<LoggedItem>,
    /// Empty once it is undone, or too old to undo.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<Change>,
    /// Written before other files are touched and cleared after, so a kill leaves it set.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unfinished: bool,
    /// The project that was open. Early records lack it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    /// The names that it gave to files, kept once it can no longer be undone.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub renamed: Vec<String>,
}

impl Record {
    pub fn new(action: &str, items: Vec<LoggedItem>, project: Option<String>) -> Self {
        Self {
            at: jiff::Timestamp::now(),
            action: action.into(),
            items,
            project,
            ..Self::default()
        }
    }

    /// Every path that this action renamed a file to.
    pub fn new_names(&self) -> impl Iterator<Item = &String> {
        let undoable = self.changes.iter().filter_map(|change| match change {
            Change::Rename { to, .. } | Change::Aside { copy: to, away: true, .. } => Some(to),
            _ => None,
        });
        undoable.chain(&self.renamed)
    }

    /// Lets the action stand for good.
    pub fn give_up_undo(&mut self) {
        self.renamed = self.new_names().cloned().collect();
        (self.changes, self.unfinished) = (Vec::new(), false);
    }
}

/// A skill, or an author, that an action was about.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LoggedItem {
    pub name: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub digest: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Change {
    Approval {
        name: String,
        digest: String,
        granted: bool,
    },
    Place {
        path: String,
        before: Box<Place>,
        after: Box<Place>,
    },
    Rename {
        from: String,
        to: String,
        /// Of the file as it was left, if it could be read.
        sha256: Option<String>,
    },
    /// The rename of a tracked file or folder, of which git is told.
    Aside {
        file: String,
        copy: String,
        /// False for bringing it back.
        away: bool,
        /// Whether bringing it back covers the repository's other worktrees.
        everywhere: bool,
    },
    Settings {
        host: String,
        file: String,
        edits: Vec<Edit>,
    },
    Follow {
        repository: String,
        before: Option<RemoteBranch>,
        after: Option<RemoteBranch>,
    },
    Carry {
        carried: Carried,
        /// False for taking the entries out again.
        adds: bool,
        /// Whether nothing else was carried into that file.
        is_alone: bool,
    },
    /// Removes the unedited copy of a file that is set aside, so that git's version stands for it.
    DropCopy {
        file: String,
        copy: String,
    },
}

impl Change {
    pub fn reversed(&self) -> Self {
        let mut reversed = self.clone();
        match &mut reversed {
            Self::Approval { granted, .. } => *granted = !*granted,
            Self::Aside { away, .. } => *away = !*away,
            Self::Carry { adds, .. } => *adds = !*adds,
            Self::DropCopy { .. } => {}
            Self::Place { before, after, .. } => std::mem::swap(before, after),
            Self::Follow { before, after, .. } => std::mem::swap(before, after),
            Self::Rename { from, to, .. } => std::mem::swap(from, to),
            Self::Settings { edits, .. } => {
                *edits = edits.iter().rev().map(Edit::reversed).collect()
            }
        }
        reversed
    }

    /// The digest that it leaves approved at a place.
    pub fn approved_digest(&self) -> Option<&String> {
        let Self::Place { after, .. } = self else { return None };
        Some(&after.approval.as_ref()?.digest)
    }

    /// Whether it changes only our own store.
    pub fn is_ours(&self) -> bool {
        matches!(self, Self::Approval { .. } | Self::Place { .. } | Self::Follow { .. })
    }
}
