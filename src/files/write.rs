//! Writes that never leave half a file.

#![expect(clippy::disallowed_methods, reason = "a write is about the disk itself")]

use super::paths::parent;
use super::{FileType, Tree, platform};
use anyhow::{Result, bail};
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

const PREFIX: &str = ".skillvet-";
const SUFFIX: &str = ".tmp";

/// A private temporary file in `folder`, which [`commit`] later puts in place.
pub fn stage(folder: &Path) -> io::Result<NamedTempFile> {
    stage_with_mode(folder, 0o600)
}

/// The umask applies to `mode`.
pub fn stage_with_mode(folder: &Path, mode: u32) -> io::Result<NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    if let Some(permissions) = platform::permissions(mode) {
        builder.permissions(permissions);
    }
    let staged = builder.prefix(PREFIX).suffix(SUFFIX).tempfile_in(folder)?;
    // The lock ends with the process, which tells a leftover from a file that is being written.
    _ = staged.as_file().try_lock();
    Ok(staged)
}

/// The temporary files in `folder` whose writer was killed.
pub fn leftovers_in(folder: &Path) -> Vec<PathBuf> {
    let is_ours = |name: &OsStr| {
        let random = name.to_str().and_then(|name| name.strip_prefix(PREFIX)?.strip_suffix(SUFFIX));
        random.is_some_and(|random| random.len() == 6)
    };
    let entries = Tree::disk().list(folder, is_ours).unwrap_or_default().into_iter();
    let files = entries.filter(|(_, file_type)| *file_type == FileType::File);
    let is_unlocked = |file: &PathBuf| File::open(file).is_ok_and(|file| file.try_lock().is_ok());
    files.map(|(name, _)| folder.join(name)).filter(is_unlocked).collect()
}

pub fn remove_leftovers_in(folder: &Path) {
    leftovers_in(folder).into_iter().for_each(|file| _ = std::fs::remove_file(file));
}

/// The first of `name.1`, `name.2` and so on that is free. No host loads such a name.
pub fn spare_name(tree: &Tree, path: &Path) -> PathBuf {
    let mut names = (1..).map(|number| path.with_added_extension(number.to_string()));
    names.find(|name| !tree.is_taken(name)).unwrap_or_default()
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
    let disk = Tree::disk();
    let target = disk.destination(path);
    for _ in 0..ATTEMPTS {
        let before = disk.read_text(&target, limit)?;
        let after = rewrite(before.as_deref())?;
        platform::create_private_folder(parent(&target))?;
        let staged = stage_replacement(&target, after.as_bytes())?;
        if disk.read_text(&target, limit)? == before {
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
