//! Looks a ref up in git's reftable format, which gix does not read.
//!
//! A folder holds a stack of tables, of which a later one outranks an earlier. A table starts with
//! blocks of refs in the order of their names. Its indexes and logs follow, and are not needed.

use crate::files::{SETTINGS_BYTES, STORE_BYTES, Tree};
use gix::ObjectId;
use std::path::Path;

pub enum Record {
    Deleted,
    Object(ObjectId),
    /// The name of another ref.
    Symbolic(String),
}

pub fn find(tree: &Tree, folder: &Path, name: &str) -> Option<Record> {
    let stack = tree.read_text(&folder.join("tables.list"), SETTINGS_BYTES).ok()??;
    for table in stack.lines().rev() {
        // An earlier table must not answer for one that is damaged.
        let table = tree.read(&folder.join(table), STORE_BYTES).ok()?;
        if let Some(record) = search(&table, name.as_bytes())? {
            return Some(record);
        }
    }
    None
}

/// `None` if the table is damaged, and `Some(None)` if it says nothing of that name.
fn search(table: &[u8], wanted: &[u8]) -> Option<Option<Record>> {
    let (mut header_bytes, hash_bytes) = match (table.get(..5)?, table.get(24..28)?) {
        (b"REFT\x01", _) => (24, 20),
        (b"REFT\x02", b"sha1") => (28, 20),
        (b"REFT\x02", b"s256") => (28, 32),
        _ => return None,
    };
    let mut rest = table;
    // The first block's length includes the table's header.
    while let [b'r', a, b, c] = *rest.get(header_bytes..header_bytes + 4)? {
        let (block, after) = rest.split_at_checked(u32::from_be_bytes([0, a, b, c]) as usize)?;
        let (block, restarts) = block.split_last_chunk()?;
        let end = block.len().checked_sub(3 * usize::from(u16::from_be_bytes(*restarts)))?;
        let (mut records, mut name) = (Bytes(block.get(header_bytes + 4..end)?), Vec::new());
        while !records.0.is_empty() {
            let record = records.record(&mut name, hash_bytes)?;
            if name == wanted {
                return Some(Some(record));
            }
        }
        let padding = after.iter().position(|byte| *byte != 0)?;
        (rest, header_bytes) = (&after[padding..], 0);
    }
    Some(None)
}

struct Bytes<'a>(&'a [u8]);

impl<'a> Bytes<'a> {
    fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.0.split_off(..length)
    }

    /// Seven bits to a byte, as in the offsets of a pack.
    fn number(&mut self) -> Option<usize> {
        let mut number = 0_usize;
        loop {
            let byte = self.take(1)?[0];
            number |= usize::from(byte & 0x7f);
            if byte < 0x80 {
                return Some(number);
            }
            number = number.checked_add(1)?.checked_mul(0x80)?;
        }
    }

    /// A record spells only how its name differs from the one before, which `name` holds.
    fn record(&mut self, name: &mut Vec<u8>, hash_bytes: usize) -> Option<Record> {
        let (shared, length_and_kind) = (self.number()?, self.number()?);
        name.truncate(shared);
        name.extend(self.take(length_and_kind >> 3)?);
        let _update_index = self.number()?;
        match length_and_kind & 7 {
            0 => Some(Record::Deleted),
            // A tag is followed by what it points at.
            hashes @ (1 | 2) => {
                let first = &self.take(hashes * hash_bytes)?[..hash_bytes];
                ObjectId::try_from(first).ok().map(Record::Object)
            }
            3 => {
                let length = self.number()?;
                Some(Record::Symbolic(String::from_utf8_lossy(self.take(length)?).into()))
            }
            _ => None,
        }
    }
}
