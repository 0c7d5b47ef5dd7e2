//! Claude Code's plugins: installed, lying in a skills folder, or shipped and enabled by a project.

use super::switches::Layers;
use super::{ID, SKILLS, folder};
use crate::content::CLAUDE_FILES;
use crate::files::{file_names, paths};
use crate::hosts::plugin::{FoundPlugin, PluginAt, has_a_manifest};
use crate::hosts::{FoundFile, Off, Scan, Source, Verdict};
use crate::model::Status;
use crate::syntax::{Doc, Syntax};
use serde_json::Value;
use std::path::{Path, PathBuf};

/// The plugins, and their skills.
pub fn survey(scan: &Scan, layers: &Layers) -> (Vec<Verdict>, Vec<Verdict>) {
    let mut plugins = installed(scan);
    plugins.extend(in_skills_folders(scan));
    plugins.extend(shipped(scan, layers));
    plugins.extend(given_as_argument(scan));
    let (mut verdicts, mut skills) = (Vec::new(), Vec::new());
    for mut plugin in plugins {
        let is_off_by_default =
            plugin.layout.field("defaultEnabled") == false && scan.env.plugin_argument.is_none();
        if is_off_by_default && layers.say_nothing_of(&plugin.verdict) {
            plugin.verdict.switch_off(
                Off::ByUserButRepoCanUndo,
                "It is off until `enabledPlugins` switches it on.",
            );
        }
        let mut own = skills_of(scan, &plugin);
        plugin.pass_on(&mut own);
        skills.append(&mut own);
        layers.apply(scan.env, &mut plugin.verdict);
        verdicts.push(plugin.verdict);
    }
    (verdicts, skills)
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
        skills.extend(scan.judge_files(
            Some(ID),
            plugin.source(""),
            &own,
            &|verdict, found, doc| judge(verdict, found, doc, true),
        ));
    }
    for (source, files) in plugin.commands(scan) {
        skills.extend(super::judge_commands(scan, source, &files, &prefix));
    }
    skills
}

fn plugins_folder(scan: &Scan) -> PathBuf {
    let moved = scan.env.var("CLAUDE_CODE_PLUGIN_CACHE_DIR");
    moved.map_or_else(|| folder(scan.env).join("plugins"), |moved| scan.env.cwd.join(moved))
}

fn installed(scan: &Scan) -> Vec<FoundPlugin> {
    let (env, home) = (scan.env, plugins_folder(scan));
    let installed = scan.settings(&home.join("installed_plugins.json"), Syntax::Json);
    let known = scan.optional_settings(&home.join("known_marketplaces.json"), Syntax::Json);
    let is_for_here = |install: &&Value| {
        install["projectPath"]
            .as_str()
            .is_none_or(|project| env.cwd.starts_with(scan.tree.real_or_same(project.as_ref())))
    };
    let mut plugins = Vec::new();
    for (id, installs) in installed["plugins"].as_object().into_iter().flatten() {
        let (name, market) = id.rsplit_once('@').unwrap_or((id, ""));
        let root = known[market]["installLocation"]
            .as_str()
            .map_or_else(|| home.join("marketplaces").join(market), PathBuf::from);
        let offers = scan.offers(&root);
        let offer = offers.iter().find(|offer| offer.name == name);
        let installs = installs.as_array().map_or(std::slice::from_ref(installs), Vec::as_slice);
        for path in installs
            .iter()
            .filter(is_for_here)
            .filter_map(|install| install["installPath"].as_str())
            .map(Path::new)
        {
            let is_in_the_checkout = env.is_in_the_checkout(path);
            let group = Source::user(
                env,
                if is_in_the_checkout { paths::parent(path).to_owned() } else { home.clone() },
            );
            plugins.extend(scan.plugin(PluginAt {
                cached: !is_in_the_checkout,
                offer,
                ..PluginAt::new(ID, path, id, group)
            }));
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
        for folder in scan
            .subfolders(&source.folder)
            .iter()
            .filter(|folder| has_a_manifest(scan, folder, manifests))
        {
            let manifest = scan
                .try_settings(&folder.join(manifests[0]), Syntax::LooseJson)
                .unwrap_or_default();
            let id = format!(
                "{}@skills-dir",
                manifest["name"].as_str().unwrap_or(&paths::name_of(folder))
            );
            plugins.extend(
                scan.plugin(PluginAt {
                    manifests,
                    ..PluginAt::new(ID, folder, &id, source.clone())
                }),
            );
        }
    }
    plugins
}

fn shipped(scan: &Scan, layers: &Layers) -> Vec<FoundPlugin> {
    let offers = layers.offers(scan);
    let enabled = offers.iter().filter(|offer| layers.ever_enable(&offer.id()));
    enabled
        .filter_map(|offer| scan.plugin(PluginAt::offered(scan, Some(ID), offer, &offer.id())))
        .collect()
}

fn given_as_argument(scan: &Scan) -> Option<FoundPlugin> {
    let (env, folder) = (scan.env, scan.env.plugin_argument.as_ref()?);
    let group = Source::project(env, env.project(), folder.clone());
    let mut plugin = scan.plugin(PluginAt::new(ID, folder, "", group))?;
    plugin.verdict.demote(Status::Active, "`--plugin-dir` loads it.");
    Some(plugin)
}
