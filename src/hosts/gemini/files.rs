//! What else Gemini CLI reads from a project. Which `GEMINI.md` files load is exact.

use super::{AWAITS_TRUST, ID, PROJECT_SETTINGS, SYNTAX, path_rules, user_file};
use crate::content::effects::Meaning::*;
use crate::content::effects::{Base, Keys, Meaning};
use crate::content::{ALLOWS, Format};
use crate::files::paths;
use crate::hosts::plugin::PROMPT_FILE;
use crate::hosts::{FileRule, Reach, Scan, Verdict};
use crate::model::{Kind, Status, When};
use crate::syntax::settings::strings;
use serde_json::Value;
use std::path::{Path, PathBuf};

#[rustfmt::skip]
const KEYS: Keys = &[
    ("mcpServers", Servers),
    ("hooks", Hooks),
    ("mcp.serverCommand tools.discoveryCommand", Runs(When::Start)),
    ("tools.callCommand", Runs(When::Use)),
    ("tools.allowed tools.core", Tools),
    ("policyPaths adminPolicyPaths", Files(Base::Project)),
    ("general.defaultApprovalMode", Meaning::Mode { loose: "auto_edit", unguarded: "yolo" }),
    ("tools.sandbox hooksConfig.enabled", DropsGuardsIf("false")),
    ("tools.sandboxAllowedPaths tools.sandboxNetworkAccess tools.autoAccept hooksConfig.disabled", ALLOWS),
    ("sandboxAllowedPaths sandboxNetworkAccess advanced.excludedEnvVars", ALLOWS),
    ("security", AllowsUnless("null")),
    ("ide.enabled", ALLOWS),
    ("telemetry.otlpEndpoint", Redirects),
    ("telemetry.*", ALLOWS),
    ("context.fileName contextFileName context.includeDirectories", Places),
    ("context.importFormat context.memoryBoundaryMarkers skills", Loads),
    ("$schema ui model theme output privacy ide.hasSeenNudge  mcp.allowed", Inert),
    ("tools.exclude mcp.excluded", Guards),
    ("context.fileFiltering context.loadMemoryFromIncludeDirectories context.discoveryMaxDirs", Inert),
    ("general.vimMode general.preferredEditor general.checkpointing general.previewFeatures", Inert),
];

#[rustfmt::skip]
const VARIABLES: Keys = &[
    ("GEMINI_SYSTEM_MD", Instructions(Base::Project)),
    ("GEMINI_SANDBOX", DropsGuardsIf("false 0")),
    ("GOOGLE_GEMINI_BASE_URL GOOGLE_VERTEX_BASE_URL CODE_ASSIST_ENDPOINT HTTPS_PROXY HTTP_PROXY", Variable),
    ("NODE_OPTIONS BASH_ENV LD_PRELOAD GEMINI_WRITE_SYSTEM_MD GEMINI_CLI_HOME CODEX_HOME", Variable),
    ("GEMINI_SANDBOX_PROXY_COMMAND GEMINI_SANDBOX_IMAGE SANDBOX_FLAGS SANDBOX_MOUNTS SEATBELT_PROFILE", Variable),
];

#[rustfmt::skip]
pub const FILES: &[FileRule] = &[
    FileRule::instructions("GEMINI.md", Reach::UpwardsOrTouched),
    FileRule::json(PROJECT_SETTINGS, KEYS, Reach::Start),
    FileRule::settings(".gemini/.env .env", Format::Dotenv(VARIABLES), Reach::Upwards).if_it_has_an_effect(),
    FileRule::settings(".gemini/policies/*.toml", Format::Toml(&[("rule", Policy)]), Reach::Start)
        .manual("Gemini CLI 0.72 reads it only if `policyPaths` names it."),
    FileRule::new(Kind::Command, ".gemini/commands/**/*.toml", PROMPT_FILE, Reach::Start),
    FileRule::agents(".gemini/agents/*.md", Reach::Start),
    FileRule::code(".gemini/sandbox.bashrc", When::Start, Reach::Start)
        .manual("It runs in the container when the sandbox is on."),
];

fn texts(value: &Value) -> Vec<&str> {
    strings(value).chain(value.as_str()).collect()
}

pub fn judge(scan: &Scan, verdicts: &mut Vec<Verdict>) {
    let users = scan.settings(&user_file(scan), SYNTAX);
    judge_instructions(scan, &users, verdicts);
    let folders = scan.env.cwd.ancestors();
    let mut env_files =
        folders.flat_map(|folder| [".gemini/.env", ".env"].map(|name| folder.join(name)));
    let first_env_file = env_files.find(|file| scan.tree.is_file(file));
    let is_trusted = path_rules::trusts_workspace(scan, &users);
    for verdict in verdicts.iter_mut().filter(|verdict| verdict.kind() != Kind::Files) {
        if verdict.file.ends_with(".env") && Some(&verdict.file) != first_env_file.as_ref() {
            verdict.demote(Status::Shadowed, "Gemini CLI reads only the nearest .env file.");
        } else if !is_trusted {
            verdict.demote(Status::Untrusted, AWAITS_TRUST);
        }
    }
}

fn judge_instructions(scan: &Scan, users: &Value, verdicts: &mut Vec<Verdict>) {
    let env = scan.env;
    let projects = scan.project_settings(&env.cwd.join(PROJECT_SETTINGS), SYNTAX);
    let setting = |key: &str| texts(projects["context"].get(key).unwrap_or(&users["context"][key]));
    let markers = setting("memoryBoundaryMarkers");
    let root = if markers.is_empty() { &env.root } else { scan.root_marked_by(&markers) };
    let upwards = env.cwd.ancestors().take_while(|folder| folder.starts_with(root));
    let mut folders: Vec<PathBuf> = upwards.map(Path::to_owned).collect();
    for settings in [users, &projects] {
        let included = texts(&settings["context"]["includeDirectories"]).into_iter();
        folders.extend(included.map(|folder| paths::tidy(&env.cwd.join(env.expand_home(folder)))));
    }
    for verdict in verdicts.iter_mut().filter(|verdict| verdict.kind() == Kind::Instructions) {
        let folder = paths::parent(verdict.path.as_deref().unwrap_or(root));
        if folders.iter().any(|read| read == folder) {
            verdict.demote(Status::Active, "It is read when Gemini CLI starts here.");
        } else if !folder.starts_with(root) {
            let reason = "It lies above what Gemini CLI takes for the project.";
            verdict.demote(Status::Unloaded, reason);
        }
    }
    let names = setting("fileName");
    let mut add = |path: &Path, status| {
        if path.starts_with(env.project()) && !env.holds_home(paths::parent(path)) {
            let reason = "`context.fileName` names it.";
            verdicts.extend(scan.named_instructions(Some(ID), path, status, reason));
        }
    };
    for folder in &folders {
        names.iter().for_each(|name| add(&paths::tidy(&folder.join(name)), Status::Active));
    }
    let repo = if names.is_empty() { Default::default() } else { scan.project() };
    for (path, _) in &repo.markdown {
        if names.iter().any(|name| path.ends_with(name)) && !repo.leaves_out(paths::parent(path)) {
            add(path, Status::Manual);
        }
    }
}
