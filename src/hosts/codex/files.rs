//! What else Codex reads from a project. Which `AGENTS.md` files load is exact.

use super::project::Project;
use crate::content::effects::Meaning::*;
use crate::content::effects::{Base, Keys, Meaning};
use crate::content::{ALLOWS, Format, HOOKS_FILE};
use crate::files::MARKDOWN_BYTES;
use crate::hosts::{FileRule, Reach, Scan, Verdict};
use crate::model::{Kind, Status, When};
use crate::syntax::Syntax;
use crate::syntax::settings::strings;
use std::path::Path;

const NAMES: [&str; 2] = ["AGENTS.override.md", "AGENTS.md"];
const FALLBACKS: &str = "project_doc_fallback_filenames";

/// Codex ignores `notify` and the addresses in a repo's config, but they still show its intent.
#[rustfmt::skip]
const KEYS: Keys = &[
    ("mcp_servers", Servers),
    ("hooks", Hooks),
    ("notify", Runs(When::Event)),
    ("approval_policy", Meaning::Mode { loose: "on-failure", unguarded: "never" }),
    ("sandbox_mode", Meaning::Mode { loose: "workspace-write", unguarded: "danger-full-access" }),
    ("default_permissions", Meaning::Mode { loose: "*", unguarded: "danger-full-access :danger-full-access :danger-no-sandbox" }),
    ("features.hooks features.codex_hooks", DropsGuardsIf("false")),
    ("permissions sandbox_workspace_write approvals_reviewer auto_review log_dir sqlite_home", ALLOWS),
    ("web_search", AllowsUnless("disabled cached")),
    ("shell_environment_policy.set", Variables),
    ("shell_environment_policy.*", ALLOWS),
    ("model_instructions_file experimental_instructions_file", Instructions(Base::File)),
    ("agents.*.config_file", Files(Base::File)),
    ("instructions developer_instructions compact_prompt agents.*.description", Loads),
    ("plugins marketplaces project_doc_max_bytes project_doc_fallback_filenames model_provider profile", Loads),
    ("openai_base_url chatgpt_base_url model_providers.*.base_url", Redirects),
    ("otel.exporter.*.endpoint otel.trace_exporter.*.endpoint", Redirects),
    ("model model_reasoning_effort model_reasoning_summary model_verbosity personality tui", Inert),
    ("project_root_markers agents.max_threads agents.max_depth model_providers.*.name", Inert),
];

/// A subagent's file is a config of its own.
const AGENT_KEYS: Keys =
    &[("name description developer_instructions nickname_candidates", Inert), ("", Also(KEYS))];

pub const FILES: &[FileRule] = &[
    FileRule::instructions("AGENTS.md AGENTS.override.md", Reach::Upwards),
    FileRule::settings(".codex/config.toml", Format::Toml(KEYS), Reach::Upwards),
    FileRule::settings(".codex/hooks.json", HOOKS_FILE, Reach::Upwards),
    FileRule::settings(".codex/rules/*.rules", Format::Rules, Reach::Upwards),
    FileRule::new(Kind::Agent, ".codex/agents/**/*.toml", Format::Toml(AGENT_KEYS), Reach::Upwards),
];

pub fn judge(scan: &Scan, verdicts: &mut Vec<Verdict>) {
    let project = Project::of(scan);
    for verdict in verdicts.iter_mut().filter(|verdict| verdict.kind() != Kind::Files) {
        if !project.folders.contains(&&*verdict.definition.subject.folder) {
            verdict.demote(Status::Unloaded, "It lies above what Codex takes for the project.");
        } else if verdict.kind() != Kind::Instructions && project.is_trusted != Some(true) {
            verdict
                .demote(Status::Untrusted, "It applies once Codex is told to trust this project.");
        }
    }
    let names_in =
        |list| strings(list).filter(|name| !name.contains(['/', '\\'])).collect::<Vec<_>>();
    let names = [NAMES.to_vec(), names_in(project.setting(FALLBACKS))].concat();
    let mut room = project.setting("project_doc_max_bytes").as_u64().unwrap_or(32_768);
    for folder in &project.folders {
        let first = names.iter().find(|name| scan.tree.is_file(&folder.join(name)));
        if !scan.env.holds_home(folder) {
            add_fallbacks(scan, folder, &names[NAMES.len()..], Status::Active, verdicts);
            let is_here = |verdict: &&mut Verdict| {
                verdict.kind() == Kind::Instructions
                    && verdict.path.as_ref().and_then(|path| path.parent()) == Some(folder)
            };
            for verdict in verdicts.iter_mut().filter(is_here) {
                if project.is_trusted == Some(false) {
                    verdict.demote(Status::Untrusted, "Codex was told not to trust this project.");
                } else if let Some(first) = first
                    && verdict.path != Some(folder.join(first))
                {
                    verdict.demote(
                        Status::Shadowed,
                        format!("Codex reads one file a folder, and takes {first}."),
                    );
                } else if room == 0 {
                    verdict.demote(
                        Status::OverBudget,
                        "The files above it leave no room in project_doc_max_bytes.",
                    );
                }
            }
        }
        room = room.saturating_sub(first.map_or(0, |name| cost_of(scan, &folder.join(name))));
    }
    let own = [
        FileRule::settings("*config.toml", Format::Toml(KEYS), Reach::Start),
        FileRule::settings("hooks.json", HOOKS_FILE, Reach::Start),
        FILES[0],
    ];
    for row in &own {
        verdicts.extend(scan.files_in(
            super::ID,
            row,
            &super::folder(scan.env),
            "CODEX_HOME makes it count as your own.",
        ));
    }
    // One answer to Codex's question makes the project's own names count.
    if project.is_trusted != Some(true) {
        for owner in project.folders.iter().filter(|folder| !scan.env.holds_home(folder)) {
            let config = scan
                .try_settings(&owner.join(".codex/config.toml"), Syntax::Toml)
                .unwrap_or_default();
            let names: Vec<&str> =
                strings(&config[FALLBACKS]).filter(|name| !name.contains(['/', '\\'])).collect();
            for folder in project.folders.iter().filter(|folder| !scan.env.holds_home(folder)) {
                add_fallbacks(scan, folder, &names, Status::Untrusted, verdicts);
            }
        }
    }
}

fn add_fallbacks(
    scan: &Scan,
    folder: &Path,
    names: &[&str],
    status: Status,
    verdicts: &mut Vec<Verdict>,
) {
    let reason = format!(
        "`{FALLBACKS}` names it{}.",
        if status == Status::Untrusted { ", once Codex is told to trust this project" } else { "" }
    );
    let named = names.iter().filter(|name| !NAMES.contains(name));
    verdicts.extend(named.filter_map(|name| {
        scan.named_instructions(Some(super::ID), &folder.join(name), status, &reason)
    }));
}

/// A blank file costs nothing. One that a link leads to is never read, so it goes by its size.
fn cost_of(scan: &Scan, file: &Path) -> u64 {
    let is_blank = !scan.tree.is_link(file)
        && scan.tree.read(file, MARKDOWN_BYTES).is_ok_and(|bytes| bytes.trim_ascii().is_empty());
    if is_blank { 0 } else { scan.tree.stat(file).map_or(0, |stat| stat.size) }
}
