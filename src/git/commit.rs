//! The files of a commit, read from git's objects as if they were checked out in the project.
//!
//! No filter runs and nothing is fetched. Outside the project, the disk shows through.

use super::history;
use crate::files::paths::parent;
use crate::files::tree::links::{ByRealPath, FollowingLinks, Stored};
use crate::files::{COMMIT_ENTRIES, FOLDER_BYTES, FileType, Stat, Tree, locked, path_text};
use anyhow::{Result, anyhow, ensure};
use bstr::ByteSlice;
use gix::object::tree::EntryKind;
use gix::{ObjectId, Repository};
use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

const LFS_POINTER_START: &[u8] = b"version https://git-lfs.github.com/spec/v1\noid sha256:";
const LFS_POINTER_BYTES: u64 = 200;
const FOLDER: Stat = Stat { file_type: FileType::Folder, size: 0, executable: false };

#[derive(derive_more::Debug)]
#[debug("Commit({id})")]
pub struct Commit {
    pub id: ObjectId,
    pub tree: Tree,
    missing: Missing,
}

/// The first path whose object this clone turned out to lack.
type Missing = Arc<OnceLock<PathBuf>>;

#[derive(Clone, Copy)]
struct Object {
    /// A position in [`Files::repositories`].
    repository: usize,
    id: ObjectId,
    kind: EntryKind,
}

type Folder = BTreeMap<OsString, Object>;

struct Files {
    root: PathBuf,
    disk: Tree,
    /// The project's, and then those of its submodules.
    repositories: Vec<Mutex<Repository>>,
    folders: HashMap<PathBuf, Folder>,
    missing: Missing,
}

impl Commit {
    /// Where the checkout at `root` parted from `reference`.
    pub fn merge_base(root: &Path, reference: &str) -> Result<Self> {
        let repository = history::open(root)?;
        let id = history::merge_base(&repository, reference)?;
        let top = top_folder(&repository, id).ok_or_else(|| lacks(root))?;
        let (root, disk, missing) = (root.to_owned(), Tree::disk(), Missing::default());
        let (repositories, folders) = (vec![Mutex::new(repository)], HashMap::new());
        let mut files = Files { root, disk, repositories, folders, missing: missing.clone() };
        files.read_folders(top)?;
        Ok(Self { id, tree: Tree::new(Arc::new(FollowingLinks(files))), missing })
    }

    /// A file that could not be read must not pass for one that was not there.
    pub fn ensure_nothing_was_missing(&self) -> Result<()> {
        self.missing.get().map_or(Ok(()), |path| Err(lacks(path)))
    }
}

fn lacks(path: &Path) -> anyhow::Error {
    anyhow!(
        "this clone lacks git's object for {} in the base commit; run `git fetch --refetch --no-filter`, or clone without a filter",
        path_text(path)
    )
}

fn top_folder(repository: &Repository, commit: ObjectId) -> Option<ObjectId> {
    Some(repository.find_commit(commit).ok()?.tree_id().ok()?.detach())
}

fn file_type(kind: EntryKind) -> FileType {
    match kind {
        EntryKind::Tree | EntryKind::Commit => FileType::Folder,
        EntryKind::Link => FileType::Link,
        EntryKind::Blob | EntryKind::BlobExecutable => FileType::File,
    }
}

impl Files {
    /// All of them at once, since the search for items visits every folder.
    fn read_folders(&mut self, top: ObjectId) -> Result<()> {
        let top = Object { repository: 0, id: top, kind: EntryKind::Tree };
        let (mut pending, mut seen) = (vec![(self.root.clone(), top)], 0);
        while let Some((folder, object)) = pending.pop() {
            let entries = match object.kind {
                EntryKind::Commit => self.submodule_entries(&folder, object.id).unwrap_or_default(),
                _ => self.entries(object.repository, object.id).ok_or_else(|| lacks(&folder))?,
            };
            seen += entries.len();
            ensure!(seen <= COMMIT_ENTRIES, "the base commit is past the limit of 5,000,000 files");
            let inner =
                entries.iter().filter(|(_, entry)| file_type(entry.kind) == FileType::Folder);
            pending.extend(inner.map(|(name, entry)| (folder.join(name), *entry)));
            self.folders.insert(folder, entries);
        }
        Ok(())
    }

