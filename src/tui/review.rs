//! Walks the user from the overview through the review queue.

use super::app::{App, Pane, Reader};
use super::list::ListRow;
use super::message::Request;
use super::queue::Queue;
use super::seen::Seen;
use super::{Ending, Purpose};
use crate::pages::Tab;
use crate::resolver::Counting;
use crate::text::{count, look};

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
            && (self.totals.to_review == 0 || self.is_leaving)
    }

    /// All is decided, so what is typed now is meant for the agent.
    pub fn is_about_to_start_the_agent(&self) -> bool {
        let mut due = self.list.all().iter().filter(|item| item.needs_review());
        self.purpose == Purpose::Gate
            && !self.just_decided.is_empty()
            && due.all(|item| self.just_decided.contains(&item.found.id))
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
        let Some(item) = index.and_then(|at| self.list.all().get(*at)).cloned() else { return };
        if self.purpose == Purpose::Gate {
            self.queue = Some(Queue::starting_at(&item));
            self.follow_queue();
        } else {
            self.list.reveal(&item.found);
        }
    }

    pub(super) fn start_queue(&mut self) {
        self.list.marked.clear();
        let offers_all = self.totals.to_review == 0 && self.purpose == Purpose::Browse;
        self.queue =
            Some(Queue::new(if offers_all { Counting::Unapproved } else { Counting::Usual }));
        self.follow_queue();
    }

    /// Marks show in the list, so marking leaves the queue for it.
    pub(super) fn mark(&mut self) {
        if self.purpose == Purpose::Gate
            && self.is_on_the_overview()
            && let Some(first) = self.list.all().iter().find(|item| item.needs_review()).cloned()
        {
            self.list.reveal(&first.found);
            self.pane = Pane::List;
        }
        self.leave_the_queue();
        self.list.toggle_marks();
        if self.list.item().is_some() {
            self.step(Pane::List, 1);
        }
    }

    /// The gate asks only about what needs review, so it leaves the user's other items unmarked.
    pub(super) fn mark_all(&mut self) {
        self.leave_the_queue();
        self.list.mark_all(|item| self.purpose == Purpose::Browse || item.needs_review());
        self.say(format!("{} marked.", count(self.list.marked.len(), "item")));
    }

    fn leave_the_queue(&mut self) {
        if self.queue.take().is_some() {
            self.pane = Pane::List;
        }
    }

    pub(super) fn skip(&mut self) {
        if let Some(queue) = &mut self.queue {
            queue.skip();
            self.follow_queue();
        }
    }

    /// Moves on to the first item that still needs review, or ends the queue.
    pub(super) fn follow_queue(&mut self) {
        let Some(queue) = &mut self.queue else { return };
        let Some(catalog) = self.list.catalog.clone() else { return };
        if let Some(item) = queue.advance(&catalog, &self.just_decided) {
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
        if !self.is_settled() {
            return;
        }
        (self.queue, self.pane) = (None, Pane::List);
        match (self.purpose, skipped) {
            (Purpose::Gate, 0) => self.requests.push(Request::Exit(Ending::Cleared)),
            (Purpose::Gate, _) => self.leave(),
            (_, 0) if was_empty => self.say("Nothing needs review."),
            (_, 0) => self.tell("Review done: nothing is left.", look::GOOD),
            _ => self.warn(format!("Review done, with {} skipped.", count(skipped, "item"))),
        }
    }
}
