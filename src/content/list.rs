//! Lists an item's paths without reading them, so that limits refuse before any work is done.

use super::{Entry, EntryKind, Shape, Subject};
use crate::files::walk::{Reached, Step, entries_below};
use crate::files::{FOLDER_BYTES, FOLDER_ENTRIES, FileType, MARKDOWN_BYTES, Tree};
use crate::files::{file_names, path_text, paths, portable_text, text_path, tree};
use crate::model::Kind;
use crate::syntax::Unreadable;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

pub struct Listed {
    pub entry: Entry,
    /// Where its bytes are, if it has any that count.
    pub source: Option<PathBuf>,
    /// It lies outside the item's own folder, so other items may have it too.
    pub is_shared: bool,
}

struct Lister<'a> {
    tree: &'a Tree,
    subject: &'a Subject,
    listed: Vec<Listed>,
    /// Real folders whose whole tree is listed, so links cannot fan out.
    covered: HashSet<PathBuf>,
    /// Links are followed after the walk and in order, so the digest is the same on any disk.
    links: Vec<(String, PathBuf)>,
    entries: usize,
    bytes: u64,
}

/// The main file first, then by path.
pub fn list(tree: &Tree, subject: &Subject) -> Result<Vec<Listed>, Unreadable> {
    let (listed, covered, links) = Default::default();
    let mut lister = Lister { tree, subject, listed, covered, links, entries: 0, bytes: 0 };
    if subject.has_main_file() {
        lister.add_main()?;
    }
    if subject.shape == Shape::Folder {
        lister.walk(&subject.folder, "")?;
    }
    for named in &subject.named_folders {
        lister.add_folder(named)?;
    }
    for named in &subject.named_files {
        lister.add_named(named)?;
    }
    while !lister.links.is_empty() {
        let mut links = std::mem::take(&mut lister.links);
        links.sort();
        for (path, link) in links {
            lister.follow(path, &link)?;
        }
    }
    let mut listed = lister.listed;
    if subject.kind == Kind::Plugin {
        name_as_if_enabled(&mut listed);
    }
    let parts = subject.parts.iter().map(|(path, text)| Entry::of_text(path.clone(), text));
    let unread = subject.unread_files.iter().cloned().chain(parts);
    listed.extend(unread.map(|entry| Listed { entry, source: None, is_shared: false }));
    listed[usize::from(subject.has_main_file())..].sort_by(|a, b| a.entry.path.cmp(&b.entry.path));
    Ok(listed)
}

/// Disabling a plugin, or one of its skills, is no change to it.
fn name_as_if_enabled(listed: &mut [Listed]) {
    let taken: HashSet<String> = listed.iter().map(|file| file.entry.path.clone()).collect();
    for Listed { entry, .. } in listed {
        if let (on, true) = file_names::strip_suffix(&entry.path)
            && [".md", "plugin.json", "extension.json"].iter().any(|end| on.ends_with(end))
            && !taken.contains(on)
        {
            entry.path = on.to_owned();
        }
    }
}

