//! Follows an item's imports and commands to its further files, and keeps secrets out of its content.

use super::ran::{Place, Ran};
use super::{Definition, Scan};
use crate::content::ReachedFile;
use crate::content::effects::{Base, Role, imports};
use crate::content::{Declared, Entry, EntryKind, Mention};
use crate::files::walk::{Reached, Step, entries_below};
use crate::files::{FileType, MARKDOWN_BYTES, NAMED_FILES, paths, portable_text};
use crate::syntax::Unreadable;
use crate::text::{excerpt, mask};
use serde_json::json;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// Each costs a question to the disk, and most of them name nothing.
const MOST_LOOKUPS: usize = 100_000;
/// Where programs are installed. A command that names one has not left the project.
const SYSTEM_FOLDERS: [&str; 7] =
    ["/usr", "/bin", "/sbin", "/lib", "/nix", "/opt/homebrew", "/System"];

pub struct NamedFiles<'a> {
    scan: &'a Scan<'a>,
    definition: &'a mut Definition,
    project: PathBuf,
    read: BTreeSet<String>,
    unread: BTreeMap<String, Entry>,
    not_followed: BTreeSet<String>,
    /// Imported files whose own imports are still to be followed.
    pending: Vec<PathBuf>,
    /// The files that count only because a word of a command names them.
    words: BTreeSet<PathBuf>,
    ran: Ran,
    lookups: usize,
}

impl<'a> NamedFiles<'a> {
    pub fn new(scan: &'a Scan<'a>, definition: &'a mut Definition) -> Self {
        let project =
            definition.subject.project.as_ref().unwrap_or(&definition.subject.folder).clone();
        let (read, unread, not_followed, pending, words, ran) = Default::default();
        Self {
            scan,
            definition,
            project,
            read,
            unread,
            not_followed,
            pending,
            words,
            ran,
            lookups: 0,
        }
    }

    /// `owner` is the folder that the host takes for the project.
    pub fn follow(&mut self, declared: &Declared, file: &Path, owner: &Path) {
        let file_folders = self.folders_of(file);
        let owner_alone = BTreeSet::from([owner.to_owned()]);
        let mut word_folders = BTreeSet::from([owner.to_owned(), self.project.clone()]);
        let entered = declared.folders.iter().map(|folder| owner.join(folder));
        word_folders.extend(entered.filter(|folder| self.scan.tree.is_folder(folder)));
        for mention in &declared.mentions {
            let folders = match (mention.base, mention.role) {
                (Base::File, _) => &file_folders,
                (Base::Project, Role::Word) => &word_folders,
                (Base::Project, _) => &owner_alone,
            };
            self.follow_mention(mention, folders);
        }
        while let Some(imported) = self.pending.pop() {
            // One that cannot be read makes the item unknown when its content is read.
            let bytes = self.scan.tree.read(&imported, MARKDOWN_BYTES).unwrap_or_default();
            let folders = self.folders_of(&imported);
            for import in imports(&String::from_utf8_lossy(&bytes)) {
                self.follow_mention(&import, &folders);
            }
        }
        if !self.is_past_a_limit() {
            let (subject, project) = (&self.definition.subject, &self.project);
            let at = Place { scan: self.scan, subject, project, file, owner };
            self.ran.follow(declared, &self.words, &at);
        }
    }

    /// Hosts differ on whether a path in a linked file starts from the link or from its target.
    fn folders_of(&self, file: &Path) -> BTreeSet<PathBuf> {
        [file, &self.scan.tree.real_or_same(file)].map(|file| paths::parent(file).to_owned()).into()
    }

    fn is_past_a_limit(&self) -> bool {
        self.lookups > MOST_LOOKUPS || self.read.len() + self.unread.len() > NAMED_FILES
    }

    fn follow_mention(&mut self, mention: &Mention, folders: &BTreeSet<PathBuf>) {
        let (Mention { role, path, .. }, mut was_found) = (mention, false);
        for folder in folders {
            let written = folder.join(self.scan.env.expand_home(path));
            // Node.js drops a `..` with the name before it, while the system follows a link there.
            let tidied = paths::tidy(&written);
            was_found |= self.reach(&tidied, *role, path);
            if path.contains("..")
                && let Ok(real) = self.scan.tree.real(&written)
                && real != self.scan.tree.real_or_same(&tidied)
            {
                was_found |= self.reach(&real, *role, path);
            }
        }
        let is_missing = !was_found && *role != Role::Place && looks_like_a_path(path);
        // Go's `./...` stands for every package.
        if is_missing && !path.ends_with("/...") && self.not_followed.len() < NAMED_FILES {
            self.not_followed.insert(excerpt(&mask(path.trim_start_matches("./"))));
        }
    }

    /// Returns whether something is there.
    fn reach(&mut self, path: &Path, role: Role, written: &str) -> bool {
        self.lookups += 1;
        if self.is_past_a_limit() {
            return true;
        }
        let tree = &self.scan.tree;
        let file_type = tree.stat(path).ok().map(|stat| stat.file_type);
        let (is_inside, is_file) =
            (path.starts_with(&self.project), file_type == Some(FileType::File));
        match role {
            Role::Word if !is_file || !is_inside && is_a_program(path) => {
                return file_type.is_some();
            }
            // `@/components` is no import, but `@~/x` is one on whichever machine has the file.
            Role::Import
                if !is_file && (is_inside || written.starts_with('/')) && !tree.is_link(path) =>
            {
                return false;
            }
            Role::Place if tree.destination(path).starts_with(&self.project) => return true,
            Role::File | Role::Instructions if is_inside && !is_file && !tree.is_link(path) => {
                return self.reach_several(path, role);
            }
            _ => {}
        }
        if role != Role::Word {
            self.words.remove(path);
        }
        if self.add(path) {
            match role {
                Role::Word => _ = self.words.insert(path.to_owned()),
                Role::Import => self.pending.push(path.to_owned()),
                Role::Instructions => self.definition.instructions.push(path.to_owned()),
                _ => {}
            }
        }
        true
    }

