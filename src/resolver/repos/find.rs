//! Which repositories there are: those below a folder, or those that the user has decided in.

use crate::files::walk::{Gathered, Limit, walk};
use crate::files::{Env, FileType, Tree, text_path, tree};
use crate::store::keys::path_in_place_key;
use crate::store::{Decisions, Record};
use anyhow::{Result, ensure};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

const MOST_FOLDERS: usize = 500_000;

/// Also each folder that cannot be listed, since it may be one. Links are not followed.
pub fn below(folder: &Path) -> Result<BTreeSet<PathBuf>> {
    let disk = Tree::for_one_check();
    let visit = |folder: PathBuf, next: &mut Gathered<PathBuf, PathBuf>| {
        let entries = match disk.list(&folder, |name| name == ".git" || name == "CACHEDIR.TAG") {
            Ok(entries) => entries,
            Err(error) => return next.found.extend((!tree::is_absent(&error)).then_some(folder)),
        };
        let has = |wanted: &str| entries.iter().any(|(name, _)| name == wanted);
        // Caches and dependencies are large, and what they hold is not the user's work.
        let is_a_cache = has("CACHEDIR.TAG") && !has(".git");
        let folders = entries.iter().filter(|(name, file_type)| {
            *file_type == FileType::Folder
                && !is_a_cache
                && name != ".git"
                && name != "node_modules"
        });
        next.folders.extend(folders.map(|(name, _)| folder.join(name)));
        next.found.extend(has(".git").then_some(folder));
    };
    let walked = walk(folder.to_owned(), Limit::Folders(MOST_FOLDERS), visit, |next| next);
    ensure!(
        !walked.is_past_the_limit,
        "it is past the limit of 500,000 folders; name a smaller one"
    );
    Ok(walked.found.into_iter().collect())
}

/// Also those that are gone.
pub fn decided_in(env: &Env, decisions: &Decisions<Vec<Record>>) -> BTreeSet<PathBuf> {
    let disk = Tree::disk();
    let is_a_repo = |folder: &Path| disk.exists(&folder.join(".git"));
    let logged = BTreeSet::from_iter(decisions.log.iter().flat_map(|record| &record.project));
    let logged =
        logged.into_iter().chain(decisions.followed.keys()).map(|project| text_path(project));
    let mut repos =
        BTreeSet::from_iter(logged.filter(|it| is_a_repo(it) || disk.list(it, |_| false).is_err()));
    // Early records name no project.
    let early = decisions.log.iter().filter(|record| record.project.is_none());
    for key in early.flat_map(|record| &record.items).flat_map(|item| &item.path) {
        let place = path_in_place_key(key);
        let mut above =
            place.ancestors().take_while(|it| it.is_absolute() && !env.home.starts_with(it));
        repos.extend(above.find(|folder| is_a_repo(folder)).map(Path::to_owned));
    }
    repos
}
