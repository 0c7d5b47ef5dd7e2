//! Sets and clears skip-worktree bits in git's index, which also holds the user's staged work.
//!
//! gix writes each entry. Its writer for the whole file would turn version 4 into 3 and drop what
//! git needs to redo a conflict, so the frame and the extensions are carried over here.

use super::checkout::Checkout;
use super::locked;
use crate::files::platform;
use anyhow::{Context, Result, ensure};
use gix::hash::Kind;
use gix::index::entry::Flags;
use gix::index::{State, Version, extension};

const HEADER_BYTES: usize = 12;
const STAT_BYTES: usize = 40;
/// Offsets and caches that no longer fit, and the link to the other half of a split index, which is
/// written whole. Git makes each of them again.
const OUTDATED: [&[u8; 4]; 4] = [b"EOIE", b"IEOT", b"FSMN", b"link"];

/// `wanted` says by an entry's path whether it should have the bit, or `None` to leave it.
pub fn set(checkout: &Checkout, wanted: impl Fn(&[u8]) -> Option<bool>) -> Result<()> {
    let file = checkout.index_file();
    // With a newer time, git would miss an edit made in the same second as the last `git add`.
    let modified = platform::open_without_blocking(&file).and_then(|it| it.metadata()?.modified());
    locked::rewrite(&file, modified.ok(), |before| {
        let (mut index, mut has_changed) = (checkout.index()?, false);
        for (entry, path) in index.entries_mut_with_paths() {
            let has_it = entry.flags.contains(Flags::SKIP_WORKTREE);
            if entry.stage_raw() == 0 && wanted(path) == Some(!has_it) {
                entry.flags.toggle(Flags::SKIP_WORKTREE);
                // What git remembers of the file no longer holds, so it must compare the content.
                (entry.stat, has_changed) = (Default::default(), true);
            }
            let is_extended = entry.flags.intersects(Flags::SKIP_WORKTREE | Flags::INTENT_TO_ADD);
            entry.flags.set(Flags::EXTENDED, is_extended);
        }
        if has_changed { encode(&index, before) } else { Ok(before.to_vec()) }
    })
}

fn checksum(bytes: &[u8], hash: Kind) -> Result<gix::ObjectId> {
    let mut hasher = gix::hash::hasher(hash);
    hasher.update(bytes);
    hasher.try_finalize().ok().context("git's index cannot be hashed")
}

fn encode(index: &State, before: &[u8]) -> Result<Vec<u8>> {
    let (hash, entries, damaged) = (index.object_hash(), index.entries(), "git's index is damaged");
    let (body, stored) = before.split_at(before.len().saturating_sub(hash.len_in_bytes()));
    // `index.skipHash` leaves zeros there.
    ensure!(
        stored == hash.null().as_bytes() || stored == checksum(body, hash)?.as_bytes(),
        damaged
    );
    let version: u32 = match index.version() {
        Version::V4 => 4,
        _ if entries.iter().any(|entry| entry.flags.contains(Flags::EXTENDED)) => 3,
        _ => 2,
    };
    let count = u32::try_from(entries.len())?;
    let mut out = [*b"DIRC", version.to_be_bytes(), count.to_be_bytes()].concat();
    let mut previous: &[u8] = &[];
    for entry in entries {
        let (start, path): (_, &[u8]) = (out.len(), entry.path(index));
        entry.write_to(&mut out, index)?;
        if version == 4 {
            // Its path is spelled as how much to cut from the one before, and what to add.
            let shared = previous.iter().zip(path).take_while(|(a, b)| a == b).count();
            out.truncate(out.len() - path.len() - 1);
            out.extend([&number(previous.len() - shared), &path[shared..], b"\0"].concat());
            previous = path;
        } else {
            out.resize(start + (out.len() - start).next_multiple_of(8), 0);
        }
    }
    let rest = after_the_entries(before, index.version(), hash).context(damaged)?;
    for (name, data) in extension::Iter::new_without_checksum(rest, hash).into_iter().flatten() {
        if !OUTDATED.contains(&&name) {
            out.extend([&name, &u32::try_from(data.len())?.to_be_bytes(), data].concat());
        }
    }
    out.extend(checksum(&out, hash)?.as_bytes());
    Ok(out)
}

/// Seven bits to a byte, as in the offsets of a pack.
fn number(mut value: usize) -> Vec<u8> {
    let mut bytes = vec![value as u8 & 0x7f];
    while value >= 0x80 {
        value = (value >> 7) - 1;
        bytes.insert(0, value as u8 | 0x80);
    }
    bytes
}

fn after_the_entries(index: &[u8], version: Version, hash: Kind) -> Option<&[u8]> {
    let (header, mut rest) = index.split_at_checked(HEADER_BYTES)?;
    for _ in 0..u32::from_be_bytes(*header.last_chunk()?) {
        let flags = STAT_BYTES + hash.len_in_bytes();
        let is_extended = rest.get(flags)? & 0x40 != 0;
        let mut end = flags + if is_extended { 4 } else { 2 };
        if version == Version::V4 {
            end += rest.get(end..)?.iter().position(|byte| *byte < 0x80)? + 1;
        }
        end += memchr::memchr(0, rest.get(end..)?)? + 1;
        rest = rest.get(if version == Version::V4 { end } else { end.next_multiple_of(8) }..)?;
    }
    Some(rest)
}
