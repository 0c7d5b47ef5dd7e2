//! The header and the footer.

use super::{put, put_right};
use crate::text::{Line, look};
use crate::tui::app::{App, Mode};
use crate::tui::keymap::{BINDINGS, KeyCommand};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

const SHORTEST_PLACE: usize = 10;

pub fn header(app: &App, buffer: &mut Buffer, area: Rect) {
    let (discovery, width) = (app.discovery(), usize::from(area.width));
    let mut scope = Line::new("agent: ", look::FAINT)
        .with(app.options.host.as_deref().unwrap_or("all"), look::PLAIN);
    let provider =
        app.options.provider.as_ref().or(discovery.provider().map(|(provider, _)| provider));
    let provider_matters = app.options.provider.is_some()
        || discovery.is_in_use(Some(crate::hosts::chroxy::ID))
            && (app.options.host.is_some() || width >= 110);
    if let Some(provider) = provider
        && provider_matters
        && discovery.provider().is_some()
    {
        scope = Line::new("provider: ", look::FAINT)
            .then(&Line::plain(provider).cut(16))
            .with("  ", look::PLAIN)
            .then(&scope);
    }
    let scope = scope.with(" ", look::PLAIN);
    let title = Line::new(" skillvet  ", look::HEADING);
    let room = width.saturating_sub(title.width() + scope.width() + 2);
    let state = match (&app.queue, app.progress) {
        (Some(queue), _) => Line::new(queue.progress(), look::CAUTION.patch(look::STRONG)),
        _ if app.list.catalog.is_some() => {
            app.totals.within(room.saturating_sub(SHORTEST_PLACE + 2))
        }
        (_, (_, 0)) => Line::new("checking…", look::FAINT),
        (_, (done, total)) => Line::new(format!("checking {done} of {total}…"), look::FAINT),
    };
    let place = Line::plain(discovery.env.tilde(&discovery.env.cwd))
        .cut_start(room.saturating_sub(state.width() + 2).max(SHORTEST_PLACE));
    let state = state.cut(room.saturating_sub(place.width() + 2));
    put(buffer, area, 0, &title.then(&place).with("  ", look::PLAIN).then(&state));
    put_right(buffer, area, 0, &scope);
}

fn hint(key: &str, word: &str) -> Line {
    Line::new(format!(" {key}"), look::HEADING).with(format!(" {word} "), look::PLAIN)
}

fn hints(pairs: &[(&str, &str)]) -> Line {
    pairs.iter().fold(Line::default(), |line, (key, word)| line.then(&hint(key, word)))
}

pub fn footer(app: &App, buffer: &mut Buffer, area: Rect) {
    let line = match &app.mode {
        Mode::Filter => {
            put_right(buffer, area, 0, &hints(&[("enter", "keep"), ("esc", "clear")]));
            let typed =
                Line::plain(&app.list.filter).cut_start(usize::from(area.width).saturating_sub(28));
            Line::new(" /", look::HEADING).then(&typed).with(" ", look::INVERSE)
        }
        Mode::Search => {
            put_right(buffer, area, 0, &hints(&[("enter", "search this item")]));
            let typed = Line::plain(&app.reader.search.text)
                .cut_start(usize::from(area.width).saturating_sub(28));
            Line::new(" /", look::HEADING).then(&typed).with(" ", look::INVERSE)
        }
        Mode::Browse if app.is_on_the_overview() && app.totals.to_review > 0 => {
            overview_keys(app, area.width.into())
        }
        Mode::Ask(question) if question.is_first_activation => {
            hints(&[("y", "this skill"), ("A", "this author"), ("n", "not now"), ("j k", "scroll")])
        }
        Mode::Ask(_) => hints(&[("y", "yes"), ("n", "no")]),
        Mode::Help { .. } => hints(&[("j k", "scroll"), ("esc", "close")]),
        Mode::Browse => what_works_now(app, area.width.into()),
    };
    put(buffer, area, 0, &line);
}

fn overview_keys(app: &App, width: usize) -> Line {
    let [review, accept] = app.totals.backlog.choices();
    let third = if app.purpose == crate::tui::Purpose::Gate {
        ("o", "start once")
    } else if app.pane == crate::tui::app::Pane::List {
        ("j", "list")
    } else {
        ("enter", "open")
    };
    let choices = [("r", review), ("B", accept)]
        .into_iter()
        .filter_map(|(key, words)| Some(hint(key, &words?)));
    let others =
        [third, ("q", "quit"), ("?", "help"), ("/", "filter")].map(|(key, word)| hint(key, word));
    choices.chain(others).fold(Line::default(), |line, hint| {
        if line.width() + hint.width() <= width { line.then(&hint) } else { line }
    })
}

/// Help and quit always show; the rest fill the room in the keymap's order.
fn what_works_now(app: &App, width: usize) -> Line {
    let (mut line, mut always) = (Line::default(), Line::default());
    let mut optional = Vec::new();
    for binding in BINDINGS {
        let (command, key) =
            (binding.keys[0].1, binding.label.split(' ').next().unwrap_or_default());
        match binding.hint.and_then(|word| app.hint(command, word)) {
            Some(word) if matches!(command, KeyCommand::Help | KeyCommand::Quit) => {
                always.append(&hint(key, word))
            }
            word => optional.extend(word.map(|word| hint(key, word))),
        }
    }
    for hint in optional {
        if line.width() + hint.width() + always.width() <= width {
            line.append(&hint);
        }
    }
    line.then(&always)
}
