//! Takes over the terminal and gives it back, whatever ends the program.

use crate::env::Env;
use crate::platform::{self, path_text};
use anyhow::{Context, Result, ensure};
use crossterm::event::{DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste};
use crossterm::terminal::{
    EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode, enable_raw_mode,
};
use crossterm::{cursor, execute};
use ratatui::backend::CrosstermBackend;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Color;
use std::io::{self, BufWriter, Stdout};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

static IS_TAKEN: AtomicBool = AtomicBool::new(false);

pub struct Terminal {
    screen: ratatui::Terminal<CrosstermBackend<BufWriter<Stdout>>>,
    has_colour: bool,
}

fn take() -> io::Result<()> {
    enable_raw_mode()?;
    IS_TAKEN.store(true, Ordering::SeqCst);
    execute!(
        io::stdout(),
        EnterAlternateScreen,
        crossterm::event::EnableMouseCapture,
        EnableBracketedPaste,
        cursor::Hide
    )
}

fn give_back() {
    if IS_TAKEN.swap(false, Ordering::SeqCst) {
        // After a hang-up there is no terminal left to restore.
        _ = execute!(
            io::stdout(),
            DisableBracketedPaste,
            DisableMouseCapture,
            LeaveAlternateScreen,
            cursor::Show
        );
        _ = disable_raw_mode();
    }
}

impl Terminal {
    pub fn open() -> io::Result<Self> {
        // A worker's panic would leave the screen waiting forever, so any panic ends the program.
        std::panic::set_hook(Box::new(|panic| {
            give_back();
            eprintln!(
                "skillvet: internal error: {}",
                crate::text::Line::plain(panic.to_string().replace('\n', " "))
            );
            std::process::exit(2);
        }));
        // We drop colours ourselves; crossterm's way of doing so resets bold and inverse too.
        crossterm::style::force_color_output(true);
        let screen = ratatui::Terminal::new(CrosstermBackend::new(BufWriter::with_capacity(
            64 << 10,
            io::stdout(),
        )))?;
        let terminal = Self { screen, has_colour: crate::text::look::colour_is_welcome() };
        take()?;
        Ok(terminal)
    }

    pub fn area(&self) -> io::Result<Rect> {
        Ok(self.screen.size()?.into())
    }

    pub fn draw(&mut self, paint: impl FnOnce(&mut Buffer)) -> io::Result<()> {
        let frame = self.screen.draw(|frame| {
            paint(frame.buffer_mut());
            if !self.has_colour {
                frame.buffer_mut().content.iter_mut().for_each(|cell| cell.fg = Color::Reset);
            }
        });
        frame.map(drop)
    }

    /// Lends the terminal to the user's editor. The path is an argument, never part of a shell line.
    pub fn edit(&mut self, env: &Env, file: &Path) -> Result<()> {
        let editor = env.var("VISUAL").or(env.var("EDITOR")).unwrap_or(platform::FALLBACK_EDITOR);
        let words = if Path::new(editor).is_file() {
            vec![editor.to_owned()]
        } else {
            shell_words::split(editor)?
        };
        let (program, arguments) = words.split_first().context("$EDITOR is blank")?;
        ensure!(file.is_file(), "{} is not a regular file", path_text(file));
        give_back();
        let status = std::process::Command::new(program).args(arguments).arg(file).status();
        take()?;
        self.screen.resize(self.area()?)?;
        let status =
            status.with_context(|| format!("cannot start the editor {program}; set $EDITOR"))?;
        ensure!(status.success(), "the editor ended with {status}");
        Ok(())
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        give_back();
    }
}
