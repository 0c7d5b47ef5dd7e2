//! The line at the bottom: the keys that would do something now.

use super::{put, put_right};
use crate::model::Trust;
use crate::pages::Tab;
use crate::resolver::Advice;
use crate::resolver::Item;
use crate::text::{Line, look};
use crate::tui::Purpose;
use crate::tui::app::{App, Mode, Pane};
use crate::tui::decide::is_off;
use crate::tui::keymap::{BINDINGS, KeyCommand};
use crate::tui::list::ListRow;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

/// A key, and a word for what it does.
type Hint<'a> = (&'a str, &'a str);

/// In their order, passing over each one that does not fit.
fn hints_within(width: usize, hints: &[Hint]) -> Line {
    hints.iter().fold(Line::default(), |line, (key, word)| {
        let hint =
            Line::new(format!(" {key}"), look::HEADING).with(format!(" {word} "), look::PLAIN);
        if line.width() + hint.width() <= width { line.then(&hint) } else { line }
    })
}

pub fn hints(hints: &[Hint]) -> Line {
    hints_within(usize::MAX, hints)
}

pub fn draw(app: &App, buffer: &mut Buffer, area: Rect) {
    let width = usize::from(area.width);
    let mut typing = |text: &str, keys: &[Hint]| {
        put_right(buffer, area, 0, &hints(keys));
        let typed = Line::plain(text).cut_start(width.saturating_sub(28));
        Line::new(" /", look::HEADING).then(&typed).with(" ", look::INVERSE)
    };
    let line = match &app.mode {
        _ if app.is_locked => {
            hints_within(width, &[("Tab", "to review"), ("↓ ↑", "scroll"), ("esc", "quit")])
        }
        Mode::Filter => typing(&app.list.filter, &[("enter", "keep"), ("esc", "clear")]),
        Mode::Search => typing(&app.reader.search.text, &[("enter", "search this item")]),
        Mode::Ask(question) if question.is_first_activation => {
            hints(&[("y", "this skill"), ("A", "this author"), ("n", "not now"), ("j k", "scroll")])
        }
        Mode::Ask(_) => hints(&[("y", "yes"), ("n", "no")]),
        Mode::Help { .. } => hints(&[("j k", "scroll"), ("esc", "close")]),
        Mode::Browse
            if app.is_on_the_overview()
                && app.totals.to_review > 0
                && app.list.marked.is_empty() =>
        {
            overview_keys(app, width)
        }
        Mode::Browse => what_works_now(app, width),
    };
    put(buffer, area, 0, &line);
}

fn overview_keys(app: &App, width: usize) -> Line {
    let mut keys = vec![("r", "review")];
    keys.extend((app.totals.only_text > 0).then_some(("B", "accept text unread")));
    keys.extend(app.is_on_a_part().then_some(("x", "refuse")));
    keys.extend(offers_following(app).then_some(("F", "follow")));
    keys.push(match (app.purpose, app.pane) {
        (Purpose::Gate, _) => ("o", "start once"),
        (_, Pane::List) => ("j", "list"),
        (_, Pane::Reader) => ("enter", "open"),
    });
    keys.extend([("q", "quit"), ("?", "help"), ("/", "filter")]);
    hints_within(width, &keys)
}

/// Help and quit always show; the rest fill the room in the keymap's order.
fn what_works_now(app: &App, width: usize) -> Line {
    let (mut always, mut optional) = (Vec::new(), Vec::new());
    for binding in BINDINGS {
        let (command, key) = (binding.keys[0].1, binding.label.split(' ').next());
        let hint = key.zip(binding.hint.and_then(|usual| word_for(app, command, usual)));
        match command {
            KeyCommand::Help | KeyCommand::Quit => always.extend(hint),
            _ => optional.extend(hint),
        }
    }
    let always = hints(&always);
    hints_within(width.saturating_sub(always.width()), &optional).then(&always)
}

/// `None` if the command would do nothing now.
fn word_for(app: &App, command: KeyCommand, usual: &'static str) -> Option<&'static str> {
    let App { list, totals, .. } = app;
    let item = list.item().filter(|item| item.found.subject.is_some() && !app.shows_prompt);
    let item_is = |so: fn(&Item) -> bool| item.is_some_and(|item| so(item));
    let is_bulk = !list.marked.is_empty() || matches!(list.row(), Some(ListRow::Group(_)));
    let (in_queue, is_reading) = (app.queue.is_some(), app.pane == Pane::Reader);
    let can_be_approved = |item: &Item| {
        let is_done = item.trust == Trust::Approved && !item.found.is_pending() && !item.is_unread;
        item.digest().is_some() && !is_done
    };
    let can_be_rejected = |item: &Item| item.trust != Trust::Rejected || item.needs_review();
    let works = match command {
        KeyCommand::Approve => is_bulk || item_is(can_be_approved),
        KeyCommand::Reject if app.is_on_a_part() => return Some("refuse this line"),
        KeyCommand::Reject => is_bulk || item_is(can_be_rejected),
        KeyCommand::ApproveAuthor => item_is(|item| item.found.is_pending()),
        KeyCommand::AcceptRest => totals.only_text > 0,
        KeyCommand::Follow => offers_following(app),
        KeyCommand::StartOnce => app.purpose == Purpose::Gate,
        KeyCommand::Toggle if is_reading => return Some("page down"),
        KeyCommand::Toggle if !is_bulk && item_is(is_off) => return Some("enable"),
        KeyCommand::Toggle => !in_queue && (is_bulk || item.is_some()),
        KeyCommand::Skip => in_queue,
        KeyCommand::Review => !in_queue && totals.to_review + totals.optional > 0,
        KeyCommand::Undo => app.can_undo,
        KeyCommand::Jump(_) if !app.reader.search.matches.is_empty() => return Some("match"),
        KeyCommand::Jump(_) if app.current_tab() == Tab::Diff => return item.and(Some("hunk")),
        KeyCommand::Jump(_) => item_is(|item| !item.findings().is_empty()),
        KeyCommand::NextFile(_) => item_is(|item| item.entries().len() > 1),
        KeyCommand::NextCopy => !in_queue && app.reading().is_some_and(|it| it.has_copies),
        KeyCommand::Edit => item.is_some(),
        KeyCommand::Sort if list.is_by_cost && !in_queue => return Some("folders"),
        KeyCommand::Sort => !in_queue && !list.matches.is_empty(),
        KeyCommand::Filter if is_reading && item.is_some() => return Some("search"),
        KeyCommand::Filter | KeyCommand::Mark | KeyCommand::SwitchPane => {
            !in_queue && !list.rows.is_empty()
        }
        KeyCommand::NextHost => !in_queue && app.purpose == Purpose::Browse,
        _ => true,
    };
    works.then_some(usual)
}

fn offers_following(app: &App) -> bool {
    app.list
        .catalog
        .as_ref()
        .is_some_and(|catalog| matches!(catalog.advice, Some(Advice::Offer(_))))
}
