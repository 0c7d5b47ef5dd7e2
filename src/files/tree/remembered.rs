//! Spares the gate a second look at the disk.
//!
//! Discovery lists each skill's folders and opens its markdown files, and a moment later the gate
//! needs the hashes of the same files. A tree that remembers takes those hashes at the first
//! reading. It lasts for one check, and nothing of it is stored.

use super::{Memo, Tree, sha256};
use crate::files::file_names::may_be_among_skills;
use crate::files::{FileType, Stat};
use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::sync::Arc;

type Listing = Vec<(OsString, FileType)>;

#[derive(Default)]
pub struct Remembered {
    listings: Memo<Listing>,
    files: Memo<KnownFile>,
}

pub struct KnownFile {
    pub stat: Stat,
    pub sha256: String,
}

impl Tree {
    /// The disk for one check. Nothing watches it, so it takes no notes.
    pub fn for_one_check() -> Self {
        Self { remembered: Some(Arc::default()), asked: None, ..Self::disk() }
    }

    /// `None` unless this tree remembers, and the path is likely to come up again.
    pub(super) fn memory_for(&self, path: &Path) -> Option<&Remembered> {
        self.remembered.as_deref().filter(|_| may_be_among_skills(path))
    }

    pub(super) fn listing(&self, folder: &Path) -> io::Result<Listing> {
        let Some(memory) = self.memory_for(folder) else { return self.storage.list(folder) };
        match memory.listings.known(folder) {
            Some(known) => Ok(known.to_vec()),
            None => Ok(memory.listings.keep(folder, self.storage.list(folder)?).to_vec()),
        }
    }

    /// Keeps the hash of a file that was read whole, and hands its bytes back.
    pub(super) fn remember(&self, path: &Path, stat: Stat, bytes: Vec<u8>) -> Vec<u8> {
        if let Some(memory) = self.memory_for(path) {
            let stat = Stat { size: bytes.len() as u64, ..stat };
            memory.files.keep(path, KnownFile { stat, sha256: sha256(&bytes) });
        }
        bytes
    }

    pub(super) fn known_file(&self, path: &Path) -> Option<Arc<KnownFile>> {
        self.memory_for(path)?.files.known(path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_look_at_the_start_of_a_file_gives_the_hash_of_all_of_it() {
        let scratch = tempfile::tempdir().unwrap();
        let file = scratch.path().join("skills.md");
        for size in [0, 5, 64 << 10, (64 << 10) + 1] {
            let (bytes, tree) = (vec![b'a'; size], Tree::for_one_check());
            std::fs::write(&file, &bytes).unwrap();
            assert_eq!(tree.read_start(&file, 3).unwrap(), bytes[..size.min(3)]);
            let hashed = tree.hash_without_bytes(&file, 1 << 20).unwrap();
            assert_eq!((hashed.sha256, hashed.size), (sha256(&bytes), size as u64));
            assert_eq!(tree.hash_without_bytes(&file, 4).is_ok(), size <= 4);
        }
    }
}
