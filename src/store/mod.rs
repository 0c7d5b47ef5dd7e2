//! The user's decisions and the copies they approved, in a private folder that no repo can reach.

pub mod copies;
mod decisions;
pub mod keys;
mod log;
mod place;

pub use decisions::{Decisions, NewerFormat, Store, handed_over_folder, store_file};
pub use log::{Change, LoggedItem, Record};
pub use place::{Approval, Carried, Place, Refusals};
