//! What lies in a skills folder and was meant as a skill, but has no `SKILL.md`.

use super::plugin::{MANIFESTS, has_a_manifest};
use super::{ALL, Scan, readers_by_folder};
use crate::files::{FileType, file_names, paths};
use crate::text::{excerpt, some_of};
use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

/// No agent unpacks these.
const ARCHIVES: [&str; 3] = [".zip", ".skill", ".tar.gz"];

/// The folders in which each skill has a folder of its own. Chroxy's skills are single files.
fn skills_folders(scan: &Scan) -> BTreeSet<PathBuf> {
    let env = scan.env;
    let names = readers_by_folder().keys().filter(|name| name.ends_with("/skills"));
    let owners = Vec::from_iter(env.up_to_root().chain([&*env.home]));
    let users = ALL.iter().filter_map(|host| Some(host.user_folder?(env).join("skills")));
    let all = names.flat_map(|name| owners.iter().map(move |owner| owner.join(name))).chain(users);
    all.filter(|folder| !folder.ends_with(".chroxy/skills") && scan.tree.is_folder(folder))
        .collect()
}

pub fn note(scan: &Scan) {
    let mut seen = HashSet::new();
    for folder in skills_folders(scan) {
        if !scan.is_passed_over(&folder) && seen.insert(scan.tree.real_or_same(&folder)) {
            note_in(scan, &folder);
        }
    }
}

fn note_in(scan: &Scan, folder: &Path) {
    let is_an_archive = |name: &std::ffi::OsStr| {
        ARCHIVES.iter().any(|end| name.as_encoded_bytes().ends_with(end.as_bytes()))
    };
    let skills = scan.skill_files(folder);
    let holders =
        skills.iter().filter_map(|skill| skill.path.strip_prefix(folder).ok()?.iter().next());
    let holders: HashSet<_> = holders.collect();
    for (name, file_type) in scan.tree.list(folder, is_an_archive).unwrap_or_default() {
        // Files that several skills share are often kept in such a folder.
        let is_no_skill =
            name.as_encoded_bytes().starts_with(b".") || name.as_encoded_bytes().starts_with(b"_");
        if is_no_skill || holders.contains(&*name) {
            continue;
        }
        let path = folder.join(name);
        if file_type == FileType::File {
            scan.half_there(&path, "It is an archive, which no agent opens; unpack it here.");
        } else if let Ok(inside) = scan.tree.list(&path, |_| true)
            && !has_a_manifest(scan, &path, &MANIFESTS)
            // Its skills may have been found by another path to it.
            && scan.skill_files(&path).iter().all(|found| !file_names::is_skill_path(&found.path))
        {
            let is_a_link = file_type == FileType::Link;
            let names = inside
                .iter()
                .filter(|_| !is_a_link)
                .map(|(name, _)| excerpt(&paths::name_of(name.as_ref())));
            let rest = match &Vec::from_iter(names)[..] {
                [] => String::new(),
                names => format!(", only {}", some_of(names, 3)),
            };
            scan.half_there(&path, format!("It has no SKILL.md{rest}, so no agent loads it."));
        }
    }
}
