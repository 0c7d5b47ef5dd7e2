//! What keeps a file from being renamed, and the command that clears it.

use crate::content::Subject;
use crate::files::paths::parent;
use crate::files::write::spare_name;
use crate::files::{Env, Tree, path_text};
use crate::git::submodules_of;
use crate::text::{shell_word, some_of};
use derive_more::{Display, Error};
use std::path::{Path, PathBuf};

#[derive(Debug, Display, Error)]
#[display("{cause}")]
pub struct Obstacle {
    cause: String,
    /// A shell command, where one can do it without losing a file.
    pub remedy: String,
    /// Whether the item is gone or readable afterwards, so that it needs no rename.
    pub settles_it: bool,
    /// Nothing is there at all, so there is nothing to decide on.
    pub is_dead_link: bool,
}

fn word(path: &Path) -> String {
    shell_word(&path_text(path))
}

impl Obstacle {
    fn new(cause: String, remedy: String) -> Self {
        Self { cause, remedy, settles_it: true, is_dead_link: false }
    }

    pub fn needs_removing(cause: &str, files: &str) -> Self {
        let remedy = format!("remove {files}, or approve it after all");
        Self::new(format!("{cause}; remove {files}"), remedy)
    }

    pub fn is_deleted(env: &Env, file: &Path) -> Self {
        let remedy = format!("git -C {} restore -- {}", word(env.project()), word(file));
        let cause =
            "it was deleted, and its guards with it; restore it, or approve that it is gone";
        Self { is_dead_link: true, ..Self::new(cause.into(), remedy) }
    }

    /// For the loose files in an agent's folder.
    pub fn has_no_switch(env: &Env, subject: Option<&Subject>) -> Self {
        let files = subject.into_iter().flat_map(|subject| {
            let unread = subject.unread_files.iter().map(|entry| &entry.path);
            subject.named_files.iter().chain(unread).map(|name| env.short(&subject.locate(name)))
        });
        Self::needs_removing("these files have no off switch", &some_of(&Vec::from_iter(files), 10))
    }

    pub fn name_is_taken(env: &Env, tree: &Tree, name: &Path) -> Self {
        let cause =
            format!("{} is in the way, and a rename never replaces a file", env.short(name));
        let remedy = format!("mv {} {}", word(name), word(&spare_name(tree, name)));
        Self { settles_it: false, ..Self::new(cause, remedy) }
    }

    /// `path` is in the project, and leads to `outside` through a link to a folder.
    pub fn links_out(tree: &Tree, project: &Path, path: &Path, outside: &Path) -> Self {
        let inside = path.ancestors().take_while(|step| *step != project);
        let leaves =
            |step: &&Path| tree.is_link(step) && !tree.destination(step).starts_with(project);
        let link = inside.filter(leaves).last().unwrap_or(path);
        let cause = format!(
            "the project only links to {}, which is outside it; remove the link, or use --host",
            path_text(outside)
        );
        Self::new(cause, format!("rm {}", word(link)))
    }

    /// For a file that cannot be seen, since its folder is closed or is a link to nothing.
    pub fn cannot_reach(env: &Env, tree: &Tree, file: &Path) -> Self {
        let (folder, name) = (word(parent(file)), env.short(parent(file)));
        if tree.exists(parent(file)) {
            return Self::new(format!("{name} is closed to you"), format!("chmod u+rwx {folder}"));
        }
        let target = tree.destination(parent(file));
        let (cause, remedy) = match submodule_holding(env, tree, &target) {
            Some(path) => (
                format!("into the submodule {}, which is not checked out", env.short(&path)),
                format!(
                    "git -C {} submodule update --init -- {}",
                    word(env.project()),
                    word(&path)
                ),
            ),
            None => (
                format!("to {}, which is not there; remove the link", env.short(&target)),
                format!("rm {folder}"),
            ),
        };
        Self { is_dead_link: true, ..Self::new(format!("{name} links {cause}"), remedy) }
    }
}

/// Only one that is not checked out.
fn submodule_holding(env: &Env, tree: &Tree, path: &Path) -> Option<PathBuf> {
    let mut folders = submodules_of(tree, env.project()).into_iter();
    folders.find(|folder| path.starts_with(folder) && !tree.exists(&folder.join(".git")))
}
