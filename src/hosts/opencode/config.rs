//! OpenCode's layers of config, merged key by key, and the permission rules in them.

use super::is_set;
use crate::files::Env;
use crate::hosts::{Scan, Source, Upwards};
use crate::model::Scope;
use crate::syntax::{Node, Syntax, settings};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

pub const SYNTAX: Syntax = Syntax::LooseJson;
const NAMES: [&str; 2] = ["opencode.json", "opencode.jsonc"];

#[derive(Default)]
pub struct Config {
    pub merged: Value,
    /// The same without the project's files.
    pub users: Value,
    /// The last of the project's files that says anything.
    pub project_file: Option<PathBuf>,
    /// Those that hold skills, agents and plugins, from the weakest to the strongest.
    pub folders: Vec<Source>,
}

pub fn user_folder(env: &Env) -> PathBuf {
    env.folder_from("XDG_CONFIG_HOME", ".config").join("opencode")
}

/// A replaced key keeps its place, which matters since the last rule that matches wins.
pub fn merge(into: &mut Value, layer: &Value) {
    match (into.as_object_mut(), layer.as_object()) {
        (Some(into), Some(layer)) => {
            for (key, value) in layer {
                merge(into.entry(key).or_insert(Value::Null), value);
            }
        }
        _ => *into = layer.clone(),
    }
}

fn as_json(node: &Node) -> Value {
    match node.text() {
        Some(text) => text.into(),
        None => node.pairs().map(|(key, value)| (key.spelled(), as_json(value))).collect(),
    }
}

impl Config {
    pub fn read(scan: &Scan, upwards: &Upwards) -> Self {
        let (env, mut config) = (scan.env, Self::default());
        let owners =
            if is_set(env, "OPENCODE_DISABLE_PROJECT_CONFIG") { &[][..] } else { &upwards.folders };
        let mut folders = vec![Source::user(env, user_folder(env))];
        folders.extend(Source::each_project(env, owners.iter().copied(), ".opencode"));
        folders.push(Source::user(env, env.home.join(".opencode")));
        let added = env.var("OPENCODE_CONFIG_DIR").map(|folder| env.cwd.join(folder));
        folders.extend(added.map(|folder| Source::user(env, folder)));

        let in_folder = |folder: &Path, scope| NAMES.map(|name| (folder.join(name), scope));
        let mut files = vec![(user_folder(env).join("config.json"), Scope::User)];
        files.extend(in_folder(&user_folder(env), Scope::User));
        files.extend(env.var("OPENCODE_CONFIG").map(|file| (env.cwd.join(file), Scope::User)));
        files.extend(owners.iter().rev().flat_map(|owner| in_folder(owner, Scope::Project)));
        files
            .extend(folders[1..].iter().flat_map(|source| in_folder(&source.folder, source.scope)));
        for (file, scope) in files {
            config.add(&scan.optional_settings(&file, SYNTAX), &file, scope);
        }
        for source in &folders {
            for name in ["agent", "agents", "mode", "modes"] {
                let file = source.folder.join(name).join("build.md");
                if scan.tree.is_file(&file)
                    && let Some(rules) = scan.doc(&file).header.fields.get("permission")
                {
                    let layer = json!({"agent": {"build": {"permission": as_json(rules)}}});
                    config.add(&layer, &file, source.scope);
                }
            }
        }
        let from_variable = |name| settings::parse(env.var(name), SYNTAX).unwrap_or_default();
        config.add(&from_variable("OPENCODE_CONFIG_CONTENT"), &env.home, Scope::User);
        let system = env.system.iter().map(|root| root.join("etc/opencode"));
        for (file, scope) in system.flat_map(|folder| in_folder(&folder, Scope::System)) {
            config.add(&scan.optional_settings(&file, SYNTAX), &file, scope);
        }
        if let rules @ Value::Object(_) = from_variable("OPENCODE_PERMISSION") {
            config.add(&json!({"permission": rules}), &env.home, Scope::User);
        }
        Self { folders, ..config }
    }

    fn add(&mut self, layer: &Value, file: &Path, scope: Scope) {
        if layer.is_null() {
            return;
        }
        merge(&mut self.merged, layer);
        if scope == Scope::Project {
            self.project_file = Some(file.to_owned());
        } else {
            merge(&mut self.users, layer);
        }
    }
}

/// Only `*` and `?` are special, and case counts.
fn matches(pattern: &str, name: &str) -> bool {
    let pattern = pattern.replace('\\', "\\\\").replace('[', "\\[");
    gix::glob::wildmatch(pattern.as_str().into(), name.into(), gix::glob::wildmatch::Mode::empty())
}

/// A rule is one word for all names, or a table of patterns.
fn matching<'a>(rule: &'a Value, name: &str) -> Vec<&'a Value> {
    let Some(patterns) = rule.as_object() else {
        return Vec::from_iter(rule.is_string().then_some(rule));
    };
    patterns.iter().filter(|(pattern, _)| matches(pattern, name)).map(|(_, rule)| rule).collect()
}

/// The rules of the default agent come after the general ones.
pub fn denies(config: &Value, skill: &str) -> bool {
    let mut is_denied = false;
    for table in [config, &config["agent"]["build"]] {
        is_denied = table["tools"]["skill"].as_bool().map_or(is_denied, |is_on| !is_on);
        for rule in matching(&table["permission"], "skill") {
            is_denied = matching(rule, skill).last().map_or(is_denied, |word| **word == "deny");
        }
    }
    is_denied
}
