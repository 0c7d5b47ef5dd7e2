//! JSON that is safe to print: invisible characters leave as `\u` escapes and parse back exactly.

use super::invisible::class_of;
use serde::Serialize;
use std::io::{self, Write};

/// Indented, with a final newline.
pub fn write(out: impl Write, value: &impl Serialize) -> io::Result<()> {
    let mut out = Escaping(out);
    serde_json::to_writer_pretty(&mut out, value)?;
    out.0.write_all(b"\n")
}

/// serde_json writes whole characters, and anything past `~` can only be inside a string.
struct Escaping<W>(W);

impl<W: Write> Write for Escaping<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if bytes.iter().fold(true, |plain, byte| plain & (*byte < 0x7F)) {
            return self.0.write(bytes);
        }
        for character in String::from_utf8_lossy(bytes).chars() {
            if character > '~' && class_of(character).is_some() {
                for unit in character.encode_utf16(&mut [0; 2]) {
                    write!(self.0, "\\u{unit:04x}")?;
                }
            } else {
                self.0.write_all(character.encode_utf8(&mut [0; 4]).as_bytes())?;
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
