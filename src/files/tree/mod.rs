//! The one reader. Hosts and content ask a [`Tree`] for files, and never the disk itself.
//!
//! A tree notes every question, so whatever was worked out from it can be kept up to date by
//! watching just those paths. Its reads are bounded, and never wait on a pipe or a device.

mod disk;
mod hashed;
pub mod links;
mod memo;
mod remembered;

pub use hashed::sha256;
pub use memo::Memo;

use super::paths::{parent, tidy};
use super::{FileType, MARKDOWN_BYTES, Stat, Storage};
use anyhow::Context;
use std::ffi::{OsStr, OsString};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub struct Tree {
    storage: Arc<dyn Storage>,
    shared: Arc<hashed::SharedFiles>,
    /// `None` where nothing will be watched.
    asked: Option<Mutex<Asked>>,
    remembered: Option<Arc<remembered::Remembered>>,
}

/// Up to this size, reading a file whole costs less than opening it again later.
const SMALL_FILE_BYTES: u64 = 64 << 10;

/// Says by a file's name whether it is of interest.
pub type NameFilter = fn(&OsStr) -> bool;

/// The paths that a tree looked up or listed, so that `watch` can watch exactly those.
#[derive(Debug, Default)]
pub struct Asked {
    /// Whether or not they exist.
    pub paths: Vec<PathBuf>,
    /// Each listed folder, with the files in it that were wanted.
    pub listed: Vec<(PathBuf, NameFilter)>,
}

pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

pub fn not_a_file() -> io::Error {
    io::Error::other("it is not a regular file but a folder, pipe, socket or device")
}

fn check_size(size: u64, limit: u64) -> io::Result<()> {
    let message = || format!("it is larger than the limit of {} MiB", limit >> 20);
    if size > limit { Err(io::Error::new(io::ErrorKind::FileTooLarge, message())) } else { Ok(()) }
}

/// A file can grow after its size was taken, so the limit is checked twice.
fn read_at_most(file: impl Read, size: u64, limit: u64) -> io::Result<Vec<u8>> {
    check_size(size, limit)?;
    let mut bytes = Vec::with_capacity(size as usize + 1);
    file.take(limit + 1).read_to_end(&mut bytes)?;
    check_size(bytes.len() as u64, limit)?;
    Ok(bytes)
}

impl Tree {
    pub fn new(storage: Arc<dyn Storage>) -> Self {
        Self { storage, shared: Arc::default(), asked: Some(Mutex::default()), remembered: None }
    }

    pub fn disk() -> Self {
        Self::new(Arc::new(disk::Disk))
    }

    /// The same tree over other files.
    pub fn with_storage(self, storage: Arc<dyn Storage>) -> Self {
        Self { storage, ..self }
    }

    pub fn storage(&self) -> Arc<dyn Storage> {
        self.storage.clone()
    }

    /// A tree that shares this one's hashes, but keeps its own [`Asked`].
    pub fn with_own_notes(&self) -> Self {
        let (shared, remembered) = (self.shared.clone(), self.remembered.clone());
        let asked = self.asked.as_ref().map(|_| Mutex::default());
        Self { storage: self.storage(), shared, asked, remembered }
    }

    /// Hands over the notes so far.
    pub fn take_asked(&self) -> Asked {
        let Some(asked) = &self.asked else { return Asked::default() };
        let mut asked = std::mem::take(&mut *locked(asked));
        asked.paths.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
        asked.paths.dedup_by(|a, b| a.as_os_str() == b.as_os_str());
        asked.paths.shrink_to_fit();
        asked
    }

    fn note<'a>(&self, path: &'a Path) -> &'a Path {
        if let Some(asked) = &self.asked {
            let copy = path.to_owned();
            locked(asked).paths.push(copy);
        }
        path
    }

    pub fn stat(&self, path: &Path) -> io::Result<Stat> {
        self.known_file(path)
            .map_or_else(|| self.storage.stat(self.note(path)), |file| Ok(file.stat))
    }

    /// All but the files that `wanted` turns down, in byte order.
    pub fn list(&self, folder: &Path, wanted: NameFilter) -> io::Result<Vec<(OsString, FileType)>> {
        if let Some(asked) = &self.asked {
            let copy = folder.to_owned();
            locked(asked).listed.push((copy, wanted));
        }
        let mut entries = self.listing(folder)?;
        entries.retain(|(name, kind)| {
            matches!(kind, FileType::Folder | FileType::Link) || wanted(name)
        });
        entries.sort_unstable();
        Ok(entries)
    }

    /// Opens a regular file, and nothing else.
    pub fn open(&self, path: &Path) -> io::Result<(Box<dyn Read>, Stat)> {
        let (file, stat) = self.storage.open(self.note(path))?;
        if stat.file_type == FileType::File { Ok((file, stat)) } else { Err(not_a_file()) }
    }

    pub fn real(&self, path: &Path) -> io::Result<PathBuf> {
        self.storage.real(self.note(path))
    }

    /// `None` for anything but a link.
    pub fn link_target(&self, path: &Path) -> Option<PathBuf> {
        self.storage.link_target(self.note(path)).ok()
    }

    pub fn exists(&self, path: &Path) -> bool {
        self.stat(path).is_ok()
    }

    pub fn is_file(&self, path: &Path) -> bool {
        self.stat(path).is_ok_and(|stat| stat.file_type == FileType::File)
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        self.stat(path).is_ok_and(|stat| stat.file_type == FileType::Folder)
    }

    /// Whether the user may not even open a known name in this folder.
    pub fn is_closed(&self, folder: &Path) -> bool {
        let inside = self.storage.stat(&folder.join("any"));
        inside.is_err_and(|error| error.kind() == io::ErrorKind::PermissionDenied)
    }

    pub fn is_link(&self, path: &Path) -> bool {
        self.link_target(path).is_some()
    }

    /// Whether anything has this name, even a link that leads nowhere.
    pub fn is_taken(&self, path: &Path) -> bool {
        self.exists(path) || self.is_link(path)
    }

    pub fn real_or_same(&self, path: &Path) -> PathBuf {
        self.real(path).unwrap_or_else(|_| path.to_owned())
    }

    /// Where a link leads, or would lead if its target existed.
    pub fn destination(&self, link: &Path) -> PathBuf {
        self.real(link).unwrap_or_else(|_| match self.link_target(link) {
            Some(target) => tidy(&self.real_or_same(parent(link)).join(target)),
            None => link.to_owned(),
        })
    }

    /// A whole file of at most `limit` bytes.
    pub fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        let (file, stat) = self.open(path)?;
        Ok(self.remember(path, stat, read_at_most(file, stat.size, limit)?))
    }

    /// The first `length` bytes of a file, or all of a shorter one.
    pub fn read_start(&self, path: &Path, length: u64) -> io::Result<Vec<u8>> {
        let (file, stat) = self.open(path)?;
        if stat.size > SMALL_FILE_BYTES || self.memory_for(path).is_none() {
            return read_at_most(file.take(length), length, length);
        }
        let mut bytes = self.remember(path, stat, read_at_most(file, stat.size, MARKDOWN_BYTES)?);
        bytes.truncate(length as usize);
        Ok(bytes)
    }

    /// A UTF-8 file that need not exist.
    pub fn read_text(&self, path: &Path, limit: u64) -> anyhow::Result<Option<String>> {
        let bytes = match self.read(path, limit) {
            Err(error) if is_absent(&error) => return Ok(None),
            bytes => bytes?,
        };
        let text = String::from_utf8(bytes);
        Ok(Some(text.context("it is not UTF-8 (saved as UTF-16 or a legacy encoding?)")?))
    }
}
