//! A [`Storage`] for files that the system does not know, so that links must be followed here.

use crate::files::paths::parent;
use crate::files::storage::{FileType, Stat, Storage};
use std::ffi::OsString;
use std::io::{self, Read};
use std::panic::RefUnwindSafe;
use std::path::{Component, Path, PathBuf};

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
    fn get(&self, path: &Path) -> io::Result<Stored>;
    fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, FileType)>>;
    fn open(&self, file: &Path) -> io::Result<Box<dyn Read>>;
}

#[derive(derive_more::Debug)]
#[debug("FollowingLinks")]
pub struct FollowingLinks<T>(pub T);

impl<T: ByRealPath> FollowingLinks<T> {
    fn follow(&self, path: &Path, links: &mut usize) -> io::Result<PathBuf> {
        let mut real = PathBuf::new();
        for part in path.components() {
            match part {
                Component::ParentDir => _ = real.pop(),
                Component::CurDir => {}
                Component::Prefix(_) | Component::RootDir => real.push(part),
                Component::Normal(name) => {
                    real.push(name);
                    if let Stored::Link(target) = self.0.get(&real)? {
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
        match self.0.get(&self.real(path)?)? {
            Stored::Plain(stat) => Ok(stat),
            Stored::Link(_) => Err(io::ErrorKind::NotFound.into()),
        }
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, FileType)>> {
        self.0.list(&self.real(folder)?)
    }

    fn open(&self, path: &Path) -> io::Result<(Box<dyn Read>, Stat)> {
        let stat = self.stat(path)?;
        if stat.file_type != FileType::File {
            return Err(super::not_a_file());
        }
        Ok((self.0.open(&self.real(path)?)?, stat))
    }

    fn real(&self, path: &Path) -> io::Result<PathBuf> {
        self.follow(path, &mut 0)
    }

    fn link_target(&self, path: &Path) -> io::Result<PathBuf> {
        let name = path.file_name().ok_or(io::ErrorKind::InvalidInput)?;
        match self.0.get(&self.real(parent(path))?.join(name))? {
            Stored::Link(target) => Ok(target),
            Stored::Plain(_) => Err(io::ErrorKind::InvalidInput.into()),
        }
    }
}
