//! The project's scripts that a skill or a plugin runs by itself, and that lie outside it.

use super::table::SCRIPT;
use crate::content::effects::Format;
use crate::content::{Entry, EntryKind, Subject, effects};
use crate::files::paths;
use crate::hosts::shared::{Draft, NamedFiles, Other, Scan};
use crate::model::{Kind, Status};
use std::path::{Path, PathBuf};

pub fn run_by(scan: &Scan, runner: &Draft) -> Vec<Draft> {
    let root = scan.env.project();
    if runner.is_switched_off() || runner.outside_agent_folders || scan.env.holds_home(root) {
        return Vec::new();
    }
    let files = runner
        .other
        .as_ref()
        .map_or_else(|| named_by_skill(scan, &runner.file), |plugin| plugin.runs_outside.clone());
    let judge = |path: &PathBuf| {
        let mut draft = scan.draft_of(runner.host, &scan.other(&SCRIPT, root, path), path, root);
        draft.demote(
            Status::Manual,
            format!("The {} {} runs it.", runner.kind(), crate::text::excerpt(&runner.name)),
        );
        draft.is_left_out = runner.is_left_out;
        draft
    };
    files.iter().filter(|path| is_a_script(scan, path)).map(judge).collect()
}

fn named_by_skill(scan: &Scan, file: &Path) -> Vec<PathBuf> {
    let declared = scan.known_doc(file).map(|doc| effects::read_skill(&doc));
    let Some(declared) = declared.filter(|declared| !declared.mentions.is_empty()) else {
        return Vec::new();
    };
    let (root, own) = (scan.env.project().to_owned(), Subject::of_skill(file.to_owned(), None));
    let mut runner = Other::new(Subject::new(
        Kind::Code,
        Format::Plain,
        file.to_owned(),
        root.clone(),
        Some(root),
    ));
    let mut named = NamedFiles::new(scan, &mut runner);
    named.follow(&declared, file, &scan.env.cwd);
    named.finish();
    let paths = runner.subject.named_files.iter().map(|name| runner.subject.locate(name));
    paths.filter(|path| !own.holds(&scan.tree.real_or_same(path))).collect()
}

fn is_a_script(scan: &Scan, path: &Path) -> bool {
    let start = scan.tree.read_start(path, 2).unwrap_or_default();
    crate::content::findings::is_script(&Entry::new(paths::name_of(path), EntryKind::File), &start)
        || scan.tree.stat(path).is_ok_and(|stat| stat.executable)
}
