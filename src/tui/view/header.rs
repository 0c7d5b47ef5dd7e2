//! The line at the top: where we are, what needs review, and for which agent.

use super::{put, put_right};
use crate::hosts::chroxy;
use crate::text::{Line, look};
use crate::tui::app::App;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

const SHORTEST_PLACE: usize = 10;

pub fn draw(app: &App, buffer: &mut Buffer, area: Rect) {
    let (discovery, options, width) = (app.discovery(), &app.options, usize::from(area.width));
    let provider_matters = options.provider.is_some()
        || discovery.is_in_use(Some(chroxy::ID)) && (options.host.is_some() || width >= 110);
    let mut scope = Line::default();
    if let Some((configured, _)) = discovery.provider().filter(|_| provider_matters) {
        let provider = Line::plain(options.provider.as_ref().unwrap_or(configured)).cut(16);
        scope = Line::new("provider: ", look::FAINT).then(&provider).with("  ", look::PLAIN);
    }
    scope.push("agent: ", look::FAINT);
    scope.push(format!("{} ", options.host.as_deref().unwrap_or("all")), look::PLAIN);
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
