//! Codex 0.177: every `SKILL.md` down to six folders loads, whatever its name and the project's trust.

mod files;
pub(super) mod header;
mod plugins;
mod project;
mod switches;

use super::{FoundFile, Host, HostAnswer, LaunchFlag, Scan, Source, Verdict, first_wins};
use crate::content::CODEX_METADATA;
use crate::files::{Env, paths};
use crate::model::Scope;
use crate::syntax::{Doc, Header, Syntax};
use std::path::PathBuf;
use switches::SkillsConfig;

const ID: &str = "codex";
const PROJECT_FOLDERS: [&str; 2] = [".codex/skills", ".agents/skills"];

pub const HOST: Host = Host {
    id: ID,
    launch_flags: &[
        ("--cd", LaunchFlag::Moves),
        ("-C", LaunchFlag::Moves),
        ("--worktree", LaunchFlag::Creates),
        ("--profile", LaunchFlag::OverridesSettings),
        ("-p", LaunchFlag::OverridesSettings),
        ("--ignore-user-config", LaunchFlag::OverridesSettings),
        ("--config", LaunchFlag::SetsAKey),
        ("-c", LaunchFlag::SetsAKey),
    ],
    user_folder: Some(folder),
    skill_folders: &PROJECT_FOLDERS,
    own_folders: &[".codex", ".agents"],
    files: files::FILES,
    judge_files: files::judge,
    switches: Some(switches::SWITCHES),
    survey,
    ..Host::PLAIN
};

fn folder(env: &Env) -> PathBuf {
    env.folder_from("CODEX_HOME", ".codex")
}

fn survey(_: &Host, scan: &Scan) -> HostAnswer {
    let env = scan.env;
    let config = scan.settings(&switches::config_file(env), Syntax::Toml);
    let project = project::Project::of(scan);
    let bundled = folder(env).join("skills/.system");
    let mut sources: Vec<Source> = PROJECT_FOLDERS
        .iter()
        .flat_map(|name| Source::each_project(env, project.folders.iter().rev().copied(), name))
        .collect();
    sources.extend(
        [folder(env).join("skills"), env.home.join(".agents/skills")]
            .map(|folder| Source::user(env, folder)),
    );
    let system =
        [Some(bundled.clone()), env.system.as_ref().map(|root| root.join("etc/codex/skills"))];
    sources.extend(system.into_iter().flatten().map(|folder| {
        if env.is_in_the_checkout(&folder) {
            Source::user(env, folder)
        } else {
            Source::new(folder, Scope::System)
        }
    }));
    let mut verdicts =
        scan.judge(ID, sources, |verdict, found, doc| judge(scan, verdict, found, doc));
    verdicts.retain(|verdict| {
        verdict.source.folder == bundled
            || !verdict.path.as_ref().is_some_and(|path| path.starts_with(&bundled))
    });
    let (plugins, skills) = plugins::survey(scan, &project);
    verdicts.extend(skills);
    let config_entries = SkillsConfig::of(scan, &config);
    for verdict in &mut verdicts {
        config_entries.apply(env, verdict);
    }
    first_wins(env, &mut verdicts, "", |verdict| verdict.file.clone().into_os_string());
    verdicts.extend(plugins);
    verdicts.into()
}

fn judge(scan: &Scan, verdict: &mut Verdict, found: &FoundFile, doc: &Doc) {
    verdict.require_layout(found, 0..=6);
    if found.in_hidden_folder {
        verdict.refuse("Codex skips hidden folders");
    } else if found.is_link {
        verdict.refuse("Codex skips a SKILL.md that is a link");
    }
    if !verdict.status.loads() {
        return;
    }
    let folder = paths::parent(&found.file);
    match header::read(doc, &paths::name_of(folder)) {
        Ok(fields) => (verdict.name, verdict.description) = fields,
        Err(cause) => return verdict.refuse(cause),
    }
    verdict.reason = "Codex loads every copy of a name, even in a project marked untrusted.".into();
    let metadata = scan
        .supporting_text(&folder.join(CODEX_METADATA), verdict.source.project.as_deref())
        .map(|text| Header::of_yaml(&text));
    let implicit = |metadata: &Header| {
        metadata.fields.get("policy")?.get("allow_implicit_invocation")?.boolean()
    };
    if metadata.is_some_and(|metadata| {
        metadata.first_error().is_none() && implicit(&metadata) == Some(false)
    }) {
        verdict.make_manual("agents/openai.yaml has `allow_implicit_invocation: false`");
    }
}
