//! What else Copilot CLI reads from a project.

use super::config::Config;
use super::{AWAITS_TRUST, ID};
use crate::content::effects::Meaning::*;
use crate::content::effects::{Base, Keys};
use crate::content::{Format, HOOKS_FILE, SERVERS_FILE};
use crate::hosts::{FileRule, Reach, Scan, Verdict};
use crate::model::{Kind, Status, When};

#[rustfmt::skip]
const KEYS: Keys = &[
    ("hooks", Hooks),
    ("disableAllHooks", DropsGuardsIf("true")),
    ("skillDirectories agentDirectories hookDirectories", Places),
    ("instructionDirectories", Instructions(Base::Project)),
    ("enabledPlugins extraKnownMarketplaces disabledSkills modelProviderId", Loads),
    ("$schema disabledMcpServers deniedUrls model effortLevel contextTier autoTier", Inert),
    ("companyAnnouncements includeCoAuthoredBy mergeStrategy respectGitignore", Inert),
];

pub const FILES: &[FileRule] = &[
    FileRule::instructions(
        "AGENTS.md CLAUDE.md GEMINI.md .github/copilot-instructions.md",
        Reach::UpwardsOrTouched,
    ),
    FileRule::instructions(
        ".github/instructions/**/*.instructions.md .claude/rules/*.md",
        Reach::Upwards,
    ),
    FileRule::new(
        Kind::Agent,
        ".github/agents/*.md .claude/agents/*.md",
        Format::Agent,
        Reach::Upwards,
    ),
    FileRule::settings(".github/hooks/**/*.json", HOOKS_FILE, Reach::Root),
    FileRule::settings(
        ".github/copilot/settings.json .github/copilot/settings.local.json",
        Format::Json(KEYS),
        Reach::Root,
    ),
    FileRule::settings(
        ".claude/settings.json .claude/settings.local.json",
        Format::Plain,
        Reach::Root,
    ),
    FileRule::settings(".mcp.json .github/mcp.json", SERVERS_FILE, Reach::Upwards),
    FileRule::settings(
        ".github/lsp.json",
        Format::Json(&[("lspServers", Programs(When::Start))]),
        Reach::Upwards,
    ),
    FileRule::new(
        Kind::Code,
        ".github/extensions/*/extension.mjs",
        Format::Code(When::Start),
        Reach::Upwards,
    )
    .with_its_folder(),
];

pub fn judge(scan: &Scan, verdicts: &mut Vec<Verdict>) {
    let config = Config::read(scan);
    config.upwards.limit(verdicts);
    let named = [
        ("hookDirectories", FileRule::settings("*.json", HOOKS_FILE, Reach::Root)),
        ("agentDirectories", FileRule::new(Kind::Agent, "*.md", Format::Agent, Reach::Root)),
    ];
    for (key, row) in &named {
        for (_, folder) in config.listed_by_project(key) {
            verdicts.extend(scan.files_in(
                ID,
                row,
                &crate::files::paths::tidy(&config.root.join(folder)),
                &format!("`{key}` names its folder."),
            ));
        }
    }
    for verdict in verdicts {
        let is_scoped = || {
            scan.main_doc(verdict)
                .is_some_and(|doc| doc.field("applyTo").is_some_and(|glob| glob != "**"))
        };
        match verdict.kind() {
            Kind::Settings | Kind::Code if !config.is_trusted => {
                verdict.demote(Status::Untrusted, AWAITS_TRUST)
            }
            Kind::Instructions
                if verdict.source.folder.ends_with("instructions") && is_scoped() =>
            {
                verdict.demote(
                    Status::Manual,
                    "It loads when a file that fits its `applyTo` is read.",
                );
            }
            _ => {}
        }
    }
}
