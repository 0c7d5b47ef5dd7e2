//! What hosts have in common: finding files, ranking copies, reading and editing settings.

pub mod manifest;
mod repo;
mod scan;
pub mod settings;
mod verdict;
mod walk;

pub use scan::{Scan, is_markdown_name};
pub use verdict::{Ledger, Off, Source, Verdict, Winner, first_wins, shadow};
pub use walk::Found;
