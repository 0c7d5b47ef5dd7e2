//! The list of repositories.

use super::{border, footer, frame, put, scrollbar};
use crate::text::{Line, look};
use ratatui::buffer::Buffer;
use ratatui::layout::Margin;

/// `top` is the first line on screen, and moves to keep the cursor in view.
pub fn draw(title: &str, repos: &[Vec<Line>], cursor: usize, top: &mut usize, buffer: &mut Buffer) {
    let screen = buffer.area;
    if screen.width < 4 || screen.height < 5 {
        return;
    }
    put(buffer, screen, 0, &Line::new(" skillvet  ", look::HEADING).with(title, look::PLAIN));
    let keys = footer::hints(&[("enter", "open"), ("j k", "move"), ("q", "quit")]);
    put(buffer, screen, usize::from(screen.height - 1), &keys);
    let area = screen.inner(Margin::new(0, 1));
    frame(buffer, area, border(true));

    let inner = area.inner(Margin::new(1, 1));
    let (width, height) = (usize::from(inner.width), usize::from(inner.height));
    let start_of = |repo: usize| repos.iter().take(repo).map(Vec::len).sum::<usize>();
    let selected = start_of(cursor);
    *top = (*top).max(start_of(cursor + 1).saturating_sub(height)).min(selected);
    for (index, line) in repos.iter().flatten().enumerate().skip(*top).take(height) {
        let line = match index == selected {
            true => Line::plain("› ").then(line).fitted(width).restyled(|_| look::INVERSE),
            false => Line::plain("  ").then(line).cut(width),
        };
        put(buffer, inner, index - *top, &line);
    }
    scrollbar(buffer, area, *top, start_of(repos.len()), border(true));
}
