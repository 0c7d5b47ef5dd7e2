//! Rho 2.32: strict `<name>/SKILL.md` folders in six ranks, where the user's copy wins.

mod catalog;
pub(super) mod header;
mod others;
mod plugins;

use super::shared::settings::{self, Edit, FileEdits, Syntax};
use super::shared::{
    Draft, FoundFile, Off, Reads, Scan, Source, Verdict, Winner, first_wins, manifest,
};
use super::{Host, HostAnswer, Switch};
use crate::frontmatter::Doc;
use crate::model::{Scope, Status};
use crate::paths;
use anyhow::{Result, bail};
use plugins::PluginSwitches;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

const ID: &str = "rho";
const SKILLS: &str = ".agents/skills";
const PLUGINS: &str = ".agents/plugins";
const RANKS: &str =
    "Rho ranks built-ins, then your folders, then the project's from near to far, then plugins";

/// Name, whether it is manual, and what it is for.
const BUILT_IN: [(&str, bool, &str); 4] = [
    ("rho-agent-creator", true, "Rho's guide to defining a subagent."),
    ("rho-config", false, "Rho's guide to its own settings."),
    ("rho-init", true, "Rho's guide to setting up a project's instructions."),
    ("rho-workflow-authoring", false, "Rho's guide to writing workflows."),
];

pub struct Rho;

impl Host for Rho {
    fn id(&self) -> &'static str {
        ID
    }

    fn survey(&self, scan: &Scan) -> HostAnswer {
        let env = scan.env;
        let mut verdicts = Vec::new();
        for (name, manual, description) in BUILT_IN {
            let mut verdict = Draft::builtin(ID, name, description);
            if manual {
                verdict.make_manual("it is a manual built-in");
            }
            verdicts.push(verdict);
        }
        let own = [".rho/skills", SKILLS].map(|folder| Source::user(env.home.join(folder)));
        for source in own.into_iter().chain(Source::each_project(env, env.up_to_root(), SKILLS)) {
            verdicts.extend(
                scan.judge(ID, source, |verdict, found, doc| {
                    judge(verdict, found, doc, &found.path)
                }),
            );
        }
        verdicts.extend(plugin_skills(scan));
        first_wins(env, &mut verdicts, RANKS, |verdict| verdict.name.clone());
        HostAnswer {
            in_use: scan.tree.is_folder(&env.home.join(".rho")) || env.var("RHO_HOME").is_some(),
            prompt: Some(catalog::prompt(&verdicts)),
            verdicts,
            ..HostAnswer::default()
        }
    }

    fn has_prompt(&self) -> bool {
        true
    }

    fn other_files(&self) -> &'static [Reads] {
        others::FILES
    }

    fn own_folders(&self) -> &'static [&'static str] {
        &[".rho", ".agents"]
    }

    fn judge_others(&self, scan: &Scan, verdicts: &mut Vec<Draft>) {
        others::judge(scan, verdicts);
    }

    fn project_folders(&self) -> &'static [&'static str] {
        &[SKILLS, PLUGINS]
    }

    /// Only whole plugins have a switch, and only the user's have it outside the checkout.
    fn switch(&self, scan: &Scan, verdict: &Verdict, on: bool) -> Result<Option<Switch>> {
        let Some(plugin) =
            verdict.source.plugin.as_ref().filter(|_| verdict.scope() == Scope::User)
        else {
            return Ok(None);
        };
        let file = plugins::user_state_file(scan.env);
        let state = settings::read_for_edit(&scan.tree, &file, Syntax::Toml)?;
        if let Some(fault) = plugins::fault_in(&state) {
            bail!("{}: Rho ignores it, because {fault}", settings::left_alone(&file));
        }
        let key = ["plugins", &plugin.id, "enabled"];
        let is_on = state[key[0]][key[1]][key[2]] != false;
        let edits = Vec::from_iter(if is_on == on {
            None
        } else {
            Edit::set(&state, &key, Some(on.into()))
        });
        let warning =
            format!("Rho switches the whole plugin {}, and a repo can undo that.", plugin.id);
        Ok(Some(Switch { edits: FileEdits { file, edits }, warning: Some(warning) }))
    }

    fn rewrite(&self, text: Option<&str>, edits: &[Edit]) -> Result<String> {
        settings::rewrite(text, Syntax::Toml, edits)
    }
}

