//! Skills that none of our hosts loads from here.

use super::{FoundFile, Scan, Source, Verdict, readers_by_folder};
use crate::files::{file_names, paths};
use crate::model::Status;
use foldhash::HashSet;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

/// `judged` holds the verdicts that the hosts have already given.
pub fn survey(scan: &Scan, judged: &[Verdict]) -> Vec<Verdict> {
    let (env, repo) = (scan.env, scan.project());
    let mut unloaded = UnloadedSkills { scan, verdicts: Vec::new(), seen: HashSet::default() };
    // A file that is off for one host is still within reach of a reader that has no such switch.
    let reached: HashSet<&OsStr> =
        judged.iter().filter_map(|verdict| Some(verdict.path.as_ref()?.as_os_str())).collect();
    let is_new = |found: &FoundFile| !reached.contains(found.path.as_os_str());
    let dot_folders = repo.dot_folders.iter().map(|folder| paths::parent(folder));
    for owner in dot_folders
        .chain(env.up_to_root())
        .filter(|owner| *owner != env.home)
        .collect::<BTreeSet<_>>()
    {
        for (relative, readers) in readers_by_folder() {
            let folder = owner.join(relative);
            if scan.tree.is_taken(&folder) {
                let files: Vec<_> = (readers[0].skills_in)(scan, &folder)
                    .iter()
                    .filter(|found| is_new(found))
                    .cloned()
                    .collect();
                let when = format!(" when started in {}", env.short(owner));
                unloaded.add(
                    Source::project(env, owner, folder),
                    &files,
                    Some(format!(
                        "Read by {}{when}.",
                        Vec::from_iter(readers.iter().map(|host| host.id)).join(", ")
                    )),
                );
            }
        }
    }
    for folder in repo
        .dot_folders
        .iter()
        .filter(|folder| paths::parent(folder) != env.home)
        .map(|folder| folder.join("skills"))
    {
        if scan.tree.is_folder(&folder) && super::readers_of(&folder).next().is_none() {
            let mut files = scan.skill_files(&folder).to_vec();
            files.retain(|found| is_new(found) && !unloaded.seen.contains(&found.entry));
            let reader = "Another agent, which skillvet does not know, may read this folder.";
            unloaded.add(Source::project(env, env.project(), folder), &files, Some(reader.into()));
        }
    }
    let known: HashSet<&OsStr> = judged.iter().map(|verdict| verdict.entry.as_os_str()).collect();
    let mut by_folder: BTreeMap<&Path, Vec<FoundFile>> = BTreeMap::new();
    for (path, is_link) in &repo.markdown {
        if file_names::is_skill_path(path)
            && !known.contains(path.as_os_str())
            && !unloaded.seen.contains(path)
        {
            let holder = path.ancestors().nth(2).filter(|holder| holder.starts_with(env.project()));
            by_folder.entry(holder.unwrap_or(env.project())).or_default().push(FoundFile::at(
                &scan.tree,
                path.clone(),
                *is_link,
            ));
        }
    }
    for (folder, files) in by_folder {
        unloaded.add(Source::project(env, env.project(), folder.to_owned()), &files, None);
    }
    unloaded.verdicts
}

struct UnloadedSkills<'a> {
    scan: &'a Scan<'a>,
    verdicts: Vec<Verdict>,
    seen: HashSet<PathBuf>,
}

impl UnloadedSkills<'_> {
    /// `readers` is the caveat for a folder that some agent does read.
    fn add(&mut self, source: Source, files: &[FoundFile], readers: Option<String>) {
        self.seen.extend(files.iter().map(|found| found.entry.clone()));
        let (repo, owner) =
            (self.scan.project(), paths::parent(paths::parent(&source.folder)).to_owned());
        self.verdicts.extend(self.scan.judge_files(None, source, files, &|verdict, found, doc| {
            verdict.is_left_out = repo.leaves_out(if readers.is_some() {
                &owner
            } else {
                paths::parent(&found.path)
            });
            let encoding = if doc.is_utf16 { " It is saved as UTF-16." } else { "" };
            verdict.demote(
                Status::Unloaded,
                format!("No agent that skillvet knows loads it from this folder.{encoding}"),
            );
            verdict.outside_agent_folders = readers.is_none();
            verdict.caveats.extend(readers.clone());
        }));
    }
}
