//! The disk, with files added that are set aside and so lie only in git's objects.

use super::checkout::listed_at;
use super::content::{Content, Form};
use super::edits::Edits;
use super::in_git::InGit;
use super::target::{Target, Targets};
use crate::files::paths::parent;
use crate::files::tree::links::{ByRealPath, FollowingLinks, Stored};
use crate::files::{Env, FileType, Stat, Storage, Tree, is_absent};
use crate::git::submodules_of;
use anyhow::Result;
use bstr::ByteSlice;
use gix::index::Entry;
use gix::index::entry::Flags;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::OsString;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

type Files = HashMap<PathBuf, Content>;

/// Each file that is listed as set aside in a checkout or its submodules, with its copy.
pub fn copies_in(root: &Path) -> Vec<(PathBuf, PathBuf)> {
    let (disk, mut roots, mut all) = (Tree::disk(), vec![root.to_owned()], Vec::new());
    while let Some(root) = roots.pop() {
        all.extend(listed_at(&root).iter().map(|it| (root.join(&it.path), root.join(&it.copy))));
        // Only downwards and never through a link, so no `.gitmodules` can lead in a circle.
        let is_below = |it: &PathBuf| parent(it).starts_with(&root) && disk.real_or_same(it) == *it;
        roots.extend(submodules_of(&disk, &root).into_iter().filter(is_below));
    }
    all
}

/// Adds each copy that `git clean` deleted, or that a new worktree never had.
pub fn with_lost_copies(tree: Tree, env: &Env) -> Tree {
    let (disk, mut lost) = (Tree::disk(), copies_in(env.project()));
    lost.retain(|(file, _)| !disk.is_taken(file));
    // What lies in a folder that is set aside went with that folder.
    let away: HashSet<PathBuf> = lost.iter().map(|(file, _)| file.clone()).collect();
    lost.retain(|(file, copy)| {
        !disk.is_taken(copy) && !parent(file).ancestors().any(|it| away.contains(it))
    });
    with_added(tree, env, &lost, |target, git| {
        let (edits, mut files) = (Edits::load(target)?, Files::new());
        for name in edits.names(git).into_iter().filter(|_| git.is_all_skipped()) {
            files.extend(edits.content(git, name)?.map(|content| (target.copy(name), content)));
        }
        Ok(files)
    })
}

/// Adds each file that is set aside under its own name, as git's index has it.
pub fn as_git_has_it(env: &Env) -> Tree {
    with_added(Tree::disk(), env, &copies_in(env.project()), |target, git| {
        let mut files = Files::new();
        let is_skipped = |entry: &Entry| entry.flags.contains(Flags::SKIP_WORKTREE);
        for (name, _) in git.entries.iter().filter(|(_, entry)| is_skipped(entry)) {
            files.extend(git.content(name)?.map(|content| (target.file(name), content)));
        }
        Ok(files)
    })
}

/// What git cannot give stays missing, as in any other sparse checkout.
fn with_added(
    tree: Tree,
    env: &Env,
    listed: &[(PathBuf, PathBuf)],
    files_of: impl Fn(&Target, &InGit) -> Result<Files>,
) -> Tree {
    let targets = Targets::new(env);
    let read = |(file, copy): &(PathBuf, PathBuf)| {
        let target = targets.at(file, copy).ok()?;
        files_of(&target, &InGit::read(&target).ok()?).ok()
    };
    let files: Files = listed.iter().filter_map(read).flatten().collect();
    if files.is_empty() {
        return tree;
    }
    let mut folders: HashMap<PathBuf, BTreeMap<OsString, FileType>> = HashMap::new();
    for (file, content) in &files {
        let mut file_type =
            if content.form == Form::Link { FileType::Link } else { FileType::File };
        for step in file.ancestors().take_while(|step| *step != env.project()) {
            let entry = step.file_name().map(|name| (name.to_owned(), file_type));
            folders.entry(parent(step).to_owned()).or_default().extend(entry);
            file_type = FileType::Folder;
        }
    }
    let folder_names = folders.keys().map(|it| it.file_name().map(OsString::from)).collect();
    let added = Added { disk: tree.storage(), files, folders, folder_names };
    tree.with_storage(Arc::new(Overlay(FollowingLinks::new(added))))
}

/// Whatever the disk has comes first.
struct Added {
    disk: Arc<dyn Storage>,
    files: Files,
    folders: HashMap<PathBuf, BTreeMap<OsString, FileType>>,
    folder_names: HashSet<Option<OsString>>,
}

impl ByRealPath for Added {
    const IS_FIXED: bool = false;

    fn get(&self, path: &Path) -> io::Result<Stored> {
        let on_disk = match self.disk.link_target(path) {
            Err(error) if !is_absent(&error) => self.disk.stat(path).map(Stored::Plain),
            link => link.map(Stored::Link),
        };
        let plain =
            |file_type, size, executable| Stored::Plain(Stat { file_type, size, executable });
        on_disk.or_else(|error| match self.files.get(path) {
            Some(Content { form: Form::Link, bytes }) => {
                Ok(Stored::Link(bytes.to_path_lossy().into()))
            }
            Some(Content { form, bytes }) => {
                Ok(plain(FileType::File, bytes.len() as u64, *form == Form::Executable))
            }
            None if self.folders.contains_key(path) => Ok(plain(FileType::Folder, 0, false)),
            None => Err(error),
        })
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, FileType)>> {
        let Some(mut entries) = self.folders.get(folder).cloned() else {
            return self.disk.list(folder);
        };
        entries.extend(or_if_absent(self.disk.list(folder), || Ok(Vec::new()))?);
        Ok(entries.into_iter().collect())
    }

    fn open(&self, file: &Path) -> io::Result<Box<dyn Read>> {
        or_if_absent(self.disk.open(file).map(|(reader, _)| reader), || {
            let content = self.files.get(file).ok_or(io::ErrorKind::NotFound)?;
            Ok(Box::new(Cursor::new(content.bytes.clone())))
        })
    }
}

fn or_if_absent<T>(first: io::Result<T>, second: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    first.or_else(|error| if is_absent(&error) { second() } else { Err(error) })
}

/// Following links by hand is slow, so it is done only for a path that the disk lacks.
#[derive(Debug)]
struct Overlay(FollowingLinks<Added>);

impl Overlay {
    fn ask<T>(&self, question: impl Fn(&dyn Storage) -> io::Result<T>) -> io::Result<T> {
        or_if_absent(question(&*self.0.files.disk), || question(&self.0))
    }
}

impl Storage for Overlay {
    fn stat(&self, path: &Path) -> io::Result<Stat> {
        self.ask(|storage| storage.stat(path))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, FileType)>> {
        let Added { disk, folder_names, .. } = &self.0.files;
        let may_have_more = folder_names.contains(&folder.file_name().map(OsString::from))
            || disk.link_target(folder).is_ok();
        if may_have_more { self.0.list(folder) } else { self.ask(|storage| storage.list(folder)) }
    }

    fn open(&self, path: &Path) -> io::Result<(Box<dyn Read>, Stat)> {
        self.ask(|storage| storage.open(path))
    }

    fn real(&self, path: &Path) -> io::Result<PathBuf> {
        self.ask(|storage| storage.real(path))
    }

    fn link_target(&self, path: &Path) -> io::Result<PathBuf> {
        self.ask(|storage| storage.link_target(path))
    }
}
