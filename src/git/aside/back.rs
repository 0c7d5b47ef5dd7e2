//! Brings back what was set aside, and takes our traces out of git.

use super::batch::{one_by_one, together};
use super::content::{self, Content};
use super::edits::Edits;
use super::in_git::InGit;
use super::target::{Target, Targets};
use super::{exclude, locked, skip_bits, sparse, worktree_lock};
use crate::files::paths::parent;
use crate::files::{Env, Tree, path_text};
use anyhow::{Context, Result};
use bstr::ByteSlice;
use std::collections::HashSet;
use std::path::PathBuf;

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

/// Takes files of one checkout, none inside another, each with its copy's name.
pub fn bring_back(
    env: &Env,
    moves: &[(PathBuf, PathBuf)],
    reach: Worktrees,
) -> Vec<Result<Returned>> {
    let targets = Targets::about_to_move(env, moves).into_iter();
    let known = targets.map(|target| target.ok().filter(|it| it.is_listed() || is_aside_in(it)));
    let known = Vec::from_iter(known);
    let mut returned =
        end_setting_aside(&Vec::from_iter(known.iter().flatten()), reach).into_iter();
    let rename_back = |(file, copy): &(PathBuf, PathBuf)| {
        if !Tree::disk().is_taken(file) {
            content::rename(copy, file)?;
        }
        Ok(Returned::AsGitHasIt)
    };
    // What git does not know of was only renamed.
    let results = known.iter().map(|target| target.as_ref().and_then(|_| returned.next()));
    results.zip(moves).map(|(result, names)| result.unwrap_or_else(|| rename_back(names))).collect()
}

fn end_setting_aside(targets: &[&Target], reach: Worktrees) -> Vec<Result<Returned>> {
    let Some(first) = targets.first() else { return Vec::new() };
    let mut returned = restore(targets);
    let others = if reach == Worktrees::All { first.worktrees() } else { Vec::new() };
    for other in others.iter().filter(|other| other.root != first.checkout.root) {
        let there = targets.iter().map(|target| target.in_worktree(other)).enumerate();
        let there =
            Vec::from_iter(there.filter(|(at, it)| returned[*at].is_ok() && is_aside_in(it)));
        let restored = restore(&Vec::from_iter(there.iter().map(|(_, target)| target)));
        for ((at, target), restored) in there.iter().zip(restored) {
            let still = || format!("it is still set aside in {}", path_text(&other.root));
            if let Err(error) = restored.with_context(still).and_then(|_| Edits::discard(target)) {
                returned[*at] = Err(error);
            }
        }
    }
    let mut all =
        Vec::from_iter(returned.into_iter().zip(targets).map(|(how, it)| Ok((how?, *it))));
    together(&mut all, |all| forget(&Vec::from_iter(all.iter().map(|(_, target)| *target))));
    all.into_iter().map(|one| Ok(one?.0)).collect()
}

fn is_aside_in(target: &Target) -> bool {
    Edits::are_saved(target) || sparse::has_a_pattern_for(&target.checkout, &target.names)
}

/// The last step. The shared lines stay while another worktree needs them.
pub fn forget(targets: &[&Target]) -> Result<()> {
    let Some(first) = targets.first() else { return Ok(()) };
    targets.iter().try_for_each(|target| Edits::discard(target))?;
    let worktrees = first.worktrees();
    worktrees
        .iter()
        .try_for_each(|it| worktree_lock::release_unless(it, || Edits::are_kept_in(it)))?;
    let is_needed =
        |target: &Target| worktrees.iter().any(|it| is_aside_in(&target.in_worktree(it)));
    let gone: HashSet<_> = targets.iter().filter(|it| !is_needed(it)).map(|it| &it.names).collect();
    let edit = |text: &[u8]| Ok(exclude::without(text, |names| gone.contains(names)));
    locked::rewrite(&first.checkout.exclude_file(), None, edit)
}

fn restore(targets: &[&Target]) -> Vec<Result<Returned>> {
    let mut all = Vec::from_iter(targets.iter().map(|it| Ok((InGit::read(it)?, Edits::load(it)?))));
    one_by_one(&mut all, |_, (git, edits)| match git.tracks_the_copy {
        // The repo has since put a file of its own in the place of our copy.
        true => write_what_is_missing(git, edits, |name| git.target.file(name)),
        false => update_the_copy(git.target, git, edits),
    });
    together(&mut all, |all| {
        let Target { env, checkout, .. } = all[0].0.target;
        let skipped =
            all.iter().map(|(git, edits)| (git.target.names.path.as_bytes(), &edits.skipped));
        let skipped = skipped.collect();
        skip_bits::set(checkout, |path| {
            let (skipped, name) = exclude::holder(&skipped, path)?;
            Some(skipped.contains(&path_text(name.to_path_lossy())))
        })?;
        sparse::take_in(env, checkout, all.iter().map(|(git, _)| &git.target.names))
    });
    all.into_iter().map(|one| one.and_then(|(git, edits)| put_back(&git, &edits))).collect()
}

fn put_back(git: &InGit, edits: &Edits) -> Result<Returned> {
    let (target, disk) = (git.target, Tree::disk());
    let (file, copy) = (target.file(""), target.copy(""));
    let has_a_copy = || !git.tracks_the_copy && disk.is_taken(&copy);
    match (disk.is_taken(&file), has_a_copy()) {
        (false, true) => content::rename(&copy, &file)?,
        (true, true) => join(target, git, edits)?,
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
