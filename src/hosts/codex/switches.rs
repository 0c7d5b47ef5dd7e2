//! `[[skills.config]]` in the user's `config.toml`, the only place where Codex heeds it.

use crate::files::Env;
use crate::files::limits::SETTINGS_BYTES;
use crate::hosts::Switch;
use crate::hosts::shared::{Draft, Off, Scan, Verdict};
use crate::model::Status;
use crate::syntax::settings;
use crate::syntax::settings::{Edit, FileEdits, Syntax};
use anyhow::{Context, Result};
use serde_json::{Value, json};
use std::path::PathBuf;

const KEY: [&str; 2] = ["skills", "config"];

pub fn config_file(env: &Env) -> PathBuf {
    super::folder(env).join("config.toml")
}

struct ConfigEntry {
    entry: Value,
    file: Option<PathBuf>,
    enabled: bool,
}

pub struct SkillsConfig(Vec<ConfigEntry>);

impl SkillsConfig {
    pub fn of(scan: &Scan, config: &Value) -> Self {
        let env = scan.env;
        let config_entry = |entry: &Value| {
            let file = entry["path"].as_str().map(|path| match path.strip_prefix("~/") {
                Some(inside) => env.home.join(inside),
                None => super::folder(env).join(path),
            });
            // An entry with both a path and a name selects nothing.
            let has_one_selector = file.is_some() != entry["name"].is_string();
            let enabled = entry["enabled"].as_bool().filter(|_| has_one_selector)?;
            Some(ConfigEntry {
                entry: entry.clone(),
                file: file.map(|file| scan.tree.real_or_same(&file)),
                enabled,
            })
        };
        Self(
            config[KEY[0]][KEY[1]]
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(config_entry)
                .collect(),
        )
    }

    /// The last is the one that counts. Of an unreadable skill the name is only a guess.
    fn about<'a>(
        &'a self,
        verdict: &'a Verdict,
    ) -> impl DoubleEndedIterator<Item = &'a ConfigEntry> {
        self.0.iter().filter(|config_entry| match &config_entry.file {
            Some(file) => file.as_os_str() == verdict.file.as_os_str(),
            None => {
                verdict.status != Status::Unknown
                    && config_entry.entry["name"].as_str().map(str::trim) == Some(&verdict.name)
            }
        })
    }

    pub fn apply(&self, env: &Env, verdict: &mut Draft) {
        if self.about(verdict).next_back().is_some_and(|config_entry| !config_entry.enabled) {
            let off = match env.is_in_the_checkout(&config_file(env)) {
                true => Off::ByOthers,
                false if env.arguments_override_settings => Off::ByUserButRepoCanUndo,
                false => Off::ByUser,
            };
            verdict.switch_off(
                off,
                format!("Switched off by `[[skills.config]]` in {}.", env.tilde(&config_file(env))),
            );
        }
    }
}

pub fn switch(scan: &Scan, verdict: &Verdict, on: bool) -> Result<Switch> {
    let file = config_file(scan.env);
    let config = settings::read_for_edit(&scan.tree, &file, Syntax::Toml)?;
    if let Some(plugin) =
        verdict.source.plugin.as_ref().filter(|plugin| plugin.folder == verdict.file)
    {
        let edits = Vec::from_iter(Edit::set(
            &config,
            &["plugins", &plugin.id, "enabled"],
            Some(on.into()),
        ));
        let warning = Some("A project that Codex trusts can switch it back on.".into());
        return Ok(Switch { edits: FileEdits { file, edits }, warning });
    }
    let config_entries = SkillsConfig::of(scan, &config);
    // A plugin's path changes with each version, so its skills go by name.
    let (selector, value) = match &verdict.source.plugin {
        Some(_) => ("name", verdict.name.as_str()),
        None => {
            ("path", verdict.file.to_str().context("Codex cannot name a path that is not UTF-8")?)
        }
    };
    let mut matching = config_entries.about(verdict).rev();
    let (last, earlier) = (matching.next(), matching.next());
    let edit = match last {
        _ if last.is_none_or(|config_entry| config_entry.enabled) == on => None,
        Some(config_entry) if config_entry.entry.get(selector).is_some() => {
            let is_needless = earlier.is_none_or(|config_entry| config_entry.enabled) == on;
            let mut flipped = config_entry.entry.clone();
            flipped["enabled"] = on.into();
            let removal = Edit::item(&KEY, Some(config_entry.entry.clone()), None);
            Some(if is_needless && !loses_a_comment(scan, &file, &removal)? {
                removal
            } else {
                Edit { after: Some(flipped), ..removal }
            })
        }
        _ => Some(Edit::item(&KEY, None, Some(json!({selector: value, "enabled": on})))),
    };
    Ok(Switch { edits: FileEdits { file, edits: edit.into_iter().collect() }, warning: None })
}

fn loses_a_comment(scan: &Scan, file: &std::path::Path, removal: &Edit) -> Result<bool> {
    let before = scan.tree.read_text(file, SETTINGS_BYTES)?.unwrap_or_default();
    let after = settings::rewrite(Some(&before), Syntax::Toml, std::slice::from_ref(removal))?;
    Ok(after.matches('#').count() < before.matches('#').count())
}
