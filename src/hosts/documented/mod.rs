//! The agents that are known from their documentation only, each as a few lines of table.

mod agents;
mod formats;
mod judge;

pub use agents::HOSTS;

/// Their commands open a window and return, so a gate before them would guard only the first start.
pub const EDITORS: &str = "antigravity code kiro trae windsurf zed";
