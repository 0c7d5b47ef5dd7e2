//! Turning a key into an action: on which skills, with which digest, and whether to ask first.

use super::app::{App, Mode, Question};
use super::keymap::{self, KeyCommand};
use super::message::Request;
use super::seen::State;
use super::{Ending, Purpose};
use crate::actions::{Action, Target, author_warning, name_targets};
use crate::model::{Finding, Severity, Status, Trust};
use crate::pages::{Tab, marker};
use crate::resolver::Item;
use crate::text::{Line, count, excerpt, look, some_of};
use crossterm::event::{KeyCode, KeyEvent};
use std::sync::Arc;

/// Whether Space would enable it.
pub fn is_off(item: &Item) -> bool {
    item.found.status() == Status::Disabled
}

fn high_findings(item: &Item) -> impl Iterator<Item = Line> {
    let high = item.findings().iter().filter(|finding| finding.severity == Severity::High);
    high.map(|Finding { severity, file, line, message, .. }| {
        marker(*severity).with(format!("{file}:{line} "), look::FAINT).with(message, look::PLAIN)
    })
}

fn names<'a>(targets: impl IntoIterator<Item = &'a Target>, most: usize) -> String {
    some_of(&Vec::from_iter(targets.into_iter().map(|target| excerpt(target.item.name()))), most)
}

/// What approving all of these would do that is easy to miss.
fn warnings(targets: &[Target]) -> Vec<Line> {
    let mut lines = Vec::new();
    let mut warn = |what: &str, applies: fn(&Item) -> bool| {
        let those = Vec::from_iter(targets.iter().filter(|target| applies(&target.item)));
        if !those.is_empty() {
            lines.push(Line::new(format!("{what} {}.", names(those, 6)), look::DANGER));
        }
    };
    warn("High findings in", |item| item.report.count_of(Severity::High) > 0);
    warn("This lifts your rejection of", |item| item.trust == Trust::Rejected);
    warn("This accepts the changes to", |item| item.trust == Trust::Changed);
    lines
}

impl App {
    pub(super) fn decide(&mut self, command: KeyCommand) {
        if self.shows_prompt {
            return self.say("No item is on screen; esc goes back to it.");
        }
        self.afterword = None;
        if command == KeyCommand::Reject && self.is_on_a_part() {
            let targets = self.pointed_parts();
            self.reader.has_pointed = false;
            return self.carry_out(Request::Act(Action::Reject, targets));
        }
        if self.is_on_the_overview() && self.list.marked.is_empty() {
            return self.say("Here x refuses one hook, server, rule or variable. r shows the items, to decide on each.");
        }
        let is_bulk = !self.list.marked.is_empty() || self.list.found().is_none();
        if self.queue.is_some()
            && self.list.found().is_some_and(|it| self.just_decided.contains(&it.id))
        {
            return self.warn("That key was ignored: the last item is decided already.");
        }
        let targets = self.targets_of(command);
        let action = match command {
            _ if targets.is_empty() => return self.say("There is no file here to decide on."),
            KeyCommand::Reject => Action::Reject,
            KeyCommand::Toggle if targets.iter().all(|it| is_off(&it.item)) => Action::Enable,
            KeyCommand::Toggle => Action::Disable,
            _ => Action::Approve,
        };
        match command {
            KeyCommand::ApproveAuthor if is_bulk => {
                self.say("An author is approved from one of their skills.")
            }
            _ if is_bulk => self.ask_about_many(action, targets),
            _ if action != Action::Approve => self.carry_out(Request::Act(action, targets)),
            _ if !self.is_on_screen(&targets[0]) => {}
            KeyCommand::ApproveAuthor => self.ask_about_author(targets),
            _ => self.approve(targets),
        }
    }

    /// The marked items, else the one on screen as it was read for its page, else the row's.
    fn targets_of(&self, command: KeyCommand) -> Vec<Target> {
        let (list, selected) = (&self.list, self.list.found().map(|found| &found.id));
        let marked = list.all().iter().filter(|item| list.marked.contains_key(&item.found.id));
        let items = match self.reading().filter(|it| Some(&it.item.found.id) == selected) {
            _ if !list.marked.is_empty() => marked.collect(),
            Some(reading) if command != KeyCommand::Toggle => vec![&reading.item],
            _ => list.pointed_at(),
        };
        items.into_iter().filter(|item| item.found.subject.is_some()).map(Target::of).collect()
    }

