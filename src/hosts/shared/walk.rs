//! Finds skill files below a host's folder. Links are followed, and each real folder is entered
//! once, by its shortest visible path, so loops and fan-out cost nothing.

use super::scan::is_markdown_name;
use super::{FoundFile, Scan};
use crate::files::limits::FOLDER_ENTRIES;
use crate::files::{FileType, file_names, paths};
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Some hosts look at any depth, so going past this is reported as a `Problem`.
const DEEPEST: usize = 40;
const MOST_FOUND: usize = 100_000;

#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    SkillFiles,
    Markdown,
}

struct FolderToVisit {
    path: PathBuf,
    real: PathBuf,
    depth: usize,
    hidden: bool,
    is_link: bool,
    /// Which of the top folders this is under.
    top: usize,
    /// A second path to a folder yields its own files but goes no further.
    descend: bool,
}

impl Scan<'_> {
    /// Every `SKILL.md` below a folder, and loose markdown in it that looks like a skill.
    pub fn skill_files(&self, folder: &Path) -> Arc<Vec<FoundFile>> {
        self.skill_files.get(folder, || walk(self, folder, Wanted::SkillFiles))
    }

    /// Every markdown file below a folder.
    pub fn markdown_files(&self, folder: &Path) -> Vec<FoundFile> {
        walk(self, folder, Wanted::Markdown)
    }
}

fn walk(scan: &Scan, folder: &Path, wanted: Wanted) -> Vec<FoundFile> {
    let Ok(real) =
        scan.tree.real(folder).inspect_err(|error| scan.report_unlistable(folder, error))
    else {
        return Vec::new();
    };
    note_links_that_are_text(scan, folder);
    // To this depth a folder's name is part of the skill's, so each path to it counts.
    let named_depth = if wanted == Wanted::Markdown { 2 } else { 1 };
    let mut visited = HashSet::from_iter([OsString::from(&real)]);
    let mut folders_under = HashMap::default();
    let mut level = vec![FolderToVisit {
        path: folder.into(),
        real,
        depth: 0,
        hidden: false,
        is_link: false,
        top: 0,
        descend: true,
    }];
    let (mut found, mut hidden) = (Vec::new(), Vec::new());
    while !level.is_empty() {
        let visits: Vec<_> = level
            .par_iter()
            .map(|step| visit(scan, step, wanted, step.descend && step.depth <= DEEPEST))
            .collect();
        let mut next = Vec::new();
        for (files, steps) in visits {
            found.extend(files);
            next.extend(steps);
        }
        // Hidden folders wait: some hosts skip them, but follow a visible link to the same place.
        let (later, mut now): (Vec<FolderToVisit>, Vec<FolderToVisit>) =
            next.into_iter().partition(|step| step.hidden);
        hidden.extend(later);
        if now.is_empty() {
            now = std::mem::take(&mut hidden);
        }
        now.sort_by_key(|step| step.is_link);
        now.retain_mut(|step| {
            step.descend = visited.insert(step.real.clone().into());
            let folders: &mut usize = folders_under.entry(step.top).or_default();
            *folders += usize::from(step.descend);
            if *folders == FOLDER_ENTRIES + 1 {
                let top = step.path.ancestors().nth(step.depth - 1).unwrap_or(folder);
                scan.problem(
                    top,
                    "Past the limit of 20,000 entries, so it was not searched to the end.",
                );
            }
            *folders <= FOLDER_ENTRIES && (step.descend || step.depth <= named_depth)
        });
        if let Some(step) = now.iter().find(|step| step.depth > DEEPEST) {
            scan.problem(
                &step.path,
                "Past the limit of 40 levels, so it was not searched to the end.",
            );
        }
        if found.len() > MOST_FOUND {
            scan.problem(
                folder,
                "Past the limit of 100,000 skills, so it was not searched to the end.",
            );
            found.truncate(MOST_FOUND);
            break;
        }
        level = now;
    }
    found.sort_by(|a: &FoundFile, b| {
        (a.depth, a.path.as_os_str()).cmp(&(b.depth, b.path.as_os_str()))
    });
    found
}

/// A link to a skill's folder, or to all of them, leaves no skill to list when it is a text file.
fn note_links_that_are_text(scan: &Scan, folder: &Path) {
    let files = match scan.tree.list(folder, |name| !is_markdown_name(&name.to_string_lossy())) {
        Ok(entries) => entries
            .iter()
            .filter(|(_, file_type)| *file_type == FileType::File)
            .map(|(name, _)| folder.join(name))
            .collect(),
        Err(_) => vec![folder.to_owned()],
    };
    for file in files {
        if let Some(explanation) = scan.why_no_link(&file) {
            scan.note(&file, explanation);
        }
    }
}

fn visit(
    scan: &Scan,
    step: &FolderToVisit,
    wanted: Wanted,
    descend: bool,
) -> (Vec<FoundFile>, Vec<FolderToVisit>) {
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
            return (vec![file(file_names::SKILL_FILE.as_ref(), false)], Vec::new());
        }
        Err(error) => {
            scan.report_unlistable(&step.path, error);
            return (Vec::new(), Vec::new());
        }
    };
    let is_wanted = |name: &OsString| {
        let text = name.to_string_lossy();
        let looks_like_a_skill =
            || scan.doc(&paths::inside(&step.real, name)).field("description").is_some();
        file_names::is_skill_file(&text)
            || is_markdown_name(&text)
                && (wanted == Wanted::Markdown || step.depth == 0 && looks_like_a_skill())
    };
    let mut files: Vec<FoundFile> = listing
        .markdown
        .iter()
        .filter(|name| is_wanted(name))
        .map(|name| file(name, false))
        .collect();
    let mut steps = Vec::new();
    let mut enter = |name: &OsStr, real: PathBuf, is_link| {
        let hidden = step.hidden || name.as_encoded_bytes().starts_with(b".");
        let top = if step.depth == 0 { steps.len() + 1 } else { step.top };
        if descend && name != ".git" {
            steps.push(FolderToVisit {
                path: paths::inside(&step.path, name),
                real,
                depth: step.depth + 1,
                hidden,
                is_link,
                top,
                descend,
            });
        }
    };
    for name in &listing.folders {
        enter(name, paths::inside(&step.real, name), false);
    }
    for name in &listing.links {
        let link = paths::inside(&step.real, name);
        match scan.tree.real(&link) {
            Ok(real) if scan.tree.is_folder(&real) => enter(name, real, true),
            _ if is_wanted(name) => files.push(file(name, true)),
            Err(_) if stands_for_a_skill(step.depth + 1) => enter(name, link, true),
            _ => {}
        }
    }
    (files, steps)
}
