//! Keeps one skill of a plugin off, where its agent has no switch for that and an update undoes a rename.

use super::plan::Plan;
use super::{Outcome, Target, journal, logged, name_all, recovery};
use crate::files::path_text;
use crate::resolver::{Discovery, Found};
use crate::store::{Change, Record, Store};
use anyhow::Result;
use std::sync::Arc;

impl Plan<'_> {
    pub(super) fn disable_for_good(&mut self, target: &Target, host: Option<&str>) -> Result<()> {
        let planned = self.changes.len();
        self.disable_whole(target, host)?;
        let renames = self.changes[planned..].iter().any(|it| matches!(it, Change::Rename { .. }));
        if renames || target.found().is_renamed() {
            self.set_stays_off(target.found(), true);
        }
        Ok(())
    }

    pub(super) fn enable_for_good(&mut self, target: &Target, host: Option<&str>) -> Result<()> {
        self.enable_and_end_rejection(target, host)?;
        self.set_stays_off(target.found(), false);
        Ok(())
    }

    fn set_stays_off(&mut self, skill: &Found, stays_off: bool) {
        let places = Vec::from_iter(skill.places_across_updates().cloned());
        self.set_places(&places, &|place| place.stays_off = stays_off);
    }
}

/// Renames again each skill that an update has brought back. The store is opened only if there is one.
pub fn switch_off_again(discovery: &Discovery) -> Result<Outcome> {
    let (env, mut outcome) = (&discovery.env, Outcome::default());
    let back = discovery.found.iter().filter(|found| found.is_back_on(&discovery.decisions));
    let read = |found: &Arc<Found>| Target::of(&discovery.read_item(&discovery.tree(), found));
    let targets = Vec::from_iter(back.map(read));
    if targets.is_empty() {
        return Ok(outcome);
    }
    let mut store = Store::open(env)?;
    outcome.notes.extend(recovery::after_a_kill(env, &store));
    let mut plan = Plan::new(env, &store.decisions);
    for target in targets.iter().filter(|it| it.found().is_back_on(&store.decisions)) {
        let result = plan.disable(target, None);
        plan.record_failure("disable", target, result);
    }
    let (changes, items) = (plan.changes, logged(&targets));
    outcome.failures = plan.failures;
    let what = name_all(&items);
    let record =
        Record { changes, ..Record::new("disable", items, Some(path_text(env.project()))) };
    if !journal::commit(env, &mut store, record, &mut outcome)?.is_empty() {
        outcome.notes.push(format!("Disabled again: {what}, which an update brought back."));
    }
    Ok(outcome)
}
