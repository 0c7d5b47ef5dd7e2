//! Chroxy's `config.json` and what it says of providers.

use crate::files::Env;
use crate::hosts::Scan;
use crate::syntax::Syntax;
use crate::syntax::settings::strings;
use serde_json::Value;
use std::path::{Path, PathBuf};

pub const PROVIDERS: &[&str] = &[
    "claude-tui",
    "claude-sdk",
    "claude-cli",
    "claude-byok",
    "codex",
    "gemini",
    "docker",
    "docker-sdk",
    "docker-cli",
    "docker-byok",
    "deepseek",
    "ollama",
];

pub struct Config {
    pub provider: String,
    pub max_skill_bytes: u64,
    pub max_total_bytes: u64,
    pub blocks_mismatch: bool,
    allowlist: Value,
}

pub fn folder(env: &Env) -> PathBuf {
    let moved = env.var("CHROXY_CONFIG_DIR").map(Path::new).filter(|folder| folder.is_absolute());
    moved.map_or_else(|| env.home.join(".chroxy"), Path::to_owned)
}

impl Config {
    pub fn read(scan: &Scan) -> Self {
        let config = scan.settings(&folder(scan.env).join("config.json"), Syntax::Json);
        let cap = |key: &str, default| {
            config[key].as_f64().filter(|cap| *cap > 0.0).map_or(default, |cap| cap as u64)
        };
        let configured = config["provider"].as_str().filter(|provider| !provider.is_empty());
        let default = if config["legacyCli"] == true { "claude-cli" } else { PROVIDERS[0] };
        let provider =
            scan.provider.or(scan.env.var("CHROXY_PROVIDER")).or(configured).unwrap_or(default);
        Self {
            provider: provider.trim().to_lowercase(),
            max_skill_bytes: cap("maxSkillBytes", 32_768),
            max_total_bytes: cap("maxTotalSkillBytes", 262_144),
            blocks_mismatch: config["trustMismatchMode"] == "block",
            allowlist: config["providerSkillAllowlist"].clone(),
        }
    }

    /// Whether a skill's `providers` list includes this provider.
    pub fn is_among(&self, providers: &[String]) -> bool {
        let is_family =
            |family: &str, member: &str| family == "claude" && member.starts_with("claude-");
        let own = &self.provider;
        let matches =
            |named: &String| named == own || is_family(named, own) || is_family(own, named);
        providers.is_empty() || providers.iter().any(matches)
    }

    pub fn allows(&self, skill_name: &str) -> bool {
        let exempt = matches!(self.provider.split('-').next(), Some("claude" | "docker"));
        exempt
            || !self.allowlist.is_object()
            || strings(&self.allowlist[&self.provider]).any(|name| name == skill_name)
    }
}
