//! Claude Code's plugins: installed, lying in a skills folder, or shipped and enabled by a project.

use super::header::Header;
use super::settings::{Layers, plain_json};
use super::{ID, SKILLS, folders, skills};
use crate::content::CLAUDE_FILES;
use crate::files::{file_names, paths};
use crate::hosts::plugin::{FoundPlugin, PluginAt, Plugins, has_a_manifest, on_or_off};
use crate::hosts::{FoundFile, Off, Scan, Source, Verdict};
use crate::model::Status;
use crate::syntax::{Doc, Syntax};
use crate::text::excerpt;
use serde_json::Value;
use std::path::{Path, PathBuf};

const IN_A_SKILLS_FOLDER: &str = "@skills-dir";

pub fn survey(scan: &Scan, layers: &Layers) -> Plugins {
    let mut found = installed(scan, layers);
    found.extend(in_skills_folders(scan));
    let shipped = layers.offers(scan).into_iter().filter(|offer| layers.ever_enable(&offer.id()));
    found.extend(shipped.filter_map(|offer| scan.offered_plugin(Some(ID), &offer)));
    if let Some(mut plugin) = scan.plugin_from_argument(ID) {
        plugin.verdict.demote(Status::Active, "`--plugin-dir` loads it.");
        found.push(plugin);
    }
    let mut plugins = Plugins::default();
    for mut plugin in found {
        let is_on_by_default = scan.env.plugin_argument.as_ref() == Some(&plugin.verdict.file)
            || is_in_a_skills_folder(&plugin) && plugin.layout.field("defaultEnabled") != false;
        judge_manifest(scan, &mut plugin.verdict);
        if !is_on_by_default && layers.say_nothing_of(&plugin.verdict) {
            let reason = "It is off until `enabledPlugins` switches it on.";
            plugin.verdict.switch_off(Off::ByUserButRepoCanUndo, reason);
        }
        plugins.add(skills_of(scan, &plugin), plugin);
    }
    plugins.verdicts.iter_mut().for_each(|plugin| layers.apply(scan.env, plugin));
    plugins
}

fn is_in_a_skills_folder(plugin: &FoundPlugin) -> bool {
    plugin
        .verdict
        .source
        .plugin
        .as_ref()
        .is_some_and(|plugin| plugin.id.ends_with(IN_A_SKILLS_FOLDER))
}

/// A plugin needs no manifest, but a faulty one stops it.
fn judge_manifest(scan: &Scan, plugin: &mut Verdict) {
    let file = plugin.file.join(CLAUDE_FILES[0]);
    let has_a_name = |manifest: Value| {
        manifest["name"].as_str().is_some_and(|name| !name.is_empty() && !name.contains(' '))
    };
    // One that is past our limits may be sound.
    if scan.try_settings(&file, Syntax::LooseJson).is_ok_and(|manifest| !manifest.is_null())
        && !plain_json(scan, &file).is_some_and(has_a_name)
    {
        plugin.refuse("its plugin.json must be plain JSON, and have a `name` without spaces");
    }
}

/// Its commands come first, since they win a clash with its skills.
fn skills_of(scan: &Scan, plugin: &FoundPlugin) -> Vec<Verdict> {
    let (prefix, mut verdicts) = (plugin.prefix(), Vec::new());
    for (source, files) in plugin.commands(scan) {
        verdicts.extend(skills::judge_commands(scan, source, &files, &prefix));
    }
    for (name, path) in plugin.layout.named("commands") {
        let path = plugin.source(&path).folder;
        let named = verdicts.iter_mut().filter(|command| command.path.as_ref() == Some(&path));
        named.for_each(|command| command.name = format!("{prefix}{name}"));
    }
    let judge = |verdict: &mut Verdict, found: &FoundFile, doc: &Doc| {
        // A skill has its folder's name, unless the path that was searched is the skill itself.
        let own_name = Header::read(doc).text("name").filter(|_| found.depth == 0);
        let name = own_name.unwrap_or_else(|| file_names::label(&found.path));
        let name = name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-");
        verdict.name = format!("{prefix}{name}");
        verdict.require_layout(found, 0..=1);
        if found.depth > 0 && scan.tree.is_file(&verdict.source.folder.join(file_names::SKILL_FILE))
        {
            verdict.refuse("a SKILL.md above it stands for the whole folder");
        }
        skills::judge(verdict, doc, "Skill");
    };
    verdicts.extend(plugin.skills(scan, |verdict, found, doc, _| judge(verdict, found, doc)));
    // In a skills folder, the plugin's own SKILL.md has its verdict as an ordinary skill.
    let is_its_own = |skill: &Verdict| {
        file_names::is_skill_path(&skill.file) && paths::parent(&skill.file) == plugin.verdict.file
    };
    if is_in_a_skills_folder(plugin) {
        verdicts.retain(|skill| !is_its_own(skill));
    } else if !verdicts.iter().any(is_its_own) {
        let has_other_skills = scan.tree.is_folder(&plugin.source("skills").folder);
        let own = Vec::from_iter(plugin.file_at(scan, file_names::SKILL_FILE));
        verdicts.extend(scan.judge_files(
            Some(ID),
            plugin.source(""),
            &own,
            &|verdict, found, doc| {
                if has_other_skills {
                    verdict
                        .refuse("a plugin's own SKILL.md counts only if it has no skills folder");
                }
                judge(verdict, found, doc)
            },
        ));
    }
    verdicts
}

