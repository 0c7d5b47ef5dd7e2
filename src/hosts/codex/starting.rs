//! Codex's subcommands that need no check, and where its worktrees start.

use crate::git::StartPoint;
use crate::hosts::{Starting, Worktree};

/// A trusted project's config can limit how `login` signs in, but runs and redirects nothing.
pub const STARTING: Starting = Starting {
    unchecked: &[
        "update",
        "login",
        "login --device-auth",
        "login status",
        "logout",
        "help",
        "completion bash",
        "completion zsh",
        "completion fish",
    ],
    worktree: |_, _| Worktree::from(StartPoint::Head),
};
