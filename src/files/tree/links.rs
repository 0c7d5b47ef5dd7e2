//! A [`Storage`] for files that the system does not know, so that links must be followed here.

use super::Memo;
use crate::files::paths::{inside, parent};
use crate::files::storage::{FileType, Stat, Storage};
use std::ffi::OsString;
use std::io::{self, Read};
use std::panic::RefUnwindSafe;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

#[derive(Clone)]
pub enum Stored {
    Link(PathBuf),
    Plain(Stat),
}

/// Every path that it is given is in a real folder.
pub trait ByRealPath: Send + Sync + RefUnwindSafe {
    const IS_A_COMMIT: bool = false;
    /// Whether an answer holds for as long as this lasts.
    const IS_FIXED: bool = true;
    fn get(&self, path: &Path) -> io::Result<Stored>;
    fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, FileType)>>;
    fn open(&self, file: &Path) -> io::Result<Box<dyn Read>>;
}

#[derive(derive_more::Debug)]
#[debug("FollowingLinks")]
pub struct FollowingLinks<T> {
    pub files: T,
    /// Where each folder really is, if the files stay as they are.
    real_folders: Memo<PathBuf>,
}

impl<T: ByRealPath> FollowingLinks<T> {
    pub fn new(files: T) -> Self {
        Self { files, real_folders: Memo::default() }
    }

    fn real_folder(&self, folder: &Path) -> io::Result<Arc<PathBuf>> {
        match self.real_folders.known(folder) {
            Some(real) => Ok(real),
            None if T::IS_FIXED => Ok(self.real_folders.keep(folder, self.follow(folder, &mut 0)?)),
            None => self.follow(folder, &mut 0).map(Arc::new),
        }
    }

    /// The real path, and what is there.
    fn find(&self, path: &Path) -> io::Result<(PathBuf, Stat)> {
        let mut real = match path.file_name() {
            Some(name) => inside(&self.real_folder(parent(path))?, name),
            None => self.follow(path, &mut 0)?,
        };
        let mut stored = self.files.get(&real)?;
        if let Stored::Link(_) = stored {
            real = self.follow(path, &mut 0)?;
            stored = self.files.get(&real)?;
        }
        match stored {
            Stored::Plain(stat) => Ok((real, stat)),
            Stored::Link(_) => Err(io::ErrorKind::NotFound.into()),
        }
    }

    fn follow(&self, path: &Path, links: &mut usize) -> io::Result<PathBuf> {
        let mut real = PathBuf::new();
        for part in path.components() {
            match part {
                Component::ParentDir => _ = real.pop(),
                Component::CurDir => {}
                Component::Prefix(_) | Component::RootDir => real.push(part),
                Component::Normal(name) => {
                    real.push(name);
                    if let Stored::Link(target) = self.files.get(&real)? {
                        *links += 1;
                        if *links > MOST_LINKS {
                            return Err(io::Error::other("too many levels of symbolic links"));
                        }
                        real = self.follow(&parent(&real).join(target), links)?;
                    }
                }
            }
        }
        Ok(real)
    }
}

impl<T: ByRealPath> Storage for FollowingLinks<T> {
    fn is_a_commit(&self) -> bool {
        T::IS_A_COMMIT
    }

    fn stat(&self, path: &Path) -> io::Result<Stat> {
        Ok(self.find(path)?.1)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, FileType)>> {
        self.files.list(&self.real(folder)?)
    }

    fn open(&self, path: &Path) -> io::Result<(Box<dyn Read>, Stat)> {
        let (real, stat) = self.find(path)?;
        if stat.file_type != FileType::File {
            return Err(super::not_a_file());
        }
        Ok((self.files.open(&real)?, stat))
    }

    fn real(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(self.find(path)?.0)
    }

    fn link_target(&self, path: &Path) -> io::Result<PathBuf> {
        let name = path.file_name().ok_or(io::ErrorKind::InvalidInput)?;
        match self.files.get(&inside(&self.real_folder(parent(path))?, name))? {
            Stored::Link(target) => Ok(target),
            Stored::Plain(_) => Err(io::ErrorKind::InvalidInput.into()),
        }
    }
}
