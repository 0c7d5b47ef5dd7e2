//! The reading pane: a slice of a page that is already wrapped.

use super::{border, frame, on_border, put, put_right, scrollbar};
use crate::model::Severity;
use crate::pages::marker;
use crate::text::{Line, count, look};
use crate::tui::app::{App, PageTopic, Pane};
use crate::tui::layout::Layout;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

pub fn draw(app: &App, buffer: &mut Buffer, layout: &Layout) {
    let has_focus = app.pane == Pane::Reader;
    let style = if app.first_activation().is_some() { look::CAUTION } else { border(has_focus) };
    let edges = frame(buffer, layout.reader, style);
    put(buffer, edges, 0, &on_border(title(app, layout)));
    let Some(page) = app.page() else {
        return put(
            buffer,
            layout.text,
            0,
            &Line::new(if app.list.rows.is_empty() { "" } else { "Reading…" }, look::FAINT),
        );
    };
    let (top, height) = (app.reader.scroll, usize::from(layout.text.height));
    let pointed_at = app.file_rows().get(app.reader.file_cursor).copied().filter(|_| has_focus);
    let gutter = Rect { x: layout.reader.x, width: 1, ..layout.text };
    for (index, row) in page.rows.iter().enumerate().skip(top).take(height) {
        if pointed_at == Some(index) {
            put(
                buffer,
                layout.text,
                index - top,
                &row.line.clone().padded(page.width).restyled(|_| look::INVERSE),
            );
        } else if app.reader.search.has_matches()
            && row.line.to_string().to_lowercase().contains(&app.reader.search.text.to_lowercase())
        {
            put(
                buffer,
                layout.text,
                index - top,
                &row.line.clone().restyled(|style| style.patch(look::MATCH)),
            );
        } else {
            put(buffer, layout.text, index - top, &row.line);
        }
        if row.opens.as_ref().is_some_and(|target| target.1 <= 1 && app.was_opened(&target.0)) {
            put_right(buffer, layout.text, index - top, &Line::new(" opened", look::GOOD));
        }
        if let Some(severity @ (Severity::High | Severity::Medium)) = row.flag {
            put(buffer, gutter, index - top, &on_border(marker(severity)));
        }
    }
    scrollbar(buffer, layout.reader, top, page.rows.len(), style);
    let bottom = usize::from(edges.height).saturating_sub(1);
    let below = page.rows.len().saturating_sub(top + height);
    let rest = Line::new(
        if below > 0 { format!(" ↓ {} ", count(below, "more line")) } else { String::new() },
        look::FAINT,
    );
    put_right(buffer, edges, bottom, &on_border(rest.clone()));
    if let Some(item) = app.list.found()
        && !app.shows_prompt
        && (layout.reader.width >= 60 || app.reader.supporting.is_some())
    {
        let room = usize::from(edges.width).saturating_sub(rest.width() + 3);
        let env = &app.discovery().env;
        let place = app.reader.supporting.as_ref().map_or_else(
            || item.first_verdict().location(env),
            |file| env.short(&item.locate(file)),
        );
        let place = Line::new(place, look::FAINT).cut_start(room);
        put(
            buffer,
            edges,
            bottom,
            &on_border(Line::plain(" ").then(&place).with(" ", look::PLAIN)),
        );
    }
}

fn title(app: &App, layout: &Layout) -> Line {
    let plain = |title: &str| Line::new(format!(" {title} "), look::STRONG);
    match (app.first_activation(), app.wanted().topic) {
        (Some(question), _) => plain(question.title),
        (_, PageTopic::Item { tab: current, .. }) => {
            layout.tabs().into_iter().fold(Line::default(), |line, (tab, label, _)| {
                line.with(
                    label,
                    if tab == current { look::HEADING.patch(look::INVERSE) } else { look::FAINT },
                )
            })
        }
        (_, PageTopic::Prompt) => plain("What the model receives"),
        (_, PageTopic::Overview { .. }) => plain("Overview"),
        (_, PageTopic::Folder(_)) => plain("Folder"),
        (_, PageTopic::Problem(_)) => plain("Problem"),
        (_, PageTopic::NothingFound | PageTopic::Blank) => Line::default(),
    }
}
