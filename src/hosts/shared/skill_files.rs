//! Finds skill files below a host's folder. Links are followed, and each real folder is entered
//! once, by its shortest visible path, so loops and fan-out cost nothing.

use super::scan::is_markdown_name;
use super::{FoundFile, Scan};
use crate::files::limits::SKILLS;
use crate::files::walk::{Gathered, Limit, Walked, walk};
use crate::files::{FOLDER_ENTRIES, FileType, file_names, paths};
use foldhash::{HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Some hosts look at any depth, so going past this is reported as a `Problem`.
const DEEPEST: usize = 40;

#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    SkillFiles,
    Markdown,
}

struct Folder {
    path: PathBuf,
    real: PathBuf,
    depth: usize,
    hidden: bool,
    is_link: bool,
    /// A second path to a folder yields its own files but goes no further.
    descend: bool,
}

impl Scan<'_> {
    /// Every `SKILL.md` below a folder, and loose markdown in it that looks like a skill.
    pub fn skill_files(&self, folder: &Path) -> Arc<Vec<FoundFile>> {
        self.skill_files.get(folder, || search(self, folder, Wanted::SkillFiles))
    }

    /// Whether a search of this folder found more skills than the limit, and so gave none.
    pub fn has_refused(&self, folder: &Path) -> bool {
        self.refused.known(folder).is_some()
    }

    /// Every markdown file below a folder.
    pub fn markdown_files(&self, folder: &Path) -> Vec<FoundFile> {
        search(self, folder, Wanted::Markdown)
    }
}

fn search(scan: &Scan, folder: &Path, wanted: Wanted) -> Vec<FoundFile> {
    if scan.is_passed_over(folder) {
        return Vec::new();
    }
    let Ok(real) =
        scan.tree.real(folder).inspect_err(|error| scan.report_unlistable(folder, error))
    else {
        return Vec::new();
    };
    note_links_that_are_text(scan, folder);
    // To this depth a folder's name is part of the skill's, so each path to it counts.
    let named_depth = if wanted == Wanted::Markdown { 2 } else { 1 };
    let mut visited = HashSet::from_iter([OsString::from(&real)]);
    let (mut folders_under, mut hidden) = (HashMap::default(), Vec::new());

    let choose = |next: Vec<Folder>| {
        // Hidden folders wait: some hosts skip them, but follow a visible link to the same place.
        let (later, mut now): (Vec<Folder>, Vec<Folder>) =
            next.into_iter().partition(|step| step.hidden);
        hidden.extend(later);
        if now.is_empty() {
            now = std::mem::take(&mut hidden);
        }
        now.sort_by_key(|step| step.is_link);
        now.retain_mut(|step| {
            step.descend = visited.insert(step.real.clone().into());
            let top = step.path.ancestors().nth(step.depth - 1).unwrap_or(folder);
            let folders: &mut usize = folders_under.entry(OsString::from(top)).or_default();
            *folders += usize::from(step.descend);
            if *folders == FOLDER_ENTRIES + 1 {
                scan.report_past_limit(top, "20,000 entries");
            }
            *folders <= FOLDER_ENTRIES && (step.descend || step.depth <= named_depth)
        });
        if let Some(step) = now.iter().find(|step| step.depth > DEEPEST) {
            scan.report_past_limit(&step.path, "40 levels");
        }
        now
    };
    let path = folder.to_owned();
    let top = Folder { path, real, depth: 0, hidden: false, is_link: false, descend: true };
    let Walked::<FoundFile> { mut found, is_past_the_limit } =
        walk(top, Limit::Found(SKILLS), |step, next| visit(scan, &step, wanted, next), choose);
    if is_past_the_limit {
        scan.report_past_limit(folder, "100,000 skills");
        // The problem shuts the gate, so reading them all would change nothing.
        scan.refused.keep(folder, ());
        return Vec::new();
    }
    found.sort_by(|a, b| (a.depth, a.path.as_os_str()).cmp(&(b.depth, b.path.as_os_str())));
    found
}

/// A link to a skill's folder, or to all of them, leaves no skill to list when it is a text file.
fn note_links_that_are_text(scan: &Scan, folder: &Path) {
    let note = |file: &Path| scan.why_no_link(file).map(|why| scan.note(file, why));
    let Ok(entries) = scan.tree.list(folder, |name| !is_markdown_name(&name.to_string_lossy()))
    else {
        note(folder);
        return;
    };
    for (name, _) in entries.iter().filter(|(_, file_type)| *file_type == FileType::File) {
        note(&folder.join(name));
    }
}

fn visit(scan: &Scan, step: &Folder, wanted: Wanted, next: &mut Gathered<Folder, FoundFile>) {
    let file = |name: &OsStr, is_link| FoundFile {
        path: paths::inside(&step.path, name),
        depth: step.depth,
        in_hidden_folder: step.hidden,
        ..FoundFile::at(&scan.tree, paths::inside(&step.real, name), is_link)
    };
    let stands_for_a_skill = |depth| wanted == Wanted::SkillFiles && depth == 1;
    let listing = scan.listing(&step.real);
    let listing = match &*listing {
        Ok(listing) => listing,
        Err(_) if stands_for_a_skill(step.depth) => {
            return next.found.push(file(file_names::SKILL_FILE.as_ref(), false));
        }
        Err(error) => return scan.report_unlistable(&step.path, error),
    };
    let is_wanted = |name: &OsString| {
        let text = name.to_string_lossy();
        let looks_like_a_skill =
            || scan.doc(&paths::inside(&step.real, name)).field("description").is_some();
        file_names::is_skill_file(&text)
            || is_markdown_name(&text)
                && (wanted == Wanted::Markdown || step.depth == 0 && looks_like_a_skill())
    };
    let mut enter = |name: &OsStr, real: PathBuf, is_link| {
        // Claude Code loads from a folder named `.git` too. One that git made holds no skill.
        let is_gits_own = || {
            name == ".git"
                && wanted == Wanted::SkillFiles
                && !scan.tree.exists(&real.join(file_names::SKILL_FILE))
        };
        if step.descend && step.depth <= DEEPEST && !is_gits_own() {
            let (path, depth) = (paths::inside(&step.path, name), step.depth + 1);
            let hidden = step.hidden || name.as_encoded_bytes().starts_with(b".");
            next.folders.push(Folder { path, real, depth, hidden, is_link, descend: true });
        }
    };
    for (name, file_type) in listing {
        let path = || paths::inside(&step.real, name);
        match file_type {
            FileType::Folder => enter(name, path(), false),
            FileType::Link => match scan.tree.real(&path()) {
                Ok(real) if scan.tree.is_folder(&real) => enter(name, real, true),
                _ if is_wanted(name) => next.found.push(file(name, true)),
                Err(_) if stands_for_a_skill(step.depth + 1) => enter(name, path(), true),
                _ => {}
            },
            _ if is_wanted(name) => next.found.push(file(name, false)),
            _ => {}
        }
    }
}
