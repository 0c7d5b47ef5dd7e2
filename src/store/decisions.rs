//! `decisions.json`. A store that cannot be read is an error, never an empty store.

use super::copies;
use super::keys;
use super::{Approval, Place, Record};
use crate::files::{Env, STORE_BYTES, Tree, path_text, platform, write};
use crate::git::RemoteBranch;
use anyhow::{Context, Result, ensure};
use derive_more::{Display, Error};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{File, TryLockError};
use std::path::PathBuf;
use tempfile::NamedTempFile;

/// Version 2 only added to version 1, so that is read as it is.
const VERSION: u64 = 2;

/// Readers skip the log, which is most of the file.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Decisions<Log = Vec<IgnoredAny>> {
    version: u64,
    /// The digests approved under each name. An approval covers that content at any path.
    pub approved: BTreeMap<String, BTreeSet<String>>,
    /// By the path of the item's file. A rejection covers that path, whatever its content.
    pub places: BTreeMap<String, Place>,
    /// By the path of the repository's main checkout.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub followed: BTreeMap<String, RemoteBranch>,
    pub log: Log,
    /// Where the approved copies are.
    #[serde(skip)]
    pub copies: PathBuf,
}

/// A store that a later release wrote. It is not broken, and must not be removed.
#[derive(Debug, Display, Error)]
#[display("it has format version {_0} and this skillvet reads up to {VERSION}; upgrade skillvet")]
pub struct NewerFormat(#[error(not(source))] u64);

/// For the settings that `run` passes to an agent.
pub fn handed_over_folder(env: &Env) -> PathBuf {
    env.data.join("handed-over")
}

pub fn store_file(env: &Env) -> PathBuf {
    env.data.join("decisions.json")
}

impl<Log: Default + DeserializeOwned> Decisions<Log> {
    pub fn read(tree: &Tree, env: &Env) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u64,
        }
        let file = store_file(env);
        let Some(text) = tree.read_text(&file, STORE_BYTES)? else {
            ensure!(!tree.is_taken(&file), "it is a link that leads nowhere");
            return Ok(Self { version: VERSION, ..Self::default() });
        };
        let parsed = serde_json::from_str::<Self>(&text);
        let version = match &parsed {
            Ok(decisions) => decisions.version,
            Err(_) => serde_json::from_str(&text).map_or(VERSION, |Versioned { version }| version),
        };
        ensure!(version <= VERSION, NewerFormat(version));
        ensure!(version >= 1, "it is corrupt: there is no format version {version}");
        let decisions =
            parsed.context("it is corrupt; restore it, or move it away to start afresh")?;
        Ok(Self { version: VERSION, copies: copies::folder(env), ..decisions })
    }
}

impl<Log> Decisions<Log> {
    /// The branch that the user follows in the open project.
    pub fn followed_in(&self, env: &Env) -> Option<&RemoteBranch> {
        if self.followed.is_empty() { None } else { self.followed.get(&keys::repository_key(env)) }
    }

    pub fn approves(&self, name: &str, digest: &str) -> bool {
        self.approved.get(name).is_some_and(|digests| digests.contains(digest))
    }

    pub fn place(&self, key: &str) -> Place {
        self.places.get(key).cloned().unwrap_or_default()
    }

    pub fn approval_at(&self, key: &str) -> Option<&Approval> {
        self.places.get(key)?.approval.as_ref()
    }

    pub fn approves_under_each(&self, keys: &[String], digest: &str) -> bool {
        keys.iter().all(|key| self.approves(key, digest))
    }
}

/// The decisions, held for writing. Other writers wait until this is dropped.
pub struct Store {
    pub decisions: Decisions<Vec<Record>>,
    file: PathBuf,
    /// A side file, since replacing a locked file would defeat its lock.
    _lock: File,
}

impl Store {
    pub fn open(env: &Env) -> Result<Self> {
        let lock = || {
            platform::create_private_folder(&env.data)?;
            let lock = platform::open_private_file(&env.data.join("lock"))?;
            lock.lock().map(|()| lock)
        };
        let lock = lock().with_context(|| format!("cannot write to {}", path_text(&env.data)))?;
        let file = store_file(env);
        let decisions = Decisions::read(&Tree::disk(), env)
            .with_context(|| format!("{} was left alone", path_text(&file)))?;
        Ok(Self { decisions, file, _lock: lock })
    }

    /// Whether another skillvet is writing, so that [`Store::open`] would wait.
    pub fn is_busy(env: &Env) -> bool {
        let lock = platform::open_private_file(&env.data.join("lock"));
        lock.is_ok_and(|lock| matches!(lock.try_lock(), Err(TryLockError::WouldBlock)))
    }

    pub fn save(&self) -> Result<()> {
        self.put_in_place(self.stage()?)
    }

    /// Writes the decisions beside their file. Putting them in place later takes no more space.
    pub fn stage(&self) -> Result<NamedTempFile> {
        let stage = || {
            let text = serde_json::to_vec(&self.decisions)?;
            ensure!(text.len() as u64 <= STORE_BYTES, "it would pass the limit of 256 MiB");
            Ok(write::stage_replacement(&Tree::disk().destination(&self.file), &text)?)
        };
        stage().with_context(|| format!("cannot write {}", path_text(&self.file)))
    }

    pub fn put_in_place(&self, staged: NamedTempFile) -> Result<()> {
        write::commit(staged, &Tree::disk().destination(&self.file))
            .with_context(|| format!("cannot write {}", path_text(&self.file)))
    }
}
