//! Which of Rho's plugins load: the nearer of a name wins, and a project's need a variable.

use super::plugins::{MANIFEST, PluginSwitches};
use super::{ID, PLUGINS, judge, plugins};
use crate::hosts::plugin::{PluginAt, Plugins, has_a_manifest};
use crate::hosts::{Off, Scan, Source, Verdict, Winner};
use crate::model::{Scope, Status};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

struct Loader<'a> {
    scan: &'a Scan<'a>,
    state: PluginSwitches,
    /// The manifest that holds each plugin name, and whether it is the project's.
    holders: HashMap<String, (PathBuf, bool)>,
    found: Plugins,
}

pub fn survey(scan: &Scan) -> Plugins {
    let env = scan.env;
    let own = Source::user(env, env.home.join(PLUGINS));
    let mut roots = Source::each_project(env, env.up_to_root(), PLUGINS);
    roots
        .retain(|root| scan.tree.real_or_same(&root.folder) != scan.tree.real_or_same(&own.folder));
    roots.push(own);
    let (holders, found) = Default::default();
    let mut loader = Loader { scan, state: PluginSwitches::read(scan), holders, found };
    for root in &roots {
        for folder in scan.subfolders(&root.folder) {
            loader.load(root, &folder);
        }
    }
    loader.found
}

impl Loader<'_> {
    fn load(&mut self, root: &Source, folder: &Path) {
        let (scan, env) = (self.scan, self.scan.env);
        let name = plugins::name_from_manifest(scan, folder);
        let at = PluginAt::new(ID, folder, name.as_deref().unwrap_or_default(), root.clone());
        let at = PluginAt { manifests: &[MANIFEST], ..at };
        let Some(mut plugin) = scan.plugin(at) else { return };
        let name = match name {
            Ok(name) => name,
            Err(cause) => {
                plugin.verdict.refuse(cause);
                let skills = scan.judge(ID, [plugin.source("skills")], |_, _, _| {});
                self.found.skills.extend(plugin.pass_on(skills));
                let is_one = has_a_manifest(scan, folder, &[MANIFEST]);
                return self.found.verdicts.extend(is_one.then_some(plugin.verdict));
            }
        };
        let in_project = root.scope == Scope::Project;
        let says_off = self.state.says_off(in_project, &name);
        let is_off = says_off && !self.state.is_ignored();
        let is_untrusted = in_project && env.var("RHO_TRUST_PROJECT_PLUGINS") != Some("1");
        let holder = self.holders.get(&name).cloned();
        if holder.is_none() && (is_off || !is_untrusted) {
            self.holders.insert(name.clone(), (folder.join(MANIFEST), in_project));
        }
        let state = &self.state;
        let apply_rules = |verdict: &mut Verdict| {
            if is_off {
                let off = if in_project { Off::ByOthers } else { Off::ByUserButRepoCanUndo };
                let whose = if in_project { "the project's" } else { "your" };
                let reason = format!("The plugin {name} is off in {whose} plugins.toml.");
                verdict.switch_off(off, reason);
            } else if let Some((manifest, holder_in_project)) = &holder
                && verdict.status.loads()
            {
                let reason =
                    format!("A nearer plugin holds the name {name}: {}.", env.short(manifest));
                verdict.demote(Status::Shadowed, reason);
                verdict.shadowed_by =
                    Some(Box::new(Winner { path: Some(manifest.clone()), file: manifest.clone() }));
                if *holder_in_project {
                    let deed = "has a plugin of the same name, which hides";
                    verdict.displaced_by_setting(manifest, deed);
                }
            } else if is_untrusted {
                let reason = "A project's plugins load only with RHO_TRUST_PROJECT_PLUGINS=1.";
                verdict.demote(Status::Untrusted, reason);
            } else if says_off && !state.user_file_is_faulty {
                let deed = "has a faulty plugins.toml, which revives";
                verdict.displaced_by_setting(&state.project_file, deed);
            }
        };
        let real_folder = scan.tree.real_or_same(folder);
        let skills = scan.judge(ID, [plugin.source("skills")], |verdict, found, doc| {
            let real = scan.tree.destination(&found.entry);
            if !real.starts_with(&real_folder) {
                verdict.refuse("it links out of its plugin");
            }
            judge(verdict, found, doc, &real);
            apply_rules(verdict);
        });
        apply_rules(&mut plugin.verdict);
        self.found.skills.extend(skills);
        self.found.verdicts.push(plugin.verdict);
    }
}
