//! Walks the user through the review queue.

use super::app::{App, Pane, Reader, Request};
use super::queue::Queue;
use super::{Ending, Purpose};
use crate::pages::Tab;
use crate::resolver::Skill;
use crate::text::{count, look};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

impl App {
    pub(super) fn start_queue(&mut self) {
        if !self.is_settled() {
            return self.tell(
                "Still checking; the queue starts once every skill has been read.",
                look::CAUTION,
            );
        }
        self.list.marked.clear();
        self.queue = Some(Queue::default());
        self.follow_queue();
    }

    pub(super) fn skip(&mut self) {
        let is_settled = self.is_settled();
        let Some(queue) = self.queue.as_mut().filter(|_| is_settled) else { return };
        queue.skipped.extend(queue.items.get(queue.at).map(|(file, _)| file.clone()));
        self.follow_queue();
    }

    /// Moves on to the first skill that is still due, or ends the queue.
    pub(super) fn follow_queue(&mut self) {
        let catalog = self.catalog().clone();
        let Some(queue) = &mut self.queue else { return };
        queue.extend(&catalog);
        let due: HashMap<&Path, _> = catalog
            .skills
            .iter()
            .filter(|skill| skill.needs_review())
            .map(|skill| (skill.file(), skill))
            .collect();
        let is_due = |(file, _): &(PathBuf, usize)| {
            due.contains_key(&**file) && !queue.skipped.contains(file)
        };
        queue.at += queue.items[queue.at..].iter().take_while(|item| !is_due(item)).count();
        if let Some(skill) = queue.items.get(queue.at).map(|(file, _)| due[&**file]) {
            if self.list.skill().map(|current| current.file()) != Some(skill.file())
                || self.pane == Pane::List
            {
                self.list.reveal(skill);
                (self.reader, self.tab, self.shows_prompt) =
                    (Reader::default(), Tab::Preview, false);
            }
            return self.pane = Pane::Reader;
        }
        let (was_empty, skipped) = (
            queue.items.is_empty(),
            catalog.skills().filter(|skill| Skill::needs_review(skill)).count(),
        );
        (self.queue, self.pane) = (None, Pane::List);
        match (self.purpose, skipped) {
            (Purpose::Gate, 0) => self.requests.push(Request::Exit(Ending::Cleared)),
            (Purpose::Gate, _) => self.requests.push(Request::Exit(Ending::Quit)),
            (_, 0) if was_empty => self.tell("Nothing needs review.", look::PLAIN),
            (_, 0) => self.tell("Review done: nothing is left.", look::GOOD),
            _ => self.tell(
                format!("Review done, with {} skipped.", count(skipped, "skill")),
                look::CAUTION,
            ),
        }
    }
}
