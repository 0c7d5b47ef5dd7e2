//! The files on this machine.

#![expect(clippy::disallowed_methods, reason = "this is where the disk is read")]

use crate::files::{FileType, Stat, Storage, platform};
use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

#[derive(Debug)]
pub struct Disk;

fn stat_of(metadata: &Metadata) -> Stat {
    let executable = platform::is_executable(metadata);
    Stat { file_type: metadata.file_type().into(), size: metadata.len(), executable }
}

impl Storage for Disk {
    fn stat(&self, path: &Path) -> io::Result<Stat> {
        Ok(stat_of(&fs::metadata(path)?))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, FileType)>> {
        platform::list_folder(folder)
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
