//! The list of hosts, and what is looked up in it.

use super::documented;
use super::{Host, boxel, chroxy, claude, codex, copilot, cursor, gemini, opencode, rho};
use crate::syntax::{Edit, settings};
use anyhow::{Result, bail};
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

const WITH_RULES_OF_THEIR_OWN: [&Host; 9] = [
    &chroxy::HOST,
    &rho::HOST,
    &boxel::HOST,
    &claude::HOST,
    &codex::HOST,
    &gemini::HOST,
    &opencode::HOST,
    &copilot::HOST,
    &cursor::HOST,
];

pub static ALL: LazyLock<Vec<&Host>> =
    LazyLock::new(|| WITH_RULES_OF_THEIR_OWN.into_iter().chain(documented::HOSTS).collect());

/// Those whose survey says what the model receives.
pub const WITH_A_PROMPT: [&str; 2] = [chroxy::ID, rho::ID];

pub fn by_id(id: &str) -> Option<&'static Host> {
    ALL.iter().copied().find(|host| host.id == id)
}

/// The hosts with a skills folder on the way to a file, going by names alone.
pub fn readers_of(file: &Path) -> impl Iterator<Item = &'static Host> {
    let holds = move |name: &&str| file.ancestors().any(|folder| folder.ends_with(name));
    ALL.iter().copied().filter(move |host| host.skill_folders.iter().any(holds))
}

/// The hosts that read each skills folder. The first of them says what counts as a skill there.
/// A host from a table is named only for a folder that no other host reads.
pub fn readers_by_folder() -> &'static BTreeMap<&'static str, Vec<&'static Host>> {
    static READERS: LazyLock<BTreeMap<&str, Vec<&Host>>> = LazyLock::new(|| {
        let mut folders: BTreeMap<_, Vec<&Host>> = BTreeMap::new();
        for host in ALL.iter() {
            for folder in host.skill_folders {
                let readers = folders.entry(*folder).or_default();
                if readers.is_empty() || !host.is_from_a_table() {
                    readers.push(host);
                }
            }
        }
        folders
    });
    &READERS
}

/// Applies edits to the text of one of a host's files; `None` is a missing file.
pub fn rewrite_settings(host: &str, text: Option<&str>, edits: &[Edit]) -> Result<String> {
    match by_id(host).and_then(|host| host.switches) {
        Some(switches) => settings::rewrite(text, switches.syntax, edits),
        None if host == chroxy::ID => chroxy::rewrite_ledger(text, edits),
        None => bail!("{host} has no settings that skillvet writes"),
    }
}

/// Runs the hosts' own readers of frontmatter, for the property tests and the fuzzer.
#[cfg(any(test, fuzzing))]
pub fn read_as_each_host(doc: &crate::syntax::Doc) {
    chroxy::header::read(&doc.head);
    claude::header::Header::read(doc).summary();
    _ = rho::header::validate(doc, "a");
    _ = codex::header::read(doc, "a");
    _ = gemini::header::read(doc);
    _ = opencode::header::read(doc);
    _ = copilot::header::read(doc, "a", true);
}
