//! Help and questions, drawn over the rest.

use super::{frame, help, on_border, put, put_all, scrollbar, yes_or_no};
use crate::pages::Page;
use crate::text::Line;
use crate::text::look::{self, Style};
use crate::tui::app::{App, Mode, Question};
use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};
use ratatui::widgets::{Clear, Widget};

const WIDEST: u16 = 74;

/// A narrow screen is covered whole, since slivers at the sides would only be noise.
fn dialog_width(screen: Rect) -> u16 {
    if screen.width < WIDEST + 16 { screen.width } else { WIDEST }
}

fn text_width(screen: Rect) -> usize {
    usize::from(dialog_width(screen).saturating_sub(4))
}

/// The rows between the header and the footer, less the frame.
fn most_rows(screen: Rect) -> usize {
    usize::from(screen.height.saturating_sub(4))
}

fn help_page(app: &App) -> Page {
    help::page(app.discovery(), text_width(app.area))
}

/// How far help can scroll, if it is open.
pub fn help_overflow(app: &App) -> usize {
    match app.mode {
        Mode::Help { .. } => help_page(app).rows.len().saturating_sub(most_rows(app.area)),
        _ => 0,
    }
}

pub fn help(app: &App, buffer: &mut Buffer, scroll: usize) {
    let scroll = scroll.min(help_overflow(app));
    dialog(buffer, app.area, "Help", look::ACCENT, &help_page(app), scroll);
}

pub fn question(buffer: &mut Buffer, screen: Rect, question: &Question) {
    let mut page = Page::new(text_width(screen));
    for line in &question.text {
        page.line(line.clone());
        page.gap();
    }
    page.rows.truncate(most_rows(screen).saturating_sub(1));
    page.row(yes_or_no("   "));
    dialog(buffer, screen, question.title, look::CAUTION, &page, 0);
}

fn dialog(buffer: &mut Buffer, screen: Rect, title: &str, style: Style, page: &Page, top: usize) {
    let (width, height) = (dialog_width(screen), page.rows.len().min(most_rows(screen)) as u16 + 2);
    let area = Rect::new((screen.width - width) / 2, (screen.height - height) / 2, width, height);
    // What lies behind steps back, and half of a wide character must not spill over the frame.
    buffer.set_style(screen.inner(Margin::new(0, 1)), look::FAINT);
    let beside = Rect { x: area.x.saturating_sub(1), width: area.width + 2, ..area };
    Clear.render(beside.intersection(buffer.area), buffer);
    let edges = frame(buffer, area, style);
    put(buffer, edges, 0, &on_border(Line::new(format!(" {title} "), look::STRONG)));
    put_all(buffer, area.inner(Margin::new(2, 1)), page.rows.iter().skip(top).map(|row| &row.line));
    scrollbar(buffer, area, top, page.rows.len(), style);
}
