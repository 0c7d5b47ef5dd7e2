//! Writes that are no decision: the project's lock, and pruning the store.

use super::{Outcome, recovery};
use crate::files::{Env, Tree, path_text, platform, write};
use crate::git::Side;
use crate::resolver::incomplete::gap_in_project;
use crate::resolver::lock::lock_file;
use crate::resolver::snapshot::compare;
use crate::resolver::{Lock, Snapshot};
use crate::store::{Change, Store, copies, handed_over_folder};
use crate::text::{byte_size, count, json, some_of};
use anyhow::{Context, Result, bail};

pub fn write_lock(env: &Env, side: &Side) -> Result<Outcome> {
    let leftovers = recovery::clear_leftovers(env, &[env.project().to_owned()]);
    let earlier = Lock::read(&Tree::disk(), env)?.map(|lock| lock.snapshot());
    let (discovery, now) = Snapshot::of(side, env)?;
    let (is_new, before, gaps) = (earlier.is_none(), earlier.unwrap_or_default(), side.gaps(env));
    if let Some(gap) = gap_in_project(&gaps, &discovery, &compare(&before, &now)) {
        bail!("cannot lock: {}; first run: {}", gap.describe(env), gap.remedy());
    }
    if let Some(problem) = discovery.problems.first() {
        bail!("cannot lock: {}: {}", env.short(&problem.path), problem.message);
    }
    let lock = Lock::of(now)?;
    let (file, mut text) = (lock_file(env), Vec::new());
    json::write(&mut text, &lock)?;
    let write = || {
        let staged = write::stage_replacement(&file, &text)?;
        if is_new {
            platform::make_world_readable(staged.as_file())?;
        }
        write::commit(staged, &file)
    };
    write().with_context(|| format!("cannot write {}", path_text(&file)))?;
    let items = count(discovery.found.len(), "item");
    let mut outcome = Outcome::of(format!("Locked {items} in {}.", env.short(&file)));
    outcome.notes.extend(leftovers);
    // Nothing here can tell what the other gaps hold.
    let unseen: Vec<String> = gaps.missing().map(|gap| gap.describe(env)).collect();
    if !unseen.is_empty() {
        let unseen = some_of(&unseen, 3);
        outcome.notes.push(format!("It covers only what is checked out: {unseen}."));
    }
    Ok(outcome)
}

/// Keeps the last approved copy at each place, and those that the next undo would bring back.
pub fn prune(env: &Env) -> Result<Outcome> {
    let store = Store::open(env)?;
    let last = store.decisions.log.iter().rfind(|record| !record.changes.is_empty());
    let mut places = Vec::from_iter(store.decisions.places.values());
    for change in last.into_iter().flat_map(|record| &record.changes) {
        if let Change::Place { before, .. } = change {
            places.push(before);
        }
    }
    let kept = places.iter().filter_map(|place| Some(&*place.approval.as_ref()?.digest));
    let (removed, bytes) = copies::keep_only(&copies::folder(env), &Vec::from_iter(kept))?;
    // These are not masked, and each start writes its own anew.
    let (handed, more) = copies::keep_only(&handed_over_folder(env), &[])?;
    let (removed, bytes) = (removed + handed, bytes + more);
    Ok(Outcome::of(format!("Removed {}, {}.", count(removed, "stored file"), byte_size(bytes))))
}
