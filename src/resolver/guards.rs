//! The guards that an approved settings file had, and has lost since.

use crate::content::{EntryKind, Guard, Subject, effects};
use crate::files::{path_text, paths};
use crate::hosts::{Scan, Verdict, tables};
use crate::model::Kind;
use crate::store::{Decisions, copies, keys};
use std::sync::Arc;

/// What stands for a file that is gone, so that there is something to approve.
const DELETED: &str = "(deleted)";

/// Those of the stored copy with this digest.
pub fn of_copy(decisions: &Decisions, subject: &Subject, digest: &str) -> Vec<Guard> {
    let mut guards = Vec::new();
    // A copy that cannot be read says so in the diff.
    _ = copies::read(&decisions.copies, digest, |entry, bytes| {
        let text = String::from_utf8_lossy(
            bytes.filter(|_| entry.kind == EntryKind::Main).unwrap_or_default(),
        );
        let declared = effects::read(&text, subject.format).unwrap_or_default();
        guards.extend(
            declared.guards.into_iter().map(|guard| Guard { file: entry.path.clone(), ..guard }),
        );
    });
    guards
}

/// Verdicts on the approved settings files that held a guard, and are gone.
pub fn deleted(
    scan: &Scan,
    decisions: &Decisions,
    host: Option<&str>,
    known: &[Verdict],
) -> Vec<Verdict> {
    let (root, mut verdicts) = (scan.env.project(), Vec::new());
    let repository = scan.checkouts.repository_of(root);
    let mut seen = std::collections::HashSet::new();
    // A worktree goes by the main checkout until something is decided in it.
    for top in [root, &repository] {
        let start = keys::approval_key(Kind::Settings, &path_text(top.join("")));
        let places =
            decisions.places.range(start.clone()..).take_while(|(key, _)| key.starts_with(&start));
        for (key, place) in places {
            let file = root.join(paths::relative(top, &keys::path_in_place_key(key)));
            let Some(approval) = place.approval.as_ref().filter(|_| seen.insert(file.clone()))
            else {
                continue;
            };
            let is_listed = || {
                known.iter().any(|it| {
                    it.kind() == Kind::Settings
                        && keys::place_key(it.kind(), &it.file) == keys::place_key(it.kind(), &file)
                })
            };
            if place.rejected_at.is_some() || scan.tree.is_taken(&file) || is_listed() {
                continue;
            }
            let mut gone = tables::on_a_missing_file(scan, &file);
            gone.retain(|verdict| host.is_none() || verdict.host == host);
            let Some(mut definition) = gone.first().map(|it| (*it.definition).clone()) else {
                continue;
            };
            let guards = of_copy(decisions, &definition.subject, &approval.digest);
            let lines = guards.iter().map(|Guard { label, rule, .. }| format!("{label}: {rule}\n"));
            definition.subject.parts.insert(DELETED.into(), lines.collect());
            let definition = Arc::new(definition);
            let gone = gone.into_iter().filter(|_| !guards.is_empty());
            verdicts
                .extend(gone.map(|verdict| Verdict { definition: definition.clone(), ..verdict }));
        }
    }
    verdicts
}
