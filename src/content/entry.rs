//! One path of an item, and the digest over all of them.

use crate::files::sha256;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Entry {
    /// Relative to the item's folder. The main file keeps its name while it is disabled.
    pub path: String,
    pub kind: EntryKind,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub link: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sha256: Option<String>,
    pub size: u64,
    pub executable: bool,
    /// It counts by its hash, and its bytes are never shown or copied.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_secret: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum EntryKind {
    /// The file that hosts load.
    Main,
    File,
    /// A link to a folder, or to something that has its own entry.
    Link,
    /// A link to nothing.
    Dangling,
    /// A link out of the project. It may point at a secret, so it is never read.
    Escaping,
    /// A real `.git` or Finder's `.DS_Store`: not part of the digest.
    LeftOut,
    /// Outside the project, and reached by an import, a command or a linked main file. It is never read.
    Outside,
    /// The same for a file that is ignored, under `.git`, or an untracked `.env*`.
    Private,
}

/// Paths and link targets cannot hold NUL, so two different lists never hash the same bytes.
pub fn digest_of(entries: &[Entry]) -> String {
    let mut hasher = Sha256::new_with_prefix("skillvet-content-1\0");
    for entry in entries.iter().filter(|entry| entry.is_in_digest()) {
        let mode = if entry.executable { "x" } else { "-" };
        let [link, hash] =
            [&entry.link, &entry.sha256].map(|field| field.as_deref().unwrap_or_default());
        for field in [&entry.path, mode, link, hash] {
            hasher.update(field);
            hasher.update([0]);
        }
    }
    format!("sha256:{}", hex::encode(hasher.finalize()))
}

impl Entry {
    /// The path of a file that is never read is in the text that names it. Whether it exists
    /// differs from day to day, so only a link to it counts.
    pub fn is_in_digest(&self) -> bool {
        match self.kind {
            EntryKind::LeftOut => false,
            EntryKind::Outside | EntryKind::Private => self.link.is_some(),
            _ => true,
        }
    }

    /// For a part of a file.
    pub fn of_text(path: String, text: &str) -> Self {
        let (sha256, size) = (Some(sha256(text.as_bytes())), text.len() as u64);
        Self { sha256, size, ..Self::new(path, EntryKind::File) }
    }

    pub fn new(path: String, kind: EntryKind) -> Self {
        Self { path, kind, link: None, sha256: None, size: 0, executable: false, is_secret: false }
    }
}
