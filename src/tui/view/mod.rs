//! Draws the state. It only reads, and all text reaches the screen through [`put`].

mod dialogs;
mod footer;
mod header;
mod help;
mod list;
mod reader;
pub mod repos;

pub use dialogs::help_overflow;

use super::app::{App, Mode};
use super::layout::Layout;
use crate::text::Line;
use crate::text::look::{self, Style};
use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};
use ratatui::widgets::{Block, BorderType, Clear, Widget};

pub fn draw(app: &App, buffer: &mut Buffer) {
    if Layout::is_too_small(app.area) {
        return put(buffer, app.area, 0, &Line::plain("Too small; 80x24 is enough."));
    }
    if app.is_at_closed_gate() {
        return draw_waiting(app, buffer);
    }
    let layout = app.layout();
    header::draw(app, buffer, layout.header);
    if !layout.list.is_empty() {
        list::draw(app, buffer, layout.list);
    }
    reader::draw(app, buffer, &layout);
    put_all(buffer, layout.notice.inner(Margin::new(1, 0)), &layout.notice_lines);
    footer::draw(app, buffer, layout.footer);
    match &app.mode {
        Mode::Help { scroll } => dialogs::help(app, buffer, *scroll),
        Mode::Ask(question) if !question.is_first_activation => {
            dialogs::question(buffer, app.area, question)
        }
        _ => {}
    }
}

pub fn draw_question(question: &str, was_ignored: bool, buffer: &mut Buffer) {
    let area = buffer.area.inner(Margin::new(1, 1));
    let mut lines = Line::plain(question).wrap(area.width.into());
    lines.extend([Line::default(), yes_or_no("  ")]);
    lines.extend(was_ignored.then(|| Line::new("What you typed was ignored.", look::CAUTION)));
    put_all(buffer, area, &lines);
}

fn yes_or_no(gap: &str) -> Line {
    let yes = Line::new("y", look::HEADING).with(format!(" yes{gap}"), look::PLAIN);
    yes.with("n", look::HEADING).with(" no", look::PLAIN)
}

/// The gate before its queue is ready: nothing yet that a key could be meant for.
fn draw_waiting(app: &App, buffer: &mut Buffer) {
    let title = Line::new(" skillvet  ", look::HEADING).with("checking…", look::FAINT);
    put(buffer, app.area, 0, &title);
    put_all(buffer, app.area.inner(Margin::new(1, 2)), &app.notice_lines());
}

/// Writes a line on one row of an area, clipped to it.
fn put(buffer: &mut Buffer, area: Rect, row: usize, line: &Line) {
    let area = area.intersection(buffer.area);
    if row >= usize::from(area.height) {
        return;
    }
    let mut x = area.x;
    for (text, style) in line.spans() {
        let room = usize::from(area.right().saturating_sub(x));
        (x, _) = buffer.set_stringn(x, area.y + row as u16, text, room, style);
    }
}

fn put_all<'a>(buffer: &mut Buffer, area: Rect, lines: impl IntoIterator<Item = &'a Line>) {
    for (row, line) in lines.into_iter().enumerate() {
        put(buffer, area, row, line);
    }
}

/// Writes a line so that it ends at the area's right edge.
fn put_right(buffer: &mut Buffer, area: Rect, row: usize, line: &Line) {
    let width = line.width().min(area.width.into()) as u16;
    put(buffer, Rect { x: area.right() - width, width, ..area }, row, line);
}

/// Draws an empty frame and returns the area between its corners, for titles.
fn frame(buffer: &mut Buffer, area: Rect, style: Style) -> Rect {
    let area = area.intersection(buffer.area);
    Clear.render(area, buffer);
    Block::bordered().border_type(BorderType::Rounded).border_style(style).render(area, buffer);
    area.inner(Margin::new(1, 0))
}

fn border(has_focus: bool) -> Style {
    if has_focus { look::ACCENT } else { look::FAINT }
}

/// Text on a border must not inherit the border's style.
fn on_border(line: Line) -> Line {
    line.restyled(|style| Style::reset().patch(style))
}

/// Thickens the part of a frame's right edge that is in view.
fn scrollbar(buffer: &mut Buffer, area: Rect, top: usize, total: usize, style: Style) {
    let track = Rect { x: area.right() - 1, width: 1, ..area.inner(Margin::new(0, 1)) };
    let height = usize::from(track.height);
    if total > height {
        let length = (height * height / total).max(1);
        let start = (top * height.saturating_sub(length)).div_ceil(total - height);
        for row in start..start + length {
            put(buffer, track, row, &Line::new("┃", style));
        }
    }
}
