//! One question on a screen of its own.

use super::message::Message;
use super::{Session, keymap, view};
use anyhow::Result;
use crossterm::event::{Event, KeyCode, KeyEventKind};

impl Session {
    /// The answer is all that was typed between two silences, so a sentence is no yes.
    pub fn confirm(&mut self, question: &str) -> Result<bool> {
        let mut typed = String::new();
        loop {
            self.terminal.draw(|buffer| view::draw_question(question, buffer))?;
            match self.messages.recv()? {
                Message::Input(event, _) => match event? {
                    Event::Key(key) if keymap::is_interrupt(key) => return Ok(false),
                    Event::Key(key) if key.kind == KeyEventKind::Release => {}
                    Event::Key(key) if key.code == KeyCode::Enter => typed.push('\n'),
                    Event::Key(key) => typed.push(key.code.as_char().unwrap_or('n')),
                    _ => {}
                },
                Message::Quiet => match std::mem::take(&mut typed).to_lowercase().trim_end() {
                    "y" | "yes" => return Ok(true),
                    "n" | "no" | "q" => return Ok(false),
                    _ => _ = self.read_on.send(()),
                },
                Message::Signal(_) => return Ok(false),
                Message::Resumed => self.terminal.take_again()?,
                _ => {}
            }
        }
    }
}
