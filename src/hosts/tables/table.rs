//! Every host's table of files in one.

use crate::content::Format;
use crate::content::effects::BY_SHAPE;
use crate::files::{IGNORES_CASE, file_names};
use crate::hosts::{ALL, FileRule, Host, Reach, Scan};
use crate::model::{Kind, When};
use foldhash::HashMap;
use std::sync::LazyLock;

pub type Row = (&'static Host, &'static FileRule);

/// A script that a skill's hook or shell-on-load runs.
pub const SCRIPT: FileRule = FileRule::code("", When::Use, Reach::Start);
/// What an agent's own folder holds besides.
pub const THE_REST: FileRule = FileRule::new(Kind::Files, "", Format::Plain, Reach::UpToRoot)
    .manual(
        "No known rule loads these by itself, but a script or a later version of the agent may.",
    );
pub const OF_ANOTHER_AGENT: FileRule = FileRule::settings("", BY_SHAPE, Reach::Root).active(
    "It has the shape of servers or hooks, so an agent that skillvet does not know may run them.",
);

/// What the tables say of one name in a project folder.
#[derive(Default)]
struct Top {
    rows: Vec<Row>,
    owners: Vec<&'static Host>,
}

fn top_of(path: &str) -> &str {
    path.split('/').next().unwrap_or(path)
}

/// By the name in lower case.
static TOPS: LazyLock<HashMap<String, Top>> = LazyLock::new(|| {
    let mut tops: HashMap<String, Top> = HashMap::default();
    for &host in ALL.iter() {
        for row in host.files {
            for pattern in row.patterns.split(' ') {
                let rows = &mut tops.entry(top_of(pattern).to_ascii_lowercase()).or_default().rows;
                if rows.last().is_none_or(|(_, last)| !std::ptr::eq(*last, row)) {
                    rows.push((host, row));
                }
            }
        }
        for folder in host.own_folders {
            tops.entry(top_of(folder).into()).or_default().owners.push(host);
        }
    }
    tops.values_mut().for_each(|top| top.owners.dedup_by_key(|host| host.id));
    tops
});

fn top(path: &str) -> Option<&'static Top> {
    TOPS.get(&file_names::strip_suffix(top_of(path)).0.to_ascii_lowercase())
}

/// Whether a name in a project folder can be, or hold, something that an agent reads.
pub fn is_a_top_name(name: &std::ffi::OsStr) -> bool {
    name.to_str().and_then(top).is_some()
}

/// The hosts whose own folder has this name, or lies in a folder of this name.
pub fn owners_of(name: &str) -> &'static [&'static Host] {
    top(name).map_or(&[], |top| &top.owners)
}

/// Whether a path is, or lies in, an agent's own folder.
pub fn is_in_an_agent_folder(path: &str) -> bool {
    let folders = owners_of(path).iter().flat_map(|host| host.own_folders);
    folders.into_iter().any(|folder| {
        let start =
            path.get(..folder.len()).is_some_and(|start| start.eq_ignore_ascii_case(folder));
        start && matches!(path.as_bytes().get(folder.len()), None | Some(b'/'))
    })
}

/// Whether a file that a row matches could lie in `folder`.
pub fn looks_into(folder: &str) -> bool {
    top(folder).is_some_and(|top| top.rows.iter().any(|(_, row)| row.looks_into(folder)))
}

/// The owners of an agent's folder, and the hosts that read settings from it.
pub fn readers_of_the_rest(scan: &Scan, folder: &str) -> Vec<&'static Host> {
    let counts = |row: &FileRule| row.kind == Kind::Settings || owners_of(folder).is_empty();
    let rows = top(folder).into_iter().flat_map(|top| &top.rows);
    let rows = rows.filter(|(_, row)| row.looks_into(folder) && counts(row));
    let mut readers =
        Vec::from_iter(rows.map(|(host, _)| *host).chain(owners_of(folder).iter().copied()));
    readers.sort_by_key(|host| host.id);
    readers.dedup_by_key(|host| host.id);
    let all = readers.clone();
    readers.retain(|host| is_listed(scan, host, all.iter().copied()));
    readers
}

/// A host from a table is listed for a file if the user has it, or if only such hosts read the file.
pub fn is_listed(
    scan: &Scan,
    host: &Host,
    mut readers: impl Iterator<Item = &'static Host>,
) -> bool {
    !host.is_from_a_table() || scan.in_use.contains(&host.id) || readers.all(Host::is_from_a_table)
}

/// The rows that match a path, whether or not it is renamed off.
pub fn rows_for(scan: &Scan, path: &str) -> Vec<Row> {
    let path = file_names::strip_suffix(path).0;
    let matches = |(host, row): &Row| {
        // A page of a manual may well be called `warp.md` or `agent.md`.
        let needs_its_case = host.is_from_a_table() && !IGNORES_CASE && !path.contains('/');
        row.pattern_for(path).is_some()
            && (!needs_its_case || row.patterns.split(' ').any(|name| name == path))
            && (!row.has_a_common_name || scan.in_use.contains(&host.id))
    };
    top(path).into_iter().flat_map(|top| &top.rows).copied().filter(matches).collect()
}

/// The one of them that says what the file is.
pub fn defining(rows: &[Row]) -> Option<&'static FileRule> {
    rows.iter().map(|(_, row)| *row).min_by_key(|row| row.format == Format::Plain)
}
