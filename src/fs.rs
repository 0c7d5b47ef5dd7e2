//! Bounded reads that never hang, and writes that never leave half a file.

use crate::platform::{self, path_text};
use anyhow::{Context, Result, bail};
use std::fs::{File, Metadata};
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};
use tempfile::NamedTempFile;

/// Opens a regular file. The handle is checked, so a swap after a listing cannot fool it.
pub fn open(path: &Path) -> io::Result<(File, Metadata)> {
    let file = platform::open_without_blocking(path)?;
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Err(not_a_file());
    }
    Ok((file, metadata))
}

pub fn not_a_file() -> io::Error {
    io::Error::other("it is not a regular file but a folder, pipe, socket or device")
}

/// Reads a regular file of at most `limit` bytes.
pub fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let (file, metadata) = open(path)?;
    read_open(file, &metadata, limit)
}

pub fn read_open(file: File, metadata: &Metadata, limit: u64) -> io::Result<Vec<u8>> {
    let too_large = || {
        let message = format!("it is larger than the limit of {} MiB", limit >> 20);
        io::Error::new(io::ErrorKind::FileTooLarge, message)
    };
    if metadata.len() > limit {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    file.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit { Err(too_large()) } else { Ok(bytes) }
}

pub fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

/// Whether anything has this name; `Path::exists` overlooks a dangling link.
pub fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// Reads a UTF-8 file that need not exist.
pub fn read_text(path: &Path, limit: u64) -> Result<Option<String>> {
    match read(path, limit) {
        Ok(bytes) => Ok(Some(
            String::from_utf8(bytes)
                .context("it is not UTF-8 (saved as UTF-16 or a legacy encoding?)")?,
        )),
        Err(error) if is_absent(&error) => Ok(None),
        Err(error) => Err(error.into()),
    }
}

pub fn real_or_same(path: &Path) -> PathBuf {
    platform::real_path(path).unwrap_or_else(|_| path.to_owned())
}

pub fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

pub fn name_of(path: &Path) -> String {
    path_text(path.file_name().unwrap_or_default())
}

/// Where a link leads, or would lead if its target existed.
pub fn destination(link: &Path) -> PathBuf {
    platform::real_path(link).unwrap_or_else(|_| match link.read_link() {
        Ok(target) => tidy(&real_or_same(parent(link)).join(target)),
        Err(_) => link.to_owned(),
    })
}

/// Removes `.` and `..` without asking the disk.
pub fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => _ = tidied.pop(),
            Component::CurDir => {}
            _ => tidied.push(part),
        }
    }
    tidied
}

/// A private temporary file in `folder`, which [`commit`] later puts in place.
pub fn stage(folder: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new().prefix(".skillvet-").suffix(".tmp").tempfile_in(folder)
}

pub fn commit(staged: NamedTempFile, path: &Path) -> io::Result<()> {
    staged.persist(path).map_err(|failure| failure.error)?;
    // The file is in place by now, so a failure here must not pass for "nothing was written".
    _ = platform::sync_folder(parent(path));
    Ok(())
}

/// Stages `bytes` beside `path` with the mode that `path` has.
pub fn stage_replacement(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let mut staged = stage(parent(path))?;
    staged.write_all(bytes)?;
    if let Ok(existing) = path.metadata() {
        staged.as_file().set_permissions(existing.permissions())?;
    }
    staged.as_file().sync_all()?;
    Ok(staged)
}

/// Rewrites a file that another program also writes, without a lock that it would honour.
/// If the file changes under us, `rewrite` runs again on the new text.
pub fn update(
    path: &Path,
    limit: u64,
    mut rewrite: impl FnMut(Option<&str>) -> Result<String>,
) -> Result<()> {
    const ATTEMPTS: usize = 20;
    let target = destination(path);
    for _ in 0..ATTEMPTS {
        let before = read_text(&target, limit)?;
        let after = rewrite(before.as_deref())?;
        platform::create_private_folder(parent(&target))?;
        let staged = stage_replacement(&target, after.as_bytes())?;
        if read_text(&target, limit)? == before {
            return Ok(commit(staged, &target)?);
        }
    }
    bail!("another program keeps rewriting it")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn update_starts_over_when_another_program_writes_in_between() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("ledger");
        std::fs::write(&path, "old").unwrap();
        update(&path, 100, |text| {
            if text == Some("old") {
                std::fs::write(&path, "theirs").unwrap();
            }
            Ok(format!("{} ours", text.unwrap()))
        })
        .unwrap();
        assert_eq!(std::fs::read_to_string(&path).unwrap(), "theirs ours");
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
