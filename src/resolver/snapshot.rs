//! The project's items at one moment, and what differs between two such moments. A lock, a commit
//! and the working tree are each a snapshot.

use super::gate::Owner;
use super::{Discovery, Found, Ignored, Options, discover_in};
use crate::content::findings::{is_script, is_text};
use crate::content::{Entry, EntryKind};
use crate::files::{Env, Tree, file_names, paths, portable_text, tree};
use crate::git::{Gap, Side};
use crate::hosts::Off;
use crate::model::{Kind, Scope};
use anyhow::Result;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

pub const LOCK_FILE: &str = "skillvet.lock";

/// What makes two items the same one: the path from the project's root, and the kind's word.
pub type Key = (String, String);

#[derive(Debug, Default)]
pub struct Snapshot(pub BTreeMap<Key, Shot>);

/// One item of a snapshot.
#[derive(Debug)]
pub struct Shot {
    /// `Err` is why it cannot be read.
    pub record: Result<ItemRecord, String>,
    /// `None` in a lock.
    pub found: Option<Arc<Found>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ItemRecord {
    /// Left out for a skill.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    /// The main file or the folder, from the project's root.
    pub path: String,
    pub name: String,
    /// Other paths that lead to it.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub also_at: BTreeSet<String>,
    /// Each path in the item, with its hash, mode and link target.
    pub files: BTreeMap<String, String>,
}

#[derive(Clone)]
pub enum State {
    Same,
    Added,
    /// With the paths in it that differ.
    Changed(Vec<String>),
    Removed,
    /// With the cause.
    Unreadable(String),
    /// The checkout lacks some of it, so whether it changed is not known.
    Incomplete(Gap),
}

pub struct Difference<'a> {
    pub state: State,
    pub before: Option<&'a Shot>,
    pub now: Option<&'a Shot>,
}

/// One for each item of either snapshot, by path.
pub fn compare<'a>(old: &'a Snapshot, new: &'a Snapshot) -> Vec<Difference<'a>> {
    let compare_one = |key: &Key| {
        let (before, now) = (old.0.get(key), new.0.get(key));
        let state = match (before.map(|shot| &shot.record), now.map(|shot| &shot.record)) {
            (_, None) => State::Removed,
            (_, Some(Err(cause))) => State::Unreadable(cause.clone()),
            (None, _) => State::Added,
            (Some(Err(_)), _) => State::Changed(Vec::new()),
            (Some(Ok(before)), Some(Ok(now))) => match before.paths_that_differ(now) {
                paths if paths.is_empty() => State::Same,
                paths => State::Changed(paths),
            },
        };
        Difference { state, before, now }
    };
    BTreeSet::from_iter(old.0.keys().chain(new.0.keys())).into_iter().map(compare_one).collect()
}

impl State {
    pub fn word(&self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Same | Self::Changed(_) => "changed",
            Self::Removed => "removed",
            Self::Unreadable(_) | Self::Incomplete(_) => "unreadable",
        }
    }
}

impl<'a> Difference<'a> {
    pub fn differs(&self) -> bool {
        !matches!(self.state, State::Same)
    }

    pub fn found_before(&self) -> Option<&'a Arc<Found>> {
        self.before?.found.as_ref()
    }

    pub fn found_now(&self) -> Option<&'a Arc<Found>> {
        self.now?.found.as_ref()
    }

    pub fn record_before(&self) -> Option<&'a ItemRecord> {
        self.before?.record.as_ref().ok()
    }
}

impl Snapshot {
    pub fn of(side: &Side, env: &Env) -> Result<(Discovery, Self)> {
        let taken = Self::take(side.tree(env, []), env)?;
        side.ensure_nothing_was_missing()?;
        Ok(taken)
    }

    /// The project's items alone, the same on every machine and from every subfolder.
    pub fn take(tree: Tree, env: &Env) -> Result<(Discovery, Self)> {
        let options = Options::default().with(Ignored::FindAll);
        let root = env.project();
        let mut discovery = discover_in(tree, &env.project_alone()?, &options);
        discovery.found.retain(|found| {
            let Some((path, _)) = key_of(root, found) else { return false };
            let is_a_dependency = found.is_outside_agent_folders()
                && path.split('/').any(|part| part == "node_modules");
            found.scope() == Scope::Project
                && found.owner != Owner::UsersLocalFile
                && !is_a_dependency
        });
        discovery.problems.retain(|problem| problem.path.starts_with(root));
        discovery.env = env.clone();
        let tree = discovery.tree();
        let shoot = |found: &Arc<Found>| {
            let key = key_of(root, found)?;
            let record = ItemRecord::of(&tree, root, found, key.0.clone());
            Some((key, Shot { record, found: Some(found.clone()) }))
        };
        let snapshot = Self(discovery.found.par_iter().filter_map(shoot).collect());
        Ok((discovery, snapshot))
    }
}

fn relative(root: &Path, path: &Path) -> Option<String> {
    path.strip_prefix(root).ok().map(portable_text)
}

pub fn key_of(root: &Path, item: &Found) -> Option<Key> {
    let by_link = || relative(root, item.first_verdict().path.as_ref()?);
    let path = relative(root, item.file()).or_else(by_link)?;
    let path = if item.kind() == Kind::Plugin { format!("{path}#{}", item.name) } else { path };
    Some((path, item.kind().to_string()))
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

impl ItemRecord {
    fn of(tree: &Tree, root: &Path, item: &Found, path: String) -> Result<Self, String> {
        let subject = item.subject.as_ref().ok_or("it is a built-in")?;
        let mut files = BTreeMap::new();
        let read = subject.read(tree, |entry, bytes| {
            let is_the_lock = subject.folder == root && entry.path == LOCK_FILE;
            if entry.is_in_digest() && !is_the_lock {
                // With both SKILL.md and SKILL.md.disabled, two entries share a name.
                let is_main = entry.kind == EntryKind::Main && item.is_a_skill();
                let name = if is_main { paths::name_of(item.file()) } else { entry.path.clone() };
                files.insert(name, fingerprint(entry, bytes));
            }
        });
        let is_renamed = item.verdicts.iter().all(|verdict| verdict.off == Some(Off::Renamed));
        if let Some(unreadable) = item.unreadable.clone().or(read.err()).filter(|_| !is_renamed) {
            return Err(unreadable.cause);
        }
        let links = item.links().filter_map(|link| relative(root, link));
        let also_at = links.filter(|link| *link != path).collect();
        let name = match item.kind() {
            Kind::Plugin => item.name.clone(),
            Kind::Skill if path.contains('/') => file_names::label(path.as_ref()),
            _ => path.clone(),
        };
        let kind = (!item.is_a_skill()).then(|| item.kind().to_string());
        Ok(Self { kind, path, name, also_at, files })
    }

    fn paths_that_differ(&self, other: &Self) -> Vec<String> {
        let names = BTreeSet::from_iter(self.files.keys().chain(other.files.keys()));
        let files =
            names.into_iter().filter(|name| self.files.get(*name) != other.files.get(*name));
        files.chain(self.also_at.symmetric_difference(&other.also_at)).cloned().collect()
    }
}
