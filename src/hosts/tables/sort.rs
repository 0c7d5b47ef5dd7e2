//! Sorts all that lies under one name in a project folder: what a table matches, and the rest.

use super::table::{Row, is_in_an_agent_folder, looks_into, owners_of, rows_for};
use crate::content::{Entry, EntryKind};
use crate::files::walk::{Reached, Step, entries_below};
use crate::files::{FOLDER_ENTRIES, FileType, file_names, paths, portable_text};
use crate::hosts::{FoundFile, Scan, published, readers_by_folder};
use foldhash::HashSet;
use std::path::{Path, PathBuf};

/// Agents write these by themselves.
const WRITTEN_BY_AGENTS: [&str; 3] =
    [".claude/agent-memory", ".claude/plans/", ".claude/scheduled_tasks.lock"];
const OPENCODES_OWN: &str = ".opencode/.gitignore";

#[derive(Default)]
pub struct Sorted {
    pub matched: Vec<(PathBuf, Vec<Row>)>,
    /// What else an agent's own folder holds.
    pub rest: Vec<PathBuf>,
    /// Links to folders that are not entered.
    pub links: Vec<Entry>,
    /// Why it was not sorted to the end.
    pub fault: Option<String>,
}

struct Sorter<'a> {
    scan: &'a Scan<'a>,
    owner: &'a Path,
    project: PathBuf,
    /// The files and folders that are skills or plugins.
    skills: HashSet<PathBuf>,
}

pub fn sort(scan: &Scan, owner: &Path, top: &str) -> Sorted {
    let skills = if owners_of(top).is_empty() {
        HashSet::default()
    } else {
        skills_and_plugins(scan, owner, top)
    };
    let sorter = Sorter { scan, owner, project: scan.project_of(owner), skills };
    let mut sorted = Sorted::default();
    // Its type is not known, and a link is the type that gets looked up.
    let top = Reached::new(owner.join(top), top, FileType::Link);
    match sorter.step(&top) {
        Step::Skip => {}
        Step::Keep => sorter.add(top, &mut sorted),
        Step::Enter => {
            let walked = entries_below(&scan.tree, top, FOLDER_ENTRIES, |entry| sorter.step(entry));
            walked.found.into_iter().for_each(|entry| sorter.add(entry, &mut sorted));
            sorted.rest.sort();
            sorted.matched.sort_by(|a, b| a.0.cmp(&b.0));
            if walked.is_past_the_limit {
                sorted.fault = Some("its folder is past the limit of 20,000 entries".into());
            }
        }
    }
    sorted
}

fn skills_and_plugins(scan: &Scan, owner: &Path, top: &str) -> HashSet<PathBuf> {
    let plugins = published::in_agent_folders(scan, owner);
    let mut all: HashSet<_> = plugins.into_iter().map(|(folder, ..)| folder).collect();
    let folders = readers_by_folder().iter();
    for (folder, readers) in folders.filter(|(folder, _)| Path::new(folder).starts_with(top)) {
        let folder = owner.join(folder);
        if scan.tree.is_link(&folder) {
            all.insert(folder);
        } else if scan.tree.is_folder(&folder) {
            for FoundFile { path, .. } in (readers[0].skills_in)(scan, &folder).iter() {
                let item = if file_names::owns_folder(path) { paths::parent(path) } else { path };
                all.insert(item.to_owned());
            }
            all.extend(scan.has_refused(&folder).then_some(folder));
        }
    }
    all
}

impl Sorter<'_> {
    fn is_folder(&self, Reached { path, file_type, .. }: &Reached) -> bool {
        *file_type == FileType::Folder
            || *file_type == FileType::Link && self.scan.tree.is_folder(path)
    }

    fn is_in_the_rest(&self, entry: &Reached) -> bool {
        let Reached { path, name, .. } = entry;
        let is_written_by_one = WRITTEN_BY_AGENTS.iter().any(|start| name.starts_with(start));
        // A sandbox leaves these where it has kept an agent from writing.
        let is_empty = || {
            entry.file_type == FileType::File
                && self.scan.tree.stat(path).is_ok_and(|it| it.size == 0)
        };
        let is_agents_own = || {
            name == OPENCODES_OWN
                || !self.scan.is_tracked(path) && (is_written_by_one || is_empty())
        };
        is_in_an_agent_folder(name)
            && !is_agents_own()
            && !self.scan.checkouts.ignores(&self.project, path, self.is_folder(entry))
    }

    /// For a link to a folder that is not entered, as it leads out or in a circle.
    fn kind_of_link(&self, Reached { path, file_type, .. }: &Reached) -> Option<EntryKind> {
        let tree = &self.scan.tree;
        let real = (*file_type == FileType::Link && tree.is_link(path))
            .then(|| tree.real_or_same(path))?;
        if !real.starts_with(self.scan.env.project()) && !real.starts_with(self.owner) {
            return Some(EntryKind::Outside);
        }
        tree.real_or_same(paths::parent(path)).starts_with(&real).then_some(EntryKind::Link)
    }

    fn step(&self, entry: &Reached) -> Step {
        let (scan, Reached { path, name, .. }) = (self.scan, entry);
        let is_nested_checkout = || {
            scan.tree.exists(&path.join(".git"))
                && scan.git().is_none_or(|git| !git.is_tracked(path))
        };
        let matters = || looks_into(name) || self.is_in_the_rest(entry) && !is_nested_checkout();
        if self.skills.contains(path) {
            return Step::Skip;
        }
        match self.is_folder(entry) {
            false => Step::Keep,
            true if name.ends_with("/.git") || !matters() => Step::Skip,
            true if self.kind_of_link(entry).is_none() => Step::Enter,
            true if scan.is_ignored(path, false) => Step::Skip,
            true => Step::Keep,
        }
    }

    fn add(&self, entry: Reached, sorted: &mut Sorted) {
        let (tree, Reached { path, name, .. }) = (&self.scan.tree, &entry);
        match &entry.listing {
            Some(Err(error)) if !tree.is_closed(path) => {
                sorted.fault = Some(format!("{name} could not be listed: {error}"));
            }
            Some(_) => {}
            None if self.is_folder(&entry) => {
                let link = tree.link_target(path).map(|target| portable_text(&target));
                let as_entry = |kind| Entry { link, ..Entry::new(name.clone(), kind) };
                sorted.links.extend(self.kind_of_link(&entry).map(as_entry));
            }
            None => match rows_for(self.scan, name) {
                rows if !rows.is_empty() => sorted.matched.push((entry.path, rows)),
                _ if is_our_spare_copy(name) || name.ends_with("/.DS_Store") => {}
                _ => sorted.rest.extend(self.is_in_the_rest(&entry).then_some(entry.path)),
            },
        }
    }
}

/// `x.md.disabled.1`, which `reject` moved aside.
fn is_our_spare_copy(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(earlier, number)| {
        number.parse::<u32>().is_ok()
            && (earlier.ends_with(".disabled") || earlier.ends_with(".disabled.md"))
    })
}
