//! Starting and ending to follow a project.

use super::{Outcome, journal};
use crate::files::{Env, path_text};
use crate::git::{History, Provenance, RemoteBranch};
use crate::store::{Change, LoggedItem, Record, Store, keys};
use anyhow::Result;

/// With no name, the remote's default branch.
pub fn follow(env: &Env, name: Option<&str>) -> Result<Outcome> {
    let history = History::of_the_project(env)?;
    let branch = history.remote_branch(name)?;
    let (RemoteBranch { name, url }, fault) =
        (branch.clone(), Provenance::open(env, history, &branch).err());
    let mut outcome = set(env, Some(branch))?;
    outcome.notes.push(format!("Following {name} at {url}."));
    outcome.notes.push(match fault {
        Some(cause) => format!("Nothing passes yet, since {cause:#}."),
        None => "Text that is merged there, and your own edits, now pass. Anything that acts still stops.".into(),
    });
    Ok(outcome)
}

pub fn stop_following(env: &Env) -> Result<Outcome> {
    set(env, None)
}

fn set(env: &Env, after: Option<RemoteBranch>) -> Result<Outcome> {
    let (mut store, mut outcome) = (Store::open(env)?, Outcome::default());
    let before = store.decisions.followed_in(env).cloned();
    let Some(RemoteBranch { name, .. }) = after.clone().or(before.clone()) else {
        return Ok(Outcome::of("You do not follow this project.".into()));
    };
    if after.is_none() {
        outcome.notes.push(format!("No longer following {name}. What passed needs review again."));
    }
    let action = if after.is_some() { "follow" } else { "unfollow" };
    let repository = keys::repository_key(env);
    let item = LoggedItem { name, path: Some(repository.clone()), digest: None };
    let changes =
        Vec::from_iter((before != after).then_some(Change::Follow { repository, before, after }));
    let record = Record::new(action, vec![item], Some(path_text(env.project())));
    journal::commit(env, &mut store, Record { changes, ..record }, &mut outcome)?;
    Ok(outcome)
}
