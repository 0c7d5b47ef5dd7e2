//! `git worktree remove` spares a worktree with edits, but cannot see those that we set aside.
//! It also spares a locked one.

use super::checkout::Checkout;
use super::locked;
use crate::files::{Tree, write};
use std::io;
use std::path::PathBuf;

const REASON: &[u8] =
    b"skillvet has set aside a file with uncommitted edits here; `skillvet enable` gives it back\n";

fn file_for(checkout: &Checkout) -> PathBuf {
    checkout.folders.own.join("locked")
}

/// The main checkout needs no lock, and one of the user's serves as well.
pub fn take(checkout: &Checkout) -> io::Result<()> {
    let file = file_for(checkout);
    if checkout.folders.own == checkout.folders.common || Tree::disk().is_taken(&file) {
        return Ok(());
    }
    write::commit(write::stage_replacement(&file, REASON)?, &file)
}

pub fn release_unless(checkout: &Checkout, is_needed: impl Fn() -> bool) -> io::Result<()> {
    let file = file_for(checkout);
    let is_ours = locked::read(&file).is_ok_and(|reason| reason == REASON);
    if is_ours && !is_needed() { std::fs::remove_file(file) } else { Ok(()) }
}
