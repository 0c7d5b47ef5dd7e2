//! Walks the user through the review queue.

use super::app::{App, Pane, Reader, Request};
use super::queue::Queue;
use super::seen::Seen;
use super::{Ending, Purpose};
use crate::pages::Tab;
use crate::resolver::Counting;
use crate::text::{count, look};

impl App {
    pub(super) fn start_queue(&mut self) {
        self.list.marked.clear();
        let offers_all = self.totals.to_review == 0 && self.purpose == Purpose::Browse;
        self.queue = Some(Queue::new(if offers_all { Counting::All } else { Counting::Usual }));
        self.follow_queue();
    }

    pub(super) fn skip(&mut self) {
        if let Some(queue) = &mut self.queue {
            queue.skip();
            self.follow_queue();
        }
    }

    /// Moves on to the first item that still needs review, or ends the queue.
    pub(super) fn follow_queue(&mut self) {
        let Some((queue, catalog)) = self.queue.as_mut().zip(self.list.catalog.clone()) else {
            return;
        };
        if let Some(item) = queue.advance(&catalog) {
            let is_on_it = self.list.found().is_some_and(|current| current.id == item.found.id);
            if !is_on_it || self.pane == Pane::List {
                self.list.reveal(&item.found);
                let seen =
                    if is_on_it { std::mem::take(&mut self.reader.seen) } else { Seen::default() };
                self.reader = Reader { seen, ..Reader::default() };
                (self.tab, self.shows_prompt) = (Tab::Preview, false);
            }
            self.pane = Pane::Reader;
            return;
        }
        let (was_empty, skipped) = (queue.is_empty(), self.totals.to_review);
        if self.held.is_some() || !self.is_settled() {
            return;
        }
        (self.queue, self.pane) = (None, Pane::List);
        match (self.purpose, skipped) {
            (Purpose::Gate, 0) => self.requests.push(Request::Exit(Ending::Cleared)),
            (Purpose::Gate, _) => self.leave(),
            (_, 0) if was_empty => self.tell("Nothing needs review.", look::PLAIN),
            (_, 0) => self.tell("Review done: nothing is left.", look::GOOD),
            _ => self.tell(
                format!("Review done, with {} skipped.", count(skipped, "item")),
                look::CAUTION,
            ),
        }
    }
}
