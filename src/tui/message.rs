//! What the other threads tell the event loop.

use super::app::RenderedPage;
use crate::actions::Outcome;
use crate::resolver::{Catalog, Discovery};
use crate::tui::watch::Changed;
use anyhow::Result;
use crossterm::event::Event;
use std::sync::Arc;
use std::time::Instant;

pub enum Message {
    Input(std::io::Result<Event>, Instant),
    /// No key has come for a while. The keyboard is not read until this is acknowledged.
    Quiet,
    Signal(i32),
    /// The process goes on after it was suspended.
    Resumed,
    WaitingForStore,
    Changed(Changed),
    Discovery {
        view: usize,
        discovery: Arc<Discovery>,
    },
    Catalog {
        view: usize,
        catalog: Arc<Catalog>,
    },
    Progress(usize, usize),
    Outcome(Result<Outcome>),
    Page(Box<RenderedPage>),
}
