//! Claude Code's `skillOverrides` and `enabledPlugins`, and the switch that skillvet sets.

use super::settings::{Layers, SYNTAX, user_file};
use crate::files::Env;
use crate::hosts::{Off, Scan, Switch, Switches, Turn, Verdict};
use crate::model::{Kind, Scope};
use crate::syntax::Edit;
use anyhow::Result;
use serde_json::Value;

const CAN_BE_OVERRIDDEN: &str = "A repo's .claude/settings.json can switch it back on.";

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
    pub fn say_nothing_of(&self, verdict: &Verdict) -> bool {
        let [table, name] = key_of(verdict);
        self.in_force().all(|layer| layer.settings[table][name].is_null())
    }

    /// The ids for which the strongest layer says yes.
    pub fn enabled_plugins(&self) -> impl Iterator<Item = &str> {
        let tables =
            self.in_force().filter_map(|layer| layer.settings["enabledPlugins"].as_object());
        let mut seen = std::collections::HashSet::new();
        tables
            .flatten()
            .filter(move |(id, said)| seen.insert(*id) && **said == true)
            .map(|(id, _)| &**id)
    }

    pub fn ever_enable(&self, plugin: &str) -> bool {
        let mut said = self.0.iter().map(|layer| &layer.settings["enabledPlugins"][plugin]);
        said.any(|said| !said.is_null() && !says_off(said))
    }

    pub fn apply(&self, env: &Env, verdict: &mut Verdict) {
        let [table, name] = key_of(verdict);
        let mut said = self.in_force().map(|layer| (layer, &layer.settings[table][name]));
        let Some((layer, value)) = said.find(|(_, value)| !value.is_null()) else { return };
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
