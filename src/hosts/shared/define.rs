//! Works out what an item that is no skill consists of, and starts a host's verdict on it.

use super::named_files::NamedFiles;
use super::{Draft, FoundFile, Other, Reach, Reads, Scan, Source};
use crate::content::effects::Format;
use crate::content::{Shape, Subject, effects};
use crate::files::limits::MARKDOWN_BYTES;
use crate::files::{file_names, paths};
use crate::model::{EffectKind, Kind, Status};
use crate::syntax::{Doc, Node, Unreadable, config, looks_utf16};
use std::path::{Path, PathBuf};
use std::sync::Arc;

impl Scan<'_> {
    /// `owner` is the folder that the row's pattern starts from.
    pub fn other(&self, row: &Reads, owner: &Path, path: &Path) -> Arc<Other> {
        let file = self.file_behind(row, owner, path);
        let key = Path::new(row.kind.as_str()).join(paths::relative(Path::new("/"), &file));
        self.others.get(&key, || self.describe(row, owner, file))
    }

    /// `CLAUDE.md` as a link to the `AGENTS.md` beside it is that same item.
    fn file_behind(&self, row: &Reads, owner: &Path, path: &Path) -> PathBuf {
        if row.kind == Kind::Instructions && self.tree.is_link(path) {
            let target = FoundFile::at(&self.tree, path.to_owned(), true).file;
            if paths::parent(&target) == paths::parent(path)
                && self.unread_entry(owner, &target, "").is_none()
                && !file_names::strip_suffix(&paths::name_of(path)).1
            {
                return target;
            }
        }
        path.to_owned()
    }

    fn describe(&self, row: &Reads, owner: &Path, file: PathBuf) -> Other {
        let project = Source::project(self.env, owner, PathBuf::new()).project.unwrap_or_default();
        let mut other = Other::new(Subject::new(
            row.kind,
            row.format,
            file.clone(),
            owner.to_owned(),
            Some(project.clone()),
        ));
        other.is_users_own = row.kind == Kind::Instructions && self.is_ignored(&file, false);
        let is_linked = self.tree.destination(&file) != file;
        if is_linked
            && let Some(entry) = self.unread_entry(&project, &file, &other.subject.main_name())
        {
            (other.subject.shape, other.subject.unread_files) = (Shape::NamedFiles, vec![entry]);
            // Nothing is known of it, and a link that the user made is no reason to ask.
            other.has_effects =
                row.kind != Kind::Instructions && (!row.needs_an_effect || self.is_tracked(&file));
            return other;
        }
        if row.owns_folder {
            let real = self.tree.real_or_same(paths::parent(&file));
            let main = real.join(file.file_name().unwrap_or_default());
            other.subject =
                Subject { shape: Shape::Folder, file: main, folder: real, ..other.subject };
        }
        if let Err(unreadable) = self.read_main(row, owner, &mut other) {
            // A `.env` can be a virtual environment's folder, a password manager's pipe, or root's.
            other.has_effects = !row.needs_an_effect || self.tree.open(&file).is_ok();
            other.unreadable = Some(unreadable);
        }
        other
    }

    fn read_main(&self, row: &Reads, owner: &Path, other: &mut Other) -> Result<(), Unreadable> {
        let file = other.subject.file.clone();
        let bytes = self
            .tree
            .read(&file, MARKDOWN_BYTES)
            .map_err(|error| Unreadable::of_file(&self.tree, &file, &error))?;
        let is_config = matches!(row.format, Format::Json(_) | Format::Toml(_) | Format::Rules);
        if is_config && looks_utf16(&bytes) {
            return Err(Unreadable::because("it is saved as UTF-16; save it as UTF-8"));
        }
        let text = String::from_utf8_lossy(&bytes);
        let declared = effects::read(&text, row.format)
            .map_err(|error| Unreadable::because(crate::text::mask(&error.to_string())))?;
        other.has_effects = !declared.effects.is_empty();
        other.runs_something =
            declared.effects.iter().any(|effect| effect.kind == EffectKind::Runs);
        if row.format.is_markdown() {
            other.description = Doc::of(&bytes).field("description").unwrap_or_default().to_owned();
        }
        if !row.users_keys.is_empty() && !self.is_tracked(&file) {
            other.is_users_own =
                config::json(&text).is_ok_and(|keys| has_only(&keys, "", row.users_keys));
        }
        let mut named = NamedFiles::new(self, other);
        named.follow(&declared, &file, owner);
        named.finish();
        Ok(())
    }

    /// A verdict that starts as active. `group` is the folder that the list shows it under.
    pub fn draft_of(
        &self,
        host: Option<&'static str>,
        other: &Arc<Other>,
        path: &Path,
        group: &Path,
    ) -> Draft {
        let subject = &other.subject;
        let entry =
            self.tree.real_or_same(paths::parent(path)).join(path.file_name().unwrap_or_default());
        let is_link = self.tree.is_link(&entry);
        let found = FoundFile {
            path: path.to_owned(),
            file: subject.file.clone(),
            ..FoundFile::at(&self.tree, entry, is_link)
        };
        let source = Source {
            project: subject.project.clone(),
            ..Source::project(self.env, group, group.to_owned())
        };
        let mut draft = Draft::new(host, &Arc::new(source), &found, &Doc::default());
        draft.name = file_names::strip_suffix(&self.env.short(path)).0.to_owned();
        draft.description.clone_from(&other.description);
        draft.other = Some(other.clone());
        if subject.has_main_file() && self.tree.stat(path).is_ok_and(|stat| stat.size < 300) {
            draft.caveats.extend(self.why_no_link(path));
        }
        draft
    }

    /// The main file of a draft's item, unless it is one that must never be read.
    pub fn main_doc(&self, draft: &Draft) -> Option<Arc<Doc>> {
        let has_main_file = draft.other.as_ref().is_some_and(|other| other.subject.has_main_file());
        has_main_file.then(|| self.doc(&draft.file))
    }

    /// An instruction file that only a setting makes one; `None` if there is no such file.
    pub fn named_instructions(
        &self,
        host: Option<&'static str>,
        path: &Path,
        status: Status,
        reason: &str,
    ) -> Option<Draft> {
        let renamed = file_names::with_name(path, file_names::with_suffix);
        let path = [path, &renamed].into_iter().find(|path| self.tree.is_file(path))?;
        let owner = paths::parent(path);
        let other = self.other(&Reads::instructions("", Reach::Start), owner, path);
        let mut draft = self.draft_of(host, &other, path, self.env.project());
        draft.demote(status, reason);
        Some(draft)
    }
}

