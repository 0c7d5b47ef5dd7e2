//! At the gate, keys typed before the queue was on screen were meant for the agent.

use std::time::{Duration, Instant};

/// Once such a key is seen, the rest of the sentence is dropped too, up to a pause this long.
const PAUSE: Duration = Duration::from_millis(700);

#[derive(Default)]
pub struct Typeahead {
    /// Input was already waiting when the terminal was opened.
    pub is_pending: bool,
    pub queue_was_drawn: bool,
    last_dropped: Option<Instant>,
}

impl Typeahead {
    pub fn drops_key_at(&mut self, now: Instant) -> bool {
        let drops = std::mem::take(&mut self.is_pending)
            || !self.queue_was_drawn
            || self.last_dropped.is_some_and(|last| now < last + PAUSE);
        self.last_dropped = drops.then_some(now);
        drops
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sentence_begun_early_is_dropped_to_its_end() {
        let (start, mut typeahead) = (Instant::now(), Typeahead::default());
        assert!(typeahead.drops_key_at(start));
        typeahead.queue_was_drawn = true;
        let later = [500, 1000, 2000, 2001].map(|after| start + Duration::from_millis(after));
        assert_eq!(later.map(|at| typeahead.drops_key_at(at)), [true, true, false, false]);
    }
}
