//! Where each part of the screen goes. Drawing and the mouse both ask here.

use crate::pages::Tab;
use crate::text::Line;
use ratatui::layout::{Margin, Rect};

/// Below this the panes take turns when the reader has the focus.
const ROOMY: u16 = 110;
const MOST_NOTICE_ROWS: usize = 5;

pub enum ListVisibility {
    Shown,
    IfThereIsRoom,
    Hidden,
}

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

    pub fn new(area: Rect, notice: &[Line], list: ListVisibility) -> Self {
        let Rect { width, height, .. } = area;
        let notice_lines = notice_lines(notice, usize::from(width.saturating_sub(2)));
        let row = |y: u16, rows: u16| Rect::new(0, y, width, rows).intersection(area);
        let notice_rows = notice_lines.len() as u16;
        let body = row(1, height.saturating_sub(2 + notice_rows));
        let list_width = match list {
            ListVisibility::Hidden => 0,
            ListVisibility::IfThereIsRoom if width < ROOMY => 0,
            _ => (width / 2).min((width * 2 / 5).clamp(44, 64)),
        };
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

    /// Whether an item's text follows its summary closely enough to be noticed.
    pub fn has_room_to_read(&self) -> bool {
        self.text.height >= 12 && self.text.width >= 30
    }

    pub fn list_rows(&self) -> usize {
        usize::from(self.reader.height.saturating_sub(2))
    }

    /// Each tab's label with the column where it starts.
    pub fn tabs(&self) -> Vec<(Tab, String, u16)> {
        let mut column = self.reader.x + 1;
        let label = |(index, tab): (usize, Tab)| {
            let number = if self.reader.width >= 50 { &format!(" {}", index + 1) } else { "" };
            let label = format!("{number} {tab:?} ");
            let start = column;
            column += label.len() as u16;
            (tab, label, start)
        };
        Tab::ALL.into_iter().enumerate().map(label).collect()
    }
}

fn notice_lines(notice: &[Line], width: usize) -> Vec<Line> {
    let wrapped = notice.iter().flat_map(|line| line.clone().wrap(width));
    let mut lines: Vec<Line> = wrapped.take(MOST_NOTICE_ROWS + 1).collect();
    if lines.len() > MOST_NOTICE_ROWS {
        lines.truncate(MOST_NOTICE_ROWS);
        let last = lines.pop().unwrap_or_default();
        lines.push(last.padded(width + 1).cut(width));
    }
    lines
}
