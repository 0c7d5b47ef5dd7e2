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

const STEERS_AN_INSTALL: &str = "It steers the packages that OpenCode installs when it starts.";

#[rustfmt::skip]
const PACKAGE: Keys = &[
    ("dependencies devDependencies optionalDependencies peerDependencies", Packages { own: "@opencode-ai/plugin" }),
    ("overrides workspaces", Loads),
    ("$schema name version description private type license author", Inert),
];

const NPMRC: Keys = &[
    ("git shell script-shell node-gyp", Runs(When::Start)),
    ("registry proxy https-proxy", Connects),
    ("*", Loads),
];

#[rustfmt::skip]
pub const FILES: &[FileRule] = &[
    FileRule::instructions(INSTRUCTIONS, Reach::UpwardsOrTouched),
    FileRule::json("opencode.json opencode.jsonc .opencode/opencode.json .opencode/opencode.jsonc", KEYS, Reach::Upwards),
    FileRule::json("tui.json tui.jsonc .opencode/tui.json .opencode/tui.jsonc", KEYS, Reach::Upwards)
        .active("It is read when OpenCode's terminal UI starts in its folder or anywhere below."),
    FileRule::json(".opencode/package.json", PACKAGE, Reach::Upwards).if_it_has_an_effect().active(STEERS_AN_INSTALL),
    FileRule::settings(".opencode/.npmrc", Format::Ini(NPMRC), Reach::Upwards).active(STEERS_AN_INSTALL),
    FileRule::code(".opencode/plugin/*.[jt]s .opencode/plugins/*.[jt]s", When::Start, Reach::Upwards),
    FileRule::code(".opencode/tool/*.[jt]s .opencode/tools/*.[jt]s", When::Event, Reach::Upwards)
        .active("It is imported at the first prompt, whether or not it is called."),
    FileRule::new(Kind::Command, ".opencode/command/**/*.md .opencode/commands/**/*.md", Format::Command, Reach::Upwards),
    FileRule::new(Kind::Agent, DEFAULT_AGENT, Format::SystemPrompt, Reach::Upwards)
        .active("It replaces OpenCode's default system prompt."),
    FileRule::agents(".opencode/agent/**/*.md .opencode/agents/**/*.md .opencode/mode/*.md .opencode/modes/*.md", Reach::Upwards),
];

pub fn judge(scan: &Scan, verdicts: &mut [Verdict]) {
    let name_of =
        |verdict: &Verdict| paths::name_of(verdict.path.as_deref().unwrap_or(&verdict.file));
    // Only the search for the terminal UI's config goes on past the repository's root.
    Upwards::of(scan).limit(
        verdicts.iter_mut().filter(|file| !name_of(file).to_lowercase().starts_with("tui.json")),
    );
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
