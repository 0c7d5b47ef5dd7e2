//! What hosts have in common: finding files, ranking copies, reading and editing settings.

pub mod budget;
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
mod repo;
mod scan;
mod skill_files;
mod skill_reach;
mod source;
mod starting;
mod upwards;
mod verdict;
mod worktree;

pub use budget::{Budget, Context};
pub use definition::Definition;
pub use file_rule::{FileRule, Reach};
pub use found::FoundFile;
pub use host::{Host, HostAnswer, LaunchFlag, Prompt, Switch, Switches, Turn};
pub use judge::BUILT_IN_FOLDER;
pub use judging::SkillHeader;
pub use named_files::NamedFiles;
pub use rank::{first_wins, shadow};
pub use scan::Scan;
pub use source::{Source, top_of};
pub use starting::{Starting, Worktree};
pub use upwards::Upwards;
pub use verdict::{Cut, LedgerHash, Off, Verdict, Winner};
