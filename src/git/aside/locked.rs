//! Rewrites one of git's own files under the lock that git takes for it.

use crate::files::paths::parent;
use crate::files::{STORE_BYTES, Tree, is_absent, path_text, platform, write};
use anyhow::{Context, Result, bail, ensure};
use bstr::ByteSlice;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// All that our lock holds, so that one left by a kill can be told from git's.
const OUR_LOCK: &[u8] = b"skillvet holds this lock.\n";
const ATTEMPTS: usize = 20;
const PAUSE: Duration = Duration::from_millis(50);

/// A missing file is an empty one.
pub fn read(file: &Path) -> io::Result<Vec<u8>> {
    match Tree::disk().read(file, STORE_BYTES) {
        Err(error) if is_absent(&error) => Ok(Vec::new()),
        bytes => bytes,
    }
}

fn lock_of(file: &Path) -> PathBuf {
    file.with_added_extension("lock")
}

/// Removes the lock and the temporary files that a killed skillvet left at `file`.
pub fn clear_leftovers(file: &Path) {
    let lock = lock_of(file);
    let is_ours = Tree::disk().read(&lock, OUR_LOCK.len() as u64).is_ok_and(|it| it == OUR_LOCK);
    if is_ours && platform::open_without_blocking(&lock).is_ok_and(|it| it.try_lock().is_ok()) {
        _ = std::fs::remove_file(lock);
    }
    write::remove_leftovers_in(parent(file));
}

/// A file that `edit` leaves empty is removed, and so is its folder if that is empty then.
pub fn rewrite(
    file: &Path,
    modified: Option<SystemTime>,
    edit: impl Fn(&[u8]) -> Result<Vec<u8>>,
) -> Result<()> {
    clear_leftovers(file);
    for _ in 0..ATTEMPTS {
        let before = read(file).with_context(|| format!("cannot read {}", path_text(file)))?;
        let after = edit(&before)?;
        let write = || replace(file, &before, &after, modified);
        if after == before
            || write().with_context(|| format!("cannot write {}", path_text(file)))?
        {
            _ = std::fs::remove_dir(parent(file));
            return Ok(());
        }
        std::thread::sleep(PAUSE);
    }
    bail!("another git command holds {}", path_text(lock_of(file)))
}

/// False if git holds the lock, or came between. The slow part is done before the lock is taken.
fn replace(file: &Path, before: &[u8], after: &[u8], modified: Option<SystemTime>) -> Result<bool> {
    let (disk, folder) = (Tree::disk(), parent(file));
    ensure!(!disk.is_link(file) && !disk.is_link(folder), "it is a link, or lies behind one");
    std::fs::create_dir_all(folder)?;
    let staged = write::stage_replacement(file, after)?;
    if before.is_empty() {
        platform::make_world_readable(staged.as_file())?;
    }
    if let Some(time) = modified {
        staged.as_file().set_modified(time)?;
    }
    let mut lock = write::stage(folder)?;
    lock.write_all(OUR_LOCK)?;
    let _held = match lock.persist_noclobber(lock_of(file)) {
        Err(failure) if failure.error.kind() == io::ErrorKind::AlreadyExists => return Ok(false),
        held => held.map_err(|failure| failure.error)?,
    };
    let replaced = read(file).and_then(|now| match after {
        _ if now != before => Ok(false),
        [] => std::fs::remove_file(file).map(|()| true),
        _ => staged.persist(file).map(|_| true).map_err(|failure| failure.error),
    });
    // The file is in place by now, so a failure here must not pass for "nothing was written".
    _ = std::fs::remove_file(lock_of(file));
    _ = platform::sync_folder(folder);
    Ok(replaced?)
}

/// Our lines go first, where they need no line end of the user's and outrank nothing of theirs.
pub fn add_lines(file: &Path, lines: &str) -> Result<()> {
    rewrite(file, None, |text| {
        let rest = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
        let new = if text.contains_str(lines) { "" } else { lines };
        Ok([&text[..text.len() - rest.len()], new.as_bytes(), rest].concat())
    })
}

pub fn remove_lines(file: &Path, lines: &str) -> Result<()> {
    rewrite(file, None, |text| Ok(text.replace(lines, "")))
}
