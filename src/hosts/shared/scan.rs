//! One look at the disk, shared by all hosts so that nothing is listed or read twice.

use super::repo::{self, Repo};
use super::settings::{self, Syntax};
use super::walk::{self, FoundFile, Wanted};
use super::{Source, Verdict};
use crate::env::Env;
use crate::frontmatter::Doc;
use crate::limits::SETTINGS_BYTES;
use crate::model::Problem;
use crate::{file_names, fs};
use rayon::prelude::*;
use serde_json::Value;
use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

/// How far a scan goes. The shorter ones give the screen something to show meanwhile.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    /// The first skills in each host's folders.
    Screenful,
    /// One level of each host's folders, and no search of the repo.
    TopLevel,
    Whole,
}

pub struct Scan<'a> {
    pub env: &'a Env,
    pub provider: Option<&'a str>,
    pub extent: Extent,
    pub started: SystemTime,
    /// Whether a folder held more than a screenful.
    pub was_cut_short: AtomicBool,
    docs: Memo<Doc>,
    listings: Memo<io::Result<Listing>>,
    skill_files: Memo<Vec<FoundFile>>,
    repos: Memo<Repo>,
    problems: Mutex<BTreeSet<Problem>>,
    looked_at: Mutex<BTreeSet<PathBuf>>,
}

/// The entries of a folder that can lead to a skill, each list in byte order.
#[derive(Debug, Default)]
pub struct Listing {
    pub folders: Vec<OsString>,
    pub links: Vec<OsString>,
    /// Markdown files, on or off.
    pub markdown: Vec<OsString>,
}

struct Memo<T>(Mutex<HashMap<OsString, Arc<T>>>);

impl<T> Memo<T> {
    fn new() -> Self {
        Self(Mutex::default())
    }

    fn known(&self, path: &Path) -> Option<Arc<T>> {
        locked(&self.0).get(path.as_os_str()).cloned()
    }

