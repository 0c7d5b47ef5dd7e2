//! The list of skills. Only the rows in view are built.

use super::{border, frame, on_border, put, put_right, scrollbar};
use crate::model::Kind;
use crate::pages::row;
use crate::resolver::Discovery;
use crate::text::{Line, look};
use crate::tui::app::{App, Pane};
use crate::tui::list::ListRow;
use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};
use std::ops::Range;

/// Below this the status gives way to a long name too.
const NARROW: usize = 34;
const STATUS_WIDTH: usize = 13;
const TRUST_WIDTH: usize = 8;
const FINDINGS_WIDTH: usize = 3;

/// Which columns the names leave room for. The mark before a name says what `trust` does.
#[derive(Clone, Copy)]
struct Columns {
    status: bool,
    trust: bool,
}

impl Columns {
    fn join(self, status: Line, trust: Line, findings: Line) -> Line {
        let cell = |text: Line, width| Line::plain(" ").then(&text).fitted(width);
        let status = cell(status, if self.status { STATUS_WIDTH } else { 0 });
        let trust = cell(trust, if self.trust { TRUST_WIDTH + 1 } else { 0 });
        status.then(&trust).then(&cell(findings, FINDINGS_WIDTH))
    }
}

pub fn draw(app: &App, buffer: &mut Buffer, area: Rect) {
    let (list, has_focus) = (&app.list, app.pane == Pane::List);
    let edges = frame(buffer, area, border(has_focus));
    let mut title =
        Line::new(" Items ", look::STRONG).with(format!("{} ", list.matches.len()), look::FAINT);
    if !list.filter.is_empty() {
        title.push(format!("/{} ", list.filter), look::ACCENT);
    }
    put(buffer, edges, 0, &on_border(title.cut(edges.width.into())));
    if !list.marked.is_empty() {
        let marked = Line::new(format!(" {} marked ", list.marked.len()), look::ACCENT);
        put_right(buffer, edges, usize::from(area.height) - 1, &on_border(marked));
    }
    let inner = area.inner(Margin::new(1, 1));
    let (width, Discovery { found, env, .. }) = (usize::from(inner.width), &*list.discovery);
    let in_view = list.rows.iter().enumerate().skip(list.top).take(inner.height.into());
    let names = in_view.clone().map(|(_, row)| match row {
        ListRow::Item(index) => row::name_in_group(&found[*index]).width(),
        _ => 0,
    });
    let spare = width.saturating_sub(3 + FINDINGS_WIDTH + names.max().unwrap_or(0).min(40));
    let columns = Columns {
        trust: spare > STATUS_WIDTH + TRUST_WIDTH,
        status: spare >= STATUS_WIDTH || width >= NARROW,
    };
    if list.filter.is_empty() {
        let heads = match list.is_by_cost {
            true => row::cost(None).with(" ", look::PLAIN),
            false => columns.join(Line::plain("status"), Line::plain("trust"), Line::plain("▲")),
        };
        put_right(buffer, edges, 0, &on_border(heads.restyled(|_| look::FAINT)));
    }
    if list.rows.is_empty() {
        let text = if list.filter.is_empty() { " Looking…" } else { " Nothing matches." };
        put(buffer, inner, 0, &Line::new(text, look::FAINT));
    }
    for (position, row) in in_view {
        let is_selected = position == list.cursor;
        let line = match row {
            ListRow::Overview => Line::new("◆ Overview", look::HEADING),
            ListRow::Group(group) => group_row(app, group, width),
            ListRow::Item(index) => item_row(app, *index, is_selected, columns, width),
            ListRow::Problem(index) => {
                let Some(fault) = list.fault(*index) else { continue };
                let (word, style) = match fault.is_half_there {
                    true => ("· not loaded ", look::CAUTION),
                    false => ("! problem ", look::DANGER),
                };
                let (word, path) = (Line::new(word, style), Line::plain(env.short(&fault.path)));
                let room = width.saturating_sub(word.width() + 1);
                word.then(&path.cut_start(room))
            }
        };
        let line = match (is_selected, has_focus) {
            (true, true) => line.fitted(width).restyled(|_| look::INVERSE),
            (true, false) => line.restyled(|style| style.patch(look::STRONG)),
            _ => line,
        };
        put(buffer, inner, position - list.top, &line);
    }
    scrollbar(buffer, area, list.top, list.rows.len(), border(has_focus));
}

fn group_row(app: &App, group: &Range<usize>, width: usize) -> Line {
    let (list, folder) = (&app.list, app.list.folder_of(group));
    let scope = list.discovery.found[list.matches[group.start]].scope();
    let mut end = Line::new(format!(" {scope} {} ", group.len()), look::FAINT);
    if list.is_folded(folder) && list.members(group).any(|item| item.needs_review()) {
        end = Line::new(" !", look::CAUTION).then(&end);
    }
    let room = width.saturating_sub(2 + end.width());
    let name =
        Line::new(list.discovery.env.short(folder), look::HEADING).cut_start(room).padded(room);
    Line::new(if list.is_folded(folder) { "▸ " } else { "▾ " }, look::ACCENT).then(&name).then(&end)
}

fn item_row(app: &App, index: usize, is_selected: bool, columns: Columns, width: usize) -> Line {
    let item = &app.discovery().found[index];
    let pointer = match (app.list.marked.contains_key(&item.id), is_selected) {
        (true, _) => "●",
        (_, true) => "›",
        _ => " ",
    };
    let (symbol, trust, findings) = match app.list.all().get(index) {
        Some(read) => (row::symbol(read), row::trust(read), row::findings(read)),
        None => (Line::new("·", look::FAINT), Line::new("checking", look::FAINT), Line::default()),
    };
    let status = row::status(app.discovery(), item);
    let read = app.list.all().get(index);
    let end = match read.filter(|_| app.list.is_by_cost) {
        Some(read) => row::cost(Some(read.cost(app.discovery()))).with(" ", look::PLAIN),
        None => columns.join(status, trust, findings),
    };
    let start = Line::new(pointer, look::ACCENT).then(&symbol).with(" ", look::PLAIN);
    let room = width.saturating_sub(start.width() + end.width());
    let mark = read.map(|_| row::twin_mark(app.discovery(), item)).unwrap_or_default();
    let name = match app.list.is_by_cost && item.kind() != Kind::Plugin {
        true => row::name(item),
        false => row::name_in_group(item),
    };

    let has_passed = !columns.trust && read.is_some_and(|it| it.excuse.is_some());
    let note = mark.with(if has_passed { " passed" } else { "" }, look::FAINT);
    // Of `plugin:skill`, the end says more.
    let cut = if item.is_a_skill() && item.name.contains(':') {
        Line::cut_start
    } else {
        Line::cut_middle
    };
    let name = cut(name, room.saturating_sub(note.width())).then(&note).fitted(room);
    start.then(&name).then(&end)
}
