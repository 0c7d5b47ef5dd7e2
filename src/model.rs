//! The vocabulary that every layer shares.

use serde::{Serialize, Serializer};
use std::fmt;
use std::path::{Path, PathBuf};

/// An enum whose variants each have one fixed word on screen and in JSON.
macro_rules! vocabulary {
    ($(#[$doc:meta])* $name:ident { $($(#[$note:meta])* $variant:ident = $word:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum $name { $($(#[$note])* $variant,)* }

        impl $name {
            /// The word that the screen and JSON use.
            pub fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $word,)* }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.as_str())
            }
        }
    };
}

vocabulary! {
    /// What sort of thing an item is.
    Kind {
        /// A `SKILL.md` with its folder, or a single file that a host takes for a skill.
        Skill = "skill",
        /// A file such as `AGENTS.md`, with all that it imports.
        Instructions = "instructions",
        /// A subagent.
        Agent = "agent",
        /// A prompt or command file.
        Command = "command",
        /// A config file, with the files that its commands name.
        Settings = "settings",
        /// What a host loads as a program.
        Code = "code",
        /// A plugin's whole folder.
        Plugin = "plugin",
        /// Whatever else lies in an agent's own folder.
        Files = "files",
    }
}

vocabulary! {
    /// What one host does with a file. The nearer to loading, the earlier it sorts.
    Status {
        /// The host offers it to the model.
        Active = "active",
        /// It loads only when the user asks for it.
        Manual = "manual",
        /// Unreadable or past our limits. The host may still load it.
        Unknown = "unknown",
        /// A community skill awaiting first approval.
        Pending = "pending",
        /// Its hash differs from the host's ledger, in block mode.
        Blocked = "blocked",
        /// Not for this provider.
        Filtered = "filtered",
        /// It will load once the host is told to trust this project.
        Untrusted = "untrusted",
        /// Past a byte cap.
        OverBudget = "over-budget",
        /// Another copy wins.
        Shadowed = "shadowed",
        /// The host refuses it.
        Invalid = "invalid",
        /// It lies where none of our hosts looks.
        Unloaded = "unloaded",
        /// Renamed, or off in the host's settings.
        Disabled = "disabled",
    }
}

impl Status {
    /// `untrusted` is the agent's view of the folder, but would read as our verdict on the item.
    pub(crate) fn on_screen(self) -> &'static str {
        if self == Self::Untrusted { "dormant" } else { self.as_str() }
    }

    pub(crate) fn loads(self) -> bool {
        matches!(self, Self::Active | Self::Manual)
    }
}

vocabulary! {
    /// What the user decided, the same for every host.
    Trust {
        /// Refused at this place.
        Rejected = "rejected",
        /// It differs from what was approved at this place, or from the host's ledger.
        Changed = "changed",
        /// Never decided on.
        New = "new",
        /// This name with exactly this content was approved.
        Approved = "approved",
    }
}

vocabulary! {
    /// Who put a skill where it is.
    Scope {
        /// The open project.
        Project = "project",
        /// The user.
        User = "user",
        /// An administrator or the host's installer.
        System = "system",
        /// Part of the host's program.
        Builtin = "builtin",
    }
}

vocabulary! {
    /// How much a finding deserves a look. The gravest sorts first.
    Severity {
        /// A hidden payload, a guard switched off, or data or a link that leaves the project.
        High = "high",
        /// Worth reading before deciding.
        Medium = "medium",
        /// Good to know.
        Note = "note",
    }
}

vocabulary! {
    /// What kind of thing a finding is.
    Rule {
        /// Characters that a reader cannot see.
        HiddenText = "hidden-text",
        /// Text that a markdown viewer hides.
        UnrenderedText = "unrendered-text",
        /// Something that runs without being asked for.
        RunsByItself = "runs-by-itself",
        /// Tools that the skill may use without asking.
        PreApprovedTools = "pre-approved-tools",
        /// A command that runs unseen code or reads credentials.
        RiskyCommand = "risky-command",
        /// A link that leaves the project.
        LinkEscape = "link-escape",
        /// Content that cannot be read as text.
        OpaqueFile = "opaque-file",
        /// The project overrides, evicts, hides or revives one of the user's skills.
        DisplacesUserSkill = "displaces-user-skill",
        /// A name confusable with another skill's.
        LookAlikeName = "look-alike-name",
        /// Frontmatter that does not parse.
        FrontmatterError = "frontmatter-error",
        /// A tool declaration that cannot work.
        ToolSchemaError = "tool-schema-error",
        /// A `kind` that the host will not notice.
        MisplacedKind = "misplaced-kind",
        /// A link to nothing.
        BrokenLink = "broken-link",
        /// The model's traffic, or a secret of the user's, goes where the repo says.
        RedirectsTraffic = "redirects-traffic",
        /// All approvals, the sandbox or the user's hooks are switched off.
        DropsGuards = "drops-guards",
        /// Text after the opening `---`, which makes some hosts run the header as code.
        ExecutableHeader = "executable-header",
        /// A package that is fetched and run in whatever version is newest.
        UnpinnedPackage = "unpinned-package",
    }
}

vocabulary! {
    /// What an item makes the agent do.
    EffectKind {
        Runs = "runs",
        Connects = "connects",
        Allows = "allows",
        Sets = "sets",
        Loads = "loads",
        /// A settings key that we do not know.
        Unknown = "unknown",
    }
}

vocabulary! {
    /// When an effect comes about.
    When {
        /// With no action of the user's.
        Start = "start",
        /// During a session.
        Event = "event",
        /// When it is invoked.
        Use = "use",
    }
}

/// Something a reviewer should look at. It informs and is no verdict.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// How much it deserves a look.
    pub severity: Severity,
    /// Relative to the skill's folder; absolute for a settings file or plugin manifest.
    pub file: String,
    /// Counted from 1.
    pub line: usize,
    /// What kind of thing it is.
    pub rule: Rule,
    /// One plain sentence.
    pub message: String,
}

/// A folder or settings file that could not be read. Any problem fails the gate.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Problem {
    /// What could not be read.
    pub path: PathBuf,
    /// The cause.
    pub message: String,
    /// What the user should do about it.
    pub(crate) advice: &'static str,
    /// It is a note on a skill or a plugin that is too incomplete to be an item.
    pub(crate) is_half_there: bool,
}

impl Problem {
    pub(crate) fn new(path: &Path, message: impl fmt::Display) -> Self {
        let advice = "mend it, then run `skillvet check` again";
        Self { path: path.to_owned(), message: message.to_string(), advice, is_half_there: false }
    }
}