    fn get(&self, path: &Path, make: impl FnOnce() -> T) -> Arc<T> {
        self.known(path).unwrap_or_else(|| {
            let made = Arc::new(make());
            locked(&self.0).insert(path.into(), made.clone());
            made
        })
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn is_markdown_name(name: &str) -> bool {
    file_names::split_markdown(file_names::strip_suffix(name).0).is_some()
}

impl Listing {
    fn read(folder: &Path) -> io::Result<Self> {
        let mut listing = Self::default();
        for entry in std::fs::read_dir(folder)? {
            let entry = entry?;
            let (name, kind) = (entry.file_name(), entry.file_type()?);
            if kind.is_dir() {
                listing.folders.push(name);
            } else if kind.is_symlink() {
                listing.links.push(name);
            } else if is_markdown_name(&name.to_string_lossy()) {
                listing.markdown.push(name);
            }
        }
        for names in [&mut listing.folders, &mut listing.links, &mut listing.markdown] {
            names.sort();
        }
        Ok(listing)
    }
}

impl<'a> Scan<'a> {
    pub fn new(env: &'a Env, provider: Option<&'a str>, extent: Extent) -> Self {
        Self {
            env,
            provider,
            extent,
            started: SystemTime::now(),
            was_cut_short: AtomicBool::new(false),
            docs: Memo::new(),
            listings: Memo::new(),
            skill_files: Memo::new(),
            repos: Memo::new(),
            problems: Mutex::default(),
            looked_at: Mutex::default(),
        }
    }

    /// A longer scan that reuses what this one has read.
    pub fn extended(self, extent: Extent) -> Self {
        let Self { env, provider, started, docs, listings, .. } = self;
        Self { started, docs, listings, ..Self::new(env, provider, extent) }
    }

    pub fn problem(&self, path: &Path, message: impl std::fmt::Display) {
        locked(&self.problems).insert(Problem::new(path, message));
    }

    /// Records a path whose appearance or change could alter the result.
    pub fn look_at(&self, path: &Path) {
        locked(&self.looked_at).insert(path.to_owned());
    }

    pub fn problems(&self) -> Vec<Problem> {
        locked(&self.problems).iter().cloned().collect()
    }

    pub fn looked_at(&self) -> Vec<PathBuf> {
        locked(&self.looked_at).iter().cloned().collect()
    }

    pub fn doc(&self, file: &Path) -> Arc<Doc> {
        self.docs.get(file, || Doc::read(file))
    }

    pub fn known_doc(&self, file: &Path) -> Option<Arc<Doc>> {
        self.docs.known(file)
    }

    pub(super) fn listing(&self, real: &Path) -> Arc<io::Result<Listing>> {
        self.listings.get(real, || Listing::read(real))
    }

    /// For the repo search, whose listings are only worth keeping where a host may look next.
    pub(super) fn passing_listing(&self, real: &Path) -> Arc<io::Result<Listing>> {
        if real.iter().any(|part| part == "skills") {
            return self.listing(real);
        }
        self.listings.known(real).unwrap_or_else(|| Arc::new(Listing::read(real)))
    }

    /// The folders and links in a folder, in byte order.
    pub fn subfolders(&self, folder: &Path) -> Vec<PathBuf> {
        self.look_at(folder);
        match &*self.listing(folder) {
            Ok(listing) => {
                let names: BTreeSet<_> = listing.folders.iter().chain(&listing.links).collect();
                names.into_iter().map(|name| folder.join(name)).collect()
            }
            Err(error) => {
                self.unlistable(folder, error);
                Vec::new()
            }
        }
    }

    pub(super) fn unlistable(&self, folder: &Path, error: &io::Error) {
        if !fs::is_absent(error) {
            self.problem(folder, format!("This folder could not be searched: {error}."));
        }
    }

    /// Every `SKILL.md` below a folder, and loose markdown in it that looks like a skill.
    pub fn skill_files(&self, folder: &Path) -> Arc<Vec<FoundFile>> {
        self.skill_files.get(folder, || walk::walk(self, folder, Wanted::SkillFiles))
    }

    /// Every markdown file below a folder.
    pub fn markdown_files(&self, folder: &Path) -> Vec<FoundFile> {
        walk::walk(self, folder, Wanted::Markdown)
    }

    /// One verdict for each skill in a source, as `judge` leaves it.
    pub fn judge(
        &self,
        host: &'static str,
        source: Source,
        judge: impl Fn(&mut Verdict, &FoundFile, &Doc) + Sync,
    ) -> Vec<Verdict> {
        let files = self.skill_files(&source.folder);
        self.judge_files(Some(host), source, &files, judge)
    }

    pub fn judge_files(
        &self,
        host: Option<&'static str>,
        source: Source,
        files: &[FoundFile],
        judge: impl Fn(&mut Verdict, &FoundFile, &Doc) + Sync,
    ) -> Vec<Verdict> {
        let source = Arc::new(source);
        let one = |found: &FoundFile| {
            let doc = self.doc(&found.file);
            let mut verdict = Verdict::new(host, &source, found, &doc);
            judge(&mut verdict, found, &doc);
            verdict
        };
        files.par_iter().map(one).collect()
    }

    /// A search of everything below `root`; empty unless the scan is whole.
    pub fn repo(&self, root: &Path) -> Arc<Repo> {
        self.repos.get(root, || match self.extent {
            Extent::Whole => repo::search(self, root),
            _ => Repo::default(),
        })
    }

    /// The search of the open project, unless that would be a whole home folder.
    pub fn project(&self) -> Arc<Repo> {
        let project = self.env.project();
        if self.env.holds_home(project) { Arc::default() } else { self.repo(project) }
    }

    /// The folders that searches passed through.
    pub fn searched_folders(&self) -> Vec<PathBuf> {
        locked(&self.repos.0).values().flat_map(|repo| repo.folders.clone()).collect()
    }

    /// A settings file: null if it is missing, `Err` with the cause if it is broken.
    pub fn try_settings(&self, path: &Path, syntax: Syntax) -> Result<Value, String> {
        self.look_at(path);
        settings::read(path, syntax).map_err(|error| format!("{error:#}"))
    }

    /// A settings file; a broken one is reported and counts as missing, as it does for hosts.
    pub fn settings(&self, path: &Path, syntax: Syntax) -> Value {
        self.try_settings(path, syntax).unwrap_or_else(|cause| {
            self.problem(path, format!("Could not be read: {cause}."));
            Value::Null
        })
    }

    /// A supporting file of a skill, unless it is a link out of the project.
    pub fn supporting_text(path: &Path, project: Option<&Path>) -> Option<String> {
        let allowed = || project.is_none_or(|project| fs::real_or_same(path).starts_with(project));
        let bytes =
            (fs::is_taken(path) && allowed()).then(|| fs::read(path, SETTINGS_BYTES).ok())??;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }
}
