//! Rho's plugins: their manifests, and the `plugins.toml` files that switch them.

use super::header::is_name;

use crate::hosts::Scan;
use crate::syntax::Syntax;
use serde_json::{Map, Value};
use std::path::{Path, PathBuf};

pub const MANIFEST: &str = "plugin.json";
const SCHEMA: &str = "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json";
const TEXT_KEYS: [&str; 5] = ["version", "description", "homepage", "repository", "license"];

fn is_plugin_name(name: &str) -> bool {
    is_name(name, &['-', '.'])
}

/// An object with only these keys, all strings.
fn is_text_table(value: &Value, keys: &[&str]) -> bool {
    value.as_object().is_some_and(|table| {
        table.iter().all(|(key, value)| keys.contains(&&**key) && value.is_string())
    })
}

/// The plugin's name, or why Rho rejects it.
pub fn name_from_manifest(scan: &Scan, plugin: &Path) -> Result<String, String> {
    let path = plugin.join(MANIFEST);
    if !scan.tree.destination(&path).starts_with(scan.tree.real_or_same(plugin)) {
        return Err("its plugin's plugin.json links out of the plugin".into());
    }
    let manifest = scan.settings(&path, Syntax::Json);
    let fields = manifest.as_object().ok_or("its plugin has no readable plugin.json")?;
    let is_mistyped = |(key, value): &(&String, &Value)| match key.as_str() {
        "keywords" => !value.as_array().is_some_and(|words| words.iter().all(Value::is_string)),
        "author" => !is_text_table(value, &["name", "email", "url"]),
        key => TEXT_KEYS.contains(&key) && !value.is_string(),
    };
    if manifest["$schema"] != SCHEMA {
        return Err(format!("its plugin's `$schema` is not {SCHEMA}"));
    }
    if let Some((key, _)) = fields.iter().find(is_mistyped) {
        return Err(format!("`{key}` in its plugin's plugin.json has the wrong type"));
    }
    let name = manifest["name"].as_str().filter(|name| is_plugin_name(name));
    let rule = "its plugin's name must be 1 to 64 of a-z, 0-9 and single inner `.` or `-`";
    Ok(name.ok_or(rule)?.to_owned())
}

pub fn user_state_file(scan: &Scan) -> PathBuf {
    scan.env.folder_from("RHO_HOME", ".rho").join("plugins.toml")
}

pub struct PluginSwitches {
    user: Value,
    project: Value,
    pub project_file: PathBuf,
    /// A fault in either file makes Rho ignore both.
    pub user_file_is_faulty: bool,
    pub project_file_is_faulty: bool,
}

impl PluginSwitches {
    pub fn read(scan: &Scan) -> Self {
        let read = |path: &Path| {
            let state = scan.try_settings(path, Syntax::Toml);
            let fault = state.as_ref().map_or_else(|cause| Some(cause.clone()), fault_in);
            if let Some(cause) = &fault {
                let message =
                    format!("Rho ignores all plugin switches because of this file: {cause}.");
                scan.problem(path, message);
            }
            (state.unwrap_or_default(), fault.is_some())
        };
        let project_file = scan.env.root.join(".rho/plugins.toml");
        let (user, user_file_is_faulty) = read(&user_state_file(scan));
        let (project, project_file_is_faulty) =
            if scan.env.cwd == scan.env.home { (Value::Null, false) } else { read(&project_file) };
        Self { user, project, project_file, user_file_is_faulty, project_file_is_faulty }
    }

    pub fn is_ignored(&self) -> bool {
        self.user_file_is_faulty || self.project_file_is_faulty
    }

    /// What the file for that scope says, whether or not Rho heeds it.
    pub fn says_off(&self, in_project: bool, plugin: &str) -> bool {
        let state = if in_project { &self.project } else { &self.user };
        state["plugins"][plugin]["enabled"] == false
    }
}

pub fn fault_in(state: &Value) -> Option<String> {
    state.as_object()?.iter().find_map(|(key, value)| match (key.as_str(), value) {
        ("version", version) => (*version != 1).then(|| format!("version {version} is unknown")),
        ("plugins", Value::Object(plugins)) => {
            let is_sound = |name: &str, entry: &Value| {
                is_plugin_name(name) && entry.as_object().is_some_and(is_sound_entry)
            };
            let (name, _) = plugins.iter().find(|(name, entry)| !is_sound(name, entry))?;
            Some(format!("the entry for `{name}` is not valid"))
        }
        _ => Some(format!("`{key}` is not expected")),
    })
}

fn is_sound_entry(entry: &Map<String, Value>) -> bool {
    let is_git = |git: &Value| {
        is_text_table(git, &["url", "commit", "ref", "subdir"])
            && git["url"].is_string()
            && git["commit"].is_string()
    };
    let origin = entry.get("origin").map(Value::as_str);
    let origin_fits = match (origin, entry.get("link_target"), entry.get("git")) {
        (None | Some(Some("install")), None, None) => true,
        (Some(Some("link")), Some(target), None) => target.is_string(),
        (Some(Some("git")), None, Some(git)) => is_git(git),
        _ => false,
    };
    origin_fits
        && entry.get("enabled").is_none_or(Value::is_boolean)
        && entry.keys().all(|key| ["enabled", "origin", "link_target", "git"].contains(&&**key))
}
