//! The `--settings` with which Claude Code starts: what is left of a file, and what it must not do.

use super::files::KEYS;
use super::settings::{LOCAL, Layers, SHARED};
use crate::files::{path_text, paths, portable_text, sha256, text_path};
use crate::hosts::{Refused, Scan, Start, hooks_in, name_of_the_part};
use crate::store::handed_over_folder;
use crate::syntax::Syntax;
use crate::syntax::settings::{self, strings};
use crate::text::is_among;
use anyhow::{Context, Result};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::Path;

const FLAG: &str = "--settings";
/// A project has no say in these, and must not gain one because we pass its file as the user's.
const USERS_ONLY: &str =
    "skipDangerousModePermissionPrompt autoMode pluginConfigs processWrapper policyHelper";
const TOOLS_WITH_PATHS: &str = "Read Edit Write MultiEdit NotebookEdit Glob Grep";

/// What must hold although the file is away, and the servers that must not start. Each is the key
/// of a list and a text for it.
pub fn restrictions(scan: &Scan, refused: &Refused) -> Result<BTreeSet<(String, String)>> {
    let (path, mut entries) = (refused.own_path(), BTreeSet::new());
    if path.ends_with(".mcp.json") && !refused.is_set_aside {
        let servers = refused.servers_in_a_list(scan)?.into_iter();
        entries.extend(servers.map(|name| ("disabledMcpjsonServers".into(), name)));
    } else if refused.is_set_aside && [SHARED, LOCAL].iter().any(|name| path.ends_with(name)) {
        // A file that cannot be read had no rule in force.
        let settings = refused.read(scan, Syntax::LooseJson).unwrap_or_default();
        for list in ["deny", "ask"] {
            let rules = strings(&settings["permissions"][list]);
            entries.extend(rules.map(|rule| (format!("permissions.{list}"), rule.to_owned())));
        }
    }
    Ok(entries)
}

pub fn start_without(scan: &Scan, all: &[Refused], start: &mut Start) -> Result<()> {
    let (layers, mut handed) = (Layers::read(scan), json!({}));
    for layer in layers.0.iter().filter(|layer| layer.fault.is_none()) {
        match all.iter().find(|it| it.refusals.is_handed_over && it.file == layer.file) {
            Some(refused) => merge(&mut handed, rest_of(layer.settings.clone(), refused)),
            // What is handed over outranks the local settings, which it did not in its place.
            None => give_way(&mut handed, &layer.settings),
        }
    }
    let applies = |refused: &&Refused| {
        let path = refused.own_path();
        path.ends_with(".mcp.json")
            || layers.0.iter().any(|it| it.file == path || it.file == refused.file)
    };
    for refused in all.iter().filter(applies) {
        for (key, text) in restrictions(scan, refused)? {
            let holds = |settings: &Value| {
                strings(key.split('.').fold(settings, |table, name| &table[name]))
                    .any(|it| it == text)
            };
            if !layers.in_force().any(|layer| holds(&layer.settings)) {
                let mut entry =
                    key.rsplit('.').fold(json!([text]), |inner, name| json!({name: inner}));
                anchor_paths(&mut entry, paths::parent(paths::parent(&refused.file)));
                merge(&mut handed, entry);
            }
        }
    }
    if handed == json!({}) {
        return Ok(());
    }
    // Of two such flags the last wins whole, so the user's goes into ours.
    let users = take_the_flag(&mut start.arguments);
    if let Some(given) = &users {
        merge(&mut handed, read_given(scan, given).context("cannot read your --settings")?);
    }
    let name = sha256(format!("{:?} {users:?}", scan.env.cwd).as_bytes());
    let file = handed_over_folder(scan.env).join(name + ".json");
    start.arguments.splice(..0, [FLAG.into(), file.clone().into()]);
    start.file = Some((file, handed.to_string()));
    Ok(())
}