fn has_only(table: &Node, above: &str, keys: &str) -> bool {
    table.is_map()
        && table.pairs().all(|(key, value)| {
            let name = format!("{above}{}", key.spelled());
            keys.split(' ').any(|allowed| allowed == name)
                || name == "permissions" && has_only(value, "permissions.", keys)
        })
}

impl Scan<'_> {
    /// The files of a row in a folder that only a setting or a variable makes a host read.
    pub fn others_in(
        &self,
        host: &'static str,
        row: &Reads,
        folder: &Path,
        reason: &str,
    ) -> Vec<Draft> {
        if !self.env.is_in_the_checkout(&self.tree.real_or_same(folder)) {
            return Vec::new();
        }
        let names = self
            .tree
            .list(folder, |_| true)
            .unwrap_or_default()
            .into_iter()
            .map(|(name, _)| folder.join(name));
        let fits = |path: &PathBuf| {
            row.pattern_for(file_names::strip_suffix(&paths::name_of(path)).0).is_some()
        };
        let judge = |path: PathBuf| {
            let mut draft = self.draft_of(
                Some(host),
                &self.other(row, self.env.project(), &path),
                &path,
                folder,
            );
            draft.demote(Status::Active, reason);
            draft
        };
        names.filter(fits).map(judge).collect()
    }
}
