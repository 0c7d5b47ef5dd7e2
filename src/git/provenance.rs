//! Where a file's content comes from: the followed branch, the user's own hand, or elsewhere.

use super::history::History;
use super::reflog;
use super::remote_branch::RemoteBranch;
use crate::files::{Env, MARKDOWN_BYTES, Tree, locked, portable_text, sha256};
use anyhow::{Context, Result, ensure};
use bstr::{BString, ByteSlice};
use gix::ObjectId;
use gix::objs::tree::EntryKind;
use std::collections::{HashMap, HashSet, hash_map};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

/// A branch that is longer than this is nobody's own work of the week.
const MOST_COMMITS: usize = 2000;

#[derive(derive_more::Debug)]
#[debug("Provenance")]
pub struct Provenance {
    root: PathBuf,
    git: Mutex<Objects>,
}

struct Objects {
    history: History,
    head: ObjectId,
    followed: ObjectId,
    merge_base: ObjectId,
    own_commits: Option<HashSet<ObjectId>>,
    folders: HashMap<ObjectId, HashMap<BString, Entry>>,
}

type Entry = (ObjectId, EntryKind);

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Merged,
    OwnEdit,
    Elsewhere,
}

/// One version of a file. For a link, `bytes` is its target.
struct Version {
    kind: EntryKind,
    bytes: Vec<u8>,
}

impl Provenance {
    /// `Err` is why nothing can count as merged.
    pub fn open(
        env: &Env,
        history: History,
        RemoteBranch { name, url }: &RemoteBranch,
    ) -> Result<Self> {
        let followed = history.tip_of(name).with_context(|| format!("{name} is gone"))?;
        let now = history.url_of(name).unwrap_or_default();
        ensure!(now == *url, "the URL of {name} is now {now}, and was {url}");
        let head = history.find("HEAD").context("there is no commit yet")?;
        let merge_base = history.common_commit(head, followed);
        let merge_base = merge_base
            .with_context(|| format!("HEAD and {name} have no merge base in this clone"))?;
        let objects = Objects {
            history,
            head,
            followed,
            merge_base,
            own_commits: None,
            folders: HashMap::new(),
        };
        Ok(Self { root: env.project().to_owned(), git: Mutex::new(objects) })
    }

    /// `file` is where the content lies, and `known_as` the path that git has for it. `approved` is
    /// the hash of the version that the user approved.
    pub fn of(&self, tree: &Tree, file: &Path, known_as: &Path, approved: Option<&str>) -> Source {
        let find = || {
            let (path, now) =
                (portable_text(known_as.strip_prefix(&self.root).ok()?), on_disk(tree, file)?);
            let git = &mut *locked(&self.git);
            if git.has_at(git.merge_base, &path, &now)? {
                return Some(Source::Merged);
            }
            git.is_an_own_edit(&path, &now, approved)?.then_some(Source::OwnEdit)
        };
        find().unwrap_or(Source::Elsewhere)
    }
}

/// The outer `None` is a file that cannot be read, and the inner one a file that is not there.
fn on_disk(tree: &Tree, file: &Path) -> Option<Option<Version>> {
    if let Some(target) = tree.link_target(file) {
        return Some(Some(Version { kind: EntryKind::Link, bytes: portable_text(&target).into() }));
    }
    let Ok(stat) = tree.stat(file) else { return Some(None) };
    let kind = if stat.executable { EntryKind::BlobExecutable } else { EntryKind::Blob };
    Some(Some(Version { kind, bytes: tree.read(file, MARKDOWN_BYTES).ok()? }))
}

impl History {
    fn common_commit(&self, one: ObjectId, other: ObjectId) -> Option<ObjectId> {
        if one == other {
            Some(one)
        } else {
            Some(self.repository.merge_base(one, other).ok()??.detach())
        }
    }
}

