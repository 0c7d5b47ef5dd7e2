//! Sorts all that lies under one name in a project folder: what a table matches, and the rest.

use super::table::{ROWS, Reader, is_an_agent_folder, rows_for};
use crate::content::{Entry, EntryKind};
use crate::files::limits::FOLDER_ENTRIES;
use crate::files::{FileType, file_names, path_text, paths, portable_text};
use crate::hosts::{FileRule, FoundFile, Scan, readers_by_folder};
use foldhash::HashSet;
use std::path::{Path, PathBuf};

/// Agents write these by themselves.
const AGENT_MEMORY: &str = ".claude/agent-memory";
const OPENCODES_OWN: &str = ".opencode/.gitignore";

#[derive(Default)]
pub struct Sorted {
    pub matched: Vec<(PathBuf, Vec<(Reader, &'static FileRule)>)>,
    /// What else an agent's own folder holds.
    pub rest: Vec<PathBuf>,
    /// Links to folders that are not entered.
    pub links: Vec<Entry>,
    /// Why it was not sorted to the end.
    pub fault: Option<String>,
}

struct Walker<'a> {
    scan: &'a Scan<'a>,
    owner: &'a Path,
    /// The files and folders that are skills or plugins.
    skills: HashSet<PathBuf>,
    keeps_the_rest: bool,
    entries: usize,
    sorted: Sorted,
}

pub fn sort(scan: &Scan, owner: &Path, top: &str) -> Sorted {
    let keeps_the_rest = is_an_agent_folder(top);
    let mut walker = Walker {
        scan,
        owner,
        skills: HashSet::default(),
        keeps_the_rest,
        entries: 0,
        sorted: Sorted::default(),
    };
    for (folder, readers) in readers_by_folder() {
        if !keeps_the_rest || !Path::new(folder).starts_with(top) {
            continue;
        }
        let folder = owner.join(folder);
        if scan.tree.is_link(&folder) {
            walker.skills.insert(folder);
        } else if scan.tree.is_folder(&folder) {
            for FoundFile { path, .. } in (readers[0].skills_in)(scan, &folder).iter() {
                let whole = if file_names::owns_folder(path) { paths::parent(path) } else { path };
                walker.skills.insert(whole.to_owned());
            }
        }
    }
    if keeps_the_rest {
        walker.skills.extend(
            crate::hosts::published::in_agent_folders(scan, owner)
                .into_iter()
                .map(|(folder, ..)| folder),
        );
    }
    walker.visit(top, owner.join(top), FileType::Link);
    walker.sorted
}

impl Walker<'_> {
    /// `file_type` may say [`FileType::Link`] where it is not known.
    fn visit(&mut self, name: &str, path: PathBuf, file_type: FileType) {
        let (scan, tree) = (self.scan, &self.scan.tree);
        if self.skills.contains(&path) {
            return;
        }
        self.entries += 1;
        if self.entries > FOLDER_ENTRIES || name.len() > 2000 {
            self.sorted.fault = Some("its folder is past the limit of 20,000 entries".into());
            return;
        }
        let is_folder =
            file_type == FileType::Folder || file_type == FileType::Link && tree.is_folder(&path);
        let is_agents_own =
            name == OPENCODES_OWN || name.starts_with(AGENT_MEMORY) && !scan.is_tracked(&path);
        let is_in_the_rest =
            self.keeps_the_rest && !is_agents_own && !scan.is_ignored(&path, is_folder);
        if !is_folder {
            let rows = rows_for(name);
            if !rows.is_empty() {
                self.sorted.matched.push((path, rows));
            } else if is_in_the_rest && !is_our_spare_copy(name) && !name.ends_with("/.DS_Store") {
                self.sorted.rest.push(path);
            }
            return;
        }
        let is_nested_checkout = || {
            tree.exists(&path.join(".git")) && scan.git().is_none_or(|git| !git.is_tracked(&path))
        };
        let is_read = ROWS.iter().any(|(_, row)| row.looks_into(name));
        if name.ends_with("/.git") || !is_read && (!is_in_the_rest || is_nested_checkout()) {
            return;
        }
        if let Some(target) = tree.link_target(&path) {
            let real = tree.real_or_same(&path);
            let leads_out = !real.starts_with(scan.env.project()) && !real.starts_with(self.owner);
            if leads_out || tree.real_or_same(paths::parent(&path)).starts_with(&real) {
                let kind = if leads_out { EntryKind::Outside } else { EntryKind::Link };
                if !scan.is_ignored(&path, false) {
                    self.sorted.links.push(Entry {
                        link: Some(portable_text(&target)),
                        ..Entry::new(name.into(), kind)
                    });
                }
                return;
            }
        }
        match tree.list(&path, |_| true) {
            Ok(entries) => {
                for (entry, file_type) in entries {
                    self.visit(
                        &format!("{name}/{}", path_text(&entry)),
                        path.join(entry),
                        file_type,
                    );
                }
            }
            Err(_) if tree.is_closed(&path) => {}
            Err(error) => self.sorted.fault = Some(format!("{name} could not be listed: {error}")),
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
