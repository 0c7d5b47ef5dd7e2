//! The working tree as a clean clone on any system would have it, once it is all committed:
//! without what git ignores, and with the links and executable bits that this system may lack.
//! What the user set aside is there as git has it.

use super::{Git, aside};
use crate::files::tree::links::{ByRealPath, FollowingLinks, Stored};
use crate::files::{Env, FileType, Memo, Stat, Tree, text_path};
use gix::index::entry::Mode;
use std::collections::HashSet;
use std::ffi::OsString;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

struct CleanClone {
    disk: Tree,
    git: Git,
    /// Ignored paths that stay all the same, with the folders above them.
    kept: HashSet<PathBuf>,
    /// The renamed copies of what is set aside.
    copies: HashSet<PathBuf>,
    /// Every path is asked about once for each path below it.
    known: Memo<Stored>,
}

/// With no git, that is the disk as it is.
pub fn clean_clone(env: &Env, kept: impl Iterator<Item = PathBuf>) -> Tree {
    let disk = aside::as_git_has_it(env);
    let Some(git) = Git::open(&disk, env, env.project()) else { return disk };
    let kept =
        kept.flat_map(|path| path.ancestors().map(Path::to_owned).collect::<Vec<_>>()).collect();
    let copies = aside::copies_in(env.project()).into_iter().map(|(_, copy)| copy).collect();
    Tree::new(Arc::new(FollowingLinks::new(CleanClone {
        disk,
        git,
        kept,
        copies,
        known: Memo::default(),
    })))
}

impl CleanClone {
    fn is_hidden(&self, path: &Path, file_type: FileType) -> bool {
        let is_gits_own = path.starts_with(self.git.root.join(".git"));
        let is_numbered = path
            .extension()
            .is_some_and(|end| end.as_encoded_bytes().iter().all(u8::is_ascii_digit));
        let is_a_copy = self.copies.contains(path)
            || is_numbered && self.copies.contains(&path.with_extension(""));
        is_a_copy && !self.git.is_tracked(path)
            || !is_gits_own
                && !self.kept.contains(path)
                && self.git.is_ignored(&self.disk, path, file_type == FileType::Folder)
    }

    fn look_up(&self, path: &Path) -> io::Result<Stored> {
        let disk = self.disk.storage();
        if let Ok(target) = disk.link_target(path) {
            return Ok(Stored::Link(target));
        }
        let (stat, mode) = (disk.stat(path)?, self.git.mode_at(path));
        if stat.file_type == FileType::File
            && mode == Some(Mode::SYMLINK)
            && let Ok(Some(target)) = self.disk.read_text(path, 4096)
            && !target.contains('\n')
        {
            return Ok(Stored::Link(text_path(&target)));
        }
        let is_marked = mode == Some(Mode::FILE_EXECUTABLE);
        let executable = if self.git.trusts_file_modes { stat.executable } else { is_marked };
        Ok(Stored::Plain(Stat { executable, ..stat }))
    }
}

impl ByRealPath for CleanClone {
    fn get(&self, path: &Path) -> io::Result<Stored> {
        if let Some(known) = self.known.known(path) {
            return Ok(Stored::clone(&known));
        }
        let stored = self.look_up(path)?;
        let kind = if let Stored::Plain(stat) = stored { stat.file_type } else { FileType::Link };
        if self.is_hidden(path, kind) {
            return Err(io::ErrorKind::NotFound.into());
        }
        self.known.keep(path, stored.clone());
        Ok(stored)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, FileType)>> {
        let mut entries = self.disk.storage().list(folder)?;
        entries.retain_mut(|(name, file_type)| {
            let path = folder.join(name);
            if self.git.mode_at(&path) == Some(Mode::SYMLINK)
                && matches!(self.get(&path), Ok(Stored::Link(_)))
            {
                *file_type = FileType::Link;
            }
            !self.is_hidden(&path, *file_type)
        });
        Ok(entries)
    }

    fn open(&self, file: &Path) -> io::Result<Box<dyn Read>> {
        Ok(self.disk.open(file)?.0)
    }
}
