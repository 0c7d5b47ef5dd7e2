//! Moving within one item: to a word, and from file to file.

use super::app::{App, Mode, Pane};
use super::keymap;
use super::matches::Search;
use crate::pages::Tab;
use crate::text::{count, look};
use crossterm::event::{KeyCode, KeyEvent};

impl App {
    pub(super) fn type_search(&mut self, key: KeyEvent) {
        let search = &mut self.reader.search;
        match key.code {
            KeyCode::Char(character) if keymap::is_bare(key) => search.text.push(character),
            KeyCode::Backspace => _ = search.text.pop(),
            KeyCode::Enter => {
                (search.is_awaited, self.mode) = (!search.text.is_empty(), Mode::Browse)
            }
            KeyCode::Esc => (*search, self.mode) = (Search::default(), Mode::Browse),
            _ => {}
        }
    }

    pub(super) fn on_matches(&mut self, matches: Vec<(String, usize)>) {
        let search = &mut self.reader.search;
        (search.is_awaited, search.matches) = (false, matches);
        if search.has_matches() {
            self.step_to_match(0);
        } else {
            let text = std::mem::take(&mut search.text);
            self.tell(format!("No match for {text} in this item's files."), look::PLAIN);
        }
    }

    pub(super) fn step_to_match(&mut self, by: isize) {
        let search = &mut self.reader.search;
        search.at = (search.at as isize + by).rem_euclid(search.matches.len() as isize) as usize;
        let (file, line) = search.matches[search.at].clone();
        let place = format!("Match {} of {}: {file}:{line}", search.at + 1, search.matches.len());
        self.open_file(file, line);
        self.tell(place, look::PLAIN);
        self.finish_jump();
    }

    pub(super) fn open_file(&mut self, file: String, line: usize) {
        if self.reader.supporting.is_none() {
            self.reader.came_from =
                Some((self.current_tab(), self.reader.scroll, self.reader.file_cursor));
        }
        self.show(Tab::Source, Some(file));
        (self.reader.jump_to, self.pane) = (Some(line).filter(|line| *line > 1), Pane::Reader);
    }

    /// The item's first page stands for its main file, and comes before the first of the others.
    pub(super) fn step_to_file(&mut self, by: isize) {
        let Some(reading) = self.reading().cloned() else { return };
        let others = reading
            .item
            .entries()
            .iter()
            .filter(|entry| entry.kind == crate::content::EntryKind::File);
        let files: Vec<&String> = others.map(|entry| &entry.path).collect();
        let at = files
            .iter()
            .position(|file| Some(*file) == self.reader.supporting.as_ref())
            .map_or(0, |at| at + 1);
        match (at as isize + by).rem_euclid(files.len() as isize + 1) as usize {
            0 => self.show(if reading.item.has_changed() { Tab::Diff } else { Tab::Preview }, None),
            next => self.open_file(files[next - 1].clone(), 0),
        }
    }

    pub fn was_opened(&self, file: &str) -> bool {
        let mut entries = self.reading().into_iter().flat_map(|reading| reading.item.entries());
        entries.any(|entry| {
            entry.path == file
                && entry.sha256.as_ref().is_some_and(|hash| self.opened.contains(hash))
        })
    }

    /// A diff shows what changed in every script, so it leaves none unseen.
    pub(super) fn unopened_scripts(&self) -> Option<String> {
        let item =
            self.reading().map(|reading| &reading.item).filter(|item| !item.has_changed())?;
        let unopened = item.report.scripts.iter().filter(|script| !self.was_opened(script)).count();
        (unopened > 0).then(|| {
            format!(
                "{} {} not opened.",
                count(unopened, "script"),
                if unopened == 1 { "was" } else { "were" }
            )
        })
    }
}
