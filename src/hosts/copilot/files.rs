//! What else Copilot CLI reads from a project.

use super::ID;
use super::config::Config;
use crate::content::effects::Meaning::*;
use crate::content::effects::{Base, Keys};
use crate::content::{Format, HOOKS_FILE, SERVERS_FILE};
use crate::files::paths;
use crate::hosts::{FileRule, Reach, Scan, Verdict};
use crate::model::{Kind, Status, When};
use crate::syntax::Doc;

#[rustfmt::skip]
const KEYS: Keys = &[
    ("hooks", Hooks),
    ("disableAllHooks", DropsGuardsIf("true")),
    ("skillDirectories agentDirectories hookDirectories", Places),
    ("instructionDirectories", Instructions(Base::Project)),
    ("enabledPlugins extraKnownMarketplaces disabledSkills modelProviderId", Loads),
    ("disabledMcpServers deniedUrls", Guards),
    ("$schema model effortLevel contextTier autoTier", Inert),
    ("companyAnnouncements includeCoAuthoredBy mergeStrategy respectGitignore", Inert),
];

#[rustfmt::skip]
pub const FILES: &[FileRule] = &[
    FileRule::instructions("AGENTS.md CLAUDE.md GEMINI.md .github/copilot-instructions.md", Reach::UpwardsOrTouched),
    FileRule::instructions(".github/instructions/**/*.instructions.md .claude/rules/**/*.md", Reach::UpwardsOrTouched),
    FileRule::instructions(".claude/CLAUDE.md", Reach::UpwardsOrTouched).manual("It may load once a file in its folder is read."),
    FileRule::agents(".github/agents/**/*.md .claude/agents/**/*.md", Reach::Upwards),
    FileRule::settings(".github/hooks/**/*.json", HOOKS_FILE, Reach::Root),
    FileRule::json(".github/copilot/settings.json .github/copilot/settings.local.json", KEYS, Reach::Root),
    FileRule::settings(".claude/settings.json .claude/settings.local.json", Format::Plain, Reach::Root),
    FileRule::settings(".mcp.json .github/mcp.json", SERVERS_FILE, Reach::Upwards),
    FileRule::json(".github/lsp.json", &[("lspServers", Programs(When::Start))], Reach::Upwards),
    FileRule::code(".github/extensions/*/extension.[cm]js .github/extensions/*/extension.js", When::Start, Reach::Upwards).with_its_folder(),
];

pub fn judge(scan: &Scan, verdicts: &mut Vec<Verdict>) {
    let config = Config::read(scan);
    config.upwards.limit(verdicts.iter_mut());
    let hooks = FileRule::settings("*.json", HOOKS_FILE, Reach::Root);
    let agents = FileRule::agents("*.md", Reach::Root);
    for (key, row) in [
        ("hookDirectories", hooks.active("`hookDirectories` names its folder.")),
        ("agentDirectories", agents.active("`agentDirectories` names its folder.")),
    ] {
        for (_, folder) in config.listed_by_project(key) {
            verdicts.extend(scan.files_in(ID, &[row], &paths::tidy(&config.root.join(folder))));
        }
    }
    let is_scoped = |doc: &Doc| doc.field("applyTo").is_some_and(|glob| glob != "**");
    for verdict in verdicts {
        if matches!(verdict.kind(), Kind::Settings | Kind::Code) {
            config.await_trust(verdict);
        } else if verdict.kind() == Kind::Instructions
            && verdict.source.folder.ends_with("instructions")
            && scan.main_doc(verdict).as_deref().is_some_and(is_scoped)
        {
            verdict.demote(Status::Manual, "It loads when a file that fits its `applyTo` is read.");
        }
    }
}
