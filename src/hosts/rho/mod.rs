//! Rho 2.32: strict `<name>/SKILL.md` folders in six ranks, where the user's copy wins.

mod catalog;
mod files;
pub(super) mod header;
mod loading;
mod plugins;

use super::shared::{Draft, FoundFile, Reads, Scan, Source, Verdict, first_wins};
use super::{Host, HostAnswer, Switch};
use crate::files::paths;
use crate::model::Scope;
use crate::syntax::settings::{Edit, FileEdits, Syntax};
use crate::syntax::{Doc, settings};
use anyhow::{Result, bail};
use std::path::Path;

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
        let own = [".rho/skills", SKILLS].map(|folder| Source::user(env, env.home.join(folder)));
        for source in own.into_iter().chain(Source::each_project(env, env.up_to_root(), SKILLS)) {
            verdicts.extend(
                scan.judge(ID, source, |verdict, found, doc| {
                    judge(verdict, found, doc, &found.path)
                }),
            );
        }
        let (plugins, skills) = loading::plugins_and_their_skills(scan);
        verdicts.extend(skills);
        first_wins(env, &mut verdicts, RANKS, |verdict| verdict.name.clone());
        HostAnswer {
            in_use: scan.tree.is_folder(&env.home.join(".rho")) || env.var("RHO_HOME").is_some(),
            prompt: Some(catalog::prompt(&verdicts)),
            verdicts: verdicts.into_iter().chain(plugins).collect(),
            ..HostAnswer::default()
        }
    }

    fn has_prompt(&self) -> bool {
        true
    }

    fn other_files(&self) -> &'static [Reads] {
        files::FILES
    }

    fn own_folders(&self) -> &'static [&'static str] {
        &[".rho", ".agents"]
    }

    fn judge_others(&self, scan: &Scan, verdicts: &mut Vec<Draft>) {
        files::judge(scan, verdicts);
    }

    fn project_folders(&self) -> &'static [&'static str] {
        &[SKILLS, PLUGINS]
    }

    fn plugin_folder(&self) -> Option<(&'static str, &'static str)> {
        Some((PLUGINS, plugins::MANIFEST))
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
    let is_not_text_map = |node: &&crate::syntax::Node| {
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
