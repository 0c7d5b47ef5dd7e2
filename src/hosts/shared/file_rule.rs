//! A row of a host's table of the files, other than skills, that it reads from a project.

use crate::content::Format;
use crate::content::effects::Keys;
use crate::files::{Env, paths};
use crate::model::{Kind, Status, When};
use std::path::Path;

#[derive(Clone, Copy)]
pub struct FileRule {
    pub kind: Kind,
    /// Globs from a project folder, with spaces between them.
    pub patterns: &'static str,
    /// Of several hosts that read one file, all but one give [`Format::Plain`].
    pub format: Format,
    pub reach: Reach,
    /// Its status within reach, and why.
    pub status: (Status, &'static str),
    /// It is an item only if it has an effect, since most such files are not for an agent.
    pub needs_an_effect: bool,
    /// The item is the matching file's whole folder.
    pub owns_folder: bool,
    /// Its name is common in repos that have never heard of the host.
    pub has_a_common_name: bool,
    /// An untracked file with only these keys is the user's own: the host writes them daily.
    pub users_keys: &'static str,
}

/// In which folders a host looks for a file.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// The one that it was started in.
    Start,
    Root,
    UpToRoot,
    /// Past the repository's root.
    Upwards,
    /// Those, and any other once it touches a file there.
    UpwardsOrTouched,
}

impl FileRule {
    pub const fn new(kind: Kind, patterns: &'static str, format: Format, reach: Reach) -> Self {
        let status = match kind {
            Kind::Command => (Status::Manual, "It acts only when you call it."),
            Kind::Agent => (Status::Active, "The model is told of it, and may hand work to it."),
            _ => (Status::Active, "It is read when the agent starts here."),
        };
        let (needs_an_effect, owns_folder, users_keys) = (false, false, "");
        Self {
            kind,
            patterns,
            format,
            reach,
            status,
            needs_an_effect,
            owns_folder,
            has_a_common_name: false,
            users_keys,
        }
    }

    pub const fn instructions(patterns: &'static str, reach: Reach) -> Self {
        Self::new(Kind::Instructions, patterns, Format::Instructions, reach)
    }

    pub const fn settings(patterns: &'static str, format: Format, reach: Reach) -> Self {
        Self::new(Kind::Settings, patterns, format, reach)
    }

    pub const fn json(patterns: &'static str, keys: Keys, reach: Reach) -> Self {
        Self::settings(patterns, Format::Json(keys), reach)
    }

    pub const fn agents(patterns: &'static str, reach: Reach) -> Self {
        Self::new(Kind::Agent, patterns, Format::Agent, reach)
    }

    pub const fn code(patterns: &'static str, when: When, reach: Reach) -> Self {
        Self::new(Kind::Code, patterns, Format::Code(when), reach)
    }

    pub const fn active(self, reason: &'static str) -> Self {
        Self { status: (Status::Active, reason), ..self }
    }

    pub const fn manual(self, reason: &'static str) -> Self {
        Self { status: (Status::Manual, reason), ..self }
    }

    pub const fn if_it_has_an_effect(self) -> Self {
        Self { needs_an_effect: true, ..self }
    }

    pub const fn for_its_users_only(self) -> Self {
        Self { has_a_common_name: true, ..self }
    }

    pub const fn with_its_folder(self) -> Self {
        Self { owns_folder: true, ..self }
    }

    /// The glob that `path` fits, in any letter case.
    pub fn pattern_for(&self, path: &str) -> Option<&'static str> {
        self.patterns.split(' ').find(|pattern| paths::fits(pattern, path))
    }

    /// Whether a file that it matches could lie in `folder`.
    pub fn looks_into(&self, folder: &str) -> bool {
        self.patterns.split(' ').any(|pattern| {
            let mut parts = pattern.split('/');
            for name in folder.split('/') {
                match parts.next() {
                    Some("**") => return true,
                    Some(part) if paths::fits(part, name) => {}
                    _ => return false,
                }
            }
            parts.next().is_some()
        })
    }
}

impl Reach {
    pub fn covers(self, env: &Env, owner: &Path) -> bool {
        match self {
            Self::Start => owner == env.cwd,
            Self::Root => owner == env.root,
            Self::UpToRoot => env.up_to_root().any(|folder| folder == owner),
            Self::Upwards | Self::UpwardsOrTouched => env.cwd.starts_with(owner),
        }
    }
}
