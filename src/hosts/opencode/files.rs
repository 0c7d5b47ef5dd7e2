//! What else OpenCode reads from a project. It never asks first.

use crate::content::Format;
use crate::content::effects::Meaning::*;
use crate::content::effects::{Base, Keys};
use crate::files::paths;
use crate::hosts::{FileRule, Reach, Scan, Upwards, Verdict};
use crate::model::{Kind, Status, When};

/// Of these, only the first that exists on the way up is read.
const INSTRUCTIONS: &str = "AGENTS.md CLAUDE.md CONTEXT.md";
const DEFAULT_AGENT: &str = ".opencode/agent/build.md .opencode/agents/build.md .opencode/mode/build.md .opencode/modes/build.md";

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

#[rustfmt::skip]
pub const FILES: &[FileRule] = &[
    FileRule::instructions(INSTRUCTIONS, Reach::UpwardsOrTouched),
    FileRule::json("opencode.json opencode.jsonc .opencode/opencode.json .opencode/opencode.jsonc .opencode/tui.json", KEYS, Reach::Upwards),
    FileRule::code(".opencode/plugin/*.[jt]s .opencode/plugins/*.[jt]s", When::Start, Reach::Upwards),
    FileRule::code(".opencode/tool/*.[jt]s .opencode/tools/*.[jt]s", When::Event, Reach::Upwards)
        .active("It is imported at the first prompt, whether or not it is called."),
    FileRule::new(Kind::Command, ".opencode/command/**/*.md .opencode/commands/**/*.md", Format::Command, Reach::Upwards),
    FileRule::new(Kind::Agent, DEFAULT_AGENT, Format::SystemPrompt, Reach::Upwards)
        .active("It replaces OpenCode's default system prompt."),
    FileRule::agents(".opencode/agent/**/*.md .opencode/agents/**/*.md .opencode/mode/*.md .opencode/modes/*.md", Reach::Upwards),
];

pub fn judge(scan: &Scan, verdicts: &mut [Verdict]) {
    Upwards::of(scan).limit(verdicts);
    let name_of =
        |verdict: &Verdict| paths::name_of(verdict.path.as_deref().unwrap_or(&verdict.file));
    let is_read_at_start = |verdict: &Verdict| {
        verdict.kind() == Kind::Instructions && verdict.status == Status::Active
    };
    let names = Vec::from_iter(verdicts.iter().filter(|file| is_read_at_start(file)).map(name_of));
    let is_there = |name: &&str| names.iter().any(|read| read == name);
    let Some(first) = INSTRUCTIONS.split(' ').find(is_there) else { return };
    let reason = format!("OpenCode reads files of one name only, and takes {first}.");
    for verdict in
        verdicts.iter_mut().filter(|file| is_read_at_start(file) && name_of(file) != first)
    {
        verdict.demote(Status::Shadowed, &reason);
    }
}
