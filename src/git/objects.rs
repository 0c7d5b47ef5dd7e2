//! Serves git's objects as if they were checked out in the project.
//!
//! No filter runs and nothing is fetched. Outside the project, the disk shows through.

use super::history::History;
use crate::files::paths::parent;
use crate::files::tree::links::{ByRealPath, Stored};
use crate::files::{COMMIT_ENTRIES, FOLDER_BYTES, FileType, Memo, Stat, Tree, locked, path_text};
use anyhow::{Result, anyhow, ensure};
use bstr::ByteSlice;
use foldhash::HashMap;
use gix::index::entry::Flags;
use gix::object::tree::EntryKind;
use gix::{ObjectId, Repository};
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, Cursor, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

const LFS_POINTER_START: &[u8] = b"version https://git-lfs.github.com/spec/v1\noid sha256:";
const LFS_POINTER_BYTES: u64 = 200;
const MOST_KEPT_BYTES: usize = 64 << 20;
const FOLDER: Stat = Stat { file_type: FileType::Folder, size: 0, executable: false };

/// The first path whose object this clone turned out to lack.
pub type Missing = Arc<OnceLock<PathBuf>>;

/// What a commit records of a submodule.
#[derive(Clone, Copy)]
pub struct Submodule {
    pub commit: ObjectId,
    /// Whether this clone has that commit. If not, the folder is served empty.
    pub is_here: bool,
}

#[derive(Clone, Copy)]
struct Object {
    /// A position in [`Files::repositories`].
    repository: usize,
    id: ObjectId,
    kind: EntryKind,
}

type Folder = BTreeMap<OsString, Object>;

/// A handle on a repository serves one thread at a time, so each reader takes its own.
struct Handles(Mutex<Vec<Repository>>);

impl Handles {
    fn new(repository: Repository) -> Self {
        Self(Mutex::new(vec![repository]))
    }

    fn with<T>(&self, read: impl FnOnce(&Repository) -> T) -> T {
        let handle = match &mut *locked(&self.0) {
            idle if idle.len() == 1 => idle[0].clone(),
            idle => idle.swap_remove(1),
        };
        let result = read(&handle);
        locked(&self.0).push(handle);
        result
    }
}

pub struct Files {
    root: PathBuf,
    disk: Tree,
    /// The project's, and then those of its submodules.
    repositories: Vec<Handles>,
    folders: HashMap<OsString, Folder>,
    /// What was unpacked already. A comparison reads most files several times.
    stats: Memo<Stat>,
    texts: Memo<Arc<[u8]>>,
    bytes_in_texts: AtomicUsize,
    pub submodules: BTreeMap<PathBuf, Submodule>,
    pub missing: Missing,
}

