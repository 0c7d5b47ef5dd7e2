//! What the user had changed in an item when it was set aside. It is kept in git's own folder,
//! since `git clean` deletes the renamed copy.

use super::checkout::Checkout;
use super::content::Content;
use super::in_git::InGit;
use super::target::Target;
use super::{locked, worktree_lock};
use crate::files::{STORE_BYTES, Tree, path_text, sha256, write};
use anyhow::{Context, Result, ensure};
use gix::index::entry::Flags;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

const VERSION: u64 = 1;

#[derive(Default, Serialize, Deserialize)]
pub struct Edits {
    version: u64,
    /// The fingerprint of each file that was as committed, and so may give way to git's next version.
    pub unedited: BTreeMap<String, String>,
    /// `None` for a file that the user had deleted.
    pub edited: BTreeMap<String, Option<Content>>,
    /// Those that had a skip-worktree bit of the user's, which they keep.
    pub skipped: BTreeSet<String>,
}

fn file_for(target: &Target) -> PathBuf {
    target.checkout.edits_folder().join(sha256(target.names.path.as_bytes()) + ".json")
}

impl Edits {
    /// `locate` says where each of its files is now.
    pub fn find(git: &InGit, locate: impl Fn(&str) -> PathBuf) -> Result<Self> {
        let mut edits = Self { version: VERSION, ..Self::default() };
        for (name, entry) in &git.entries {
            let is_skipped = entry.flags.contains(Flags::SKIP_WORKTREE);
            let content = Content::read(&locate(name))?;
            edits.skipped.extend(is_skipped.then(|| name.clone()));
            match content {
                None if is_skipped => {}
                Some(content) if git.has_committed(name, &content)? => {
                    edits.unedited.insert(name.clone(), content.fingerprint());
                }
                content => _ = edits.edited.insert(name.clone(), content),
            }
        }
        Ok(edits)
    }

    pub fn are_saved(target: &Target) -> bool {
        Tree::disk().is_taken(&file_for(target))
    }

    /// Whether any item of this checkout has an edit here. A record that cannot be read may.
    pub fn are_kept_in(checkout: &Checkout) -> bool {
        let folder = checkout.edits_folder();
        let read = |file: &Path| serde_json::from_slice::<Self>(&locked::read(file).ok()?).ok();
        let records = Tree::disk().list(&folder, |_| true).unwrap_or_default();
        records
            .iter()
            .any(|(name, _)| read(&folder.join(name)).is_none_or(|it| !it.edited.is_empty()))
    }

    /// There are none in a worktree that never had the item.
    pub fn load(target: &Target) -> Result<Self> {
        let load = |file: &Path| {
            let edits: Self = serde_json::from_slice(&locked::read(file)?)?;
            ensure!(edits.version == VERSION, "its format is unknown; upgrade skillvet");
            let is_plain = |name: &String| {
                name.is_empty() || name.strip_prefix('/').is_some_and(super::exclude::is_plain)
            };
            ensure!(
                edits.unedited.keys().chain(edits.edited.keys()).all(is_plain),
                "it is damaged"
            );
            Ok(edits)
        };
        let file = file_for(target);
        match Self::are_saved(target) {
            true => load(&file).with_context(|| format!("cannot read {}", path_text(&file))),
            false => Ok(Self::default()),
        }
    }

    pub fn save(&self, target: &Target) -> Result<()> {
        let (folder, file) = (target.checkout.edits_folder(), file_for(target));
        let save = || {
            let text = serde_json::to_vec(self)?;
            ensure!(text.len() as u64 <= STORE_BYTES, "it would pass the limit of 256 MiB");
            ensure!(!Tree::disk().is_link(&folder), "its folder is a link");
            if !self.edited.is_empty() {
                worktree_lock::take(&target.checkout)?;
            }
            std::fs::create_dir_all(&folder)?;
            Ok(write::commit(write::stage_replacement(&file, &text)?, &file)?)
        };
        save().with_context(|| format!("cannot write {}", path_text(&file)))
    }

    pub fn discard(target: &Target) -> Result<()> {
        if Self::are_saved(target) {
            std::fs::remove_file(file_for(target))?;
        }
        _ = std::fs::remove_dir(target.checkout.edits_folder());
        Ok(())
    }

    /// Every file that it had, or has in git now.
    pub fn names<'a>(&'a self, git: &'a InGit) -> BTreeSet<&'a String> {
        git.entries.keys().chain(self.unedited.keys()).chain(self.edited.keys()).collect()
    }

    /// The user's version of a file, else git's.
    pub fn content(&self, git: &InGit, name: &str) -> Result<Option<Content>> {
        match self.edited.get(name) {
            Some(edited) => Ok(edited.clone()),
            // It was not checked out, such as a skill that is set aside inside a plugin.
            None if self.skipped.contains(name) && !self.unedited.contains_key(name) => Ok(None),
            None => git.content(name),
        }
    }
}
