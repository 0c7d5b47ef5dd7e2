//! The terminal UI. A key becomes a command, `update` changes the state and asks for effects,
//! `view` draws it, and only the runtime and its workers do I/O.

mod app;
mod confirm;
mod decide;
mod filter;
mod input;
mod jumps;
mod keymap;
mod layout;
mod list;
mod message;
mod mouse;
mod pointer;

mod queue;
mod results;
mod review;
mod runtime;
mod seen;
mod session;
mod terminal;
#[cfg(test)]
mod tests;
mod update;
mod view;
mod watch;
mod workers;

pub use session::Session;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    Browse,
    /// It opens unasked, so it opens locked, and it ends when nothing needs review.
    Gate,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    Quit,
    /// At the gate: every skill has been decided on.
    Cleared,
    /// At the gate: the user starts the agent without deciding.
    StartOnce,
    Signal(i32),
}
