//! What else Claude Code reads from a project.

use super::header::Header;
use super::settings::{LOCAL, Layers, SHARED};
use super::{ID, folders, instructions};
use crate::content::effects::Meaning::*;
use crate::content::effects::{Keys, Meaning};
use crate::content::{ALLOWS, Format, SERVERS_FILE};
use crate::files::{file_names, paths};
use crate::hosts::{FileRule, Reach, Scan, Verdict};
use crate::model::{Kind, Status, When};
use std::sync::Arc;

#[rustfmt::skip]
pub const KEYS: Keys = &[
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
    ("sandbox.filesystem.denyRead sandbox.filesystem.denyWrite sandbox.network.deniedDomains", Guards),
    ("sandbox.filesystem.* sandbox.network.* sandbox.*", ALLOWS),
    ("enabledPlugins extraKnownMarketplaces additionalMarketplaces pluginConfigs skillOverrides", Loads),
    ("agent", MainAgent),
    ("outputStyle autoMemoryDirectory claudeMdExcludes", Loads),
    ("permissions.deny permissions.ask permissions.disableBypassPermissionsMode", Guards),
    ("disabledMcpjsonServers deniedMcpServers", Guards),
    ("$schema model effortLevel language theme includeCoAuthoredBy attribution", Inert),
    ("cleanupPeriodDays respectGitignore alwaysThinkingEnabled spinnerTipsEnabled spinnerVerbs", Inert),
    ("companyAnnouncements plansDirectory autoUpdatesChannel includeGitInstructions", Inert),
];

const STYLES: FileRule = FileRule::instructions(".claude/output-styles/**/*.md", Reach::Upwards)
    .manual("It joins the system prompt once `outputStyle` chooses it.");
const AGENTS: FileRule = FileRule::agents(".claude/agents/**/*.md", Reach::Upwards);
const LOCAL_SETTINGS: FileRule = FileRule {
    users_keys: "permissions.allow permissions.ask permissions.deny enabledMcpjsonServers disabledMcpjsonServers",
    ..FileRule::json(LOCAL, KEYS, Reach::UpToRoot)
};

pub const FILES: &[FileRule] = &[
    FileRule::instructions(instructions::OWN_NAMES, Reach::UpwardsOrTouched),
    FileRule::instructions("AGENTS.md .claude/AGENTS.md", Reach::UpwardsOrTouched),
    FileRule::instructions(".claude/rules/**/*.md", Reach::UpwardsOrTouched),
    STYLES,
    AGENTS,
    FileRule::code(".claude/workflows/*.js", When::Use, Reach::Upwards)
        .manual("It is a command, and runs when it is called."),
    FileRule::json(SHARED, KEYS, Reach::Start),
    LOCAL_SETTINGS,
    FileRule::json(".claude/scheduled_tasks.json", &[("tasks", Schedule)], Reach::Start)
        .if_it_has_an_effect()
        .active("A prompt that is due is sent when Claude Code starts here, with nothing typed."),
    FileRule::settings(".mcp.json", SERVERS_FILE, Reach::Upwards),
];

pub fn judge(scan: &Scan, verdicts: &mut Vec<Verdict>) {
    let layers = Layers::read(scan);
    limit_to_the_project(scan, verdicts);
    verdicts.extend(of_the_main_checkout(scan));
    instructions::judge(scan, &layers, verdicts);
    let own = [
        FileRule::json("settings.json .claude.json", KEYS, Reach::Start),
        FileRule::instructions("CLAUDE.md", Reach::Start),
    ];
    let own = own.map(|row| row.active("CLAUDE_CONFIG_DIR makes it count as your own."));
    verdicts.extend(scan.files_in(ID, &own, &folders::users(scan.env)));
    for verdict in verdicts {
        let layer = layers.0.iter().find(|layer| verdict.path.as_ref() == Some(&layer.file));
        if let Some(fault) = layer.and_then(|layer| layer.fault.as_ref()) {
            verdict.demote(
                Status::Invalid,
                format!("Claude Code skips the whole file, since {fault}."),
            );
        } else if verdict.kind() == Kind::Agent
            && let Some(chosen) = layers.value("agent").as_str()
        {
            judge_as_the_main_session(scan, verdict, chosen);
        }
    }
}

/// Subagents, styles and workflows come from the same folders as skills.
fn limit_to_the_project(scan: &Scan, verdicts: &mut [Verdict]) {
    let owners = Vec::from_iter(folders::upwards(scan));
    for verdict in verdicts {
        let is_found_like_a_skill = matches!(verdict.kind(), Kind::Agent | Kind::Code)
            || verdict.source.folder.ends_with("output-styles");
        if is_found_like_a_skill && !owners.contains(&&*verdict.definition.subject.folder) {
            verdict
                .demote(Status::Unloaded, "It lies above what Claude Code takes for the project.");
        }
    }
}

fn of_the_main_checkout(scan: &Scan) -> Vec<Verdict> {
    let Some(main) = scan.main_checkout() else { return Vec::new() };
    let mut verdicts = Vec::from_iter(scan.inherited(ID, &LOCAL_SETTINGS, &main, LOCAL.as_ref()));
    for (folder, row) in [(".claude/agents", AGENTS), (".claude/output-styles", STYLES)] {
        let Some(lender) = folders::lender_of(scan, folder) else { continue };
        for found in scan.markdown_files(&lender.join(folder)) {
            let inside = paths::relative(&lender, &found.path);
            if row.pattern_for(file_names::strip_suffix(&inside).0).is_some() {
                verdicts.extend(scan.inherited(ID, &row, &lender, &found.path));
            }
        }
    }
    verdicts
}

fn judge_as_the_main_session(scan: &Scan, agent: &mut Verdict, chosen: &str) {
    let name = scan.main_doc(agent).and_then(|doc| Header::read(&doc).text("name"));
    if agent.status.loads() && name.is_some_and(|name| name == chosen) {
        let reason = "`agent` in the settings makes it the main session, so its servers and its `initialPrompt` run at the start.";
        agent.demote(Status::Active, reason);
        Arc::make_mut(&mut agent.definition).subject.format = Format::MainAgent;
    }
}
