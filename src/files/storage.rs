//! What a [`Tree`](super::Tree) needs from the place where its files are kept.

use std::ffi::OsString;
use std::io::{self, Read};
use std::panic::RefUnwindSafe;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FileType {
    File,
    Folder,
    Link,
    /// A pipe, socket or device.
    Special,
}

impl From<std::fs::FileType> for FileType {
    fn from(file_type: std::fs::FileType) -> Self {
        match file_type {
            _ if file_type.is_file() => Self::File,
            _ if file_type.is_dir() => Self::Folder,
            _ if file_type.is_symlink() => Self::Link,
            _ => Self::Special,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Stat {
    pub file_type: FileType,
    pub size: u64,
    pub executable: bool,
}

/// Paths are absolute. Every method but `link_target` follows links.
pub trait Storage: Send + Sync + RefUnwindSafe + std::fmt::Debug {
    fn stat(&self, path: &Path) -> io::Result<Stat>;
    fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, FileType)>>;
    /// The `Stat` is of what was opened, so a swap after a listing cannot fool the caller.
    fn open(&self, path: &Path) -> io::Result<(Box<dyn Read>, Stat)>;
    /// The same place, with no link and no `..` in its path.
    fn real(&self, path: &Path) -> io::Result<PathBuf>;
    /// What a link holds, as it is written.
    fn link_target(&self, path: &Path) -> io::Result<PathBuf>;
    /// A commit has no index to ask, and all its files are tracked.
    fn is_a_commit(&self) -> bool {
        false
    }
}
