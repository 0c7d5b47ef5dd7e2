//! What git's index has for a file or folder, as a checkout would write it.

use super::attributes::{Attributes, LineEnds};
use super::content::{Content, Form};
use super::exclude;
use super::locked;
use super::opened::Opened;
use super::target::Target;
use crate::files::{FOLDER_BYTES, path_text, text_path};
use crate::git::{config, objects};
use anyhow::{Result, ensure};
use bstr::ByteSlice;
use gix::index::Entry;
use gix::index::entry::{Flags, Mode};
use std::collections::BTreeMap;

pub struct InGit<'a> {
    pub target: &'a Target<'a>,
    opened: &'a Opened,
    /// Without those in conflict.
    pub entries: BTreeMap<String, Entry>,
    pub is_in_conflict: bool,
    /// The repo has a file of its own under the name that the copy would get.
    pub tracks_the_copy: bool,
}

impl<'a> InGit<'a> {
    pub fn read(target: &'a Target) -> Result<Self> {
        let (opened, mut entries, mut is_in_conflict) =
            (target.checkout.opened()?, BTreeMap::new(), false);
        let tracks_the_copy = opened.entries_at(&target.names.copy).next().is_some();
        for (rest, entry) in opened.entries_at(&target.names.path) {
            let name = path_text(rest.to_path_lossy());
            let is_plain = name.strip_prefix('/').is_none_or(exclude::is_plain);
            ensure!(is_plain, "git's index holds a path that git refuses");
            match entry.stage_raw() {
                0 => _ = entries.insert(name, entry.clone()),
                _ => is_in_conflict = true,
            }
        }
        Ok(Self { target, opened, entries, is_in_conflict, tracks_the_copy })
    }

    /// Fails unless we could give all of it back from git's objects.
    pub fn ensure_it_can_come_back(&self) -> Result<()> {
        ensure!(!self.is_in_conflict, "it has a merge conflict");
        ensure!(!self.entries.is_empty(), "git's index has no entry for it");
        ensure!(!self.tracks_the_copy, "git tracks its new name too");
        for (name, entry) in &self.entries {
            ensure!(entry.mode != Mode::COMMIT, "it is a submodule, or holds one");
            ensure!(!entry.flags.contains(Flags::INTENT_TO_ADD), "git has no content for it yet");
            ensure!(!self.attributes(name).needs_a_filter(), "git checks it out through a filter");
        }
        Ok(())
    }

    pub fn is_all_skipped(&self) -> bool {
        self.entries.values().all(|entry| entry.flags.contains(Flags::SKIP_WORKTREE))
    }

    fn object(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let Some(entry) = self.entries.get(name).filter(|entry| entry.mode != Mode::COMMIT) else {
            return Ok(None);
        };
        let (repository, file) = (&self.opened.history.repository, self.target.file(name));
        let size = repository.find_header(entry.id).map_err(|_| objects::lacks(&file))?.size();
        ensure!(size <= FOLDER_BYTES, "{} is past the limit of 512 MiB", path_text(&file));
        Ok(Some(repository.find_blob(entry.id).map_err(|_| objects::lacks(&file))?.take_data()))
    }

    fn attributes(&self, name: &str) -> Attributes {
        let Target { env, checkout, names } = self.target;
        let (path, mut attributes) = (format!("{}{name}", names.path), Attributes::default());
        let read = |file: std::path::PathBuf| locked::read(&file).unwrap_or_default();
        let users = checkout.config.core_text("attributesFile").map(|file| env.expand_home(file));
        let users = users.unwrap_or_else(|| config::users_folder(env).join("attributes"));
        attributes.apply(&read(users), &path);
        for start in [0].into_iter().chain(path.match_indices('/').map(|(at, _)| at + 1)) {
            let file = format!("{}.gitattributes", &path[..start]);
            // Those in its own folder are away with it.
            let own = file.strip_prefix(&names.path).and_then(|name| self.object(name).ok()?);
            let rules = own.unwrap_or_else(|| read(checkout.root.join(text_path(&file))));
            attributes.apply(&rules, &path[start..]);
        }
        attributes.apply(&read(checkout.folders.common.join("info/attributes")), &path);
        attributes
    }

    fn with_line_ends(&self, name: &str) -> Result<Option<(Content, LineEnds)>> {
        let Some(bytes) = self.object(name)? else { return Ok(None) };
        let (config, mode) = (&self.target.checkout.config, self.entries[name].mode);
        let form = match mode {
            Mode::SYMLINK if config.core_boolean("symlinks") != Some(false) => Form::Link,
            Mode::FILE_EXECUTABLE => Form::Executable,
            _ => Form::File,
        };
        let ends = match mode {
            Mode::SYMLINK => LineEnds::Untouched,
            _ => self.attributes(name).line_ends(config, &bytes),
        };
        let bytes =
            if ends == LineEnds::Crlf { with_lf(&bytes).replace("\n", "\r\n") } else { bytes };
        Ok(Some((Content { form, bytes }, ends)))
    }

    pub fn content(&self, name: &str) -> Result<Option<Content>> {
        Ok(self.with_line_ends(name)?.map(|(content, _)| content))
    }

    /// Whether git would call `content` unchanged.
    pub fn has(&self, name: &str, content: &Content) -> Result<bool> {
        let Some((gits, ends)) = self.with_line_ends(name)? else { return Ok(false) };
        let ignores_modes = self.target.checkout.config.core_boolean("fileMode") == Some(false);
        let has_its_form = gits.form == content.form
            || ignores_modes && gits.form != Form::Link && content.form != Form::Link;
        let has_its_text =
            || ends != LineEnds::Untouched && with_lf(&gits.bytes) == with_lf(&content.bytes);
        Ok(has_its_form && (gits.bytes == content.bytes || has_its_text()))
    }

    /// What is only staged is the user's work too, since `git reset` drops it from the index.
    pub fn has_committed(&self, name: &str, content: &Content) -> Result<bool> {
        Ok(self.has(name, content)? && !self.is_staged(name))
    }

    pub fn is_staged(&self, name: &str) -> bool {
        let path = text_path(&format!("{}{name}", self.target.names.path));
        let in_head = self.opened.in_head(path.as_os_str().as_encoded_bytes());
        in_head != self.entries.get(name).map(|it| (it.id, it.mode))
    }
}

fn with_lf(text: &[u8]) -> Vec<u8> {
    text.replace("\r\n", "\n")
}
