//! The command line. Help, completions and the manual page all come from here.

use crate::hosts;
use clap::builder::PossibleValuesParser;
use clap::{Parser, Subcommand, ValueEnum};
use std::ffi::OsString;
use std::path::PathBuf;

/// Review the skills, hooks and instructions that a repo feeds a coding agent
#[derive(Parser)]
#[command(
    name = "skillvet",
    version,
    after_help = "ITEM is the name or path of a skill, a plugin or a file that an agent reads.\nExit status: 0 fine, 1 something needs review, 2 error."
)]
pub struct Args {
    /// The folder to browse and review [default: the current one]
    #[arg(value_name = "DIR")]
    pub open: Option<PathBuf>,
    /// Open an example in a throwaway home
    #[arg(long, conflicts_with_all = ["open", "directory"])]
    pub demo: bool,
    /// Show only what this branch changes since REF
    #[arg(long, value_name = "REF", conflicts_with = "demo")]
    pub base: Option<String>,
    /// Only so that its refusal can say what to run instead
    #[arg(long, value_name = "REF", requires = "base", hide = true)]
    pub head: Option<String>,
    /// Work as if started in DIR
    #[arg(short = 'C', global = true, value_name = "DIR")]
    pub directory: Option<PathBuf>,
    /// Only this agent, such as claude or codex
    #[arg(long, global = true, hide_possible_values = true, value_parser = PossibleValuesParser::new(hosts::ALL.iter().map(|host| host.id)))]
    pub host: Option<String>,
    /// Chroxy's provider [default: its configured one, else claude-tui]
    #[arg(long, global = true, value_name = "ID")]
    pub provider: Option<String>,
    /// Ignore `follow`: all that is not approved needs review
    #[arg(long, global = true)]
    pub everything: bool,
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(clap::Args)]
pub struct Items {
    /// Names or paths
    #[arg(required = true, value_name = "ITEM")]
    pub items: Vec<PathBuf>,
}

#[derive(clap::Args, Default)]
pub struct List {
    /// As JSON, with an entry for each agent that sees a skill
    #[arg(long)]
    pub json: bool,
    /// Only what fits all of these: a name, is:new, is:duplicate, kind:plugin, has:runs, text:WORD
    #[arg(long, value_name = "TERMS")]
    pub filter: Option<String>,
    /// Show estimated tokens, the costliest first
    #[arg(long)]
    pub by_cost: bool,
}

#[derive(clap::Args)]
pub struct Repos {
    /// Every git repository under this folder [default: those that you have decided in]
    #[arg(value_name = "DIR")]
    pub folder: Option<PathBuf>,
    /// Only those with an item that fits, as in `list --filter`
    #[arg(long, value_name = "TERMS")]
    pub filter: Option<String>,
    /// One JSON entry for each repository, with its items
    #[arg(long)]
    pub json: bool,
}

#[derive(clap::Args)]
pub struct Check {
    /// Count your own new items too, and those that no agent reads
    #[arg(long)]
    pub all: bool,
    /// Compare the project with skillvet.lock instead of with your decisions
    #[arg(long)]
    pub locked: bool,
    /// With --locked, judge what is staged for the next commit
    #[arg(long, requires = "locked", conflicts_with = "base")]
    pub staged: bool,
    /// Compare the project with the commit where this branch parted from REF
    #[arg(long, value_name = "REF", conflicts_with = "locked")]
    pub base: Option<String>,
    /// With --base, compare this commit in place of the working tree
    #[arg(long, value_name = "REF", requires = "base", conflicts_with = "locked")]
    pub head: Option<String>,
    /// What makes --base exit 1
    #[arg(long, value_enum, value_name = "LEVEL", default_value_t, requires = "base")]
    pub fail_on: FailOn,
    /// How to report
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}

