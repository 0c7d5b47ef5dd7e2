//! The files that make up an item, and the digest of them that an approval is tied to.

pub mod diff;
pub mod effects;
mod entry;
pub mod findings;
mod list;
mod masking;
mod outline;
mod subject;

pub use diff::{DiffLine, FileDiff, Side};
pub use effects::manifest::{CLAUDE_FILES, CODEX_METADATA, HOOKS_FILE, MANIFEST, SERVERS_FILE};
pub use effects::{ALLOWS, Declared, Effect, Format, Mention, Origin};
pub use entry::{Entry, EntryKind, digest_of};
pub use findings::boxel::KIND_FIX;
pub use findings::{Examiner, HIDING_HTML, Report};
pub use list::{Listed, list};
pub use outline::Outline;
pub use subject::{Excerpt, Shape, Subject};

use crate::files::{FOLDER_BYTES, Hashed, MARKDOWN_BYTES, Tree, tree};
use crate::syntax::Unreadable;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub struct Content {
    /// The main file first, then by path.
    pub entries: Vec<Entry>,
    pub digest: String,
}

impl Subject {
    pub fn read(
        &self,
        tree: &Tree,
        visit: impl FnMut(&Entry, Option<&[u8]>),
    ) -> Result<Content, Unreadable> {
        read(tree, self, list(tree, self)?, visit)
    }

    /// The same content as [`Subject::read`] gives, for a caller that needs no bytes.
    pub fn hash(&self, tree: &Tree) -> Result<Content, Unreadable> {
        read_entries(tree, self, list(tree, self)?, false, |_, _| {})
    }
}

/// The formats that [`only_the_content`] looks into.
fn needs_bytes_for_digest(format: Format) -> bool {
    matches!(format, Format::Dotenv(_) | Format::Json(_))
}

/// For a file of which not all is content: its hash, and the text to show if that is not the file's.
fn only_the_content(format: Format, bytes: &[u8]) -> Option<(String, Option<String>)> {
    match format {
        Format::Dotenv(keys) => {
            let kept = effects::only_known_variables(&String::from_utf8_lossy(bytes), keys);
            let lines: Vec<&str> = kept.lines().filter(|line| !line.is_empty()).collect();
            Some((tree::sha256(lines.join("\n").as_bytes()), Some(kept)))
        }
        Format::Json(keys) => {
            let parse = || crate::syntax::config::json(str::from_utf8(bytes).ok()?).ok();
            Some((tree::sha256(effects::without_hosts_own_keys(parse, keys)?.as_bytes()), None))
        }
        _ => None,
    }
}

/// Reads every listed file and shows each entry to `visit`, with the very bytes that were hashed
/// unless they are secret.
/// A supporting file past the markdown limit is hashed but not held in memory.
pub fn read(
    tree: &Tree,
    subject: &Subject,
    listed: Vec<Listed>,
    visit: impl FnMut(&Entry, Option<&[u8]>),
) -> Result<Content, Unreadable> {
    read_entries(tree, subject, listed, true, visit)
}

fn read_entries(
    tree: &Tree,
    subject: &Subject,
    listed: Vec<Listed>,
    wants_bytes: bool,
    mut visit: impl FnMut(&Entry, Option<&[u8]>),
) -> Result<Content, Unreadable> {
    let mut entries = Vec::with_capacity(listed.len());
    for Listed { mut entry, source, is_shared } in listed {
        let Some(source) = source else {
            visit(&entry, None);
            entries.push(entry);
            continue;
        };
        let (format, is_main) = (subject.format_of(&entry), entry.kind == EntryKind::Main);
        let limit = if is_main { MARKDOWN_BYTES } else { FOLDER_BYTES };
        let hashed = if is_shared && !is_main {
            tree.hash_shared(&source)
        } else if wants_bytes || needs_bytes_for_digest(format) {
            tree.hash(&source, limit).map(Arc::new)
        } else {
            tree.hash_without_bytes(&source, limit).map(Arc::new)
        };
        let Hashed { sha256, size, executable, bytes } =
            &*hashed.map_err(|error| match entry.kind {
                EntryKind::Main => Unreadable::of_file(tree, &source, &error),
                _ => Unreadable::because(format!("{}: {error}", entry.path)),
            })?;
        (entry.sha256, entry.size, entry.executable) = (Some(sha256.clone()), *size, *executable);
        let mut shown = None;
        if let Some((hash, text)) = bytes.as_ref().and_then(|bytes| only_the_content(format, bytes))
        {
            (entry.sha256, shown) = (Some(hash), text);
        }
        let bytes = shown.as_ref().map(String::as_bytes).or(bytes.as_deref());
        visit(&entry, bytes.filter(|_| !entry.is_secret));
        entries.push(entry);
    }
    if let Some(Excerpt { text, .. }) = subject.excerpt.as_deref() {
        let (sha256, size) = (Some(tree::sha256(text.as_bytes())), text.len() as u64);
        let entry = Entry { sha256, size, ..Entry::new(Excerpt::NAME.into(), EntryKind::File) };
        visit(&entry, Some(text.as_bytes()));
        entries.push(entry);
    }
    Ok(Content { digest: digest_of(&entries), entries })
}
