//! Codex without one server or hook, by its `-c`.

use super::project::Project;
use crate::content::PartKind;
use crate::files::path_text;
use crate::hosts::{Hook, Refused, Refusing, Scan, Start, Way, hooks_in};
use crate::syntax::{Syntax, settings};
use crate::text::quote;
use anyhow::{Result, ensure};
use serde_json::Value;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::Path;

pub const REFUSING: Refusing =
    Refusing { way, start_without, off_by_user, ..Refusing::WHOLE_FILES_ONLY };

fn way(file: &Path, kind: PartKind) -> Option<Way> {
    let is_its_config = file.ends_with("config.toml") || file.ends_with("hooks.json");
    (is_its_config && matches!(kind, PartKind::Server | PartKind::Hook)).then_some(Way::AtLaunch)
}

fn read(scan: &Scan, file: &Path) -> Result<Value> {
    let is_toml = file.ends_with("config.toml");
    settings::read(&scan.tree, file, if is_toml { Syntax::Toml } else { Syntax::LooseJson })
}

/// Codex knows a hook by where it stands, so this is worked out afresh at each start.
fn key_of(file: &Path, Hook { event, position: (group, hook), .. }: &Hook) -> String {
    let spell = |(at, letter): (usize, char)| {
        let gap = (at > 0 && letter.is_uppercase()).then_some('_');
        gap.into_iter().chain(letter.to_lowercase())
    };
    let event: String = event.char_indices().flat_map(spell).collect();
    format!("{}:{event}:{group}:{hook}", path_text(file))
}

fn start_without(scan: &Scan, all: &[Refused], start: &mut Start) -> Result<()> {
    let (mut overrides, mut hooks) = (Vec::new(), Vec::new());
    for refused in all.iter().filter(|refused| !refused.is_set_aside) {
        let config = read(scan, &refused.file)?;
        for (name, server) in refused.servers_in(&config["mcp_servers"]) {
            let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
            ensure!(is_plain, "Codex's -c cannot spell the server {}", quote(name));
            // Its terminal UI reads this table before the project's, and aborts on half a server.
            let rest = match server.get("url") {
                Some(_) => r#"url="http://localhost""#,
                None => r#"command="true""#,
            };
            overrides.push(format!("mcp_servers.{name}={{{rest},enabled=false}}"));
        }
        let parts = &refused.refusals.parts;
        for hook in hooks_in(&config).iter().filter(|hook| parts.contains_key(&hook.name)) {
            hooks.push(format!("{}={{enabled=false}}", Value::from(key_of(&refused.file, hook))));
        }
    }
    overrides.extend((!hooks.is_empty()).then(|| format!("hooks.state={{{}}}", hooks.join(","))));
    let at = after_the_users_overrides(&start.arguments);
    start.arguments.splice(at..at, overrides.into_iter().flat_map(|it| ["-c".into(), it.into()]));
    Ok(())
}

/// A `-c` behind a subcommand takes the place of all that stand before it.
fn after_the_users_overrides(arguments: &[OsString]) -> usize {
    let words = arguments.iter().map(path_text).take_while(|word| word != "--").enumerate();
    let ends = words.filter_map(|(at, word)| match &*word {
        "-c" | "--config" => Some(at + 2),
        _ => (word.starts_with("-c") || word.starts_with("--config=")).then_some(at + 1),
    });
    ends.last().unwrap_or(0).min(arguments.len())
}

fn off_by_user(scan: &Scan, file: &Path) -> BTreeSet<String> {
    let (project, config) = (Project::of(scan), read(scan, file).unwrap_or_default());
    let users = &project.configs[0];
    let is_off = |name: &&String| {
        let said = |config: &Value| config["mcp_servers"][name]["enabled"].as_bool();
        said(users) == Some(false)
            && project.configs.iter().chain([&config]).all(|it| said(it) != Some(true))
    };
    let servers = config["mcp_servers"].as_object().into_iter().flat_map(|table| table.keys());
    let hooks = hooks_in(&config).into_iter();
    let hooks =
        hooks.filter(|hook| users["hooks"]["state"][key_of(file, hook)]["enabled"] == false);
    servers.filter(is_off).map(|name| quote(name)).chain(hooks.map(|hook| hook.name)).collect()
}
