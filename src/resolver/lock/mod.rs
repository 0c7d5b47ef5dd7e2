//! `skillvet.lock`: the project's items as a team last agreed on them. It grants no trust.

mod compare;
mod incomplete;

pub use compare::{Difference, State, compare};
pub use incomplete::gap_in_project;

use super::discovery::discover_in;
use super::{Discovery, Found, Ignored, Options};
use crate::content::findings::{is_script, is_text};
use crate::content::{Entry, EntryKind};
use crate::files::limits::SETTINGS_BYTES;
use crate::files::{Env, Tree, file_names, path_text, paths, portable_text, tree};
use crate::hosts;
use crate::hosts::Off;
use crate::model::{Kind, Scope};
use crate::syntax::BOM;
use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// It covers skills only.
pub const VERSION_1: u64 = 1;
/// It covers every kind.
pub const VERSION_2: u64 = 2;
const FILE_NAME: &str = "skillvet.lock";

#[derive(Debug, Serialize, Deserialize)]
pub struct Lock {
    pub version: u64,
    skills: Vec<Locked>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    others: Option<Vec<Locked>>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Locked {
    /// Left out for a skill.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    kind: Option<String>,
    /// The main file or the folder, from the project's root.
    pub path: String,
    pub name: String,
    /// Other paths that lead to it.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    also_at: BTreeSet<String>,
    /// Each path in the item, with its hash, mode and link target.
    files: BTreeMap<String, String>,
}

pub fn lock_file(env: &Env) -> PathBuf {
    env.project().join(FILE_NAME)
}

/// The project's items alone, the same on every machine and from every subfolder.
pub fn discover_project(tree: Tree, env: &Env, version: u64) -> Result<Discovery> {
    let mut discovery =
        discover_in(tree, &env.project_alone()?, &Options::default().with(Ignored::FindAll));
    let root = env.project();
    discovery.found.retain(|found| {
        let Some(path) = path_of(root, found) else { return false };
        let is_a_dependency =
            found.is_outside_agent_folders() && path.split('/').any(|part| part == "node_modules");
        let is_covered = found.is_a_skill() || version >= VERSION_2 && found.exemption.is_none();
        found.scope() == Scope::Project && is_covered && !is_a_dependency
    });
    discovery.problems.retain(|problem| problem.path.starts_with(root));
    discovery.env = env.clone();
    Ok(discovery)
}

fn relative(root: &Path, path: &Path) -> Option<String> {
    path.strip_prefix(root).ok().map(portable_text)
}

pub fn path_of(root: &Path, item: &Found) -> Option<String> {
    let path = relative(root, item.file())
        .or_else(|| relative(root, item.first_verdict().path.as_ref()?))?;
    Some(if item.id.0 == Kind::Plugin { format!("{path}#{}", item.name) } else { path })
}

/// A checkout may turn LF into CRLF, so text is hashed with LF.
fn fingerprint(entry: &Entry, bytes: Option<&[u8]>) -> String {
    let without_cr = |bytes: &[u8]| {
        let kept = |at: &usize| !bytes[*at..].starts_with(b"\r\n");
        tree::sha256(&(0..bytes.len()).filter(kept).map(|at| bytes[at]).collect::<Vec<u8>>())
    };
    let has_crlf = |bytes: &&[u8]| {
        // Where not all of a file is content, its hash is of that part and has no line ends in it.
        memchr::memmem::find(bytes, b"\r\n").is_some()
            && entry.sha256 == Some(tree::sha256(bytes))
            && is_text(entry, bytes)
            && !is_pdf_in_version_1(entry, bytes)
    };
    let hash = bytes.filter(has_crlf).map(without_cr).or_else(|| entry.sha256.clone());
    let parts = [
        hash.map(|hash| format!("sha256:{hash}")),
        entry.executable.then(|| "executable".into()),
        entry.link.as_ref().map(|target| format!("-> {target}")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

/// Version 1 hashed these exactly, so they must stay out of what counts as text here.
fn is_pdf_in_version_1(entry: &Entry, bytes: &[u8]) -> bool {
    bytes.starts_with(b"%PDF-") && entry.kind != EntryKind::Main && !is_script(entry, bytes)
}

impl Locked {
    pub fn of(tree: &Tree, root: &Path, item: &Found) -> Result<Self> {
        let path = path_of(root, item).context("it is not in the project")?;
        let verdicts =
            item.verdicts.iter().filter_map(|verdict| relative(root, verdict.path.as_ref()?));
        let mut locked = Self {
            kind: (!item.is_a_skill()).then(|| item.id.0.to_string()),
            also_at: verdicts
                .filter(|verdict| {
                    *verdict != path && Some(verdict) != relative(root, item.file()).as_ref()
                })
                .collect(),
            name: if item.id.0 == Kind::Plugin {
                item.name.clone()
            } else if item.is_a_skill() && path.contains('/') {
                file_names::label(path.as_ref())
            } else {
                path.clone()
            },
            files: BTreeMap::new(),
            path,
        };
        let subject = item.subject.as_ref().context("it is a built-in")?;
        let read = subject.read(tree, |entry, bytes| {
            let is_the_lock = subject.folder == root && entry.path == FILE_NAME;
            if entry.is_in_digest() && !is_the_lock {
                // With both SKILL.md and SKILL.md.disabled, two entries share a name.
                let name = if entry.kind == EntryKind::Main && item.is_a_skill() {
                    paths::name_of(item.file())
                } else {
                    entry.path.clone()
                };
                locked.files.insert(name, fingerprint(entry, bytes));
            }
        });
        let is_renamed = item.verdicts.iter().all(|verdict| verdict.off == Some(Off::Renamed));
        match item.unreadable.clone().or(read.err()).filter(|_| !is_renamed) {
            Some(unreadable) => Err(anyhow!(unreadable.cause)),
            None => Ok(locked),
        }
    }

    /// A lock names no hosts, so this goes by folders, and a skill in none of them counts for all.
    pub fn could_be_read_by(&self, host: &str) -> bool {
        let paths = self.also_at.iter().chain([&self.path]);
        let mut readers = paths.flat_map(|path| hosts::readers_of(path.as_ref())).peekable();
        self.kind.is_some() || readers.peek().is_none() || readers.any(|reader| reader.id == host)
    }

    fn kind(&self) -> &str {
        self.kind.as_deref().unwrap_or(Kind::Skill.as_str())
    }
}

impl Lock {
    pub fn new(version: u64, mut items: Vec<Locked>) -> Self {
        items.sort_by(|a, b| (&a.path, &a.kind).cmp(&(&b.path, &b.kind)));
        let (skills, others) = items.into_iter().partition(|item| item.kind.is_none());
        Self { version, skills, others: (version >= VERSION_2).then_some(others) }
    }

    pub fn items(&self) -> impl Iterator<Item = &Locked> {
        self.skills.iter().chain(self.others.iter().flatten())
    }

    /// `None` if the project has no lock.
    pub fn read(env: &Env) -> Result<Option<Self>> {
        let (tree, file) = (Tree::disk(), lock_file(env));
        let read = || {
            ensure!(!tree.is_link(&file), "it is a link");
            let Some(text) = tree.read_text(&file, SETTINGS_BYTES)? else { return Ok(None) };
            #[derive(Deserialize)]
            struct Versioned {
                version: u64,
            }
            let text = text.trim_start_matches(BOM);
            let Versioned { version } = serde_json::from_str(text).context(
                "it is not valid JSON; after a merge conflict, delete it and run `skillvet lock`",
            )?;
            ensure!(
                (VERSION_1..=VERSION_2).contains(&version),
                "it has format version {version} and this skillvet reads up to {VERSION_2}; upgrade skillvet"
            );
            Ok(Some(serde_json::from_str(text)?))
        };
        read().with_context(|| format!("cannot read {}", path_text(&file)))
    }
}
