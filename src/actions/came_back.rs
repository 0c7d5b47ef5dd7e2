//! Takes a rejected item away again once it has come back, say with a pull or a plugin's update.

use super::plan::Plan;
use super::{Outcome, Target, journal, logged, name_all, recovery, tracked};
use crate::files::{Env, file_names, path_text, text_path};
use crate::git::aside::{Targets, Work, work_in};
use crate::resolver::{Ignored, ItemId, Options, discover};
use crate::store::{Change, Record, Store};
use anyhow::Result;

/// An item that cannot be taken away is left for the gate to stop at. No notes means no change.
pub fn set_aside_again(env: &Env, options: &Options, ids: &[ItemId]) -> Result<Outcome> {
    let mut store = Store::open(env)?;
    let discovery = discover(env, &Options { host: None, ..options.with(Ignored::Skip) });
    let (tree, mut plan) = (discovery.tree(), Plan::new(env, &store.decisions));
    let found = discovery.found.iter().filter(|found| ids.contains(&found.id));
    let mut targets = Vec::from_iter(found.map(|it| Target::of(&discovery.read_item(&tree, it))));
    targets.retain(|target| {
        let mut trial = Plan::new(env, &store.decisions);
        target.item.has_come_back()
            && trial.disable(target, None).is_ok()
            && !trial.changes.is_empty()
            && !trial.changes.iter().any(|change| takes_work_away(env, target, change))
            && plan.disable(target, None).is_ok()
    });
    for target in targets.iter().filter(|it| it.found().refusals.is_handed_over) {
        plan.drop_the_copy(target.found());
    }
    let (changes, items, mut outcome) = (plan.changes, logged(&targets), Outcome::default());
    if changes.is_empty() {
        return Ok(outcome);
    }
    let (what, recovered) = (name_all(&items), recovery::after_a_kill(env, &store));
    let record = Record::new("set aside", items, Some(path_text(env.project())));
    let applied = journal::commit(env, &mut store, Record { changes, ..record }, &mut outcome)?;
    outcome.notes.retain(|note| !tracked::is_routine(note));
    if !applied.is_empty() {
        outcome
            .notes
            .insert(0, format!("Set aside again: {what}, which you rejected and which came back."));
        outcome.notes.extend(recovered);
    }
    Ok(outcome)
}

/// Whether a change would move a conflict, or work that the user has not rejected.
fn takes_work_away(env: &Env, target: &Target, change: &Change) -> bool {
    let (Change::Aside { file, .. } | Change::Rename { from: file, .. }) = change else {
        return false;
    };
    let (file, rejected) = (text_path(file), &target.item.decided.rejected_digests);
    let is_the_item = file.starts_with(env.project())
        && file_names::with_name(&file, file_names::enabled) == file
        && target.found().installed_in().is_none();
    match is_the_item.then(|| work_in(&Targets::new(env), &file)) {
        Some(Ok(Work::Conflict)) => true,
        Some(Ok(Work::Uncommitted)) => {
            target.digest.as_ref().is_none_or(|it| !rejected.contains(it))
        }
        _ => false,
    }
}
