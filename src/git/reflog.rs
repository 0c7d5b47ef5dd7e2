//! The commits that were made in this clone. Only its reflogs say so: anyone can forge an author.

use super::{GitFolders, refs};
use crate::files::{STORE_BYTES, Tree};
use gix::ObjectId;
use std::collections::HashSet;

/// While one of these exists, what is uncommitted may come from another branch.
const UNDER_WAY: [&str; 6] =
    ["MERGE_HEAD", "MERGE_MSG", "SQUASH_MSG", "CHERRY_PICK_HEAD", "rebase-merge", "rebase-apply"];

pub fn is_taking_in_commits(folders: &GitFolders) -> bool {
    UNDER_WAY.iter().any(|name| Tree::disk().exists(&folders.own.join(name)))
}

pub fn own_commits(folders: &GitFolders) -> HashSet<ObjectId> {
    let (disk, common) = (Tree::disk(), &folders.common);
    let worktrees = disk.list(&common.join("worktrees"), |_| false).unwrap_or_default();
    let checkouts = worktrees.iter().map(|(name, _)| common.join("worktrees").join(name));
    let mut logs = Vec::from_iter(checkouts.chain([common.clone()]).map(|it| it.join("logs/HEAD")));
    // It outlasts the worktree in which the branch was made.
    logs.extend(
        refs::current_branch(&disk, folders).map(|it| common.join("logs/refs/heads").join(it)),
    );
    let mut own = HashSet::new();
    for log in logs.iter().filter_map(|log| disk.read(log, STORE_BYTES).ok()) {
        add_from(&String::from_utf8_lossy(&log), &mut own);
    }
    own
}

fn add_from(log: &str, own: &mut HashSet<ObjectId>) {
    let mut is_rebasing = false;
    for (ids, message) in log.lines().filter_map(|line| line.split_once('\t')) {
        let mut ids = ids.split(' ').map(|id| id.parse::<ObjectId>().ok());
        let (old, new) = (ids.next().flatten(), ids.next().flatten());
        let (action, subject) = message.split_once(": ").unwrap_or((message, ""));
        let is_own = match action {
            "commit" | "commit (initial)" => {
                !subject.starts_with("Squashed commit of the following")
            }
            // Amending keeps all that the commit had brought.
            "commit (amend)" => old.is_some_and(|old| own.contains(&old)),
            _ => false,
        };
        own.extend(new.filter(|_| is_own && !is_rebasing));
        // A plain `git commit` can end a conflict in a rebase.
        is_rebasing = action.ends_with("(start)")
            || is_rebasing
                && !action.ends_with("(finish)")
                && !action.ends_with("(abort)")
                && action != "checkout";
    }
}
