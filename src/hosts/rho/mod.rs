//! Rho 2.32: strict `<name>/SKILL.md` folders in six ranks, where the user's copy wins.

mod catalog;
mod files;
pub(super) mod header;
mod loading;
mod plugins;

use super::budget::{Context, SentAs};
use super::{
    FoundFile, Host, HostAnswer, Scan, Source, Switch, Switches, Turn, Verdict, first_wins,
};
use crate::files::paths;
use crate::model::Scope;
use crate::syntax::{Doc, Edit, Node, Syntax, settings};
use anyhow::{Result, bail};
use serde_json::Value;
use std::path::Path;

pub const ID: &str = "rho";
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

pub const HOST: Host = Host {
    id: ID,
    name: Some("Rho"),
    is_lesser_known: true,
    context: Context { skills: SentAs::Tags, ..Context::PLAIN },
    user_folder: Some(|env| env.home.join(".rho")),
    skill_folders: &[SKILLS, PLUGINS],
    plugin_folder: Some((PLUGINS, plugins::MANIFEST)),
    own_folders: &[".rho", ".agents"],
    files: files::FILES,
    judge_files: |scan, verdicts| files::judge(scan, verdicts),
    switches: Some(Switches::new(plugins::user_state_file, Syntax::Toml, turn)),
    survey,
    ..Host::PLAIN
};

fn survey(_: &Host, scan: &Scan) -> HostAnswer {
    let env = scan.env;
    let mut verdicts = Vec::new();
    for (name, manual, description) in BUILT_IN {
        let mut verdict = scan.built_in(ID, name, description);
        if manual {
            verdict.make_manual("it is a manual built-in");
        }
        verdicts.push(verdict);
    }
    let own = [".rho/skills", SKILLS].map(|folder| Source::user(env, env.home.join(folder)));
    let sources = own.into_iter().chain(Source::each_project(env, env.up_to_root(), SKILLS));
    let judge =
        |verdict: &mut _, found: &FoundFile, doc: &_| judge(verdict, found, doc, &found.path);
    verdicts.extend(scan.judge(ID, sources, judge));
    let plugins = loading::survey(scan);
    verdicts.extend(plugins.skills);
    first_wins(env, &mut verdicts, RANKS, |verdict| verdict.name.clone());
    let prompt = Some(catalog::prompt(&verdicts));
    verdicts.extend(plugins.verdicts);
    HostAnswer { in_use: env.var("RHO_HOME").is_some(), prompt, ..verdicts.into() }
}

/// `named_by` is the path whose folder must bear the skill's name.
fn judge(verdict: &mut Verdict, found: &FoundFile, doc: &Doc, named_by: &Path) {
    verdict.require_layout(found, 1..=1);
    if !verdict.status.loads() {
        return;
    }
    verdict.adopt(header::validate(doc, &paths::name_of(paths::parent(named_by))));
    let fields = &doc.header.fields;
    catalog::report_forged_tags(verdict, fields.get("description").map_or(1, |node| node.line));
    let is_not_text_map = |node: &Node| {
        node.text().is_some()
            || node.list().is_some()
            || node.pairs().any(|(_, value)| value.string().is_none())
    };
    if fields.get("metadata").is_some_and(is_not_text_map) {
        verdict.caveat("`metadata` is documented as a map of strings; Rho does not check it.");
    }
}

/// Only whole plugins have a switch, and only the user's have it outside the checkout.
fn turn(scan: &Scan, settings: &Value, verdict: &Verdict, turn: Turn) -> Result<Option<Switch>> {
    let Some(plugin) = verdict.source.plugin.as_ref().filter(|_| verdict.scope() == Scope::User)
    else {
        return Ok(None);
    };
    if let Some(fault) = plugins::fault_in(settings) {
        let file = plugins::user_state_file(scan);
        bail!("{}: Rho ignores it, because {fault}", settings::left_alone(&file));
    }
    let key = ["plugins", &plugin.id, "enabled"];
    let is_on = settings[key[0]][key[1]][key[2]] != false;
    let edit =
        Edit::set(settings, &key, Some(turn.is_on().into())).filter(|_| is_on != turn.is_on());
    let warning = format!("Rho switches the whole plugin {}, and a repo can undo that.", plugin.id);
    Ok(Some(Switch::new(edit, warning)))
}
