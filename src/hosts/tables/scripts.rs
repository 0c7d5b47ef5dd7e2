//! The project's scripts that a skill or a plugin runs by itself, and that lie outside it.

use super::table::SCRIPT;
use crate::content::{Entry, EntryKind};
use crate::files::paths;
use crate::hosts::{Scan, Verdict, chroxy};
use crate::model::Status;
use crate::text::excerpt;
use std::path::{Path, PathBuf};

pub fn run_by(scan: &Scan, runner: &Verdict) -> Vec<Verdict> {
    let root = scan.env.project();
    // Chroxy sends a skill as text, and runs nothing in it.
    if runner.is_switched_off()
        || runner.outside_agent_folders
        || runner.host == Some(chroxy::ID)
        || scan.env.holds_home(root)
    {
        return Vec::new();
    }
    let judge = |path: &PathBuf| {
        let definition = scan.define(&SCRIPT, root, path);
        let mut verdict = scan.verdict_on(runner.host, &definition, path, root);
        let reason = format!("The {} {} runs it.", runner.kind(), excerpt(&runner.name));
        verdict.demote(Status::Manual, reason);
        Verdict { is_left_out: runner.is_left_out, ..verdict }
    };
    let outside = runner.definition.runs_outside.iter();
    outside.filter(|path| is_a_script(scan, path)).map(judge).collect()
}

fn is_a_script(scan: &Scan, path: &Path) -> bool {
    let start = scan.tree.read_start(path, 2).unwrap_or_default();
    crate::content::findings::is_script(&Entry::new(paths::name_of(path), EntryKind::File), &start)
        || scan.tree.stat(path).is_ok_and(|stat| stat.executable)
}
