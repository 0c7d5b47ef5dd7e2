//! What the workers' results do to the state.

use super::app::{App, Input, Mode, Reader, RenderedPage, Request};
use crate::actions::{NoLongerApplies, Outcome, Target, Undo};
use crate::pages::Tab;
use crate::pages::row::Totals;
use crate::resolver::{Catalog, Discovery};
use crate::text::{Line, count, look, some_of};
use crossterm::event::Event;
use std::sync::Arc;

impl App {
    /// The rows show at once, and their digests, trust and findings follow in a catalog.
    pub fn on_discovery(&mut self, discovery: Arc<Discovery>) {
        self.generation += 1;
        self.list.replace(discovery, None);
        self.keep_in_bounds();
    }

    pub fn on_catalog(&mut self, catalog: &Arc<Catalog>) {
        if catalog.discovery.options != self.options {
            return;
        }
        let was_expected = !self.is_settled();
        let (before, is_first) = (self.list.item().cloned(), self.list.catalog.is_none());
        self.generation += 1;
        self.totals = Totals::of(catalog);
        if !self.list.replace(catalog.discovery.clone(), Some(catalog.clone())) {
            self.reader = Reader::default();
        }
        let dropped = self.list.drop_outdated_marks(catalog);
        if dropped > 0 {
            self.tell(
                format!("Unmarked {} that changed or left the list.", count(dropped, "item")),
                look::CAUTION,
            );
        }
        self.withdraw_outdated_question(catalog);
        self.awaits_scan = false;
        if self.is_settled()
            && let Some(queue) = &mut self.queue
        {
            queue.settle(self.held.as_ref().map_or(&[], Request::targets));
        }
        if is_first && !self.is_leaving {
            self.open_first_screen();
        } else if self.is_at_closed_gate() && !self.is_leaving {
            self.start_queue();
        } else {
            self.follow_queue();
        }
        let has_moved = self.list.item().map(|item| item.found.keys.places.first())
            != before.as_ref().map(|item| item.found.keys.places.first());
        if has_moved && !was_expected && before.is_some() {
            self.drop_question();
            self.drop_waiting_keys();
            self.reader.seen.selection_was_replaced();
            self.tell(
                "The item you were on has changed or gone, so another is selected.",
                look::CAUTION,
            );
        }
        self.keep_in_bounds();
    }

    fn withdraw_outdated_question(&mut self, catalog: &Catalog) {
        let Mode::Ask(question) = &self.mode else { return };
        let stands = |target: &Target| catalog.has(&target.item.found.id, target.digest.as_deref());
        if !question.on_yes.targets().iter().all(stands) {
            self.mode = Mode::Browse;
            self.tell(
                "The question is withdrawn: what it was about changed on disk.",
                look::CAUTION,
            );
        }
    }

    pub fn on_page(&mut self, mut shown: RenderedPage) {
        if shown.wanted != self.wanted() {
            return;
        }
        // The start of a text must not replace all of it, or the reader would lose their place.
        if let Some(old) = self.shown.as_mut().filter(|old| shown.is_only_the_start_of(old)) {
            shown.page = std::mem::take(&mut old.page);
        }
        if let Some(reading) = &shown.reading {
            let is_chosen = self.reader.tab.is_some();
            let shows_text = is_chosen
                || reading.item.has_changed()
                || matches!(self.tab, Tab::Preview | Tab::Source);
            if self.reader.seen.page_arrived(reading.item.digest(), shows_text, self.now) {
                let files = self.reading().map(|earlier| reading.files_changed_since(earlier));
                let files = some_of(&files.unwrap_or_default(), 4);
                self.drop_question();
                self.drop_waiting_keys();
                let Reader { seen, tab, .. } = std::mem::take(&mut self.reader);
                self.reader = Reader { seen, tab, ..Reader::default() };
                self.tell(
                    format!("It changed while you were reading: {files}. Look at it again."),
                    look::CAUTION,
                );
            }
        }
        let matches = shown.wanted.search.take().map(|_| std::mem::take(&mut shown.matches));
        if !shown.wanted.text_filter.is_empty() {
            self.list.on_text_found(
                std::mem::take(&mut shown.wanted.text_filter),
                std::mem::take(&mut shown.with_the_text),
            );
        }
        let entries = shown.reading.iter().flat_map(|reading| reading.item.entries());
        let opened = entries.filter(|entry| Some(&entry.path) == self.reader.supporting.as_ref());
        self.opened.extend(opened.filter_map(|entry| entry.sha256.clone()));
        let has_moved = self.wanted().topic != shown.wanted.topic;
        self.shown = Some(shown);
        if has_moved {
            self.reader = Reader::default();
        } else if let Some(matches) = matches {
            self.on_matches(matches);
        }
        if self.page_is_newer_than_the_list()
            && let Some(item) = self.list.item()
        {
            self.requests.push(Request::Reread(item.found.file().to_owned()));
        }
        self.finish_jump();
        self.keep_in_bounds();
    }

    pub fn on_outcome(&mut self, outcome: anyhow::Result<Outcome>) {
        (self.actions_under_way, self.awaits_scan) =
            (self.actions_under_way.saturating_sub(1), true);
        self.notice.clear();
        if let Err(error) = &outcome
            && error.is::<NoLongerApplies>()
        {
            let text = vec![
                Line::plain(format!("{error:#}.")),
                Line::new(
                    "Pass over it, so that the next u reaches the action before?",
                    look::STRONG,
                ),
            ];
            return self.ask(
                "Undo",
                text,
                Request::Undo(Undo { in_this_project: true, skip: true }),
            );
        }
        let Outcome { notes, failures } = outcome.unwrap_or_else(|error| Outcome {
            notes: Vec::new(),
            failures: vec![format!("{error:#}")],
        });
        if !failures.is_empty()
            && let Some(queue) = &mut self.queue
        {
            queue.rewind_when_settled();
        }
        self.can_undo |= failures.is_empty();
        for failure in failures.iter().take(20) {
            self.tell(failure, look::DANGER);
        }
        let notes: Vec<String> = notes
            .into_iter()
            .chain(self.afterword.take().filter(|_| failures.is_empty()))
            .collect();
        if !notes.is_empty() {
            self.tell(notes[..notes.len().min(20)].join(" "), look::PLAIN);
        }
    }

    /// They were meant for what was on screen, and would clear the warning before it is drawn.
    fn drop_waiting_keys(&mut self) {
        self.inputs.retain(|input| !matches!(input, Input::Event(Event::Key(_), _)));
    }

    fn drop_question(&mut self) {
        if matches!(self.mode, Mode::Ask(_)) {
            self.mode = Mode::Browse;
        }
    }
}
