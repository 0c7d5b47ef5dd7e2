//! Brings back what was set aside, and takes our traces out of git.

use super::checkout::clear_leftovers;
use super::content::{self, Content};
use super::edits::Edits;
use super::in_git::InGit;
use super::target::Target;
use super::{locked, skip_bits, sparse};
use crate::files::paths::parent;
use crate::files::{Env, Tree, path_text};
use anyhow::{Context, Result};
use bstr::ByteSlice;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, PartialEq)]
pub enum Worktrees {
    This,
    All,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Returned {
    AsGitHasIt,
    /// With the user's edit, which is not merged with what git has got since.
    Edited,
    /// Both it and the copy hold work, so the copy stays.
    BesideTheCopy,
    /// Git has deleted it since.
    Nothing,
}

pub fn bring_back(env: &Env, file: &Path, copy: &Path, reach: Worktrees) -> Result<Returned> {
    clear_leftovers(env, file);
    let target = Target::at(env, file, copy).ok();
    let Some(target) = target.filter(|it| it.is_listed() || is_aside_in(it)) else {
        // It was only renamed.
        if !Tree::disk().is_taken(file) {
            content::rename(copy, file)?;
        }
        return Ok(Returned::AsGitHasIt);
    };
    let returned = restore(&target)?;
    for other in target.in_each_worktree() {
        if reach == Worktrees::All
            && other.checkout.root != target.checkout.root
            && is_aside_in(&other)
        {
            let root = path_text(&other.checkout.root);
            restore(&other).with_context(|| format!("it is still set aside in {root}"))?;
            Edits::discard(&other)?;
        }
    }
    forget(&target)?;
    Ok(returned)
}

fn is_aside_in(target: &Target) -> bool {
    Edits::are_saved(target) || sparse::has_a_pattern_for(&target.checkout, &target.names)
}

/// The last step. The shared lines stay while another worktree needs them.
pub fn forget(target: &Target) -> Result<()> {
    Edits::discard(target)?;
    if target.in_each_worktree().iter().any(is_aside_in) {
        return Ok(());
    }
    locked::remove_lines(&target.checkout.exclude_file(), &target.names.lines())
}

fn restore(target: &Target) -> Result<Returned> {
    let (git, edits, disk) = (InGit::read(target)?, Edits::load(target)?, Tree::disk());
    let (file, copy) = (target.file(""), target.copy(""));
    if git.tracks_the_copy {
        // The repo has since put a file of its own in the place of our copy.
        write_what_is_missing(&git, &edits, |name| target.file(name))?;
    } else {
        update_the_copy(target, &git, &edits)?;
    }
    skip_bits::set(&target.checkout, |path| {
        let name = path_text(target.names.rest_of(path)?.to_path_lossy());
        Some(edits.skipped.contains(&name))
    })?;
    sparse::take_in(target.env, &target.checkout, &target.names)?;
    let has_a_copy = || !git.tracks_the_copy && disk.is_taken(&copy);
    match (disk.is_taken(&file), has_a_copy()) {
        (false, true) => content::rename(&copy, &file)?,
        (true, true) => join(target, &git, &edits)?,
        (_, false) => {}
    }
    let is_edited = |name: &String| {
        let content = Content::read(&target.file(name)).ok().flatten();
        content.map_or(!edits.skipped.contains(name), |it| !git.has(name, &it).unwrap_or(false))
    };
    Ok(match (disk.is_taken(&file), has_a_copy()) {
        (false, _) => Returned::Nothing,
        (true, true) => Returned::BesideTheCopy,
        _ if git.entries.keys().any(is_edited) => Returned::Edited,
        _ => Returned::AsGitHasIt,
    })
}

/// Gives the copy git's version of each file that the user did not edit, and any edit that it lost.
pub fn update_the_copy(target: &Target, git: &InGit, edits: &Edits) -> Result<()> {
    let top = target.copy("");
    for (name, fingerprint) in &edits.unedited {
        if let Some(content) = Content::read(&target.copy(name))?
            && content.fingerprint() == *fingerprint
            && !git.has(name, &content)?
        {
            content::remove(&target.copy(name), &top)?;
        }
    }
    write_what_is_missing(git, edits, |name| target.copy(name))
}

fn write_what_is_missing(
    git: &InGit,
    edits: &Edits,
    locate: impl Fn(&str) -> PathBuf,
) -> Result<()> {
    for name in edits.names(git) {
        if !Tree::disk().is_taken(&locate(name))
            && let Some(content) = edits.content(git, name)?
        {
            content.create(&locate(name), parent(&locate("")))?;
        }
    }
    Ok(())
}

/// For an item that is back already. Of two versions of a file, one goes only if git has it.
fn join(target: &Target, git: &InGit, edits: &Edits) -> Result<()> {
    let top = target.copy("");
    for name in edits.names(git) {
        let (file, copy) = (target.file(name), target.copy(name));
        let Some(ours) = Content::read(&copy)? else { continue };
        match Content::read(&file)? {
            Some(there) if there == ours || git.has(name, &ours)? => content::remove(&copy, &top)?,
            Some(there) if !git.has_committed(name, &there)? => {}
            there => {
                if there.is_some() {
                    std::fs::remove_file(&file)?;
                }
                content::rename(&copy, &file)?;
                content::remove_empty_folders(&copy, &top);
            }
        }
    }
    Ok(())
}
