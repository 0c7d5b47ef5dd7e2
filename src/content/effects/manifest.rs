//! The files in which a plugin or a skill declares hooks and servers, which several hosts spell alike.

use super::{Format, Keys, Meaning};
use crate::model::When;

pub const MANIFEST: Keys = &[
    ("hooks", Meaning::Hooks),
    ("mcpServers", Meaning::Servers),
    ("lspServers", Meaning::Programs(When::Start)),
    ("monitors experimental.monitors", Meaning::Programs(When::Start)),
    ("settings.* experimental.*", Meaning::Loads),
    (
        "$schema name displayName version description author homepage repository license keywords category tags logo interface metadata publisher strict source defaultEnabled skills commands agents rules outputStyles workflows apps userConfig dependencies contextFileName excludeTools settings",
        Meaning::Inert,
    ),
];
pub const HOOKS_FILE: Format = Format::Json(&[
    ("hooks", Meaning::Hooks),
    ("modules", Meaning::Modules),
    ("$schema version description", Meaning::Inert),
]);

/// The `mcpServers` around the servers is optional.
pub const SERVERS_FILE: Format = Format::Json(&[
    ("mcpServers servers", Meaning::Servers),
    ("$schema inputs", Meaning::Inert),
    ("*", Meaning::Server),
]);

/// With the first of these, a skill's folder is a plugin to Claude Code.
pub const CLAUDE_FILES: [&str; 3] = [".claude-plugin/plugin.json", "hooks/hooks.json", ".mcp.json"];
pub const CLAUDE_FORMATS: [Format; 3] = [Format::Json(MANIFEST), HOOKS_FILE, SERVERS_FILE];
pub const CODEX_METADATA: &str = "agents/openai.yaml";
