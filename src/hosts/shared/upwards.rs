//! The walk of the hosts for which a `.git` folder is a repository only if git could use it.

use super::{Scan, Source, Verdict};
use crate::files::Env;
use crate::model::Status;
use std::path::Path;

pub struct Upwards<'a> {
    /// From the working directory up to the repository's root, or else to the top of the disk.
    pub folders: Vec<&'a Path>,
    pub ends_at_a_repository: bool,
}

impl<'a> Upwards<'a> {
    pub fn of(scan: &Scan<'a>) -> Self {
        let is_a_repository = |folder: &&Path| {
            let git = folder.join(".git");
            scan.tree.is_file(&git)
                || ["objects", "refs"].iter().all(|name| scan.tree.is_folder(&git.join(name)))
        };
        let mut folders: Vec<&Path> = scan.env.cwd.ancestors().collect();
        let root = folders.iter().position(is_a_repository);
        folders.truncate(root.map_or(usize::MAX, |root| root + 1));
        Self { folders, ends_at_a_repository: root.is_some() }
    }

    /// The folder `relative` of each folder on the way.
    pub fn sources(&self, env: &Env, relative: &str) -> Vec<Source> {
        Source::each_project(env, self.folders.iter().copied(), relative)
    }

    /// Takes back the verdicts on what lies above the end of the walk.
    pub fn limit<'v>(&self, verdicts: impl Iterator<Item = &'v mut Verdict>) {
        let Some(top) = self.folders.last() else { return };
        let reason = "It lies above what this agent takes for the project.";
        for verdict in verdicts.filter(|verdict| !verdict.file.starts_with(top)) {
            verdict.demote(Status::Unloaded, reason);
        }
    }
}

impl<'a> Scan<'a> {
    /// The nearest folder upwards that holds one of these names, or else the working directory.
    pub fn root_marked_by(&self, markers: &[&str]) -> &'a Path {
        let is_root =
            |folder: &&Path| markers.iter().any(|name| self.tree.exists(&folder.join(name)));
        self.env.cwd.ancestors().find(is_root).unwrap_or(&self.env.cwd)
    }
}