fn rest_of(mut settings: Value, refused: &Refused) -> Value {
    let is_refused = |name: &String| refused.refusals.parts.contains_key(name);
    let is_kept = |alone: Value| !name_of_the_part(&alone, KEYS).is_some_and(|it| is_refused(&it));
    let whole = settings.clone();
    for hook in hooks_in(&whole).iter().rev().filter(|hook| is_refused(&hook.name)) {
        let (group, position) = hook.position;
        if let Some(hooks) = settings["hooks"][hook.event][group]["hooks"].as_array_mut() {
            hooks.remove(position);
        }
    }
    if let Some(Value::Array(rules)) = settings.pointer_mut("/permissions/allow") {
        rules.retain(|rule| is_kept(json!({"permissions": {"allow": [rule]}})));
    }
    for key in ["env", "mcpServers"] {
        if let Some(Value::Object(table)) = settings.get_mut(key) {
            table.retain(|name, value| is_kept(json!({key: {name: value}})));
        }
    }
    if let Some(Value::Object(permissions)) = settings.get_mut("permissions") {
        permissions.retain(|key, mode| {
            key != "defaultMode" || *mode != "bypassPermissions" && *mode != "auto"
        });
    }
    if let Some(table) = settings.as_object_mut() {
        table.retain(|key, _| !is_among(key, USERS_ONLY));
    }
    anchor_paths(&mut settings, paths::parent(paths::parent(&refused.file)));
    settings
}

/// A path such as that in `Read(/x)` starts from its settings file, and ours lies elsewhere.
fn anchor_paths(settings: &mut Value, folder: &Path) {
    let folder = portable_text(folder);
    let escape = |c: char| r"\*?[]".contains(c).then_some('\\').into_iter().chain([c]);
    let pattern: String = folder.trim_start_matches('/').chars().flat_map(escape).collect();
    let mut rewrite = |pointer: &str, anchor: &dyn Fn(&str) -> Option<String>| {
        let lists =
            settings.pointer_mut(pointer).and_then(Value::as_object_mut).into_iter().flatten();
        for entry in lists.filter_map(|(_, list)| list.as_array_mut()).flatten() {
            *entry = entry.as_str().and_then(anchor).map_or(entry.clone(), Value::from);
        }
    };
    rewrite("/permissions", &|rule| {
        let (tool, path) = rule.split_once("(/")?;
        (is_among(tool, TOOLS_WITH_PATHS) && !path.starts_with('/'))
            .then(|| format!("{tool}(//{pattern}/{path}"))
    });
    rewrite("/sandbox/filesystem", &|path| {
        (!path.starts_with(['/', '~']))
            .then(|| format!("{folder}/{}", path.trim_start_matches("./")))
    });
}

/// As Claude Code joins its layers: lists add up, and of anything else the later wins.
fn merge(into: &mut Value, later: Value) {
    match (into, later) {
        (Value::Object(table), Value::Object(later)) => {
            for (key, value) in later {
                merge(table.entry(key).or_insert(Value::Null), value);
            }
        }
        (Value::Array(list), Value::Array(later)) => list.extend(later),
        (into, later) => *into = later,
    }
}

/// Takes out of `handed` each single value that `stronger` sets too.
fn give_way(handed: &mut Value, stronger: &Value) {
    let Some(table) = handed.as_object_mut() else { return };
    table.retain(|key, value| match stronger.get(key) {
        // Half of a table such as `statusLine` would void the whole file.
        Some(other) if value.is_object() && value.get("type").is_none() => {
            give_way(value, other);
            true
        }
        other => other.is_none() || value.is_array(),
    });
}

/// Removes each `--settings`, and returns the value of the last.
fn take_the_flag(arguments: &mut Vec<OsString>) -> Option<String> {
    let (mut words, mut given) = (std::mem::take(arguments).into_iter(), None);
    while let Some(word) = words.next() {
        match path_text(&word).strip_prefix(FLAG) {
            Some("") => given = words.next().map(path_text),
            Some(rest) if rest.starts_with('=') => given = Some(rest[1..].to_owned()),
            _ if word == "--" => arguments.extend([word].into_iter().chain(&mut words)),
            _ => arguments.push(word),
        }
    }
    given
}

fn read_given(scan: &Scan, given: &str) -> Result<Value> {
    let text = text_path(given);
    if given.trim_start().starts_with('{') {
        return settings::parse(text.to_str(), Syntax::LooseJson);
    }
    let file = scan.env.cwd.join(text);
    let mut settings = settings::read(&scan.tree, &file, Syntax::LooseJson)?;
    anyhow::ensure!(!settings.is_null(), "there is no such file");
    anchor_paths(&mut settings, paths::parent(&file));
    Ok(settings)
}