    fn entries(&self, repository: usize, folder: ObjectId) -> Option<Folder> {
        let objects = locked(&self.repositories[repository]);
        let folder = objects.find_tree(folder).ok()?;
        let mut entries = BTreeMap::new();
        for entry in folder.decode().ok()?.entries {
            let name = gix::path::from_bstr(entry.filename).ok()?;
            // Git refuses to check out a name such as `..` or `a/b`.
            if name.file_name() == Some(name.as_os_str()) {
                let object = Object { repository, id: entry.oid.into(), kind: entry.mode.kind() };
                entries.insert(name.as_os_str().to_owned(), object);
            }
        }
        Some(entries)
    }

    /// `None` if its commit is not here. Then whatever is checked out in it counts as added.
    fn submodule_entries(&mut self, folder: &Path, commit: ObjectId) -> Option<Folder> {
        let repository =
            history::open(folder).ok().filter(|it| it.object_hash() == commit.kind())?;
        let top = top_folder(&repository, commit)?;
        self.repositories.push(Mutex::new(repository));
        self.entries(self.repositories.len() - 1, top)
    }

    fn object_at(&self, path: &Path) -> io::Result<Object> {
        let entries = self.folders.get(parent(path)).zip(path.file_name());
        let object = entries.and_then(|(entries, name)| entries.get(name));
        object.copied().ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn note_missing(&self, path: &Path) -> io::Error {
        self.missing.get_or_init(|| path.to_owned());
        io::Error::other("git's object for it is missing")
    }

    fn size(&self, path: &Path, object: Object) -> io::Result<u64> {
        let header = locked(&self.repositories[object.repository]).find_header(object.id);
        Ok(header.map_err(|_| self.note_missing(path))?.size())
    }

    fn bytes(&self, path: &Path, object: Object) -> io::Result<Vec<u8>> {
        if self.size(path, object)? > FOLDER_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let objects = locked(&self.repositories[object.repository]);
        Ok(objects.find_blob(object.id).map_err(|_| self.note_missing(path))?.take_data())
    }

    /// If `blob` is an LFS pointer to the very file that is on the disk, the size of that file.
    fn size_behind_pointer(&self, path: &Path, blob: &[u8]) -> Option<u64> {
        let hash = blob.strip_prefix(LFS_POINTER_START)?;
        let on_disk = self.disk.hash_shared(path).ok()?;
        hash.starts_with(on_disk.sha256.as_bytes()).then_some(on_disk.size)
    }

    /// Where the checkout turned LF into CRLF, it would have done so to the old text too.
    fn with_line_ends_of_the_checkout(&self, path: &Path, blob: Vec<u8>) -> Vec<u8> {
        if blob.find_byteset(b"\r\0").is_some() {
            return blob;
        }
        let start = self.disk.read_start(path, 64 << 10).unwrap_or_default();
        let first_line = start.lines_with_terminator().next().unwrap_or_default();
        if first_line.ends_with(b"\r\n") { blob.replace("\n", "\r\n") } else { blob }
    }
}

impl ByRealPath for Files {
    const IS_A_COMMIT: bool = true;

    fn get(&self, path: &Path) -> io::Result<Stored> {
        if !path.starts_with(&self.root) {
            let disk = self.disk.storage();
            let link = disk.link_target(path).map(Stored::Link);
            return link.or_else(|_| disk.stat(path).map(Stored::Plain));
        }
        // `.git` marks the root for the hosts.
        if self.folders.contains_key(path) || path == self.root.join(".git") {
            return Ok(Stored::Plain(FOLDER));
        }
        let object = self.object_at(path)?;
        if object.kind == EntryKind::Link {
            return Ok(Stored::Link(self.bytes(path, object)?.to_path_lossy().into_owned()));
        }
        let mut size = self.size(path, object)?;
        if size <= LFS_POINTER_BYTES {
            size = self.size_behind_pointer(path, &self.bytes(path, object)?).unwrap_or(size);
        }
        let executable = object.kind == EntryKind::BlobExecutable;
        Ok(Stored::Plain(Stat { file_type: FileType::File, size, executable }))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, FileType)>> {
        if !folder.starts_with(&self.root) {
            return self.disk.storage().list(folder);
        }
        let entries = self.folders.get(folder).ok_or(io::ErrorKind::NotADirectory)?;
        Ok(entries.iter().map(|(name, object)| (name.clone(), file_type(object.kind))).collect())
    }

    fn open(&self, file: &Path) -> io::Result<Box<dyn Read>> {
        if file.starts_with(&self.root) {
            let blob = self.bytes(file, self.object_at(file)?)?;
            if self.size_behind_pointer(file, &blob).is_none() {
                return Ok(Box::new(Cursor::new(self.with_line_ends_of_the_checkout(file, blob))));
            }
        }
        Ok(self.disk.open(file)?.0)
    }
}
