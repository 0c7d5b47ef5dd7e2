//! Gemini CLI 0.72: the repo's copy wins, once the folder is trusted.

mod files;
pub(super) mod header;
mod path_rules;
mod refusing;
mod starting;

use super::plugin::{PluginAt, Plugins};
use super::{
    FoundFile, Host, HostAnswer, LaunchFlag, Off, Scan, Source, Switch, Switches, Turn, Verdict,
    first_wins,
};
use crate::files::{Env, paths};
use crate::model::{Kind, Scope, Status};
use crate::syntax::settings::strings;
use crate::syntax::{Doc, Syntax};
use anyhow::{Result, ensure};
use serde_json::Value;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

const ID: &str = "gemini";
const SYNTAX: Syntax = Syntax::JsonWithComments;
/// From the weaker to the stronger, in the home folder and in the project alike.
const FOLDERS: [&str; 2] = [".gemini/skills", ".agents/skills"];
const DISABLED: [&str; 2] = ["skills", "disabled"];
const PROJECT_SETTINGS: &str = ".gemini/settings.json";
const AWAITS_TRUST: &str = "It loads once Gemini CLI is told to trust this folder.";
const RANKS: &str =
    "Gemini CLI ranks the project over your folders over extensions, and .agents over .gemini";

pub const HOST: Host = Host {
    id: ID,
    starting: starting::STARTING,
    refusing: refusing::REFUSING,
    launch_flags: &[
        ("--include-directories", LaunchFlag::Adds),
        ("--worktree", LaunchFlag::Creates),
        ("-w", LaunchFlag::Creates),
    ],
    user_folder: Some(folder),
    skill_folders: &FOLDERS,
    own_folders: &[".gemini", ".agents"],
    files: files::FILES,
    judge_files: files::judge,
    switches: Some(Switches::new(user_file, SYNTAX, turn)),
    survey,
    ..Host::PLAIN
};

fn home(env: &Env) -> PathBuf {
    env.var("GEMINI_CLI_HOME").map_or_else(|| env.home.clone(), |home| env.cwd.join(home))
}

fn folder(env: &Env) -> PathBuf {
    home(env).join(".gemini")
}

fn user_file(scan: &Scan) -> PathBuf {
    folder(scan.env).join("settings.json")
}

fn disabled_in(settings: &Value) -> impl Iterator<Item = &str> {
    strings(&settings[DISABLED[0]][DISABLED[1]])
}

fn survey(_: &Host, scan: &Scan) -> HostAnswer {
    let env = scan.env;
    let user_settings = scan.settings(&user_file(scan), SYNTAX);
    let trusted = path_rules::trusts_workspace(scan, &user_settings);
    let mut sources = Vec::from(FOLDERS.map(|name| Source::user(env, home(env).join(name))));
    if env.cwd != home(env) {
        sources.extend(FOLDERS.map(|name| Source::project(env, &env.cwd, env.cwd.join(name))));
    }
    let Plugins { verdicts: extensions, skills: mut verdicts } = extensions(scan);
    verdicts.extend(scan.judge(ID, sources, judge));
    if !trusted {
        mark_project_untrusted(env, &mut verdicts);
    }
    verdicts.reverse();
    first_wins(env, &mut verdicts, RANKS, |verdict| verdict.name.clone());
    verdicts.reverse();
    apply_switches(scan, &user_settings, trusted, &mut verdicts);
    verdicts.extend(extensions);
    verdicts.into()
}

fn judge(verdict: &mut Verdict, found: &FoundFile, doc: &Doc) {
    verdict.require_layout(found, 0..=1);
    if found.in_hidden_folder {
        verdict.refuse("Gemini CLI skips hidden folders");
    }
    verdict.name = header::clean(&verdict.name);
    verdict.adopt(header::read(doc));
}

fn mark_project_untrusted(env: &Env, verdicts: &mut [Verdict]) {
    let loads_from = |scope, verdict: &Verdict| verdict.scope() == scope && verdict.status.loads();
    let mut own = HashMap::new();
    for verdict in verdicts.iter().filter(|verdict| loads_from(Scope::User, verdict)) {
        own.insert(verdict.name.clone(), (verdict.file.clone(), verdict.location(env)));
    }
    for verdict in verdicts.iter_mut().filter(|verdict| loads_from(Scope::Project, verdict)) {
        verdict.demote(Status::Untrusted, AWAITS_TRUST);
        if verdict.source.folder.ends_with(FOLDERS[1]) {
            verdict.caveat("Gemini CLI's trust dialog does not list .agents/skills.");
        }
        if let Some((_, yours)) = own.get(&verdict.name).filter(|(file, _)| *file != verdict.file) {
            let message =
                format!("Overrides your own {yours} for gemini once this folder is trusted.");
            verdict.displaces(message);
        }
    }
}

