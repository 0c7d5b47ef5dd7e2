//! Claude Code's `skillOverrides` and `enabledPlugins`, through its layers of settings.

use crate::env::Env;
use crate::hosts::Switch;
use crate::hosts::shared::settings::{self, Edit, FileEdits, Syntax};
use crate::hosts::shared::{Draft, Off, Scan, Verdict};
use crate::model::Scope;
use anyhow::Result;
use serde_json::Value;
use std::path::PathBuf;

pub const SYNTAX: Syntax = Syntax::JsonWithComments;
const CAN_BE_OVERRIDDEN: &str = "A repo's .claude/settings.json can switch it back on.";

struct Layer {
    file: PathBuf,
    scope: Scope,
    settings: Value,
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
        let owners: Vec<_> = env.up_to_root().filter(|owner| *owner != env.home).collect();
        for name in [".claude/settings.json", ".claude/settings.local.json"] {
            files.extend(owners.iter().rev().map(|owner| (owner.join(name), Scope::Project)));
        }
        files.extend(
            super::managed_folder(env)
                .map(|folder| (folder.join("managed-settings.json"), Scope::System)),
        );
        Self(
            files
                .into_iter()
                .map(|(file, scope)| Layer { settings: scan.settings(&file, SYNTAX), file, scope })
                .collect(),
        )
    }

    pub fn apply(&self, env: &Env, verdict: &mut Draft) {
        let [table, name] = key_of(verdict);
        let mut said = self.0.iter().map(|layer| (layer, &layer.settings[table][name]));
        let Some((layer, value)) = said.rfind(|(_, value)| !value.is_null()) else { return };
        let user_says_off = says_off(&self.0[0].settings[table][name]);
        let place = format!("`{table}` in {}", env.short(&layer.file));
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

pub fn switch(scan: &Scan, verdict: &Verdict, on: bool) -> Result<Switch> {
    let file = user_file(scan.env);
    let settings = settings::read_for_edit(&scan.tree, &file, SYNTAX)?;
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
    let edits = Vec::from_iter(if is_on == on { None } else { Edit::set(&settings, &key, after) });
    Ok(Switch {
        edits: FileEdits { file, edits },
        warning: Some(format!("{warning} {CAN_BE_OVERRIDDEN}")),
    })
}
