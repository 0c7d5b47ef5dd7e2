//! One question on a screen of its own.

use super::message::Message;
use super::{Session, keymap, view};
use anyhow::Result;
use crossterm::event::{Event, KeyCode, KeyEventKind};
use std::time::Duration;

/// Longer than the gaps of a slow typist.
const END_OF_TYPING: Duration = Duration::from_millis(700);

impl Session {
    /// The answer is all that was typed until the typing ends, so a sentence is no yes.
    pub fn confirm(&mut self, question: &str) -> Result<bool> {
        let (mut typed, mut was_ignored) = (String::new(), false);
        loop {
            self.read_on();
            self.terminal.draw(|buffer| view::draw_question(question, was_ignored, buffer))?;
            let message = match typed.is_empty() {
                true => Some(self.messages.recv()?),
                false => self.messages.recv_timeout(END_OF_TYPING).ok(),
            };
            match message {
                Some(Message::Input(event, _)) => match event? {
                    Event::Key(key) if keymap::is_interrupt(key) => return Ok(false),
                    Event::Key(key) if key.kind == KeyEventKind::Release => {}
                    Event::Key(key) if matches!(key.code, KeyCode::Enter | KeyCode::Tab) => {
                        typed.push(' ')
                    }
                    Event::Key(key) if key.code == KeyCode::Esc => typed.push('n'),
                    Event::Key(key) => typed.extend(key.code.as_char()),
                    _ => {}
                },
                Some(Message::Pause) => self.is_paused = true,
                Some(Message::Signal(_)) => return Ok(false),
                Some(Message::Resumed) => self.terminal.take_again()?,
                Some(_) => {}
                None => match std::mem::take(&mut typed).to_lowercase().trim() {
                    "y" | "yes" => return Ok(true),
                    "n" | "no" | "q" => return Ok(false),
                    _ => was_ignored = true,
                },
            }
        }
    }
}
