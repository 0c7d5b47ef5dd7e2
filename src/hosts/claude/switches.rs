//! Claude Code's `skillOverrides` and `enabledPlugins`, through its layers of settings.

use crate::files::Env;
use crate::files::paths::parent;
use crate::hosts::plugin::Offer;
use crate::hosts::{Off, Scan, Switch, Switches, Turn, Verdict};
use crate::model::{Kind, Scope};
use crate::syntax::{Edit, Syntax};
use anyhow::Result;
use serde_json::Value;
use std::path::PathBuf;

pub const SYNTAX: Syntax = Syntax::JsonWithComments;
const LOCAL: &str = ".claude/settings.local.json";
const CAN_BE_OVERRIDDEN: &str = "A repo's .claude/settings.json can switch it back on.";

struct Layer {
    file: PathBuf,
    scope: Scope,
    settings: Value,
    /// Whether Claude Code, which allows no comments, can read it.
    is_strict: bool,
}

/// From the weakest to the strongest.
pub struct Layers(Vec<Layer>);

fn user_file(env: &Env) -> PathBuf {
    super::folder(env).join("settings.json")
}

fn key_of(verdict: &Verdict) -> [&str; 2] {
    match &verdict.source.plugin {
        Some(plugin) => ["enabledPlugins", &plugin.id],
        None => ["skillOverrides", &verdict.name],
    }
}

fn says_off(value: &Value) -> bool {
    *value == "off" || *value == false
}

impl Layers {
    pub fn read(scan: &Scan) -> Self {
        let env = scan.env;
        let mut files = vec![(user_file(env), Scope::User)];
        let mut in_project =
            vec![env.cwd.join(".claude/settings.json"), env.root.join(LOCAL), env.cwd.join(LOCAL)];
        in_project.dedup();
        in_project.retain(|file| !file.starts_with(env.home.join(".claude")));
        files.extend(in_project.into_iter().map(|file| (file, Scope::Project)));
        if let Some(managed) = super::managed_folder(env) {
            let more = managed.join("managed-settings.d");
            let names = scan.tree.list(&more, |name| name.as_encoded_bytes().ends_with(b".json"));
            let more = names.unwrap_or_default().into_iter().map(|(name, _)| more.join(name));
            files.push((managed.join("managed-settings.json"), Scope::System));
            files.extend(more.map(|file| (file, Scope::System)));
        }
        let read = |(file, scope): (PathBuf, Scope)| {
            let read =
                if scope == Scope::Project { Scan::project_settings } else { Scan::settings };
            let settings = read(scan, &file, SYNTAX);
            let is_strict = settings.is_null() || scan.try_settings(&file, Syntax::Json).is_ok();
            if !is_strict && scan.try_settings(&file, SYNTAX).is_ok() {
                scan.note(&file, "It has comments, which Claude Code does not allow, so its switches may not hold.");
            }
            Layer { settings, is_strict, file, scope }
        };
        Self(files.into_iter().map(read).collect())
    }

    pub fn say_nothing_of(&self, verdict: &Verdict) -> bool {
        let [table, name] = key_of(verdict);
        self.0.iter().all(|layer| layer.settings[table][name].is_null())
    }

    pub fn ever_enable(&self, plugin: &str) -> bool {
        let mut said = self.0.iter().map(|layer| &layer.settings["enabledPlugins"][plugin]);
        said.any(|said| !said.is_null() && !says_off(said))
    }

    /// What the marketplaces in the project offer.
    pub fn offers(&self, scan: &Scan) -> Vec<Offer> {
        let declared = |Layer { settings, file, scope, .. }: &Layer| {
            let mut offers = scan.offers_declared_in(settings, file, parent(parent(file)));
            offers.retain(|offer| {
                *scope == Scope::Project || scan.env.is_in_the_checkout(&offer.root)
            });
            offers
        };
        self.0.iter().flat_map(declared).collect()
    }

    pub fn apply(&self, env: &Env, verdict: &mut Verdict) {
        let [table, name] = key_of(verdict);
        let mut said = self.0.iter().map(|layer| (layer, &layer.settings[table][name]));
        let holds = |layer: &Layer, value: &Value| layer.is_strict || !says_off(value);
        let last = said.rfind(|(layer, value)| !value.is_null() && holds(layer, value));
        let Some((layer, value)) = last else { return };
        let (users, by_project) = (&self.0[0].settings[table][name], layer.scope == Scope::Project);
        let place = format!("`{table}` in {}", env.short(&layer.file));
        verdict.is_enabled_by_project =
            verdict.kind() == Kind::Plugin && by_project && !says_off(value) && *users != true;
        if says_off(value) {
            let off = if says_off(users) { Off::ByUserButRepoCanUndo } else { Off::ByOthers };
            verdict.switch_off(off, format!("Switched off by {place}."));
            if layer.scope == Scope::User {
                verdict.caveat(CAN_BE_OVERRIDDEN);
            }
        } else if *value == "user-invocable-only" {
            verdict.make_manual(&format!("{place} says so"));
        }
        let is_hidden = *value == "user-invocable-only" || *value == "name-only";
        let deed = match (says_off(users), says_off(value)) {
            (true, false) => {
                verdict
                    .caveat(&format!("You switched it off, but {place} outranks your settings."));
                "switches back on"
            }
            (false, true) => "switches off",
            (false, false) if is_hidden => "hides from the model",
            _ => return,
        };
        if by_project {
            verdict.displaced_by_setting(&layer.file, deed);
        }
    }
}

pub const SWITCHES: Switches =
    Switches { file: |scan| user_file(scan.env), syntax: SYNTAX, turn, takes_plugins_whole: true };

fn turn(_: &Scan, settings: &Value, verdict: &Verdict, turn: Turn) -> Result<Option<Switch>> {
    let (on, key, plugin) = (turn.is_on(), key_of(verdict), verdict.source.plugin.as_ref());
    let after = if plugin.is_some() { Some(on.into()) } else { (!on).then(|| "off".into()) };
    let warning = match plugin {
        Some(_) => {
            &format!("Claude Code switches the whole plugin {}, with all its skills.", key[1])
        }
        None => "The switch goes by name, in every project.",
    };
    let is_on = !says_off(&settings[key[0]][key[1]]);
    let edit = Edit::set(settings, &key, after).filter(|_| is_on != on);
    Ok(Some(Switch::new(edit, format!("{warning} {CAN_BE_OVERRIDDEN}"))))
}
