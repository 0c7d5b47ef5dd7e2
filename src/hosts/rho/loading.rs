//! Which of Rho's plugins load: the nearer of a name wins, and a project's need a variable.

use super::plugins::{MANIFEST, PluginSwitches};
use super::{ID, PLUGINS, judge, plugins};
use crate::hosts::plugin::{PluginAt, has_a_manifest};
use crate::hosts::{Off, Scan, Source, Verdict, Winner};
use crate::model::{Scope, Status};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

struct Loader<'a> {
    scan: &'a Scan<'a>,
    state: PluginSwitches,
    /// The manifest that holds each plugin name, and whether it is the project's.
    holders: HashMap<String, (PathBuf, bool)>,
    plugins: Vec<Verdict>,
    skills: Vec<Verdict>,
}

pub fn plugins_and_their_skills(scan: &Scan) -> (Vec<Verdict>, Vec<Verdict>) {
    let env = scan.env;
    let own = Source::user(env, env.home.join(PLUGINS));
    let mut roots = Source::each_project(env, env.up_to_root(), PLUGINS);
    roots
        .retain(|root| scan.tree.real_or_same(&root.folder) != scan.tree.real_or_same(&own.folder));
    roots.push(own);
    let (holders, plugins, skills) = Default::default();
    let mut loader = Loader { scan, state: PluginSwitches::read(scan), holders, plugins, skills };
    for root in &roots {
        for folder in scan.subfolders(&root.folder) {
            loader.load(root, &folder);
        }
    }
    (loader.plugins, loader.skills)
}

impl Loader<'_> {
    fn load(&mut self, root: &Source, folder: &Path) {
        let (scan, env) = (self.scan, self.scan.env);
        let name = plugins::name_from_manifest(scan, folder);
        let at = PluginAt::new(ID, folder, name.as_deref().unwrap_or_default(), root.clone());
        let Some(mut plugin) = scan.plugin(PluginAt { manifests: &[MANIFEST], ..at }) else {
            return;
        };
        let name = match name {
            Ok(name) => name,
            Err(cause) => {
                plugin.verdict.refuse(cause);
                let mut skills = scan.judge(ID, [plugin.source("skills")], |_, _, _| {});
                plugin.pass_on(&mut skills);
                self.skills.append(&mut skills);
                self.plugins
                    .extend(has_a_manifest(scan, folder, &[MANIFEST]).then_some(plugin.verdict));
                return;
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
                let (off, whose) = if in_project {
                    (Off::ByOthers, "the project's")
                } else {
                    (Off::ByUserButRepoCanUndo, "your")
                };
                verdict
                    .switch_off(off, format!("The plugin {name} is off in {whose} plugins.toml."));
            } else if let Some((manifest, holder_in_project)) = &holder
                && verdict.status.loads()
            {
                verdict.demote(
                    Status::Shadowed,
                    format!("A nearer plugin holds the name {name}: {}.", env.short(manifest)),
                );
                verdict.shadowed_by =
                    Some(Box::new(Winner { path: Some(manifest.clone()), file: manifest.clone() }));
                if *holder_in_project {
                    verdict.displaced_by_setting(
                        manifest,
                        "has a plugin of the same name, which hides",
                    );
                }
            } else if is_untrusted {
                verdict.demote(
                    Status::Untrusted,
                    "A project's plugins load only with RHO_TRUST_PROJECT_PLUGINS=1.",
                );
            } else if says_off && !state.user_file_is_faulty {
                verdict.displaced_by_setting(
                    &state.project_file,
                    "has a faulty plugins.toml, which revives",
                );
            }
        };
        let real_folder = scan.tree.real_or_same(folder);
        self.skills.extend(scan.judge(ID, [plugin.source("skills")], |verdict, found, doc| {
            let real = scan.tree.destination(&found.entry);
            if !real.starts_with(&real_folder) {
                verdict.refuse("it links out of its plugin");
            }
            judge(verdict, found, doc, &real);
            apply_rules(verdict);
        }));
        apply_rules(&mut plugin.verdict);
        self.plugins.push(plugin.verdict);
    }
}
