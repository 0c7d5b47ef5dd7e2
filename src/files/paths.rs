//! Work on paths that needs no disk.

use crate::files::{path_text, portable_text};
use gix::glob::wildmatch::Mode;
use std::path::{Component, Path, PathBuf};

pub fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// The same as `folder.join(name)`, which copies the folder and then moves the copy to make room.
pub fn inside(folder: &Path, name: impl AsRef<Path>) -> PathBuf {
    let name = name.as_ref();
    let mut path = PathBuf::with_capacity(folder.as_os_str().len() + 1 + name.as_os_str().len());
    path.extend([folder, name]);
    path
}

pub fn name_of(path: &Path) -> String {
    path_text(path.file_name().unwrap_or_default())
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

/// The way from `base` to `path`, with `..` where it takes that, the same on every system.
pub fn relative(base: &Path, path: &Path) -> String {
    let shared = base.components().zip(path.components()).take_while(|(a, b)| a == b).count();
    let up = base.components().skip(shared).map(|_| Component::ParentDir);
    portable_text(&up.chain(path.components().skip(shared)).collect::<PathBuf>())
}

/// Whether a path with `/` between its parts fits a glob, in any letter case.
pub fn fits(pattern: &str, path: &str) -> bool {
    let mode = Mode::NO_MATCH_SLASH_LITERAL | Mode::IGNORE_CASE;
    gix::glob::wildmatch(pattern.into(), path.into(), mode)
}
