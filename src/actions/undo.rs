//! Takes back the last action, or passes over one that no longer applies.

use super::journal::{apply_batch, hash_of};
use super::{Outcome, batches, name_action, recovery};
use crate::files::{Env, SETTINGS_BYTES, Tree, path_text, text_path};
use crate::git::aside::Targets;
use crate::store::{Change, Record, Store, keys};
use crate::syntax::settings::left_alone;
use anyhow::{Context, Result, ensure};
use derive_more::Display;
use std::collections::HashSet;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Undo {
    /// Look only at what was done in the open project.
    pub in_this_project: bool,
    /// Let the action stand, so that the next undo reaches the one before it.
    pub skip: bool,
}

/// The context of an error that skipping gets past.
#[derive(Debug, Display)]
#[display("cannot undo {_0}")]
pub struct NoLongerApplies(String);

pub fn undo(env: &Env, how: Undo) -> Result<Outcome> {
    let mut store = Store::open(env)?;
    let leftovers = recovery::clear_up(env, &store);
    let is_wanted = |record: &Record| {
        !record.changes.is_empty() && (!how.in_this_project || belongs_here(env, record))
    };
    let index = store.decisions.log.iter().rposition(is_wanted);
    let scope = if how.in_this_project { " in this project" } else { "" };
    let index = index.with_context(|| format!("there is nothing to undo{scope}"))?;
    let what = describe(env, &store.decisions.log[index]);
    let mut outcome = if how.skip {
        store.decisions.log[index].give_up_undo();
        Outcome::of(format!("Passed over {what}, which stands. The next undo goes further back."))
    } else {
        take_back(env, &mut store, index, &what)?
    };
    store.save()?;
    outcome.notes.extend(leftovers);
    Ok(outcome)
}

fn take_back(env: &Env, store: &mut Store, index: usize, what: &str) -> Result<Outcome> {
    let record = store.decisions.log[index].clone();
    let mut steps =
        steps_back(store, &Targets::new(env), &record).context(NoLongerApplies(what.into()))?;
    let mut outcome = Outcome::of(format!("Undid {what}."));
    if hand_on_approvals(&mut store.decisions.log[index + 1..], &mut steps) {
        let note = "The content stays approved, as you approved it elsewhere since.";
        outcome.notes.push(note.into());
    }
    if !steps.iter().all(Change::is_ours) {
        store.decisions.log[index].unfinished = true;
        store.save()?;
    }
    for batch in batches::of(&steps) {
        Result::<()>::from_iter(apply_batch(env, store, &batch, &mut outcome.notes))
            .with_context(|| format!("{what} is not undone yet; undo again"))?;
    }
    let log = &mut store.decisions.log;
    (log[index].changes, log[index].unfinished) = (Vec::new(), false);
    log.push(Record::new(&format!("undo {}", record.action), record.items, record.project));
    Ok(outcome)
}

fn belongs_here(env: &Env, record: &Record) -> bool {
    let mut places = record.items.iter().filter_map(|item| item.path.as_deref());
    match &record.project {
        Some(project) => *project == path_text(env.project()),
        None => places.any(|place| keys::path_in_place_key(place).starts_with(env.project())),
    }
}

fn describe(env: &Env, record: &Record) -> String {
    let first_place = record.items.iter().find_map(|item| item.path.as_deref());
    let place = match (&record.project, first_place) {
        (Some(project), _) => format!(" in {}", env.tilde(&text_path(project))),
        (None, Some(place)) => format!(" at {}", env.tilde(&keys::path_in_place_key(place))),
        (None, None) => String::new(),
    };
    format!("`{}`{place}", name_action(record))
}

/// Fails unless everything that the action changed is still as it left it, or is back already.
fn steps_back(store: &Store, git: &Targets, record: &Record) -> Result<Vec<Change>> {
    let (mut steps, mut freed_names) = (Vec::new(), HashSet::new());
    for step in record.changes.iter().rev().map(Change::reversed) {
        if let Err(error) = check(store, git, &step, &freed_names) {
            let is_back_already = match &step {
                // Git restores a file that we renamed, and our copy then stays where it is.
                Change::Rename { to, sha256: Some(hash), .. } => {
                    hash_of(&text_path(to)).as_ref() == Some(hash)
                }
                // An action or an undo that was cut short has left some steps as they began.
                _ => record.unfinished && check(store, git, &step.reversed(), &freed_names).is_ok(),
            };
            if is_back_already {
                continue;
            }
            return Err(error);
        }
        if let Change::Rename { from, .. } | Change::Aside { copy: from, away: false, .. } = &step {
            freed_names.insert(from.clone());
        }
        steps.push(step);
    }
    Ok(steps)
}

/// `freed_names` are those that earlier steps will have renamed away.
fn check(
    store: &Store,
    git: &Targets,
    change: &Change,
    freed_names: &HashSet<String>,
) -> Result<()> {
    let disk = Tree::disk();
    match change {
        Change::Approval { .. } | Change::Carry { .. } | Change::DropCopy { .. } => {}
        Change::Place { path, before, .. } => {
            ensure!(
                store.decisions.place(path) == **before,
                "the decision on {path} has changed since"
            );
        }
        Change::Follow { repository, before, .. } => {
            let is_as_left = store.decisions.followed.get(repository) == before.as_ref();
            ensure!(is_as_left, "what you follow in {repository} has changed since");
        }
        Change::Rename { from, to, sha256 } => {
            ensure!(disk.is_taken(&text_path(from)), "{from} is no longer there");
            let is_free = freed_names.contains(to) || !disk.is_taken(&text_path(to));
            ensure!(is_free, "{to} exists again, and a rename never replaces a file");
            ensure!(hash_of(&text_path(from)) == *sha256, "{from} has changed since");
        }
        Change::Aside { file, copy, away, .. } => {
            let [is_there, has_a_copy] = [file, copy].map(|it| disk.is_taken(&text_path(it)));
            // What git was told of can come from git, and makes room for itself.
            if git.listed_names(&text_path(file)).is_none() {
                ensure!(is_there || has_a_copy, "{file} is no longer there");
                ensure!(
                    !(*away && is_there && has_a_copy),
                    "{copy} exists again, and a rename never replaces a file"
                );
            }
        }
        Change::Settings { host, file, edits } => {
            let path = text_path(file);
            let text = disk.read_text(&path, SETTINGS_BYTES);
            text.and_then(|text| crate::hosts::rewrite_settings(host, text.as_deref(), edits))
                .with_context(|| left_alone(&path))?;
        }
    }
    Ok(())
}

/// A later action in another project may have approved the same content, and relied on ours to
/// have stored that. The approval becomes its own, so that no decision is lost.
fn hand_on_approvals(later: &mut [Record], steps: &mut Vec<Change>) -> bool {
    let before = steps.len();
    steps.retain(|step| {
        let Change::Approval { digest, granted: false, .. } = step else { return true };
        let approves_it = |change: &Change| change.approved_digest() == Some(digest);
        let heir = later.iter_mut().find(|record| record.changes.iter().any(approves_it));
        let Some(heir) = heir else { return true };
        heir.changes.insert(0, step.reversed());
        false
    });
    steps.len() < before
}