/// `named_by` is the path whose folder must bear the skill's name.
fn judge(verdict: &mut Draft, found: &FoundFile, doc: &Doc, named_by: &Path) {
    verdict.require_layout(found, 1..=1);
    if !verdict.status.loads() {
        return;
    }
    match header::validate(doc, &paths::name_of(paths::parent(named_by))) {
        Err(cause) => verdict.refuse(cause),
        Ok(valid) => {
            (verdict.name, verdict.description) = (valid.name, valid.description);
            if valid.manual {
                verdict.make_manual("it has `disable-model-invocation: true`");
            }
        }
    }
    let fields = &doc.header.fields;
    catalog::report_forged_tags(verdict, fields.get("description").map_or(1, |node| node.line));
    let is_not_text_map = |node: &&crate::frontmatter::Node| {
        node.text().is_some()
            || node.list().is_some()
            || node.pairs().any(|(_, value)| value.string().is_none())
    };
    if fields.get("metadata").filter(is_not_text_map).is_some() {
        verdict
            .caveats
            .push("`metadata` is documented as a map of strings; Rho does not check it.".into());
    }
}

fn plugin_skills(scan: &Scan) -> Vec<Draft> {
    let env = scan.env;
    let own = Source::user(env.home.join(PLUGINS));
    let mut roots = Source::each_project(env, env.up_to_root(), PLUGINS);
    roots
        .retain(|root| scan.tree.real_or_same(&root.folder) != scan.tree.real_or_same(&own.folder));
    roots.push(own);
    let mut plugins = Plugins { scan, state: PluginSwitches::read(scan), holders: HashMap::new() };
    let mut verdicts = Vec::new();
    for root in &roots {
        for folder in scan.subfolders(&root.folder) {
            verdicts.extend(plugins.load(root, &folder));
        }
    }
    verdicts
}

struct Plugins<'a> {
    scan: &'a Scan<'a>,
    state: PluginSwitches,
    /// The manifest that holds each plugin name, and whether it is the project's.
    holders: HashMap<String, (PathBuf, bool)>,
}

impl Plugins<'_> {
    fn load(&mut self, root: &Source, folder: &Path) -> Vec<Draft> {
        let (scan, env) = (self.scan, self.scan.env);
        let source = Source { folder: folder.join("skills"), ..root.clone() };
        let name = match plugins::name_from_manifest(scan, folder) {
            Ok(name) => name,
            Err(cause) => return scan.judge(ID, source, |verdict, _, _| verdict.refuse(&cause)),
        };
        let in_project = root.scope == Scope::Project;
        let says_off = self.state.says_off(in_project, &name);
        let is_off = says_off && !self.state.is_ignored();
        let is_untrusted = in_project && env.var("RHO_TRUST_PROJECT_PLUGINS") != Some("1");
        let holder = self.holders.get(&name).cloned();
        if holder.is_none() && (is_off || !is_untrusted) {
            self.holders.insert(name.clone(), (folder.join("plugin.json"), in_project));
        }
        let real_folder = scan.tree.real_or_same(folder);
        let source = source.of_plugin(&name, false, manifest::powers(scan, folder, &["mcp.json"]));
        scan.judge(ID, source, |verdict, found, doc| {
            let real = scan.tree.destination(&found.entry);
            if !real.starts_with(&real_folder) {
                verdict.refuse("it links out of its plugin");
            }
            judge(verdict, found, doc, &real);
            if is_off {
                let (off, whose) = if in_project {
                    (Off::ByOthers, "the project's")
                } else {
                    (Off::ByUserButRepoCanUndo, "your")
                };
                verdict
                    .switch_off(off, format!("Its plugin {name} is off in {whose} plugins.toml."));
            } else if let Some((manifest, holder_in_project)) = &holder
                && verdict.status.loads()
            {
                verdict.demote(
                    Status::Shadowed,
                    format!("A nearer plugin holds the name {name}: {}.", env.short(manifest)),
                );
                verdict.shadowed_by =
                    Some(Winner { path: Some(manifest.clone()), file: manifest.clone() });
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
            } else if says_off && !self.state.user_file_is_faulty {
                verdict.displaced_by_setting(
                    &self.state.project_file,
                    "has a faulty plugins.toml, which revives",
                );
            }
        })
    }
}
