//! Chroxy 0.11: flat markdown files in a global and a repo tier, injected whole into the prompt.

mod config;
mod files;
pub(super) mod header;
mod ledger;
mod output;
mod tier;

pub use ledger::{Decision, edits_for as ledger_edits, rewrite as rewrite_ledger};

use super::budget::{Context, SentAs};
use super::{Host, HostAnswer, LaunchFlag, Scan, Source, shadow};
use crate::files::Env;
use crate::model::{Scope, Status};
use crate::syntax::Syntax;
use crate::text::some_of;
use config::Config;
use ledger::Ledger;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use tier::{ChroxySkill, by_name};

pub const ID: &str = "chroxy";
const OVERLAY: &str = ".chroxy/skills";
const LOADS_ANYWAY: &str = "This is the documented result. Chroxy 0.11 does not apply this check and loads the skill anyway; disabling it is the sure way.";

pub const HOST: Host = Host {
    id: ID,
    name: Some("Chroxy"),
    is_lesser_known: true,
    context: Context { skills: SentAs::WholeText, ..Context::PLAIN },
    launch_flags: &[
        ("--cwd", LaunchFlag::Moves),
        ("--config", LaunchFlag::Config),
        ("-c", LaunchFlag::Config),
        ("--provider", LaunchFlag::Provider),
    ],
    user_folder: Some(config::folder),
    skill_folders: &[OVERLAY],
    own_folders: &[".chroxy"],
    files: files::FILES,
    judge_files: |scan, verdicts| files::judge(scan, verdicts),
    skills_in: |scan, folder| tier::files(scan, folder).into(),
    survey,
    ..Host::PLAIN
};

fn survey(_: &Host, scan: &Scan) -> HostAnswer {
    let env = scan.env;
    let (config, ledger) = (Config::read(scan), Ledger::read(scan));
    let global = config::folder(env).join("skills");
    let overlay = overlay(scan, &global);
    let mut skills = tier::load(scan, Source::user(env, global), &config, &ledger);
    if let Some(overlay) = overlay {
        skills.extend(tier::load(scan, overlay, &config, &ledger));
    }
    let mut merged = merge(env, &mut skills);
    apply_allowlist(&mut skills, &merged, &config);
    let by_rank = |a: &ChroxySkill, b: &ChroxySkill| {
        b.priority().total_cmp(&a.priority()).then_with(|| by_name(a, b))
    };
    merged.sort_by(|&a, &b| by_rank(&skills[a], &skills[b]));
    apply_total_cap(&mut skills, &merged, &config);
    let mut kept: Vec<&ChroxySkill> =
        merged.iter().map(|&index| &skills[index]).filter(|skill| skill.is_kept()).collect();
    kept.sort_by(|a, b| by_name(a, b));
    let mut prompt = output::prompt(&kept, &config);
    let listing = output::listing(&kept, &ledger);
    let mut unchecked = Vec::new();
    for skill in skills.iter_mut().filter(|skill| skill.loads_anyway) {
        skill.verdict.caveat(LOADS_ANYWAY);
        unchecked.push(skill.verdict.name.clone());
    }
    if !unchecked.is_empty() {
        let names = some_of(&unchecked, 5);
        let caveat =
            format!("Left out as documented, though Chroxy 0.11 loads them anyway: {names}.");
        prompt.caveats.push(caveat);
    }
    HostAnswer {
        prompt: Some(prompt),
        listing: Some(listing),
        provider: Some((config.provider, config::PROVIDERS)),
        ..Vec::from_iter(skills.into_iter().map(|skill| skill.verdict)).into()
    }
}

/// The agent that Chroxy starts for its provider, whose files then count as Chroxy's own.
pub fn agent_that_it_starts(scan: &Scan) -> Option<&'static str> {
    match &*Config::read(scan).provider {
        "codex" => Some("codex"),
        "gemini" => Some("gemini"),
        "deepseek" | "ollama" | "claude-byok" | "docker-byok" => None,
        _ => Some("claude"),
    }
}

