//! Copilot CLI's plugins: the installed ones, and those that a project ships and enables.

use super::config::{Config, SETTINGS, SYNTAX, folder};
use super::{ID, judge_command, judge_skill};
use crate::hosts::plugin::{FoundPlugin, PluginAt, Plugins};
use crate::hosts::{Off, Scan, Source};
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

pub fn survey(scan: &Scan, config: &Config) -> Plugins {
    let (mut plugins, mut prefixes) = (Plugins::default(), Vec::new());
    let mut owners_by_name: HashMap<String, HashSet<usize>> = HashMap::new();
    for (index, plugin) in find(scan, config).into_iter().enumerate() {
        let mut own = plugin.skills(scan, |skill, found, doc, _| judge_skill(skill, found, doc));
        for (source, files) in plugin.commands(scan) {
            own.extend(scan.judge_files(Some(ID), source, &files, &judge_command));
        }
        for skill in plugin.pass_on(own) {
            if skill.status.loads() {
                owners_by_name.entry(skill.name.clone()).or_default().insert(index);
            }
            prefixes.push((index, plugin.prefix()));
            plugins.skills.push(skill);
        }
        plugins.verdicts.push(plugin.verdict);
    }
    // A skill takes its plugin's prefix only where another plugin has one of that name.
    for (skill, (index, prefix)) in plugins.skills.iter_mut().zip(prefixes) {
        if owners_by_name.get(&skill.name).into_iter().flatten().any(|owner| *owner != index) {
            skill.name.insert_str(0, &prefix);
        }
    }
    plugins
}

fn find(scan: &Scan, config: &Config) -> Vec<FoundPlugin> {
    let env = scan.env;
    let claudes = SETTINGS.map(|name| config.root.join(".claude").join(name));
    let claudes = claudes.into_iter().filter(|_| config.root != env.home);
    let read = |file: PathBuf| (scan.try_settings(&file, SYNTAX).unwrap_or_default(), file);
    let projects: Vec<_> = claudes.map(read).chain(config.projects.iter().cloned()).collect();
    let by_project = |id: &str| {
        projects.iter().rev().find_map(|(settings, _)| settings["enabledPlugins"][id].as_bool())
    };

    let mut plugins = Vec::new();
    for install in config.state["installedPlugins"].as_array().into_iter().flatten() {
        let text = |key| install[key].as_str().unwrap_or_default();
        let (market, path) = (text("marketplace"), Path::new(text("cache_path")));
        let id = format!("{}@{market}", text("name"));
        let group = Source::user(env, folder(env).join("installed-plugins"));
        let plugin = scan.plugin(PluginAt::installed(ID, path, &id, group));
        let by_user = match &config.users["enabledPlugins"] {
            switches if switches.is_object() && !market.is_empty() => switches[&id] == true,
            _ => install["enabled"] != false,
        };
        let Some(mut plugin) = plugin else {
            if by_user && path.is_absolute() && !scan.tree.is_folder(path) {
                scan.plugin_is_missing(&id, path);
            }
            continue;
        };
        plugin.verdict.is_enabled_by_project = !by_user && by_project(&id) == Some(true);
        if plugin.verdict.is_enabled_by_project {
            config.await_trust(&mut plugin.verdict);
        } else if !by_project(&id).filter(|_| config.is_trusted).unwrap_or(by_user) {
            let off = if by_user { Off::ByOthers } else { Off::ByUserButRepoCanUndo };
            let reason = format!("The plugin {id} is not enabled in Copilot CLI's settings.");
            plugin.verdict.switch_off(off, reason);
        }
        plugins.push(plugin);
    }
    for (settings, file) in &projects {
        let offers = scan.offers_declared_in(settings, file, config.root);
        for offer in offers.iter().filter(|offer| by_project(&offer.id()) == Some(true)) {
            let Some(mut plugin) = scan.offered_plugin(Some(ID), offer) else { continue };
            config.await_trust(&mut plugin.verdict);
            plugins.push(plugin);
        }
    }
    plugins.extend(scan.plugin_from_argument(ID));
    plugins
}
