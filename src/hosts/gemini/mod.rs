//! Gemini CLI 0.72: the repo's copy wins, once the folder is trusted.

mod files;
pub(super) mod header;
mod path_rules;

use super::shared::plugin::PluginAt;
use super::shared::{Draft, FoundFile, Off, Reads, Scan, Source, Verdict, first_wins};
use super::{Host, HostAnswer, LaunchFlag, Switch};
use crate::files::{Env, paths};
use crate::model::{Scope, Status};
use crate::syntax::settings::{Edit, FileEdits, Syntax, strings};
use crate::syntax::{Doc, settings};
use anyhow::{Result, ensure};
use serde_json::Value;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

const ID: &str = "gemini";
const SYNTAX: Syntax = Syntax::JsonWithComments;
/// From the weaker to the stronger, in the home folder and in the project alike.
const FOLDERS: [&str; 2] = [".gemini/skills", ".agents/skills"];
const DISABLED: [&str; 2] = ["skills", "disabled"];
const EXTENSION_MANIFEST: &str = "gemini-extension.json";
const RANKS: &str =
    "Gemini CLI ranks the project over your folders over extensions, and .agents over .gemini";

pub struct Gemini;

fn home(env: &Env) -> PathBuf {
    env.var("GEMINI_CLI_HOME").map_or_else(|| env.home.clone(), |home| env.cwd.join(home))
}

fn folder(env: &Env) -> PathBuf {
    home(env).join(".gemini")
}

fn disabled_in(settings: &Value) -> impl Iterator<Item = &str> {
    strings(&settings[DISABLED[0]][DISABLED[1]])
}

impl Host for Gemini {
    fn id(&self) -> &'static str {
        ID
    }

    fn survey(&self, scan: &Scan) -> HostAnswer {
        let env = scan.env;
        let user_settings = scan.settings(&folder(env).join("settings.json"), SYNTAX);
        let trusted = path_rules::trusts_workspace(scan, &user_settings);
        let mut sources = Vec::from(FOLDERS.map(|name| Source::user(env, home(env).join(name))));
        if env.cwd != home(env) {
            sources.extend(FOLDERS.map(|name| Source::project(env, &env.cwd, env.cwd.join(name))));
        }
        let (extensions, mut verdicts) = extensions(scan);
        verdicts.extend(sources.into_iter().flat_map(|source| scan.judge(ID, source, judge)));
        if !trusted {
            mark_project_untrusted(env, &mut verdicts);
        }
        verdicts.reverse();
        first_wins(env, &mut verdicts, RANKS, |verdict| verdict.name.clone());
        verdicts.reverse();
        apply_switches(scan, &user_settings, trusted, &mut verdicts);
        verdicts.extend(extensions);
        HostAnswer { verdicts, in_use: scan.tree.is_folder(&folder(env)), ..HostAnswer::default() }
    }

    fn other_files(&self) -> &'static [Reads] {
        files::FILES
    }

    fn own_folders(&self) -> &'static [&'static str] {
        &[".gemini", ".agents"]
    }

    fn judge_others(&self, scan: &Scan, verdicts: &mut Vec<Draft>) {
        files::judge(scan, verdicts);
    }

    fn project_folders(&self) -> &'static [&'static str] {
        &FOLDERS
    }

    fn switch(&self, scan: &Scan, verdict: &Verdict, on: bool) -> Result<Option<Switch>> {
        if verdict.source.plugin.as_ref().is_some_and(|plugin| plugin.folder == verdict.file) {
            return Ok(None);
        }
        ensure!(
            on || !verdict.name.contains('$'),
            "Gemini CLI expands `$` in its settings, so its switch cannot name this skill"
        );
        ensure!(
            verdict.status != Status::Unknown,
            "Gemini CLI switches by name, and this skill's could not be read"
        );
        let file = folder(scan.env).join("settings.json");
        let settings = settings::read_for_edit(&scan.tree, &file, SYNTAX)?;
        let is_its_name = |name: &&str| name.to_lowercase() == verdict.name.to_lowercase();
        let listed: Vec<&str> = disabled_in(&settings).filter(is_its_name).collect();
        let mut edits = Vec::new();
        if on {
            edits.extend(listed.iter().map(|&name| Edit::item(&DISABLED, Some(name.into()), None)));
        } else if listed.is_empty() {
            edits.push(Edit::item(&DISABLED, None, Some(verdict.name.as_str().into())));
        }
        let warning =
            "The switch goes by name, so it covers every copy, in every project.".to_owned();
        Ok(Some(Switch { edits: FileEdits { file, edits }, warning: Some(warning) }))
    }

    fn rewrite(&self, text: Option<&str>, edits: &[Edit]) -> Result<String> {
        settings::rewrite(text, SYNTAX, edits)
    }

    fn launch_flags(&self) -> &'static [(&'static str, LaunchFlag)] {
        &[
            ("--include-directories", LaunchFlag::Adds),
            ("--worktree", LaunchFlag::Creates),
            ("-w", LaunchFlag::Creates),
        ]
    }
}

fn judge(verdict: &mut Draft, found: &FoundFile, doc: &Doc) {
    verdict.require_layout(found, 0..=1);
    if found.in_hidden_folder {
        verdict.refuse("Gemini CLI skips hidden folders");
    }
    match header::read(doc) {
        Ok(fields) => (verdict.name, verdict.description) = fields,
        Err(cause) => {
            verdict.name = header::clean(&verdict.name);
            verdict.refuse(cause);
        }
    }
}