impl Lister<'_> {
    fn add(&mut self, mut entry: Entry, link: Option<&Path>, source: Option<PathBuf>) {
        entry.link = link.and_then(|link| Some(portable_text(&self.tree.link_target(link)?)));
        let is_shared = entry.link.is_some()
            || source.as_ref().is_some_and(|path| !path.starts_with(&self.subject.folder));
        self.listed.push(Listed { entry, source, is_shared });
    }

    fn count(&mut self, entries: usize, bytes: u64) -> Result<(), Unreadable> {
        self.entries += entries;
        self.bytes = self.bytes.saturating_add(bytes);
        if self.entries > FOLDER_ENTRIES {
            return Err(Unreadable::because("its folder is past the limit of 20,000 entries"));
        }
        if self.bytes > FOLDER_BYTES {
            return Err(Unreadable::because("its folder is larger than the limit of 512 MiB"));
        }
        Ok(())
    }

    fn add_main(&mut self) -> Result<(), Unreadable> {
        let Subject { file, has_a_private_main_file: is_secret, .. } = self.subject;
        let stat =
            self.tree.stat(file).map_err(|why| Unreadable::of_file(self.tree, file, &why))?;
        if stat.file_type != FileType::File {
            return Err(Unreadable::because(tree::not_a_file()));
        }
        let entry = Entry::new(self.subject.main_name(), EntryKind::Main);
        self.add(Entry { is_secret: *is_secret, ..entry }, Some(file), Some(file.clone()));
        // Capped, so that a huge main file fails later with the clearer markdown-limit error.
        self.count(1, stat.size.min(MARKDOWN_BYTES))
    }

    /// `name` is what the paths of its entries start with.
    fn walk(&mut self, top: &Path, name: &str) -> Result<(), Unreadable> {
        self.covered.insert(top.to_owned());
        let (tree, main) = (self.tree, self.subject.file.as_os_str());
        let policy = |entry: &Reached| match entry.file_type {
            _ if entry.path.as_os_str() == main => Step::Skip,
            FileType::Folder if !is_left_out(tree, &entry.path) => Step::Enter,
            _ => Step::Keep,
        };
        let top = Reached::new(top.to_owned(), name, FileType::Folder);
        let walked = entries_below(tree, top, FOLDER_ENTRIES, policy);
        self.count(walked.found.len() - 1, 0)?;
        for Reached { path: real, name, file_type, listing } in walked.found {
            let unreadable = |error| Unreadable::because(format!("{}: {error}", path_text(&real)));
            match (listing, file_type) {
                (Some(listing), _) => listing.map_err(unreadable)?,
                (_, FileType::Link) => self.links.push((name, real)),
                _ if is_left_out(tree, &real) => {
                    self.add(Entry::new(name, EntryKind::LeftOut), None, None)
                }
                (_, FileType::File) => {
                    self.count(0, tree.stat(&real).map_err(unreadable)?.size)?;
                    let (entry, is_secret) =
                        (Entry::new(name, EntryKind::File), self.is_secret(&real));
                    self.add(Entry { is_secret, ..entry }, None, Some(real));
                }
                _ => return Err(Unreadable::because(format!("{name}: {}", tree::not_a_file()))),
            }
        }
        Ok(())
    }

    fn add_folder(&mut self, named: &str) -> Result<(), Unreadable> {
        let path = paths::tidy(&self.subject.folder.join(text_path(named)));
        match self.tree.real(&path) {
            Ok(real) if self.is_covered(&real) => Ok(()),
            _ if named.is_empty() => self.walk(&path, ""),
            Ok(real) if real == path => self.walk(&path, named),
            _ => self.follow(named.to_owned(), &path),
        }
    }

    fn add_named(&mut self, named: &str) -> Result<(), Unreadable> {
        let (tree, path) = (self.tree, self.subject.folder.join(text_path(named)));
        if !tree.is_taken(&path)
            || tree.is_folder(&path)
            || self.is_covered(&tree.destination(&path))
        {
            return Ok(());
        }
        self.count(1, 0)?;
        self.follow(named.to_owned(), &path)
    }

    /// An item's own folder is read even where git ignores it, but one behind a link is not.
    fn is_secret(&self, real: &Path) -> bool {
        let Subject { checkouts, project, folder, shape, .. } = self.subject;
        if real.starts_with(folder) && (*shape == Shape::Folder || self.covered.contains(folder)) {
            checkouts.is_an_untracked_dotenv(real)
        } else {
            checkouts.is_private(project.as_deref(), real)
        }
    }

    fn is_covered(&self, real: &Path) -> bool {
        let mut inside = real.ancestors().take_while(|path| !is_left_out(self.tree, path));
        inside.any(|folder| self.covered.contains(folder))
    }

    fn follow(&mut self, path: String, link: &Path) -> Result<(), Unreadable> {
        let real = self.tree.real(link);
        let leads_to = real.as_ref().map_or_else(|_| self.tree.destination(link), Clone::clone);
        let covered = self.is_covered(&leads_to);
        let project = self.subject.project.as_deref();
        let outside = project.is_some_and(|project| !leads_to.starts_with(project));
        let is_secret = !covered && self.subject.checkouts.is_private(project, &leads_to);
        let kind = match real {
            _ if outside && !covered => EntryKind::Escaping,
            _ if is_secret && project.is_some() && self.tree.is_link(link) => EntryKind::Private,
            Err(error) if error.kind() == std::io::ErrorKind::PermissionDenied => {
                return Err(Unreadable::because(format!("{path}: {error}")));
            }
            Err(_) => EntryKind::Dangling,
            Ok(_) if covered => EntryKind::Link,
            Ok(real) if self.tree.is_folder(&real) => {
                self.walk(&real, &path)?;
                EntryKind::Link
            }
            Ok(real) => {
                let unreadable =
                    |error| Unreadable::because(format!("{path} ({}): {error}", path_text(&real)));
                let stat = self.tree.stat(&real).map_err(unreadable)?;
                if stat.file_type != FileType::File {
                    return Err(unreadable(tree::not_a_file()));
                }
                self.count(0, stat.size)?;
                let entry = Entry { is_secret, ..Entry::new(path, EntryKind::File) };
                self.add(entry, Some(link), Some(real));
                return Ok(());
            }
        };
        self.add(Entry::new(path, kind), Some(link), None);
        Ok(())
    }
}

/// Whether this is a real `.git` or `.DS_Store`. The content is checked too, or a payload
/// could stay out of the digest by taking one of those names.
fn is_left_out(tree: &Tree, path: &Path) -> bool {
    let begins_with =
        |start: &[u8]| tree.read_start(path, start.len() as u64).is_ok_and(|found| found == start);
    match path.file_name().and_then(|name| name.to_str()) {
        Some(".git") => tree.is_file(&path.join("HEAD")) || begins_with(b"gitdir: "),
        Some(".DS_Store") => begins_with(b"\0\0\0\x01Bud1"),
        _ => false,
    }
}
