//! Keeps a file that we create in a checkout out of `git status`.

use super::checkout::{Checkout, root_above};
use super::{exclude, locked};
use crate::files::{Env, portable_text};
use anyhow::Result;
use std::path::{Path, PathBuf};

/// The repository's `info/exclude` with our lines for it; `None` outside a repository.
fn lines_for(env: &Env, file: &Path) -> Option<(PathBuf, String)> {
    let root = root_above(file)?;
    let path = portable_text(file.strip_prefix(root).ok()?);
    let lines = format!("# skillvet keeps rules in:\n{}\n", exclude::pattern(&path));
    let checkout = Checkout::at(env, root).ok().filter(|_| !path.contains(char::is_control))?;
    Some((checkout.exclude_file(), lines))
}

pub fn exclude_own_file(env: &Env, file: &Path) -> Result<()> {
    lines_for(env, file).map_or(Ok(()), |(list, lines)| locked::add_lines(&list, &lines))
}

pub fn stop_excluding(env: &Env, file: &Path) -> Result<()> {
    lines_for(env, file).map_or(Ok(()), |(list, lines)| locked::remove_lines(&list, &lines))
}
