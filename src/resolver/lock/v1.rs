//! Version 1 of the lock, which lists only skills. They are compared as they were when it was written.

use crate::files::{Env, Tree, file_names};
use crate::git::Side;
use crate::model::Kind;
use crate::resolver::found::Found;
use crate::resolver::snapshot::{Difference, ItemRecord, Key, Snapshot, compare};
use anyhow::Result;
use std::path::Path;

/// The folders that were searched when version 1 was released.
const FOLDERS: &str = ".chroxy/skills .agents/skills .agents/plugins .claude/skills .claude/commands .codex/skills .gemini/skills .github/skills .cursor/skills .opencode/skills";

/// Makes `now` differ from the lock only where version 1 would have seen a difference.
pub fn adapt(side: &Side, env: &Env, locked: Snapshot, now: &mut Snapshot) -> Result<()> {
    let is_a_skill = |(_, kind): &Key| kind == Kind::Skill.as_str();
    let skills_differ = |snapshot: &mut Snapshot| {
        leave_out_newer_finds(&locked, snapshot);
        let mut differing = compare(&locked, snapshot).into_iter().filter(Difference::differs);
        differing.any(|difference| difference.found_now().is_none_or(|found| found.is_a_skill()))
    };
    if skills_differ(now) && matches!(side, Side::WorkingTree) {
        // Such a lock may hold modes and links as this very disk has them, and not as git has.
        let (_, mut on_disk) = Snapshot::take(Tree::disk(), env)?;
        if !skills_differ(&mut on_disk) {
            now.0.retain(|key, _| !is_a_skill(key));
            now.0.extend(on_disk.0.into_iter().filter(|(key, _)| is_a_skill(key)));
        }
    }
    Ok(())
}

/// Takes out of `now` the skills and links that only a newer rule finds, as they are no change.
fn leave_out_newer_finds(locked: &Snapshot, now: &mut Snapshot) {
    now.0.retain(|key, shot| {
        let (Ok(record), Some(found)) = (&mut shot.record, &shot.found) else { return true };
        match locked.0.get(key).and_then(|earlier| earlier.record.as_ref().ok()) {
            _ if !found.is_a_skill() => true,
            Some(earlier) => {
                record.also_at.retain(|path| earlier.also_at.contains(path) || was_searched(path));
                true
            }
            None => would_have_been_found(found, record),
        }
    });
}

fn was_searched(path: &str) -> bool {
    Path::new(path).ancestors().any(|folder| FOLDERS.split(' ').any(|name| folder.ends_with(name)))
}

fn would_have_been_found(found: &Found, record: &ItemRecord) -> bool {
    let is_any_skill_file = file_names::owns_folder(record.path.as_ref())
        && !record.path.split('/').any(|part| part == "node_modules");
    is_any_skill_file
        || record.also_at.iter().chain([&record.path]).any(|path| was_searched(path))
        || found.verdicts.iter().any(|verdict| verdict.host == Some("boxel"))
}
