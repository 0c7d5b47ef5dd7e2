//! Copilot CLI's plugins: the installed ones, and those that a project ships and enables.

use super::config::{Config, SYNTAX, folder};
use super::{AWAITS_TRUST, ID, judge_command, judge_skill};
use crate::hosts::plugin::PluginAt;
use crate::hosts::{Off, Scan, Source, Verdict};
use crate::model::Status;
use std::collections::HashMap;
use std::path::Path;

/// The plugins, and their skills.
pub fn survey(scan: &Scan, config: &Config) -> (Vec<Verdict>, Vec<Verdict>) {
    let env = scan.env;
    let claudes =
        ["settings.json", "settings.local.json"].map(|name| config.root.join(".claude").join(name));
    let claudes = claudes
        .into_iter()
        .filter(|_| config.root != env.home)
        .map(|file| (scan.try_settings(&file, SYNTAX).unwrap_or_default(), file));
    let projects: Vec<_> = claudes
        .map(|(settings, file)| (file, settings))
        .chain(config.projects.iter().cloned())
        .collect();
    let by_project = |id: &str| {
        projects.iter().rev().find_map(|(_, settings)| settings["enabledPlugins"][id].as_bool())
    };

    let mut plugins = Vec::new();
    for install in config.state["installedPlugins"].as_array().into_iter().flatten() {
        let [name, market, path] = ["name", "marketplace", "cache_path"]
            .map(|key| install[key].as_str().unwrap_or_default());
        let (id, group) =
            (format!("{name}@{market}"), Source::user(env, folder(env).join("installed-plugins")));
        let at = PluginAt {
            cached: group.project.is_none(),
            ..PluginAt::new(ID, Path::new(path), &id, group)
        };
        let Some(mut plugin) = scan.plugin(at) else { continue };
        let switches = config.users["enabledPlugins"].as_object().filter(|_| !market.is_empty());
        let by_user = switches.map_or(install["enabled"] != false, |switches| {
            switches.get(&id).is_some_and(|flag| *flag == true)
        });
        plugin.verdict.is_enabled_by_project = !by_user && by_project(&id) == Some(true);
        if plugin.verdict.is_enabled_by_project && !config.is_trusted {
            plugin.verdict.demote(Status::Untrusted, AWAITS_TRUST);
        } else if !by_project(&id).filter(|_| config.is_trusted).unwrap_or(by_user) {
            let off = if by_user { Off::ByOthers } else { Off::ByUserButRepoCanUndo };
            plugin.verdict.switch_off(
                off,
                format!("The plugin {id} is not enabled in Copilot CLI's settings."),
            );
        }
        plugins.push(plugin);
    }
    let offers = projects
        .iter()
        .flat_map(|(file, settings)| scan.offers_declared_in(settings, file, config.root));
    for offer in offers.filter(|offer| by_project(&offer.id()) == Some(true)) {
        let Some(mut plugin) = scan.plugin(PluginAt::offered(scan, Some(ID), &offer, &offer.id()))
        else {
            continue;
        };
        if !config.is_trusted {
            plugin.verdict.demote(Status::Untrusted, AWAITS_TRUST);
        }
        plugins.push(plugin);
    }
    if let Some(folder) = &env.plugin_argument {
        plugins.extend(scan.plugin(PluginAt::new(
            ID,
            folder,
            "",
            Source::project(env, env.project(), folder.clone()),
        )));
    }

    let mut skills = Vec::new();
    let mut owners_by_name: HashMap<String, Vec<usize>> = HashMap::new();
    for (index, plugin) in plugins.iter().enumerate() {
        let mut own =
            plugin.skills(scan, |verdict, found, doc, _| judge_skill(verdict, found, doc));
        for (source, files) in plugin.commands(scan) {
            own.extend(scan.judge_files(Some(ID), source, &files, &judge_command));
        }
        plugin.pass_on(&mut own);
        for skill in own.iter().filter(|skill| skill.status.loads()) {
            owners_by_name.entry(skill.name.clone()).or_default().push(index);
        }
        skills.extend(own.into_iter().map(|skill| (index, skill)));
    }
    let prefixed_on_a_clash = |(index, mut skill): (usize, Verdict)| {
        if owners_by_name
            .get(&skill.name)
            .is_some_and(|owners| owners.iter().any(|owner| *owner != index))
        {
            skill.name = format!("{}{}", plugins[index].prefix(), skill.name);
        }
        skill
    };
    let skills = skills.into_iter().map(prefixed_on_a_clash).collect();
    (plugins.into_iter().map(|plugin| plugin.verdict).collect(), skills)
}
