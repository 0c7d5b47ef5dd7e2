//! Applies changes so that a kill at any step leaves whole files, and a record that undo can use.

use super::{Outcome, name_all};
use crate::env::Env;
use crate::hosts::shared::settings::left_alone;
use crate::limits::{MARKDOWN_BYTES, SETTINGS_BYTES};
use crate::platform::{self, text_path};
use crate::tree::Tree;
use crate::trust::{Change, LoggedItem, Place, Record, Store};
use crate::{hosts, paths, write};
use anyhow::{Context, Result, ensure};
use std::path::Path;

/// Older actions stay in the log but lose what it takes to undo them.
const UNDOABLE_ACTIONS: usize = 100;
const UNDOABLE_CHANGES: usize = 50_000;

pub fn hash_of(file: &Path) -> Option<String> {
    Some(Tree::disk().hash(file, MARKDOWN_BYTES).ok()?.sha256)
}

/// Our store is written first, with the plan. Returns whether anything changed.
pub fn commit(
    store: &mut Store,
    at: jiff::Timestamp,
    action: &str,
    items: Vec<LoggedItem>,
    changes: Vec<Change>,
    outcome: &mut Outcome,
) -> Result<bool> {
    if changes.is_empty() {
        return Ok(false);
    }
    let (ours, theirs): (Vec<Change>, Vec<Change>) =
        changes.iter().cloned().partition(Change::is_ours);
    ours.iter().try_for_each(|change| apply(store, change))?;
    let unfinished = !theirs.is_empty();
    store.decisions.log.push(Record { at, action: action.into(), items, changes, unfinished });
    forget_old_changes(&mut store.decisions.log);
    store.save()?;
    if !unfinished {
        return Ok(true);
    }
    let mut applied = ours;
    for change in theirs {
        match apply(store, &change) {
            Ok(()) => applied.push(change),
            Err(error) => outcome.failures.push(format!("{error:#}")),
        }
    }
    let changed = !applied.is_empty();
    let record = store.decisions.log.pop().filter(|_| changed);
    store.decisions.log.extend(record.map(|record| Record {
        changes: applied,
        unfinished: false,
        ..record
    }));
    outcome.failures.extend(store.save().err().map(|error| format!("{error:#}")));
    Ok(changed)
}

fn forget_old_changes(log: &mut [Record]) {
    let mut kept = 0;
    for (age, record) in
        log.iter_mut().rev().filter(|record| !record.changes.is_empty()).enumerate()
    {
        kept += record.changes.len();
        if age >= UNDOABLE_ACTIONS || age > 0 && kept > UNDOABLE_CHANGES {
            record.changes.clear();
        }
    }
}

/// Reverses the last action, if everything it changed is still as it left it.
pub fn undo(env: &Env) -> Result<Outcome> {
    let mut store = Store::open(env)?;
    let log = &store.decisions.log;
    let index = log
        .iter()
        .rposition(|record| !record.changes.is_empty())
        .context("there is nothing to undo")?;
    let record = log[index].clone();
    let what = format!("{} {}", record.action, name_all(&record.items));
    let mut steps = Vec::new();
    for step in record.changes.iter().rev().map(Change::reversed) {
        match check(&store, &step) {
            Ok(()) => steps.push(step),
            // An action or an undo that was cut short has left some steps as they began.
            Err(_) if record.unfinished && check(&store, &step.reversed()).is_ok() => {}
            Err(error) => return Err(error.context(format!("cannot undo `{what}`"))),
        }
    }
    if !steps.iter().all(Change::is_ours) {
        store.decisions.log[index].unfinished = true;
        store.save()?;
    }
    steps.iter().try_for_each(|step| apply(&mut store, step))?;
    let log = &mut store.decisions.log;
    (log[index].changes, log[index].unfinished) = (Vec::new(), false);
    let action = format!("undo {}", record.action);
    log.push(Record {
        at: jiff::Timestamp::now(),
        action,
        changes: Vec::new(),
        unfinished: false,
        ..record
    });
    store.save()?;
    Ok(Outcome::of(format!("Undid `{what}`.")))
}

fn rewritten(
    host: &str,
    text: Option<&str>,
    edits: &[hosts::shared::settings::Edit],
) -> Result<String> {
    hosts::by_id(host).with_context(|| format!("no host is called {host}"))?.rewrite(text, edits)
}

/// Fails unless things are as the change expects to find them.
fn check(store: &Store, change: &Change) -> Result<()> {
    match change {
        Change::Approval { .. } => {}
        Change::Place { path, before, .. } => {
            let current = store.decisions.places.get(path).cloned().unwrap_or_default();
            ensure!(current == *before, "the decision on {path} has changed since");
        }
        Change::Rename { from, to, sha256 } => {
            ensure!(Tree::disk().is_taken(&text_path(from)), "{from} is no longer there");
            ensure!(
                !Tree::disk().is_taken(&text_path(to)),
                "{to} exists again, and a rename never replaces a file"
            );
            ensure!(hash_of(&text_path(from)) == *sha256, "{from} has changed since");
        }
        Change::Settings { host, file, edits } => {
            let path = text_path(file);
            let text = Tree::disk().read_text(&path, SETTINGS_BYTES);
            text.and_then(|text| rewritten(host, text.as_deref(), edits))
                .with_context(|| left_alone(&path))?;
        }
    }
    Ok(())
}

fn apply(store: &mut Store, change: &Change) -> Result<()> {
    let decisions = &mut store.decisions;
    match change {
        Change::Approval { name, digest, granted: true } => {
            _ = decisions.approved.entry(name.clone()).or_default().insert(digest.clone())
        }
        Change::Approval { name, digest, granted: false } => {
            if decisions
                .approved
                .get_mut(name)
                .is_some_and(|digests| digests.remove(digest) && digests.is_empty())
            {
                decisions.approved.remove(name);
            }
        }
        Change::Place { path, after, .. } if *after == Place::default() => {
            _ = decisions.places.remove(path)
        }
        Change::Place { path, after, .. } => {
            _ = decisions.places.insert(path.clone(), after.clone())
        }
        Change::Rename { from, to, .. } => {
            let source = text_path(from);
            let folder = paths::parent(&source);
            // The folder was real when this was planned; a link put there since could lead anywhere.
            ensure!(
                Tree::disk().real_or_same(folder) == folder,
                "the folder of {from} has become a link"
            );
            platform::rename_without_replacing(&source, &text_path(to))
                .with_context(|| format!("cannot rename {from}"))?;
        }
        Change::Settings { host, file, edits } => {
            let path = text_path(file);
            write::update(&path, SETTINGS_BYTES, |text| rewritten(host, text, edits))
                .with_context(|| left_alone(&path))?;
        }
    }
    Ok(())
}
