//! Codex 0.177: every `SKILL.md` down to six folders loads, whatever its name and the project's trust.

mod files;
pub(super) mod header;
mod plugins;
mod project;
mod refusing;
mod starting;
mod switches;

use super::{FoundFile, Host, HostAnswer, LaunchFlag, Scan, Source, Verdict, first_wins};
use crate::content::CODEX_METADATA;
use crate::files::{Env, paths};
use crate::model::Scope;
use crate::syntax::{Doc, Header};
use std::path::PathBuf;
use switches::SkillsConfig;

const ID: &str = "codex";
const PROJECT_FOLDERS: [&str; 2] = [".codex/skills", ".agents/skills"];

pub const HOST: Host = Host {
    id: ID,
    starting: starting::STARTING,
    refusing: refusing::REFUSING,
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
    let (env, project) = (scan.env, project::Project::of(scan));
    let bundled = folder(env).join("skills/.system");
    let mut sources = Vec::new();
    for name in PROJECT_FOLDERS {
        sources.extend(Source::each_project(env, project.folders.iter().rev().copied(), name));
    }
    let own = [folder(env).join("skills"), env.home.join(".agents/skills")];
    sources.extend(own.map(|folder| Source::user(env, folder)));
    let etc = env.system.as_ref().map(|root| root.join("etc/codex/skills"));
    for folder in [bundled.clone()].into_iter().chain(etc) {
        sources.push(match env.is_in_the_checkout(&folder) {
            true => Source::in_checkout(env, folder),
            false => Source::new(folder, Scope::System),
        });
    }
    let mut verdicts =
        scan.judge(ID, sources, |verdict, found, doc| judge(scan, verdict, found, doc));
    verdicts.retain(|verdict| {
        verdict.source.folder == bundled
            || !verdict.path.as_ref().is_some_and(|path| path.starts_with(&bundled))
    });
    let plugins = plugins::survey(scan, &project);
    verdicts.extend(plugins.skills);
    let config = SkillsConfig::of(scan, &project.configs[0]);
    verdicts.iter_mut().for_each(|verdict| config.apply(env, verdict));
    first_wins(env, &mut verdicts, "", |verdict| verdict.file.clone().into_os_string());
    verdicts.extend(plugins.verdicts);
    verdicts.into()
}

fn judge(scan: &Scan, verdict: &mut Verdict, found: &FoundFile, doc: &Doc) {
    verdict.require_layout(found, 0..=6);
    if found.in_hidden_folder {
        verdict.refuse("Codex skips hidden folders");
    } else if found.is_link {
        verdict.refuse("Codex skips a SKILL.md that is a link");
    }
    let folder = paths::parent(&found.file);
    if verdict.status.loads() {
        verdict.adopt(header::read(doc, &paths::name_of(folder)));
    }
    if !verdict.status.loads() {
        return;
    }
    verdict.reason = "Codex loads every copy of a name, even in a project marked untrusted.".into();
    let text =
        scan.supporting_text(&folder.join(CODEX_METADATA), verdict.source.project.as_deref());
    let metadata =
        text.map(|text| Header::of_yaml(&text)).filter(|yaml| yaml.first_error().is_none());
    let implicit =
        |yaml: Header| yaml.fields.get("policy")?.get("allow_implicit_invocation")?.boolean();
    if metadata.and_then(implicit) == Some(false) {
        verdict.make_manual("agents/openai.yaml has `allow_implicit_invocation: false`");
    }
}
