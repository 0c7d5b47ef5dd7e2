//! Each agent's own rules. A new host is one module and one line in [`ALL`].

mod boxel;
pub mod chroxy;
mod claude;
mod codex;
mod copilot;
mod cursor;
mod documented;
mod gemini;
mod opencode;
mod rho;

mod all;
pub mod half_there;
pub mod launch;
pub mod origin;
pub mod published;
mod shared;
pub mod tables;
pub mod unloaded;

#[cfg(any(test, fuzzing))]
pub use all::read_as_each_host;
pub use all::{ALL, WITH_A_PROMPT, by_id, readers_by_folder, readers_of, rewrite_settings};
pub use documented::EDITORS;
pub use shared::*;
