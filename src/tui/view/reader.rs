//! The reading pane: a slice of a page that is already wrapped.

use super::{border, frame, on_border, put, put_right, scrollbar};
use crate::model::Severity;
use crate::pages::marker;
use crate::text::{Line, count, look};
use crate::tui::app::{App, Pane};
use crate::tui::layout::Layout;
use crate::tui::message::PageTopic;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

pub fn draw(app: &App, buffer: &mut Buffer, layout: &Layout) {
    let has_focus = app.pane == Pane::Reader;
    let style = if app.first_activation().is_some() { look::CAUTION } else { border(has_focus) };
    let edges = frame(buffer, layout.reader, style);
    put(buffer, edges, 0, &on_border(title(app, layout)));
    let Some(page) = app.page() else {
        let text = if app.list.rows.is_empty() { "" } else { "Reading…" };
        return put(buffer, layout.text, 0, &Line::new(text, look::FAINT));
    };
    let search = &app.reader.search;
    let word = (!search.matches.is_empty()).then(|| search.text.to_lowercase());
    let (top, height) = (app.reader.scroll, usize::from(layout.text.height));
    let pointed_at = app.pointed_row();
    let gutter = Rect { x: layout.reader.x, width: 1, ..layout.text };
    for (index, row) in page.rows.iter().enumerate().skip(top).take(height) {
        let mut line = row.line.clone();
        if pointed_at == Some(index) {
            line = line.padded(page.width).restyled(|_| look::INVERSE);
        } else if word.as_ref().is_some_and(|word| line.to_string().to_lowercase().contains(word)) {
            line = line.restyled(|style| style.patch(look::MATCH));
        }
        put(buffer, layout.text, index - top, &line);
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
    let rest = if below > 0 { &format!(" ↓ {} ", count(below, "more line")) } else { "" };
    let rest = on_border(Line::new(rest, look::FAINT));
    put_right(buffer, edges, bottom, &rest);
    if let Some(place) = place(app, layout) {
        let room = usize::from(edges.width).saturating_sub(rest.width() + 3);
        let place = Line::plain(" ").then(&Line::new(place, look::FAINT).cut_start(room));
        put(buffer, edges, bottom, &on_border(place.with(" ", look::PLAIN)));
    }
}

/// The path of the file on screen.
fn place(app: &App, layout: &Layout) -> Option<String> {
    let (item, env) = (app.list.found().filter(|_| !app.shows_prompt)?, &app.discovery().env);
    match &app.reader.supporting {
        Some(file) => Some(env.short(&item.locate(file))),
        None => (layout.reader.width >= 60).then(|| item.first_verdict().location(env)),
    }
}

fn title(app: &App, layout: &Layout) -> Line {
    let plain = |title: &str| Line::new(format!(" {title} "), look::STRONG);
    match (app.first_activation(), app.wanted().topic) {
        (Some(question), _) => plain(question.title),
        (_, PageTopic::Item { tab: current, .. }) => {
            let chosen = look::HEADING.patch(look::INVERSE);
            let style = |tab| if tab == current { chosen } else { look::FAINT };
            let tabs = layout.tabs().into_iter();
            tabs.fold(Line::default(), |line, (tab, label, _)| line.with(label, style(tab)))
        }
        (_, PageTopic::Prompt) => plain("What the model receives"),
        (_, PageTopic::Overview { .. }) => plain("Overview"),
        (_, PageTopic::Folder(_)) => plain("Folder"),
        (_, PageTopic::Problem(_)) => plain("Problem"),
        (_, PageTopic::NothingFound | PageTopic::Blank) => Line::default(),
    }
}
