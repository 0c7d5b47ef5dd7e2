//! "Approve only what was on screen": what the user has seen of the selected item.

use std::time::Instant;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum State {
    /// No page of it has arrived yet.
    #[default]
    Nothing,
    /// A tab that was chosen for another item is open, and shows none of this one's text.
    OtherTab,
    Text,
    /// The user has opened an editor, so the next change is their own.
    Editing,
    /// It changed, or took another item's place, and the user has not reacted yet.
    Replaced,
}

/// It starts afresh with each selection.
#[derive(Default)]
pub struct Seen {
    state: State,
    /// Of the page on screen; `None` also for an item that could not be read.
    digest: Option<String>,
    /// Since when this content has been on screen.
    pub since: Option<Instant>,
    /// Whether a line of the text itself has been in view, and not only what is said about it.
    pub has_reached_body: bool,
}

impl Seen {
    /// Returns whether the content changed while the user was reading it.
    pub fn page_arrived(&mut self, digest: Option<&str>, shows_text: bool, now: Instant) -> bool {
        if self.since.is_none() || self.digest.as_deref() != digest {
            (self.since, self.has_reached_body) = (Some(now), false);
        }
        let was_reading = self.digest.is_some() && self.state != State::Editing;
        let has_changed = was_reading && self.digest.as_deref() != digest;
        self.digest = digest.map(str::to_owned);
        self.state = match self.state {
            _ if has_changed => State::Replaced,
            State::Replaced => State::Replaced,
            _ if shows_text => State::Text,
            _ => State::OtherTab,
        };
        has_changed
    }

    pub fn selection_was_replaced(&mut self) {
        self.state = State::Replaced;
    }

    pub fn editor_opened(&mut self) {
        self.state = State::Editing;
    }

    /// The user scrolled or jumped, or was told to look again.
    pub fn user_looked(&mut self) {
        if self.state == State::Replaced {
            self.state = if self.digest.is_some() { State::Text } else { State::Nothing };
        }
    }

    /// `Err` is the state that stands in the way of approving this digest.
    pub fn approve(&mut self, digest: &str) -> Result<(), State> {
        match self.state {
            State::Replaced => {
                self.user_looked();
                Err(State::Replaced)
            }
            _ if self.digest.as_deref() != Some(digest) => Err(State::Nothing),
            State::Text | State::Editing => Ok(()),
            state => Err(state),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_digest_whose_text_is_on_screen_can_be_approved() {
        let mut seen = Seen::default();
        assert_eq!(seen.approve("a"), Err(State::Nothing));
        seen.page_arrived(Some("a"), false, Instant::now());
        assert_eq!(seen.approve("a"), Err(State::OtherTab));
        seen.page_arrived(Some("a"), true, Instant::now());
        assert_eq!([seen.approve("b"), seen.approve("a")], [Err(State::Nothing), Ok(())]);
    }

    #[test]
    fn a_change_needs_another_look_unless_the_user_made_it() {
        let mut seen = Seen::default();
        assert!(!seen.page_arrived(Some("a"), true, Instant::now()));
        assert!(seen.page_arrived(Some("b"), true, Instant::now()));
        assert_eq!([seen.approve("b"), seen.approve("b")], [Err(State::Replaced), Ok(())]);
        seen.editor_opened();
        assert!(!seen.page_arrived(Some("c"), true, Instant::now()) && seen.approve("c").is_ok());
    }
}