fn mark_project_untrusted(env: &Env, verdicts: &mut [Draft]) {
    let own =
        verdicts.iter().filter(|verdict| verdict.scope() == Scope::User && verdict.status.loads());
    let own: HashMap<_, _> = own
        .map(|verdict| (verdict.name.clone(), (verdict.file.clone(), verdict.location(env))))
        .collect();
    for verdict in verdicts
        .iter_mut()
        .filter(|verdict| verdict.scope() == Scope::Project && verdict.status.loads())
    {
        verdict.demote(Status::Untrusted, "It loads once Gemini CLI is told to trust this folder.");
        if verdict.source.folder.ends_with(FOLDERS[1]) {
            verdict.caveats.push("Gemini CLI's trust dialog does not list .agents/skills.".into());
        }
        if let Some((_, location)) =
            own.get(&verdict.name).filter(|(file, _)| *file != verdict.file)
        {
            verdict.displaces(format!(
                "Overrides your own {location} for gemini once this folder is trusted."
            ));
        }
    }
}

/// The user's list and the project's add up.
fn apply_switches(scan: &Scan, user_settings: &Value, trusted: bool, verdicts: &mut [Draft]) {
    let env = scan.env;
    let project_file = env.cwd.join(".gemini/settings.json");
    let names =
        |settings: &Value| disabled_in(settings).map(str::to_lowercase).collect::<HashSet<_>>();
    let project_settings =
        if env.cwd == home(env) { Value::Null } else { scan.settings(&project_file, SYNTAX) };
    let (by_user, by_project) = (names(user_settings), names(&project_settings));
    // Anything but a table takes the place of the user's table, and likewise for the list.
    let wipes_the_list = project_settings.get("skills").is_some_and(|skills| {
        !skills.is_object() || skills.get("disabled").is_some_and(|list| !list.is_array())
    });
    let is_the_users = !env.is_in_the_checkout(&folder(env));
    let [users_switch, projects_switch] =
        [user_settings, &project_settings].map(|settings| settings["skills"]["enabled"].as_bool());
    let all_are_off = projects_switch
        .filter(|_| trusted)
        .or(users_switch.filter(|_| !(trusted && wipes_the_list)))
        == Some(false);
    for verdict in verdicts.iter_mut().filter(|verdict| verdict.status != Status::Unknown) {
        let name = verdict.name.to_lowercase();
        if by_user.contains(&name) && name.contains('$') {
            verdict.caveats.push("You switched it off, but Gemini CLI expands the `$` in its name, so that does not hold.".into());
        } else if by_user.contains(&name) && wipes_the_list && trusted {
            verdict
                .caveats
                .push("You switched it off, but the project's settings wipe your list.".into());
            verdict.displaced_by_setting(&project_file, "switches back on");
        } else if by_user.contains(&name) {
            let off = if wipes_the_list || !is_the_users {
                Off::ByUserButRepoCanUndo
            } else {
                Off::ByUser
            };
            verdict.switch_off(
                off,
                "Its name is under `skills.disabled` in your Gemini CLI settings.",
            );
        } else if all_are_off {
            verdict
                .switch_off(Off::ByOthers, "`skills.enabled` is false in Gemini CLI's settings.");
        } else if by_project.contains(&name) && trusted {
            verdict.switch_off(
                Off::ByOthers,
                "Its name is under `skills.disabled` in the project's .gemini/settings.json.",
            );
            verdict.displaced_by_setting(&project_file, "switches off");
        } else if by_project.contains(&name) {
            verdict.displaced_by_setting(&project_file, "will, once trusted, switch off");
        }
    }
}

/// The extensions, and their skills.
fn extensions(scan: &Scan) -> (Vec<Draft>, Vec<Draft>) {
    let (env, home) = (scan.env, folder(scan.env).join("extensions"));
    let enablement = scan.settings(&home.join("extension-enablement.json"), Syntax::Json);
    let (mut extensions, mut skills) = (Vec::new(), Vec::new());
    for installed in scan.subfolders(&home) {
        let install =
            scan.optional_settings(&installed.join(".gemini-extension-install.json"), Syntax::Json);
        let linked =
            install["source"].as_str().filter(|_| install["type"] == "link").map(PathBuf::from);
        let folder = linked.as_ref().unwrap_or(&installed);
        let group = Source::user(env, paths::parent(folder).to_owned());
        let at = PluginAt {
            cached: linked.is_none() && group.project.is_none(),
            manifests: &[EXTENSION_MANIFEST],
            ..PluginAt::new(ID, folder, "", group)
        };
        let Some(mut extension) = scan.plugin(at) else { continue };
        let name = extension.draft.name.clone();
        if !path_rules::extension_is_on(&enablement[&name]["overrides"], &env.cwd) {
            extension.draft.switch_off(
                Off::ByUser,
                format!("The extension {name} is off here, in extension-enablement.json."),
            );
        }
        let mut own = scan.judge(ID, extension.source("skills"), judge);
        extension.pass_on(&mut own);
        skills.append(&mut own);
        extensions.push(extension.draft);
    }
    (extensions, skills)
}
