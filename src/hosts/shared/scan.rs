//! One look at the disk, shared by all hosts so that nothing is listed or read twice.

use super::Definition;
use super::found::{FoundFile, Repo};
use crate::files::{
    Asked, Env, FileType, Memo, SETTINGS_BYTES, Tree, file_names, locked, paths, tree,
};
use crate::git::{Checkouts, Git};
use crate::model::Problem;
use crate::syntax::{Doc, Syntax, settings};
use crate::text::excerpt;
use serde_json::Value;
use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

pub struct Scan<'a> {
    pub env: &'a Env,
    pub tree: Arc<Tree>,
    pub checkouts: Arc<Checkouts>,
    /// Whether a search leaves out the folders that git ignores, as the gate does.
    pub skips_ignored: bool,
    /// The user's folders of skills and plugins that are not to be read.
    pub passed_over: &'a [PathBuf],
    pub(super) definitions: Memo<Definition>,
    pub(super) skills: Memo<Definition>,
    pub(super) marketplaces: Memo<Vec<super::plugin::Offer>>,
    /// Whether the user asked about one host by name.
    pub is_for_one_host: bool,
    /// The ids of the hosts that the user has, or asked about.
    pub in_use: Vec<&'static str>,
    pub(super) project: OnceLock<Arc<Repo>>,
    pub provider: Option<&'a str>,
    docs: Memo<Doc>,
    listings: Memo<io::Result<Listing>>,
    pub(super) skill_files: Memo<Vec<FoundFile>>,
    pub(super) refused: Memo<()>,
    problems: Mutex<BTreeSet<Problem>>,
    notes: Mutex<BTreeSet<Problem>>,
}

/// The entries of a folder that can lead to an item, in byte order.
pub type Listing = Vec<(OsString, FileType)>;

pub fn is_markdown_name(name: &str) -> bool {
    file_names::split_markdown(file_names::strip_suffix(name).0).is_some()
}

fn is_of_interest(name: &OsStr) -> bool {
    let name = name.to_string_lossy();
    name.starts_with('.')
        || name.starts_with("crushrc")
        || name.contains(".json")
        || name.contains(".JSON")
        || is_markdown_name(&name)
}

impl<'a> Scan<'a> {
    pub fn new(env: &'a Env, tree: Tree, provider: Option<&'a str>) -> Self {
        let tree = Arc::new(tree);
        Self {
            env,
            provider,
            checkouts: Checkouts::new(tree.clone(), env),
            tree,
            docs: Memo::default(),
            listings: Memo::default(),
            skill_files: Memo::default(),
            refused: Memo::default(),
            skips_ignored: false,
            passed_over: &[],
            definitions: Memo::default(),
            skills: Memo::default(),
            marketplaces: Memo::default(),
            is_for_one_host: false,
            in_use: Vec::new(),
            project: OnceLock::new(),
            problems: Mutex::default(),
            notes: Mutex::default(),
        }
    }

    /// Hands over what was asked of the disk. What was read is freed on another worker, since
    /// that takes milliseconds for which nobody should wait.
    pub fn finish(self) -> Asked {
        let read = (self.docs, self.listings, self.skill_files, self.project, self.skills);
        rayon::spawn(|| drop(read));
        self.tree.take_asked()
    }

    pub fn is_passed_over(&self, folder: &Path) -> bool {
        self.passed_over.iter().any(|passed_over| passed_over == folder)
    }

    pub fn git(&self) -> Option<&Git> {
        self.checkouts.of_the_project()
    }

    /// With no git, nothing is ignored and everything counts as tracked.
    pub fn is_ignored(&self, path: &Path, is_folder: bool) -> bool {
        self.checkouts.ignores(self.env.project(), path, is_folder)
    }

    /// Whether a path leads to something that may hold a secret.
    pub fn is_private(&self, project: &Path, path: &Path) -> bool {
        self.checkouts.is_private(Some(project), &self.tree.destination(path))
    }

    pub fn is_tracked(&self, path: &Path) -> bool {
        let is_inside = path.starts_with(self.env.project());
        let top = if is_inside { self.env.project() } else { Path::new("") };
        self.checkouts.tracks(top, path).unwrap_or_else(|| self.git().is_none())
    }

    pub fn problem(&self, path: &Path, message: impl std::fmt::Display) {
        locked(&self.problems).insert(Problem::new(path, message));
    }

    /// Something amiss that changes nothing for any host, and so does not fail the gate.
    pub fn note(&self, path: &Path, message: impl std::fmt::Display) {
        locked(&self.notes).insert(Problem::new(path, message));
    }

