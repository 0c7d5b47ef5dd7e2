//! Copilot CLI 1.0: the repo's copy wins, and its skills need no trust.

mod config;
mod files;
pub(super) mod header;
mod plugins;
mod refusing;
mod starting;

use super::{
    FoundFile, Host, HostAnswer, LaunchFlag, Off, Scan, Source, Switch, Switches, Turn, Verdict,
    first_wins,
};
use crate::files::{file_names, paths};
use crate::model::{Kind, Status};
use crate::syntax::Doc;
use crate::syntax::settings::strings;
use anyhow::Result;
use config::{Config, SYNTAX, folder};
use foldhash::HashSet;
use serde_json::Value;
use std::path::Path;

const ID: &str = "copilot";
const FOLDERS: [&str; 4] = [".github/skills", ".agents/skills", ".claude/skills", COMMANDS];
const COMMANDS: &str = ".claude/commands";
const DISABLED: &str = "disabledSkills";
const RANKS: &str =
    "Copilot CLI ranks the project's skills, then yours, then plugins, then commands";

pub const HOST: Host = Host {
    id: ID,
    starting: starting::STARTING,
    refusing: refusing::REFUSING,
    launch_flags: &[
        ("-C", LaunchFlag::Moves),
        ("--add-dir", LaunchFlag::Adds),
        ("--plugin-dir", LaunchFlag::Plugin),
        ("--config-dir", LaunchFlag::OverridesSettings),
        ("--worktree", LaunchFlag::Creates),
    ],
    user_folder: Some(folder),
    skill_folders: &FOLDERS,
    own_folders: &[
        ".github/agents",
        ".github/copilot",
        ".github/extensions",
        ".github/hooks",
        ".github/instructions",
        ".github/prompts",
        ".github/skills",
    ],
    files: files::FILES,
    judge_files: files::judge,
    switches: Some(Switches::new(config::user_file, SYNTAX, turn)),
    survey,
    ..Host::PLAIN
};

fn survey(_: &Host, scan: &Scan) -> HostAnswer {
    let (env, config) = (scan.env, Config::read(scan));
    let load = |source: Source| skills(scan, &config, source);
    let mut verdicts = Vec::new();
    for name in &FOLDERS[..3] {
        verdicts.extend(config.upwards.sources(env, name).into_iter().flat_map(load));
        if *name != FOLDERS[2] && config.upwards.folders.contains(&&*env.home) {
            verdicts.extend(load(Source::user(env, env.home.join(name))));
        }
    }
    for (_, path) in config.listed_by_project("skillDirectories") {
        let folder = paths::tidy(&config.root.join(path));
        if folder.starts_with(config.root) {
            let mut named = load(Source::project(env, config.root, folder));
            named.iter_mut().for_each(|verdict| config.await_trust(verdict));
            verdicts.extend(named);
        }
    }
    verdicts.extend(load(Source::user(env, folder(env).join("skills"))));
    if env.var("COPILOT_HOME").is_none() {
        verdicts.extend(load(Source::user(env, env.home.join(".agents/skills"))));
    }
    let plugins = plugins::survey(scan, &config);
    verdicts.extend(plugins.skills);
    let from_variable = env.var("COPILOT_SKILLS_DIRS").unwrap_or_default().split(',');
    let named = from_variable.map(str::trim).chain(strings(&config.users["skillDirectories"]));
    for path in named.filter(|path| !path.is_empty()) {
        verdicts.extend(load(Source::user(env, paths::tidy(&env.cwd.join(path)))));
    }
    for source in config.upwards.sources(env, COMMANDS) {
        let files = scan.markdown_files(&source.folder);
        verdicts.extend(scan.judge_files(Some(ID), source, &files, &judge_command));
    }
    let mut seen = HashSet::default();
    verdicts.retain(|verdict| seen.insert(verdict.path.clone()));
    first_wins(env, &mut verdicts, RANKS, |verdict| verdict.name.clone());

    let in_use = scan.tree.is_folder(&folder(env));
    for verdict in verdicts.iter_mut().filter(|verdict| verdict.status != Status::Unknown) {
        apply_switches(scan, &config, verdict);
        // Which copy it would prefer is no finding for someone who does not use it.
        if !in_use && !scan.is_for_one_host {
            verdict.findings.clear();
        }
    }
    verdicts.extend(plugins.verdicts);
    verdicts.into()
}

