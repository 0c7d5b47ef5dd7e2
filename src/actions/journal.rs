//! Applies changes so that a kill at any step leaves whole files, and a record that undo can use.

use super::{Outcome, batches, carry, tracked};
use crate::files::{Env, MARKDOWN_BYTES, SETTINGS_BYTES, Tree, paths, platform, text_path, write};
use crate::git::aside;
use crate::hosts;
use crate::store::{Change, Decisions, Place, Record, Store};
use crate::syntax::settings::left_alone;
use anyhow::{Context, Result, ensure};
use std::path::Path;

/// Older actions stay in the log but lose what it takes to undo them.
const UNDOABLE_ACTIONS: usize = 100;
const UNDOABLE_CHANGES: usize = 50_000;

pub fn hash_of(file: &Path) -> Option<String> {
    Some(Tree::disk().hash(file, MARKDOWN_BYTES).ok()?.sha256)
}

/// Our store is written first, with the plan. Returns the changes that were really made.
pub fn commit(
    env: &Env,
    store: &mut Store,
    record: Record,
    outcome: &mut Outcome,
) -> Result<Vec<Change>> {
    if record.changes.is_empty() {
        return Ok(Vec::new());
    }
    let (ours, theirs): (Vec<Change>, Vec<Change>) =
        record.changes.iter().cloned().partition(Change::is_ours);
    // An approval that a host's ledger missed would be half of one, so it is taken back whole.
    // So is the end of a rejection whose one file could not be brought back.
    let undone = match (&*record.action, theirs.len()) {
        ("approve", 1..) => Some("nothing was approved"),
        ("enable", 1) if !ours.is_empty() => Some("it stays rejected"),
        _ => None,
    };
    let mut earlier_store = undone.map(|_| store.stage()).transpose()?;
    for change in &ours {
        apply(env, store, change, &mut outcome.notes)?;
    }
    store.decisions.log.push(Record { unfinished: !theirs.is_empty(), ..record });
    forget_old_changes(&mut store.decisions.log);
    store.save()?;
    let mut applied = ours;
    if theirs.is_empty() {
        return Ok(applied);
    }
    for batch in batches::of(&theirs) {
        for (change, result) in
            batch.iter().zip(apply_batch(env, store, &batch, &mut outcome.notes))
        {
            let Err(error) = result else {
                applied.push(Change::clone(change));
                continue;
            };
            if earlier_store.take().is_some_and(|earlier| store.put_in_place(earlier).is_ok()) {
                return Err(error.context(undone.unwrap_or_default()));
            }
            outcome.failures.push(format!("{error:#}"));
        }
    }
    drop(earlier_store);
    if let Some(record) = store.decisions.log.pop()
        && !applied.is_empty()
    {
        store.decisions.log.push(Record { changes: applied.clone(), unfinished: false, ..record });
    }
    // The changes stand either way, and undo copes with a record that is left unfinished.
    if let Err(error) = store.save() {
        outcome.notes.push(format!("The log could not be completed: {error:#}."));
    }
    Ok(applied)
}

fn forget_old_changes(log: &mut [Record]) {
    let mut kept = 0;
    let undoable = log.iter_mut().rev().filter(|record| !record.changes.is_empty());
    for (age, record) in undoable.enumerate() {
        kept += record.changes.len();
        if age >= UNDOABLE_ACTIONS || age > 0 && kept > UNDOABLE_CHANGES {
            record.give_up_undo();
        }
    }
}

/// Gives a result for each change of one of [`batches::of`].
pub fn apply_batch(
    env: &Env,
    store: &mut Store,
    batch: &[&Change],
    notes: &mut Vec<String>,
) -> Vec<Result<()>> {
    match batch {
        [change] => vec![apply(env, store, change, notes)],
        _ => tracked::move_together(env, batch, notes),
    }
}

fn apply(env: &Env, store: &mut Store, change: &Change, notes: &mut Vec<String>) -> Result<()> {
    let Decisions { approved, places, followed, .. } = &mut store.decisions;
    match change {
        Change::Approval { name, digest, granted } => {
            let digests = approved.entry(name.clone()).or_default();
            _ = if *granted { digests.insert(digest.clone()) } else { digests.remove(digest) };
            if digests.is_empty() {
                approved.remove(name);
            }
        }
        Change::Place { path, after, .. } if **after == Place::default() => _ = places.remove(path),
        Change::Place { path, after, .. } => _ = places.insert(path.clone(), *after.clone()),
        Change::Follow { repository, after: None, .. } => _ = followed.remove(repository),
        Change::Follow { repository, after: Some(branch), .. } => {
            _ = followed.insert(repository.clone(), branch.clone())
        }
        Change::Rename { from, to, .. } => {
            let source = text_path(from);
            let folder = paths::parent(&source);
            // The folder was real when this was planned; a link put there since could lead anywhere.
            let is_real = Tree::disk().real_or_same(folder) == folder;
            ensure!(is_real, "the folder of {from} has become a link");
            platform::rename_without_replacing(&source, &text_path(to))
                .with_context(|| format!("cannot rename {from}"))?;
        }
        Change::Aside { .. } => tracked::move_together(env, &[change], notes).remove(0)?,
        Change::Carry { carried, adds: true, .. } => carry::add(env, carried)?,
        Change::Carry { carried, is_alone, .. } => carry::remove(env, carried, *is_alone)?,
        Change::DropCopy { file, copy } => {
            aside::drop_an_unedited_copy(env, &text_path(file), &text_path(copy))?
        }
        Change::Settings { host, file, edits } => {
            let path = text_path(file);
            write::update(&path, SETTINGS_BYTES, |text| hosts::rewrite_settings(host, text, edits))
                .with_context(|| left_alone(&path))?;
        }
    }
    Ok(())
}
