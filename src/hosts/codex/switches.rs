//! `[[skills.config]]` in the user's `config.toml`, the only place where Codex heeds it.

use crate::files::{Env, SETTINGS_BYTES};
use crate::hosts::{Off, Scan, Switch, Switches, Turn, Verdict};
use crate::model::{Kind, Status};
use crate::syntax::{Edit, Syntax, settings};
use anyhow::{Context, Result};
use serde_json::{Value, json};
use std::path::PathBuf;

const KEY: [&str; 2] = ["skills", "config"];

pub fn config_file(env: &Env) -> PathBuf {
    super::folder(env).join("config.toml")
}

struct ConfigEntry {
    written: Value,
    file: Option<PathBuf>,
    enabled: bool,
}

pub struct SkillsConfig(Vec<ConfigEntry>);

impl SkillsConfig {
    pub fn of(scan: &Scan, config: &Value) -> Self {
        let env = scan.env;
        let read = |entry: &Value| {
            let file = entry["path"].as_str().map(|path| match path.strip_prefix("~/") {
                Some(inside) => env.home.join(inside),
                None => super::folder(env).join(path),
            });
            // An entry with both a path and a name selects nothing.
            let has_one_selector = file.is_some() != entry["name"].is_string();
            let enabled = entry["enabled"].as_bool().filter(|_| has_one_selector)?;
            let file = file.map(|file| scan.tree.real_or_same(&file));
            Some(ConfigEntry { written: entry.clone(), file, enabled })
        };
        Self(config[KEY[0]][KEY[1]].as_array().into_iter().flatten().filter_map(read).collect())
    }

    /// The last is the one that counts. Of an unreadable skill the name is only a guess.
    fn about(&self, verdict: &Verdict) -> Vec<&ConfigEntry> {
        let name = (verdict.status != Status::Unknown).then_some(&*verdict.name);
        let selects = |entry: &&ConfigEntry| match &entry.file {
            Some(file) => file.as_os_str() == verdict.file.as_os_str(),
            None => entry.written["name"].as_str().map(str::trim) == name,
        };
        self.0.iter().filter(selects).collect()
    }

    pub fn apply(&self, env: &Env, verdict: &mut Verdict) {
        if self.about(verdict).last().is_some_and(|entry| !entry.enabled) {
            let off = match env.is_in_the_checkout(&config_file(env)) {
                true => Off::ByOthers,
                false if env.arguments_override_settings => Off::ByUserButRepoCanUndo,
                false => Off::ByUser,
            };
            let file = env.tilde(&config_file(env));
            verdict.switch_off(off, format!("Switched off by `[[skills.config]]` in {file}."));
        }
    }
}

pub const SWITCHES: Switches = Switches::new(|scan| config_file(scan.env), Syntax::Toml, turn);

fn turn(scan: &Scan, config: &Value, verdict: &Verdict, turn: Turn) -> Result<Option<Switch>> {
    let (file, on) = (config_file(scan.env), turn.is_on());
    if let Some(plugin) = verdict.source.plugin.as_ref().filter(|_| verdict.kind() == Kind::Plugin)
    {
        let edit = Edit::set(config, &["plugins", &plugin.id, "enabled"], Some(on.into()));
        return Ok(Some(Switch::new(edit, "A project that Codex trusts can switch it back on.")));
    }
    let entries = SkillsConfig::of(scan, config);
    // A plugin's path changes with each version, so its skills go by name.
    let path = verdict.file.to_str().context("Codex cannot name a path that is not UTF-8");
    let (selector, value) =
        if verdict.source.plugin.is_some() { ("name", &*verdict.name) } else { ("path", path?) };
    let mut matching = entries.about(verdict).into_iter().rev();
    let (last, earlier) = (matching.next(), matching.next());
    let edit = match last {
        _ if last.is_none_or(|entry| entry.enabled) == on => None,
        Some(entry) if entry.written.get(selector).is_some() => {
            let is_needless = earlier.is_none_or(|entry| entry.enabled) == on;
            let mut flipped = entry.written.clone();
            flipped["enabled"] = on.into();
            let removal = Edit::item(&KEY, Some(entry.written.clone()), None);
            let can_go = is_needless && !loses_a_comment(scan, &file, &removal)?;
            Some(Edit { after: (!can_go).then_some(flipped), ..removal })
        }
        _ => Some(Edit::item(&KEY, None, Some(json!({selector: value, "enabled": on})))),
    };
    Ok(Some(Switch { edits: Vec::from_iter(edit), warning: None }))
}

fn loses_a_comment(scan: &Scan, file: &std::path::Path, removal: &Edit) -> Result<bool> {
    let before = scan.tree.read_text(file, SETTINGS_BYTES)?.unwrap_or_default();
    let after = settings::rewrite(Some(&before), Syntax::Toml, std::slice::from_ref(removal))?;
    Ok(after.matches('#').count() < before.matches('#').count())
}
