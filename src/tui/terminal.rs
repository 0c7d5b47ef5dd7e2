//! Takes over the terminal and gives it back, whatever ends the program.

use crate::files::{Env, Tree, path_text, platform};
use crate::text::{Line, look};
use anyhow::{Context, Result, ensure};
use crossterm::cursor::{Hide, Show};
use crossterm::event::{
    DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture,
};
use crossterm::execute;
use crossterm::terminal::{
    EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode, enable_raw_mode,
};
use ratatui::backend::CrosstermBackend;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Color;
use std::io::{self, BufWriter, Stdout, Write};
use std::mem::ManuallyDrop;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

static IS_TAKEN: AtomicBool = AtomicBool::new(false);
static IS_LENT: AtomicBool = AtomicBool::new(false);

/// Whether an editor has the terminal.
pub fn is_lent() -> bool {
    IS_LENT.load(Ordering::SeqCst)
}

pub struct Terminal {
    /// Dropping it prints to a terminal that may be gone, and panics if it is.
    screen: ManuallyDrop<ratatui::Terminal<CrosstermBackend<BufWriter<Stdout>>>>,
    has_colour: bool,
}

fn take() -> io::Result<()> {
    enable_raw_mode()?;
    IS_TAKEN.store(true, Ordering::SeqCst);
    execute!(io::stdout(), EnterAlternateScreen, EnableMouseCapture, EnableBracketedPaste, Hide)
}

pub fn give_back() {
    if IS_TAKEN.swap(false, Ordering::SeqCst) {
        // After a hang-up there is no terminal left to restore.
        let mut out = io::stdout();
        _ = execute!(out, DisableBracketedPaste, DisableMouseCapture, LeaveAlternateScreen, Show);
        _ = disable_raw_mode();
    }
}

impl Terminal {
    pub fn open() -> io::Result<Self> {
        // A worker's panic would leave the screen waiting forever, so any panic ends the program.
        std::panic::set_hook(Box::new(|panic| {
            give_back();
            let message = Line::plain(panic.to_string().replace('\n', " "));
            _ = writeln!(io::stderr(), "skillvet: internal error: {message}");
            std::process::exit(2);
        }));
        // We drop colours ourselves; crossterm's way of doing so resets bold and inverse too.
        crossterm::style::force_color_output(true);
        let out = BufWriter::with_capacity(64 << 10, io::stdout());
        let screen = ManuallyDrop::new(ratatui::Terminal::new(CrosstermBackend::new(out))?);
        let terminal = Self { screen, has_colour: look::colour_is_welcome() };
        take()?;
        Ok(terminal)
    }

    pub fn area(&self) -> io::Result<Rect> {
        Ok(self.screen.size()?.into())
    }

    /// Stops the whole job, as Ctrl-Z would outside raw mode.
    pub fn suspend(&self) {
        if platform::CAN_SUSPEND {
            give_back();
            platform::suspend_job();
        }
    }

    /// A shell or an editor has had the terminal, so its modes and its screen are set anew.
    pub fn take_again(&mut self) -> io::Result<()> {
        give_back();
        take()?;
        let area = self.area()?;
        self.screen.resize(area)
    }

    pub fn draw(&mut self, paint: impl FnOnce(&mut Buffer)) -> io::Result<()> {
        if !IS_TAKEN.load(Ordering::SeqCst) {
            return Ok(());
        }
        let frame = self.screen.draw(|frame| {
            paint(frame.buffer_mut());
            if !self.has_colour {
                for cell in frame.buffer_mut().content.iter_mut() {
                    cell.fg = Color::Reset;
                }
            }
        });
        frame.map(drop)
    }

    /// Lends the terminal to the user's editor. The path is an argument, never part of a shell line.
    pub fn edit(&mut self, env: &Env, file: &Path) -> Result<()> {
        let editor = env.var("VISUAL").or(env.var("EDITOR")).unwrap_or(platform::FALLBACK_EDITOR);
        let is_a_path = Tree::disk().is_file(editor.as_ref());
        let words = if is_a_path { vec![editor.to_owned()] } else { shell_words::split(editor)? };
        let (program, arguments) = words.split_first().context("$EDITOR is blank")?;
        ensure!(Tree::disk().is_file(file), "{} is not a regular file", path_text(file));
        give_back();
        IS_LENT.store(true, Ordering::SeqCst);
        let status = platform::command(program.as_ref()).args(arguments).arg(file).status();
        IS_LENT.store(false, Ordering::SeqCst);
        self.take_again()?;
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

#[cfg(all(test, unix))]
mod tests {
    use portable_pty::{CommandBuilder, PtySize, native_pty_system};

    /// The test starts itself again on a pty, and that copy is the one that panics.
    #[test]
    fn a_panic_on_any_thread_gives_the_terminal_back() {
        if std::env::var_os("IS_THE_COPY").is_some() {
            let _terminal = super::Terminal::open().unwrap();
            _ = std::thread::spawn(|| panic!("on purpose")).join();
        }
        let mut command = CommandBuilder::new(std::env::current_exe().unwrap());
        command.args(["--nocapture", "a_panic_on_any_thread"]);
        command.env("IS_THE_COPY", "1");
        let pty = native_pty_system().openpty(PtySize::default()).unwrap();
        let mut copy = pty.slave.spawn_command(command).unwrap();
        drop(pty.slave);
        let output = std::io::read_to_string(pty.master.try_clone_reader().unwrap()).unwrap();
        let (_, after_leaving) = output.split_once("\x1b[?1049l").unwrap();
        assert!(after_leaving.contains("on purpose") && copy.wait().unwrap().exit_code() == 2);
        assert!(format!("{:?}", pty.master.get_termios().unwrap().local_flags).contains("ICANON"));
    }
}
