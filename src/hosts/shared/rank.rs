//! Settles a clash between copies, and tells each of them why.

use super::Verdict;
use super::verdict::Winner;
use crate::files::Env;
use crate::model::{Scope, Status};
use foldhash::{HashMap, HashMapExt};

/// `rule` says why the winner wins, as a clause.
pub fn shadow(env: &Env, loser: &mut Verdict, winner: &mut Verdict, rule: &str) {
    loser.status = Status::Shadowed;
    loser.shadowed_by =
        Some(Box::new(Winner { path: winner.path.clone(), file: winner.file.clone() }));
    if loser.file == winner.file {
        loser.reason = format!("The same file, which loads once, as {}.", winner.location(env));
        return;
    }
    loser.reason = format!("Loses to {}: {rule}.", winner.location(env));
    if winner.status == Status::Active && winner.path.is_some() {
        winner.overrides_a_copy = true;
        winner.reason = format!("Overrides {}: {rule}.", loser.location(env));
    }
    if winner.scope() == Scope::Project && loser.scope() == Scope::User {
        let (location, host) = (loser.location(env), loser.host_name());
        winner.displaces(format!("Overrides your own {location} for {host}."));
    }
}

/// Of the skills that would load so far, the first with each `key` wins.
pub fn first_wins<K: Eq + std::hash::Hash>(
    env: &Env,
    verdicts: &mut [Verdict],
    rule: &str,
    key: impl Fn(&Verdict) -> K,
) {
    let mut winners = HashMap::with_capacity(verdicts.len());
    for index in 0..verdicts.len() {
        if verdicts[index].status.loads() {
            let winner = *winners.entry(key(&verdicts[index])).or_insert(index);
            if let Ok([loser, winner]) = verdicts.get_disjoint_mut([index, winner]) {
                shadow(env, loser, winner, rule);
            }
        }
    }
}
