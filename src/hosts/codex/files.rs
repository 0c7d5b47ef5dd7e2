//! What else Codex reads from a project. Which `AGENTS.md` files load is exact.

use super::project::{CONFIG, Project, config_in};
use crate::content::effects::Meaning::*;
use crate::content::effects::{Base, Keys, Meaning};
use crate::content::{ALLOWS, Format, HOOKS_FILE};
use crate::files::{MARKDOWN_BYTES, paths};
use crate::hosts::{Cut, FileRule, Reach, Scan, Verdict};
use crate::model::{Kind, Status, When};
use crate::syntax::settings::strings;
use crate::text::with_commas;
use serde_json::Value;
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

const ENVIRONMENT: Keys =
    &[("setup cleanup", Runs(When::Event)), ("actions", Runs(When::Use)), ("version name", Inert)];

const CONFIG_RULE: FileRule = FileRule::settings(CONFIG, Format::Toml(KEYS), Reach::Upwards);
const HOOKS_RULE: FileRule = FileRule::settings(".codex/hooks.json", HOOKS_FILE, Reach::Upwards);

pub const FILES: &[FileRule] = &[
    FileRule::instructions("AGENTS.md AGENTS.override.md", Reach::Upwards),
    CONFIG_RULE,
    HOOKS_RULE,
    FileRule::settings(".codex/environments/*.toml", Format::Toml(ENVIRONMENT), Reach::Upwards)
        .active("Its setup script runs when the Codex app makes a worktree."),
    FileRule::settings(".codex/rules/*.rules", Format::Rules, Reach::Upwards),
    FileRule::new(Kind::Agent, ".codex/agents/**/*.toml", Format::Toml(AGENT_KEYS), Reach::Upwards),
];

pub fn judge(scan: &Scan, verdicts: &mut Vec<Verdict>) {
    let project = Project::of(scan);
    let is_trusted = project.is_trusted == Some(true);
    for verdict in verdicts.iter_mut().filter(|verdict| verdict.kind() != Kind::Files) {
        if !project.folders.contains(&&*verdict.definition.subject.folder) {
            verdict.demote(Status::Unloaded, "It lies above what Codex takes for the project.");
        }
    }
    verdicts.extend(hooks_of_the_main_checkout(scan, &project));
    let needs_trust =
        |verdict: &&mut Verdict| matches!(verdict.kind(), Kind::Settings | Kind::Agent);
    for verdict in verdicts.iter_mut().filter(needs_trust) {
        if !is_trusted {
            verdict
                .demote(Status::Untrusted, "It applies once Codex is told to trust this project.");
        } else if verdict.file.ends_with("hooks.json")
            && !project.trusts_a_hook_in(scan, &verdict.file)
        {
            let reason = "Its hooks run once Codex is told to trust them, or is started with `--dangerously-bypass-hook-trust`.";
            verdict.demote(Status::Untrusted, reason);
        }
    }
    judge_instructions(scan, &project, verdicts);
    let own = [
        FileRule::settings("*config.toml", Format::Toml(KEYS), Reach::Start),
        FileRule::settings("hooks.json", HOOKS_FILE, Reach::Start),
        FILES[0],
    ];
    verdicts.extend(scan.users_files_in(super::ID, &own, &super::folder(scan.env), "CODEX_HOME"));
    // One answer to Codex's question makes the project's own names count.
    let folders = || project.folders.iter().filter(|folder| !scan.env.holds_home(folder));
    for config in folders().filter(|_| !is_trusted).map(|owner| config_in(scan, owner)) {
        for folder in folders() {
            verdicts.extend(fallbacks(scan, folder, &config[FALLBACKS], Status::Untrusted));
        }
    }
}

/// In a worktree, Codex takes the hooks of each `.codex` from the same folder of the main checkout.
fn hooks_of_the_main_checkout(scan: &Scan, project: &Project) -> Vec<Verdict> {
    let Some(main) = scan.main_checkout() else { return Vec::new() };
    let mut verdicts = Vec::new();
    let folders =
        project.folders.iter().filter(|folder| scan.tree.is_folder(&folder.join(".codex")));
    for inside in folders.filter_map(|folder| folder.strip_prefix(&scan.env.root).ok()) {
        let owner = paths::tidy(&main.join(inside));
        let config = config_in(scan, &owner).get("hooks").map(|_| CONFIG_RULE);
        for row in [HOOKS_RULE].into_iter().chain(config) {
            verdicts.extend(scan.inherited(super::ID, &row, &owner, row.patterns.as_ref()));
        }
    }
    verdicts
}

fn judge_instructions(scan: &Scan, project: &Project, verdicts: &mut Vec<Verdict>) {
    let listed = project.setting(FALLBACKS);
    let limit = project.setting("project_doc_max_bytes").as_u64().unwrap_or(32_768) as usize;
    let (mut room, budget) =
        (limit, format!("the {} bytes of project_doc_max_bytes", with_commas(limit)));
    for folder in &project.folders {
        let mut names = NAMES.into_iter().chain(names_in(listed));
        let first = names.find(|name| scan.tree.is_file(&folder.join(name)));
        let size = first.map_or(0, |name| cost_of(scan, &folder.join(name))) as usize;
        if !scan.env.holds_home(folder) {
            verdicts.extend(fallbacks(scan, folder, listed, Status::Active));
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
                    let reason = format!("Codex reads one file a folder, and takes {first}.");
                    verdict.demote(Status::Shadowed, reason);
                } else if room == 0 {
                    let reason = format!("The files above it leave no room in {budget}.");
                    verdict.demote(Status::OverBudget, reason);
                } else if size > room && verdict.status.loads() {
                    let [kept, all] = [room, size].map(with_commas);
                    let caveat =
                        format!("It is cut after {kept} of its {all} bytes, to fit {budget}.");
                    verdict.cut_to(room, Cut::Shortened, &caveat);
                }
            }
        }
        room = room.saturating_sub(size);
    }
}

fn names_in(list: &Value) -> impl Iterator<Item = &str> {
    strings(list).filter(|name| !name.contains(['/', '\\']) && !NAMES.contains(name))
}

fn fallbacks(scan: &Scan, folder: &Path, list: &Value, status: Status) -> Vec<Verdict> {
    let when =
        if status == Status::Active { "" } else { ", once Codex is told to trust this project" };
    let reason = format!("`{FALLBACKS}` names it{when}.");
    let judge =
        |name| scan.named_instructions(Some(super::ID), &folder.join(name), status, &reason);
    names_in(list).filter_map(judge).collect()
}

/// A blank file costs nothing. One that a link leads to is never read, so it goes by its size.
fn cost_of(scan: &Scan, file: &Path) -> u64 {
    let is_blank = !scan.tree.is_link(file)
        && scan.tree.read(file, MARKDOWN_BYTES).is_ok_and(|bytes| bytes.trim_ascii().is_empty());
    if is_blank { 0 } else { scan.tree.stat(file).map_or(0, |stat| stat.size) }
}
