//! Moving within one item: to a finding or a hunk, to a word, and from file to file.

use super::app::{App, Mode, Pane, Search};
use super::keymap;
use crate::content::EntryKind;
use crate::model::Finding;
use crate::pages::{Tab, marker};
use crate::text::{count, look};
use crossterm::event::{KeyCode, KeyEvent};

/// One of `all` positions, of which the first follows the last.
fn step_around(from: usize, by: isize, all: usize) -> usize {
    (from as isize + by).rem_euclid(all as isize) as usize
}

impl App {
    pub(super) fn jump(&mut self, by: isize) {
        if !self.reader.search.matches.is_empty() {
            return self.step_to_match(by);
        }
        let Some((reading, page)) = self.reading().cloned().zip(self.page()) else { return };
        let (hunks, main) = (page.hunks.clone(), reading.main_name());
        let mut findings = Vec::from_iter(reading.item.findings());
        findings.sort_by_key(|finding| (finding.file != main, &finding.file, finding.line));
        let stops = if hunks.is_empty() { findings.len() } else { hunks.len() };
        if stops == 0 {
            return self
                .say("No findings here. That is no verdict: harmful plain prose is not detected.");
        }
        let (from, by) = self.reader.stop.map_or((0, by.min(0)), |stop| (stop, by));
        let stop = step_around(from, by, stops);
        self.reader.stop = Some(stop);
        self.reader.seen.user_looked();
        if let Some(&row) = hunks.get(stop) {
            self.reader.scroll = row;
            return;
        }
        let Finding { rule, severity, file, line, message } = findings[stop];
        let is_main = *file == main;
        if is_main || reading.item.entries().iter().any(|entry| entry.path == *file) {
            let stays_in_preview = is_main && self.current_tab() == Tab::Preview;
            let tab = if stays_in_preview { Tab::Preview } else { Tab::Source };
            self.show(tab, (!is_main).then(|| file.clone()));
            self.reader.jump_to = Some(*line);
            self.finish_jump();
        }
        let place = format!("{}/{stops} {rule} {file}:{line} ", stop + 1);
        self.notice.push(marker(*severity).with(place, look::FAINT).with(message, look::PLAIN));
    }

    pub fn finish_jump(&mut self) {
        if !self.page_is_whole() {
            return;
        }
        if let Some(place) = self.reader.returns_to.take() {
            (self.reader.scroll, self.reader.file_cursor) = place;
        }
        if let Some(line) = self.reader.jump_to.take() {
            self.reader.scroll =
                self.page().and_then(|page| page.row_of(line)).unwrap_or(0).saturating_sub(2);
        }
    }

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
        if !search.matches.is_empty() {
            self.step_to_match(0);
        } else {
            let text = std::mem::take(&mut search.text);
            self.say(format!("No match for {text} in this item's files."));
        }
    }

    fn step_to_match(&mut self, by: isize) {
        let search = &mut self.reader.search;
        search.at = step_around(search.at, by, search.matches.len());
        let (file, line) = search.matches[search.at].clone();
        let place = format!("Match {} of {}: {file}:{line}", search.at + 1, search.matches.len());
        self.open_file(file, line);
        self.say(place);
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
        let entries = reading.item.entries().iter().filter(|entry| entry.kind == EntryKind::File);
        let files: Vec<&String> = entries.map(|entry| &entry.path).collect();
        let at = files.iter().position(|file| Some(*file) == self.reader.supporting.as_ref());
        match step_around(at.map_or(0, |at| at + 1), by, files.len() + 1) {
            0 => self.show(if reading.item.has_changed() { Tab::Diff } else { Tab::Preview }, None),
            next => self.open_file(files[next - 1].clone(), 0),
        }
    }

    pub fn was_opened(&self, file: &str) -> bool {
        let entries = self.reading().into_iter().flat_map(|reading| reading.item.entries());
        let mut hashes = entries.filter(|it| it.path == file).filter_map(|it| it.sha256.as_ref());
        hashes.any(|hash| self.opened.contains(hash))
    }

    /// A diff shows what changed in every script, so it leaves none unseen.
    pub(super) fn unopened_scripts(&self) -> Option<String> {
        let reading = self.reading().filter(|reading| !reading.item.has_changed())?;
        let is_unseen = |script: &&String| {
            !self.was_opened(script) && !reading.approved_with.contains_key(*script)
        };
        let unopened = reading.item.report.scripts.iter().filter(is_unseen).count();
        let were = if unopened == 1 { "was" } else { "were" };
        (unopened > 0).then(|| format!("{} {were} not opened.", count(unopened, "script")))
    }
}