    /// The files in a folder, or those that fit a glob.
    fn reach_several(&mut self, path: &Path, role: Role) -> bool {
        let Some(top) = path.ancestors().find(|folder| !portable_text(folder).contains(['*', '?']))
        else {
            return false;
        };
        let pattern = if top == path { "**".into() } else { paths::relative(top, path) };
        let scan = self.scan;
        let is_left_out = |folder: &Path| folder.ends_with(".git") || scan.is_ignored(folder, true);
        let policy = |entry: &Reached| match entry.file_type {
            FileType::Folder if is_left_out(&entry.path) => Step::Skip,
            FileType::Folder => Step::Enter,
            _ if paths::fits(&pattern, &entry.name) => Step::Keep,
            _ => Step::Skip,
        };
        let top = Reached::new(top.to_owned(), "", FileType::Folder);
        let walked =
            entries_below(&scan.tree, top, MOST_LOOKUPS.saturating_sub(self.lookups), policy);
        self.lookups += walked.found.iter().filter(|entry| entry.listing.is_some()).count();
        let files = walked.found.iter().filter(|entry| scan.tree.is_file(&entry.path));
        let reached = files.filter(|file| self.reach(&file.path, role, "")).count();
        self.lookups += if walked.is_past_the_limit { MOST_LOOKUPS } else { 0 };
        reached > 0
    }

    /// Makes a path part of the item. Returns whether it is new, and will be read.
    pub fn add(&mut self, path: &Path) -> bool {
        let subject = &self.definition.subject;
        let name = match path.starts_with(&self.project) {
            true => paths::relative(&subject.folder, path),
            false => self.scan.env.tilde(path),
        };
        match self.scan.unread_entry(&self.project, path, &name) {
            _ if subject.has_main_file() && name == subject.main_name() => false,
            Some(entry) => {
                self.unread.insert(name, entry);
                false
            }
            None => self.read.insert(name),
        }
    }

    /// Returns the scripts that a command itself names.
    pub fn finish(mut self) -> BTreeSet<PathBuf> {
        let Ran { trees, notes, scripts, only_checked, is_past_the_limit } =
            std::mem::take(&mut self.ran);
        let folder = self.definition.subject.folder.clone();
        let name_of = |path: &Path| paths::relative(&folder, path);
        only_checked.iter().for_each(|file| _ = self.read.remove(&name_of(file)));
        notes.whole.iter().for_each(|file| _ = self.add(file));
        if self.is_past_a_limit() || is_past_the_limit {
            let cause = match self.lookups > MOST_LOOKUPS {
                _ if is_past_the_limit => {
                    "its commands are past the limit of 2,000,000 steps to follow"
                }
                true => "it is past the limit of 100,000 words that could be paths",
                false => "it is past the limit of 2,000 imported and named files",
            };
            self.definition.unreadable = Some(Unreadable::because(cause));
            return BTreeSet::new();
        }
        let subject = &mut self.definition.subject;
        subject.named_files.extend(self.read);
        subject.unread_files.extend(self.unread.into_values());
        for (file, part) in notes.parts {
            if !subject.holds(&file) {
                subject.parts.insert(name_of(&file), format!("{:#}\n", json!({"scripts": part})));
            }
        }
        for (command, tree) in trees {
            let reached =
                |(depth, file): (usize, PathBuf)| ReachedFile { path: name_of(&file), depth };
            subject.reach.insert(command, tree.into_iter().map(reached).collect());
        }
        self.not_followed.extend(notes.not_followed.into_iter().take(NAMED_FILES));
        self.definition.not_followed.extend(self.not_followed);
        scripts
    }
}

fn is_a_program(path: &Path) -> bool {
    SYSTEM_FOLDERS.iter().any(|folder| path.starts_with(folder))
        || paths::parent(path).ends_with("bin")
}

fn looks_like_a_path(word: &str) -> bool {
    let extension = word.rsplit_once('.').map_or("", |(_, extension)| extension);
    let is_a_known_file = ["sh", "py", "js", "mjs", "cjs", "ts", "md", "ps1"].contains(&extension);
    let is_something_else = word.contains([':', ' ', '\\'])
        || word.starts_with(['@', '-'])
        || word.starts_with('.') && !word.contains('/')
        || word.starts_with("/.");
    !is_something_else && (is_a_known_file || word.starts_with("./") && word.len() > 2)
}

impl Scan<'_> {
    /// The entry for a path that may hold a secret; `None` if it may be read.
    pub(super) fn unread_entry(&self, project: &Path, path: &Path, name: &str) -> Option<Entry> {
        let target = self.tree.destination(path);
        let kind = match target.strip_prefix(project) {
            Err(_) => EntryKind::Outside,
            Ok(_) if self.checkouts.is_private(Some(project), &target) => EntryKind::Private,
            Ok(_) => return None,
        };
        let is_through_a_link = target != path && path.starts_with(project);
        let link = is_through_a_link.then(|| self.tree.link_target(path).unwrap_or(target));
        let link = link.map(|link| portable_text(&link));
        Some(Entry { link, ..Entry::new(name.to_owned(), kind) })
    }
}
