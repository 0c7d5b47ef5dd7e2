//! The terminal, the keyboard and signals, which outlast one view of one folder.

use super::message::Message;
use super::pace::{Clock, QUIET};
use super::terminal::{self, Terminal};
use crate::files::platform::{self, Signal};
use anyhow::{Context, Result};
use crossterm::event::MouseEventKind::{Drag, Moved, Up};
use crossterm::event::{self, Event};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

pub struct Session {
    pub(super) terminal: Terminal,
    pub(super) sender: Sender<Message>,
    pub(super) messages: Receiver<Message>,
    /// Acknowledges [`Message::Quiet`].
    pub(super) read_on: Sender<()>,
    pub(super) clock: Clock,
    /// Counts the calls of `show`.
    pub(super) view: usize,
}

impl Session {
    pub fn open() -> Result<Self> {
        let (sender, messages) = mpsc::channel();
        let (signals, keys) = (sender.clone(), sender.clone());
        platform::on_signals(move |signal| match signal {
            // Ctrl-C in an editor is meant for the editor.
            Signal::Interrupt(_) if terminal::is_lent() => {}
            Signal::Interrupt(number) | Signal::End(number) => {
                _ = signals.send(Message::Signal(number))
            }
            Signal::Suspend => {
                terminal::give_back();
                platform::stop_this_process();
            }
            Signal::Resume => _ = signals.send(Message::Resumed),
        })?;
        let terminal = Terminal::open().context("cannot use the terminal")?;
        let ((read_on, acknowledged), clock) = (mpsc::channel(), Clock::of_this_process());
        std::thread::spawn(move || {
            if let Err(error) = read_input(clock, &keys, &acknowledged) {
                _ = keys.send(Message::Input(Err(error), Instant::now()));
            }
        });
        Ok(Self { terminal, sender, messages, read_on, clock, view: 0 })
    }
}

/// Reads without waiting for the event loop, so that each key has the time at which it came.
fn read_input(
    clock: Clock,
    messages: &Sender<Message>,
    acknowledged: &Receiver<()>,
) -> std::io::Result<()> {
    let mut quiet_at: Option<Instant> = None;
    loop {
        // With no time left, `poll` would not look at all.
        let until = |at: Instant| at.saturating_duration_since(Instant::now());
        let event = match quiet_at.map(|at| until(at).max(Duration::from_millis(1))) {
            Some(left) if !event::poll(left)? => None,
            _ => Some(event::read()?),
        };
        let is_a_step = |event: &Event| clock == Clock::Stepped && *event == Event::FocusGained;
        let Some(event) = event.filter(|event| !is_a_step(event)) else {
            quiet_at = None;
            if messages.send(Message::Quiet).is_err() || acknowledged.recv().is_err() {
                return Ok(());
            }
            continue;
        };
        let now = Instant::now();
        match &event {
            Event::Key(_) | Event::Paste(_) => quiet_at = Some(now + QUIET),
            // Movement would only wake the screen for nothing.
            Event::Mouse(mouse) if matches!(mouse.kind, Moved | Drag(_) | Up(_)) => continue,
            _ => {}
        }
        if messages.send(Message::Input(Ok(event), now)).is_err() {
            return Ok(());
        }
    }
}
