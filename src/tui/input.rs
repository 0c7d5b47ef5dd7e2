//! Takes keys in order. One that decides waits until it is known to stand alone, and until what it
//! is about has been drawn. Nothing is shown as decided before that, so nothing is taken back.

use super::Ending;
use super::app::{App, Mode, Pane};
use super::keymap::{self, KeyCommand};
use super::message::{Input, Request};
use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind};
use std::time::{Duration, Instant};

/// How far a key may run ahead of the screen. Beyond that, it may be an impatient second try.
const MOST_LEAD: Duration = Duration::from_millis(500);

const LOCKED: &str = "What you typed was ignored. Press Tab first.";
const CROWDED: &str = "A key was ignored: it came with others, as in a paste or from a held key.";
const PASTED: &str = "The paste was ignored.";
const NOT_SHOWN: &str = "A key was ignored: what it would decide was not on screen yet.";
pub const OVERTAKEN: &str = "A key was ignored: the screen moved on before it could count.";

impl App {
    /// `at` is when the event was read, which may be well before it is handled.
    pub fn on_input(&mut self, event: Event, at: Instant) {
        let mut stands_alone = Some(false);
        match &event {
            Event::Key(key) if key.kind == KeyEventKind::Release => return,
            Event::Key(key) if keymap::is_interrupt(*key) => {
                return self.requests.push(Request::Exit(Ending::Quit));
            }
            Event::Key(_) | Event::Paste(_) if self.is_typing => self.judge_the_last_key(false),
            Event::Key(_) | Event::Paste(_) => (self.is_typing, stands_alone) = (true, None),
            // A click must not move the selection from under a key that waits.
            Event::Mouse(_) => {}
            _ => return self.on_event(event),
        }
        self.inputs.push_back(Input { event, at, stands_alone });
        self.take_inputs();
    }

    pub fn on_pause(&mut self) {
        self.is_typing = false;
        self.judge_the_last_key(true);
        self.take_inputs();
        if self.is_leaving {
            self.leave();
        }
    }

    /// Returns whether a key was waiting for this frame, so that another is due.
    pub fn on_drawn(&mut self) -> bool {
        let waiting = self.inputs.len();
        self.is_drawn = true;
        self.take_inputs();
        self.inputs.len() < waiting
    }

    fn judge_the_last_key(&mut self, stands_alone: bool) {
        for input in &mut self.inputs {
            input.stands_alone.get_or_insert(stands_alone);
        }
    }

    pub fn take_inputs(&mut self) {
        while !self.is_leaving
            && self.inputs.front().is_some_and(|input| !self.must_wait(input))
            && let Some(input) = self.inputs.pop_front()
        {
            self.take(input);
            self.is_drawn = false;
        }
    }

    fn take(&mut self, Input { event, at, stands_alone }: Input) {
        use KeyCode::{Down, Esc, Left, Right, Tab, Up};
        let is_crowded = stands_alone == Some(false);
        if !is_crowded {
            self.refusal = None;
        }
        self.is_touched = true;
        let is_shut = self.is_locked || self.is_at_closed_gate();
        let Event::Key(key) = event else {
            match event {
                Event::Paste(_) if !matches!(self.mode, Mode::Filter) => {
                    self.refusal = Some(PASTED)
                }
                _ if is_shut => {}
                _ => self.on_event(event),
            }
            return;
        };
        let is_too_early = self.shown_since(key).is_some_and(|since| since > at + MOST_LEAD);
        match key.code {
            _ if self.decides(key) && is_crowded => self.refusal = Some(CROWDED),
            Tab if self.is_locked => self.is_locked = false,
            Up | Down | Left | Right | Esc => self.on_event(event),
            _ if self.is_locked => self.refusal = Some(LOCKED),
            _ if is_shut && key.code != KeyCode::Char('q') => self.refusal = Some(NOT_SHOWN),
            _ if is_too_early => self.ignore_waiting_keys(NOT_SHOWN),
            _ => self.on_event(event),
        }
    }

