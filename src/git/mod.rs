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

use crate::files::paths::parent;
use crate::files::{Env, SETTINGS_BYTES, STORE_BYTES, Tree};
use gix::index::entry::Mode;
use ignore::IgnoreRules;
pub use ignore::RootRules;
use std::path::{Path, PathBuf};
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
        let root = root.to_owned();
        let folders = GitFolders::of(tree, &root)?;
        let user_folder = env.folder_from("XDG_CONFIG_HOME", ".config").join("git");
        // From the strongest to the weakest.
        let files = [
            folders.common.join("config"),
            env.home.join(".gitconfig"),
            user_folder.join("config"),
        ];
        let configs = files.map(|file| read_config(tree, &file));
        let setting = |key: &str| configs.iter().flatten().find_map(|config| config.string(key));
        let hash = match setting("extensions.objectFormat") {
            Some(format) if format == "sha256" => gix::hash::Kind::Sha256,
            _ => gix::hash::Kind::Sha1,
        };
        let users_rules = match setting("core.excludesFile").map(|path| path.to_string()) {
            Some(path) => env.expand_home(&path),
            None => user_folder.join("ignore"),
        };
        let ignore_rules =
            IgnoreRules::new(tree, &root, &[users_rules, folders.common.join("info/exclude")]);
        let trusts_file_modes =
            cfg!(unix) && setting("core.fileMode").is_none_or(|value| value != "false");
        Some(Self {
            trusts_file_modes,
            tracked: Tracked::of(&parse_index(tree, &folders.own.join("index"), hash)?)?,
            ignore_rules,
            root,
            hash,
        })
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

fn parse_index(tree: &Tree, file: &Path, hash: gix::hash::Kind) -> Option<gix::index::State> {
    let bytes = match tree.read(file, STORE_BYTES) {
        Err(error) if crate::files::is_absent(&error) => return Some(gix::index::State::new(hash)),
        bytes => bytes.ok()?,
    };
    let alloc_limit_bytes = Some(STORE_BYTES as usize);
    let options = gix::index::decode::Options {
        thread_limit: Some(1),
        alloc_limit_bytes,
        ..Default::default()
    };
    let (index, _) =
        gix::index::State::from_bytes(&bytes, std::time::UNIX_EPOCH.into(), hash, options).ok()?;
    // A split index keeps most of its paths in another file.
    index.link().is_none().then_some(index)
}
