//! `run` with `--worktree`: whether the agent will find there the items that were checked here.

use crate::files::Env;
use crate::git::{Commit, History, Side, StartPoint};
use crate::resolver::snapshot::{Snapshot, compare};
use crate::text::{excerpt, some_of};
use anyhow::Result;

/// Why the user is asked, as a clause. `None` if the items are the same.
pub fn doubt(env: &Env, host: Option<&str>, start: Option<&StartPoint>) -> Option<String> {
    match start.map(|start| items_that_differ(env, host, start)) {
        None => Some("it is not known which commit it starts from".into()),
        Some(Err(error)) => Some(format!("{error:#}")),
        Some(Ok(names)) if names.is_empty() => None,
        Some(Ok(names)) => {
            Some(format!("the commit that it starts from differs in {}", some_of(&names, 5)))
        }
    }
}

fn items_that_differ(env: &Env, host: Option<&str>, start: &StartPoint) -> Result<Vec<String>> {
    let history = History::of_the_project(env)?;
    let commit = Side::Commit(Commit::open(env, &history, history.commit_at(env, start)?)?);
    let ((_, here), (discovery, there)) =
        (Snapshot::of(&Side::WorkingTree, env)?, Snapshot::of(&commit, env)?);
    let differing = compare(&here, &there).into_iter().filter(|it| it.differs()).filter_map(|it| {
        it.found_now().into_iter().chain(it.found_before()).find(|found| found.is_read_by(host))
    });
    let unreadable = discovery.problems.iter().map(|problem| &*problem.path);
    let paths = differing.map(|found| found.file()).chain(unreadable);
    Ok(paths.map(|path| excerpt(&env.short(path))).collect())
}
