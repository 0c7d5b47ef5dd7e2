//! What hosts have in common: finding files, ranking copies, reading and editing settings.

mod define;
mod draft;
mod found;
mod judge;
mod named_files;
pub mod plugin;
mod rank;
mod reads;
mod repo;
mod scan;
mod source;
mod upwards;
mod verdict;
mod walk;

pub use draft::Draft;
pub use found::{FoundFile, Other};
pub use named_files::NamedFiles;
pub use rank::{first_wins, shadow};
pub use reads::{Reach, Reads};
pub use scan::Scan;
pub use source::Source;
pub use upwards::Upwards;
pub use verdict::{LedgerHash, Off, Verdict, Winner};

/// What stands for the folder of a skill that has no file.
pub const BUILT_IN_FOLDER: &str = "builtin";
