//! What came with the clone, from git's index and ignore rules. No `git` is ever run.

mod checkouts;
mod clean_clone;
mod commit;
mod gaps;
mod history;
mod ignore;
mod tracked;

pub use checkouts::{Checkouts, is_a_dotenv};
pub use clean_clone::clean_clone;
pub use commit::Commit;
pub use gaps::{Gap, Gaps};
pub use ignore::RootRules;

use crate::files::paths::parent;
use crate::files::{Env, SETTINGS_BYTES, STORE_BYTES, Tree, is_absent};
use gix::index::entry::Mode;
use gix::index::{State, decode};
use ignore::IgnoreRules;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;
use tracked::Tracked;

/// One checkout.
pub struct Git {
    root: PathBuf,
    tracked: Tracked,
    ignore_rules: IgnoreRules,
    /// Whether the executable bits on this disk mean anything.
    trusts_file_modes: bool,
    hash: gix::hash::Kind,
}

/// Where git keeps a checkout's own files, and those that it shares with its worktrees.
struct GitFolders {
    own: PathBuf,
    common: PathBuf,
}

/// A file in which git keeps one path, relative to the file's folder.
fn path_in(tree: &Tree, file: &Path, prefix: &str) -> Option<PathBuf> {
    let text = tree.read_text(file, 4096).ok()??;
    tree.real(&parent(file).join(text.strip_prefix(prefix)?.trim())).ok()
}

impl GitFolders {
    fn of(tree: &Tree, root: &Path) -> Option<Self> {
        let dot_git = root.join(".git");
        let own =
            if tree.is_folder(&dot_git) { dot_git } else { path_in(tree, &dot_git, "gitdir:")? };
        let common = path_in(tree, &own.join("commondir"), "").unwrap_or_else(|| own.clone());
        tree.is_folder(&common.join("objects")).then_some(Self { own, common })
    }

    fn index(&self, tree: &Tree, hash: gix::hash::Kind) -> Option<State> {
        let bytes = match tree.read(&self.own.join("index"), STORE_BYTES) {
            Err(error) if is_absent(&error) => return Some(State::new(hash)),
            bytes => bytes.ok()?,
        };
        let (thread_limit, alloc_limit_bytes) = (Some(1), Some(STORE_BYTES as usize));
        let options = decode::Options { thread_limit, alloc_limit_bytes, ..Default::default() };
        let (index, _) = State::from_bytes(&bytes, UNIX_EPOCH.into(), hash, options).ok()?;
        // A split index keeps most of its paths in another file.
        index.link().is_none().then_some(index)
    }
}

/// The same for a repository and all its worktrees. Anyone can write a `.git` file that names
/// another repository, so a worktree counts only if that repository points back at it.
pub fn main_checkout(tree: &Tree, root: &Path) -> PathBuf {
    if let Some(GitFolders { own, common }) = GitFolders::of(tree, root)
        && parent(&own) == common.join("worktrees")
        && path_in(tree, &own.join("gitdir"), "") == Some(root.join(".git"))
    {
        return if common.ends_with(".git") { parent(&common).to_owned() } else { common };
    }
    root.to_owned()
}

fn read_config(tree: &Tree, file: &Path) -> Option<gix::config::File> {
    let bytes = tree.read(file, SETTINGS_BYTES).ok()?;
    let origin = gix::config::file::Metadata::default();
    gix::config::File::from_bytes_no_includes(&bytes, origin, Default::default()).ok()
}

impl Git {
    /// `None` where git cannot tell what is tracked. Then everything counts.
    pub fn open(tree: &Tree, env: &Env, root: &Path) -> Option<Self> {
        let folders = GitFolders::of(tree, root)?;
        let (common, users) =
            (&folders.common, env.folder_from("XDG_CONFIG_HOME", ".config").join("git"));
        // From the strongest to the weakest.
        let files = [common.join("config"), env.home.join(".gitconfig"), users.join("config")];
        let configs = files.map(|file| read_config(tree, &file));
        let setting = |key: &str| configs.iter().flatten().find_map(|config| config.string(key));
        let hash = match setting("extensions.objectFormat") {
            Some(format) if format == "sha256" => gix::hash::Kind::Sha256,
            _ => gix::hash::Kind::Sha1,
        };
        let named_rules =
            setting("core.excludesFile").map(|path| env.expand_home(&path.to_string()));
        let users_rules = named_rules.unwrap_or_else(|| users.join("ignore"));
        let ignore_rules =
            IgnoreRules::new(tree, root, &[users_rules, common.join("info/exclude")]);
        let trusts_file_modes =
            cfg!(unix) && setting("core.fileMode").is_none_or(|value| value != "false");
        let tracked = Tracked::of(&folders.index(tree, hash)?)?;
        Some(Self { root: root.to_owned(), tracked, ignore_rules, trusts_file_modes, hash })
    }

    fn mode_at(&self, path: &Path) -> Option<Mode> {
        self.tracked.mode_at(path.strip_prefix(&self.root).ok()?)
    }

    pub fn is_tracked(&self, path: &Path) -> bool {
        path.strip_prefix(&self.root).is_ok_and(|inside| self.tracked.contains(inside))
    }

    /// Tracked beats ignored.
    pub fn is_ignored(&self, tree: &Tree, path: &Path, is_folder: bool) -> bool {
        path.strip_prefix(&self.root).is_ok_and(|inside| !self.tracked.contains(inside))
            && self.ignore_rules.exclude(tree, path, is_folder)
    }
}
