//! The overview's part in the screen: opening on it, following its lines, and its two decisions.

use super::app::{App, Pane, Request};
use super::list::ListRow;
use super::{Ending, Purpose};
use crate::actions::{Action, Target};
use crate::text::{Line, count, excerpt, look, some_of};

/// With no more than this to review, the gate goes straight to them.
pub const FEW: usize = 3;

impl App {
    pub fn is_on_the_overview(&self) -> bool {
        self.list.row() == Some(&ListRow::Overview) && !self.shows_prompt
    }

    /// Whether the gate has nothing on screen that a key could be meant for.
    pub fn is_at_closed_gate(&self) -> bool {
        self.purpose == Purpose::Gate
            && self.queue.is_none()
            && !(self.is_on_the_overview() && self.totals.to_review > 0)
    }

    pub(super) fn show_the_overview(&mut self) {
        self.list.set_filter(String::new());
        self.list.move_to(0);
        (self.queue, self.reader) = (None, Default::default());
        self.pane = if self.purpose == Purpose::Gate { Pane::Reader } else { Pane::List };
    }

    /// Chooses what to open on, once it is known what needs review.
    pub(super) fn open_first_screen(&mut self) {
        match (self.purpose, self.totals.to_review) {
            (Purpose::Gate, ..=FEW) => self.start_queue(),
            (Purpose::Gate, _) => self.show_the_overview(),
            (Purpose::Browse, 1..) if !self.is_touched && self.options.base.is_none() => {
                self.show_the_overview()
            }
            _ => {}
        }
    }

    pub(super) fn follow_overview_line(&mut self) {
        let index = self.page().and_then(|page| page.leads_to_items.get(self.reader.file_cursor));
        let Some(item) = index.and_then(|index| self.list.item_at(*index)).cloned() else { return };
        if self.purpose == Purpose::Gate {
            self.queue = Some(super::queue::Queue::starting_at(&item));
            self.follow_queue();
        } else {
            self.list.reveal(&item.found);
        }
    }

    pub(super) fn ask_to_accept_the_rest(&mut self) {
        let items = self.list.catalog.iter().flat_map(|catalog| &catalog.items);
        let is_open = |item: &&std::sync::Arc<crate::resolver::Item>| {
            self.queue.as_ref().is_none_or(|queue| !queue.is_set_aside(&item.found.id))
        };
        let rest: Vec<Target> = items
            .filter(|item| item.can_be_accepted_unread())
            .filter(is_open)
            .map(Target::of)
            .collect();
        if rest.is_empty() {
            return self
                .tell("Nothing can be accepted unread: r reviews what is left.", look::PLAIN);
        }
        if self.is_deliberate(Some(self.key.at)) {
            let names: Vec<String> =
                rest.iter().map(|target| excerpt(target.item.name())).collect();
            let text = vec![
                Line::new(
                    format!("Accept {} unread, for this repository?", count(rest.len(), "item")),
                    look::STRONG,
                ),
                Line::plain(
                    "None of them runs or allows anything, but their words still steer the agent.",
                ),
                Line::new(some_of(&names, 8), look::FAINT),
            ];
            self.ask("Accept unread", text, Request::Act(Action::AcceptUnread, rest));
        }
    }

    pub(super) fn ask_to_start_once(&mut self) {
        if self.purpose != Purpose::Gate {
            self.tell("o starts the agent in `skillvet run`.", look::PLAIN);
        } else if self.is_deliberate(Some(self.key.at)) {
            let text = vec![
                Line::new(
                    format!(
                        "Start the agent with {} not reviewed?",
                        count(self.totals.to_review, "item")
                    ),
                    look::STRONG,
                ),
                Line::plain(
                    "All of it loads and runs. Nothing is decided, so you are asked again next time.",
                ),
            ];
            self.ask("Start once", text, Request::Exit(Ending::StartOnce));
        }
    }
}
