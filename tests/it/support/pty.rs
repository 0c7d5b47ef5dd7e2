//! The real binary on a pseudo-terminal. It waits for text, and never for time.

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};
use std::io::{Read, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

/// Only bounds a failure; nothing passes by being slow or fast.
const PATIENCE: Duration = Duration::from_secs(20);

pub struct Pty {
    pub parser: vt100::Parser,
    /// Every byte that the program wrote.
    pub raw: Vec<u8>,
    pub child: Box<dyn Child + Send + Sync>,
    pub master: Box<dyn MasterPty + Send>,
    keyboard: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
}

impl Pty {
    pub fn spawn(mut command: CommandBuilder, cols: u16, rows: u16) -> Self {
        command.env("TERM", "xterm-256color");
        command.env("SKILLVET_TEST_CLOCK", "1");
        let pair =
            native_pty_system().openpty(PtySize { rows, cols, ..PtySize::default() }).unwrap();
        let child = pair.slave.spawn_command(command).unwrap();
        let mut reader = pair.master.try_clone_reader().unwrap();
        let (sender, output) = mpsc::channel();
        std::thread::spawn(move || {
            let mut buffer = vec![0; 1 << 16];
            while let Ok(length @ 1..) = reader.read(&mut buffer) {
                _ = sender.send(buffer[..length].to_vec());
            }
        });
        let keyboard = pair.master.take_writer().unwrap();
        Self {
            parser: vt100::Parser::new(rows.try_into().unwrap(), cols.try_into().unwrap(), 0),
            raw: Vec::new(),
            child,
            master: pair.master,
            keyboard,
            output,
        }
    }

    pub fn send(&mut self, keys: &str) -> &mut Self {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Each key with a pause on both sides, as a decision needs.
    pub fn press(&mut self, keys: &str) -> &mut Self {
        const PAUSE: &str = "\x1b[I";
        // A bare Esc would run into the sequence after it.
        let spell = |key: char| key.to_string().replace('\x1b', "\x1b[27u") + PAUSE;
        let spaced: String = keys.chars().map(spell).collect();
        self.send(&format!("{PAUSE}{spaced}"))
    }

    #[track_caller]
    pub fn unlock(&mut self) -> &mut Self {
        self.wait_for("Tab to review").press("\t")
    }

    pub fn text(&self) -> String {
        self.parser.screen().contents()
    }

    /// Takes in the next piece of output, if one comes within `patience`.
    pub fn read(&mut self, patience: Duration) -> Result<(), RecvTimeoutError> {
        let bytes = self.output.recv_timeout(patience)?;
        self.parser.process(&bytes);
        self.raw.extend(bytes);
        Ok(())
    }

    #[track_caller]
    pub fn wait_until(&mut self, what: &str, is_met: impl Fn(&str) -> bool) -> &mut Self {
        let deadline = Instant::now() + PATIENCE;
        while !is_met(&self.text()) {
            if let Err(error) = self.read(deadline.saturating_duration_since(Instant::now())) {
                panic!("waiting for {what:?}: {error}\n{}", self.text());
            }
        }
        self
    }

    #[track_caller]
    pub fn wait_for(&mut self, text: &str) -> &mut Self {
        self.wait_until(text, |screen| screen.contains(text))
    }

    /// Reads to the end and returns the exit status.
    #[track_caller]
    pub fn finish(&mut self) -> u32 {
        loop {
            match self.read(PATIENCE) {
                Ok(()) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    return self.child.wait().unwrap().exit_code();
                }
                Err(RecvTimeoutError::Timeout) => panic!("it did not exit\n{}", self.text()),
            }
        }
    }
}

impl Drop for Pty {
    fn drop(&mut self) {
        if self.child.try_wait().is_ok_and(|status| status.is_none()) {
            _ = self.child.kill();
        }
    }
}
