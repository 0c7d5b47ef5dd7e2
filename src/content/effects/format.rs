//! How a host describes a file: its syntax, and what each of its keys means.

use crate::model::When;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    /// Nothing in it acts by itself.
    Plain,
    /// Markdown whose `@path` imports are followed.
    Instructions,
    /// Markdown whose header can declare hooks, servers and permissions.
    Agent,
    /// The same for a subagent that is the main session, so that all of it acts at the start.
    MainAgent,
    /// The same, and its body takes the place of the host's system prompt.
    SystemPrompt,
    /// The same, and its body can run commands when it loads.
    Command,
    Json(Keys),
    Toml(Keys),
    Ini(Keys),
    Yaml(Keys),
    /// Only these variables are content, since the rest may be the user's secrets.
    Dotenv(Keys),
    /// Codex's `prefix_rule(…)` calls.
    Rules,
    /// The servers that a skill asks Codex for.
    CodexMetadata,
    /// The file itself is a program.
    Code(When),
}

impl Format {
    pub fn is_markdown(self) -> bool {
        matches!(
            self,
            Self::Instructions | Self::Agent | Self::MainAgent | Self::SystemPrompt | Self::Command
        )
    }
}

/// Key paths with their meaning. Spaces separate paths, dots the levels, and `*` is any one key.
/// A key that no path covers is an effect of the kind `unknown`.
pub type Keys = &'static [(&'static str, Meaning)];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Meaning {
    /// Known, and without an effect.
    Inert,
    /// More keys, at the same level.
    Also(Keys),
    /// The host adds it to the file by itself, so it is no part of the content.
    WrittenByHost,
    /// Rules that refuse something, or ask first. Dropping one allows it.
    Guards,
    /// A whole file of an unknown agent, in which only the shapes of servers and hooks count.
    Shapes,
    /// With no key of its own: the host runs any `$(…)` in any value.
    ShellInValues,
    Hooks,
    /// MCP servers by name.
    Servers,
    /// One such server.
    Server,
    /// Programs by name, such as language servers or formatters.
    Programs(When),
    /// A command line, a list of arguments, or tables with a `command`.
    Runs(When),
    /// A list of command lines, or the path of a script, that runs during a session.
    RunsEach,
    /// A prompt in which `!{…}` runs a command and `@{…}` takes in a file.
    Prompt,
    /// A prompt in which `` !`…` `` runs a command.
    Template,
    /// Packages or files that the host imports when it starts.
    Modules,
    /// Packages by name that the host installs when it starts. It writes this one in by itself.
    Packages {
        own: &'static str,
    },
    /// The subagent that takes the place of the main session.
    MainAgent,
    /// A list of prompts that the host sends with nothing typed.
    Schedule,
    /// A list of editor tasks, of which some run when the folder opens.
    Tasks,
    /// A list of policy rules, each with a `decision`.
    Policy,
    /// An address.
    Connects,
    /// An address for the model's own traffic.
    Redirects,
    /// Rules for tools that may be used unasked.
    Tools,
    /// It loosens something, unless its value is one of these.
    AllowsUnless(&'static str),
    /// With one of these values, a whole guard is off. Any other value loosens nothing.
    DropsGuardsIf(&'static str),
    /// Loosens something, and with one of these values drops a whole guard.
    Mode {
        loose: &'static str,
        unguarded: &'static str,
    },
    /// A table of environment variables.
    Variables,
    /// In a `.env` file: this variable counts.
    Variable,
    /// Brings in a plugin, a marketplace, a folder or text for the model.
    Loads,
    /// Paths of files that the host reads.
    Files(Base),
    /// Paths, patterns or addresses of instructions for the model.
    Instructions(Base),
    /// Names or folders in which the host looks for more by its own rule.
    Places,
}

/// What a relative path starts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Base {
    /// The folder of the file that holds the path.
    File,
    /// The folder that holds the host's own folder.
    Project,
}

pub const ALLOWS: Meaning = Meaning::AllowsUnless("false");
