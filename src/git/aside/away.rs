//! Renames a tracked file or folder, and tells git not to miss it.

use super::back::{forget, update_the_copy};
use super::batch::{one_by_one, shared, together};
use super::content::{self, Content};
use super::edits::Edits;
use super::in_git::InGit;
use super::target::{Target, Targets};
use super::{exclude, locked, skip_bits, sparse};
use crate::files::walk::{Reached, Step, entries_below};
use crate::files::{Env, FOLDER_ENTRIES, FileType, Tree, file_names, path_text, text_path, write};
use crate::git::Git;
use anyhow::Result;
use std::path::{Path, PathBuf};

/// How well git was told.
pub enum Hidden {
    /// It stays away through a pull, a switch and a new worktree.
    BySparseCheckout,
    /// The user's own use of sparse checkouts or of that bit rules out our patterns.
    BySkipBit,
    /// With the cause.
    OnlyRenamed(anyhow::Error),
}

pub struct Away {
    pub hidden: Hidden,
    /// What is staged is the user's work and stays, so their next commit would include it.
    pub is_staged: bool,
}

#[derive(PartialEq)]
pub enum Work {
    None,
    Uncommitted,
    Conflict,
}

/// What a file or folder holds that no commit has. `Err` if git cannot tell.
pub fn work_in(targets: &Targets, file: &Path) -> Result<Work> {
    let target = targets.at(file, &file_names::with_name(file, file_names::with_suffix))?;
    let git = InGit::read(&target)?;
    if git.is_in_conflict {
        return Ok(Work::Conflict);
    }
    let edits = Edits::find(&git, |name| target.file(name))?;
    Ok(if git.entries.is_empty() || !edits.edited.is_empty() {
        Work::Uncommitted
    } else {
        Work::None
    })
}

/// Whether a file is renamed while git was not told, or not all of it, and now could be.
pub fn is_half_done(targets: &Targets, file: &Path, copy: &Path) -> bool {
    let Ok(target) = targets.at(file, copy) else { return false };
    let Ok(git) = InGit::read(&target) else { return false };
    let lacks_its_pattern = || {
        !sparse::leaves_out(&target.checkout, &target.names)
            && sparse::is_possible(target.env, &target.checkout)
    };
    git.ensure_it_can_come_back().is_ok()
        && (!target.is_listed() || !git.is_all_skipped() || lacks_its_pattern())
}

/// Takes files of one checkout, none inside another, each with its copy's name. A result is `Err`
/// only if the file could not even be renamed.
pub fn set_aside(env: &Env, moves: &[(PathBuf, PathBuf)]) -> Vec<Result<Away>> {
    let targets = Targets::about_to_move(env, moves);
    let mut told = Vec::from_iter(targets.iter().map(|target| InGit::read(shared(target)?)));
    let mut moved = Vec::from_iter(told.iter().map(|git| match git {
        Ok(git) if git.target.is_listed() => make_room(git.target, git),
        _ => Ok(()),
    }));
    one_by_one(&mut told, |at, git| shared(&moved[at]).and_then(|()| save_edits(git.target, git)));
    together(&mut told, list);
    one_by_one(&mut moved, |at, ()| {
        let (file, copy) = &moves[at];
        if Tree::disk().is_taken(file) { content::rename(file, copy) } else { Ok(()) }
    });
    one_by_one(&mut told, |at, _| shared(&moved[at]).copied());
    let mut is_left_out = false;
    together(&mut told, |all| hide(all).map(|by_patterns| is_left_out = by_patterns));
    let untold = targets.iter().zip(&told).filter(|(_, told)| told.is_err());
    let untold = untold.flat_map(|(target, _)| target).filter(|target| !target.is_listed());
    // The cause is told either way, and `undo` clears whatever stays.
    _ = forget(&Vec::from_iter(untold));
    let how = |told: Result<InGit>| Away {
        is_staged: told.as_ref().is_ok_and(|git| git.entries.keys().any(|it| git.is_staged(it))),
        hidden: match told {
            Ok(_) if is_left_out => Hidden::BySparseCheckout,
            Ok(_) => Hidden::BySkipBit,
            Err(cause) => Hidden::OnlyRenamed(cause),
        },
    };
    moved.into_iter().zip(told).map(|(moved, told)| moved.map(|()| how(told))).collect()
}

