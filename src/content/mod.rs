//! The files that make up an item, and the digest of them that an approval is tied to.

mod list;
mod outline;

pub use list::{Listed, list};
pub use outline::Outline;

use crate::frontmatter::Unreadable;
use crate::limits::{FOLDER_BYTES, MARKDOWN_BYTES};
use crate::model::Kind;
use crate::tree::{Hashed, Tree};
use crate::{file_names, paths};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Which skill to read, and how far its links may be followed.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Subject {
    pub kind: Kind,
    /// The markdown file, in its real folder.
    pub file: PathBuf,
    pub shape: Shape,
    /// For a project's skill, the folder that supporting links must stay in.
    pub project: Option<PathBuf>,
    /// Files that its frontmatter makes part of it, relative to its folder.
    pub named_files: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    /// The main file, and the files that it names.
    File,
    /// Those, and all else in the main file's folder.
    Folder,
}

/// One path of a skill.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    /// Relative to the skill's folder. The main file keeps its name while it is disabled.
    pub path: String,
    pub kind: EntryKind,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub link: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sha256: Option<String>,
    pub size: u64,
    pub executable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum EntryKind {
    /// The markdown file that hosts load.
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
}

#[derive(Clone, Debug, PartialEq)]
pub struct Content {
    /// The main file first, then by path.
    pub entries: Vec<Entry>,
    pub digest: String,
}

/// Paths and link targets cannot hold NUL, so two different lists never hash the same bytes.
pub fn digest_of(entries: &[Entry]) -> String {
    let mut hasher = Sha256::new_with_prefix("skillvet-content-1\0");
    for entry in entries.iter().filter(|entry| entry.kind != EntryKind::LeftOut) {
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
    pub fn new(path: String, kind: EntryKind) -> Self {
        Self { path, kind, link: None, sha256: None, size: 0, executable: false }
    }
}

impl Subject {
    /// A `SKILL.md` brings its folder along, and any other file stands alone.
    pub fn of_skill(file: PathBuf, project: Option<PathBuf>) -> Self {
        let shape = if file_names::owns_folder(&file) { Shape::Folder } else { Shape::File };
        Self { kind: Kind::Skill, file, shape, project, named_files: Vec::new() }
    }

    pub fn main_name(&self) -> String {
        file_names::stable(&paths::name_of(&self.file))
    }

    pub fn folder(&self) -> &Path {
        paths::parent(&self.file)
    }

    pub fn read(
        &self,
        tree: &Tree,
        visit: impl FnMut(&Entry, Option<&[u8]>),
    ) -> Result<Content, Unreadable> {
        read(tree, list(tree, self)?, visit)
    }
}

/// Reads every listed file and shows each entry to `visit`, with the very bytes that were hashed.
/// A supporting file past the markdown limit is hashed but not held in memory.
pub fn read(
    tree: &Tree,
    listed: Vec<Listed>,
    mut visit: impl FnMut(&Entry, Option<&[u8]>),
) -> Result<Content, Unreadable> {
    let mut entries = Vec::new();
    for Listed { mut entry, source, is_shared } in listed {
        let Some(source) = source else {
            visit(&entry, None);
            entries.push(entry);
            continue;
        };
        let hashed = match entry.kind {
            EntryKind::Main => tree.hash(&source, MARKDOWN_BYTES).map(Arc::new),
            _ if is_shared => tree.hash_shared(&source),
            _ => tree.hash(&source, FOLDER_BYTES).map(Arc::new),
        };
        let Hashed { sha256, size, executable, bytes } =
            &*hashed.map_err(|error| match entry.kind {
                EntryKind::Main => Unreadable::of_file(tree, &source, &error),
                _ => Unreadable::because(format!("{}: {error}", entry.path)),
            })?;
        (entry.sha256, entry.size, entry.executable) = (Some(sha256.clone()), *size, *executable);
        visit(&entry, bytes.as_deref());
        entries.push(entry);
    }
    Ok(Content { digest: digest_of(&entries), entries })
}