pub fn lacks(path: &Path) -> anyhow::Error {
    anyhow!(
        "this clone lacks git's object for {}; run `git fetch --refetch --no-filter`, or clone without a filter",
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
    fn empty(root: &Path, repository: Repository) -> Self {
        let (root, disk) = (root.to_owned(), Tree::disk());
        let (folders, submodules, missing, stats, texts, bytes_in_texts) = Default::default();
        let repositories = vec![Handles::new(repository)];
        Self {
            root,
            disk,
            repositories,
            folders,
            stats,
            texts,
            bytes_in_texts,
            submodules,
            missing,
        }
    }

    pub fn of_commit(root: &Path, repository: Repository, commit: ObjectId) -> Result<Self> {
        let id = top_folder(&repository, commit).ok_or_else(|| lacks(root))?;
        let top = Object { repository: 0, id, kind: EntryKind::Tree };
        Self::empty(root, repository).with_folders(vec![(root.to_owned(), top)])
    }

    /// What a commit of `index` would hold.
    pub fn of_index(
        root: &Path,
        repository: Repository,
        index: &gix::index::State,
    ) -> Result<Self> {
        let (mut files, mut pending) = (Self::empty(root, repository), Vec::new());
        files.folders.insert(root.into(), Folder::new());
        for entry in
            index.entries().iter().filter(|entry| !entry.flags.contains(Flags::INTENT_TO_ADD))
        {
            let inside = gix::path::from_bstr(entry.path(index)).ok();
            let Some((inside, mode)) = inside.zip(entry.mode.to_tree_entry_mode()) else {
                continue;
            };
            let name = path_text(&inside);
            ensure!(entry.stage_raw() == 0, "{name} has a merge conflict; resolve it and stage it");
            let is_plain = inside.components().all(|part| matches!(part, Component::Normal(_)));
            ensure!(is_plain, "git's index holds a path that git refuses: {name}");
            let object = Object { repository: 0, id: entry.id, kind: mode.kind() };
            let path = root.join(inside.components().as_path());
            files.add(&path, object);
            if file_type(object.kind) == FileType::Folder {
                pending.push((path, object));
            }
        }
        files.with_folders(pending)
    }

    /// With the folders above it, which an index has no entries for.
    fn add(&mut self, path: &Path, mut object: Object) {
        for step in path.ancestors() {
            let is_known = self.folders.contains_key(parent(step).as_os_str());
            let entries = self.folders.entry(parent(step).into()).or_default();
            entries.extend(step.file_name().map(|name| (name.to_owned(), object)));
            if is_known {
                break;
            }
            object.kind = EntryKind::Tree;
        }
    }

    /// Reads all of them at once, since the search for items visits every folder.
    fn with_folders(mut self, mut pending: Vec<(PathBuf, Object)>) -> Result<Self> {
        let mut seen = 0;
        while let Some((folder, object)) = pending.pop() {
            let entries = match object.kind {
                EntryKind::Commit => {
                    let entries = self.submodule_entries(&folder, object.id);
                    let submodule = Submodule { commit: object.id, is_here: entries.is_some() };
                    self.submodules.insert(folder.clone(), submodule);
                    entries.unwrap_or_default()
                }
                _ => self.entries(object.repository, object.id).ok_or_else(|| lacks(&folder))?,
            };
            seen += entries.len();
            ensure!(seen <= COMMIT_ENTRIES, "the commit is past the limit of 5,000,000 files");
            let inner =
                entries.iter().filter(|(_, entry)| file_type(entry.kind) == FileType::Folder);
            pending.extend(inner.map(|(name, entry)| (folder.join(name), *entry)));
            self.folders.insert(folder.into(), entries);
        }
        Ok(self)
    }

    fn entries(&self, repository: usize, folder: ObjectId) -> Option<Folder> {
        let read = |objects: &Repository| Some(objects.find_tree(folder).ok()?.take_data());
        let (objects, hash) = (&self.repositories[repository], folder.kind());
        let folder = objects.with(read)?;
        let mut entries = BTreeMap::new();
        for entry in gix::objs::TreeRef::from_bytes(&folder, hash).ok()?.entries {
            let name = gix::path::from_bstr(entry.filename).ok()?;
            // Git refuses to check out a name such as `..` or `a/b`.
            if name.file_name() == Some(name.as_os_str()) {
                let object = Object { repository, id: entry.oid.into(), kind: entry.mode.kind() };
                entries.insert(name.as_os_str().to_owned(), object);
            }
        }
        Some(entries)
    }

    /// From the submodule's own repository, or from the project's if it was fetched into that.
    fn submodule_entries(&mut self, folder: &Path, commit: ObjectId) -> Option<Folder> {
        let own = History::open(folder).ok().map(|history| history.repository);
        if let Some(own) = own.filter(|own| own.object_hash() == commit.kind())
            && let Some(top) = top_folder(&own, commit)
        {
            self.repositories.push(Handles::new(own));
            return self.entries(self.repositories.len() - 1, top);
        }
        let top = self.repositories[0].with(|project| top_folder(project, commit))?;
        self.entries(0, top)
    }

    fn object_at(&self, path: &Path) -> io::Result<Object> {
        let entries = self.folders.get(parent(path).as_os_str()).zip(path.file_name());
        let object = entries.and_then(|(entries, name)| entries.get(name));
        object.copied().ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn note_missing(&self, path: &Path) -> io::Error {
        self.missing.get_or_init(|| path.to_owned());
        io::Error::other("git's object for it is missing")
    }

    fn size(&self, path: &Path, object: Object) -> io::Result<u64> {
        let header =
            self.repositories[object.repository].with(|objects| objects.find_header(object.id));
        Ok(header.map_err(|_| self.note_missing(path))?.size())
    }

    fn bytes(&self, path: &Path, object: Object) -> io::Result<Vec<u8>> {
        if self.size(path, object)? > FOLDER_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let read = |objects: &Repository| Some(objects.find_blob(object.id).ok()?.take_data());
        self.repositories[object.repository].with(read).ok_or_else(|| self.note_missing(path))
    }

    /// If `blob` is an LFS pointer to a file that is checked out or fetched, that file and its size.
    fn behind_pointer(&self, path: &Path, object: Object, blob: &[u8]) -> Option<(PathBuf, u64)> {
        let hash = blob.strip_prefix(LFS_POINTER_START)?.get(..64)?;
        let hash = hash.to_str().ok().filter(|_| hash.iter().all(u8::is_ascii_hexdigit))?;
        let store =
            self.repositories[object.repository].with(|it| it.common_dir().join("lfs/objects"));
        let fetched = store.join(&hash[..2]).join(&hash[2..4]).join(hash);
        [path.to_owned(), fetched].into_iter().find_map(|file| {
            let hashed = self.disk.hash_shared(&file).ok()?;
            (hashed.sha256 == hash).then_some((file, hashed.size))
        })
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
        if let Some(stat) = self.stats.known(path) {
            return Ok(Stored::Plain(*stat));
        }
        if !path.starts_with(&self.root) {
            let disk = self.disk.storage();
            let link = disk.link_target(path).map(Stored::Link);
            return link.or_else(|_| disk.stat(path).map(Stored::Plain));
        }
        // `.git` marks the root for the hosts.
        if self.folders.contains_key(path.as_os_str()) || path == self.root.join(".git") {
            return Ok(Stored::Plain(FOLDER));
        }
        let object = self.object_at(path)?;
        if object.kind == EntryKind::Link {
            return Ok(Stored::Link(self.bytes(path, object)?.to_path_lossy().into_owned()));
        }
        let mut size = self.size(path, object)?;
        if size <= LFS_POINTER_BYTES {
            let behind = self.behind_pointer(path, object, &self.bytes(path, object)?);
            size = behind.map_or(size, |(_, size)| size);
        }
        let executable = object.kind == EntryKind::BlobExecutable;
        Ok(Stored::Plain(
            *self.stats.keep(path, Stat { file_type: FileType::File, size, executable }),
        ))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, FileType)>> {
        if !folder.starts_with(&self.root) {
            return self.disk.storage().list(folder);
        }
        let entries = self.folders.get(folder.as_os_str()).ok_or(io::ErrorKind::NotADirectory)?;
        Ok(entries.iter().map(|(name, object)| (name.clone(), file_type(object.kind))).collect())
    }

    fn open(&self, file: &Path) -> io::Result<Box<dyn Read>> {
        if let Some(text) = self.texts.known(file) {
            return Ok(Box::new(Cursor::new(Arc::clone(&*text))));
        }
        if !file.starts_with(&self.root) {
            return Ok(self.disk.open(file)?.0);
        }
        let object = self.object_at(file)?;
        let blob = self.bytes(file, object)?;
        if let Some((behind, _)) = self.behind_pointer(file, object, &blob) {
            return Ok(self.disk.open(&behind)?.0);
        }
        let text: Arc<[u8]> = self.with_line_ends_of_the_checkout(file, blob).into();
        if self.bytes_in_texts.fetch_add(text.len(), Relaxed) + text.len() <= MOST_KEPT_BYTES {
            self.texts.keep(file, text.clone());
        }
        Ok(Box::new(Cursor::new(text)))
    }
}
