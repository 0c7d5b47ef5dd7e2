//! Takes keys in order, and holds a decision back until it is known to be deliberate.

use super::app::{App, Mode, Pane};
use super::keymap::{self, KeyCommand};
use super::message::Request;
use super::pace::{Input, KeyTiming};
use super::{Ending, Purpose};
use crate::actions::name_targets;
use crate::text::look;
use crossterm::event::{Event, KeyCode, KeyEventKind};
use std::time::Instant;

const TOO_FAST: &str =
    "Nothing was decided: those keys came too close together. Pause, then press one alone.";
const TOO_EARLY: &str = "What you typed before this screen appeared was ignored.";
const NOT_SHOWN: &str = "Nothing was decided: it was not on screen yet when you pressed the key.";

impl App {
    /// `at` is when the event was read, which may be well before it is handled.
    pub fn on_input(&mut self, event: Event, at: Instant) {
        let code = match &event {
            Event::Key(key) if key.kind == KeyEventKind::Release => return,
            Event::Key(key) if keymap::is_interrupt(*key) => {
                return self.requests.push(Request::Exit(Ending::Quit));
            }
            Event::Key(key) => key.code,
            Event::Paste(_) => KeyCode::Null,
            _ => return self.on_event(event),
        };
        let is_too_fast = self.pace.is_too_fast(code, at);
        self.inputs.push_back(if is_too_fast { Input::WithdrawHeld } else { Input::ConfirmHeld });
        self.inputs.push_back(Input::Event(event, KeyTiming { at, is_too_fast }));
        self.take_inputs();
    }

    /// No key has come for a while, and none is being read, so the terminal can be handed over.
    pub fn on_quiet(&mut self) {
        self.pace.fall_quiet();
        if self.is_leaving {
            self.requests.push(Request::Exit(Ending::Quit));
        } else if self.inputs.is_empty() {
            self.confirm_held();
        } else {
            self.inputs.push_back(Input::ConfirmHeld);
        }
    }

    /// Handles the inputs that need not wait for a worker, as if they were typed just now.
    pub fn take_inputs(&mut self) {
        while !self.is_leaving && self.inputs.front().is_some_and(|input| !self.must_wait(input)) {
            // The keyboard is being read, so an editor or an agent would lose keys to us.
            let needs_the_keyboard = matches!(self.held, Some(Request::Edit(_) | Request::Exit(_)));
            match self.inputs.pop_front() {
                Some(Input::Event(event, timing)) => self.take_key(event, timing),
                Some(Input::ConfirmHeld) if !needs_the_keyboard => self.confirm_held(),
                _ => self.withdraw_held(),
            }
        }
    }

    fn take_key(&mut self, event: Event, timing: KeyTiming) {
        self.key = timing;
        if !timing.is_too_fast {
            self.refusal = None;
        }
        let command = event.as_key_event().and_then(keymap::command_for);
        let leaves =
            matches!(command, Some(KeyCommand::Quit | KeyCommand::Back | KeyCommand::Suspend));
        self.is_touched = true;
        if self.is_at_closed_gate() && !leaves {
            self.refusal = Some(TOO_EARLY);
        } else {
            self.on_event(event);
        }
    }

    fn must_wait(&self, input: &Input) -> bool {
        let Input::Event(Event::Key(key), _) = input else { return false };
        if !matches!(self.mode, Mode::Browse) || self.is_at_closed_gate() {
            return false;
        }
        let list_is_behind = self.queue.is_none() && !self.is_settled();
        match keymap::command_for(*key) {
            Some(KeyCommand::AcceptRest) => !self.is_settled(),
            Some(KeyCommand::Review | KeyCommand::Toggle) => list_is_behind,
            Some(KeyCommand::Mark | KeyCommand::MarkAll) => list_is_behind,
            // One item can be decided on from its own page, before the rest are read.
            Some(KeyCommand::Approve | KeyCommand::ApproveAuthor | KeyCommand::Reject) => {
                list_is_behind && (self.list.catalog.is_some() || self.list.found().is_none())
            }
            Some(KeyCommand::Jump(_) | KeyCommand::Open | KeyCommand::NextFile(_)) => {
                !self.page_is_current()
            }
            Some(KeyCommand::Edge(1)) if self.pane == Pane::Reader => !self.page_is_whole(),
            _ => self.generation == 0,
        }
    }

    /// Whether the key at hand may decide on what has been on screen since `shown_at`.
    /// If not, the user is told why.
    pub(super) fn is_deliberate(&mut self, shown_at: Option<Instant>) -> bool {
        let refusal = match shown_at {
            _ if self.key.is_too_fast => TOO_FAST,
            Some(shown_at) if self.key.at >= shown_at => return true,
            _ => NOT_SHOWN,
        };
        self.refusal = Some(refusal);
        false
    }

    /// The same for a key that needs nothing to have been on screen.
    pub(super) fn key_stands_alone(&mut self) -> bool {
        self.is_deliberate(Some(self.key.at))
    }

    /// The screen moves on at once, and the request follows when the key is confirmed.
    pub(super) fn hold(&mut self, request: Request) {
        let doing = match &request {
            Request::Act(action, all) => &format!("{} {}", action.in_progress(), name_targets(all)),
            Request::Undo(_) => "Undoing",
            Request::Exit(_) => "Starting",
            _ => "Opening the editor",
        };
        self.tell(format!("{doing}…"), look::FAINT);
        if let Some(queue) = &mut self.queue {
            queue.set_aside(request.targets());
        }
        self.held = Some(request);
        self.follow_queue();
    }

    fn confirm_held(&mut self) {
        let Some(request) = self.held.take() else { return };
        match (&request, &mut self.queue) {
            (Request::Edit(_), _) => {
                self.notice.clear();
                self.reader.seen.editor_opened();
            }
            (Request::Undo(_), Some(queue)) => queue.rewind_when_settled(),
            _ => self.list.marked.clear(),
        }
        self.actions_under_way +=
            usize::from(matches!(request, Request::Act(..) | Request::Undo(_)));
        self.requests.push(request);
    }

    fn withdraw_held(&mut self) {
        let Some(request) = self.held.take() else { return };
        self.notice.clear();
        self.refusal = Some(TOO_FAST);
        if let Some(queue) = &mut self.queue {
            queue.bring_back(request.targets());
        }
        self.follow_queue();
    }

    /// The rest of a sentence must not reach the shell, so leaving waits for it to end.
    pub(super) fn leave(&mut self) {
        let may_be_typing = self.purpose == Purpose::Gate || self.key.is_too_fast;
        if may_be_typing && self.pace.is_typing() {
            self.is_leaving = true;
        } else {
            self.requests.push(Request::Exit(Ending::Quit));
        }
    }
}
