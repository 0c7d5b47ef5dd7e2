//! What else Rho reads from a project, from its source.

use crate::content::Format;
use crate::content::effects::Meaning::*;
use crate::hosts::{FileRule, Reach, Scan, Verdict};
use crate::model::{Kind, Status, When};

const STARTED_BY_YOU: &str = "It runs when you start the workflow.";

#[rustfmt::skip]
pub const FILES: &[FileRule] = &[
    FileRule::instructions("AGENTS.md", Reach::UpToRoot),
    FileRule::new(Kind::Command, ".rho/prompts/*.md .rho/prompts/*.txt", Format::Plain, Reach::UpToRoot),
    FileRule::code(".rho/workflows/*.star", When::Use, Reach::UpToRoot).manual(STARTED_BY_YOU),
    FileRule::code(".rho/workflows/*/workflow.star", When::Use, Reach::UpToRoot).manual(STARTED_BY_YOU).with_its_folder(),
    FileRule::agents(".rho/workflows/agents/*.md", Reach::UpToRoot).manual("A workflow beside it can hand work to it."),
    FileRule::agents(".agents/agents/*.md", Reach::UpToRoot),
    FileRule::settings(".rho/hooks.toml", Format::Toml(&[("hook", Hooks), ("version", Inert)]), Reach::Root),
    FileRule::settings(".rho/openapi.toml", Format::Toml(&[("openapi", Programs(When::Start)), ("version", Inert)]), Reach::Root),
    FileRule::settings(".rho/plugins.toml", Format::Toml(&[("plugins", Loads), ("version", Inert)]), Reach::Root),
];

pub fn judge(scan: &Scan, verdicts: &mut [Verdict]) {
    for verdict in verdicts {
        let variable = match &verdict.file {
            file if file.ends_with("hooks.toml") => "RHO_TRUST_PROJECT_HOOKS",
            file if file.ends_with("openapi.toml") => "RHO_TRUST_PROJECT_OPENAPI",
            _ if verdict.source.folder.ends_with(".agents/agents") => "RHO_TRUST_PROJECT_AGENTS",
            _ => continue,
        };
        if scan.env.var(variable) != Some("1") {
            let reason =
                format!("It loads only with {variable}=1, which then holds in every repo.");
            verdict.demote(Status::Untrusted, reason);
        }
    }
}
