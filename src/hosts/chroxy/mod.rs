//! Chroxy 0.11: flat markdown files in a global and a repo tier, injected whole into the prompt.

mod config;
mod files;
pub(super) mod header;
mod ledger;
mod output;
mod tier;

use super::shared::{Draft, FoundFile, Reads, Scan, Source, shadow};
use super::{Decision, Host, HostAnswer, LaunchFlag};
use crate::files::{Env, file_names};
use crate::model::{Scope, Status};
use crate::syntax::settings::{Edit, FileEdits};
use crate::text::some_of;
use anyhow::Result;
use config::Config;
use ledger::Ledger;
use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use tier::{ChroxySkill, by_name};

pub const ID: &str = "chroxy";
const OVERLAY: &str = ".chroxy/skills";
const LOADS_ANYWAY: &str = "This is the documented result. Chroxy 0.11 does not apply this check and loads the skill anyway; disabling it is the sure way.";

pub struct Chroxy;

impl Host for Chroxy {
    fn id(&self) -> &'static str {
        ID
    }

    fn survey(&self, scan: &Scan) -> HostAnswer {
        let env = scan.env;
        let (config, ledger) = (Config::read(scan), Ledger::read(scan));
        let global = config::folder(env).join("skills");
        let overlay = overlay(scan, &global);
        let mut skills = tier::load(scan, Source::user(env, global), &config, &ledger);
        skills.extend(
            overlay.into_iter().flat_map(|overlay| tier::load(scan, overlay, &config, &ledger)),
        );
        let mut merged = merge(env, &mut skills);
        apply_allowlist(&mut skills, &merged, &config);
        merged.sort_by(|&a, &b| {
            skills[b]
                .priority()
                .total_cmp(&skills[a].priority())
                .then_with(|| by_name(&skills[a], &skills[b]))
        });
        apply_total_cap(&mut skills, &merged, &config);
        let mut kept: Vec<&ChroxySkill> =
            merged.iter().map(|&index| &skills[index]).filter(|skill| skill.is_kept()).collect();
        kept.sort_by(|a, b| by_name(a, b));
        let mut prompt = output::prompt(&kept, &config);
        let listing = output::listing(&kept, &ledger);
        let mut unchecked = Vec::new();
        for skill in skills.iter_mut().filter(|skill| skill.loads_anyway) {
            skill.verdict.caveats.push(LOADS_ANYWAY.into());
            unchecked.push(skill.verdict.name.clone());
        }
        if !unchecked.is_empty() {
            prompt.caveats.push(format!(
                "Left out as documented, though Chroxy 0.11 loads them anyway: {}.",
                some_of(&unchecked, 5)
            ));
        }
        HostAnswer {
            in_use: scan.tree.is_folder(&config::folder(env)),
            prompt: Some(prompt),
            listing: Some(listing),
            provider: Some((config.provider, config::PROVIDERS)),
            verdicts: skills.into_iter().map(|skill| skill.verdict).collect(),
        }
    }

    fn has_prompt(&self) -> bool {
        true
    }

    fn other_files(&self) -> &'static [Reads] {
        files::FILES
    }

    fn own_folders(&self) -> &'static [&'static str] {
        &[".chroxy"]
    }

    fn judge_others(&self, scan: &Scan, verdicts: &mut Vec<Draft>) {
        files::judge(scan, verdicts);
    }

    fn starts_host(&self, scan: &Scan) -> Option<&'static str> {
        match &*Config::read(scan).provider {
            "codex" => Some("codex"),
            "gemini" => Some("gemini"),
            "deepseek" | "ollama" | "claude-byok" | "docker-byok" => None,
            _ => Some("claude"),
        }
    }

    fn project_folders(&self) -> &'static [&'static str] {
        &[OVERLAY]
    }

    fn skills_in(&self, scan: &Scan, folder: &Path) -> Arc<Vec<FoundFile>> {
        tier::files(scan, folder).into()
    }

    fn reads_yaml(&self) -> bool {
        false
    }

    fn disabled_name(&self, name: &str) -> String {
        file_names::with_infix(name)
    }

    fn record(&self, scan: &Scan, decision: &Decision, now: &str) -> Result<Option<FileEdits>> {
        ledger::edits_for(scan, decision, now)
    }

    fn rewrite(&self, text: Option<&str>, edits: &[Edit]) -> Result<String> {
        ledger::rewrite(text, edits)
    }

    fn launch_flags(&self) -> &'static [(&'static str, LaunchFlag)] {
        &[
            ("--cwd", LaunchFlag::Moves),
            ("--config", LaunchFlag::Config),
            ("-c", LaunchFlag::Config),
            ("--provider", LaunchFlag::Provider),
        ]
    }

    fn configured_folder(&self, scan: &Scan, config: Option<&Path>) -> Option<std::path::PathBuf> {
        let file =
            config.map_or_else(|| config::folder(scan.env).join("config.json"), Path::to_owned);
        let config = scan.settings(&file, crate::syntax::settings::Syntax::Json);
        Some(scan.env.expand_home(scan.env.var("CHROXY_CWD").or(config["cwd"].as_str())?))
    }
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
                if crosses_tiers
                    && matches!(later.status, Status::Pending | Status::Blocked | Status::Manual)
                {
                    later.displaces(format!(
                        "Overrides your own {} whenever Chroxy loads it.",
                        earlier.location(env)
                    ));
                }
                continue;
            }
            let rule = if crosses_tiers {
                "the repo's copy replaces the global one"
            } else {
                "in one folder, the later in rank wins"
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
            verdict.demote(
                Status::OverBudget,
                format!("Skills of higher rank leave no room in maxTotalSkillBytes ({cap})."),
            );
            if verdict.scope() == Scope::User {
                evicted.push(verdict.name.clone());
            }
        }
    }
    for (index, evicted_before) in
        from_repo.into_iter().filter(|(_, before)| *before < evicted.len())
    {
        let names = some_of(&evicted[evicted_before..], 5);
        skills[index].verdict.displaces(format!(
            "Takes room in Chroxy's byte budget that pushes out your own {names}."
        ));
    }
}
