//! OpenCode 1.19: every `SKILL.md` at any depth, with no trust step, and chance settles a clash.

mod config;
mod files;
pub(super) mod header;
mod refusing;
mod starting;

use super::budget::{Context, SentAs};
use super::{
    FoundFile, Host, HostAnswer, LaunchFlag, Off, Scan, Source, Switch, Switches, Turn, Upwards,
    Verdict,
};
use crate::files::{Env, paths};
use crate::model::Scope;
use crate::syntax::settings::strings;
use crate::syntax::{Doc, Edit};
use anyhow::{Result, ensure};
use config::{Config, SYNTAX};
use foldhash::{HashMap, HashSet};
use serde_json::Value;
use std::path::PathBuf;

const ID: &str = "opencode";
const STILL_A_COMMAND: &str = "A repo's config can switch it back on, and it stays a slash command, whose shell lines run unasked.";

pub const HOST: Host = Host {
    id: ID,
    name: Some("OpenCode"),
    context: Context {
        skills: SentAs::Tags,
        users_instructions: Some("AGENTS.md"),
        ..Context::PLAIN
    },
    starting: starting::STARTING,
    refusing: refusing::REFUSING,
    launch_flags: &[("--dir", LaunchFlag::Moves), ("", LaunchFlag::Operand)],
    skill_folders: &[".opencode/skills", ".opencode/skill", ".claude/skills", ".agents/skills"],
    own_folders: &[".opencode"],
    files: files::FILES,
    judge_files: |scan, verdicts| files::judge(scan, verdicts),
    switches: Some(Switches::new(user_config, SYNTAX, turn)),
    survey,
    ..Host::PLAIN
};

fn is_set(env: &Env, variable: &str) -> bool {
    env.var(variable).is_some_and(|value| value == "1" || value.eq_ignore_ascii_case("true"))
}

fn survey(_: &Host, scan: &Scan) -> HostAnswer {
    let (env, upwards) = (scan.env, Upwards::of(scan));
    let config = Config::read(scan, &upwards);
    let mut verdicts = Vec::new();
    for name in shared_folders(env) {
        let mut sources = upwards.sources(env, name);
        sources.insert(0, Source::user(env, env.home.join(name)));
        verdicts.extend(scan.judge(ID, sources, judge));
    }
    let own = config.folders.iter().flat_map(|source| {
        ["skill", "skills"]
            .map(|name| Source { folder: source.folder.join(name), ..source.clone() })
    });
    let named = strings(&config.merged["skills"]["paths"]).map(|path| {
        let folder = paths::tidy(&env.cwd.join(env.expand_home(path)));
        let is_the_users = config.users["skills"]["paths"] == config.merged["skills"]["paths"];
        if is_the_users { Source::user(env, folder) } else { Source::in_checkout(env, folder) }
    });
    let cache = env.folder_from("XDG_CACHE_HOME", ".cache").join("opencode/skills");
    let fetched =
        strings(&config.merged["skills"]["urls"]).next().map(|_| Source::user(env, cache));
    for source in own.chain(named).chain(fetched) {
        if env.holds_home(&source.folder) {
            let message =
                "OpenCode's `skills.paths` names this folder, which is too much to search.";
            scan.problem(&source.folder, message);
            continue;
        }
        verdicts.extend(scan.judge(ID, [source], |verdict, found, doc| {
            if found.in_hidden_folder {
                verdict.refuse("OpenCode skips hidden folders here");
            }
            judge(verdict, found, doc);
        }));
    }
    let mut seen = HashSet::default();
    verdicts.retain(|verdict| {
        !verdict.status.loads() || seen.insert((verdict.file.clone(), verdict.scope()))
    });
    let [own, data] = [".opencode", ".local/share/opencode"].map(|name| env.home.join(name));
    let in_use = [config::user_folder(env), own, data].iter().any(|sign| scan.tree.is_folder(sign));
    explain_clashes(env, &mut verdicts, in_use || scan.is_for_one_host);
    for verdict in verdicts.iter_mut().filter(|verdict| verdict.status.loads()) {
        apply_permissions(&config, verdict);
    }
    HostAnswer { verdicts, in_use, ..HostAnswer::default() }
}

