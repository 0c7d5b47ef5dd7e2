//! How a host is kept from one part of a settings file, while it still gets the rest.

use super::scan::Scan;
use crate::content::effects::{self, Keys};
use crate::content::{Format, PartKind};
use crate::files::{file_names, paths};
use crate::model::Kind;
use crate::store::{Carried, Decisions, Refusals, keys};
use crate::syntax::Syntax;
use crate::text::quote;
use anyhow::Result;
use serde_json::Value;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy)]
pub struct Refusing {
    /// For this kind of part in a file of this name; `None` if the host cannot skip it.
    pub way: fn(&Path, PartKind) -> Option<Way>,
    /// Changes how the host is started, so that it skips what was refused in these files.
    pub start_without: fn(&Scan, &[Refused], &mut Start) -> Result<()>,
    /// What belongs in the user's local settings, so that it holds however the host is started.
    pub to_carry: fn(&Scan, &Refused) -> Option<Carried>,
    /// The names of the parts of this file that the user's own settings switch off.
    pub off_by_user: fn(&Scan, &Path) -> BTreeSet<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    /// An argument or a variable switches it off.
    AtLaunch,
    /// The host has no such switch, so the file is set aside and the rest is handed over.
    HandOver,
}

impl Refusing {
    pub const WHOLE_FILES_ONLY: Self = Self {
        way: |_, _| None,
        start_without: |_, _, _| Ok(()),
        to_carry: |_, _| None,
        off_by_user: |_, _| BTreeSet::new(),
    };

    /// For a host whose only such switch is for a server.
    pub fn servers_only(_: &Path, kind: PartKind) -> Option<Way> {
        (kind == PartKind::Server).then_some(Way::AtLaunch)
    }
}

/// A settings file to which the user has said no, as a whole or in part.
#[derive(Clone)]
pub struct Refused {
    /// Where it lies now.
    pub file: PathBuf,
    pub refusals: Refusals,
    /// Whether it is away from its place, handed over or not.
    pub is_set_aside: bool,
}

impl Refused {
    pub fn own_path(&self) -> PathBuf {
        file_names::with_name(&self.file, file_names::enabled)
    }

    pub fn read(&self, scan: &Scan, syntax: Syntax) -> Result<Value> {
        crate::syntax::settings::read(&scan.tree, &self.file, syntax)
    }

    /// The refused servers in a table of them, by the names that the host knows.
    pub fn servers_in<'a>(&self, table: &'a Value) -> Vec<(&'a String, &'a Value)> {
        let is_refused = |name| self.refusals.parts.get(&quote(name)) == Some(&PartKind::Server);
        table.as_object().into_iter().flatten().filter(|(name, _)| is_refused(name)).collect()
    }

    /// The same for a file such as `.mcp.json`, in which the key around the servers is optional.
    pub fn servers_in_a_list(&self, scan: &Scan) -> Result<Vec<String>> {
        let list = self.read(scan, Syntax::LooseJson)?;
        let tables = [&list["mcpServers"], &list["servers"], &list];
        Ok(tables.iter().flat_map(|it| self.servers_in(it)).map(|(name, _)| name.clone()).collect())
    }
}

/// What follows the agent's name on its command line, and the variables that it gains.
#[derive(Default)]
pub struct Start {
    pub arguments: Vec<OsString>,
    pub variables: Vec<(&'static str, String)>,
    /// A private file that is written first, with its text.
    pub file: Option<(PathBuf, String)>,
}

/// The name of the one part in settings that hold nothing else.
pub fn name_of_the_part(alone: &Value, keys: Keys) -> Option<String> {
    let declared = effects::read(&alone.to_string(), Format::Json(keys)).ok()?;
    Some(declared.effects.first()?.part.as_ref()?.name.clone())
}

/// A hook in the form that Claude Code and Codex share.
pub struct Hook<'a> {
    pub event: &'a str,
    /// Of its group among those of the event, and of itself in the group.
    pub position: (usize, usize),
    pub name: String,
}

pub fn hooks_in(settings: &Value) -> Vec<Hook<'_>> {
    const KEYS: Keys = &[("hooks", effects::Meaning::Hooks)];
    let numbered = |list| Value::as_array(list).into_iter().flatten().enumerate();
    let mut hooks = Vec::new();
    for (event, groups) in settings["hooks"].as_object().into_iter().flatten() {
        for (outer, group) in numbered(groups) {
            for (inner, hook) in numbered(&group["hooks"]) {
                let others = group.as_object().into_iter().flatten();
                let matchers = others.filter(|(key, _)| *key == "matcher" || *key == "tools");
                let mut alone: Value = matchers.map(|(key, it)| (key, it.clone())).collect();
                alone["hooks"] = [hook.clone()].into();
                let name = name_of_the_part(&serde_json::json!({"hooks": {event: [alone]}}), KEYS);
                hooks.extend(name.map(|name| Hook { event, position: (outer, inner), name }));
            }
        }
    }
    hooks
}

impl Scan<'_> {
    /// Whether this renamed copy stands for a file of which `run` hands over the rest.
    pub fn is_handed_over(&self, copy: &Path) -> bool {
        let file = file_names::with_name(copy, file_names::enabled);
        if file == copy || !self.tree.is_file(copy) || self.tree.is_taken(&file) {
            return false;
        }
        let root = self.checkouts.roots_above(&file, Path::new("")).next().unwrap_or(Path::new(""));
        let in_the_main_checkout =
            self.checkouts.repository_of(root).join(paths::relative(root, &file));
        // A store that cannot be read shuts the gate by itself.
        let decisions: Decisions = Decisions::read(&self.tree, self.env).unwrap_or_default();
        let place = |file: &Path| decisions.place(&keys::place_key(Kind::Settings, file));
        [&file, &in_the_main_checkout].iter().any(|file| place(file).refusals.is_handed_over)
    }
}
