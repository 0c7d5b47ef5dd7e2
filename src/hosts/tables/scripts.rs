//! The project's scripts that a skill or a plugin runs by itself, and that lie outside it.

use super::table::SCRIPT;
use crate::hosts::{Scan, Verdict, chroxy};
use crate::model::Status;
use crate::text::excerpt;
use std::path::PathBuf;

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
    runner.definition.runs_outside.iter().map(judge).collect()
}
