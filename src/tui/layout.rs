//! Where each part of the screen goes. Drawing and the mouse both ask here.

use super::app::{App, Pane};
use crate::pages::Tab;
use crate::text::{Line, look};
use ratatui::layout::{Margin, Rect};

/// Below this the panes take turns when the reader has the focus.
const ROOMY: u16 = 110;
const MOST_NOTICE_ROWS: usize = 5;

pub struct Layout {
    pub header: Rect,
    /// Empty when the reader has the whole width.
    pub list: Rect,
    pub reader: Rect,
    /// Inside the reader's frame.
    pub text: Rect,
    pub notice: Rect,
    pub notice_lines: Vec<Line>,
    pub footer: Rect,
}

impl Layout {
    pub fn is_too_small(area: Rect) -> bool {
        area.width < 40 || area.height < 10
    }

    pub fn of(app: &App) -> Self {
        let Rect { width, height, .. } = app.area;
        let notice_lines = notice_lines(app, usize::from(width.saturating_sub(2)));
        let row = |y: u16, rows: u16| Rect::new(0, y, width, rows).intersection(app.area);
        let notice_rows = notice_lines.len() as u16;
        let body = row(1, height.saturating_sub(2 + notice_rows));
        let is_reading =
            app.pane == Pane::Reader && width < ROOMY || app.first_activation().is_some();
        let is_empty =
            app.list.rows.is_empty() && app.list.filter.is_empty() && app.catalog().is_complete;
        let list_width =
            if is_reading || is_empty { 0 } else { (width / 2).min(44.max(width * 2 / 5).min(64)) };
        let reader = Rect { x: list_width, width: width - list_width, ..body };
        Self {
            header: row(0, 1),
            list: Rect { width: list_width, ..body },
            text: reader.inner(Margin::new(2, 1)),
            notice: row(body.bottom(), notice_rows),
            footer: row(height.saturating_sub(1), 1),
            notice_lines,
            reader,
        }
    }

    pub fn list_rows(&self) -> usize {
        usize::from(self.reader.height.saturating_sub(2))
    }

    /// Each tab's label with the column where it starts.
    pub fn tabs(&self) -> Vec<(Tab, String, u16)> {
        let mut column = self.reader.x + 1;
        let label = |(index, tab): (usize, Tab)| {
            let label = if self.reader.width >= 50 {
                format!(" {} {tab:?} ", index + 1)
            } else {
                format!(" {tab:?} ")
            };
            let start = column;
            column += label.len() as u16;
            (tab, label, start)
        };
        Tab::ALL.into_iter().enumerate().map(label).collect()
    }
}

/// The question or the last message; else the line about what is not reviewed.
fn notice_lines(app: &App, width: usize) -> Vec<Line> {
    let said = app.first_activation().map_or(&app.notice, |question| &question.text);
    if said.is_empty() {
        return app
            .catalog()
            .unreviewed_sentence()
            .map(|sentence| Line::new(sentence, look::FAINT).cut(width))
            .into_iter()
            .collect();
    }
    let mut lines: Vec<Line> =
        said.iter().flat_map(|line| line.clone().wrap(width)).take(MOST_NOTICE_ROWS + 1).collect();
    if lines.len() > MOST_NOTICE_ROWS {
        lines.truncate(MOST_NOTICE_ROWS);
        let last = lines.pop().unwrap_or_default();
        lines.push(last.padded(width + 1).cut(width));
    }
    lines
}
