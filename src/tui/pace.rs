//! Tells a deliberate key from one that is part of a sentence, a paste or a held key.
//!
//! A key is deliberate if it stands alone in time. What follows a key is known only later, so a
//! decision shows at once but is carried out only when the next key, or a silence, confirms it.

use crossterm::event::{Event, KeyCode};
use std::time::{Duration, Instant};

/// Twice the gap of a slow typist, and well short of a reader's pause.
const TYPING_GAP: Duration = Duration::from_millis(400);
/// A held key starts to repeat after up to half a second, so only a longer silence rules it out.
pub const QUIET: Duration = Duration::from_millis(550);

pub enum Input {
    /// The key before this stood alone, so what it asked for is carried out.
    ConfirmHeld,
    /// The key before this ran into the next.
    WithdrawHeld,
    Event(Event, KeyTiming),
}

#[derive(Clone, Copy)]
pub struct KeyTiming {
    pub at: Instant,
    pub is_too_fast: bool,
}

#[derive(Default)]
pub struct Pace {
    last_key: Option<(KeyCode, Instant)>,
}

impl Pace {
    pub fn is_typing(&self) -> bool {
        self.last_key.is_some()
    }

    pub fn fall_quiet(&mut self) {
        self.last_key = None;
    }

    /// Whether this key follows the one before so closely that neither is deliberate.
    pub fn is_too_fast(&mut self, key: KeyCode, at: Instant) -> bool {
        let Some((last, when)) = self.last_key.replace((key, at)) else { return false };
        at < when + if key == last { QUIET } else { TYPING_GAP }
    }
}

/// What says that the keyboard has fallen quiet.
#[derive(Clone, Copy, PartialEq)]
pub enum Clock {
    Real,
    /// For tests, which must not wait: a focus event stands for a silence that lasts until the
    /// screen has caught up.
    Stepped,
}

impl Clock {
    pub fn of_this_process() -> Self {
        match std::env::var_os("SKILLVET_TEST_CLOCK") {
            Some(_) => Self::Stepped,
            None => Self::Real,
        }
    }
}
