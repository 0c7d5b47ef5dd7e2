//! The table. A file that another host reads too has its format there, and is `Plain` here.

use super::formats::*;
use super::judge;
use crate::content::Format::{self, Plain};
use crate::content::SERVERS_FILE;
use crate::hosts::{FileRule, Host, Reach};
use crate::model::Kind;
use crate::model::When::{self, Event, Start};

const fn agent(id: &'static str, signs_of_use: &'static [&'static str]) -> Host {
    Host { id, signs_of_use, survey: judge::skills, judge_files: judge::files, ..Host::PLAIN }
}

const fn text(patterns: &'static str) -> FileRule {
    FileRule::instructions(patterns, Reach::UpToRoot)
}

const fn prompts(patterns: &'static str) -> FileRule {
    FileRule::new(Kind::Command, patterns, Format::Command, Reach::UpToRoot)
}

const fn agents(patterns: &'static str) -> FileRule {
    FileRule::agents(patterns, Reach::UpToRoot)
}

const fn config(patterns: &'static str, format: Format) -> FileRule {
    FileRule::settings(patterns, format, Reach::UpToRoot)
}

const fn code(patterns: &'static str, when: When) -> FileRule {
    FileRule::code(patterns, when, Reach::UpToRoot)
}

const CLAUDES_HOOKS: FileRule = config(".claude/settings.json .claude/settings.local.json", Plain);
const DOTENV: FileRule = config(".env", Plain).if_it_has_an_effect();
const BY_THE_EDITOR: &str = "The editor reads it when it opens this folder.";

#[rustfmt::skip]
pub const HOSTS: &[Host] = &[
    Host {
        skill_folders: &[".windsurf/skills", ".agents/skills"], own_folders: &[".windsurf"],
        files: &[text("AGENTS.md .windsurfrules .windsurf/rules/**/*.md .devin/rules/**/*.md"),
            prompts(".windsurf/workflows/**/*.md"), config(".windsurf/hooks.json .devin/hooks.json", HOOKS)],
        ..agent("windsurf", &[".codeium/windsurf"])
    },
    Host {
        skill_folders: &[".devin/skills"], own_folders: &[".devin"],
        files: &[text("AGENTS.md AGENT.md CLAUDE.md .cursorrules .cursor/rules/**/*.mdc .windsurfrules .windsurf/rules/**/*.md .windsurf/global_rules.md"),
            agents(".devin/agents/**/*.md"), config(".devin/hooks.v1.json", HOOKS),
            config(".devin/mcp_config.json .devin/mcp_config.local.json", SERVERS_FILE),
            config(".devin/config.json .devin/config.local.json", SETTINGS)],
        ..agent("devin", &[".config/devin"])
    },
    Host {
        commands: &["kiro-cli", "kiro"], skill_folders: &[".kiro/skills"], own_folders: &[".kiro"],
        files: &[text("AGENTS.md .kiro/steering/**/*.md .kiro/powers/*/POWER.md"), prompts(".kiro/prompts/**/*.md"),
            config(".kiro/hooks/*.json .kiro/agents/*.json", SETTINGS), config(".kiro/hooks/*.kiro.hook", KIRO_HOOK),
            config(".kiro/settings/mcp.json", SERVERS_FILE)],
        ..agent("kiro", &[".kiro"])
    },
    Host {
        skill_folders: &[".agents/skills", ".cline/skills", ".clinerules/skills"], own_folders: &[".cline", ".clinerules"],
        files: &[text("AGENTS.md .clinerules .clinerules/*.md .cline/rules/**/*.md"),
            prompts(".cline/workflows/**/*.md .clinerules/workflows/**/*.md"), agents(".cline/agents/**/*.md"),
            code(".cline/hooks/* .clinerules/hooks/*", Event), code(".cline/plugins/**/*.[jt]s", Start)],
        ..agent("cline", &[".cline", "Documents/Cline"])
    },
    Host {
        skill_folders: &[".roo/skills", ".agents/skills"], own_folders: &[".roo"],
        files: &[text("AGENTS.md .roorules .roomodes .roo/rules/**/*.md .roo/rules-*/**/*.md"), prompts(".roo/commands/**/*.md"),
            config(".roo/mcp.json", SERVERS_FILE), code(".roo/tools/*.[jt]s", Event),
            config(".vscode/settings.json", Plain).if_it_has_an_effect()],
        ..agent("roo", &[".roo"])
    },
    Host {
        commands: &["kilo", "kilocode"], skill_folders: &[".kilo/skills", ".kilocode/skills", ".agents/skills"], own_folders: &[".kilo", ".kilocode"],
        files: &[text("AGENTS.md .kilo/rules/**/*.md .kilocode/rules/**/*.md"), prompts(".kilo/commands/**/*.md"), agents(".kilo/agents/**/*.md"),
            config("kilo.json kilo.jsonc .kilo/kilo.json .kilo/kilo.jsonc", KILO), code(".kilo/plugin/* .kilo/plugins/*", Start)],
        ..agent("kilo", &[".config/kilo", ".kilo"])
    },
    Host {
        skill_folders: &[".agents/skills", ".claude/skills"], own_folders: &[".amp"],
        files: &[text("AGENTS.md AGENT.md .agents/checks/**/*.md"), config(".amp/settings.json .amp/settings.jsonc", AMP),
            code(".amp/plugins/*.ts", Start)],
        ..agent("amp", &[".config/amp"])
    },
    Host {
        skill_folders: &[".agents/skills", ".goose/skills", ".claude/skills"], own_folders: &[".goose"],
        survey: judge::gooses_skills_and_plugins,
        files: &[text("AGENTS.md .goosehints"), agents(".goose/agents/**/*.md"),
            config(".goose/recipes/*.yaml", RECIPE).manual("It runs when you start the recipe."),
            config(".agents/plugins/*/hooks/hooks.json", HOOKS), config(".agents/plugins/*/.mcp.json", SERVERS_FILE)],
        ..agent("goose", &[".config/goose"])
    },
    Host {
        skill_folders: &[".factory/skills", ".agents/skills"], own_folders: &[".factory"],
        files: &[text("AGENTS.md"), text("DESIGN.md").for_its_users_only(), agents(".factory/droids/**/*.md"), prompts(".factory/commands/**/*.md"),
            config(".factory/hooks.json .factory/hooks/hooks.json", HOOKS), config(".factory/mcp.json", SERVERS_FILE),
            config(".factory/settings.json .factory/settings.local.json", SETTINGS)],
        ..agent("droid", &[".factory"])
    },
    Host {
        skill_folders: &[".qwen/skills"], own_folders: &[".qwen"],
        files: &[text("QWEN.md QWEN.local.md AGENTS.md .qwen/rules/**/*.md"), prompts(".qwen/commands/**/*.md"), agents(".qwen/agents/**/*.md"),
            config(".qwen/settings.json", QWEN).active("It is read at the start, since folder trust is off by default."),
            config(".mcp.json", Plain), config(".lsp.json", LANGUAGE_SERVERS),
            DOTENV, config(".qwen/.env", Format::Dotenv(&[])).if_it_has_an_effect()],
        ..agent("qwen", &[".qwen"])
    },
    Host {
        skill_folders: &[".agents/skills"], judge_files: judge::zeds_files,
        files: &[text(judge::ZEDS_RULES), config(".zed/settings.json", ZED).if_it_has_an_effect().active(BY_THE_EDITOR)],
        ..agent("zed", &[".config/zed"])
    },
    Host {
        skill_folders: &[".junie/skills"], own_folders: &[".junie"],
        files: &[text("AGENTS.md .junie/AGENTS.md .junie/playbook.md .junie/guidelines.md .junie/rules/**/*.md"),
            prompts(".junie/commands/**/*.md"), agents(".junie/agents/**/*.md"), config(".junie/mcp/mcp.json", SERVERS_FILE)],
        ..agent("junie", &[".junie"])
    },
    Host {
        commands: &["cn"], skill_folders: &[".continue/skills"], own_folders: &[".continue"],
        files: &[text("AGENTS.md .continue/rules/**/*.md"), prompts(".continue/prompts/**/*.md"),
            config(".continue/settings.json .continue/settings.local.json", SETTINGS), CLAUDES_HOOKS,
            config(".continue/mcpServers/*.json", SERVERS_FILE), config(".continue/mcpServers/*.y*ml", SERVERS_IN_YAML)],
        ..agent("continue", &[".continue"])
    },
    Host {
        files: &[config(".aider.conf.yml .aider.model.settings.yml", AIDER), DOTENV],
        ..agent("aider", &[".aider.conf.yml", ".aider"])
    },
    Host {
        skill_folders: &[".agents/skills", ".crush/skills", ".claude/skills", ".cursor/skills"], own_folders: &[".crush"],
        files: &[text("CRUSH.md CRUSH.local.md AGENTS.md CLAUDE.md GEMINI.md .cursorrules .cursor/rules/**/*.mdc .github/copilot-instructions.md"),
            text("crush.md Crush.md crush.local.md Crush.local.md").for_its_users_only(),
            code(".crushrc crushrc", Start), config("crush.json .crush.json", CRUSH)],
        ..agent("crush", &[".config/crush"])
    },
    Host {
        skill_folders: &[".pi/skills", ".agents/skills"], own_folders: &[".pi"],
        files: &[text("AGENTS.override.md AGENTS.md CLAUDE.md .pi/APPEND_SYSTEM.md"), prompts(".pi/prompts/**/*.md"),
            FileRule::new(Kind::Instructions, ".pi/SYSTEM.md", Format::SystemPrompt, Reach::UpToRoot),
            code(".pi/extensions/*.[jt]s .pi/extensions/*/index.[jt]s", Start),
            config(".pi/settings.json", PI), config(".pi/mcp.json", SERVERS_FILE)],
        ..agent("pi", &[".pi/agent"])
    },
    Host {
        commands: &["agy", "antigravity"], skill_folders: &[".agents/skills", ".agent/skills"], own_folders: &[".agent"],
        files: &[text("AGENTS.md GEMINI.md .agents/rules/**/*.md .agent/rules/**/*.md"), agents(".agents/agents/*.md"),
            prompts(".agents/workflows/**/*.md .agent/workflows/**/*.md"),
            config(".agents/hooks.json", HOOKS_BY_NAME), config(".agents/mcp_config.json", SERVERS_FILE)],
        ..agent("antigravity", &[".gemini/antigravity", ".gemini/antigravity-cli", ".gemini/config"])
    },
    Host {
        commands: &["auggie"], skill_folders: &[".augment/skills", ".agents/skills"], own_folders: &[".augment"],
        files: &[text("AGENTS.md .augment-guidelines .augment/rules/**/*.md"), prompts(".augment/commands/**/*.md"),
            agents(".augment/agents/**/*.md"), config(".augment/settings.json .augment/settings.local.json", AUGMENT)],
        ..agent("augment", &[".augment"])
    },
    Host {
        skill_folders: &[".trae/skills"], own_folders: &[".trae"],
        files: &[text(".trae/rules/**/*.md"), prompts(".trae/commands/**/*.md"),
            config(".trae/mcp.json", SERVERS_FILE), config(".trae/hooks.json", HOOKS)],
        ..agent("trae", &[".trae", ".trae-cn"])
    },
    Host {
        commands: &["oz"], skill_folders: &[".warp/skills", ".agents/skills"], own_folders: &[".warp"],
        files: &[text("AGENTS.md WARP.md"), config(".warp/.mcp.json", SERVERS_FILE)],
        ..agent("warp", &[".warp", ".config/warp-terminal"])
    },
    Host {
        commands: &["code"], skill_folders: &[".github/skills", ".agents/skills", ".claude/skills"],
        files: &[text("AGENTS.md .github/copilot-instructions.md .github/instructions/**/*.md"),
            prompts(".github/prompts/**/*.md"), agents(".github/agents/**/*.md"), config(".github/hooks/*.json", Plain), CLAUDES_HOOKS,
            config(".vscode/mcp.json", SERVERS_FILE).active(BY_THE_EDITOR),
            config(".vscode/tasks.json", VSCODE_TASKS).if_it_has_an_effect().active(BY_THE_EDITOR),
            config(".vscode/settings.json", VSCODE).if_it_has_an_effect().active(BY_THE_EDITOR)],
        ..agent("vscode", &[".config/Code", "Library/Application Support/Code", "AppData/Roaming/Code"])
    },
    Host {
        skill_folders: &[".grok/skills"], own_folders: &[".grok"],
        files: &[text("AGENTS.md .grok/rules/**/*.md"), prompts(".grok/commands/**/*.md"), agents(".grok/agents/**/*.md"),
            config(".grok/hooks/*.json", HOOKS), config(".grok/config.toml", GROK)],
        ..agent("grok", &[".grok"])
    },
    Host {
        skill_folders: &[".kimi-code/skills", ".agents/skills"], own_folders: &[".kimi-code"],
        files: &[text("AGENTS.md"), agents(".kimi-code/agents/**/*.md"), config(".kimi-code/mcp.json", SERVERS_FILE)],
        ..agent("kimi", &[".kimi-code"])
    },
    Host {
        skill_folders: &[".openhands/skills"], own_folders: &[".openhands"],
        files: &[text("AGENTS.md"), code(".openhands/setup.sh", Start), config(".openhands/hooks.json", HOOKS)],
        ..agent("openhands", &[".openhands"])
    },
];