    /// What gets approved is what was on screen.
    fn is_on_screen(&mut self, target: &Target) -> bool {
        if let Some(unreadable) = &target.item.found.unreadable {
            self.warn(format!("It cannot be approved: {}.", unreadable.cause));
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
        self.warn(refusal);
        false
    }

    /// The other items that approving this one settles.
    pub fn settled_with(&self, item: &Arc<Item>) -> Vec<&Arc<Item>> {
        self.list.catalog.as_ref().map(|catalog| catalog.settled_with(item)).unwrap_or_default()
    }

    fn approve(&mut self, mut targets: Vec<Target>) {
        targets.extend(self.settled_with(&targets[0].item).into_iter().map(Target::of));
        let (item, on_yes) = (targets[0].item.clone(), Request::Act(Action::Approve, targets));
        let (name, high) = (excerpt(item.name()), item.report.count_of(Severity::High));
        self.afterword = self.unopened_scripts();
        // In the queue the text is already on screen, so the prompt would only ask twice.
        let is_first_activation = item.found.is_pending() && self.queue.is_none();
        if let Some(author) = item.found.author().filter(|_| is_first_activation) {
            let question = format!("Let {name}, a community skill by {}, load?", excerpt(author));
            self.reader.scroll = 0;
            self.ask("First activation", question, high_findings(&item).take(2).collect(), on_yes);
            if let Mode::Ask(question) = &mut self.mode {
                question.is_first_activation = true;
            }
        } else if high > 0 {
            let question = format!("Approve {name} with {}?", count(high, "high finding"));
            self.ask("High finding", question, high_findings(&item).take(4).collect(), on_yes);
        } else {
            self.carry_out(on_yes);
        }
    }

    fn ask_about_author(&mut self, targets: Vec<Target>) {
        let Some(author) = targets[0].item.found.author().map(str::to_owned) else {
            return self.say("Only a community skill has an author to approve.");
        };
        let question = format!("Approve this skill and its author, {}?", excerpt(&author));
        let mut details = vec![Line::plain(author_warning(&author))];
        details.extend(high_findings(&targets[0].item).take(2));
        let on_yes = Request::Act(Action::ApproveAuthor(author), targets);
        self.ask("Author grant", question, details, on_yes);
    }

    fn ask_about_many(&mut self, action: Action, mut targets: Vec<Target>) {
        let mut details = Vec::new();
        if action == Action::Approve {
            let unreadable = targets.extract_if(.., |target| target.digest.is_none()).count();
            if unreadable > 0 {
                let text = format!("Left out as unreadable: {}.", count(unreadable, "item"));
                details.push(Line::new(text, look::CAUTION));
            }
            details.extend(warnings(&targets));
        }
        if targets.is_empty() {
            return self.notice = details;
        }
        let question = format!("{action:?} {}?", count(targets.len(), "item"));
        details.push(Line::new(names(&targets, 8), look::FAINT));
        self.ask("Several items", question, details, Request::Act(action, targets));
    }

    pub(super) fn ask_to_accept_the_rest(&mut self) {
        let open = self.list.all().iter();
        let rest = Vec::from_iter(open.filter(|it| it.can_be_accepted_unread()).map(Target::of));
        if rest.is_empty() {
            self.say("Nothing can be accepted unread: r reviews what is left.");
        } else {
            let items = count(rest.len(), "item");
            let question = format!("Accept {items} unread, for this repository?");
            let risk =
                "None of them runs or allows anything, but their words still steer the agent.";
            let details = vec![Line::plain(risk), Line::new(names(&rest, 8), look::FAINT)];
            self.ask("Accept unread", question, details, Request::Act(Action::AcceptUnread, rest));
        }
    }

    pub(super) fn ask_to_start_once(&mut self) {
        if self.purpose != Purpose::Gate {
            self.say("o starts the agent in `skillvet run`.");
        } else {
            let items = count(self.totals.to_review, "item");
            let question = format!("Start the agent with {items} not reviewed?");
            let risk =
                "All of it loads and runs. Nothing is decided, so you are asked again next time.";
            let on_yes = Request::Exit(Ending::StartOnce);
            self.ask("Start once", question, vec![Line::plain(risk)], on_yes);
        }
    }

    fn ask(&mut self, title: &'static str, question: String, details: Vec<Line>, on_yes: Request) {
        let text = [vec![Line::new(question, look::STRONG)], details].concat();
        self.open_dialog(title, text, on_yes);
    }

    pub(super) fn open_dialog(&mut self, title: &'static str, text: Vec<Line>, on_yes: Request) {
        let (asked_at, is_first_activation) = (self.now, false);
        self.mode = Mode::Ask(Question { title, text, on_yes, asked_at, is_first_activation });
    }

    pub(super) fn answer(&mut self, key: KeyEvent, command: Option<KeyCommand>) {
        let Mode::Ask(question) = &self.mode else { return };

        let is_no = matches!(key.code, KeyCode::Char('n' | 'N' | 'q') | KeyCode::Esc);
        match command.filter(|_| question.is_first_activation) {
            Some(scroll @ (KeyCommand::Step(_) | KeyCommand::Page(_) | KeyCommand::Edge(_))) => {
                self.run(scroll)
            }
            Some(KeyCommand::ApproveAuthor) => {
                let targets = question.on_yes.targets().to_vec();
                self.mode = Mode::Browse;
                self.ask_about_author(targets);
            }
            _ if is_no => self.mode = Mode::Browse,
            _ if keymap::is_yes(key) => {
                if let Mode::Ask(question) = std::mem::replace(&mut self.mode, Mode::Browse) {
                    self.carry_out(question.on_yes);
                }
            }
            _ => self.refusal = Some("That key was ignored: answer with y or n."),
        }
    }

    /// The screen moves on at once, while a worker acts.
    pub(super) fn carry_out(&mut self, request: Request) {
        match (&request, &mut self.queue) {
            (Request::Act(action, targets), _) => {
                self.tell(
                    format!("{} {}…", action.in_progress(), name_targets(targets)),
                    look::FAINT,
                );
                let whole = targets.iter().filter(|target| target.parts.is_empty());
                self.just_decided.extend(whole.map(|target| target.item.found.id.clone()));
                let skills = targets
                    .iter()
                    .filter(|_| *action == Action::Approve)
                    .flat_map(|it| &it.item.found.skills);
                self.just_decided.extend(skills.map(|skill| skill.id.clone()));
                self.list.marked.clear();
            }
            (Request::Undo(_), Some(queue)) => queue.rewind_when_settled(),
            _ => {}
        }
        self.actions_under_way += usize::from(request.is_an_action());
        self.requests.push(request);
        self.follow_queue();
    }
}