fn shared_folders(env: &Env) -> &'static [&'static str] {
    if is_set(env, "OPENCODE_DISABLE_EXTERNAL_SKILLS") {
        &[]
    } else if is_set(env, "OPENCODE_DISABLE_CLAUDE_CODE_SKILLS")
        || is_set(env, "OPENCODE_DISABLE_CLAUDE_CODE")
    {
        &[".agents/skills"]
    } else {
        &[".claude/skills", ".agents/skills"]
    }
}

fn judge(verdict: &mut Verdict, found: &FoundFile, doc: &Doc) {
    verdict.require_layout(found, 0..=usize::MAX);
    if !verdict.status.loads() {
        return;
    }
    match header::read(doc) {
        Ok(None) => {
            verdict.reason = "It may load: OpenCode runs its header as code while it starts.".into()
        }
        Ok(Some((name, description))) => {
            if description.is_none() {
                verdict.make_manual("it has no `description`");
            }
            (verdict.name, verdict.description) = (name, description.unwrap_or_default());
        }
        Err(cause) => verdict.refuse(cause),
    }
}

/// `warns` is false where nobody uses OpenCode, so that its race is no finding for them.
fn explain_clashes(env: &Env, verdicts: &mut [Verdict], warns: bool) {
    let mut by_name: HashMap<String, Vec<usize>> = HashMap::default();
    for (index, verdict) in verdicts.iter().enumerate().filter(|(_, skill)| skill.status.loads()) {
        by_name.entry(verdict.name.clone()).or_default().push(index);
    }
    for copies in by_name.values().filter(|copies| copies.len() > 1) {
        for &index in copies {
            // The user's copies come first, so one of them is named where there is one.
            let others = copies.iter().take(10).map(|&other| &verdicts[other]);
            let rivals = others.filter(|other| other.file != verdicts[index].file);
            let Some(rival) = rivals.min_by_key(|copy| copy.scope() != Scope::User) else {
                continue;
            };
            let (location, is_the_users) = (rival.location(env), rival.scope() == Scope::User);
            let verdict = &mut verdicts[index];
            verdict.reason = format!(
                "It may load, or {location} may: of the copies of a name, OpenCode keeps the one that it happens to read last."
            );
            verdict.overrides_a_copy = true;
            if warns && is_the_users && verdict.scope() == Scope::Project {
                verdict.displaces(format!("May override your own {location} for opencode."));
            }
        }
    }
}

fn apply_permissions(config: &Config, verdict: &mut Verdict) {
    let [by_user, in_the_end] =
        [&config.users, &config.merged].map(|config| config::denies(config, &verdict.name));
    if let Some(file) = config.project_file.as_ref().filter(|_| by_user != in_the_end) {
        let deed = if in_the_end { "switches off" } else { "switches back on" };
        verdict.displaced_by_setting(file, deed);
    }
    if in_the_end {
        let off = if by_user { Off::ByUserButRepoCanUndo } else { Off::ByOthers };
        verdict.switch_off(off, "`permission.skill` in OpenCode's config denies it to the model.");
        verdict.caveat(STILL_A_COMMAND);
    } else if by_user {
        verdict.caveat("You switched it off, but the project's config outranks yours.");
    }
}

fn user_config(scan: &Scan) -> PathBuf {
    let [plain, commented] =
        ["opencode.json", "opencode.jsonc"].map(|name| config::user_folder(scan.env).join(name));
    if scan.tree.exists(&commented) { commented } else { plain }
}

fn turn(_: &Scan, settings: &Value, verdict: &Verdict, turn: Turn) -> Result<Option<Switch>> {
    verdict.ensure_its_name_is_known()?;
    ensure!(!verdict.name.contains(['*', '?']), "OpenCode would take its name for a pattern");
    let key = ["permission", "skill", &verdict.name];
    let edit = match turn {
        // One word for all skills leaves no place for this one.
        Turn::Off if settings[key[0]].is_string() || settings[key[0]][key[1]].is_string() => {
            return Ok(None);
        }
        Turn::On if settings[key[0]][key[1]][key[2]] != "deny" => None,
        Turn::On => Edit::set(settings, &key, None),
        Turn::Off => Edit::set(settings, &key, Some("deny".into())),
    };
    let warning = format!("The switch goes by name, in every project. {STILL_A_COMMAND}");
    Ok(Some(Switch::new(edit, warning)))
}
