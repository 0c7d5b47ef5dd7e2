//! What a checkout lacks although the repository has it.

use super::config::Config;
use super::{Commit, GitFolders, History, aside, index};
use crate::files::paths::{parent, tidy};
use crate::files::{Env, MARKDOWN_BYTES, Tree, path_text};
use crate::text::shell_word;
use gix::ObjectId;
use gix::index::entry::{Flags, Mode};
use std::collections::BTreeMap;
use std::ops::Bound;
use std::path::{Path, PathBuf};

const LFS_POINTER_START: &[u8] = b"version https://git-lfs.github.com/spec/";
const MOST_LINKS: usize = 40;

#[derive(Clone, Copy)]
enum Cause {
    /// With the commit that it should be at.
    Submodule(ObjectId, Lack),
    Sparse,
    /// With the commit that holds it, where that is not checked out.
    LfsPointer(Option<ObjectId>),
}

/// Why a submodule's commit cannot be read.
#[derive(Clone, Copy, PartialEq)]
enum Lack {
    NotCheckedOut,
    AtAnotherCommit,
    NotFetched,
    NeitherCheckedOutNorFetched,
    /// The checkout has no such submodule, so git knows no address for it.
    Unknown,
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
            Cause::Submodule(_, Lack::NotCheckedOut | Lack::NeitherCheckedOutNorFetched) => {
                format!("the submodule {path} is not checked out")
            }
            Cause::Submodule(id, Lack::AtAnotherCommit) => {
                format!("the submodule {path} is checked out at another commit than {id}")
            }
            Cause::Submodule(id, Lack::NotFetched) => {
                format!("the submodule {path} lacks its commit {id}")
            }
            Cause::Submodule(_, Lack::Unknown) => format!(
                "the submodule {path} is not in this checkout (its URL is in that commit's .gitmodules)"
            ),
            Cause::Sparse => format!("the sparse checkout leaves out {path}"),
            Cause::LfsPointer(_) => format!("{path} is a Git LFS pointer and not the file itself"),
        }
    }

    /// The command that fills it.
    pub fn remedy(&self) -> String {
        let [checkout, path] =
            [&self.checkout, &self.path].map(|path| shell_word(&path_text(path)));
        let git = format!("git -C {checkout}");
        let update = format!("{git} submodule update --init --recursive -- {path}");
        let fetch = |id| format!("git -C {path} fetch origin {id}");
        match self.cause {
            Cause::Submodule(_, Lack::NotCheckedOut | Lack::AtAnotherCommit) => update,
            Cause::Submodule(id, Lack::NotFetched) => fetch(id),
            Cause::Submodule(id, Lack::NeitherCheckedOutNorFetched) => {
                format!("{update} && {}", fetch(id))
            }
            Cause::Submodule(id, Lack::Unknown) => format!("{git} fetch URL {id}"),
            Cause::Sparse => format!("{git} sparse-checkout disable"),
            Cause::LfsPointer(None) => format!("{git} lfs install --local && {git} lfs pull"),
            Cause::LfsPointer(Some(commit)) => format!("{git} lfs fetch origin {commit}"),
        }
    }

    pub fn is_a_submodule(&self) -> bool {
        matches!(self.cause, Cause::Submodule(..))
    }
}

#[derive(Default)]
pub struct Gaps {
    /// The project, then its submodules that are checked out.
    checkouts: Vec<PathBuf>,
    missing: BTreeMap<PathBuf, Gap>,
    /// The submodules that are checked out, each as it would be a gap at another commit.
    present: Vec<Gap>,
    /// `None` for the working tree and for what is staged.
    commit: Option<ObjectId>,
}

impl Gaps {
    /// With no git there are none.
    pub fn find(env: &Env) -> Self {
        let (disk, mut gaps) = (aside::as_git_has_it(env), Self::default());
        if let Some(folders) = GitFolders::of(&disk, env.project()) {
            gaps.search(&disk, env.project(), Config::read(&disk, env, &folders).hash);
        }
        gaps
    }

