//! What a checkout lacks although the repository has it.

use super::{Git, GitFolders};
use crate::files::paths::{parent, tidy};
use crate::files::{Env, MARKDOWN_BYTES, Tree, path_text};
use crate::text::shell_word;
use gix::index::entry::{Flags, Mode};
use std::collections::BTreeMap;
use std::ops::Bound;
use std::path::{Path, PathBuf};

const LFS_POINTER_START: &[u8] = b"version https://git-lfs.github.com/spec/";
const MOST_LINKS: usize = 40;

#[derive(Clone, Copy)]
enum Cause {
    Submodule,
    Sparse,
    LfsPointer,
}

#[derive(Clone)]
pub struct Gap {
    cause: Cause,
    pub path: PathBuf,
    /// The project, or the submodule of it that has the gap.
    checkout: PathBuf,
}

impl Gap {
    pub fn describe(&self, env: &Env) -> String {
        let path = env.short(&self.path);
        match self.cause {
            Cause::Submodule => format!("the submodule {path} is not checked out"),
            Cause::Sparse => format!("the sparse checkout leaves out {path}"),
            Cause::LfsPointer => format!("{path} is a Git LFS pointer and not the file itself"),
        }
    }

    /// The command that fills it.
    pub fn remedy(&self) -> String {
        let [checkout, path] =
            [&self.checkout, &self.path].map(|path| shell_word(&path_text(path)));
        let git = format!("git -C {checkout}");
        match self.cause {
            Cause::Submodule => format!("{git} submodule update --init --recursive -- {path}"),
            Cause::Sparse => format!("{git} sparse-checkout disable"),
            Cause::LfsPointer => format!("{git} lfs install --local && {git} lfs pull"),
        }
    }
}

#[derive(Default)]
pub struct Gaps {
    /// The project, then its submodules that are checked out.
    checkouts: Vec<PathBuf>,
    missing: BTreeMap<PathBuf, Gap>,
}

impl Gaps {
    /// With no git there are none.
    pub fn find(env: &Env) -> Self {
        let (disk, mut gaps) = (Tree::disk(), Self::default());
        if let Some(git) = Git::open(&disk, env, env.project()) {
            gaps.search(&disk, &git.root, git.hash);
        }
        gaps
    }

    fn search(&mut self, disk: &Tree, checkout: &Path, hash: gix::hash::Kind) {
        let Some(folders) = GitFolders::of(disk, checkout) else { return };
        let Some(index) = folders.index(disk, hash) else { return };
        self.checkouts.push(checkout.to_owned());
        for entry in index.entries() {
            let is_skipped = entry.flags.contains(Flags::SKIP_WORKTREE);
            if !is_skipped && entry.mode != Mode::COMMIT {
                continue;
            }
            let Ok(path) = gix::path::from_bstr(entry.path(&index)) else { continue };
            let path = tidy(&checkout.join(path));
            let cause = if is_skipped && !disk.is_taken(&path) {
                Cause::Sparse
            } else if entry.mode != Mode::COMMIT {
                continue;
            } else if disk.list(&path, |_| true).unwrap_or_default().is_empty() {
                Cause::Submodule
            } else {
                // Only downwards and never through a link, so no index can lead in a circle.
                if parent(&path).starts_with(checkout) && disk.real_or_same(&path) == path {
                    self.search(disk, &path, hash);
                }
                continue;
            };
            self.missing.insert(path.clone(), Gap { cause, path, checkout: checkout.to_owned() });
        }
    }

    /// Every submodule, file and folder that is not there, by path.
    pub fn missing(&self) -> impl Iterator<Item = &Gap> {
        self.missing.values()
    }

    /// The gap that `path` is, lies in, links into or holds.
    pub fn at(&self, tree: &Tree, path: &Path) -> Option<Gap> {
        let path = through_links(tree, path);
        let around = path.ancestors().find_map(|folder| self.missing.get(folder));
        let mut later = self.missing.range::<Path, _>((Bound::Excluded(&*path), Bound::Unbounded));
        let inside = later.next().map(|(_, gap)| gap).filter(|gap| gap.path.starts_with(&path));
        around.or(inside).cloned().or_else(|| self.lfs_pointer(tree, &path))
    }

    fn lfs_pointer(&self, tree: &Tree, file: &Path) -> Option<Gap> {
        let checkout = self.checkouts.iter().rfind(|checkout| file.starts_with(checkout))?;
        let start = tree.read_start(file, LFS_POINTER_START.len() as u64).ok()?;
        // Where LFS is not in use, such a file is just an example of one.
        let uses_lfs = |folder: &Path| {
            let rules = tree.read_text(&folder.join(".gitattributes"), MARKDOWN_BYTES);
            rules.ok().flatten().is_some_and(|rules| rules.contains("filter=lfs"))
        };
        let mut folders = parent(file).ancestors().take_while(|above| above.starts_with(checkout));
        let is_a_pointer = start == LFS_POINTER_START && folders.any(uses_lfs);
        let (path, checkout) = (file.to_owned(), checkout.clone());
        is_a_pointer.then_some(Gap { cause: Cause::LfsPointer, path, checkout })
    }
}

/// Where a path would lead if its end existed.
fn through_links(tree: &Tree, path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        if let Ok(real) = tree.real(&path) {
            return real;
        }
        let Some(known) = path.ancestors().find(|step| tree.is_taken(step)) else { break };
        let next = tree.destination(known).join(path.strip_prefix(known).unwrap_or(&path));
        if next == path {
            break;
        }
        path = tidy(&next);
    }
    path
}
