//! The screen of `repos`: one list, from which a repository is opened.

use super::keymap::{self, KeyCommand};
use super::message::Message;
use super::{Ending, Session, view};
use crate::text::Line;
use anyhow::Result;
use crossterm::event::{Event, KeyEventKind, MouseEventKind};

impl Session {
    /// Moves `cursor` until the user opens that repository, which gives `None`, or leaves.
    /// `rows` gives each repository's lines for a width.
    pub fn choose_a_repo(
        &mut self,
        title: &str,
        rows: impl Fn(usize) -> Vec<Vec<Line>>,
        cursor: &mut usize,
    ) -> Result<Option<Ending>> {
        let mut top = 0;
        loop {
            self.read_on();
            let area = self.terminal.area()?;
            let rows = rows(usize::from(area.width.saturating_sub(4)));
            self.terminal
                .draw(|buffer| view::repos::draw(title, &rows, *cursor, &mut top, buffer))?;
            let event = match self.messages.recv()? {
                Message::Input(event, _) => event?,
                Message::Signal(number) => return Ok(Some(Ending::Signal(number))),
                other => {
                    self.is_paused |= matches!(other, Message::Pause);
                    if matches!(other, Message::Resumed) {
                        self.terminal.take_again()?;
                    }
                    continue;
                }
            };
            let command = match event {
                Event::Key(key) if key.kind == KeyEventKind::Release => None,
                Event::Key(key) if keymap::is_interrupt(key) => Some(KeyCommand::Quit),
                Event::Key(key) => keymap::command_for(key),
                Event::Mouse(mouse) if mouse.kind == MouseEventKind::ScrollDown => {
                    Some(KeyCommand::Step(1))
                }
                Event::Mouse(mouse) if mouse.kind == MouseEventKind::ScrollUp => {
                    Some(KeyCommand::Step(-1))
                }
                _ => None,
            };
            match command {
                Some(KeyCommand::Open) => return Ok(None),
                Some(KeyCommand::Quit | KeyCommand::Back) => return Ok(Some(Ending::Quit)),
                Some(KeyCommand::Suspend) => self.terminal.suspend(),
                _ => {}
            }
            let by =
                command.and_then(|it| it.rows(area.height.saturating_sub(4).into())).unwrap_or(0);
            *cursor = cursor.saturating_add_signed(by).min(rows.len().saturating_sub(1));
        }
    }
}
