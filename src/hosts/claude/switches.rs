//! Claude Code's `skillOverrides` and `enabledPlugins`, through its layers of settings.

use crate::files::Env;
use crate::files::paths::parent;
use crate::hosts::plugin::Offer;
use crate::hosts::{Off, Scan, Switch, Switches, Turn, Verdict};
use crate::model::Scope;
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
            files.extend(
                [managed.join("managed-settings.json")]
                    .into_iter()
                    .chain(more)
                    .map(|file| (file, Scope::System)),
            );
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
        self.0
            .iter()
            .map(|layer| &layer.settings["enabledPlugins"][plugin])
            .any(|said| !said.is_null() && !says_off(said))
    }

    /// What the marketplaces in the project offer.
    pub fn offers(&self, scan: &Scan) -> Vec<Offer> {
        let declared = |layer: &Layer| {
            scan.offers_declared_in(&layer.settings, &layer.file, parent(parent(&layer.file)))
        };
        let is_the_users = |layer: &Layer, offer: &Offer| {
            layer.scope != Scope::Project && !scan.env.is_in_the_checkout(&offer.root)
        };
        self.0
            .iter()
            .flat_map(|layer| {
                declared(layer).into_iter().filter(move |offer| !is_the_users(layer, offer))
            })
            .collect()
    }

    pub fn apply(&self, env: &Env, verdict: &mut Verdict) {
        let [table, name] = key_of(verdict);
        let mut said = self.0.iter().map(|layer| (layer, &layer.settings[table][name]));
        let Some((layer, value)) =
            said.rfind(|(layer, value)| !value.is_null() && (layer.is_strict || !says_off(value)))
        else {
            return;
        };
        let user_says_off = says_off(&self.0[0].settings[table][name]);
        let place = format!("`{table}` in {}", env.short(&layer.file));
        let is_enabled_by_project = layer.scope == Scope::Project
            && !says_off(value)
            && self.0[0].settings[table][name] != true;
        let is_a_plugin = verdict.kind() == crate::model::Kind::Plugin;
        verdict.is_enabled_by_project = is_a_plugin && is_enabled_by_project;
        if says_off(value) {
            let off = if user_says_off { Off::ByUserButRepoCanUndo } else { Off::ByOthers };
            verdict.switch_off(off, format!("Switched off by {place}."));
            if layer.scope == Scope::User {
                verdict.caveats.push(CAN_BE_OVERRIDDEN.into());
            }
        } else if *value == "user-invocable-only" {
            verdict.make_manual(&format!("{place} says so"));
        }
        if user_says_off && !says_off(value) {
            verdict
                .caveats
                .push(format!("You switched it off, but {place} outranks your settings."));
        }
        let deed = match (user_says_off, says_off(value)) {
            (true, false) => "switches back on",
            (false, true) => "switches off",
            (false, false) if *value == "user-invocable-only" || *value == "name-only" => {
                "hides from the model"
            }
            _ => return,
        };
        if layer.scope == Scope::Project {
            verdict.displaced_by_setting(&layer.file, deed);
        }
    }
}

pub const SWITCHES: Switches =
    Switches { file: |scan| user_file(scan.env), syntax: SYNTAX, turn, takes_plugins_whole: true };

fn turn(_: &Scan, settings: &Value, verdict: &Verdict, turn: Turn) -> Result<Option<Switch>> {
    let on = turn.is_on();
    let key = key_of(verdict);
    let (after, warning) = match &verdict.source.plugin {
        Some(plugin) => (
            Some(on.into()),
            format!("Claude Code switches the whole plugin {}, with all its skills.", plugin.id),
        ),
        None => {
            ((!on).then(|| "off".into()), "The switch goes by name, in every project.".to_owned())
        }
    };
    let is_on = !says_off(&settings[key[0]][key[1]]);
    let edit = Edit::set(settings, &key, after).filter(|_| is_on != on);
    Ok(Some(Switch::new(edit, format!("{warning} {CAN_BE_OVERRIDDEN}"))))
}
