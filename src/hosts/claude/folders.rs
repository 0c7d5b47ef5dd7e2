//! The folders that Claude Code reads from.

use crate::files::{Env, platform};
use crate::hosts::{Scan, Source};
use std::path::{Path, PathBuf};

pub fn users(env: &Env) -> PathBuf {
    env.folder_from("CLAUDE_CONFIG_DIR", ".claude")
}

pub fn managed(env: &Env) -> Option<PathBuf> {
    let on_macos = "Library/Application Support/ClaudeCode";
    let folder = platform::pick("etc/claude-code", on_macos, "Program Files/ClaudeCode");
    Some(env.system.as_ref()?.join(folder))
}

/// From the working folder up to the repository's root. With no `.git`, up to the home folder or the top.
pub fn upwards<'a>(scan: &Scan<'a>) -> impl Iterator<Item = &'a Path> + use<'a> {
    let env = scan.env;
    let has_a_root = scan.tree.exists(&env.root.join(".git"));
    let is_within =
        move |folder: &&Path| *folder != env.home && (!has_a_root || folder.starts_with(&env.root));
    env.cwd.ancestors().take_while(is_within)
}

/// The main checkout, if this is a worktree that lacks the folder `relative` and so takes that one's.
pub fn lender_of(scan: &Scan, relative: &str) -> Option<PathBuf> {
    scan.main_checkout().filter(|_| !scan.tree.is_folder(&scan.env.root.join(relative)))
}

/// Each folder `relative` of the project that counts from the start, the strongest first.
pub fn in_the_project(scan: &Scan, relative: &str) -> Vec<Source> {
    let lender = lender_of(scan, relative);
    let owners: Vec<&Path> = upwards(scan).collect();
    Source::each_project(scan.env, owners.into_iter().chain(lender.as_deref()), relative)
}
