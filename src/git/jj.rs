//! A jj workspace without a `.git` has no `HEAD` and no index, so git cannot say where it stands.

use super::path_in;
use crate::files::{Env, Tree, path_text};
use crate::text::shell_word;
use anyhow::{Result, bail};
use std::path::Path;

/// Such a workspace may lie inside another checkout, which must not be compared in its place.
pub fn ensure_git_knows_the_workspace(env: &Env) -> Result<()> {
    let disk = Tree::disk();
    let mut without_git = env.cwd.ancestors().take_while(|at| !disk.exists(&at.join(".git")));
    let Some(workspace) = without_git.find(|at| disk.exists(&at.join(".jj/repo"))) else {
        return Ok(());
    };
    let cause = format!("{} is a jj workspace that has no .git", path_text(workspace));
    let word = |path: &Path| shell_word(&path_text(path));
    let colocate = |path: &Path| format!("`jj -R {} git colocation enable`", word(path));
    // In all workspaces but the first, `repo` is a file that names the first one's.
    let shared = path_in(&disk, &workspace.join(".jj/repo"), "");
    let Some(first) = shared.as_deref().and_then(|repo| repo.ancestors().nth(2)) else {
        bail!("{cause}; run {}", colocate(workspace));
    };
    let has_git = disk.exists(&first.join(".git"));
    let before = if has_git { String::new() } else { format!("{}, then ", colocate(first)) };
    bail!(
        "{cause}; run {before}`skillvet -C {} check --base REF --head \"$(jj log -r @ --no-graph -T commit_id)\"`",
        word(first)
    )
}
