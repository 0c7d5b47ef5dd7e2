//! Approved content, one file for each digest, kept so that a later change can be shown.
//!
//! After the first line, each entry is a line of JSON and then that many bytes.

use crate::content::findings::text_of;
use crate::content::{self, Entry, Subject};
use crate::files::{Env, MARKDOWN_BYTES, Tree, platform, tree, write};
use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};
use std::collections::HashSet;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::Path;
use std::path::PathBuf;

/// No longer written. Its bytes are the file's own, with no hash beside them.
const VERSION_1: &str = "skillvet-copy 1\n";
/// Credentials are masked, so each entry's line also has the hash of the bytes as they are stored.
const VERSION_2: &str = "skillvet-copy 2\n";

#[derive(Serialize, Deserialize)]
struct EntryLine(
    Entry,
    Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")] Option<String>,
);

pub fn folder(env: &Env) -> PathBuf {
    env.data.join("copies")
}

fn file_name(digest: &str) -> String {
    digest.trim_start_matches("sha256:").chars().filter(char::is_ascii_hexdigit).collect()
}

/// Copies an item, provided that it still has this digest.
pub fn save(tree: &Tree, env: &Env, subject: &Subject, digest: &str) -> Result<()> {
    platform::create_private_folder(&folder(env))?;
    let mut out = BufWriter::with_capacity(64 << 10, write::stage(&folder(env))?);
    let mut written = out.write_all(VERSION_2.as_bytes());
    let content = subject.read(tree, |entry, bytes| {
        if written.is_ok() {
            written = write_entry(&mut out, subject, entry, bytes);
        }
    });
    let content = content.map_err(|unreadable| anyhow!(unreadable.cause))?;
    ensure!(content.digest == digest, "it changed since it was shown; look at it again");
    let staged = written.and_then(|()| out.into_inner().map_err(io::IntoInnerError::into_error));
    let staged = staged.context("its copy could not be written")?;
    staged.as_file().sync_all()?;
    staged.persist(folder(env).join(file_name(digest)))?;
    Ok(())
}

/// Makes the copies' names durable, once for however many were saved.
pub fn sync(env: &Env) -> io::Result<()> {
    platform::sync_folder(&folder(env))
}

fn write_entry(
    out: &mut impl Write,
    subject: &Subject,
    entry: &Entry,
    bytes: Option<&[u8]>,
) -> io::Result<()> {
    let text = bytes.and_then(|bytes| text_of(entry, bytes));
    let masked = text.as_deref().map(|text| subject.masked(entry, text));
    let bytes = masked.as_deref().map(str::as_bytes).or(bytes);
    let (length, stored_hash) =
        bytes.map(|bytes| (bytes.len() as u64, tree::sha256(bytes))).unzip();
    serde_json::to_writer(&mut *out, &EntryLine(entry.clone(), length, stored_hash))?;
    out.write_all(b"\n")?;
    out.write_all(bytes.unwrap_or_default())
}

/// Shows each entry of a copy to `visit`. It fails if the copy is not what was approved.
pub fn read(
    folder: &Path,
    digest: &str,
    mut visit: impl FnMut(&Entry, Option<&[u8]>),
) -> Result<()> {
    let file = folder.join(file_name(digest));
    ensure!(Tree::disk().is_taken(&file), "it was pruned or removed from the store");
    let mut input = BufReader::new(Tree::disk().open(&file)?.0);
    let mut line = String::new();
    input.read_line(&mut line)?;
    ensure!(line == VERSION_1 || line == VERSION_2, "its format is unknown");
    let mut entries = Vec::new();
    line.clear();
    while input.read_line(&mut line)? > 0 {
        let EntryLine(entry, length, stored_hash) = serde_json::from_str(&line)?;
        let mut bytes = Vec::new();
        (&mut input).take(length.unwrap_or(0).min(MARKDOWN_BYTES * 4)).read_to_end(&mut bytes)?;
        let expected = stored_hash.as_ref().or(entry.sha256.as_ref());
        ensure!(length.is_none() || expected == Some(&tree::sha256(&bytes)), "it is damaged");
        visit(&entry, length.map(|_| &*bytes));
        entries.push(entry);
        line.clear();
    }
    ensure!(content::digest_of(&entries) == digest, "it is damaged");
    Ok(())
}

/// Removes every other file. Returns how many, and their size.
pub fn keep_only(folder: &Path, digests: &[&str]) -> io::Result<(usize, u64)> {
    let kept: HashSet<String> = digests.iter().copied().map(file_name).collect();
    let (disk, mut bytes) = (Tree::disk(), 0);
    let mut files = match disk.list(folder, |_| true) {
        Err(error) if tree::is_absent(&error) => Vec::new(),
        files => files?,
    };
    files.retain(|(name, _)| !kept.contains(&*name.to_string_lossy()));
    for (name, _) in &files {
        let file = folder.join(name);
        bytes += disk.stat(&file).map_or(0, |stat| stat.size);
        std::fs::remove_file(file)?;
    }
    Ok((files.len(), bytes))
}
