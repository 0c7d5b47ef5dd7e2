//! Plugins that lie in the project, and that no host loads from here.

use super::plugin::{FoundPlugin, MANIFESTS, PluginAt, has_a_manifest};
use super::{Scan, Source, Verdict};
use crate::files::paths;
use crate::model::{Kind, Status};
use rayon::prelude::*;
use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

/// `judged` holds the verdicts that the hosts have already given.
pub fn survey(scan: &Scan, judged: &[Verdict]) -> Vec<Verdict> {
    let (env, repo) = (scan.env, scan.project());
    let can_hold_one = |folder: &&PathBuf| {
        let name = paths::name_of(folder);
        name.ends_with("-plugin") || [".agents", ".claude", ".github"].contains(&&*name)
    };
    let owners = repo.dot_folders.iter().filter(can_hold_one).map(|folder| paths::parent(folder));
    let owners: BTreeSet<&Path> =
        owners.chain([env.project()]).filter(|owner| env.is_in_the_checkout(owner)).collect();
    let at = |folder: &Path, manifests: &[&str]| {
        let group = if folder == env.project() { folder } else { paths::parent(folder) };
        let at = PluginAt::new("", folder, "", Source::in_checkout(env, group));
        scan.plugin(PluginAt { host: None, manifests, ..at })
    };

    let mut plugins = Vec::new();
    for owner in &owners {
        for (folder, manifest) in in_agent_folders(scan, owner) {
            let Some(mut plugin) = at(&folder, &[manifest]) else { continue };
            let reason = format!("It loads when the agent is started in {}.", env.short(owner));
            plugin.verdict.demote(Status::Unloaded, reason);
            plugins.push(plugin);
        }
    }
    for owner in &owners {
        let offers = scan.offers(owner);
        let offered = offers.par_iter().filter_map(|offer| scan.offered_plugin(None, offer));
        plugins.par_extend(offered.map(only_published));
    }
    let offered: HashSet<_> = plugins.iter().map(|plugin| plugin.verdict.file.clone()).collect();
    // A bare `plugin.json` could be any program's.
    let telling: Vec<&str> = MANIFESTS.into_iter().filter(|name| *name != "plugin.json").collect();
    for owner in owners {
        if !offered.contains(owner) && has_a_manifest(scan, owner, &telling) {
            plugins.extend(at(owner, &[]).map(only_published));
        }
    }

    let loaded = judged.iter().filter(|verdict| verdict.kind() == Kind::Plugin);
    let mut known: HashSet<_> = loaded.map(Verdict::identity).collect();
    plugins.retain(|plugin| known.insert(plugin.verdict.identity()));
    plugins.into_iter().flat_map(|plugin| with_its_commands(scan, plugin)).collect()
}

/// Each plugin that a host would load by itself in `owner`, with the manifest that makes it one.
pub fn in_agent_folders(scan: &Scan, owner: &Path) -> Vec<(PathBuf, &'static str)> {
    let mut found = Vec::new();
    for (holder, manifest) in super::ALL.iter().filter_map(|host| host.plugin_folder) {
        let mut folders = scan.subfolders(&owner.join(holder));
        folders.retain(|folder| has_a_manifest(scan, folder, &[manifest]));
        found.extend(folders.into_iter().map(|folder| (folder, manifest)));
    }
    found
}

/// Whether a file that no host reads from here is reviewed as part of a plugin, like its `.mcp.json`.
pub fn covers(judged: &[Verdict], file: &Verdict) -> bool {
    let plugins = || judged.iter().map(|verdict| &verdict.definition.subject);
    file.status == Status::Unloaded
        && plugins().any(|plugin| plugin.named_folders == [""] && plugin.holds(&file.file))
}

fn only_published(mut plugin: FoundPlugin) -> FoundPlugin {
    let reason = "This repository only publishes it. An approval holds once you install it.";
    plugin.verdict.demote(Status::Unloaded, reason);
    plugin.verdict.outside_agent_folders = true;
    plugin
}

/// They become skills once the plugin is installed, so its approval must cover them.
fn with_its_commands(scan: &Scan, mut plugin: FoundPlugin) -> Vec<Verdict> {
    let mut verdicts = Vec::new();
    for (source, files) in plugin.commands(scan) {
        let judge = |verdict: &mut Verdict, _: &_, _: &_| verdict.is_only_a_part = true;
        verdicts.extend(scan.judge_files(None, source, &files, &judge));
    }
    plugin.verdict.is_left_out =
        scan.project().leaves_out(plugin.verdict.path.as_deref().unwrap_or(&plugin.verdict.file));
    verdicts.push(plugin.verdict);
    verdicts
}
