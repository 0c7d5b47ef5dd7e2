//! Works out what an item consists of, and starts a host's verdict on it.

use super::found::in_its_real_folder;
use super::named_files::NamedFiles;
use super::{Definition, FileRule, FoundFile, Reach, Scan, Source, Verdict, top_of};
use crate::content::findings::boxel;
use crate::content::{Format, Shape, Subject, effects};
use crate::files::{MARKDOWN_BYTES, file_names, paths};
use crate::model::{EffectKind, Kind, Scope, Status};
use crate::syntax::{Doc, Node, Slip, Unreadable, config, looks_utf16};
use crate::text::mask;
use std::path::{Path, PathBuf};
use std::sync::Arc;

impl Scan<'_> {
    pub fn define_skill(&self, file: &Path, source: &Source) -> Arc<Definition> {
        let define = || {
            let doc = self.doc(file);
            // A skill that is a clone by itself is still part of the project.
            let project_from = |top| self.checkouts.project_of(top, paths::parent(file)).to_owned();
            let project = source.project.as_deref().map(project_from);
            let mut subject = Subject::of_skill(file.to_owned(), project, &self.checkouts);
            subject.named_files = boxel::local_modules(&doc.header);
            let mut definition =
                Definition { unreadable: doc.unreadable.clone(), ..Definition::new(subject) };
            self.follow_skill(&mut definition, &doc);
            definition
        };
        // A file can be both the user's and, through a link, the project's.
        let known = self.skills.get(file, define);
        let fits = known.subject.project.is_some() == source.project.is_some();
        if fits { known } else { define().into() }
    }

    /// `owner` is the folder that the row's pattern starts from.
    pub fn define(&self, row: &FileRule, owner: &Path, path: &Path) -> Arc<Definition> {
        let file = self.file_behind(row, owner, path);
        let key = Path::new(row.kind.as_str()).join(paths::relative(Path::new("/"), &file));
        self.definitions.get(&key, || self.describe(row, owner, file))
    }

    /// The project that a folder's files belong to. It is the same from a parent folder as from inside.
    pub fn project_of(&self, owner: &Path) -> PathBuf {
        self.checkouts.project_of(top_of(self.env, owner), &owner.join("file")).to_owned()
    }

    /// `CLAUDE.md` as a link to the `AGENTS.md` beside it is that same item.
    fn file_behind(&self, row: &FileRule, owner: &Path, path: &Path) -> PathBuf {
        if row.kind == Kind::Instructions && self.tree.is_link(path) {
            let target = FoundFile::at(&self.tree, path.to_owned(), true).file;
            if paths::parent(&target) == paths::parent(path)
                && self.unread_entry(&self.project_of(owner), &target, "").is_none()
                && !file_names::strip_suffix(&paths::name_of(path)).1
            {
                return target;
            }
        }
        path.to_owned()
    }

    fn describe(&self, row: &FileRule, owner: &Path, file: PathBuf) -> Definition {
        let project = self.project_of(owner);
        let subject = Subject::new(row.kind, file.clone(), Some(project.clone()), &self.checkouts);
        let mut definition =
            Definition::new(Subject { format: row.format, folder: owner.to_owned(), ..subject });
        definition.is_users_own =
            row.kind == Kind::Instructions && self.checkouts.ignores(&project, &file, false);
        definition.is_handed_over = row.kind == Kind::Settings && self.is_handed_over(&file);
        let is_linked = self.tree.destination(&file) != file;
        if is_linked
            && let Some(entry) = self.unread_entry(&project, &file, &definition.subject.main_name())
        {
            (definition.subject.shape, definition.subject.unread_files) =
                (Shape::NamedFiles, vec![entry]);
            // Nothing is known of it, and a link that the user made is no reason to ask.
            definition.has_effects =
                row.kind != Kind::Instructions && (!row.needs_an_effect || self.is_tracked(&file));
            return definition;
        }
        if row.owns_folder {
            let subject = &mut definition.subject;
            (subject.shape, subject.file) = (Shape::Folder, in_its_real_folder(&self.tree, &file));
            subject.folder = paths::parent(&subject.file).to_owned();
        }
        if let Err(unreadable) = self.read_main(row, owner, &mut definition) {
            // A `.env` can be a virtual environment's folder, a password manager's pipe, or root's.
            definition.has_effects = !row.needs_an_effect || self.tree.open(&file).is_ok();
            definition.unreadable = Some(unreadable);
        }
        definition
    }

    fn read_main(
        &self,
        row: &FileRule,
        owner: &Path,
        definition: &mut Definition,
    ) -> Result<(), Unreadable> {
        let file = definition.subject.file.clone();
        let unreadable = |error| Unreadable::of_file(&self.tree, &file, &error);
        let bytes = self.tree.read(&file, MARKDOWN_BYTES).map_err(unreadable)?;
        let is_config = matches!(row.format, Format::Json(_) | Format::Toml(_) | Format::Rules);
        let decoded = config::json_in_utf16(&paths::name_of(&file), &bytes);
        if is_config && decoded.is_none() && looks_utf16(&bytes) {
            return Err(Unreadable::because("it is saved as UTF-16; save it as UTF-8"));
        }
        let text = decoded.map_or_else(|| String::from_utf8_lossy(&bytes), Into::into);
        let declared = effects::read(&text, row.format).map_err(|error| Unreadable {
            is_a_slip: error.is::<Slip>(),
            ..Unreadable::because(mask(&error.to_string()))
        })?;
        definition.has_effects = !declared.effects.is_empty();
        definition.runs_something =
            declared.effects.iter().any(|effect| effect.kind == EffectKind::Runs);
        if row.format.is_markdown() {
            definition.description =
                Doc::of(&bytes).field("description").unwrap_or_default().to_owned();
        }
        if !row.users_keys.is_empty() && !self.is_tracked(&file) {
            definition.is_users_own =
                config::json(&text).is_ok_and(|keys| has_only(&keys, "", row.users_keys));
        }
        let mut named = NamedFiles::new(self, definition);
        named.follow(&declared, &file, owner);
        named.finish();
        Ok(())
    }

    /// A verdict that starts as active. `group` is the folder that the list shows it under.
    pub fn verdict_on(
        &self,
        host: Option<&'static str>,
        definition: &Arc<Definition>,
        path: &Path,
        group: &Path,
    ) -> Verdict {
        let subject = &definition.subject;
        let mut found = FoundFile::reached_by(&self.tree, path.to_owned());
        found.file.clone_from(&subject.file);
        let project = subject.project.clone();
        let source = Source { project, ..Source::new(group.to_owned(), Scope::Project) };
        let mut verdict = Verdict::new(host, &Arc::new(source), &found, definition.clone());
        verdict.name = file_names::strip_suffix(&self.env.short(path)).0.to_owned();
        if subject.has_main_file() && self.tree.stat(path).is_ok_and(|stat| stat.size < 300) {
            verdict.caveats.extend(self.why_no_link(path));
        }
        verdict
    }

    /// The main file of a verdict's item, unless it is one that must never be read.
    pub fn main_doc(&self, verdict: &Verdict) -> Option<Arc<Doc>> {
        verdict.definition.subject.has_main_file().then(|| self.doc(&verdict.file))
    }

    /// An instruction file that only a setting makes one; `None` if there is no such file.
    pub fn named_instructions(
        &self,
        host: Option<&'static str>,
        path: &Path,
        status: Status,
        reason: &str,
    ) -> Option<Verdict> {
        let renamed = file_names::with_name(path, file_names::with_suffix);
        let path = [path, &renamed].into_iter().find(|path| self.tree.is_file(path))?;
        let owner = paths::parent(path);
        let definition = self.define(&FileRule::instructions("", Reach::Start), owner, path);
        let mut verdict = self.verdict_on(host, &definition, path, self.env.project());
        verdict.demote(status, reason);
        Some(verdict)
    }

    /// The files of these rows in a folder that only a setting or a variable makes a host read.
    pub fn files_in(&self, host: &'static str, rows: &[FileRule], folder: &Path) -> Vec<Verdict> {
        if !self.env.is_in_the_checkout(&self.tree.real_or_same(folder)) {
            return Vec::new();
        }
        let listing = self.tree.list(folder, |_| true).unwrap_or_default();
        let mut verdicts = Vec::new();
        for row in rows {
            for path in listing.iter().map(|(name, _)| folder.join(name)) {
                if row.pattern_for(file_names::strip_suffix(&paths::name_of(&path)).0).is_some() {
                    let definition = self.define(row, self.env.project(), &path);
                    let mut verdict = self.verdict_on(Some(host), &definition, &path, folder);
                    verdict.demote(row.status.0, row.status.1);
                    verdicts.push(verdict);
                }
            }
        }
        verdicts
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
