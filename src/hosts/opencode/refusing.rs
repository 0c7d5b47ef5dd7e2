//! OpenCode without one server, by the config that it takes from a variable.

use super::config::{Config, SYNTAX, merge};
use crate::hosts::{Refused, Refusing, Scan, Start, Upwards};
use crate::syntax::settings;
use crate::text::quote;
use anyhow::{Context, Result};
use serde_json::json;
use std::collections::BTreeSet;
use std::path::Path;

const VARIABLE: &str = "OPENCODE_CONFIG_CONTENT";

pub const REFUSING: Refusing = Refusing {
    way: Refusing::servers_only,
    start_without,
    off_by_user,
    ..Refusing::WHOLE_FILES_ONLY
};

fn start_without(scan: &Scan, all: &[Refused], start: &mut Start) -> Result<()> {
    let mut off = json!({});
    for refused in all.iter().filter(|refused| !refused.is_set_aside) {
        for (name, _) in refused.servers_in(&refused.read(scan, SYNTAX)?["mcp"]) {
            off["mcp"][name] = json!({"enabled": false});
        }
    }
    if off != json!({}) {
        let users = settings::parse(scan.env.var(VARIABLE), SYNTAX);
        let mut config = users.with_context(|| format!("cannot read your {VARIABLE}"))?;
        merge(&mut config, &off);
        start.variables.push((VARIABLE, config.to_string()));
    }
    Ok(())
}

fn off_by_user(scan: &Scan, _: &Path) -> BTreeSet<String> {
    let Config { users, merged, .. } = Config::read(scan, &Upwards::of(scan));
    let servers = users["mcp"].as_object().into_iter().flatten();
    let off = servers
        .filter(|(name, it)| it["enabled"] == false && merged["mcp"][name]["enabled"] == false);
    off.map(|(name, _)| quote(name)).collect()
}
