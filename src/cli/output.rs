//! Printing. Only [`Line`]s get out, so nothing from a skill reaches a terminal raw.

use crate::pages::Page;
use crate::text::{Line, json, look};
use crossterm::style::StyledContent;
use ratatui::backend::IntoCrossterm;
use std::io::{self, BufWriter, IsTerminal, Write};

/// Wide enough that nothing wraps in a pipe.
const UNWRAPPED: usize = usize::MAX / 4;

pub struct Output {
    writer: BufWriter<Box<dyn Write>>,
    pub is_terminal: bool,
    is_styled: bool,
}

impl Output {
    pub fn stdout() -> Self {
        Self::to(io::stdout())
    }

    pub fn stderr() -> Self {
        Self::to(io::stderr())
    }

    fn to(stream: impl Write + IsTerminal + 'static) -> Self {
        let is_terminal = stream.is_terminal();
        let stream: Box<dyn Write> = Box::new(ReaderMayLeave(stream));
        let writer = BufWriter::with_capacity(64 << 10, stream);
        Self { writer, is_terminal, is_styled: is_terminal && look::colour_is_welcome() }
    }

    pub fn width(&self) -> usize {
        // Not `size`, which starts `tput` when there is no terminal to ask.
        let columns = crossterm::terminal::window_size().map_or(0, |size| size.columns);
        if self.is_terminal && columns > 0 { columns.into() } else { UNWRAPPED }
    }

    pub fn line(&mut self, line: &Line) -> io::Result<()> {
        for (text, style) in line.spans() {
            if self.is_styled {
                write!(self.writer, "{}", StyledContent::new(style.into_crossterm(), text))?;
            } else {
                self.writer.write_all(text.as_bytes())?;
            }
        }
        self.writer.write_all(b"\n")
    }

    pub fn say(&mut self, text: impl AsRef<str>) -> io::Result<()> {
        self.line(&Line::plain(text))
    }

    pub fn say_all(&mut self, lines: &[String]) -> io::Result<()> {
        lines.iter().try_for_each(|line| self.say(line))?;
        self.flush()
    }

    pub fn page(&mut self, page: &Page) -> io::Result<()> {
        page.rows.iter().try_for_each(|row| self.line(&row.line))
    }

    pub fn json(&mut self, value: &impl serde::Serialize) -> io::Result<()> {
        json::write(&mut self.writer, value)
    }

    /// For text that is ours, or that a program asked for exactly.
    pub fn raw(&mut self) -> &mut impl Write {
        &mut self.writer
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

/// `skillvet check | head -1` must keep its exit status when `head` stops reading.
struct ReaderMayLeave<W>(W);

impl<W: Write> Write for ReaderMayLeave<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        or_if_gone(self.0.write(bytes), bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        or_if_gone(self.0.flush(), ())
    }
}

fn or_if_gone<T>(result: io::Result<T>, as_if_read: T) -> io::Result<T> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(as_if_read),
        result => result,
    }
}