/// For a file that has come back beside its copy. It simply goes if git has all of it.
fn make_room(target: &Target, git: &InGit) -> Result<()> {
    let (disk, file, copy) = (Tree::disk(), target.file(""), target.copy(""));
    let earlier = Edits::load(target)?;
    if !disk.is_taken(&file) || !disk.is_taken(&copy) && earlier.edited.is_empty() {
        return Ok(());
    }
    let unedited = Edits::find(git, |name| target.file(name))?.unedited;
    if count_files(&file) == Some(unedited.len()) {
        unedited.keys().try_for_each(|name| content::remove(&target.file(name), &file))?;
    }
    if disk.is_taken(&file) && (disk.is_taken(&copy) || !are_on_disk(target, &earlier)) {
        update_the_copy(target, git, &earlier)?;
        if disk.is_taken(&copy) {
            content::rename(&copy, &write::spare_name(&disk, &copy))?;
        }
    }
    Ok(())
}

/// Whether the file itself or an earlier copy, such as `SKILL.md.disabled.1`, has these very edits.
fn are_on_disk(target: &Target, edits: &Edits) -> bool {
    let spares = (1..).map(|number| format!("{}.{number}", path_text(target.copy(""))));
    let spares = spares.take_while(|spare| Tree::disk().is_taken(&text_path(spare)));
    spares.chain([path_text(target.file(""))]).any(|holder| {
        let read = |name| Content::read(&text_path(&format!("{holder}{name}")));
        edits.edited.iter().all(|(name, edit)| read(name).is_ok_and(|there| there == *edit))
    })
}

fn count_files(path: &Path) -> Option<usize> {
    let disk = Tree::disk();
    if disk.is_link(path) || !disk.is_folder(path) {
        return Some(1);
    }
    let is_a_folder = |entry: &Reached| entry.file_type == FileType::Folder;
    let top = Reached::new(path.to_owned(), "", FileType::Folder);
    let walked = entries_below(&disk, top, FOLDER_ENTRIES, |entry| {
        if is_a_folder(entry) { Step::Enter } else { Step::Keep }
    });
    (!walked.is_past_the_limit).then(|| walked.found.iter().filter(|it| !is_a_folder(it)).count())
}

/// The user's edits are safe before the copy becomes a file that `git clean -X` deletes.
fn save_edits(target: &Target, git: &InGit) -> Result<()> {
    git.ensure_it_can_come_back()?;
    let is_renamed = !Tree::disk().is_taken(&target.file(""));
    if !is_renamed || !Edits::are_saved(target) {
        let locate = |name: &str| if is_renamed { target.copy(name) } else { target.file(name) };
        let mut edits = Edits::find(git, locate)?;
        if target.is_listed() {
            edits.skipped = Edits::load(target)?.skipped;
        }
        edits.save(target)?;
    }
    Ok(())
}

fn list(all: &[&InGit]) -> Result<()> {
    let new = all.iter().map(|git| git.target).filter(|target| !target.is_listed());
    let lines: String = new.map(|target| target.names.lines()).collect();
    locked::add_lines(&all[0].target.checkout.exclude_file(), &lines)
}

/// True if a sparse checkout leaves them out too.
fn hide(all: &[&InGit]) -> Result<bool> {
    let (Target { env, checkout, .. }, disk) = (all[0].target, Tree::disk());
    let names = all.iter().map(|git| &git.target.names);
    let paths = names.clone().map(|names| (names.path.as_bytes(), true)).collect();
    skip_bits::set(checkout, |path| Some(exclude::holder(&paths, path)?.0))?;
    // From here on git does not miss them, so a failure is no reason to take the rest back.
    if let Some(Git { ignore_rules, .. }) = Git::open(&disk, env, &checkout.root) {
        for git in all {
            let copy = git.target.copy("");
            if ignore_rules.ruling(&disk, &copy, disk.is_folder(&copy)) == Some(false) {
                _ = drop_a_copy_that_git_would_show(git.target, git);
            }
        }
    }
    Ok(sparse::is_possible(env, checkout) && sparse::leave_out(checkout, names).is_ok())
}

/// A rule such as `!.claude/**` outranks our line, and `git add -A` would commit the copy.
fn drop_a_copy_that_git_would_show(target: &Target, git: &InGit) -> Result<()> {
    let copy = target.copy("");
    let edits = Edits::load(target)?;
    for name in git.entries.keys() {
        if let Some(content) = Content::read(&target.copy(name))?
            && (edits.content(git, name)?.as_ref() == Some(&content) || git.has(name, &content)?)
        {
            content::remove(&target.copy(name), &copy)?;
        }
    }
    Ok(())
}

/// Git's version then stands for the copy, and so keeps up with every pull.
pub fn drop_an_unedited_copy(env: &Env, file: &Path, copy: &Path) -> Result<()> {
    let Some(target) = Targets::new(env).at(file, copy).ok().filter(Target::is_listed) else {
        return Ok(());
    };
    let (git, edits) = (InGit::read(&target)?, Edits::load(&target)?);
    if let Some(content) = Content::read(copy)?
        && git.is_all_skipped()
        && edits.unedited.get("") == Some(&content.fingerprint())
    {
        content::remove(copy, copy)?;
    }
    Ok(())
}
