//! Gemini CLI 0.72: the repo's copy wins, once the folder is trusted.

pub(super) mod header;
mod others;
mod path_rules;

use super::shared::settings::{self, Edit, FileEdits, Syntax, strings};
use super::shared::{Draft, FoundFile, Off, Reads, Scan, Source, Verdict, first_wins, manifest};
use super::{DirectoryFlag, Host, HostAnswer, Switch};
use crate::env::Env;
use crate::frontmatter::Doc;
use crate::model::{Scope, Status};
use crate::paths;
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
        let mut sources = Vec::from(FOLDERS.map(|name| Source::user(home(env).join(name))));
        if env.cwd != home(env) {
            sources.extend(FOLDERS.map(|name| Source::project(env, &env.cwd, env.cwd.join(name))));
        }
        let mut verdicts = extension_skills(scan);
        verdicts.extend(sources.into_iter().flat_map(|source| scan.judge(ID, source, judge)));
        if !trusted {
            mark_project_untrusted(env, &mut verdicts);
        }
        verdicts.reverse();
        first_wins(env, &mut verdicts, RANKS, |verdict| verdict.name.clone());
        verdicts.reverse();
        apply_switches(scan, &user_settings, trusted, &mut verdicts);
        HostAnswer { verdicts, in_use: scan.tree.is_folder(&folder(env)), ..HostAnswer::default() }
    }

    fn other_files(&self) -> &'static [Reads] {
        others::FILES
    }

    fn own_folders(&self) -> &'static [&'static str] {
        &[".gemini", ".agents"]
    }

    fn judge_others(&self, scan: &Scan, verdicts: &mut Vec<Draft>) {
        others::judge(scan, verdicts);
    }

    fn project_folders(&self) -> &'static [&'static str] {
        &FOLDERS
    }

    fn switch(&self, scan: &Scan, verdict: &Verdict, on: bool) -> Result<Option<Switch>> {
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

    fn directory_flags(&self) -> &'static [(&'static str, DirectoryFlag)] {
        &[("--worktree", DirectoryFlag::Creates), ("-w", DirectoryFlag::Creates)]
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
    let (by_user, by_project) =
        (names(user_settings), names(&scan.settings(&project_file, SYNTAX)));
    for verdict in verdicts.iter_mut().filter(|verdict| verdict.status != Status::Unknown) {
        let name = verdict.name.to_lowercase();
        if by_user.contains(&name) {
            verdict.switch_off(
                Off::ByUser,
                "Its name is under `skills.disabled` in your Gemini CLI settings.",
            );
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

fn extension_skills(scan: &Scan) -> Vec<Draft> {
    let extensions = folder(scan.env).join("extensions");
    let enablement = scan.settings(&extensions.join("extension-enablement.json"), Syntax::Json);
    let load = |extension: PathBuf| {
        let declared = scan.settings(&extension.join(EXTENSION_MANIFEST), Syntax::Json);
        let name = declared["name"].as_str().map_or(paths::name_of(&extension), str::to_owned);
        let is_on = path_rules::extension_is_on(&enablement[&name]["overrides"], &scan.env.cwd);
        let powers = manifest::powers(scan, &extension, &[EXTENSION_MANIFEST, "hooks/hooks.json"]);
        scan.judge(
            ID,
            Source::user(extension.join("skills")).of_plugin(&name, true, powers),
            |verdict, found, doc| {
                if declared.is_null() {
                    verdict.refuse(format!("its extension has no readable {EXTENSION_MANIFEST}"));
                }
                judge(verdict, found, doc);
                if !is_on {
                    verdict.switch_off(
                        Off::ByUser,
                        format!("Its extension {name} is off here, in extension-enablement.json."),
                    );
                }
            },
        )
    };
    scan.subfolders(&extensions).into_iter().flat_map(load).collect()
}
