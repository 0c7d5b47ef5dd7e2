//! Disabling and enabling what git tracks, and what the user is told of it.

use super::plan::Plan;
use crate::files::{Env, Tree, file_names, path_text, text_path};
use crate::git::aside::{self, Away, Hidden, Returned, Worktrees};
use crate::hosts::Verdict;
use crate::model::Kind;
use crate::resolver::{Found, distinct};
use crate::store::Change;
use anyhow::Result;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

const HOW_TO_UNDO: &str = "`skillvet undo`, or enabling it, takes that back.";

/// The files and folders that disabling an item renames, as they are named now.
fn paths_of(found: &Found) -> BTreeSet<&Path> {
    fn of_one<'a>(found: &Found, verdict: &'a Verdict) -> &'a [PathBuf] {
        match &verdict.source.plugin {
            Some(plugin) if found.kind() == Kind::Plugin => &plugin.to_rename,
            _ => std::slice::from_ref(&verdict.entry),
        }
    }
    found.verdicts.iter().flat_map(|verdict| of_one(found, verdict)).map(|path| &**path).collect()
}

impl Plan<'_> {
    /// Only in the open project, since only there is a lost copy looked for.
    pub(super) fn is_tracked(&self, path: &Path) -> bool {
        self.scan.checkouts.tracks(self.scan.env.project(), path) == Some(true)
    }

    pub(super) fn set_aside(&mut self, file: &Path, copy: &Path) {
        let everywhere = self.git.listed_names(file).is_none();
        self.add(Change::Aside {
            file: path_text(file),
            copy: path_text(copy),
            away: true,
            everywhere,
        });
    }

    /// False if `path` is no name of something that is set aside.
    pub(super) fn bring_back(&mut self, path: &Path) -> bool {
        let Some((file, copy)) = self.git.listed_names(path) else { return false };
        let copy = path_text(copy);
        self.add(Change::Aside { file: path_text(&file), copy, away: false, everywhere: true });
        true
    }

    /// Tells git of a rename that an earlier release, a kill or a busy index left untold.
    pub(super) fn finish_setting_aside(&mut self, found: &Found) {
        for copy in paths_of(found) {
            let file = file_names::with_name(copy, file_names::enabled);
            if self.is_tracked(&file)
                && !Tree::disk().is_taken(&file)
                && aside::is_half_done(&self.git, &file, copy)
            {
                self.set_aside(&file, copy);
            }
        }
    }

    /// An item that came back by itself still has its copy, and its lines in git's files.
    pub(super) fn finish_bringing_back(&mut self, found: &Found) {
        paths_of(found).into_iter().for_each(|path| _ = self.bring_back(path));
    }
}

/// Applies a batch of [`Change::Aside`], and gives a result for each.
pub fn move_together(env: &Env, batch: &[&Change], notes: &mut Vec<String>) -> Vec<Result<()>> {
    let names = |change: &&Change| match change {
        Change::Aside { file, copy, .. } => Some((text_path(file), text_path(copy))),
        _ => None,
    };
    let moves = Vec::from_iter(batch.iter().filter_map(names));
    let said: Vec<Result<Vec<String>>> = match batch.first() {
        Some(Change::Aside { away: false, everywhere, .. }) => {
            let reach = if *everywhere { Worktrees::All } else { Worktrees::This };
            let results = aside::bring_back(env, &moves, reach).into_iter().zip(&moves);
            results.map(|(how, (file, copy))| Ok(how_it_returned(env, file, copy, how?))).collect()
        }
        _ => {
            let results = aside::set_aside(env, &moves).into_iter().zip(&moves);
            results.map(|(how, (file, _))| Ok(how_it_is_hidden(env, file, how?))).collect()
        }
    };
    let results = said.into_iter().map(|note| note.map(|note| notes.extend(note))).collect();
    *notes = distinct(notes.drain(..));
    results
}

fn how_it_is_hidden(env: &Env, file: &Path, Away { hidden, is_staged }: Away) -> Vec<String> {
    let how = match hidden {
        Hidden::BySparseCheckout => format!(
            "To keep git status clean, this clone is now a sparse checkout without it; {HOW_TO_UNDO}"
        ),
        Hidden::BySkipBit => format!(
            "To keep git status clean, it is marked skip-worktree; a pull or switch can bring it back, as no sparse-checkout pattern could be added. {HOW_TO_UNDO}"
        ),
        Hidden::OnlyRenamed(cause) => {
            format!("{} is only renamed, so git sees it as deleted: {cause:#}.", env.short(file))
        }
    };
    let staged = || {
        format!("Your change to {} stays staged, so a commit would include it.", env.short(file))
    };
    is_staged.then(staged).into_iter().chain([how]).collect()
}

/// Whether a sentence from [`move_together`] only says that all went well.
pub fn is_routine(note: &str) -> bool {
    note.ends_with(HOW_TO_UNDO)
}

fn how_it_returned(env: &Env, file: &Path, copy: &Path, returned: Returned) -> Vec<String> {
    let (name, copy_name) = (env.short(file), env.short(copy));
    vec![match returned {
        Returned::AsGitHasIt => return Vec::new(),
        Returned::Edited => format!(
            "{name} is back with your edits; `git diff` shows how it differs from what git has now."
        ),
        Returned::BesideTheCopy => {
            format!("{name} was there already, so your earlier copy stays as {copy_name}.")
        }
        Returned::Nothing => format!("Git no longer has {name}, so nothing came back."),
    }]
}
