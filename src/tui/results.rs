//! What the workers' results do to the state.

use super::app::{App, Mode, Reader};
use super::input::OVERTAKEN;
use super::message::{RenderedPage, Request};
use super::queue::Queue;
use crate::actions::{NoLongerApplies, Outcome, Target, Undo};
use crate::pages::row::Totals;
use crate::pages::{Reading, Tab};
use crate::resolver::{Catalog, Discovery};
use crate::text::{Line, count, look, some_of};

use std::mem::take;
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
            self.warn(format!(
                "Unmarked {} that changed or left the list.",
                count(dropped, "item")
            ));
        }
        self.withdraw_outdated_question(catalog);
        self.awaits_scan = false;
        if self.is_settled() {
            self.just_decided.clear();
            self.queue.iter_mut().for_each(Queue::settle);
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
            self.reader.seen.selection_was_replaced();
            self.interrupt("The item you were on has changed or gone, so another is selected.");
        } else if has_moved && !is_first && self.has_a_key_for_the_selection() {
            self.ignore_waiting_keys(OVERTAKEN);
        }
        self.keep_in_bounds();
    }

    fn withdraw_outdated_question(&mut self, catalog: &Catalog) {
        let Mode::Ask(question) = &self.mode else { return };
        let stands = |target: &Target| catalog.has(&target.item.found.id, target.digest.as_deref());
        if !question.on_yes.targets().iter().all(stands) {
            self.mode = Mode::Browse;
            self.warn("The question is withdrawn: what it was about changed on disk.");
        }
    }

    pub fn on_page(&mut self, mut shown: RenderedPage) {
        if shown.wanted != self.wanted() {
            return;
        }
        // The start of a text must not replace all of it, or the reader would lose their place.
        if let Some(old) = self.shown.as_mut().filter(|old| shown.is_only_the_start_of(old)) {
            shown.page = take(&mut old.page);
        }
        if let Some(reading) = &shown.reading {
            self.note_what_is_seen(reading);
        }
        let matches = shown.wanted.search.take().map(|_| take(&mut shown.matches));
        let words = take(&mut shown.wanted.text_filter);
        if !words.is_empty() {
            self.list.on_text_found(words, take(&mut shown.with_the_text));
        }
        let entries = shown.reading.iter().flat_map(|reading| reading.item.entries());
        let opened = entries.filter(|entry| Some(&entry.path) == self.reader.supporting.as_ref());
        self.opened.extend(opened.filter_map(|entry| entry.sha256.clone()));
        let has_moved = self.wanted().topic != shown.wanted.topic;
        (self.shown, self.is_drawn) = (Some(shown), false);
        if has_moved {
            self.reader = Reader::default();
        } else if let Some(matches) = matches {
            self.on_matches(matches);
        }
        // The disk had moved on from the list by the time that the page was read.
        if let Some((reading, listed)) = self.reading().zip(self.list.item())
            && reading.item.digest() != listed.digest()
        {
            self.requests.push(Request::Scan(vec![listed.found.file().to_owned()]));
        }
        self.finish_jump();
        self.keep_in_bounds();
    }

    fn note_what_is_seen(&mut self, reading: &Reading) {
        let shows_text = self.reader.tab.is_some()
            || reading.item.has_changed()
            || matches!(self.tab, Tab::Preview | Tab::Source);
        if self.reader.seen.page_arrived(reading.item.digest(), shows_text, self.now) {
            let files = self.reading().map(|earlier| reading.files_changed_since(earlier));
            let files = some_of(&files.unwrap_or_default(), 4);
            let Reader { seen, tab, .. } = take(&mut self.reader);
            self.reader = Reader { seen, tab, ..Reader::default() };
            self.interrupt(&format!(
                "It changed while you were reading: {files}. Look at it again."
            ));
        }
    }

    pub fn on_outcome(&mut self, outcome: anyhow::Result<Outcome>) {
        self.actions_under_way = self.actions_under_way.saturating_sub(1);
        self.awaits_scan = true;
        self.notice.clear();
        let Outcome { mut notes, failures } = match outcome {
            Ok(outcome) => outcome,
            Err(error) if error.is::<NoLongerApplies>() => {
                let offer = "Pass over it, so that the next u reaches the action before?";
                let text = vec![Line::plain(format!("{error:#}.")), Line::new(offer, look::STRONG)];
                let on_yes = Request::Undo(Undo { in_this_project: true, skip: true });
                return self.open_dialog("Undo", text, on_yes);
            }
            Err(error) => Outcome { notes: Vec::new(), failures: vec![format!("{error:#}")] },
        };
        let afterword = self.afterword.take();
        if failures.is_empty() {
            self.can_undo = true;
            notes.extend(afterword);
        } else if let Some(queue) = &mut self.queue {
            queue.rewind_when_settled();
        }
        for failure in failures.iter().take(20) {
            self.tell(failure, look::DANGER);
        }
        if !notes.is_empty() {
            self.say(notes[..notes.len().min(20)].join(" "));
        }
    }

    /// An open question and any waiting keys were meant for what was on screen. Those keys would
    /// also clear the warning before it is drawn.
    fn interrupt(&mut self, warning: &str) {
        if matches!(self.mode, Mode::Ask(_)) {
            self.mode = Mode::Browse;
        }
        if !self.inputs.is_empty() {
            self.ignore_waiting_keys(OVERTAKEN);
        }
        self.warn(warning);
    }
}
