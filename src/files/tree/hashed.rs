//! Hashes files, once each however many links lead to them.

use super::{Tree, check_size, locked, read_at_most};
use crate::files::{FOLDER_BYTES, MARKDOWN_BYTES, Stat};
use sha2::{Digest, Sha256};
use std::collections::HashMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

/// How many bytes of shared files stay in memory. Past this, small ones are read again.
const MOST_KEPT_BYTES: u64 = 64 << 20;

pub struct Hashed {
    pub sha256: String,
    pub size: u64,
    pub executable: bool,
    /// The very bytes that were hashed; `None` past the markdown limit, or if they were not wanted.
    pub bytes: Option<Vec<u8>>,
}

/// A file's own lock makes a second reader wait for the first.
type Slot = Arc<Mutex<Option<Arc<Hashed>>>>;

#[derive(Default)]
pub struct SharedFiles {
    by_real_path: Mutex<HashMap<PathBuf, Slot>>,
    kept_bytes: AtomicU64,
}

pub fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// A file can grow after its size was taken, so the limit is checked twice.
fn hash_in_blocks(file: impl Read, stat: Stat, limit: u64) -> io::Result<Hashed> {
    check_size(stat.size, limit)?;
    let (mut hasher, mut block, mut size) = (Sha256::new(), [0; 32 << 10], 0);
    let mut file = file.take(limit + 1);
    while let length @ 1.. = file.read(&mut block)? {
        hasher.update(&block[..length]);
        size += length as u64;
    }
    check_size(size, limit)?;
    let sha256 = hex::encode(hasher.finalize());
    Ok(Hashed { sha256, size, executable: stat.executable, bytes: None })
}

impl Tree {
    /// Hashes a file of at most `limit` bytes.
    pub fn hash(&self, path: &Path, limit: u64) -> io::Result<Hashed> {
        let (file, stat) = self.open(path)?;
        if stat.size > MARKDOWN_BYTES {
            return hash_in_blocks(file, stat, limit);
        }
        let bytes = read_at_most(file, stat.size, limit.min(MARKDOWN_BYTES))?;
        let (sha256, size) = (sha256(&bytes), bytes.len() as u64);
        Ok(Hashed { sha256, size, executable: stat.executable, bytes: Some(bytes) })
    }

    /// The same where nobody needs the bytes.
    pub fn hash_without_bytes(&self, path: &Path, limit: u64) -> io::Result<Hashed> {
        if let Some(file) = self.known_file(path).filter(|file| file.stat.size <= limit) {
            let Stat { size, executable, .. } = file.stat;
            return Ok(Hashed { sha256: file.sha256.clone(), size, executable, bytes: None });
        }
        let (file, stat) = self.open(path)?;
        hash_in_blocks(file, stat, limit)
    }

    /// The same for a file that other items may reach too.
    pub fn hash_shared(&self, real: &Path) -> io::Result<Arc<Hashed>> {
        let slot = locked(&self.shared.by_real_path).entry(real.to_owned()).or_default().clone();
        let mut known = locked(&slot);
        if let Some(hashed) = &*known {
            self.note(real);
            return Ok(hashed.clone());
        }
        let hashed = Arc::new(self.hash(real, FOLDER_BYTES)?);
        let size = hashed.bytes.as_ref().map_or(0, |bytes| bytes.len() as u64);
        let kept = &self.shared.kept_bytes;
        if size == 0 || kept.fetch_add(size, Ordering::Relaxed) < MOST_KEPT_BYTES {
            *known = Some(hashed.clone());
        }
        Ok(hashed)
    }
}
