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
pub use effects::{ALLOWS, Declared, Effect, Format, Guard, Mention, Origin, ReachedFile};
pub use effects::{Part, PartKind};
pub use entry::{Entry, EntryKind, digest_of};
pub use findings::boxel::KIND_FIX;
pub use findings::{Examiner, HIDING_HTML, Report};
pub use list::{Listed, list};
pub use outline::Outline;
pub use subject::{Excerpt, Shape, Subject};

use crate::files::{FOLDER_BYTES, MARKDOWN_BYTES, Tree, sha256};
use crate::syntax::{Unreadable, config};
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub struct Content {
    /// The main file first, then by path.
    pub entries: Vec<Entry>,
    pub digest: String,
}

type Visitor<'a> = &'a mut dyn FnMut(&Entry, Option<&[u8]>);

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
        self.read_listed(tree, list(tree, self)?, None)
    }

    fn read_listed(
        &self,
        tree: &Tree,
        listed: Vec<Listed>,
        mut visit: Option<Visitor>,
    ) -> Result<Content, Unreadable> {
        let (mut entries, wants_bytes) = (Vec::with_capacity(listed.len()), visit.is_some());
        let mut add = |entry: Entry, bytes: Option<&[u8]>| {
            if let Some(visit) = &mut visit {
                visit(&entry, bytes.filter(|_| !entry.is_secret));
            }
            entries.push(entry);
        };
        for Listed { entry, source, is_shared } in listed {
            let Some(source) = source else {
                let part = self.parts.get(&entry.path);
                add(entry, part.map(String::as_bytes));
                continue;
            };
            let (format, is_main) = (self.format_of(&entry), entry.kind == EntryKind::Main);
            let limit = if is_main { MARKDOWN_BYTES } else { FOLDER_BYTES };
            // These are the formats that `only_the_content` looks into.
            let needs_bytes = wants_bytes || matches!(format, Format::Dotenv(_) | Format::Json(_));
            let hashed = match needs_bytes {
                _ if is_shared && !is_main => tree.hash_shared(&source),
                true => tree.hash(&source, limit).map(Arc::new),
                false => tree.hash_without_bytes(&source, limit).map(Arc::new),
            };
            let hashed = hashed.map_err(|error| match is_main {
                true => Unreadable::of_file(tree, &source, &error),
                false => Unreadable::because(format!("{}: {error}", entry.path)),
            })?;
            let (bytes, size, executable) =
                (hashed.bytes.as_deref(), hashed.size, hashed.executable);
            let part = bytes.and_then(|bytes| only_the_content(format, bytes));
            let (hash, shown) = part.unwrap_or_else(|| (hashed.sha256.clone(), None));
            let entry = Entry { sha256: Some(hash), size, executable, ..entry };
            add(entry, shown.as_ref().map(String::as_bytes).or(bytes));
        }
        if let Some(Excerpt { text, .. }) = self.excerpt.as_deref() {
            add(Entry::of_text(Excerpt::NAME.into(), text), Some(text.as_bytes()));
        }
        Ok(Content { digest: digest_of(&entries), entries })
    }
}

/// Reads every listed file and shows each entry to `visit`, with the very bytes that were hashed
/// unless they are secret.
/// A supporting file past the markdown limit is hashed but not held in memory.
pub fn read(
    tree: &Tree,
    subject: &Subject,
    listed: Vec<Listed>,
    mut visit: impl FnMut(&Entry, Option<&[u8]>),
) -> Result<Content, Unreadable> {
    subject.read_listed(tree, listed, Some(&mut visit))
}

/// For a file of which not all is content: its hash, and the text to show if that is not the file's.
fn only_the_content(format: Format, bytes: &[u8]) -> Option<(String, Option<String>)> {
    match format {
        Format::Dotenv(keys) => {
            let kept = effects::only_known_variables(&String::from_utf8_lossy(bytes), keys);
            let lines: Vec<&str> = kept.lines().filter(|line| !line.is_empty()).collect();
            Some((sha256(lines.join("\n").as_bytes()), Some(kept)))
        }
        Format::Json(keys) => {
            let parse = || config::json(str::from_utf8(bytes).ok()?).ok();
            Some((sha256(effects::without_hosts_own_keys(parse, keys)?.as_bytes()), None))
        }
        _ => None,
    }
}
