//! Copilot CLI's subcommands that need no check, and where its worktrees start.

use crate::git::StartPoint;
use crate::hosts::{Starting, Worktree};

pub const STARTING: Starting = Starting {
    unchecked: &[
        "update",
        "login",
        "version",
        "help",
        "completion bash",
        "completion zsh",
        "completion fish",
    ],
    worktree: |_, arguments| {
        Worktree::from(StartPoint::Branch(Worktree::name_in(arguments)?.into()))
    },
};
