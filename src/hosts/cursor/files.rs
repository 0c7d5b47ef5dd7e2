//! What else Cursor reads from a project, from its documentation.

use crate::content::effects::Meaning::*;
use crate::content::effects::{Base, Keys};
use crate::content::{ALLOWS, Format, HOOKS_FILE, SERVERS_FILE};
use crate::hosts::{FileRule, Reach, Scan, Verdict};
use crate::model::{Kind, Status, When};

const CLI: Keys =
    &[("permissions.allow", Tools), ("permissions.deny", Guards), ("version $schema", Inert)];
const PERMISSIONS: Keys = &[("terminalAllowlist mcpAllowlist", Tools), ("autoRun", ALLOWS)];
const WORKTREES: Keys = &[("setup-worktree setup-worktree-unix setup-worktree-windows", RunsEach)];

const ENVIRONMENT: Keys = &[
    ("install start terminals", Runs(When::Event)),
    ("build.dockerfile", Files(Base::File)),
    ("$schema name user snapshot ports agentCanUpdateSnapshot build.context", Inert),
];

#[rustfmt::skip]
pub const FILES: &[FileRule] = &[
    FileRule::instructions("AGENTS.md .cursor/rules/**/*.mdc", Reach::UpwardsOrTouched),
    FileRule::instructions("CLAUDE.md .cursorrules", Reach::UpToRoot),
    FileRule::settings(".cursor/hooks.json", HOOKS_FILE, Reach::UpToRoot),
    FileRule::settings(".claude/settings.json .claude/settings.local.json", Format::Plain, Reach::UpToRoot)
        .active("Cursor may run its hooks: importing them is on by default."),
    FileRule::settings(".cursor/mcp.json", SERVERS_FILE, Reach::UpToRoot),
    FileRule::json(".cursor/cli.json", CLI, Reach::UpToRoot),
    FileRule::json(".cursor/permissions.json", PERMISSIONS, Reach::UpToRoot),
    FileRule::json(".cursor/worktrees.json", WORKTREES, Reach::UpToRoot)
        .active("Its commands run when Cursor makes a worktree."),
    FileRule::json(".cursor/environment.json", ENVIRONMENT, Reach::UpToRoot)
        .active("Its commands run when Cursor makes a cloud agent."),
    FileRule::new(Kind::Command, ".cursor/commands/*.md", Format::Plain, Reach::UpToRoot),
    FileRule::agents(".cursor/agents/*.md .claude/agents/*.md .codex/agents/*.md", Reach::UpToRoot),
];

pub fn judge(scan: &Scan, verdicts: &mut [Verdict]) {
    for verdict in verdicts {
        if !verdict.file.starts_with(&scan.env.root) {
            verdict.demote(Status::Unloaded, "It lies above the folder that Cursor opens.");
        } else if verdict.source.folder.ends_with("rules")
            && scan.main_doc(verdict).is_some_and(|doc| doc.field("alwaysApply") != Some("true"))
        {
            let reason = "Without `alwaysApply`, it loads for matching files or when it is picked.";
            verdict.demote(Status::Manual, reason);
        }
    }
}
