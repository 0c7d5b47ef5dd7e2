//! Lists a skill's paths without reading them, so that limits refuse before any work is done.

use super::{Entry, EntryKind, Shape, Subject};
use crate::frontmatter::Unreadable;
use crate::fs;
use crate::limits::{FOLDER_BYTES, FOLDER_ENTRIES, MARKDOWN_BYTES};
use crate::platform::{self, path_text, portable_text, text_path};
use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

pub struct Listed {
    pub entry: Entry,
    /// Where its bytes are, if it has any that count.
    pub source: Option<PathBuf>,
}

struct Lister<'a> {
    subject: &'a Subject,
    listed: Vec<Listed>,
    /// Real folders whose whole tree is listed, so links cannot fan out.
    covered: HashSet<PathBuf>,
    /// Links are followed after the walk and in order, so the digest is the same on any disk.
    links: Vec<(String, PathBuf)>,
    folders: Vec<PathBuf>,
    entries: usize,
    bytes: u64,
}

pub fn too_large() -> Unreadable {
    Unreadable::because(format!(
        "its folder is larger than the limit of {} MiB",
        FOLDER_BYTES >> 20
    ))
}

fn unlistable(error: walkdir::Error) -> Unreadable {
    Unreadable::because(format!("{:#}", anyhow::Error::from(error)))
}

/// The skill's paths, and the folders that were entered to find them.
pub fn list(subject: &Subject) -> Result<(Vec<Listed>, Vec<PathBuf>), Unreadable> {
    let mut lister = Lister {
        subject,
        listed: Vec::new(),
        covered: HashSet::new(),
        links: Vec::new(),
        folders: Vec::new(),
        entries: 0,
        bytes: 0,
    };
    lister.add_main()?;
    if subject.shape == Shape::Folder {
        lister.walk(subject.folder(), "")?;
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
    listed[1..].sort_by(|a, b| a.entry.path.cmp(&b.entry.path));
    Ok((listed, lister.folders))
}

impl Lister<'_> {
    fn add(&mut self, path: String, kind: EntryKind, link: Option<&Path>, source: Option<PathBuf>) {
        let link = link.and_then(|link| link.read_link().ok()).map(|target| portable_text(&target));
        let entry = Entry { link, ..Entry::new(path, kind) };
        self.listed.push(Listed { entry, source });
    }

    fn count(&mut self, entries: usize, bytes: u64) -> Result<(), Unreadable> {
        self.entries += entries;
        self.bytes = self.bytes.saturating_add(bytes);
        if self.entries > FOLDER_ENTRIES {
            return Err(Unreadable::because("its folder is past the limit of 20,000 entries"));
        }
        if self.bytes > FOLDER_BYTES { Err(too_large()) } else { Ok(()) }
    }

    fn add_main(&mut self) -> Result<(), Unreadable> {
        let file = &self.subject.file;
        let metadata = file.metadata().map_err(|error| Unreadable::of_file(file, &error))?;
        if !metadata.is_file() {
            return Err(Unreadable::because(fs::not_a_file()));
        }
        self.add(self.subject.main_name(), EntryKind::Main, Some(file), Some(file.clone()));
        // Reading names the markdown limit, which is the more telling one.
        self.count(1, metadata.len().min(MARKDOWN_BYTES))
    }

    fn walk(&mut self, folder: &Path, prefix: &str) -> Result<(), Unreadable> {
        self.covered.insert(folder.to_owned());
        self.folders.push(folder.to_owned());
        let mut walk = WalkDir::new(folder).min_depth(1).into_iter();
        while let Some(found) = walk.next() {
            let found = found.map_err(unlistable)?;
            if found.path() == self.subject.file {
                continue;
            }
            self.count(1, 0)?;
            let path = format!("{prefix}{}", portable_text(found.relative_path()));
            let kind = found.file_type();
            if kind.is_symlink() {
                self.links.push((path, found.into_path()));
            } else if is_left_out(found.path()) {
                self.add(path, EntryKind::LeftOut, None, None);
                if kind.is_dir() {
                    walk.skip_current_dir();
                }
            } else if kind.is_file() {
                self.count(0, found.metadata().map_err(unlistable)?.len())?;
                self.add(path, EntryKind::File, None, Some(found.into_path()));
            } else if kind.is_dir() {
                self.folders.push(found.into_path());
            } else {
                return Err(Unreadable::because(format!("{path}: {}", fs::not_a_file())));
            }
        }
        Ok(())
    }

    fn add_named(&mut self, named: &str) -> Result<(), Unreadable> {
        let path = self.subject.folder().join(text_path(named));
        if !fs::is_taken(&path) || path.is_dir() || self.is_covered(&fs::destination(&path)) {
            return Ok(());
        }
        self.count(1, 0)?;
        self.follow(named.to_owned(), &path)
    }

    fn is_covered(&self, real: &Path) -> bool {
        let mut inside = real.ancestors().take_while(|path| !is_left_out(path));
        inside.any(|folder| self.covered.contains(folder))
    }

    fn follow(&mut self, path: String, link: &Path) -> Result<(), Unreadable> {
        let real = platform::real_path(link);
        let leads_to = real.as_ref().map_or_else(|_| fs::destination(link), Clone::clone);
        let covered = self.is_covered(&leads_to);
        let outside =
            self.subject.project.as_ref().is_some_and(|project| !leads_to.starts_with(project));
        let kind = match real {
            _ if outside && !covered => EntryKind::Escaping,
            Err(error) if error.kind() == std::io::ErrorKind::PermissionDenied => {
                return Err(Unreadable::because(format!("{path}: {error}")));
            }
            Err(_) => EntryKind::Dangling,
            Ok(_) if covered => EntryKind::Link,
            Ok(real) if real.is_dir() => {
                self.walk(&real, &format!("{path}/"))?;
                EntryKind::Link
            }
            Ok(real) => {
                let unreadable =
                    |error| Unreadable::because(format!("{path} ({}): {error}", path_text(&real)));
                let metadata = real.metadata().map_err(unreadable)?;
                if !metadata.is_file() {
                    return Err(unreadable(fs::not_a_file()));
                }
                self.count(0, metadata.len())?;
                self.add(path, EntryKind::File, Some(link), Some(real));
                return Ok(());
            }
        };
        self.add(path, kind, Some(link), None);
        Ok(())
    }
}

/// The name alone is not enough: anything else under it could carry a payload.
fn is_left_out(path: &Path) -> bool {
    let begins_with = |start: &[u8]| {
        let mut found = vec![0; start.len()];
        fs::open(path).and_then(|(mut file, _)| file.read_exact(&mut found)).is_ok()
            && found == start
    };
    match path.file_name().and_then(|name| name.to_str()) {
        Some(".git") => path.join("HEAD").is_file() || begins_with(b"gitdir: "),
        Some(".DS_Store") => begins_with(b"\0\0\0\x01Bud1"),
        _ => false,
    }
}
