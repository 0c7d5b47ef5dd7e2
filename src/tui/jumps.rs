//! Jumping from one finding or hunk to the next.

use super::app::App;
use crate::pages::Tab;
use crate::text::look;

impl App {
    pub(super) fn jump(&mut self, by: isize) {
        if self.reader.search.has_matches() {
            return self.step_to_match(by);
        }
        let Some((reading, page)) = self.reading().cloned().zip(self.page()) else { return };
        let hunks = page.hunks.clone();
        let mut findings: Vec<_> = reading.item.report.findings.iter().collect();
        findings.sort_by_key(|finding| {
            (finding.file != reading.main_name(), &finding.file, finding.line)
        });
        let count = if hunks.is_empty() { findings.len() } else { hunks.len() };
        if count == 0 {
            return self.tell(
                "No findings here. That is no verdict: harmful plain prose is not detected.",
                look::PLAIN,
            );
        }
        let start = self.reader.stop.map_or(by.min(0), |stop| stop as isize + by);
        let stop = start.rem_euclid(count as isize) as usize;
        self.reader.stop = Some(stop);
        self.reader.seen.user_looked();
        if let Some(&row) = hunks.get(stop) {
            self.reader.scroll = row;
            return;
        }
        let finding = findings[stop];
        let is_main = finding.file == reading.main_name();
        if is_main || reading.item.entries().iter().any(|entry| entry.path == finding.file) {
            let stays_in_preview = is_main && self.current_tab() == Tab::Preview;
            self.show(
                if stays_in_preview { Tab::Preview } else { Tab::Source },
                (!is_main).then(|| finding.file.clone()),
            );
            self.reader.jump_to = Some(finding.line);
            self.finish_jump();
        }
        let place =
            format!("{}/{count} {} {}:{} ", stop + 1, finding.rule, finding.file, finding.line);
        self.notice.push(
            crate::pages::marker(finding.severity)
                .with(place, look::FAINT)
                .with(&finding.message, look::PLAIN),
        );
    }

    pub fn finish_jump(&mut self) {
        if !self.page_is_current() || self.page_is_cut_short() {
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
}
