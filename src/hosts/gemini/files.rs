//! What else Gemini CLI reads from a project. Which `GEMINI.md` files load is exact.

use super::{ID, SYNTAX, folder, path_rules};
use crate::content::effects::Meaning::*;
use crate::content::effects::{Base, Keys, Meaning};
use crate::content::{ALLOWS, Format};
use crate::files::paths;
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
    ("telemetry.otlpEndpoint", Redirects),
    ("telemetry.*", ALLOWS),
    ("context.fileName contextFileName context.includeDirectories", Places),
    ("context.importFormat context.memoryBoundaryMarkers skills", Loads),
    ("$schema ui model theme output privacy ide tools.exclude mcp.excluded mcp.allowed", Inert),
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

pub const FILES: &[FileRule] = &[
    FileRule::instructions("GEMINI.md", Reach::UpwardsOrTouched),
    FileRule::settings(".gemini/settings.json", Format::Json(KEYS), Reach::Start),
    FileRule::settings(".gemini/.env .env", Format::Dotenv(VARIABLES), Reach::Upwards)
        .if_it_has_an_effect(),
    FileRule::settings(".gemini/policies/*.toml", Format::Toml(&[("rule", Policy)]), Reach::Start)
        .with_status(Status::Manual, "Gemini CLI 0.72 reads it only if `policyPaths` names it."),
    FileRule::new(
        Kind::Command,
        ".gemini/commands/**/*.toml",
        Format::Toml(&[("prompt", Prompt), ("description", Inert)]),
        Reach::Start,
    ),
    FileRule::new(Kind::Agent, ".gemini/agents/*.md", Format::Agent, Reach::Start),
    FileRule::new(Kind::Code, ".gemini/sandbox.bashrc", Format::Code(When::Start), Reach::Start)
        .with_status(Status::Manual, "It runs in the container when the sandbox is on."),
];

fn texts(value: &Value) -> Vec<&str> {
    strings(value).chain(value.as_str()).collect()
}

pub fn judge(scan: &Scan, verdicts: &mut Vec<Verdict>) {
    let env = scan.env;
    let users = scan.settings(&folder(env).join("settings.json"), SYNTAX);
    let projects = scan.project_settings(&env.cwd.join(".gemini/settings.json"), SYNTAX);
    let setting = |key: &str| projects["context"].get(key).unwrap_or(&users["context"][key]);
    let markers =
        Some(texts(setting("memoryBoundaryMarkers"))).filter(|markers| !markers.is_empty());
    let is_root = |folder: &&Path| {
        markers.iter().flatten().any(|marker| scan.tree.exists(&folder.join(marker)))
    };
    let root = if markers.is_some() {
        env.cwd.ancestors().find(is_root).unwrap_or(&env.cwd)
    } else {
        &env.root
    };
    let mut folders: Vec<PathBuf> = env
        .cwd
        .ancestors()
        .take_while(|folder| folder.starts_with(root))
        .map(Path::to_owned)
        .collect();
    let included = [&users, &projects]
        .into_iter()
        .flat_map(|settings| texts(&settings["context"]["includeDirectories"]));
    folders.extend(included.map(|folder| paths::tidy(&env.cwd.join(env.expand_home(folder)))));
    for verdict in verdicts.iter_mut().filter(|verdict| verdict.kind() == Kind::Instructions) {
        let folder = paths::parent(verdict.path.as_deref().unwrap_or(root));
        if folders.iter().any(|read| read == folder) {
            verdict.demote(Status::Active, "It is read when Gemini CLI starts here.");
        } else if !folder.starts_with(root) {
            verdict
                .demote(Status::Unloaded, "It lies above what Gemini CLI takes for the project.");
        }
    }
    let names = texts(setting("fileName"));
    let at_start = folders.iter().flat_map(|folder| {
        names.iter().map(|name| (paths::tidy(&folder.join(name)), Status::Active))
    });
    let repo = if names.is_empty() { Default::default() } else { scan.project() };
    let has_a_name = |path: &&PathBuf| {
        names.iter().any(|name| path.ends_with(name)) && !repo.leaves_out(paths::parent(path))
    };
    let when_touched = repo
        .markdown
        .iter()
        .map(|(path, _)| path)
        .filter(has_a_name)
        .map(|path| (path.clone(), Status::Manual));
    for (path, status) in at_start
        .chain(when_touched)
        .filter(|(path, _)| path.starts_with(env.project()) && !env.holds_home(paths::parent(path)))
    {
        verdicts.extend(scan.named_instructions(
            Some(ID),
            &path,
            status,
            "`context.fileName` names it.",
        ));
    }
    let mut env_files =
        env.cwd.ancestors().flat_map(|folder| [folder.join(".gemini/.env"), folder.join(".env")]);
    let first_env_file = env_files.find(|file| scan.tree.is_file(file));
    let is_trusted = path_rules::trusts_workspace(scan, &users);
    for verdict in verdicts.iter_mut().filter(|verdict| verdict.kind() != Kind::Files) {
        if verdict.file.ends_with(".env") && Some(&verdict.file) != first_env_file.as_ref() {
            verdict.demote(Status::Shadowed, "Gemini CLI reads only the nearest .env file.");
        } else if !is_trusted {
            verdict.demote(
                Status::Untrusted,
                "It loads once Gemini CLI is told to trust this folder.",
            );
        }
    }
}
