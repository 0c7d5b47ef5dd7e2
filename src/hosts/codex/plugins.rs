//! Codex's plugins: those in its cache, and those that a project offers and enables.

use super::project::{Project, config_in};
use super::{ID, folder};
use crate::files::paths;
use crate::hosts::plugin::{FoundPlugin, PluginAt, Plugins};
use crate::hosts::{Off, Scan, Source, Verdict};
use crate::model::Status;
use serde_json::Value;
use std::path::Path;
use std::sync::Arc;

const MANIFESTS: [&str; 2] = [".codex-plugin/plugin.json", ".claude-plugin/plugin.json"];

/// `None` if the config says nothing of it.
fn enables(config: &Value, id: &str) -> Option<bool> {
    let table = config["plugins"][id].as_object()?;
    Some(table.get("enabled").is_none_or(|flag| *flag != false))
}

/// `local` wins. The others sort by number, so that 1.10.0 follows 1.9.0 and a release its previews.
fn rank_of(folder: &Path) -> (bool, Option<semver::Version>, String) {
    let name = paths::name_of(folder);
    (name == "local", name.parse().ok(), name)
}

fn skills_of(scan: &Scan, plugin: &FoundPlugin) -> Vec<Verdict> {
    let prefix = plugin.prefix();
    plugin.skills(scan, |verdict, found, doc, _| {
        super::judge(scan, verdict, found, doc);
        verdict.name = format!("{prefix}{}", verdict.name);
    })
}

pub fn survey(scan: &Scan, project: &Project) -> Plugins {
    let env = scan.env;
    let owners = project.folders.iter().filter(|owner| **owner != env.home);
    let projects: Vec<Value> = owners.map(|owner| config_in(scan, owner)).collect();
    let is_on_in = |configs: &[Value], id: &str| {
        configs.iter().rev().find_map(|config| enables(config, id)) == Some(true)
    };
    let await_trust = |plugin: &mut Verdict| {
        let reason =
            "The project enables it, which counts once Codex is told to trust the project.";
        if project.is_trusted != Some(true) {
            plugin.demote(Status::Untrusted, reason);
        }
    };
    let (cache, mut plugins) = (folder(env).join("plugins/cache"), Plugins::default());
    for holder in scan.subfolders(&cache).iter().flat_map(|market| scan.subfolders(market)) {
        let id = format!("{}@{}", paths::name_of(&holder), paths::name_of(paths::parent(&holder)));
        let versions = scan.subfolders(&holder);
        let highest = versions.iter().max_by_key(|folder| rank_of(folder));
        for version in &versions {
            let at = PluginAt::installed(ID, version, &id, Source::user(env, cache.clone()));
            let at = PluginAt { manifests: &MANIFESTS, ..at };
            let Some(mut plugin) = scan.plugin(at) else { continue };
            let (skills, verdict) = (skills_of(scan, &plugin), &mut plugin.verdict);
            if Some(version) != highest {
                let reason = "Codex reads only the highest version of a plugin.";
                verdict.demote(Status::Invalid, reason);
                plugins.skills.extend(plugin.pass_on(skills).into_iter().map(as_left_behind));
                continue;
            }
            if !is_on_in(&project.configs[..1], &id) && is_on_in(&projects, &id) {
                verdict.is_enabled_by_project = true;
                await_trust(verdict);
            } else if verdict.status.loads() && !is_on_in(&project.configs, &id) {
                let reason = format!("The plugin {id} is not enabled in config.toml.");
                verdict.switch_off(Off::ByUserButRepoCanUndo, reason);
            }
            plugins.add(skills, plugin);
        }
    }
    let ids = project.configs[0]["plugins"].as_object().into_iter().flat_map(|table| table.keys());
    for id in ids.filter(|id| is_on_in(&project.configs[..1], id) && !is_on_in(&projects, id)) {
        let holder = id.rsplit_once('@').map(|(name, market)| cache.join(market).join(name));
        if let Some(holder) = holder.filter(|holder| !scan.tree.is_folder(holder)) {
            scan.plugin_is_missing(id, &holder);
        }
    }
    let owners = project.folders.iter().filter(|owner| env.is_in_the_checkout(owner));
    let offers = owners.flat_map(|owner| scan.offers(owner).to_vec());
    for offer in offers.filter(|offer| offer.folder.is_some() && is_on_in(&projects, &offer.id())) {
        let Some(mut plugin) = scan.offered_plugin(Some(ID), &offer) else { continue };
        await_trust(&mut plugin.verdict);
        plugin.verdict.demote(Status::Active, "It may load: the project enables it, and Codex installs it when an app lists the plugins.");
        plugins.add(skills_of(scan, &plugin), plugin);
    }
    plugins
}

/// An earlier version does not share the installed plugin's place.
fn as_left_behind(mut skill: Verdict) -> Verdict {
    if let Some(plugin) = &mut Arc::make_mut(&mut skill.source).plugin {
        plugin.cached = false;
    }
    skill
}
