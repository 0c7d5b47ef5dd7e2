//! What keeps a file from being renamed, and the command that clears it.

use crate::files::paths::parent;
use crate::files::{Env, SETTINGS_BYTES, Tree, path_text, text_path};
use crate::text::shell_word;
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

/// The first of `name.1`, `name.2` and so on that is free. No host loads such a name.
pub fn spare_name(tree: &Tree, path: &Path) -> PathBuf {
    let mut names = (1..).map(|number| text_path(&format!("{}.{number}", path_text(path))));
    names.find(|name| !tree.is_taken(name)).unwrap_or_default()
}

impl Obstacle {
    fn new(cause: String, remedy: String) -> Self {
        Self { cause, remedy, settles_it: true, is_dead_link: false }
    }

    pub fn needs_removing(cause: &str, files: &str) -> Self {
        Self::new(
            format!("{cause}; remove {files}"),
            format!("remove {files}, or approve it after all"),
        )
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
        let (folder, name) = (parent(file), env.short(parent(file)));
        if tree.exists(folder) {
            return Self::new(
                format!("{name} is closed to you"),
                format!("chmod u+rwx {}", word(folder)),
            );
        }
        let target = tree.destination(folder);
        let dead_link = match submodule_holding(env, tree, &target) {
            Some(submodule) => Self::new(
                format!(
                    "{name} links into the submodule {}, which is not checked out",
                    env.short(&submodule)
                ),
                format!(
                    "git -C {} submodule update --init -- {}",
                    word(env.project()),
                    word(&submodule)
                ),
            ),
            None => Self::new(
                format!(
                    "{name} links to {}, which is not there; remove the link",
                    env.short(&target)
                ),
                format!("rm {}", word(folder)),
            ),
        };
        Self { is_dead_link: true, ..dead_link }
    }
}

/// Only one that is not checked out.
fn submodule_holding(env: &Env, tree: &Tree, path: &Path) -> Option<PathBuf> {
    let listed = tree.read_text(&env.project().join(".gitmodules"), SETTINGS_BYTES).ok()??;
    let settings = listed.lines().filter_map(|line| line.split_once('='));
    let paths = settings.filter(|(key, _)| key.trim() == "path");
    let mut folders = paths.map(|(_, folder)| env.project().join(folder.trim().trim_matches('"')));
    folders.find(|folder| path.starts_with(folder) && !tree.exists(&folder.join(".git")))
}
