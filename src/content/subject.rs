//! Which files make up an item.

use super::effects::Format;
use super::effects::ReachedFile;
use super::{Entry, EntryKind};
use crate::files::{file_names, paths, text_path};
use crate::git::Checkouts;
use crate::model::Kind;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Subject {
    pub kind: Kind,
    /// The main file; for an item without one, its folder.
    pub file: PathBuf,
    /// What the paths of its entries start from.
    pub folder: PathBuf,
    pub shape: Shape,
    /// Of the main file.
    pub format: Format,
    /// The folder that links must stay in; `None` for the user's own.
    pub project: Option<PathBuf>,
    pub checkouts: Arc<Checkouts>,
    /// A link leads to the main file, which may hold a secret. It counts by its hash alone.
    pub has_a_private_main_file: bool,
    /// Further files, from `folder`.
    pub named_files: Vec<String>,
    /// Folders that count whole, from `folder`. The empty name is `folder` itself.
    pub named_folders: Vec<String>,
    /// Those that count by their path alone.
    pub unread_files: Vec<Entry>,
    /// Globs, each with the format of the further files that fit it. The first that fits counts.
    pub formats: Vec<(String, Format)>,
    pub excerpt: Option<Box<Excerpt>>,
    /// Files of which only a part counts, such as `package.json`, each with that part as text.
    pub parts: BTreeMap<String, String>,
    /// What each command runs, by its effect's `what`.
    pub reach: BTreeMap<String, Arc<[ReachedFile]>>,
}

/// The part of a file that is about this item, where the rest of the file is about others.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Excerpt {
    pub file: PathBuf,
    pub text: String,
}

impl Excerpt {
    /// The path of its entry.
    pub const NAME: &str = "(marketplace entry)";
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    /// The main file, and the named files.
    File,
    /// Those, and all else in the folder.
    Folder,
    /// Only the named files and folders.
    NamedFiles,
}

impl Subject {
    /// A file by itself, in which nothing acts.
    pub fn new(kind: Kind, file: PathBuf, project: Option<PathBuf>, git: &Arc<Checkouts>) -> Self {
        Self {
            kind,
            folder: paths::parent(&file).to_owned(),
            file,
            shape: Shape::File,
            format: Format::Plain,
            project,
            checkouts: git.clone(),
            has_a_private_main_file: false,
            named_files: Vec::new(),
            named_folders: Vec::new(),
            unread_files: Vec::new(),
            formats: Vec::new(),
            excerpt: None,
            parts: BTreeMap::new(),
            reach: BTreeMap::new(),
        }
    }

    /// A `SKILL.md` brings its folder along, and any other file stands alone.
    pub fn of_skill(file: PathBuf, project: Option<PathBuf>, checkouts: &Arc<Checkouts>) -> Self {
        let shape = if file_names::owns_folder(&file) { Shape::Folder } else { Shape::File };
        Self { shape, format: Format::Command, ..Self::new(Kind::Skill, file, project, checkouts) }
    }

    pub fn has_main_file(&self) -> bool {
        matches!(self.shape, Shape::File | Shape::Folder)
    }

    /// The path of the main file's entry, which stays the same while the file is disabled.
    pub fn main_name(&self) -> String {
        match self.kind {
            Kind::Skill => file_names::stable(&paths::name_of(&self.file)),
            _ => file_names::strip_suffix(&paths::relative(&self.folder, &self.file)).0.to_owned(),
        }
    }

    /// Where the file of an entry, a finding or an effect is now.
    pub fn locate(&self, path: &str) -> PathBuf {
        match &self.excerpt {
            Some(excerpt) if path == Excerpt::NAME => excerpt.file.clone(),
            _ if path == self.main_name() => self.file.clone(),
            _ => paths::tidy(&self.folder.join(text_path(path))),
        }
    }

    pub fn format_of(&self, entry: &Entry) -> Format {
        if entry.kind == EntryKind::Main {
            return self.format;
        }
        let fitting = self.formats.iter().find(|(glob, _)| paths::fits(glob, &entry.path));
        fitting.map_or(Format::Plain, |(_, format)| *format)
    }

    /// Whether a file in a real folder is part of it.
    pub fn holds(&self, file: &Path) -> bool {
        self.shape == Shape::Folder && file.starts_with(&self.folder)
            || self.named_folders.iter().any(|name| file.starts_with(self.folder.join(name)))
            || self
                .named_files
                .iter()
                .chain(self.parts.keys())
                .any(|name| self.locate(name) == file)
    }
}