    /// Each was pressed for what the one before would lead to, so they go together.
    pub(super) fn ignore_waiting_keys(&mut self, why: &'static str) {
        self.inputs.clear();
        self.refusal = Some(why);
    }

    pub(super) fn has_a_key_for_the_selection(&self) -> bool {
        let mut keys = self.inputs.iter().filter_map(|input| input.event.as_key_event());
        keys.any(|key| self.decides_on_the_selection(key))
    }

    /// Whether the key counts only if it stands alone.
    fn decides(&self, key: KeyEvent) -> bool {
        use KeyCommand::{AcceptRest, Edit, Follow, StartOnce, Undo};
        match self.mode {
            _ if self.is_locked => key.code == KeyCode::Tab,
            Mode::Ask(_) => keymap::is_yes(key),
            Mode::Browse => {
                matches!(
                    keymap::command_for(key),
                    Some(AcceptRest | Edit | Follow | StartOnce | Undo)
                ) || self.decides_on_the_selection(key)
            }
            _ => false,
        }
    }

    fn decides_on_the_selection(&self, key: KeyEvent) -> bool {
        match keymap::command_for(key) {
            _ if self.is_locked || !matches!(self.mode, Mode::Browse) => false,
            Some(KeyCommand::Approve | KeyCommand::ApproveAuthor | KeyCommand::Reject) => true,
            Some(KeyCommand::Toggle) => self.pane_for_keys() == Pane::List,
            _ => false,
        }
    }

    /// Since when the question or the item that this key decides on has been on screen.
    fn shown_since(&self, key: KeyEvent) -> Option<Instant> {
        match &self.mode {
            Mode::Ask(question) if keymap::is_yes(key) => Some(question.asked_at),
            _ => self.reader.seen.since.filter(|_| self.decides_on_the_selection(key)),
        }
    }

    fn must_wait(&self, input: &Input) -> bool {
        let Event::Key(key) = input.event else { return false };
        match input.stands_alone {
            None if self.decides(key) => return true,
            Some(false) if self.decides(key) => return false,
            _ => {}
        }
        match self.mode {
            _ if self.is_locked || self.is_at_closed_gate() => return false,
            Mode::Browse => {}
            _ => return self.decides(key) && !self.is_drawn,
        }
        if self.decides_on_the_selection(key) && !(self.page_is_current() && self.is_drawn) {
            return true;
        }
        let list_is_behind = self.queue.is_none() && !self.is_settled();
        match keymap::command_for(key) {
            Some(
                KeyCommand::AcceptRest
                | KeyCommand::Follow
                | KeyCommand::Mark
                | KeyCommand::MarkAll,
            ) => !self.is_settled(),
            Some(KeyCommand::Review | KeyCommand::Toggle | KeyCommand::Sort) => list_is_behind,
            Some(KeyCommand::Approve | KeyCommand::ApproveAuthor | KeyCommand::Reject) => {
                list_is_behind && !self.page_is_enough_to_decide()
            }
            Some(KeyCommand::Jump(_) | KeyCommand::Open | KeyCommand::NextFile(_)) => {
                !self.page_is_current()
            }
            Some(KeyCommand::Edge(1)) if self.pane == Pane::Reader => !self.page_is_whole(),
            _ => self.generation == 0,
        }
    }

    /// One item can be decided on while the list is behind only on the others.
    fn page_is_enough_to_decide(&self) -> bool {
        let is_about_others = self.list.catalog.is_none() || !self.just_decided.is_empty();
        is_about_others
            && self.list.marked.is_empty()
            && self.list.found().is_some_and(|found| !self.just_decided.contains(&found.id))
    }

    /// The rest of a paste must not reach the shell, so leaving waits for a pause.
    pub(super) fn leave(&mut self) {
        self.is_leaving = true;
        if !self.is_typing {
            self.requests.push(Request::Exit(Ending::Quit));
        }
    }
}