#[derive(Subcommand)]
pub enum Command {
    /// Say what runs by itself, what loads and what is hidden
    Status,
    /// List every item with its status and trust
    List(List),
    /// List your repositories, with what needs review and what runs in each
    Repos(Repos),
    /// Show what an item does, which agents load it, and its text
    Show {
        /// A name or path
        item: PathBuf,
    },
    /// Show what changed since approval, or how two copies differ
    Diff {
        /// Compare with the commit where this branch parted from REF; ITEM is then optional
        #[arg(long, value_name = "REF")]
        base: Option<String>,
        /// With --base, compare this commit in place of the working tree
        #[arg(long, value_name = "REF", requires = "base")]
        head: Option<String>,
        /// A name or path
        #[arg(required_unless_present = "base")]
        item: Option<PathBuf>,
    },
    /// Print what the model receives from Chroxy or Rho
    Prompt,
    /// Approve items as they are now
    Approve {
        /// Names or paths
        #[arg(value_name = "ITEM", required_unless_present_any = ["author", "rest"])]
        items: Vec<PathBuf>,
        /// Approve only if the content still has this digest
        #[arg(long, value_name = "D")]
        digest: Option<String>,
        /// Let Chroxy load every skill under community/NAME, now and later, in any repo
        #[arg(long, value_name = "NAME", conflicts_with_all = ["items", "digest"])]
        author: Option<String>,
        /// Accept unread, for this repository, whatever is only text
        #[arg(long, conflicts_with_all = ["items", "digest", "author"])]
        rest: bool,
    },
    /// Set items aside, or refuse one hook, server, rule or variable
    Reject(Items),
    /// Rename items so they do not load; with --host, use that agent's switch
    Disable(Items),
    /// Bring back what you disabled or rejected
    Enable(Items),
    /// Withdraw your approval or rejection
    Forget(Items),
    /// Let text that is merged in this project, and your own edits, pass without a stop
    Follow {
        /// The remote branch [default: upstream/HEAD, else origin/HEAD]
        #[arg(value_name = "REF")]
        branch: Option<String>,
        /// Stop following
        #[arg(long, conflicts_with = "branch")]
        off: bool,
    },
    /// Reverse the last action, in whichever project it was
    Undo {
        /// Let that action stand, so that the next undo reaches the one before it
        #[arg(long)]
        skip: bool,
    },
    /// List your decisions, newest first
    Log,
    /// Drop stored copies that no decision refers to
    Prune,
    /// Exit 1 if anything needs review
    Check(Check),
    /// Write skillvet.lock for the project's items
    Lock {
        /// Lock what is staged for the next commit, in place of the working tree
        #[arg(long)]
        staged: bool,
    },
    /// Review what needs it, then become COMMAND
    Run {
        /// Start nothing, and exit 0 if COMMAND may start
        #[arg(long)]
        review_only: bool,
        /// The agent and its arguments
        #[arg(required = true, trailing_var_arg = true)]
        command: Vec<OsString>,
    },
    /// Print shell functions that make each agent wait for your review
    Init {
        /// The shell that will evaluate them
        shell: Shell,
        /// For the printed script: put the gate into the user's function, which is on stdin
        #[arg(long, value_name = "AGENT", hide = true)]
        function: Option<String>,
        /// The same for an alias
        #[arg(long, value_name = "AGENT", hide = true)]
        alias: Option<String>,
    },
    /// Answer Chroxy's list_skills on a loopback WebSocket
    Serve {
        /// 0 picks a free port
        #[arg(long, value_name = "N", default_value_t = 8766)]
        port: u16,
        /// Let browser pages from this origin connect
        #[arg(long, value_name = "ORIGIN")]
        allow_origin: Vec<String>,
    },
    /// Print a completion script
    Completions {
        /// The shell to complete for
        shell: clap_complete::Shell,
    },
    /// Print the manual page
    Man,
}

impl Command {
    pub fn is_a_decision(&self) -> bool {
        use Command::*;
        matches!(
            self,
            Approve { .. }
                | Reject(_)
                | Disable(_)
                | Enable(_)
                | Forget(_)
                | Follow { .. }
                | Undo { .. }
        )
    }
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Sarif,
    Markdown,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum FailOn {
    /// Any item that was added, changed or removed
    Change,
    /// A new effect or a new high finding
    #[default]
    Effect,
    /// A new high finding
    High,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Shell {
    Bash,
    Zsh,
    Fish,
}

#[cfg(test)]
mod tests {
    use clap::{ArgAction, CommandFactory};

    #[test]
    fn the_manual_has_every_command_and_flag() {
        let mut skillvet = super::Args::command().disable_help_subcommand(true);
        skillvet.build();
        let spell = |arg: &clap::Arg| {
            let value = arg.get_value_names().map_or("", |names| &names[0]);
            match (arg.get_long(), arg.get_action()) {
                (Some(flag), ArgAction::SetTrue) => format!(" [--{flag}]"),
                (Some(flag), _) => format!(" [--{flag} {value}]"),
                (None, ArgAction::Append) => format!(" {value}..."),
                (None, _) => format!(" {value}"),
            }
        };
        let row = |command: &clap::Command| {
            let own = command
                .get_arguments()
                .filter(|arg| !arg.is_global_set() && !arg.is_hide_set() && arg.get_id() != "help");
            let (name, usage) = (command.get_name(), own.map(spell).collect::<String>());
            format!("| `{name}{usage}` | {} |\n", command.get_about().unwrap())
        };
        let table: String = skillvet.get_subcommands().map(row).collect();
        let manual = include_str!("../../docs/usage.md").replace("\r\n", "\n");
        assert!(manual.contains(&format!("|---|---|\n{table}\n")), "the table should be:\n{table}");
    }
}
