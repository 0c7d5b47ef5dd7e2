//! Claude Code's subcommands that need no check, and where its worktrees start.

use super::settings::Layers;
use crate::git::StartPoint;
use crate::hosts::{Scan, Starting, Worktree};
use std::time::Duration;

/// These open the project's settings, but apply none of its variables, hooks or servers.
pub const STARTING: Starting = Starting {
    unchecked: &["update", "upgrade", "install", "auth login", "auth logout", "auth status"],
    worktree,
};

const FETCHES_AFTER: Duration = Duration::from_secs(24 * 60 * 60);

fn worktree(scan: &Scan, arguments: &[String]) -> Option<Worktree> {
    let (name, layers) = (Worktree::name_in(arguments)?, Layers::read(scan));
    let set_to = |pointer| layers.in_force().find_map(|layer| layer.settings.pointer(pointer));
    // A hook can make the folder in any way, and these flags change which settings hold.
    if set_to("/hooks/WorktreeCreate").is_some()
        || arguments.iter().any(|word| word.starts_with("--setting"))
    {
        return None;
    }
    let start = match set_to("/worktree/baseRef").and_then(|base| base.as_str()) {
        Some("head") => StartPoint::Head,
        None | Some("fresh") => StartPoint::DefaultBranch { fetched_after: FETCHES_AFTER },
        Some(_) => return None,
    };
    let main = scan.main_checkout().unwrap_or_else(|| scan.env.root.clone());
    let folder = main.join(".claude/worktrees").join(name);
    let existing = (!name.is_empty() && scan.tree.is_folder(&folder)).then_some(folder);
    Some(Worktree { start, existing })
}
