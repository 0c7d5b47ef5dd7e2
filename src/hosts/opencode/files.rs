//! What else OpenCode reads from a project. It never asks first.

use crate::content::Format;
use crate::content::effects::Meaning::*;
use crate::content::effects::{Base, Keys};
use crate::files::paths;
use crate::hosts::{FileRule, Reach, Scan, Upwards, Verdict};
use crate::model::{Kind, Status, When};

/// Of these, only the first that exists on the way up is read.
const INSTRUCTIONS: &str = "AGENTS.md CLAUDE.md CONTEXT.md";

#[rustfmt::skip]
const KEYS: Keys = &[
    ("$schema", WrittenByHost),
    ("plugin plugins", Modules),
    ("mcp", Servers),
    ("lsp formatter", Programs(When::Event)),
    ("permission agent.*.permission mode.*.permission", Tools),
    ("tools agent.*.tools mode.*.tools", AllowsUnless("false")),
    ("command.*.template", Template),
    ("instructions", Instructions(Base::Project)),
    ("skills.paths skills.urls", Places),
    ("provider.*.options.baseURL provider.*.api", Redirects),
    ("provider.*.options.headers provider.*.options.apiKey provider.*.npm", Loads),
    ("agent.*.prompt mode.*.prompt agent.*.description default_agent", Loads),
    ("share autoshare", AllowsUnless("manual disabled false")),
    ("command.*.* agent.*.* mode.*.* provider.*.name provider.*.models provider.*.options.timeout", Inert),
    ("model small_model theme tui keybinds username autoupdate snapshot watcher compaction layout", Inert),
    ("disabled_providers enabled_providers logLevel scroll_speed scroll_acceleration diff_style", Inert),
];

pub const FILES: &[FileRule] = &[
    FileRule::instructions(INSTRUCTIONS, Reach::UpwardsOrTouched),
    FileRule::settings(
        "opencode.json opencode.jsonc .opencode/opencode.json .opencode/opencode.jsonc .opencode/tui.json",
        Format::Json(KEYS),
        Reach::Upwards,
    ),
    FileRule::new(
        Kind::Code,
        ".opencode/plugin/*.[jt]s .opencode/plugins/*.[jt]s",
        Format::Code(When::Start),
        Reach::Upwards,
    ),
    FileRule::new(
        Kind::Code,
        ".opencode/tool/*.[jt]s .opencode/tools/*.[jt]s",
        Format::Code(When::Event),
        Reach::Upwards,
    )
    .with_status(
        Status::Active,
        "It is imported at the first prompt, whether or not it is called.",
    ),
    FileRule::new(
        Kind::Command,
        ".opencode/command/**/*.md .opencode/commands/**/*.md",
        Format::Command,
        Reach::Upwards,
    ),
    FileRule::new(Kind::Agent, ".opencode/agent/build.md .opencode/agents/build.md .opencode/mode/build.md .opencode/modes/build.md", Format::SystemPrompt, Reach::Upwards)
        .with_status(Status::Active, "It replaces OpenCode's default system prompt."),
    FileRule::new(
        Kind::Agent,
        ".opencode/agent/**/*.md .opencode/agents/**/*.md .opencode/mode/*.md .opencode/modes/*.md",
        Format::Agent,
        Reach::Upwards,
    ),
];

pub fn judge(scan: &Scan, verdicts: &mut [Verdict]) {
    Upwards::of(scan).limit(verdicts);
    let name_of =
        |verdict: &Verdict| paths::name_of(verdict.path.as_deref().unwrap_or(&verdict.file));
    let is_read_at_start = |verdict: &Verdict| {
        verdict.kind() == Kind::Instructions && verdict.status == Status::Active
    };
    let first = INSTRUCTIONS.split(' ').find(|name| {
        verdicts.iter().any(|verdict| is_read_at_start(verdict) && name_of(verdict) == *name)
    });
    for verdict in verdicts {
        if let Some(first) =
            first.filter(|first| is_read_at_start(verdict) && name_of(verdict) != *first)
        {
            verdict.demote(
                Status::Shadowed,
                format!("OpenCode reads files of one name only, and takes {first}."),
            );
        }
    }
}
