//! `lock` and `check --locked`, of the working tree or of what is staged.

use super::Invocation;
use super::check_result::{Against, CheckResult, Notice};
use super::hints::Hints;
use crate::files::{Tree, path_text, text_path};
use crate::git::{Commit, Side, has_a_temporary_index};
use crate::resolver::Lock;
use crate::resolver::incomplete::{gap_in_project, mark_incomplete};

use crate::resolver::snapshot::{self, Difference, LOCK_FILE, State};

use crate::text::{shell_word, some_of};
use crate::{actions, hosts};
use anyhow::{Context, Result};

impl Invocation {
    fn side(&self, staged: bool) -> Result<Side> {
        Ok(if staged { Side::Commit(Commit::staged(&self.env)?) } else { Side::WorkingTree })
    }

    pub(super) fn lock(&mut self, staged: bool) -> Result<u8> {
        self.report(actions::write_lock(&self.env, &self.side(staged)?)?)
    }

    /// How to get a lock of the next commit into that commit.
    fn lock_and_stage(&self) -> String {
        let (env, flags) = (&self.env, &self.flags);
        let add = match flags.is_empty() && env.cwd == env.project() {
            true => format!("git add {LOCK_FILE}"),
            false => format!("git -C {} add {LOCK_FILE}", shell_word(&path_text(env.project()))),
        };
        let command = format!("skillvet lock{flags} --staged && {add}");
        match has_a_temporary_index(env) {
            true => format!("stage the change, run `{command}`, and commit without -a or paths"),
            false => command,
        }
    }

    pub(super) fn against_lock(&self, staged: bool) -> Result<CheckResult> {
        let (env, root, side) = (&self.env, self.env.project(), self.side(staged)?);
        let (lock, relock) = match &side {
            Side::WorkingTree => {
                (Lock::read(&Tree::disk(), env)?, format!("skillvet lock{}", self.flags))
            }
            Side::Commit(commit) => (Lock::read(&commit.tree, env)?, self.lock_and_stage()),
        };
        let lock = lock.with_context(|| match staged {
            true => format!("no skillvet.lock is staged; next: {relock}"),
            false => {
                format!("{} has no skillvet.lock; `skillvet lock` writes one", path_text(root))
            }
        })?;
        let (locked, (discovery, now)) = (lock.snapshot(), lock.counterpart(&side, env)?);
        let mut differences = snapshot::compare(&locked, &now);
        mark_incomplete(&side, &discovery, &mut differences);
        let host = self.options.host.as_deref();
        let counts =
            |one: &&Difference| one.differs() && host.is_none_or(|host| concerns(host, one));
        let counted: Vec<_> = differences.iter().filter(counts).collect();
        // `lock` refuses a checkout that lacks part of an item, so filling that gap comes first.
        let find_gap = |_| gap_in_project(&side.gaps(env), &discovery, &differences);
        let gap = counted.first().and_then(find_gap);
        let (tree, hints) = (discovery.tree(), Hints::new(&discovery, &self.flags));
        let describe = |difference: &Difference| {
            let since = "since skillvet.lock was written";
            let message = match &difference.state {
                State::Incomplete(gap) => format!("could not be checked: {}", gap.describe(env)),
                State::Unreadable(cause) => format!("could not be checked: {cause}"),
                State::Changed(files) => format!("changed {since}: {}", some_of(files, 5)),
                state => format!("was {} {since}", state.word()),
            };
            let item = difference.found_now().map(|found| discovery.read_item(&tree, found));

            let next = match (&difference.state, &item, &gap) {
                (State::Incomplete(gap), ..) => gap.remedy(),
                // A lock cannot be written while anything is unreadable.
                (State::Unreadable(_), Some(item), _) if staged => {
                    format!("mend {}, then stage it again", env.short(item.found.file()))
                }
                (State::Unreadable(_), Some(item), _) => hints.mend_or_reject(item).0,
                (_, _, Some(gap)) => gap.remedy(),
                // `show` reads the disk, which may differ from what is staged.
                (_, Some(item), _) if !staged => {
                    format!("{} && {relock}", hints.command("show", item))
                }
                _ => relock.clone(),
            };
            let state = difference.state.word();
            let Some(gone) = difference.record_before().filter(|_| item.is_none()) else {
                return Some(Notice::of(&item?, state, message, next));
            };
            let (name, path) = (gone.name.clone(), root.join(text_path(&gone.path)));
            Some(Notice { state, name, path, message, next, item, change: None, fails: true })
        };
        let notices = counted.into_iter().filter_map(describe).collect();
        Ok(CheckResult { notices, discovery, against: Against::Lock })
    }
}

/// A lock names no hosts, so for what is gone this goes by folders, and anything else counts for all.
fn concerns(host: &str, difference: &Difference) -> bool {
    if let Some(found) = difference.found_now() {
        return found.is_read_by(Some(host));
    }
    let skill = difference.record_before().filter(|record| record.kind.is_none());
    let paths = skill.into_iter().flat_map(|record| record.also_at.iter().chain([&record.path]));
    let mut readers = paths.flat_map(|path| hosts::readers_of(path.as_ref())).peekable();
    readers.peek().is_none() || readers.any(|reader| reader.id == host)
}
