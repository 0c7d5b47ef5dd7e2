//! Which of a plugin's paths a host loads, and what each of them is.

use super::Offer;
use crate::content::effects::{Keys, Meaning};
use crate::content::{Format, HOOKS_FILE, MANIFEST, SERVERS_FILE};
use crate::files::file_names;
use crate::hosts::shared::Scan;
use crate::model::When;
use crate::syntax::Syntax;
use crate::syntax::settings::strings;
use serde_json::Value;
use std::path::{Path, PathBuf};

pub const MANIFESTS: [&str; 6] = [
    ".claude-plugin/plugin.json",
    ".codex-plugin/plugin.json",
    ".cursor-plugin/plugin.json",
    ".github/plugin/plugin.json",
    "plugin.json",
    "gemini-extension.json",
];
const LANGUAGE_SERVERS: Format = Format::Json(&[("", Meaning::Programs(When::Start))]);
const SETTINGS: Keys =
    &[("agent", Meaning::Loads), ("subagentStatusLine statusLine", Meaning::Runs(When::Event))];
pub const PROMPT_FILE: Format =
    Format::Toml(&[("prompt", Meaning::Prompt), ("description", Meaning::Inert)]);
pub const ENTRY: Format =
    Format::Json(&[("source", Meaning::Loads), ("", Meaning::Also(MANIFEST))]);

/// The manifest's key for more such paths, the usual paths, and what files in a folder of them are.
#[rustfmt::skip]
const PARTS: &[(&str, &str, &str, Format)] = &[
    ("hooks", "hooks/hooks.json hooks.json", "*.json", HOOKS_FILE),
    ("mcpServers", ".mcp.json mcp.json", "*.json", SERVERS_FILE),
    ("lspServers", ".lsp.json lsp.json", "*.json", LANGUAGE_SERVERS),
    ("monitors", "monitors/monitors.json", "*.json", LANGUAGE_SERVERS),
    ("", "settings.json", "", Format::Json(SETTINGS)),
    ("skills", "skills SKILL.md", "SKILL.md", Format::Command),
    ("commands", "commands", "*.md", Format::Command),
    ("", "commands", "*.toml", PROMPT_FILE),
    ("agents", "agents io.github.matthewyjiang.rho/agents", "*.md", Format::Agent),
    ("workflows", "workflows", "*.js", Format::Code(When::Use)),
    ("", "bin", "*", Format::Code(When::Use)),
    ("outputStyles", "output-styles", "*.md", Format::Plain),
    ("rules", "rules", "*.mdc", Format::Plain),
    ("contextFileName", "GEMINI.md", "*.md", Format::Plain),
];

#[derive(Default)]
pub struct Layout {
    manifests: Vec<Value>,
    /// The plugin's entries in marketplaces.
    entries: Vec<Value>,
}

/// A file by the name that it has now, which may be the disabled one.
pub fn on_or_off(scan: &Scan, path: PathBuf) -> Option<PathBuf> {
    let off = file_names::with_name(&path, file_names::with_suffix);
    [path, off].into_iter().find(|path| scan.tree.exists(path))
}

pub fn has_a_manifest(scan: &Scan, folder: &Path, names: &[&str]) -> bool {
    // Most folders are skills, whose listing is known already and spares a question to the disk.
    let listing = scan.listing(folder);
    let listed = || listing.iter().flatten().filter_map(|(name, _)| name.to_str());
    let may_hold = |name: &str| {
        let first = name.split('/').next().unwrap_or(name);
        listed().any(|listed| file_names::strip_suffix(listed).0.eq_ignore_ascii_case(first))
    };
    names.iter().any(|name| may_hold(name) && on_or_off(scan, folder.join(name)).is_some())
}

fn paths_under<'a>(tables: &'a [Value], key: &'a str) -> impl Iterator<Item = String> + 'a {
    let written = tables.iter().flat_map(move |table| {
        let sources = table[key].as_object().into_iter().flat_map(|named| named.values());
        let sources = sources.filter_map(|part| part["source"].as_str());
        strings(&table[key]).chain(table[key].as_str()).chain(sources)
    });
    written.filter_map(inside_the_plugin)
}

/// Hosts load nothing from outside the plugin.
fn inside_the_plugin(path: &str) -> Option<String> {
    let parts = path.trim_start_matches("${CLAUDE_PLUGIN_ROOT}/").split('/');
    let parts: Vec<&str> = parts.filter(|part| !matches!(*part, "" | ".")).collect();
    (!parts.contains(&"..") && !path.starts_with('/')).then(|| parts.join("/"))
}

impl Layout {
    /// A manifest that cannot be read shows as such among the plugin's effects.
    pub fn read(scan: &Scan, folder: &Path, offers: &[Offer]) -> Self {
        let files = MANIFESTS.iter().filter_map(|name| on_or_off(scan, folder.join(name)));
        let manifests = files.filter_map(|file| scan.try_settings(&file, Syntax::LooseJson).ok());
        let entries = offers.iter().map(|offer| offer.entry.clone()).collect();
        Self { manifests: manifests.collect(), entries }
    }

    pub fn manifest_name(&self) -> Option<&str> {
        let mut names = self.manifests.iter().filter_map(|manifest| manifest["name"].as_str());
        names.find(|name| !name.is_empty())
    }

    /// An entry outranks the manifest.
    pub fn field(&self, key: &str) -> &Value {
        let mut tables = self.entries.iter().chain(&self.manifests);
        tables.find_map(|table| table.get(key)).unwrap_or(&Value::Null)
    }

    /// The paths that the manifest or an entry gives under a key.
    pub fn declared(&self, key: &str) -> Vec<String> {
        paths_under(&self.manifests, key).chain(paths_under(&self.entries, key)).collect()
    }

    /// The paths that are given under a key as a table, each with its name there.
    pub fn named(&self, key: &str) -> Vec<(&str, String)> {
        let tables =
            self.manifests.iter().chain(&self.entries).filter_map(|table| table[key].as_object());
        let parts = tables.flatten();
        parts
            .filter_map(|(name, part)| {
                Some((&**name, inside_the_plugin(part["source"].as_str()?)?))
            })
            .collect()
    }

    /// Where an entry lists skills, only those load.
    pub fn picked_skills(&self) -> Vec<String> {
        paths_under(&self.entries, "skills").collect()
    }

    /// Every path that some host loads from it, whether or not it is there.
    pub fn loaded_paths(&self) -> Vec<String> {
        let mut paths = Vec::from(MANIFESTS.map(str::to_owned));
        for (key, usual, ..) in PARTS {
            paths.extend(self.declared(key));
            if *key != "skills" || self.picked_skills().is_empty() {
                paths.extend(usual.split(' ').map(str::to_owned));
            }
        }
        paths.sort();
        paths.dedup();
        paths
    }

    pub fn formats(&self) -> Vec<(String, Format)> {
        let mut formats =
            Vec::from(MANIFESTS.map(|name| (name.to_owned(), Format::Json(MANIFEST))));
        for (key, usual, files, format) in PARTS {
            for path in usual.split(' ').map(str::to_owned).chain(self.declared(key)) {
                let literal = |c: char| ["*?[\\".contains(c).then_some('\\'), Some(c)];
                let path: String = path.chars().flat_map(literal).flatten().collect();
                let inside = format!("{path}/**/{files}").trim_start_matches('/').to_owned();
                formats.extend([(path, *format), (inside, *format)]);
            }
        }
        formats
    }
}