/// In byte order of their paths, which decides a clash within one folder.
fn skills(scan: &Scan, config: &Config, source: Source) -> Vec<Verdict> {
    let mut files = scan.skill_files(&source.folder).to_vec();
    files.sort_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
    let mains = files.iter().filter(|found| found.path.ends_with(file_names::SKILL_FILE));
    let holders: HashSet<&Path> = mains.map(|found| paths::parent(&found.path)).collect();
    let is_ignored = strings(&config.users["ignoredSkillsLocations"])
        .any(|path| Path::new(path) == source.folder);
    scan.judge_files(Some(ID), source, &files, &|verdict, found, doc| {
        if found.path.ancestors().skip(2).take(found.depth).any(|folder| holders.contains(folder)) {
            verdict.refuse("Copilot CLI does not look below a folder that has a SKILL.md");
        }
        judge_skill(verdict, found, doc);
        if is_ignored {
            let reason =
                "Its folder is under `ignoredSkillsLocations` in your Copilot CLI settings.";
            verdict.switch_off(Off::ByUser, reason);
        }
    })
}

fn judge_skill(verdict: &mut Verdict, found: &FoundFile, doc: &Doc) {
    verdict.require_layout(found, 0..=usize::MAX);
    judge_header(verdict, found, doc, true);
}

fn judge_command(verdict: &mut Verdict, found: &FoundFile, doc: &Doc) {
    let name = paths::name_of(&found.path);
    let is_markdown = file_names::strip_suffix(&name).0.ends_with(".md");
    if found.depth > 0 || name.starts_with('.') || !is_markdown {
        let cause = "Copilot CLI reads only the visible .md files directly in a commands folder";
        verdict.refuse(cause);
    }
    judge_header(verdict, found, doc, false);
}

fn judge_header(verdict: &mut Verdict, found: &FoundFile, doc: &Doc, needs_header: bool) {
    if found.in_hidden_folder {
        verdict.refuse("Copilot CLI skips hidden folders");
    }
    verdict.adopt(header::read(doc, &file_names::label(&found.path), needs_header));
}

/// A project's list adds to the user's, so it can hide a skill but not revive one.
fn apply_switches(scan: &Scan, config: &Config, verdict: &mut Verdict) {
    let by_project = config.listed_by_project(DISABLED).find(|(_, name)| *name == verdict.name);
    if strings(&config.users[DISABLED]).any(|name| name == verdict.name) {
        let holds = !scan.env.arguments_override_settings
            && !scan.env.is_in_the_checkout(&folder(scan.env));
        let off = if holds { Off::ByUser } else { Off::ByUserButRepoCanUndo };
        verdict.switch_off(off, "Its name is under `disabledSkills` in your Copilot CLI settings.");
    } else if let Some((file, _)) = by_project {
        let deed =
            if config.is_trusted { "switches off" } else { "will, once trusted, switch off" };
        verdict.displaced_by_setting(file, deed);
        if config.is_trusted {
            let reason = "Its name is under `disabledSkills` in the project's settings.";
            verdict.switch_off(Off::ByOthers, reason);
            verdict.caveat("`copilot -p` ignores the project's list, and loads it.");
        }
    }
}

fn turn(_: &Scan, settings: &Value, verdict: &Verdict, turn: Turn) -> Result<Option<Switch>> {
    // A first entry in `enabledPlugins` would switch all the user's other plugins off.
    if verdict.kind() == Kind::Plugin {
        return Ok(None);
    }
    let listed: Vec<_> =
        strings(&settings[DISABLED]).filter(|name| *name == verdict.name).collect();
    Switch::in_a_list(&[DISABLED], &listed, verdict, turn).map(Some)
}
