//! Turning a key into an action: on which skills, with which digest, and whether to ask first.

use super::app::{App, Mode, Question, Request};
use super::keymap::{self, KeyCommand};
use super::seen::State;
use crate::actions::{Action, Target, Undo, author_warning};
use crate::model::{Severity, Trust};
use crate::pages::{Reading, Tab, marker};
use crate::resolver::Item;
use crate::text::{Line, count, excerpt, look, some_of};
use crossterm::event::{KeyCode, KeyEvent};
use std::sync::Arc;

fn high_findings(item: &Item) -> impl Iterator<Item = Line> {
    let high = item.findings().iter().filter(|finding| finding.severity == Severity::High);
    high.map(|finding| {
        marker(Severity::High)
            .with(format!("{}:{} ", finding.file, finding.line), look::FAINT)
            .with(&finding.message, look::PLAIN)
    })
}

impl App {
    pub(super) fn decide(&mut self, command: KeyCommand) {
        if self.shows_prompt {
            return self.tell("No skill is on screen; esc goes back to it.", look::PLAIN);
        }
        self.afterword = None;
        if self.is_on_the_overview() && self.list.marked.is_empty() {
            return self
                .tell("This is the overview. r shows the items, to decide on each.", look::PLAIN);
        }
        let items = self.list.catalog.iter().flat_map(|catalog| &catalog.items);
        let marked = items.filter(|item| self.list.marked.contains_key(&item.found.id));
        let is_bulk = !self.list.marked.is_empty() || self.list.found().is_none();
        let is_selected = |reading: &&Arc<Reading>| {
            self.list.found().is_some_and(|found| found.id == reading.item.found.id)
        };
        let mut targets: Vec<Target> = match self.reading().filter(is_selected) {
            _ if !self.list.marked.is_empty() => marked.map(Target::of).collect(),
            Some(reading) if command != KeyCommand::Toggle => vec![Target::of(&reading.item)],
            _ => self.list.pointed_at().into_iter().map(Target::of).collect(),
        };
        targets.retain(|target| target.item.found.subject.is_some());
        // For several items, the question that follows is what the user decides on.
        if !self.is_deliberate(if is_bulk { Some(self.key.at) } else { self.reader.seen.since }) {
            return;
        }
        let action = match command {
            _ if targets.is_empty() => {
                return self.tell("There is no file here to decide on.", look::PLAIN);
            }
            KeyCommand::Reject => Action::Reject,
            KeyCommand::Toggle if targets.iter().all(|target| Self::is_off(&target.item)) => {
                Action::Enable
            }
            KeyCommand::Toggle => Action::Disable,
            _ => Action::Approve,
        };
        match command {
            KeyCommand::ApproveAuthor if is_bulk => {
                self.tell("An author is approved from one of their skills.", look::PLAIN)
            }
            _ if is_bulk => self.ask_about_many(action, targets),
            _ if action != Action::Approve => self.hold(Request::Act(action, targets)),
            _ if !self.is_on_screen(&targets[0]) => {}
            KeyCommand::ApproveAuthor => self.ask_about_author(targets),
            _ => self.approve(targets),
        }
    }

    /// What gets approved is what was on screen.
    fn is_on_screen(&mut self, target: &Target) -> bool {
        if let Some(unreadable) = &target.item.found.unreadable {
            self.tell(format!("It cannot be approved: {}.", unreadable.cause), look::CAUTION);
            return false;
        }
        let refusal = match self.reader.seen.approve(target.digest.as_deref().unwrap_or_default()) {
            Ok(()) if self.reader.seen.has_reached_body || self.layout().has_room_to_read() => {
                return true;
            }
            Ok(()) => "Not approved: none of its text has been on this small screen. Scroll to it.",
            Err(State::Replaced) => {
                "Not approved: it changed while you were reading. Look at it again, then press a."
            }
            Err(State::OtherTab) => {
                self.show(Tab::Preview, None);
                "Not approved yet: its text was not on screen. This is it; press a to approve."
            }
            Err(_) => "Still checking: it cannot be approved until its text is on screen.",
        };
        self.tell(refusal, look::CAUTION);
        false
    }

