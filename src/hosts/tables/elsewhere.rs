//! Files that no table finds: an unknown agent's, those that an argument names, and those that are gone.

use super::table::{self, OF_ANOTHER_AGENT};
use crate::content::effects::format_by_shape;
use crate::content::{Shape, Subject};
use crate::files::{MARKDOWN_BYTES, file_names, paths};
use crate::hosts::{Definition, Host, Scan, Verdict};
use crate::model::{Kind, Status};
use rayon::prelude::*;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// JSON in a dot folder at the root that has the shape of servers or hooks. `judged` are the
/// skills and plugins, which cover their own files.
pub fn of_other_agents(scan: &Scan, judged: &[Verdict]) -> Vec<Verdict> {
    let (root, repo) = (scan.env.project(), scan.project());
    let judge = |path: &PathBuf| {
        let top = path.strip_prefix(root).ok()?.parent()?.iter().next()?.to_str()?;
        let name = (top.starts_with('.') && !top.ends_with("-plugin"))
            .then(|| paths::relative(root, path))?;
        let has_its_own_rule = table::is_in_an_agent_folder(&name)
            || name.starts_with(".github/plugin/")
            || !table::rows_for(scan, &name).is_empty();
        if has_its_own_rule || !name.contains(".json") || scan.is_private(root, path) {
            return None;
        }
        format_by_shape(
            &name,
            &scan
                .tree
                .read_start(path, scan.tree.stat(path).ok()?.size.min(MARKDOWN_BYTES))
                .ok()?,
        )?;
        let definition = scan.define(&OF_ANOTHER_AGENT, root, path);
        let is_an_item = definition.has_effects && definition.unreadable.is_none()
            || definition.unreadable.is_some()
                && ["mcp", "hook"].iter().any(|it| name.contains(it));
        let is_covered = || {
            judged.iter().any(|it| !it.outside_agent_folders && it.definition.subject.holds(path))
        };
        let mut verdict = scan.verdict_on(None, &definition, path, &root.join(top));
        verdict.demote(OF_ANOTHER_AGENT.status.0, OF_ANOTHER_AGENT.status.1);
        (is_an_item && !is_covered()).then_some(verdict)
    };
    repo.config.par_iter().filter_map(judge).collect()
}

/// The project's files that the agent's arguments name, as with `--settings`. Their format goes by
/// their name alone, so that `approve PATH` means the same item.
pub fn named_by_arguments(scan: &Scan, host: Option<&Host>, known: &[Verdict]) -> Vec<Verdict> {
    let (root, mut verdicts) = (scan.env.project(), Vec::new());
    for path in &scan.env.files_in_arguments {
        let on = file_names::strip_suffix(&paths::name_of(path)).0.to_lowercase();
        let like = match on.rsplit('.').next() {
            Some("json" | "jsonc") => ".claude/settings.json",
            Some("toml") => ".codex/config.toml",
            Some("yml" | "yaml") => ".aider.conf.yml",
            _ => "AGENTS.md",
        };
        let rows = table::rows_for(scan, &paths::relative(root, path));
        let row = table::defining(&rows).or(table::defining(&table::rows_for(scan, like)));
        let is_known = known.iter().any(|it| it.file == *path && it.status.loads());
        if let Some(row) = row.filter(|_| !is_known && !scan.is_ignored(path, false)) {
            let definition = scan.define(row, root, path);
            let mut verdict = scan.verdict_on(host.map(|host| host.id), &definition, path, root);
            verdict.demote(Status::Active, "It loads where an argument names it.");
            verdicts.push(verdict);
        }
    }
    verdicts
}

/// What the hosts would say of a settings file that is no longer there.
pub fn on_a_missing_file(scan: &Scan, file: &Path) -> Vec<Verdict> {
    let root = scan.env.project();
    let mut owners =
        scan.env.cwd.ancestors().filter(|it| it.starts_with(root) && file.starts_with(it));
    let matching = |owner| Some((owner, table::rows_for(scan, &paths::relative(owner, file))));
    let Some((owner, rows)) =
        owners.find_map(|owner| matching(owner).filter(|it| !it.1.is_empty()))
    else {
        return Vec::new();
    };
    let subject =
        Subject::new(Kind::Settings, file.to_owned(), Some(root.to_owned()), &scan.checkouts);
    let format = table::defining(&rows).map_or(subject.format, |row| row.format);
    let subject = Subject { format, shape: Shape::NamedFiles, folder: owner.to_owned(), ..subject };
    let definition =
        Arc::new(Definition { has_effects: true, is_deleted: true, ..Definition::new(subject) });
    let is_listed = |host| table::is_listed(scan, host, rows.iter().map(|(host, _)| *host));
    let readers =
        rows.iter().filter(|(host, row)| is_listed(host) && row.reach.covers(scan.env, owner));
    let judge = |(host, _): &table::Row| {
        let mut verdict = scan.verdict_on(Some(host.id), &definition, file, paths::parent(file));
        verdict.demote(Status::Active, "It is gone, so the agent starts without its guards.");
        verdict
    };
    readers.map(judge).collect()
}
