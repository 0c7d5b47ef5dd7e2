//! Resolving needs nothing but a [`Storage`].

use super::discovery::discover_in;
use super::{Catalog, Options, inspect, resolve};
use crate::files::{FileType, Stat, Storage, Tree};
use std::ffi::OsString;
use std::io::{Read, Result};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

/// Serves the folder `kept` as if it were still at `mounted`, and records what is opened.
#[derive(Debug)]
struct Mounted {
    mounted: PathBuf,
    kept: PathBuf,
    opened: Mutex<Vec<PathBuf>>,
}

fn moved(path: &Path, from: &Path, to: &Path) -> PathBuf {
    path.strip_prefix(from).map_or(path.into(), |rest| to.iter().chain(rest).collect())
}

impl Storage for Mounted {
    fn stat(&self, path: &Path) -> Result<Stat> {
        Tree::disk().stat(&moved(path, &self.mounted, &self.kept))
    }
    fn list(&self, path: &Path) -> Result<Vec<(OsString, FileType)>> {
        Tree::disk().list(&moved(path, &self.mounted, &self.kept), |_| true)
    }
    fn open(&self, path: &Path) -> Result<(Box<dyn Read>, Stat)> {
        self.opened.lock().unwrap().push(path.into());
        Tree::disk().open(&moved(path, &self.mounted, &self.kept))
    }
    fn real(&self, path: &Path) -> Result<PathBuf> {
        let real = Tree::disk().real(&moved(path, &self.mounted, &self.kept))?;
        Ok(moved(&real, &self.kept, &self.mounted))
    }
    fn link_target(&self, path: &Path) -> Result<PathBuf> {
        Tree::disk().storage().link_target(&moved(path, &self.mounted, &self.kept))
    }
}

#[test]
fn files_that_are_not_on_disk_resolve_alike_and_a_shared_one_is_read_once() {
    let (demo, options) = (crate::cli::demo::build().unwrap(), Options::default());
    let (mounted, kept) = (demo.env.cwd.clone(), demo.env.home.join("kept"));
    std::fs::write(mounted.join("data"), "Shared.").unwrap();
    for skill in [".agents/skills/deploy", ".claude/skills/tidy"] {
        std::os::unix::fs::symlink("../../../data", mounted.join(skill).join("data")).unwrap();
    }
    let outcome = |catalog: Catalog| -> Vec<String> {
        let describe =
            |item: &super::Item| format!("{:?}", (item.verdicts(), item.digest(), item.findings()));
        catalog.items().map(describe).collect()
    };
    let on_disk = outcome(resolve(&demo.env, &options));
    std::fs::rename(&mounted, &kept).unwrap();
    let storage = Arc::new(Mounted { mounted, kept, opened: Mutex::default() });
    let discovery = discover_in(Tree::new(storage.clone()), &demo.env, &options);
    let catalog = Catalog::new(discovery, |tree, subject| inspect(tree, subject, |_, _| {}).into());
    assert_eq!(outcome(catalog), on_disk);
    assert_eq!(
        storage.opened.lock().unwrap().iter().filter(|path| path.ends_with("data")).count(),
        1
    );
}
