//! Skills that none of our hosts loads from here.

use super::{FoundFile, Scan, Source, Verdict, readers_by_folder};
use crate::files::{file_names, paths};
use crate::model::Status;
use foldhash::HashSet;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::path::Path;

/// `judged` holds the verdicts that the hosts have already given.
pub fn survey(scan: &Scan, judged: &[Verdict]) -> Vec<Verdict> {
    let (env, repo) = (scan.env, scan.project());
    // A file that is off for one host is still within reach of a reader that has no such switch.
    let reached: HashSet<&OsStr> =
        judged.iter().filter_map(|verdict| Some(verdict.path.as_ref()?.as_os_str())).collect();
    let is_new = |found: &FoundFile| !reached.contains(found.path.as_os_str());
    let (mut verdicts, mut seen) = (Vec::new(), HashSet::default());
    let owners = repo.owners().chain(env.up_to_root()).filter(|owner| *owner != env.home);
    for owner in BTreeSet::from_iter(owners) {
        let listing = scan.listing(owner);
        let has_its_top = |folder: &str| {
            let top = folder.split('/').next().unwrap_or(folder);
            listing.iter().flatten().any(|(name, _)| name.eq_ignore_ascii_case(top))
        };
        for (relative, readers) in readers_by_folder().iter().filter(|(it, _)| has_its_top(it)) {
            let folder = owner.join(relative);
            if scan.tree.is_taken(&folder) {
                let files = (readers[0].skills_in)(scan, &folder);
                let files: Vec<_> = files.iter().filter(|found| is_new(found)).cloned().collect();
                seen.extend(files.iter().map(|found| found.entry.clone()));
                let ids = Vec::from_iter(readers.iter().map(|host| host.id)).join(", ");
                let readers = format!("Read by {ids} when started in {}.", env.short(owner));
                let source = Source::project(env, owner, folder);
                verdicts.extend(judge(scan, source, &files, Some(&readers)));
            }
        }
    }
    let dot_folders = repo.dot_folders.iter().filter(|folder| paths::parent(folder) != env.home);
    for folder in dot_folders.map(|folder| folder.join("skills")) {
        if scan.tree.is_folder(&folder) && super::readers_of(&folder).next().is_none() {
            let mut files = scan.skill_files(&folder).to_vec();
            files.retain(|found| is_new(found) && !seen.contains(&found.entry));
            seen.extend(files.iter().map(|found| found.entry.clone()));
            let reader = "Another agent, which skillvet does not know, may read this folder.";
            verdicts.extend(judge(scan, Source::in_checkout(env, folder), &files, Some(reader)));
        }
    }
    let known: HashSet<&OsStr> = judged.iter().map(|verdict| verdict.entry.as_os_str()).collect();
    let mut by_folder: BTreeMap<&Path, Vec<FoundFile>> = BTreeMap::new();
    for (path, is_link) in repo.markdown.iter().filter(|(path, _)| file_names::is_skill_path(path))
    {
        if !known.contains(path.as_os_str()) && !seen.contains(path) {
            let holder = path.ancestors().nth(2).filter(|holder| holder.starts_with(env.project()));
            let found = FoundFile::at(&scan.tree, path.clone(), *is_link);
            by_folder.entry(holder.unwrap_or(env.project())).or_default().push(found);
        }
    }
    for (folder, files) in by_folder {
        verdicts.extend(judge(scan, Source::in_checkout(env, folder), &files, None));
    }
    verdicts
}

/// `readers` is the caveat for a folder that some agent does read.
fn judge(scan: &Scan, source: Source, files: &[FoundFile], readers: Option<&str>) -> Vec<Verdict> {
    let (repo, owner) = (scan.project(), paths::parent(paths::parent(&source.folder)).to_owned());
    scan.judge_files(None, source, files, &|verdict, found, doc| {
        let folder = if readers.is_some() { &owner } else { paths::parent(&found.path) };
        verdict.is_left_out = repo.leaves_out(folder);
        let encoding = if doc.is_utf16 { " It is saved as UTF-16." } else { "" };
        let reason = format!("No agent that skillvet knows loads it from this folder.{encoding}");
        verdict.demote(Status::Unloaded, reason);
        verdict.outside_agent_folders = readers.is_none();
        verdict.caveats.extend(readers.map(str::to_owned));
    })
}
