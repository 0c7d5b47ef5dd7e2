//! Disabling and enabling: a rename, or a host's own switch in the user's settings.

use super::obstacle::{Obstacle, spare_name};
use super::{Plan, Target, journal};
use crate::files::{Tree, file_names, path_text, paths, text_path};
use crate::hosts;
use crate::hosts::{Off, Switch, Switches, Turn, Verdict, chroxy};
use crate::model::{Kind, Scope};
use crate::store::{Change, Record};
use crate::syntax::{Edit, FileEdits, settings};
use crate::text::{excerpt, some_of};
use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use std::path::{Path, PathBuf};

fn switches_of(verdict: &Verdict) -> Option<Switches> {
    hosts::by_id(verdict.host?)?.switches
}

fn in_a_cache(verdict: &Verdict) -> bool {
    verdict.source.plugin.as_ref().is_some_and(|plugin| plugin.cached)
}

fn leaves_project(verdict: &Verdict, path: &Path) -> bool {
    verdict.source.project.as_ref().is_some_and(|project| !path.starts_with(project))
}

impl Plan<'_> {
    pub(super) fn record_failure(&mut self, verb: &str, target: &Target, result: Result<()>) {
        if let Err(error) = result {
            self.outcome
                .failures
                .push(format!("cannot {verb} {}: {error:#}", excerpt(target.item.name())));
        }
    }

    pub(super) fn disable(&mut self, target: &Target, host: Option<&str>) -> Result<()> {
        let live: Vec<&Verdict> = target
            .item
            .found
            .verdicts
            .iter()
            .filter(|verdict| verdict.off != Some(Off::Renamed))
            .collect();
        if target.item.kind() == Kind::Plugin {
            return self.disable_plugin(target, host);
        }
        if !target.item.found.is_a_skill() {
            return self.disable_other(target, live);
        }
        let switches_one_skill = |verdict: &Verdict| {
            switches_of(verdict).is_none_or(|switches| !switches.takes_plugins_whole)
        };
        let by_switch = |verdict: &&Verdict| match host {
            Some(_) => verdict.host == host,
            None => live.iter().all(|verdict| in_a_cache(verdict) && switches_one_skill(verdict)),
        };
        let switched: Vec<&Verdict> = live.iter().copied().filter(by_switch).collect();
        if live.is_empty() || self.set_switches(&switched, Turn::Off)? {
            return Ok(());
        }
        if let Some(host) = host {
            self.note(format!(
                "{host} has no switch for it in your settings, so the file is renamed instead."
            ));
        }
        if live.iter().any(|verdict| in_a_cache(verdict)) {
            self.note("An update of its plugin will restore it; `disable --host` switches the whole plugin off.".into());
        }
        let verdicts = safe_to_rename(&self.scan.tree, target, live)?;
        let real_file = verdicts
            .iter()
            .any(|verdict| verdict.entry == verdict.file)
            .then(|| target.item.found.file());
        // Links to a renamed file lead nowhere, so they need no rename of their own.
        for verdict in
            verdicts.iter().filter(|verdict| real_file.is_none_or(|file| verdict.entry == file))
        {
            // `x.disabled.md` is Chroxy's own way to switch a skill off.
            let is_chroxys =
                |other: &&Verdict| other.entry == verdict.entry && other.host == Some(chroxy::ID);
            let spell = if verdicts.iter().any(is_chroxys) {
                file_names::with_infix
            } else {
                file_names::with_suffix
            };
            let off = file_names::with_name(&verdict.entry, spell);
            self.rename_off(&verdict.entry, &off)?;
        }
        Ok(())
    }

    fn disable_other(&mut self, target: &Target, live: Vec<&Verdict>) -> Result<()> {
        let Some(verdict) = live.first() else { return Ok(()) };
        let (env, subject) = (self.scan.env, target.item.found.subject.as_ref());
        if target.item.kind() == Kind::Files {
            let names = subject.iter().flat_map(|subject| {
                let unread = subject.unread_files.iter().map(|entry| &entry.path);
                subject
                    .named_files
                    .iter()
                    .chain(unread)
                    .map(|name| env.short(&subject.locate(name)))
            });
            bail!(Obstacle::needs_removing(
                "these files have no off switch",
                &some_of(&names.collect::<Vec<_>>(), 10)
            ));
        }
        if self.scan.is_ignored(&verdict.entry, false) {
            let cause = "git ignores it, but would commit it under another name";
            bail!(Obstacle::needs_removing(cause, &env.short(&verdict.entry)));
        }
        // Links to the file need no rename of their own, as they then lead nowhere.
        let entry = self
            .scan
            .tree
            .real_or_same(paths::parent(target.item.found.file()))
            .join(target.item.found.file().file_name().unwrap_or_default());
        if let Some(project) = &verdict.source.project
            && !entry.starts_with(project)
        {
            bail!(Obstacle::links_out(&self.scan.tree, project, target.item.found.file(), &entry));
        }
        self.rename_off(&entry, &file_names::with_name(&entry, file_names::with_suffix))
    }

    pub(super) fn rename_off(&mut self, file: &Path, off: &Path) -> Result<()> {
        let is_planned = |change: &Change| matches!(change, Change::Rename { from, .. } if text_path(from) == file);
        if self.is_our_leftover(off)
            && self.scan.tree.is_taken(file)
            && !self.changes.iter().any(is_planned)
        {
            let spare = spare_name(&self.scan.tree, off);
            let (earlier, moved) = (self.scan.env.short(off), self.scan.env.short(&spare));
            self.note(format!("The earlier {earlier} is kept as {moved}."));
            self.rename(off, &spare)?;
        }
        self.rename(file, off)
    }

    pub(super) fn enable(&mut self, target: &Target, host: Option<&str>) -> Result<()> {
        if target.item.kind() == Kind::Plugin {
            return self.enable_plugin(target, host);
        }
        let verdicts = || target.item.found.verdicts.iter();
        let has_marker = |verdict: &&Verdict| {
            verdict.off == Some(Off::Renamed)
                && file_names::with_name(&verdict.entry, file_names::enabled) != verdict.entry
        };
        let renamed: Vec<&Verdict> = verdicts().filter(has_marker).collect();
        if host.is_some() || renamed.is_empty() {
            let switched = verdicts().filter(|verdict| {
                // The user's switch may be set although it loads, since the project overrides it.
                host.is_some() && verdict.off.is_none() && verdict.status.loads()
                    || matches!(verdict.off, Some(Off::ByUser | Off::ByUserButRepoCanUndo))
            });
            self.set_switches(
                &switched
                    .filter(|verdict| host.is_none() || verdict.host == host)
                    .collect::<Vec<_>>(),
                Turn::On,
            )?;
        }
        let renamed = safe_to_rename(&self.scan.tree, target, renamed)?;
        // Renaming the real file would leave a renamed link leading nowhere.
        let has_link = renamed.iter().any(|verdict| verdict.entry != verdict.file);
        for verdict in renamed.iter().filter(|verdict| !has_link || verdict.entry != verdict.file) {
            self.rename(&verdict.entry, &self.name_before_disabling(&verdict.entry))?;
        }
        Ok(())
    }

    /// Sets the hosts' switches. False if one of them has none, or there is nothing to switch.
    pub(super) fn set_switches(&mut self, verdicts: &[&Verdict], turn: Turn) -> Result<bool> {
        for verdict in verdicts {
            let Some(switches) = switches_of(verdict) else { return Ok(false) };
            let file = (switches.file)(&self.scan);
            let settings = settings::read(&self.scan.tree, &file, switches.syntax)
                .with_context(|| settings::left_alone(&file))?;
            let switch = (switches.turn)(&self.scan, &settings, verdict, turn)?;
            let Some(Switch { mut edits, warning }) = switch else { return Ok(false) };
            for edit in edits.iter_mut().filter(|edit| turn.is_on() && !edit.in_list) {
                edit.after = self.value_before_disabling(&file, edit).or(edit.after.take());
            }
            if let Some(warning) = warning.filter(|_| turn == Turn::Off) {
                self.note(warning);
            }
            self.edit(verdict.host_name(), FileEdits { file, edits });
        }
        Ok(!verdicts.is_empty())
    }

    /// Git brings back a file that we renamed, and leaves our renamed one beside it.
    fn is_our_leftover(&self, path: &Path) -> bool {
        let name = path_text(path);
        self.scan.tree.is_taken(path)
            && self.decisions.log.iter().flat_map(Record::new_names).any(|given| *given == name)
    }

    pub(super) fn rename(&mut self, from: &Path, to: &Path) -> Result<()> {
        let (env, tree) = (self.scan.env, &self.scan.tree);
        // Another skillvet has made this very rename since the item was read.
        if !tree.is_taken(from) && self.is_our_leftover(to) {
            return Ok(());
        }
        ensure!(tree.is_taken(from), Obstacle::cannot_reach(env, tree, from));
        let moves_away = |change: &Change| matches!(change, Change::Rename { from, .. } if text_path(from) == to);
        let is_free = !tree.is_taken(to) || self.changes.iter().any(moves_away);
        ensure!(is_free, Obstacle::name_is_taken(env, tree, to));
        let change = Change::Rename {
            from: path_text(from),
            to: path_text(to),
            sha256: journal::hash_of(from),
        };
        if !self.changes.contains(&change) {
            self.changes.push(change);
        }
        Ok(())
    }

    fn newest_changes(&self) -> impl Iterator<Item = &Change> {
        self.decisions.log.iter().rev().flat_map(|record| &record.changes)
    }

    /// A switch can hold more than on and off; the log remembers what it held.
    fn value_before_disabling(&self, settings: &Path, enabling: &Edit) -> Option<Value> {
        let settings = path_text(settings);
        let last = self.newest_changes().find_map(|change| match change {
            Change::Settings { file, edits, .. } if *file == settings => {
                edits.iter().find(|edit| edit.key == enabling.key)
            }
            _ => None,
        })?;
        last.before.clone().filter(|_| last.after == enabling.before)
    }

    /// Disabling lower-cases the extension of `a.MD`; the log remembers it.
    fn name_before_disabling(&self, off: &Path) -> PathBuf {
        let renamed_to = path_text(off);
        let logged = self.newest_changes().find_map(|change| match change {
            Change::Rename { from, to, .. } if *to == renamed_to => Some(text_path(from)),
            _ => None,
        });
        logged.unwrap_or_else(|| file_names::with_name(off, file_names::enabled))
    }
}

/// A project must not get one of the user's files renamed by linking to it.
fn safe_to_rename<'a>(
    tree: &Tree,
    target: &Target,
    mut verdicts: Vec<&'a Verdict>,
) -> Result<Vec<&'a Verdict>> {
    if !verdicts.iter().any(|verdict| leaves_project(verdict, &verdict.file)) {
        return Ok(verdicts);
    }
    let named_by_own_path = target.is_named_by_own_path();
    verdicts.retain(|verdict| (verdict.scope() == Scope::Project) != named_by_own_path);
    if let Some(verdict) = verdicts.iter().find(|verdict| leaves_project(verdict, &verdict.entry)) {
        let project = verdict.source.project.clone().unwrap_or_default();
        let path = verdict.path.as_ref().unwrap_or(&verdict.entry);
        bail!(Obstacle::links_out(tree, &project, path, &verdict.entry));
    }
    Ok(verdicts)
}