/// The folder that its settings move it to. `named` is a config file that its arguments name.
pub fn configured_folder(scan: &Scan, named: Option<&Path>) -> Option<PathBuf> {
    let file = named.map_or_else(|| config::folder(scan.env).join("config.json"), Path::to_owned);
    let config = scan.settings(&file, Syntax::Json);
    Some(scan.env.expand_home(scan.env.var("CHROXY_CWD").or(config["cwd"].as_str())?))
}

/// The nearest one, past `.git` but never above the home folder.
fn overlay(scan: &Scan, global: &Path) -> Option<Source> {
    let env = scan.env;
    for owner in env.cwd.ancestors() {
        let folder = owner.join(OVERLAY);
        if scan.tree.is_folder(&folder) {
            // With the config folder moved, Chroxy takes `~/.chroxy/skills` for an overlay.
            return (folder != global).then(|| Source::project(env, owner, folder));
        }
        if owner == env.home {
            break;
        }
    }
    None
}

/// The index of the skill that holds each name. `skills` has the global tier first.
fn merge(env: &Env, skills: &mut [ChroxySkill]) -> Vec<usize> {
    let mut winner_by_name: HashMap<String, usize> = HashMap::new();
    for index in 0..skills.len() {
        let name = skills[index].verdict.name.clone();
        let winner_index = winner_by_name.get(&name).copied().unwrap_or(index);
        let is_kept = skills[index].is_kept();
        if let Ok([earlier, later]) = skills.get_disjoint_mut([winner_index, index]) {
            let (earlier, later) = (&mut earlier.verdict, &mut later.verdict);
            let crosses_tiers = earlier.scope() != later.scope();
            let yields = later.scope() == Scope::Project
                && earlier.status == Status::Active
                && later.status != Status::Active;
            if !is_kept || yields {
                let may_load =
                    matches!(later.status, Status::Pending | Status::Blocked | Status::Manual);
                if crosses_tiers && may_load {
                    let own = earlier.location(env);
                    later.displaces(format!("Overrides your own {own} whenever Chroxy loads it."));
                }
                continue;
            }
            let rule = match crosses_tiers {
                true => "the repo's copy replaces the global one",
                false => "in one folder, the later in rank wins",
            };
            shadow(env, earlier, later, rule);
        }
        if is_kept {
            winner_by_name.insert(name, index);
        }
    }
    winner_by_name.into_values().collect()
}

fn apply_allowlist(skills: &mut [ChroxySkill], merged: &[usize], config: &Config) {
    for &index in merged {
        let verdict = &mut skills[index].verdict;
        if !config.allows(&verdict.name) {
            verdict.status = Status::Filtered;
            verdict.reason =
                format!("providerSkillAllowlist does not list it for {}.", config.provider);
            skills[index].loads_anyway = true;
        }
    }
}

/// `ranked` is by priority, then name. This is where a repo can push the user's skills out.
fn apply_total_cap(skills: &mut [ChroxySkill], ranked: &[usize], config: &Config) {
    let (mut used, mut from_repo, mut evicted) = (0, Vec::new(), Vec::new());
    for &index in ranked {
        let ChroxySkill { verdict, body, .. } = &mut skills[index];
        if verdict.status != Status::Active {
            continue;
        }
        if used + body.len() as u64 <= config.max_total_bytes {
            used += body.len() as u64;
            if verdict.scope() == Scope::Project {
                from_repo.push((index, evicted.len()));
            }
        } else {
            let cap = config.max_total_bytes;
            let reason =
                format!("Skills of higher rank leave no room in maxTotalSkillBytes ({cap}).");
            verdict.demote(Status::OverBudget, reason);
            if verdict.scope() == Scope::User {
                evicted.push(verdict.name.clone());
            }
        }
    }
    for (index, before) in from_repo.into_iter().filter(|(_, before)| *before < evicted.len()) {
        let names = some_of(&evicted[before..], 5);
        let message =
            format!("Takes room in Chroxy's byte budget that pushes out your own {names}.");
        skills[index].verdict.displaces(message);
    }
}
