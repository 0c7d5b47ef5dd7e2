//! What Codex takes for the project, and whether it trusts it.

use crate::hosts::Scan;
use crate::syntax::Syntax;
use crate::syntax::settings::strings;
use serde_json::Value;
use std::path::Path;

pub const CONFIG: &str = ".codex/config.toml";

pub struct Project<'a> {
    /// From the root down to the working directory.
    pub folders: Vec<&'a Path>,
    /// `None` if the user's config has no entry for it.
    pub is_trusted: Option<bool>,
    /// The user's config, then the project's from the root down if it is trusted.
    pub configs: Vec<Value>,
}

impl<'a> Project<'a> {
    pub fn of(scan: &Scan<'a>) -> Self {
        let env = scan.env;
        let users = scan.settings(&super::switches::config_file(env), Syntax::Toml);
        let markers = &users["project_root_markers"];
        let markers = if markers.is_array() { strings(markers).collect() } else { vec![".git"] };
        let root = scan.root_marked_by(&markers);
        let mut folders: Vec<&Path> =
            env.cwd.ancestors().take_while(|folder| folder.starts_with(root)).collect();
        folders.reverse();
        let main_checkout = crate::git::main_checkout(&scan.tree, &env.root);
        let level_at = |folder: &Path| {
            let mut entries = users["projects"].as_object()?.iter();
            let (_, entry) = entries.find(|(path, _)| Path::new(path) == folder)?;
            Some(entry["trust_level"].as_str()? == "trusted")
        };
        let is_trusted = [&env.cwd, root, &env.root, &main_checkout].into_iter().find_map(level_at);
        let mut configs = vec![users];
        if is_trusted == Some(true) {
            let owners = folders.iter().filter(|folder| **folder != env.home);
            configs.extend(owners.map(|folder| scan.settings(&folder.join(CONFIG), Syntax::Toml)));
        }
        Self { folders, is_trusted, configs }
    }

    /// Whether the user has told Codex to trust some version of some hook in this file.
    pub fn trusts_a_hook_in(&self, scan: &Scan, file: &Path) -> bool {
        let file = scan.tree.real_or_same(file);
        // A key is the file, the event and two positions, with colons between them.
        let is_its_key = |key: &str| {
            key.rsplitn(4, ':')
                .last()
                .is_some_and(|path| scan.tree.real_or_same(path.as_ref()) == file)
        };
        let mut states = self.configs[0]["hooks"]["state"].as_object().into_iter().flatten();
        states.any(|(key, state)| state["trusted_hash"].is_string() && is_its_key(key))
    }

    /// The nearest config that has the key wins.
    pub fn setting(&self, key: &str) -> &Value {
        self.configs.iter().rev().find_map(|config| config.get(key)).unwrap_or(&Value::Null)
    }
}

/// A folder's config, whether or not Codex trusts it.
pub fn config_in(scan: &Scan, owner: &Path) -> Value {
    scan.try_settings(&owner.join(CONFIG), Syntax::Toml).unwrap_or_default()
}
