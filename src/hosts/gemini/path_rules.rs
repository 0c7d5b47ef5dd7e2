//! Gemini CLI's two kinds of path rule: which folders it trusts, and where an extension is on.

use crate::files::{paths, portable_text};
use crate::hosts::Scan;
use crate::syntax::settings::strings;
use regex::Regex;
use serde_json::Value;
use std::path::Path;

pub fn trusts_workspace(scan: &Scan, user_settings: &Value) -> bool {
    let env = scan.env;
    if let Some(Ok(forced)) = env.var("GEMINI_CLI_TRUST_WORKSPACE").map(str::parse) {
        return forced;
    }
    if user_settings["security"]["folderTrust"]["enabled"] == false {
        return true;
    }
    let moved = env.var("GEMINI_CLI_TRUSTED_FOLDERS_PATH").map(|file| env.cwd.join(file));
    let file = moved.unwrap_or_else(|| super::folder(env).join("trustedFolders.json"));
    let rules = scan.settings(&file, super::SYNTAX);
    let covers = |(path, level): &(&String, &Value)| {
        let folder =
            if *level == "TRUST_PARENT" { paths::parent(path.as_ref()) } else { path.as_ref() };
        folder.is_absolute() && env.cwd.starts_with(scan.tree.real_or_same(folder))
    };
    let covering = rules.as_object().into_iter().flatten().filter(covers);
    let longest = covering.rev().max_by_key(|(path, _)| path.len());
    longest.is_some_and(|(_, level)| *level == "TRUST_FOLDER" || *level == "TRUST_PARENT")
}

/// The last rule that matches wins; `!` switches off and `*` stands for anything.
pub fn extension_is_on(overrides: &Value, cwd: &Path) -> bool {
    let place = format!("/{}/", portable_text(cwd).trim_matches('/'));
    let matches = |rule: &&str| {
        let literal = regex::escape(rule.trim_start_matches('!'));
        let pattern = literal.replace(r"/\*", "(/.*)?").replace(r"\*", ".*");
        Regex::new(&format!("^{pattern}$")).is_ok_and(|pattern| pattern.is_match(&place))
    };
    strings(overrides).filter(matches).last().is_none_or(|rule| !rule.starts_with('!'))
}
