//! `skillvet.lock`: the project's items as a team last agreed on them. It grants no trust.

mod v1;

use super::Discovery;
use crate::files::{Env, SETTINGS_BYTES, Tree, path_text, paths, text_path};
use crate::git::Side;
use crate::model::Kind;
use crate::resolver::snapshot::{ItemRecord, Key, LOCK_FILE, Shot, Snapshot};
use crate::syntax::BOM;
use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

const VERSION: u64 = 2;

#[derive(Debug, Serialize, Deserialize)]
pub struct Lock {
    version: u64,
    skills: Vec<ItemRecord>,
    /// Every other kind. Version 1 has none.
    #[serde(default, rename = "others")]
    all_but_skills: Vec<ItemRecord>,
}

pub fn lock_file(env: &Env) -> PathBuf {
    env.project().join(LOCK_FILE)
}

impl Lock {
    /// A lock that left something out would pass for complete, so anything unreadable is an error.
    pub fn of(snapshot: Snapshot) -> Result<Self> {
        let record = |((path, _), shot): (Key, Shot)| {
            shot.record.map_err(|cause| anyhow!("cannot lock {path}: {cause}"))
        };
        let records: Vec<_> = snapshot.0.into_iter().map(record).collect::<Result<_>>()?;
        let (skills, all_but_skills) =
            records.into_iter().partition(|record| record.kind.is_none());
        Ok(Self { version: VERSION, skills, all_but_skills })
    }

    pub fn snapshot(&self) -> Snapshot {
        let shot = |record: &ItemRecord| {
            let key = (record.path.clone(), record.kind.clone().unwrap_or(Kind::Skill.to_string()));
            (key, Shot { record: Ok(record.clone()), found: None })
        };
        Snapshot(self.skills.iter().chain(&self.all_but_skills).map(shot).collect())
    }

    /// The items of `side`, as they are to be compared with this lock.
    pub fn counterpart(&self, side: &Side, env: &Env) -> Result<(Discovery, Snapshot)> {
        // An early lock may list files that git ignores, and those are still compared.
        let listed = self.skills.iter().flat_map(|skill| {
            let file = env.project().join(text_path(&skill.path));
            let locate =
                move |name: &String| paths::tidy(&paths::parent(&file).join(text_path(name)));
            let files = skill.files.keys().map(locate);
            files.chain(skill.also_at.iter().map(|path| env.project().join(text_path(path))))
        });
        let (discovery, mut now) = Snapshot::take(side.tree(env, listed), env)?;
        side.ensure_nothing_was_missing()?;
        if self.version == 1 {
            v1::adapt(side, env, self.snapshot(), &mut now)?;
        }
        Ok((discovery, now))
    }

    /// `None` if the project has no lock.
    pub fn read(tree: &Tree, env: &Env) -> Result<Option<Self>> {
        let file = lock_file(env);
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
                (1..=VERSION).contains(&version),
                "it has format version {version} and this skillvet reads up to {VERSION}; upgrade skillvet"
            );
            Ok(Some(serde_json::from_str(text)?))
        };
        read().with_context(|| format!("cannot read {}", path_text(&file)))
    }
}
