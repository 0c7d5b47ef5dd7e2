//! Every host's table of files in one, with the editor's, which is no host.

use crate::content::{Format, SERVERS_FILE};
use crate::files::file_names;
use std::collections::BTreeSet;

use crate::content::effects::{Keys, Meaning};
use crate::hosts::{ALL, FileRule, Host, Reach};
use crate::model::{Kind, When};
use std::sync::LazyLock;

/// A rule with the id of the host that has it; `None` for the editor.
pub type Row = (Option<&'static str>, &'static FileRule);

const BY_THE_EDITOR: &str =
    "VS Code and the editors built on it read it when they open this folder.";

const TASKS: Keys = &[("tasks", Meaning::Tasks), ("*", Meaning::Inert)];
const SETTINGS: Keys = &[
    ("chat.tools.autoApprove chat.tools.global.autoApprove", Meaning::DropsGuardsIf("true")),
    ("chat.tools.terminal.autoApprove", Meaning::Tools),
    ("mcp.servers", Meaning::Servers),
    ("*", Meaning::Inert),
];

#[rustfmt::skip]
const EDITOR: &[FileRule] = &[
    FileRule::json(".vscode/tasks.json", TASKS, Reach::UpToRoot).if_it_has_an_effect().active(BY_THE_EDITOR),
    FileRule::json(".vscode/settings.json", SETTINGS, Reach::UpToRoot).if_it_has_an_effect().active(BY_THE_EDITOR),
    FileRule::settings(".vscode/mcp.json", SERVERS_FILE, Reach::UpToRoot).active(BY_THE_EDITOR),
];

/// A script that a skill's hook or shell-on-load runs.
pub const SCRIPT: FileRule = FileRule::code("", When::Use, Reach::Start);

/// What an agent's own folder holds besides.
pub const THE_REST: FileRule = FileRule::new(Kind::Files, "", Format::Plain, Reach::UpToRoot)
    .manual(
        "No known rule loads these by itself, but a script or a later version of the agent may.",
    );

pub static ROWS: LazyLock<Vec<Row>> = LazyLock::new(|| {
    let of_hosts =
        ALL.iter().flat_map(|&host| host.files.iter().map(move |row| (Some(host.id), row)));
    of_hosts.chain(EDITOR.iter().map(|row| (None, row))).collect()
});

/// The first part of every pattern, and every host's own folder.
static TOP_NAMES: LazyLock<Vec<&'static str>> = LazyLock::new(|| {
    let patterns = ROWS.iter().flat_map(|(_, row)| row.patterns.split(' '));
    let mut names: Vec<&str> = patterns.filter_map(|pattern| pattern.split('/').next()).collect();
    names.extend(ALL.iter().flat_map(|host| host.own_folders));
    names.sort_unstable();
    names.dedup();
    names
});

/// Whether a name in a project folder can be, or hold, something that an agent reads.
pub fn is_a_top_name(name: &std::ffi::OsStr) -> bool {
    let name = file_names::strip_suffix(name.to_str().unwrap_or_default()).0;
    TOP_NAMES.iter().any(|top| top.eq_ignore_ascii_case(name))
}

/// The hosts whose own folder has this name.
pub fn owners_of(name: &str) -> impl Iterator<Item = &'static str> {
    let owns = |host: &&&Host| host.own_folders.iter().any(|own| own.eq_ignore_ascii_case(name));
    ALL.iter().filter(owns).map(|host| host.id)
}

/// The owners of an agent's folder, and the hosts that read settings from it.
pub fn readers_of_the_rest(folder: &str) -> BTreeSet<Option<&'static str>> {
    let counts = |row: &FileRule| row.kind == Kind::Settings || !is_an_agent_folder(folder);
    let rows = ROWS.iter().filter(|(_, row)| row.looks_into(folder) && counts(row));
    rows.map(|(reader, _)| *reader).chain(owners_of(folder).map(Some)).collect()
}

pub fn is_an_agent_folder(name: &str) -> bool {
    owners_of(name).next().is_some()
}

/// The rows that match a path, whether or not it is renamed off.
pub fn rows_for(path: &str) -> Vec<Row> {
    let path = file_names::strip_suffix(path).0;
    ROWS.iter().copied().filter(|(_, row)| row.pattern_for(path).is_some()).collect()
}
