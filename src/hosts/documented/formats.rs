//! What the keys of these agents' files mean. A key that is not here shows as not understood.

use crate::content::effects::Meaning::*;
use crate::content::effects::{Base, Keys, Meaning};
use crate::content::{ALLOWS, Format};
use crate::model::When::{Event, Start, Use};

/// Most of them took Claude Code's settings for a model.
#[rustfmt::skip]
const COMMON: Keys = &[
    ("hooks", Hooks),
    ("mcpServers mcp", Servers),
    ("env", Variables),
    ("permissions.allow permissions.allowed_tools allowedTools permission", Tools),
    ("permissions.deny permissions.ask", Guards),
    ("$schema version name description model theme", Inert),
];
pub const SETTINGS: Format = Format::Json(COMMON);
/// With or without a `hooks` around the events.
pub const HOOKS: Format = Format::Json(&[("", Hooks)]);
pub const HOOKS_BY_NAME: Format = Format::Json(&[("*", Hooks)]);

#[rustfmt::skip]
pub const KIRO_HOOK: Format = Format::Json(&[
    ("then.command", Runs(Event)), ("then.prompt", Loads), ("then.type when enabled", Inert), ("", Also(COMMON)),
]);
#[rustfmt::skip]
pub const AMP: Format = Format::Json(&[
    ("amp.mcpServers", Servers), ("amp.permissions", ALLOWS), ("amp.dangerouslyAllowAll", DropsGuardsIf("true")),
]);
#[rustfmt::skip]
pub const QWEN: Format = Format::Json(&[
    ("tools.discoveryCommand mcp.serverCommand ui.statusLine", Runs(Start)),
    ("tools.callCommand", Runs(Use)),
    ("tools.approvalMode", Meaning::Mode { loose: "auto-edit auto_edit", unguarded: "yolo" }),
    ("", Also(COMMON)),
]);
pub const LANGUAGE_SERVERS: Format = Format::Json(&[("", Programs(Start))]);
#[rustfmt::skip]
pub const AIDER: Format = Format::Yaml(&[
    ("lint-cmd test-cmd notifications-command editor", RunsEach),
    ("load", Files(Base::Project)),
    ("read", Instructions(Base::Project)),
    ("yes-always", DropsGuardsIf("true")),
    ("auto-test", ALLOWS),
    ("openai-api-base", Redirects),
    ("set-env", Variables),
    ("model weak-model editor-model edit-format auto-commits auto-lint dark-mode pretty stream", Inert),
]);
pub const CRUSH: Format =
    Format::Json(&[("lsp", Programs(Start)), ("", ShellInValues), ("", Also(COMMON))]);
#[rustfmt::skip]
pub const PI: Format = Format::Json(&[
    ("packages extensions", Modules), ("shellPath shellCommandPrefix npmCommand", Runs(Event)), ("", Also(COMMON)),
]);
pub const KILO: Format = Format::Json(&[
    ("plugin", Modules),
    ("instructions", Instructions(Base::Project)),
    ("", Also(COMMON)),
]);
pub const AUGMENT: Format = Format::Json(&[("toolPermissions", ALLOWS), ("", Also(COMMON))]);
pub const GROK: Format = Format::Toml(&[("mcp_servers", Servers), ("", Also(COMMON))]);
pub const RECIPE: Format = Format::Yaml(&[("extensions", Servers), ("*", Inert)]);
pub const SERVERS_IN_YAML: Format = Format::Yaml(&[("schema", Inert), ("", Also(COMMON))]);

// Most of an editor's file is not for an agent.
#[rustfmt::skip]
pub const ZED: Format = Format::Json(&[
    ("context_servers agent_servers", Servers),
    ("lsp.*.binary.path", Runs(Start)),
    ("agent.always_allow_tool_actions", DropsGuardsIf("true")),
    ("* agent.* lsp.* lsp.*.* lsp.*.binary.*", Inert),
]);
pub const VSCODE_TASKS: Format = Format::Json(&[("tasks", Tasks), ("*", Inert)]);
#[rustfmt::skip]
pub const VSCODE: Format = Format::Json(&[
    ("chat.tools.autoApprove chat.tools.global.autoApprove", DropsGuardsIf("true")),
    ("chat.tools.terminal.autoApprove roo-cline.allowedCommands zoo-code.allowedCommands", Tools),
    ("mcp.servers", Servers),
    ("*", Inert),
]);