    fn approve(&mut self, targets: Vec<Target>) {
        let item = targets[0].item.clone();
        let (name, high) = (excerpt(item.name()), item.report.count_of(Severity::High));
        self.afterword = self.unopened_scripts();
        // In the queue the text is already on screen, so the prompt would only ask twice.
        if let Some(author) = item.found.author()
            && item.found.is_pending()
            && self.queue.is_none()
        {
            let mut text = vec![Line::new(
                format!("Let {name}, a community skill by {}, load?", excerpt(author)),
                look::STRONG,
            )];
            text.extend(high_findings(&item).take(2));
            self.reader.scroll = 0;
            self.mode = Mode::Ask(Question {
                title: "First activation",
                text,
                on_yes: Request::Act(Action::Approve, targets),
                asked_at: self.now,
                is_first_activation: true,
            });
        } else if high > 0 {
            let mut text = vec![Line::new(
                format!("Approve {name} with {}?", count(high, "high finding")),
                look::STRONG,
            )];
            text.extend(high_findings(&item).take(4));
            self.ask("High finding", text, Request::Act(Action::Approve, targets));
        } else {
            self.hold(Request::Act(Action::Approve, targets));
        }
    }

    fn ask_about_author(&mut self, targets: Vec<Target>) {
        let Some(author) = targets[0].item.found.author().map(str::to_owned) else {
            return self.tell("Only a community skill has an author to approve.", look::PLAIN);
        };
        let mut text = vec![Line::new(
            format!("Approve this skill and its author, {}?", excerpt(&author)),
            look::STRONG,
        )];
        text.push(Line::plain(author_warning(&author)));
        text.extend(high_findings(&targets[0].item).take(2));
        self.ask("Author grant", text, Request::Act(Action::ApproveAuthor(author), targets));
    }

    fn ask_about_many(&mut self, action: Action, mut targets: Vec<Target>) {
        let mut text = Vec::new();
        if action == Action::Approve {
            let unreadable = targets.extract_if(.., |target| target.digest.is_none()).count();
            text.extend((unreadable > 0).then(|| {
                Line::new(
                    format!("Left out as unreadable: {}.", count(unreadable, "item")),
                    look::CAUTION,
                )
            }));
            let mut warn = |what: &str, applies: fn(&Item) -> bool| {
                let items = targets.iter().map(|target| &target.item).filter(|item| applies(item));
                let names: Vec<String> = items.map(|item| excerpt(item.name())).collect();
                text.extend(
                    (!names.is_empty()).then(|| {
                        Line::new(format!("{what} {}.", some_of(&names, 6)), look::DANGER)
                    }),
                );
            };
            warn("High findings in", |item| item.report.count_of(Severity::High) > 0);
            warn("This lifts your rejection of", |item| item.trust == Trust::Rejected);
            warn("This accepts the changes to", |item| item.trust == Trust::Changed);
        }
        if targets.is_empty() {
            return self.notice = text;
        }
        let names: Vec<String> = targets.iter().map(|target| excerpt(target.item.name())).collect();
        text.insert(
            0,
            Line::new(format!("{action:?} {}?", count(targets.len(), "item")), look::STRONG),
        );
        text.push(Line::new(some_of(&names, 8), look::FAINT));
        self.ask("Several items", text, Request::Act(action, targets));
    }

    pub(super) fn ask(&mut self, title: &'static str, text: Vec<Line>, on_yes: Request) {
        self.mode = Mode::Ask(Question {
            title,
            text,
            on_yes,
            asked_at: self.now,
            is_first_activation: false,
        });
    }

    pub(super) fn answer(&mut self, key: KeyEvent, command: Option<KeyCommand>) {
        let shows_text = self.first_activation().is_some();
        let is_yes = matches!(key.code, KeyCode::Char('y' | 'Y')) && keymap::is_bare(key);
        let is_no = matches!(key.code, KeyCode::Char('n' | 'N' | 'q') | KeyCode::Esc);
        let wants_author = shows_text && command == Some(KeyCommand::ApproveAuthor);
        let Mode::Ask(question) = &self.mode else { return };
        if shows_text
            && let Some(
                scrolling @ (KeyCommand::Step(_) | KeyCommand::Page(_) | KeyCommand::Edge(_)),
            ) = command
        {
            return self.run(scrolling);
        }
        let is_answered =
            is_no || wants_author || is_yes && self.is_deliberate(Some(question.asked_at));
        if is_answered && let Mode::Ask(question) = std::mem::replace(&mut self.mode, Mode::Browse)
        {
            if is_yes {
                self.hold(question.on_yes);
            } else if wants_author {
                self.ask_about_author(question.on_yes.targets().to_vec());
            }
        }
    }

    pub(super) fn undo(&mut self) {
        if self.is_deliberate(Some(self.key.at)) {
            self.hold(Request::Undo(Undo { in_this_project: true, skip: false }));
        }
    }
}
