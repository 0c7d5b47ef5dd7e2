//! Codex's plugins: those in its cache, and those that a project offers and enables.

use super::project::Project;
use super::{ID, folder};
use crate::files::paths;
use crate::hosts::plugin::{FoundPlugin, PluginAt};
use crate::hosts::{Off, Scan, Source, Verdict};
use crate::model::Status;
use crate::syntax::Syntax;
use serde_json::Value;
use std::path::Path;
use std::sync::Arc;

const MANIFESTS: [&str; 2] = [".codex-plugin/plugin.json", ".claude-plugin/plugin.json"];

/// `None` if the config says nothing of it.
fn enables(config: &Value, id: &str) -> Option<bool> {
    config["plugins"][id]
        .as_object()
        .map(|table| table.get("enabled").is_none_or(|flag| *flag != false))
}

/// `local` wins. The others sort by number, so that 1.10.0 follows 1.9.0 and a release its previews.
fn rank_of(folder: &Path) -> (bool, Option<semver::Version>, String) {
    let name = paths::name_of(folder);
    (name == "local", name.parse().ok(), name)
}

fn skills_of(scan: &Scan, plugin: &FoundPlugin) -> Vec<Verdict> {
    let prefix = plugin.prefix();
    let mut skills = plugin.skills(scan, |verdict, found, doc, _| {
        super::judge(scan, verdict, found, doc);
        verdict.name = format!("{prefix}{}", verdict.name);
    });
    plugin.pass_on(&mut skills);
    skills
}

/// The plugins, and their skills.
pub fn survey(scan: &Scan, project: &Project) -> (Vec<Verdict>, Vec<Verdict>) {
    let env = scan.env;
    let owners = project.folders.iter().filter(|owner| **owner != env.home);
    let projects: Vec<Value> = owners
        .map(|owner| {
            scan.try_settings(&owner.join(".codex/config.toml"), Syntax::Toml).unwrap_or_default()
        })
        .collect();
    let by_project = |id: &str| projects.iter().rev().find_map(|config| enables(config, id));
    let awaits_trust = |plugin: &mut FoundPlugin| {
        if project.is_trusted != Some(true) {
            plugin.verdict.demote(
                Status::Untrusted,
                "The project enables it, which counts once Codex is told to trust the project.",
            );
        }
    };
    let (cache, mut plugins, mut skills) =
        (folder(env).join("plugins/cache"), Vec::new(), Vec::new());
    for holder in scan.subfolders(&cache).iter().flat_map(|market| scan.subfolders(market)) {
        let id = format!("{}@{}", paths::name_of(&holder), paths::name_of(paths::parent(&holder)));
        let versions = scan.subfolders(&holder);
        let highest = versions.iter().max_by_key(|folder| rank_of(folder));
        for version in &versions {
            let group = Source::user(env, cache.clone());
            let at = PluginAt {
                cached: group.project.is_none(),
                manifests: &MANIFESTS,
                ..PluginAt::new(ID, version, &id, group)
            };
            let Some(mut plugin) = scan.plugin(at) else { continue };
            if Some(version) != highest {
                plugin
                    .verdict
                    .demote(Status::Invalid, "Codex reads only the highest version of a plugin.");
                skills.extend(skills_of(scan, &plugin).into_iter().map(as_left_behind));
                continue;
            }
            let by_user = enables(&project.configs[0], &id) == Some(true);
            if !by_user && by_project(&id) == Some(true) {
                plugin.verdict.is_enabled_by_project = true;
                awaits_trust(&mut plugin);
            } else if plugin.verdict.status.loads()
                && project.configs.iter().rev().find_map(|config| enables(config, &id))
                    != Some(true)
            {
                plugin.verdict.switch_off(
                    Off::ByUserButRepoCanUndo,
                    format!("The plugin {id} is not enabled in config.toml."),
                );
            }
            skills.extend(skills_of(scan, &plugin));
            plugins.push(plugin.verdict);
        }
    }
    let offers = project
        .folders
        .iter()
        .filter(|owner| env.is_in_the_checkout(owner))
        .map(|owner| scan.offers(owner));
    for offer in offers
        .flat_map(|offers| offers.to_vec())
        .filter(|offer| offer.folder.is_some() && by_project(&offer.id()) == Some(true))
    {
        let Some(mut plugin) = scan.plugin(PluginAt::offered(scan, Some(ID), &offer, &offer.id()))
        else {
            continue;
        };
        awaits_trust(&mut plugin);
        plugin.verdict.demote(Status::Active, "It may load: the project enables it, and Codex installs it when an app lists the plugins.");
        skills.extend(skills_of(scan, &plugin));
        plugins.push(plugin.verdict);
    }
    (plugins, skills)
}

/// An earlier version does not share the installed plugin's place.
fn as_left_behind(mut skill: Verdict) -> Verdict {
    if let Some(plugin) = &mut Arc::make_mut(&mut skill.source).plugin {
        plugin.cached = false;
    }
    skill
}
