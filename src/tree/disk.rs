//! The files on this machine.

#![expect(clippy::disallowed_methods, reason = "this is where the disk is read")]

use super::storage::{FileType, Stat, Storage};
use crate::platform;
use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

#[derive(Debug)]
pub struct Disk;

fn type_of(file_type: fs::FileType) -> FileType {
    match file_type {
        _ if file_type.is_file() => FileType::File,
        _ if file_type.is_dir() => FileType::Folder,
        _ if file_type.is_symlink() => FileType::Link,
        _ => FileType::Special,
    }
}

fn stat_of(metadata: &Metadata) -> Stat {
    let executable = platform::is_executable(metadata);
    Stat { file_type: type_of(metadata.file_type()), size: metadata.len(), executable }
}

impl Storage for Disk {
    fn stat(&self, path: &Path) -> io::Result<Stat> {
        Ok(stat_of(&fs::metadata(path)?))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, FileType)>> {
        let describe = |entry: fs::DirEntry| Ok((entry.file_name(), type_of(entry.file_type()?)));
        fs::read_dir(folder)?.map(|entry| describe(entry?)).collect()
    }

    fn open(&self, path: &Path) -> io::Result<(Box<dyn Read>, Stat)> {
        let file = platform::open_without_blocking(path)?;
        let stat = stat_of(&file.metadata()?);
        Ok((Box::new(file), stat))
    }

    /// Hosts on Windows key their files by `C:\…`, not by the `\\?\C:\…` that the system gives.
    fn real(&self, path: &Path) -> io::Result<PathBuf> {
        dunce::canonicalize(path)
    }

    fn link_target(&self, path: &Path) -> io::Result<PathBuf> {
        fs::read_link(path)
    }
}
