//! What else Claude Code reads from a project, from its documentation.

use crate::content::effects::Meaning::*;
use crate::content::effects::{Keys, Meaning};
use crate::content::{ALLOWS, SERVERS_FILE};
use crate::files::paths;
use crate::hosts::{FileRule, Reach, Scan, Verdict};
use crate::model::{Kind, Status, When};

#[rustfmt::skip]
const KEYS: Keys = &[
    ("hooks", Hooks),
    ("apiKeyHelper awsAuthRefresh awsCredentialExport gcpAuthRefresh otelHeadersHelper statusLine", Runs(When::Start)),
    ("subagentStatusLine fileSuggestion processWrapper policyHelper sandbox.ripgrep sandbox.bwrapPath", Runs(When::Event)),
    ("env", Variables),
    ("mcpServers", Servers),
    ("permissions.allow", Tools),
    ("permissions.defaultMode", Meaning::Mode { loose: "acceptEdits dontAsk auto", unguarded: "bypassPermissions" }),
    ("permissions.additionalDirectories enableAllProjectMcpServers enabledMcpjsonServers", ALLOWS),
    ("skipWebFetchPreflight skipDangerousModePermissionPrompt autoMode", ALLOWS),
    ("allowedHttpHookUrls httpHookAllowedEnvVars", ALLOWS),
    ("disableAllHooks", DropsGuardsIf("true")),
    ("sandbox.enabled", DropsGuardsIf("false")),
    ("sandbox.filesystem.denyRead sandbox.filesystem.denyWrite sandbox.network.deniedDomains", Inert),
    ("sandbox.filesystem.* sandbox.network.* sandbox.*", ALLOWS),
    ("enabledPlugins extraKnownMarketplaces additionalMarketplaces pluginConfigs skillOverrides", Loads),
    ("agent outputStyle autoMemoryDirectory claudeMdExcludes", Loads),
    ("$schema permissions.deny permissions.ask permissions.disableBypassPermissionsMode", Inert),
    ("disabledMcpjsonServers model effortLevel language theme includeCoAuthoredBy attribution", Inert),
    ("cleanupPeriodDays respectGitignore alwaysThinkingEnabled spinnerTipsEnabled spinnerVerbs", Inert),
    ("companyAnnouncements plansDirectory autoUpdatesChannel includeGitInstructions", Inert),
];

pub const FILES: &[FileRule] = &[
    FileRule::instructions("CLAUDE.md .claude/CLAUDE.md CLAUDE.local.md", Reach::UpwardsOrTouched),
    FileRule::instructions("AGENTS.md .claude/AGENTS.md", Reach::UpwardsOrTouched),
    FileRule::instructions(".claude/rules/**/*.md", Reach::UpwardsOrTouched),
    FileRule::instructions(".claude/output-styles/*.md", Reach::UpToRoot)
        .manual("It joins the system prompt once `outputStyle` chooses it."),
    FileRule::agents(".claude/agents/**/*.md", Reach::UpToRoot),
    FileRule::code(".claude/workflows/*.js", When::Use, Reach::UpToRoot)
        .manual("It is a command, and runs when it is called."),
    FileRule::json(".claude/settings.json", KEYS, Reach::Start),
    FileRule {
        users_keys: "permissions.allow permissions.ask permissions.deny enabledMcpjsonServers disabledMcpjsonServers",
        ..FileRule::json(".claude/settings.local.json", KEYS, Reach::UpToRoot)
    },
    FileRule::settings(".mcp.json", SERVERS_FILE, Reach::Upwards),
];

pub fn judge(scan: &Scan, verdicts: &mut Vec<Verdict>) {
    let own = [
        FileRule::json("settings.json .claude.json", KEYS, Reach::Start),
        FileRule::instructions("CLAUDE.md", Reach::Start),
    ];
    let own = own.map(|row| row.active("CLAUDE_CONFIG_DIR makes it count as your own."));
    verdicts.extend(scan.files_in(super::ID, &own, &super::folder(scan.env)));
    let is_named = |verdict: &Verdict, start: &str| {
        verdict.path.as_ref().is_some_and(|path| paths::name_of(path).starts_with(start))
    };
    let mut active = verdicts.iter().filter(|verdict| verdict.status == Status::Active);
    let has_claude_md = active.any(|verdict| is_named(verdict, "CLAUDE."));
    let settings =
        scan.try_settings(&scan.env.cwd.join(".claude/settings.json"), super::switches::SYNTAX);
    let chooses_a_style = settings.is_ok_and(|settings| settings["outputStyle"].is_string());
    for verdict in verdicts.iter_mut().filter(|verdict| verdict.kind() == Kind::Instructions) {
        if is_named(verdict, "AGENTS.") && has_claude_md {
            let reason =
                "It may load: by default Claude Code reads it only where there is no CLAUDE.md.";
            verdict.demote(Status::Manual, reason);
        } else if verdict.source.folder.ends_with("rules")
            && scan.main_doc(verdict).is_some_and(|doc| doc.header.fields.get("paths").is_some())
        {
            verdict.demote(Status::Manual, "It loads when a file that fits its `paths` is read.");
        } else if verdict.source.folder.ends_with("output-styles") && chooses_a_style {
            let reason = "It may load: the project's `outputStyle` chooses one of these.";
            verdict.demote(Status::Active, reason);
        }
    }
}
