//! Takes keys in order, and holds a decision back until it is known to be deliberate.

use super::app::Pane;
use super::app::{App, Input, KeyTiming, Mode, Request};
use super::keymap::{self, KeyCommand};
use super::{Ending, Purpose};
use crate::actions::name_targets;
use crate::text::look;
use crossterm::event::{Event, KeyCode, KeyEventKind};
use std::time::Instant;

const TOO_FAST: &str =
    "Nothing was decided: those keys came too close together. Pause, then press one alone.";
const TOO_EARLY: &str = "What you typed before this screen appeared was ignored.";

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
        let is_hurried = self.pace.is_hurried(code, at);
        self.inputs.push_back(if is_hurried { Input::Hurry } else { Input::Pause });
        self.inputs.push_back(Input::Event(event, KeyTiming { at, is_hurried }));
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
            self.inputs.push_back(Input::Pause);
        }
    }

    /// Handles the inputs that need not wait for a worker, as if they were typed just now.
    pub fn take_inputs(&mut self) {
        while !self.is_leaving && self.inputs.front().is_some_and(|input| !self.must_wait(input)) {
            match self.inputs.pop_front() {
                Some(Input::Event(event, timing)) => self.take_key(event, timing),
                // The keyboard is being read, so an editor would lose keys to us.
                Some(Input::Pause)
                    if !matches!(self.held, Some(Request::Edit(_) | Request::Exit(_))) =>
                {
                    self.confirm_held()
                }
                _ => self.withdraw_held(),
            }
        }
    }

    fn take_key(&mut self, event: Event, timing: KeyTiming) {
        self.key = timing;
        if !timing.is_hurried {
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
        match keymap::command_for(*key) {
            Some(KeyCommand::AcceptRest) => !self.is_settled(),
            Some(
                KeyCommand::Review | KeyCommand::Mark | KeyCommand::MarkAll | KeyCommand::Toggle,
            ) => self.queue.is_none() && !self.is_settled(),
            // One item can be decided on from its own page, before the rest are read.
            Some(KeyCommand::Approve | KeyCommand::ApproveAuthor | KeyCommand::Reject) => {
                let is_first_read = self.list.catalog.is_none() && self.list.found().is_some();
                self.queue.is_none() && !self.is_settled() && !is_first_read
            }
            Some(KeyCommand::Jump(_) | KeyCommand::Open | KeyCommand::NextFile(_)) => {
                !self.page_is_current()
            }
            Some(KeyCommand::Edge(1)) if self.pane == Pane::Reader => {
                !self.page_is_current() || self.page_is_cut_short()
            }
            _ => self.generation == 0,
        }
    }

    /// Whether the key at hand may decide on what has been on screen since `shown_at`.
    /// If not, the user is told why.
    pub(super) fn is_deliberate(&mut self, shown_at: Option<Instant>) -> bool {
        if self.key.is_hurried {
            self.refusal = Some(TOO_FAST);
        } else if shown_at.is_none_or(|shown_at| self.key.at < shown_at) {
            self.refusal =
                Some("Nothing was decided: it was not on screen yet when you pressed the key.");
        } else {
            return true;
        }
        false
    }

    /// The screen moves on at once, and the request follows when the key is confirmed.
    pub(super) fn hold(&mut self, request: Request) {
        match &request {
            Request::Act(action, targets) => {
                self.tell(
                    format!("{} {}…", action.in_progress(), name_targets(targets)),
                    look::FAINT,
                );
                if let Some(queue) = &mut self.queue {
                    queue.set_aside(targets.iter().map(|target| target.item.found.id.clone()));
                }
            }
            Request::Undo(_) => self.tell("Undoing…", look::FAINT),
            Request::Exit(_) => self.tell("Starting…", look::FAINT),
            _ => self.tell("Opening the editor…", look::FAINT),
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
        if let (Request::Act(_, targets), Some(queue)) = (&request, &mut self.queue) {
            for target in targets {
                queue.bring_back(&target.item.found.id);
            }
        }
        self.follow_queue();
    }

    /// The rest of a sentence must not reach the shell, so leaving waits for it to end.
    pub(super) fn leave(&mut self) {
        let may_be_typing = self.purpose == Purpose::Gate || self.key.is_hurried;
        if may_be_typing && self.pace.is_typing() {
            self.is_leaving = true;
        } else {
            self.requests.push(Request::Exit(Ending::Quit));
        }
    }
}
