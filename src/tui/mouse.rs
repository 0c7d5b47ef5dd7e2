//! What the mouse does to the state.

use super::app::{App, Mode, Pane};
use super::layout::Layout;
use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

const WHEEL_ROWS: isize = 3;

impl App {
    pub(super) fn on_mouse(&mut self, mouse: MouseEvent) {
        let (layout, at) = (self.layout(), Position::new(mouse.column, mouse.row));
        let pane = if layout.list.contains(at) { Pane::List } else { Pane::Reader };
        let is_a_click = mouse.kind == MouseEventKind::Down(MouseButton::Left);
        match mouse.kind {
            _ if pane == Pane::List && self.is_led() => {}
            MouseEventKind::ScrollDown => self.step(pane, WHEEL_ROWS),
            MouseEventKind::ScrollUp => self.step(pane, -WHEEL_ROWS),
            _ if is_a_click && matches!(self.mode, Mode::Browse) => self.click(&layout, pane, at),
            _ => {}
        }
    }

    fn click(&mut self, layout: &Layout, pane: Pane, at: Position) {
        let row = at.y.checked_sub(layout.text.y).filter(|row| *row < layout.text.height);
        match (pane, row.map(usize::from)) {
            (Pane::List, Some(row)) if self.list.top + row < self.list.rows.len() => {
                (self.pane, self.shows_prompt) = (Pane::List, false);
                self.list.move_to(self.list.top + row);
            }
            (Pane::Reader, Some(row)) => {
                self.pane = Pane::Reader;
                if let Ok(index) = self.file_rows().binary_search(&(self.reader.scroll + row)) {
                    self.reader.file_cursor = index;
                    self.open(Pane::Reader);
                }
            }
            (Pane::Reader, None) if at.y == layout.reader.y => {
                for (tab, label, start) in layout.tabs() {
                    if (start..start + label.len() as u16).contains(&at.x) {
                        self.choose(tab);
                    }
                }
            }
            _ => {}
        }
    }
}