/// Where the recorded folder is not there, as in a container, Claude Code looks in its own cache.
fn in_this_cache(scan: &Scan, home: &Path, recorded: &Path) -> Option<PathBuf> {
    let homes = recorded.ancestors().filter(|folder| folder.ends_with("plugins"));
    let mut folders = homes.filter_map(|other| Some(home.join(recorded.strip_prefix(other).ok()?)));
    folders.find(|folder| folder.starts_with(home.join("cache")) && scan.tree.is_folder(folder))
}

fn installed(scan: &Scan, layers: &Layers) -> Vec<FoundPlugin> {
    let env = scan.env;
    let moved = env.var("CLAUDE_CODE_PLUGIN_CACHE_DIR");
    let home =
        moved.map_or_else(|| folders::users(env).join("plugins"), |moved| env.cwd.join(moved));
    if scan.is_passed_over(&home) {
        return Vec::new();
    }
    let file = home.join("installed_plugins.json");
    let installed = scan.settings(&file, Syntax::Json);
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
            let is_missing = on_or_off(scan, path.to_owned()).is_none();
            let moved = is_missing.then(|| in_this_cache(scan, &home, path)).flatten();
            if let Some(moved) = &moved {
                let [id, recorded, moved] = [excerpt(id), env.tilde(path), env.tilde(moved)];
                scan.note(&file, format!("The plugin {id} is recorded at {recorded}, which is not there, so Claude Code loads {moved}."));
            } else if is_missing && layers.enabled_plugins().any(|enabled| enabled == id) {
                scan.plugin_is_missing(id, path);
            }
            let path = moved.as_deref().unwrap_or(path);
            let cached = !env.is_in_the_checkout(path);
            let group = if cached { &home } else { paths::parent(path) };
            let at = PluginAt::new(ID, path, id, Source::user(env, group.to_owned()));
            plugins.extend(scan.plugin(PluginAt { cached, offer, ..at }));
        }
    }
    let users = &layers.0[0];
    for id in layers.enabled_plugins().filter(|id| installed["plugins"][id].is_null()) {
        let is_elsewhere = id.ends_with(IN_A_SKILLS_FOLDER)
            || id.ends_with("@builtin")
            || layers.offers(scan).iter().any(|offer| offer.id() == id);
        if users.settings["enabledPlugins"][id] == true && !is_elsewhere {
            scan.half_there(
                &users.file,
                format!("The plugin {} is enabled, but is not installed.", excerpt(id)),
            );
        }
    }
    plugins
}

fn in_skills_folders(scan: &Scan) -> Vec<FoundPlugin> {
    let env = scan.env;
    let mut sources = Source::each_project(env, env.up_to_root(), SKILLS);
    let users = folders::users(env).join("skills");
    sources.push(Source::user(env, users.clone()));
    let (manifests, mut plugins) = (&CLAUDE_FILES[..1], Vec::new());
    for source in sources {
        let folders = scan.subfolders(&source.folder);
        for folder in folders.iter().filter(|folder| has_a_manifest(scan, folder, manifests)) {
            let manifest = scan.try_settings(&folder.join(manifests[0]), Syntax::LooseJson);
            let (manifest, folder_name) = (manifest.unwrap_or_default(), paths::name_of(folder));
            let id = format!(
                "{}{IN_A_SKILLS_FOLDER}",
                manifest["name"].as_str().unwrap_or(&folder_name)
            );
            let at = PluginAt::new(ID, folder, &id, source.clone());
            let Some(mut plugin) = scan.plugin(PluginAt { manifests, ..at }) else { continue };
            if source.folder != env.cwd.join(SKILLS) && source.folder != users {
                let owner = env.short(paths::parent(paths::parent(&source.folder)));
                plugin.verdict.demote(
                    Status::Unloaded,
                    format!("It loads when Claude Code is started in {owner}."),
                );
            }
            plugins.push(plugin);
        }
    }
    plugins
}
