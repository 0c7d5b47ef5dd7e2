//! What the screen asks of the other threads, and what they tell the event loop.

use super::Ending;
use super::watch::Changed;
use crate::actions::{Action, Outcome, Target, Undo};
use crate::pages::{Page, Reading, Tab};
use crate::resolver::{Catalog, Discovery, ItemId};
use anyhow::Result;
use crossterm::event::Event;
use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

/// What `update` asks the runtime to do.
#[derive(Debug)]
pub enum Request {
    /// Scans again, reading the content only of the items that these paths touch.
    Scan(Vec<PathBuf>),
    /// Scans again, and forgets all that earlier scans read.
    ScanAfresh,
    Act(Action, Vec<Target>),
    Undo(Undo),
    Follow,
    StopFollowing,
    Suspend,
    Edit(PathBuf),
    Exit(Ending),
}

impl Request {
    /// Whether it changes the store, and so ends in an outcome.
    pub fn is_an_action(&self) -> bool {
        matches!(self, Self::Act(..) | Self::Undo(_) | Self::Follow | Self::StopFollowing)
    }

    pub fn targets(&self) -> &[Target] {
        if let Self::Act(_, targets) = self { targets } else { &[] }
    }
}

/// What the reading pane should show. The runtime has it rendered whenever this changes.
#[derive(Clone, Debug, PartialEq)]
pub struct PageRequest {
    pub topic: PageTopic,
    pub width: usize,
    /// Counts catalogs, so that each one renders anew.
    pub generation: u64,
    /// A word to look for in the selected item.
    pub search: Option<String>,
    /// Words to look for in every item.
    pub text_filter: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum PageTopic {
    Item { id: ItemId, tab: Tab, supporting: Option<String> },
    Overview { height: usize },
    Folder(PathBuf),
    Problem(usize),
    Prompt,
    NothingFound,
    Blank,
}

pub struct RenderedPage {
    pub wanted: PageRequest,
    pub page: Page,
    pub reading: Option<Arc<Reading>>,
    /// Where the request's `search` is.
    pub matches: Vec<(String, usize)>,
    /// The items that pass its `text_filter`.
    pub with_the_text: HashSet<ItemId>,
}

impl RenderedPage {
    pub fn is_only_the_start_of(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|shown| shown.reading.as_ref()?.item.digest());
        self.page.is_cut_short
            && self.wanted.topic == other.wanted.topic
            && own.is_some()
            && own == others
    }
}

/// A key, a paste or a click that has not been handled yet.
pub struct Input {
    pub event: Event,
    pub at: Instant,
    /// Whether there was a pause on both sides of it. `None` until the next key or pause tells.
    pub stands_alone: Option<bool>,
}

pub enum Message {
    Input(std::io::Result<Event>, Instant),
    /// No key has followed the last one. The keyboard is not read until this is acknowledged.
    Pause,
    Signal(i32),
    /// The process goes on after it was suspended.
    Resumed,
    WaitingForStore,
    Changed(Changed),
    /// With the number of the view whose scan it is, as the next has too.
    Discovery(usize, Arc<Discovery>),
    Catalog(usize, Arc<Catalog>),
    Progress(usize, usize),
    Outcome(Result<Outcome>),
    Page(Box<RenderedPage>),
}
