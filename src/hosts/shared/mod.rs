//! What hosts have in common: finding files, ranking copies, reading and editing settings.

pub mod manifest;
mod rank;
mod repo;
mod scan;
pub mod settings;
mod source;
mod verdict;
mod walk;

pub use rank::{first_wins, shadow};
pub use scan::{Extent, Scan, is_markdown_name};
pub use source::Source;
pub use verdict::{LedgerHash, Off, Verdict, Winner};
pub use walk::FoundFile;
