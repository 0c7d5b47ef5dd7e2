//! The palette. Only the terminal's own colours, so light and dark themes both work.

use crate::model::{Severity, Status, Trust};
use ratatui::style::{Color, Modifier};

pub use ratatui::style::Style;

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = PLAIN.add_modifier(Modifier::BOLD);
pub const FAINT: Style = PLAIN.add_modifier(Modifier::DIM);
pub const ITALIC: Style = PLAIN.add_modifier(Modifier::ITALIC);
pub const STRUCK: Style = PLAIN.add_modifier(Modifier::CROSSED_OUT);
pub const INVERSE: Style = PLAIN.add_modifier(Modifier::REVERSED);
pub const ACCENT: Style = PLAIN.fg(Color::Blue);
pub const HEADING: Style = STRONG.fg(Color::Blue);
pub const LINK: Style = ACCENT.add_modifier(Modifier::UNDERLINED);
pub const CODE: Style = PLAIN.fg(Color::Cyan);
pub const KEYWORD: Style = PLAIN.fg(Color::Magenta);
pub const MATCH: Style = STRONG.add_modifier(Modifier::UNDERLINED);
pub const GOOD: Style = PLAIN.fg(Color::Green);
pub const CAUTION: Style = PLAIN.fg(Color::Yellow);
pub const DANGER: Style = PLAIN.fg(Color::Red);
/// A token standing in for an invisible character.
pub const REVEALED: Style = INVERSE.fg(Color::Magenta);
/// Source text that a markdown viewer would not show.
pub const UNRENDERED: Style = ITALIC.fg(Color::Magenta);

pub fn severity(severity: Severity) -> Style {
    match severity {
        Severity::High => DANGER,
        Severity::Medium => CAUTION,
        Severity::Note => FAINT,
    }
}

pub fn status(status: Status) -> Style {
    match status {
        Status::Active | Status::Manual => PLAIN,
        Status::Unknown | Status::Blocked => DANGER,
        Status::Pending => CAUTION,
        _ => FAINT,
    }
}

pub fn trust(trust: Trust, needs_review: bool) -> Style {
    match trust {
        Trust::Approved => GOOD,
        _ if !needs_review => FAINT,
        Trust::New => CAUTION,
        Trust::Changed | Trust::Rejected => DANGER,
    }
}

/// See <https://no-color.org>.
pub fn colour_is_welcome() -> bool {
    std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}