    /// A skill or a plugin that cannot load, and is too incomplete to be an item.
    pub fn half_there(&self, path: &Path, message: impl std::fmt::Display) {
        locked(&self.notes).insert(Problem { is_half_there: true, ..Problem::new(path, message) });
    }

    pub fn plugin_is_missing(&self, id: &str, folder: &Path) {
        let (id, place) = (excerpt(id), self.env.tilde(folder));
        self.half_there(
            folder,
            format!(
                "The plugin {id} is enabled, but there is no folder {place}; install it again."
            ),
        );
    }

    pub fn notes(&self) -> Vec<Problem> {
        locked(&self.notes).iter().cloned().collect()
    }

    pub fn problems(&self) -> Vec<Problem> {
        locked(&self.problems).iter().cloned().collect()
    }

    pub fn doc(&self, file: &Path) -> Arc<Doc> {
        self.docs.get(file, || Doc::read(&self.tree, file))
    }

    pub fn listing(&self, real: &Path) -> Arc<io::Result<Listing>> {
        self.listings.get(real, || self.tree.list(real, is_of_interest))
    }

    /// For the repo search, whose listings are only worth keeping where a host may look next.
    pub(super) fn listing_for_search(&self, real: &Path) -> Arc<io::Result<Listing>> {
        if file_names::may_be_among_skills(real) {
            self.listing(real)
        } else {
            Arc::new(self.tree.list(real, is_of_interest))
        }
    }

    /// The folders and links in a folder, in byte order.
    pub fn subfolders(&self, folder: &Path) -> Vec<PathBuf> {
        if self.is_passed_over(folder) {
            return Vec::new();
        }
        let listing = self.listing(folder);
        if let Err(error) = &*listing {
            self.report_unlistable(folder, error);
        }
        let entries = listing.iter().flatten();
        let folders = entries.filter(|(_, kind)| matches!(kind, FileType::Folder | FileType::Link));
        folders.map(|(name, _)| folder.join(name)).collect()
    }

    pub(super) fn report_unlistable(&self, folder: &Path, error: &io::Error) {
        if !tree::is_absent(error) {
            self.problem(folder, format!("This folder could not be searched: {error}."));
        }
    }

    pub(super) fn report_past_limit(&self, folder: &Path, limit: &str) {
        let message = format!("Past the limit of {limit}, so it was not searched to the end.");
        self.problem(folder, message);
    }

    /// A settings file: null if it is missing, `Err` with the cause if it is broken.
    pub fn try_settings(&self, path: &Path, syntax: Syntax) -> Result<Value, String> {
        settings::read(&self.tree, path, syntax).map_err(|error| format!("{error:#}"))
    }

    /// A settings file; a broken one is reported and counts as missing, as it does for hosts.
    pub fn settings(&self, path: &Path, syntax: Syntax) -> Value {
        self.try_settings(path, syntax).unwrap_or_else(|cause| {
            self.problem(path, format!("Could not be read: {cause}."));
            Value::Null
        })
    }

    /// A project's settings file, which is an item too. One with only a trailing comma, a comment
    /// or a BOM can be approved, so it must not shut the gate. Its keys count, as a host may read it.
    pub fn project_settings(&self, path: &Path, syntax: Syntax) -> Value {
        self.try_settings(path, syntax).unwrap_or_else(|cause| {
            let settings = self.settings(path, Syntax::LooseJson);
            if !settings.is_null() {
                self.note(path, format!("Its agent may refuse the whole file: {cause}."));
            }
            settings
        })
    }

    /// The same where a fault is only worth a note, since the host then loads less and not more.
    pub fn optional_settings(&self, path: &Path, syntax: Syntax) -> Value {
        self.try_settings(path, syntax).unwrap_or_else(|cause| {
            self.note(path, format!("Could not be read: {cause}."));
            Value::Null
        })
    }

    /// Where git may not make links, it writes a small file that holds the link's target.
    pub fn why_no_link(&self, file: &Path) -> Option<String> {
        let text = self.tree.read_text(file, 1024).ok()??;
        let is_a_path = !text.is_empty()
            && !text.contains('\n')
            && self.tree.exists(&paths::parent(file).join(&text));
        is_a_path.then(|| format!("It holds only the path {text}: probably a link that git checked out as a text file. Set core.symlinks to true and check it out again."))
    }

    /// A supporting file of a skill, unless it is a link out of the project.
    pub fn supporting_text(&self, path: &Path, project: Option<&Path>) -> Option<String> {
        let real = self.tree.real(path).ok()?;
        let is_inside = project.is_none_or(|project| real.starts_with(project));
        let bytes = is_inside.then(|| self.tree.read(path, SETTINGS_BYTES).ok())??;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }
}
