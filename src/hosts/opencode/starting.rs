//! OpenCode's subcommands that need no check.

use crate::hosts::Starting;

/// Not `upgrade`: it runs `yarn` in the project, whose `.yarnrc` can name a program.
pub const STARTING: Starting =
    Starting { unchecked: &["completion", "auth list"], ..Starting::UNKNOWN };
