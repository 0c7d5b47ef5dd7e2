//! Work on paths that needs no disk.

use crate::platform::path_text;
use std::path::{Component, Path, PathBuf};

pub fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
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
