//! Claude Code's plugins: installed, lying in a skills folder, or shipped and enabled by a project.

use super::switches::Layers;
use super::{ID, SKILLS, folder};
use crate::content::CLAUDE_FILES;
use crate::files::{file_names, paths};
use crate::hosts::plugin::{FoundPlugin, PluginAt, Plugins, has_a_manifest};
use crate::hosts::{FoundFile, Off, Scan, Source, Verdict};
use crate::model::Status;
use crate::syntax::{Doc, Syntax};
use serde_json::Value;
use std::path::{Path, PathBuf};

pub fn survey(scan: &Scan, layers: &Layers) -> Plugins {
    let mut found = installed(scan);
    found.extend(in_skills_folders(scan));
    let shipped = layers.offers(scan).into_iter().filter(|offer| layers.ever_enable(&offer.id()));
    found.extend(shipped.filter_map(|offer| scan.offered_plugin(Some(ID), &offer)));
    if let Some(mut plugin) = scan.plugin_from_argument(ID) {
        plugin.verdict.demote(Status::Active, "`--plugin-dir` loads it.");
        found.push(plugin);
    }
    let mut plugins = Plugins::default();
    for mut plugin in found {
        let is_off_by_default =
            plugin.layout.field("defaultEnabled") == false && scan.env.plugin_argument.is_none();
        if is_off_by_default && layers.say_nothing_of(&plugin.verdict) {
            let reason = "It is off until `enabledPlugins` switches it on.";
            plugin.verdict.switch_off(Off::ByUserButRepoCanUndo, reason);
        }
        plugins.add(skills_of(scan, &plugin), plugin);
    }
    plugins.verdicts.iter_mut().for_each(|plugin| layers.apply(scan.env, plugin));
    plugins
}

fn skills_of(scan: &Scan, plugin: &FoundPlugin) -> Vec<Verdict> {
    let prefix = plugin.prefix();
    let judge = |verdict: &mut Verdict, found: &FoundFile, doc: &Doc, is_declared: bool| {
        let name = doc.field("name").map_or_else(|| file_names::label(&found.path), str::to_owned);
        verdict.name = format!("{prefix}{name}");
        verdict.require_layout(found, usize::from(!is_declared)..=1);
        super::judge(verdict, doc);
    };
    let mut skills = plugin.skills(scan, judge);
    // In a skills folder, this file has its verdict as an ordinary skill.
    if !plugin.verdict.source.folder.ends_with("skills")
        && !skills.iter().any(|skill| paths::parent(&skill.file) == plugin.verdict.file)
    {
        let own = Vec::from_iter(plugin.file_at(scan, file_names::SKILL_FILE));
        let judge = |verdict: &mut _, found: &_, doc: &_| judge(verdict, found, doc, true);
        skills.extend(scan.judge_files(Some(ID), plugin.source(""), &own, &judge));
    }
    for (source, files) in plugin.commands(scan) {
        skills.extend(super::judge_commands(scan, source, &files, &prefix));
    }
    skills
}

fn installed(scan: &Scan) -> Vec<FoundPlugin> {
    let env = scan.env;
    let moved = env.var("CLAUDE_CODE_PLUGIN_CACHE_DIR");
    let home = moved.map_or_else(|| folder(env).join("plugins"), |moved| env.cwd.join(moved));
    let installed = scan.settings(&home.join("installed_plugins.json"), Syntax::Json);
    let known = scan.optional_settings(&home.join("known_marketplaces.json"), Syntax::Json);
    let is_for_here = |install: &&Value| {
        let project = install["projectPath"].as_str().map(Path::new);
        project.is_none_or(|project| env.cwd.starts_with(scan.tree.real_or_same(project)))
    };
    let mut plugins = Vec::new();
    for (id, installs) in installed["plugins"].as_object().into_iter().flatten() {
        let (name, market) = id.rsplit_once('@').unwrap_or((id, ""));
        let root = known[market]["installLocation"].as_str().map(PathBuf::from);
        let offers = scan.offers(&root.unwrap_or_else(|| home.join("marketplaces").join(market)));
        let offer = offers.iter().find(|offer| offer.name == name);
        let installs = installs.as_array().map_or(std::slice::from_ref(installs), Vec::as_slice);
        for install in installs.iter().filter(is_for_here) {
            let Some(path) = install["installPath"].as_str().map(Path::new) else { continue };
            let cached = !env.is_in_the_checkout(path);
            let group = if cached { &home } else { paths::parent(path) };
            let at = PluginAt::new(ID, path, id, Source::user(env, group.to_owned()));
            plugins.extend(scan.plugin(PluginAt { cached, offer, ..at }));
        }
    }
    plugins
}

fn in_skills_folders(scan: &Scan) -> Vec<FoundPlugin> {
    let env = scan.env;
    let mut sources = Source::each_project(env, env.up_to_root(), SKILLS);
    sources.push(Source::user(env, folder(env).join("skills")));
    let (manifests, mut plugins) = (&CLAUDE_FILES[..1], Vec::new());
    for source in sources {
        let folders = scan.subfolders(&source.folder);
        for folder in folders.iter().filter(|folder| has_a_manifest(scan, folder, manifests)) {
            let manifest = scan.try_settings(&folder.join(manifests[0]), Syntax::LooseJson);
            let (manifest, folder_name) = (manifest.unwrap_or_default(), paths::name_of(folder));
            let id = format!("{}@skills-dir", manifest["name"].as_str().unwrap_or(&folder_name));
            let at = PluginAt::new(ID, folder, &id, source.clone());
            plugins.extend(scan.plugin(PluginAt { manifests, ..at }));
        }
    }
    plugins
}