    /// A commit is never sparse, but this clone may lack what its submodules point at.
    pub(super) fn of_commit(env: &Env, commit: &Commit) -> Self {
        let on_disk = Self::find(env);
        let mut missing = BTreeMap::new();
        for (path, submodule) in commit.submodules.iter().filter(|(_, it)| !it.is_here) {
            let absent = on_disk.missing.get(path).filter(|gap| gap.is_a_submodule());
            let lack = match absent.map(|gap| gap.cause) {
                Some(Cause::Submodule(id, _)) if id == submodule.commit => Lack::NotCheckedOut,
                Some(_) => Lack::NeitherCheckedOutNorFetched,
                None if on_disk.checkouts.contains(path) => Lack::NotFetched,
                None => Lack::Unknown,
            };
            let checkout = absent.map_or(env.project(), |gap| &gap.checkout).to_owned();
            let cause = Cause::Submodule(submodule.commit, lack);
            missing.insert(path.clone(), Gap { cause, path: path.clone(), checkout });
        }
        let commit = Some(commit.id).filter(|id| !id.is_null());
        Self { missing, commit, present: Vec::new(), ..on_disk }
    }

    fn search(&mut self, disk: &Tree, checkout: &Path, hash: gix::hash::Kind) {
        let Some(folders) = GitFolders::of(disk, checkout) else { return };
        let Some(mut index) = index::read(disk, &folders.own.join("index"), hash) else { return };
        index::expand(&mut index, checkout, |_| true);
        self.checkouts.push(checkout.to_owned());
        for entry in index.entries() {
            let is_skipped = entry.flags.contains(Flags::SKIP_WORKTREE);
            if !is_skipped && entry.mode != Mode::COMMIT {
                continue;
            }
            let Ok(path) = gix::path::from_bstr(entry.path(&index)) else { continue };
            let path = tidy(&checkout.join(path));
            let gap = |cause| Gap { cause, path: path.clone(), checkout: checkout.to_owned() };
            if is_skipped && !disk.is_taken(&path) {
                self.missing.insert(path.clone(), gap(Cause::Sparse));
            } else if entry.mode != Mode::COMMIT {
                continue;
            } else if disk.list(&path, |_| true).unwrap_or_default().is_empty() {
                self.missing
                    .insert(path.clone(), gap(Cause::Submodule(entry.id, Lack::NotCheckedOut)));
            } else {
                self.present.push(gap(Cause::Submodule(entry.id, Lack::AtAnotherCommit)));
                // Only downwards and never through a link, so no index can lead in a circle.
                if parent(&path).starts_with(checkout) && disk.real_or_same(&path) == path {
                    self.search(disk, &path, hash);
                }
            }
        }
    }

    /// Every submodule, file and folder that is not there, by path.
    pub fn missing(&self) -> impl Iterator<Item = &Gap> {
        self.missing.values()
    }

    /// The submodules that were added or moved since `base`, and whose new commit is not what is read.
    pub fn moved_since(&self, base: &Commit) -> Vec<&Gap> {
        let is_unseen = |gap: &&Gap| {
            let Cause::Submodule(id, lack) = gap.cause else { return false };
            let checked_out = || History::open(&gap.path).ok()?.find("HEAD");
            base.submodules.get(&gap.path).is_none_or(|before| before.commit != id)
                && (lack != Lack::AtAnotherCommit || checked_out() != Some(id))
        };
        self.missing().chain(&self.present).filter(is_unseen).collect()
    }

    /// The gap that `path` is, lies in or links into.
    pub fn around(&self, tree: &Tree, path: &Path) -> Option<&Gap> {
        through_links(tree, path).ancestors().find_map(|folder| self.missing.get(folder))
    }

    /// The same, or one that it holds.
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
        is_a_pointer.then_some(Gap { cause: Cause::LfsPointer(self.commit), path, checkout })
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
