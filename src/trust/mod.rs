//! The user's decisions and the copies they approved, in a private folder that no repo can reach.

pub mod copies;
pub mod keys;
mod log;
mod store;

pub use log::{Change, LoggedItem, Record};
pub use store::{Approval, Decisions, NewerFormat, Place, Store, store_file};
