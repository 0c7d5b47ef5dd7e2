//! What the other threads tell the event loop.

use super::app::RenderedPage;
use crate::actions::Outcome;
use crate::resolver::{Catalog, Discovery};
use crate::watch::Changed;
use anyhow::Result;
use crossterm::event::Event;
use std::sync::Arc;

pub enum Message {
    Input(std::io::Result<Event>),
    Signal(i32),
    Changed(Changed),
    Discovery { view: usize, discovery: Arc<Discovery> },
    Catalog { view: usize, catalog: Arc<Catalog> },
    Progress(usize, usize),
    Outcome(Result<Outcome>),
    Page(RenderedPage),
}
