//! What hosts have in common: finding files, ranking copies, reading and editing settings.

mod define;
mod definition;
mod file_rule;
mod found;
mod host;
mod judge;
mod judging;
mod named_files;
pub mod plugin;
mod ran;
mod rank;
mod refusing;
mod repo;
mod scan;
mod skill_files;
mod skill_reach;
mod source;
mod starting;
mod upwards;
mod verdict;
mod worktree;

pub use definition::Definition;
pub use file_rule::{FileRule, Reach};
pub use found::FoundFile;
pub use host::{Host, HostAnswer, LaunchFlag, Prompt, Switch, Switches, Turn};
pub use judge::BUILT_IN_FOLDER;
pub use judging::SkillHeader;
pub use named_files::NamedFiles;
pub use rank::{first_wins, shadow};
pub use refusing::{Hook, Refused, Refusing, Start, Way, hooks_in, name_of_the_part};
pub use scan::Scan;
pub use source::{Source, top_of};
pub use starting::{Starting, Worktree};
pub use upwards::Upwards;
pub use verdict::{LedgerHash, Off, Verdict, Winner};
