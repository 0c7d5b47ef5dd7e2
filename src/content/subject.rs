//! Which files make up an item.

use super::{Entry, EntryKind};
use crate::content::effects::Format;
use crate::files::{file_names, paths, text_path};
use crate::model::Kind;
use std::path::{Path, PathBuf};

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
    /// Further files, from `folder`.
    pub named_files: Vec<String>,
    /// Folders that count whole, from `folder`. The empty name is `folder` itself.
    pub named_folders: Vec<String>,
    /// Those that count by their path alone.
    pub unread_files: Vec<Entry>,
    /// Globs, each with the format of the further files that fit it. The first that fits counts.
    pub formats: Vec<(String, Format)>,
    pub excerpt: Option<Box<Excerpt>>,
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
    pub fn new(
        kind: Kind,
        format: Format,
        file: PathBuf,
        folder: PathBuf,
        project: Option<PathBuf>,
    ) -> Self {
        let (named_files, named_folders, unread_files, formats, excerpt) = Default::default();
        Self {
            kind,
            file,
            folder,
            shape: Shape::File,
            format,
            project,
            named_files,
            named_folders,
            unread_files,
            formats,
            excerpt,
        }
    }

    /// A `SKILL.md` brings its folder along, and any other file stands alone.
    pub fn of_skill(file: PathBuf, project: Option<PathBuf>) -> Self {
        let shape = if file_names::owns_folder(&file) { Shape::Folder } else { Shape::File };
        let folder = paths::parent(&file).to_owned();
        Self { shape, ..Self::new(Kind::Skill, Format::Command, file, folder, project) }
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

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Where the file of an entry, a finding or an effect is now.
    pub fn locate(&self, path: &str) -> PathBuf {
        if let Some(excerpt) = self.excerpt.as_ref().filter(|_| path == Excerpt::NAME) {
            excerpt.file.clone()
        } else if path == self.main_name() {
            self.file.clone()
        } else {
            paths::tidy(&self.folder.join(text_path(path)))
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
            || self.named_files.iter().any(|name| self.locate(name) == file)
    }
}
