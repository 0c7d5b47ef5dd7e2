//! Every host's table of files in one, with the editor's, which is no host.

use crate::content::Format;
use crate::content::effects::Meaning;
use crate::hosts::{ALL, FileRule, Host, Reach};
use crate::model::{Status, When};
use std::sync::LazyLock;

pub type Reader = Option<&'static Host>;

const BY_THE_EDITOR: &str =
    "VS Code and the editors built on it read it when they open this folder.";

const EDITOR: &[FileRule] = &[
    FileRule::settings(
        ".vscode/tasks.json",
        Format::Json(&[("tasks", Meaning::Tasks), ("*", Meaning::Inert)]),
        Reach::UpToRoot,
    )
    .if_it_has_an_effect()
    .with_status(Status::Active, BY_THE_EDITOR),
    FileRule::settings(
        ".vscode/settings.json",
        Format::Json(&[
            (
                "chat.tools.autoApprove chat.tools.global.autoApprove",
                Meaning::DropsGuardsIf("true"),
            ),
            ("chat.tools.terminal.autoApprove", Meaning::Tools),
            ("mcp.servers", Meaning::Servers),
            ("*", Meaning::Inert),
        ]),
        Reach::UpToRoot,
    )
    .if_it_has_an_effect()
    .with_status(Status::Active, BY_THE_EDITOR),
    FileRule::settings(
        ".vscode/mcp.json",
        crate::content::effects::manifest::SERVERS_FILE,
        Reach::UpToRoot,
    )
    .with_status(Status::Active, BY_THE_EDITOR),
];

/// A script that a skill's hook or shell-on-load runs.
pub const SCRIPT: FileRule =
    FileRule::new(crate::model::Kind::Code, "", Format::Code(When::Use), Reach::Start);

pub static ROWS: LazyLock<Vec<(Reader, &'static FileRule)>> = LazyLock::new(|| {
    let of_hosts = ALL.iter().flat_map(|&host| host.files.iter().map(move |row| (Some(host), row)));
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
    let name = crate::files::file_names::strip_suffix(name.to_str().unwrap_or_default()).0;
    TOP_NAMES.iter().any(|top| top.eq_ignore_ascii_case(name))
}

/// The hosts whose own folder has this name.
pub fn owners_of(name: &str) -> impl Iterator<Item = &'static Host> {
    ALL.iter()
        .copied()
        .filter(move |host| host.own_folders.iter().any(|own| own.eq_ignore_ascii_case(name)))
}

pub fn is_an_agent_folder(name: &str) -> bool {
    owners_of(name).next().is_some()
}

/// The rows that match a path, whether or not it is renamed off.
pub fn rows_for(path: &str) -> Vec<(Reader, &'static FileRule)> {
    let path = crate::files::file_names::strip_suffix(path).0;
    ROWS.iter().copied().filter(|(_, row)| row.pattern_for(path).is_some()).collect()
}
