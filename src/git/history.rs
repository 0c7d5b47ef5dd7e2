//! Finds the commit that a branch started from. Each error says what to fetch.

use crate::files::path_text;
use crate::text::shell_word;
use anyhow::{Context, Result, anyhow, bail};
use gix::{ObjectId, Repository};
use std::path::Path;

const FETCH_ALL_HISTORY: &str = "run `git fetch --unshallow`, or check out with `fetch-depth: 0`";

/// No variable, and no config but the repository's own, has a say.
pub fn open(checkout: &Path) -> Result<Repository> {
    gix::open_opts(checkout.join(".git"), gix::open::Options::isolated().open_path_as_is(true))
        .map_err(|_| anyhow!("--base needs a git repository, and {} is none", path_text(checkout)))
}

fn commit_named(repository: &Repository, name: &str) -> Option<ObjectId> {
    Some(repository.rev_parse_single(name).ok()?.object().ok()?.peel_to_commit().ok()?.id)
}

/// The merge base of `reference` and `HEAD`.
pub fn merge_base(repository: &Repository, reference: &str) -> Result<ObjectId> {
    let is_shallow = repository.is_shallow().unwrap_or(false);
    let head = commit_named(repository, "HEAD")
        .context("HEAD is no commit yet, so there is nothing to compare with")?;
    let Some(other) = commit_named(repository, reference) else {
        let advice = how_to_fetch(repository, reference, is_shallow);
        bail!("this clone has no commit called {reference}; {advice}");
    };
    match repository.merge_base(head, other) {
        Ok(Some(base)) => Ok(base.detach()),
        _ if is_shallow => bail!(
            "this clone is shallow, and lacks the commit where {reference} and HEAD part; {FETCH_ALL_HISTORY}"
        ),
        Ok(None) => bail!(
            "{reference} and HEAD share no history; name the branch that this one started from"
        ),
        Err(error) => bail!(
            "the history of {reference} and HEAD cannot be read ({error}); run `git fetch --refetch`"
        ),
    }
}

fn how_to_fetch(repository: &Repository, reference: &str, is_shallow: bool) -> String {
    let name = reference.split(['~', '^']).next().unwrap_or(reference);
    if name != reference && commit_named(repository, name).is_some() {
        let advice = if is_shallow { FETCH_ALL_HISTORY } else { "its history is not that long" };
        return advice.into();
    }
    if commit_named(repository, &format!("origin/{name}")).is_some() {
        return format!("try --base origin/{reference}");
    }
    let is_a_hash = name.len() >= 40 && name.bytes().all(|byte| byte.is_ascii_hexdigit());
    // A clone of one branch stores no other unless it is told where.
    let wanted = match name.strip_prefix("origin/") {
        Some(branch) => format!("{branch}:refs/remotes/{name}"),
        None if is_a_hash => name.to_owned(),
        None => format!("{name}:{name}"),
    };
    let depth = if is_shallow { " --unshallow" } else { "" };
    format!("check the spelling, or run `git fetch{depth} origin {}`", shell_word(&wanted))
}
