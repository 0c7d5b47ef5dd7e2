//! What the workers' results do to the state.

use super::Purpose;
use super::app::{App, Busy, Mode, Reader, RenderedPage, Request};
use crate::actions::{Outcome, Target};
use crate::pages::Tab;
use crate::pages::row::Totals;
use crate::resolver::{Catalog, Discovery};
use crate::text::{count, look, some_of};
use std::sync::Arc;

impl App {
    /// The rows show at once, and their digests, trust and findings follow in a catalog.
    pub fn on_discovery(&mut self, discovery: Arc<Discovery>) {
        self.generation += 1;
        self.list.replace(discovery, None);
        self.keep_in_bounds();
    }

    pub fn on_catalog(&mut self, catalog: &Arc<Catalog>) {
        if catalog.options != self.options {
            return;
        }
        let was_expected = self.busy.is_some() || self.discovery().options != catalog.options;
        let before = self.list.item().cloned();
        self.generation += 1;
        self.totals = Totals::of(catalog);
        if !self.list.replace(catalog.discovery.clone(), Some(catalog.clone())) {
            self.reader = Reader::default();
        }
        let dropped = self.list.drop_outdated_marks(catalog);
        if dropped > 0 {
            self.tell(
                format!("Unmarked {} that changed or left the list.", count(dropped, "skill")),
                look::CAUTION,
            );
        }
        self.withdraw_outdated_question(catalog);
        self.busy = self.busy.filter(|busy| *busy == Busy::Acting);
        if self.purpose == Purpose::Gate && self.queue.is_none() {
            self.start_queue();
        } else if self.busy.is_none() {
            self.follow_queue();
        }
        let has_moved = self.list.item().map(|item| item.places.first())
            != before.as_ref().map(|item| item.places.first());
        if has_moved && !was_expected && before.is_some() {
            self.drop_question();
            self.reader.seen.selection_was_replaced();
            self.tell(
                "The skill you were on has changed or gone, so another is selected.",
                look::CAUTION,
            );
        }
        self.keep_in_bounds();
    }

    fn withdraw_outdated_question(&mut self, catalog: &Catalog) {
        let Mode::Ask(question) = &self.mode else { return };
        let stands = |target: &Target| catalog.has(&target.item.id, target.digest.as_deref());
        if !question.targets.iter().all(stands) {
            self.mode = Mode::Browse;
            self.tell(
                "The question is withdrawn: what it was about changed on disk.",
                look::CAUTION,
            );
        }
    }

    pub fn on_page(&mut self, shown: RenderedPage) {
        if shown.wanted != self.wanted() {
            return;
        }
        if let Some(reading) = &shown.reading {
            let is_chosen = self.reader.tab.is_some();
            let shows_text = is_chosen
                || reading.item.has_changed()
                || matches!(self.tab, Tab::Preview | Tab::Source);
            if self.reader.seen.page_arrived(reading.item.digest(), shows_text) {
                let files = self.reading().map(|earlier| reading.files_changed_since(earlier));
                let files = some_of(&files.unwrap_or_default(), 4);
                self.drop_question();
                let Reader { seen, tab, .. } = std::mem::take(&mut self.reader);
                self.reader = Reader { seen, tab, ..Reader::default() };
                self.tell(
                    format!("It changed while you were reading: {files}. Look at it again."),
                    look::CAUTION,
                );
            }
        }
        self.shown = Some(shown);
        if self.page_is_newer_than_the_list()
            && let Some(item) = self.list.item()
        {
            self.requests.push(Request::Reread(item.file().to_owned()));
        }
        self.finish_jump();
        self.keep_in_bounds();
    }

    pub fn on_outcome(&mut self, outcome: anyhow::Result<Outcome>) {
        let Outcome { notes, failures } = outcome.unwrap_or_else(|error| Outcome {
            notes: Vec::new(),
            failures: vec![format!("{error:#}")],
        });
        self.busy = Some(Busy::Rescanning);
        self.can_undo |= failures.is_empty();
        self.notice.clear();
        for failure in failures.iter().take(20) {
            self.tell(failure, look::DANGER);
        }
        if !notes.is_empty() {
            self.tell(notes[..notes.len().min(20)].join(" "), look::PLAIN);
        }
    }

    fn drop_question(&mut self) {
        if matches!(self.mode, Mode::Ask(_)) {
            self.mode = Mode::Browse;
        }
    }
}