/// The user's list and the project's add up.
fn apply_switches(scan: &Scan, user_settings: &Value, trusted: bool, verdicts: &mut [Verdict]) {
    let env = scan.env;
    let project_file = env.cwd.join(PROJECT_SETTINGS);
    let names =
        |settings: &Value| disabled_in(settings).map(str::to_lowercase).collect::<HashSet<_>>();
    let read = || scan.project_settings(&project_file, SYNTAX);
    let project_settings = if env.cwd == home(env) { Value::Null } else { read() };
    let (by_user, by_project) = (names(user_settings), names(&project_settings));
    // Anything but a table takes the place of the user's table, and likewise for the list.
    let wipes_the_list = project_settings.get("skills").is_some_and(|skills| {
        !skills.is_object() || skills.get("disabled").is_some_and(|list| !list.is_array())
    });
    let holds = !wipes_the_list && !env.is_in_the_checkout(&folder(env));
    let off = if holds { Off::ByUser } else { Off::ByUserButRepoCanUndo };
    let [users_switch, projects_switch] =
        [user_settings, &project_settings].map(|settings| settings["skills"]["enabled"].as_bool());
    let users_switch = users_switch.filter(|_| !(trusted && wipes_the_list));
    let all_are_off = projects_switch.filter(|_| trusted).or(users_switch) == Some(false);
    for verdict in verdicts.iter_mut().filter(|verdict| verdict.status != Status::Unknown) {
        let name = verdict.name.to_lowercase();
        if by_user.contains(&name) && name.contains('$') {
            verdict.caveat("You switched it off, but Gemini CLI expands the `$` in its name, so that does not hold.");
        } else if by_user.contains(&name) && wipes_the_list && trusted {
            verdict.caveat("You switched it off, but the project's settings wipe your list.");
            verdict.displaced_by_setting(&project_file, "switches back on");
        } else if by_user.contains(&name) {
            let reason = "Its name is under `skills.disabled` in your Gemini CLI settings.";
            verdict.switch_off(off, reason);
        } else if all_are_off {
            let reason = "`skills.enabled` is false in Gemini CLI's settings.";
            verdict.switch_off(Off::ByOthers, reason);
        } else if by_project.contains(&name) && trusted {
            let reason =
                "Its name is under `skills.disabled` in the project's .gemini/settings.json.";
            verdict.switch_off(Off::ByOthers, reason);
            verdict.displaced_by_setting(&project_file, "switches off");
        } else if by_project.contains(&name) {
            verdict.displaced_by_setting(&project_file, "will, once trusted, switch off");
        }
    }
}

/// Gemini CLI's word for plugins.
fn extensions(scan: &Scan) -> Plugins {
    let (env, home) = (scan.env, folder(scan.env).join("extensions"));
    let enablement = scan.settings(&home.join("extension-enablement.json"), Syntax::Json);
    let mut extensions = Plugins::default();
    for installed in scan.subfolders(&home) {
        let install =
            scan.optional_settings(&installed.join(".gemini-extension-install.json"), Syntax::Json);
        let linked = install["source"].as_str().filter(|_| install["type"] == "link");
        let folder = linked.map_or(&*installed, Path::new);
        let group = Source::user(env, paths::parent(folder).to_owned());
        let mut at = PluginAt::installed(ID, folder, "", group);
        at.cached &= linked.is_none();
        at.manifests = &["gemini-extension.json"];
        let Some(mut extension) = scan.plugin(at) else { continue };
        let name = &extension.verdict.name;
        if !path_rules::extension_is_on(&enablement[name]["overrides"], &env.cwd) {
            let reason = format!("The extension {name} is off here, in extension-enablement.json.");
            extension.verdict.switch_off(Off::ByUser, reason);
        }
        extensions.add(scan.judge(ID, [extension.source("skills")], judge), extension);
    }
    extensions
}

fn turn(_: &Scan, settings: &Value, verdict: &Verdict, turn: Turn) -> Result<Option<Switch>> {
    if verdict.kind() == Kind::Plugin {
        return Ok(None);
    }
    ensure!(
        turn.is_on() || !verdict.name.contains('$'),
        "Gemini CLI expands `$` in its settings, so its switch cannot name this skill"
    );
    let is_its_name = |name: &&str| name.to_lowercase() == verdict.name.to_lowercase();
    let listed: Vec<_> = disabled_in(settings).filter(is_its_name).collect();
    Switch::in_a_list(&DISABLED, &listed, verdict, turn).map(Some)
}
