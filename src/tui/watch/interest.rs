//! Turns the paths that a catalog was read from into folders to watch and events that matter.

use crate::files::paths::parent;
use crate::files::{Asked, NameFilter, Tree};
use crate::resolver::Catalog;
use notify::event::{CreateKind, EventKind, ModifyKind, RemoveKind};
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

/// Every path in it is in a real folder, as the paths of events are.
#[derive(Default)]
pub struct Interest {
    /// Any change to one of these matters.
    paths: HashSet<PathBuf>,
    /// In these folders, an entry that comes or goes matters if it was wanted.
    listed: HashMap<PathBuf, Vec<NameFilter>>,
    /// Where each folder on the way really is; `None` if there is no such folder.
    real_folders: HashMap<PathBuf, Option<PathBuf>>,
    project: PathBuf,
}

impl Interest {
    pub fn of(catalog: &Catalog) -> Self {
        let discovery = &catalog.discovery;
        let mut interest = Self { project: discovery.env.project().to_owned(), ..Self::default() };
        let by_items = catalog.items().filter_map(|item| Some(&item.inspection.as_ref()?.asked));
        for Asked { paths, listed } in by_items.chain([&*discovery.asked]) {
            for path in paths {
                interest.locate(path, true);
            }
            for (folder, wanted) in listed {
                if let Some(real) = interest.real_folder(folder) {
                    interest.listed.entry(real).or_default().push(*wanted);
                }
            }
        }
        interest.real_folders = HashMap::new();
        interest
    }

    /// Where a path leads. A link on the way always matters, since swapping it raises no event below.
    fn locate(&mut self, path: &Path, matters: bool) -> Option<PathBuf> {
        let disk = Tree::disk();
        let Some(name) = path.file_name() else { return disk.real(path).ok() };
        let entry = self.real_folder(parent(path))?.join(name);
        let target = disk.is_link(&entry).then(|| disk.destination(&entry));
        if matters || target.is_some() {
            self.paths.extend(target.iter().chain([&entry]).cloned());
        }
        Some(target.unwrap_or(entry))
    }

    fn real_folder(&mut self, folder: &Path) -> Option<PathBuf> {
        if let Some(known) = self.real_folders.get(folder) {
            return known.clone();
        }
        let exists = Tree::disk().is_folder(folder);
        let real = self.locate(folder, !exists || folder.starts_with(&self.project));
        let real = real.filter(|_| exists);
        self.real_folders.insert(folder.to_owned(), real.clone());
        real
    }

    /// The shallowest first, in case not all of them can be watched.
    pub fn folders(&self) -> Vec<&Path> {
        let holders = self.paths.iter().map(|path| parent(path));
        let folders: HashSet<&Path> =
            holders.chain(self.listed.keys().map(PathBuf::as_path)).collect();
        let mut folders = Vec::from_iter(folders);
        folders.sort_by_cached_key(|folder| folder.components().count());
        folders
    }

    pub fn covers(&self, event: EventKind, path: &Path) -> bool {
        if self.paths.contains(path) || self.listed.contains_key(path) {
            return true;
        }
        let Some((filters, name)) = self.listed.get(parent(path)).zip(path.file_name()) else {
            return false;
        };
        match event {
            EventKind::Create(CreateKind::Folder) | EventKind::Remove(RemoveKind::Folder) => true,
            EventKind::Create(_)
            | EventKind::Remove(_)
            | EventKind::Modify(ModifyKind::Name(_)) => {
                filters.iter().any(|wanted| wanted(name)) || Tree::disk().is_folder(path)
            }
            _ => false,
        }
    }
}
