//! What a search of the disk turns up, before any host has judged it.

use crate::files::{Tree, file_names, paths};
use std::collections::HashSet;
use std::path::{Path, PathBuf};

/// A file that might be a skill.
#[derive(Clone, Debug)]
pub struct FoundFile {
    /// As a host reaches it.
    pub path: PathBuf,
    /// The same name in its real folder.
    pub entry: PathBuf,
    /// What identifies the skill: a `SKILL.md` by its real folder, another file by its target.
    pub file: PathBuf,
    /// How many folders lie between the host's folder and the file.
    pub depth: usize,
    pub in_hidden_folder: bool,
    pub is_link: bool,
    /// It has the `.disabled` suffix, or is a link to a file that was renamed off.
    pub renamed: bool,
    pub leads_to_renamed_file: bool,
}

impl FoundFile {
    /// A file by any path to it.
    pub fn reached_by(tree: &Tree, path: PathBuf) -> Self {
        let entry = in_its_real_folder(tree, &path);
        let is_link = tree.is_link(&entry);
        Self { path, ..Self::at(tree, entry, is_link) }
    }

    /// A file whose folder is known to be real.
    pub fn at(tree: &Tree, entry: PathBuf, is_link: bool) -> Self {
        let name = paths::name_of(&entry);
        let renamed = file_names::strip_suffix(&name).1;
        let (mut file, mut leads_to_renamed_file) = (entry.clone(), false);
        if is_link {
            let target = tree.destination(&entry);
            let spellings = [file_names::with_suffix, file_names::with_infix];
            let mut off = spellings.into_iter().map(|spell| file_names::with_name(&target, spell));
            if tree.exists(&target) {
                file = if file_names::is_skill_file(&name) { file } else { target };
            } else if let Some(off) = off.find(|off| tree.is_file(off))
                && !tree.is_taken(&target)
            {
                (file, leads_to_renamed_file) = (off, true);
            }
        }
        Self {
            path: entry.clone(),
            entry,
            file,
            depth: 0,
            in_hidden_folder: false,
            is_link,
            renamed: renamed || leads_to_renamed_file,
            leads_to_renamed_file,
        }
    }
}

pub fn in_its_real_folder(tree: &Tree, path: &Path) -> PathBuf {
    tree.real_or_same(paths::parent(path)).join(path.file_name().unwrap_or_default())
}

/// The parts of a repository that can matter to an agent.
#[derive(Debug, Default)]
pub struct Repo {
    /// Markdown files, on or off, and whether each is a link.
    pub markdown: Vec<(PathBuf, bool)>,
    /// Folders and links whose name starts with a dot, where agents keep their things.
    pub dot_folders: Vec<PathBuf>,
    /// Files and links that could be an agent's config.
    pub config: Vec<PathBuf>,
    /// The folders that git ignores and that hold nothing tracked, without those inside them.
    pub(super) ignored: HashSet<PathBuf>,
}

impl Repo {
    /// The folder that holds each of the `dot_folders`.
    pub fn owners(&self) -> impl Iterator<Item = &Path> {
        self.dot_folders.iter().map(|folder| paths::parent(folder))
    }

    /// Whether the gate's search leaves this folder out.
    pub fn leaves_out(&self, folder: &Path) -> bool {
        !self.ignored.is_empty() && folder.ancestors().any(|above| self.ignored.contains(above))
    }
}
