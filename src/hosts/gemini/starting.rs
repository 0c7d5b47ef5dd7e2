//! Where Gemini CLI's worktrees start. It takes `update` and `login` for prompts.

use crate::git::StartPoint;
use crate::hosts::{Starting, Worktree};

pub const STARTING: Starting =
    Starting { worktree: |_, _| Worktree::from(StartPoint::MainHead), ..Starting::UNKNOWN };