/// Here `None` means that git could not tell.
impl Objects {
    fn entry(&mut self, commit: ObjectId, path: &str) -> Option<Option<Entry>> {
        let repository = &self.history.repository;
        let mut entry =
            (repository.find_commit(commit).ok()?.tree_id().ok()?.detach(), EntryKind::Tree);
        for name in path.split('/') {
            if entry.1 != EntryKind::Tree {
                // What lies in a submodule is not known to be absent.
                return (entry.1 != EntryKind::Commit).then_some(None);
            }
            if let hash_map::Entry::Vacant(unread) = self.folders.entry(entry.0) {
                let folder = repository.find_tree(entry.0).ok()?;
                let entries = folder.decode().ok()?.entries.into_iter();
                let entries =
                    entries.map(|it| (it.filename.into(), (it.oid.into(), it.mode.kind())));
                unread.insert(entries.collect());
            }
            let Some(inner) = self.folders[&entry.0].get(name.as_bytes().as_bstr()) else {
                return Some(None);
            };
            entry = *inner;
        }
        Some(Some(entry))
    }

    fn bytes(&self, (id, _): Entry) -> Option<Vec<u8>> {
        let repository = &self.history.repository;
        (repository.find_header(id).ok()?.size() <= MARKDOWN_BYTES).then_some(())?;
        Some(repository.find_blob(id).ok()?.take_data())
    }

    /// Whether a commit has this version, line ends aside.
    fn has_at(&mut self, commit: ObjectId, path: &str, version: &Option<Version>) -> Option<bool> {
        let entry = self.entry(commit, path)?;
        let Some((entry, version)) = entry.zip(version.as_ref()) else {
            return Some(entry.is_none() && version.is_none());
        };
        let ignores_modes = || {
            let config = self.history.repository.config_snapshot();
            cfg!(windows) || config.boolean("core.fileMode") == Some(false)
        };
        let is_of_its_kind = entry.1 == version.kind
            || entry.1 != EntryKind::Link && version.kind != EntryKind::Link && ignores_modes();
        Some(
            is_of_its_kind
                && self.bytes(entry)?.replace("\r\n", "\n") == version.bytes.replace("\r\n", "\n"),
        )
    }

    /// Goes back through the file's versions, each of which the user must have made, to one that
    /// was approved or merged.
    fn is_an_own_edit(
        &mut self,
        path: &str,
        now: &Option<Version>,
        approved: Option<&str>,
    ) -> Option<bool> {
        let (mut commit, merged) = (self.head, self.entry(self.merge_base, path)?);
        let mut was_edited = !self.has_at(commit, path, now)?;
        if was_edited && reflog::is_taking_in_commits(&self.history.folders) {
            return Some(false);
        }
        for _ in 0..MOST_COMMITS {
            let entry = self.entry(commit, path)?;
            if was_edited && (entry == merged || self.is_approved(entry, approved)) {
                return Some(true);
            }
            let parents = Vec::from_iter(
                self.history.repository.find_commit(commit).ok()?.parent_ids().map(gix::Id::detach),
            );
            let unchanged = parents.iter().find(|parent| self.entry(**parent, path) == Some(entry));
            let own =
                self.own_commits.get_or_insert_with(|| reflog::own_commits(&self.history.folders));
            commit = match (unchanged, &parents[..]) {
                (Some(parent), _) => *parent,
                (None, [parent]) if own.contains(&commit) => {
                    was_edited = true;
                    *parent
                }
                _ => {
                    return Some(
                        was_edited
                            && self.history.common_commit(commit, self.followed) == Some(commit),
                    );
                }
            };
        }
        Some(false)
    }

    fn is_approved(&self, entry: Option<Entry>, approved: Option<&str>) -> bool {
        let bytes = entry.filter(|_| approved.is_some()).and_then(|entry| self.bytes(entry));
        bytes.is_some_and(|it| {
            [sha256(&it), sha256(&it.replace("\n", "\r\n"))]
                .iter()
                .any(|it| Some(&**it) == approved)
        })
    }
}
