//! The terminal, the keyboard and signals, which outlast one view of one folder.

use super::message::Message;

use super::terminal::{self, Terminal};
use crate::files::platform::{self, Signal};
use anyhow::{Context, Result};
use crossterm::event::MouseEventKind::{Drag, Moved, Up};
use crossterm::event::{self, Event};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

/// Longer than the gaps in a paste or between a held key's repeats, and shorter than a person's.
pub const PAUSE: Duration = Duration::from_millis(80);

/// What says that the keyboard has paused.
#[derive(Clone, Copy, PartialEq)]
pub enum Clock {
    Real,
    /// For tests, which must not wait: a focus event stands for a pause that lasts until the
    /// screen has caught up.
    Stepped,
}

pub struct Session {
    pub(super) terminal: Terminal,
    pub(super) sender: Sender<Message>,
    pub(super) messages: Receiver<Message>,
    /// Acknowledges [`Message::Pause`].
    read_on: Sender<()>,
    /// No key is read meanwhile, so what is typed is left for an editor or the agent.
    pub(super) is_paused: bool,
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
        let (read_on, acknowledged) = mpsc::channel();
        let clock = std::env::var_os("SKILLVET_TEST_CLOCK").map_or(Clock::Real, |_| Clock::Stepped);
        std::thread::spawn(move || {
            if let Err(error) = read_input(clock, &keys, &acknowledged) {
                _ = keys.send(Message::Input(Err(error), Instant::now()));
            }
        });
        Ok(Self { terminal, sender, messages, read_on, is_paused: false, clock, view: 0 })
    }

    pub(super) fn read_on(&mut self) {
        if std::mem::take(&mut self.is_paused) {
            _ = self.read_on.send(());
        }
    }
}

/// Reads without waiting for the event loop, so that each key has the time at which it came.
fn read_input(
    clock: Clock,
    messages: &Sender<Message>,
    acknowledged: &Receiver<()>,
) -> std::io::Result<()> {
    let mut pause_at: Option<Instant> = None;
    loop {
        // With no time left, `poll` would not look at all.
        let until = |at: Instant| at.saturating_duration_since(Instant::now());
        let event = match pause_at.map(|at| until(at).max(Duration::from_millis(1))) {
            Some(left) if !event::poll(left)? => None,
            _ => Some(event::read()?),
        };
        let is_a_step = |event: &Event| clock == Clock::Stepped && *event == Event::FocusGained;
        let Some(event) = event.filter(|event| !is_a_step(event)) else {
            pause_at = None;
            if messages.send(Message::Pause).is_err() || acknowledged.recv().is_err() {
                return Ok(());
            }
            continue;
        };
        let now = Instant::now();
        match &event {
            Event::Key(_) | Event::Paste(_) => pause_at = Some(now + PAUSE),
            // Movement would only wake the screen for nothing.
            Event::Mouse(mouse) if matches!(mouse.kind, Moved | Drag(_) | Up(_)) => continue,
            _ => {}
        }
        if messages.send(Message::Input(Ok(event), now)).is_err() {
            return Ok(());
        }
    }
}
