//! Disabling and enabling: a rename, or a host's own switch in the user's settings.

use super::obstacle::Obstacle;
use super::plan::Plan;
use super::{Target, journal};
use crate::files::write::spare_name;
use crate::files::{Tree, file_names, path_text, paths, text_path};
use crate::git::aside::{self, Work};
use crate::hosts::{self, Off, Switch, Switches, Turn, Verdict, chroxy};
use crate::model::{Kind, Scope};
use crate::store::Change;
use crate::syntax::{Edit, FileEdits, Syntax, settings};
use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::sync::Arc;

fn switches_of(verdict: &Verdict) -> Option<Switches> {
    hosts::by_id(verdict.host?)?.switches
}

pub fn is_renamed(verdict: &Verdict) -> bool {
    verdict.off == Some(Off::Renamed)
}

fn not_renamed(target: &Target) -> Vec<&Verdict> {
    target.found().verdicts.iter().filter(|verdict| !is_renamed(verdict)).collect()
}

pub fn is_off_by_user(verdict: &Verdict) -> bool {
    matches!(verdict.off, Some(Off::ByUser | Off::ByUserButRepoCanUndo))
}

pub fn enabled(path: &Path) -> PathBuf {
    file_names::with_name(path, file_names::enabled)
}

fn in_a_cache(verdict: &Verdict) -> bool {
    verdict.source.plugin.as_ref().is_some_and(|plugin| plugin.cached)
}

/// The verdict's project, if `path` lies outside it.
fn project_left_by<'a>(verdict: &'a Verdict, path: &Path) -> Option<&'a Path> {
    verdict.source.project.as_deref().filter(|project| !path.starts_with(project))
}

impl Plan<'_> {
    pub(super) fn disable(&mut self, target: &Target, host: Option<&str>) -> Result<()> {
        let found = target.found();
        let live = not_renamed(target);
        self.finish_setting_aside(found);
        match found.kind() {
            _ if found.definition().is_deleted => {
                bail!(Obstacle::is_deleted(self.scan.env, found.file()))
            }
            Kind::Plugin => self.disable_plugin(target, host),
            _ if live.is_empty() => Ok(()),
            Kind::Skill => self.disable_skill(target, host),
            Kind::Files => bail!(Obstacle::has_no_switch(self.scan.env, found.subject.as_ref())),
            _ => self.disable_file(found.file(), live[0]),
        }
    }

    fn disable_skill(&mut self, target: &Target, host: Option<&str>) -> Result<()> {
        let live = not_renamed(target);
        let prefers_a_switch = |verdict: &&Verdict| {
            in_a_cache(verdict) && switches_of(verdict).is_none_or(|it| !it.takes_plugins_whole)
        };
        let switched = live.iter().copied().filter(|verdict| match host {
            Some(_) => verdict.host == host,
            None => live.iter().all(prefers_a_switch),
        });
        if self.set_switches(switched.collect(), Turn::Off)? {
            return Ok(());
        }
        if let Some(host) = host {
            let note = "has no switch for it in your settings, so the file is renamed instead.";
            self.notes.push(format!("{host} {note}"));
        }
        if live.iter().any(|verdict| in_a_cache(verdict)) {
            self.notes.push("An update of its plugin will restore it, and `skillvet run` then switches it off again before the agent starts.".into());
        }
        let mut verdicts = safe_to_rename(&self.scan.tree, target, live)?;
        // Links to a renamed file lead nowhere, so they need no rename of their own.
        if verdicts.iter().any(|verdict| verdict.entry == verdict.file) {
            verdicts.retain(|verdict| verdict.entry == target.found().file());
        }
        for Verdict { entry, .. } in &verdicts {
            // `x.disabled.md` is Chroxy's own way to switch a skill off.
            let is_chroxys =
                verdicts.iter().any(|it| it.entry == *entry && it.host == Some(chroxy::ID));
            let spell = if is_chroxys { file_names::with_infix } else { file_names::with_suffix };
            self.rename_off(entry, &file_names::with_name(entry, spell))?;
        }
        Ok(())
    }

    fn disable_file(&mut self, file: &Path, verdict: &Verdict) -> Result<()> {
        let (env, tree) = (self.scan.env, &self.scan.tree);
        if self.scan.is_ignored(&verdict.entry, false) {
            let cause = "git ignores it, but would commit it under another name";
            bail!(Obstacle::needs_removing(cause, &env.short(&verdict.entry)));
        }
        // Links to the file need no rename of their own, as they then lead nowhere.
        let entry =
            tree.real_or_same(paths::parent(file)).join(file.file_name().unwrap_or_default());
        if let Some(project) = project_left_by(verdict, &entry) {
            bail!(Obstacle::links_out(tree, project, file, &entry));
        }
        self.rename_off(&entry, &file_names::with_name(&entry, file_names::with_suffix))
    }

    fn will_rename(&self, file: &Path) -> bool {
        let mut planned = self.changes_to(&path_text(file));
        planned.any(|it| matches!(it, Change::Rename { .. } | Change::Aside { away: true, .. }))
    }

    pub(super) fn rename_off(&mut self, file: &Path, off: &Path) -> Result<()> {
        let is_tracked = self.is_tracked(file) && !self.is_tracked(off);
        let is_listed =
            is_tracked && self.git.listed_names(file).is_some_and(|(_, copy)| copy == off);
        // The earlier copy need not move for a file that git has merely brought back.
        let holds_work = || aside::work_in(&self.git, file).is_ok_and(|work| work != Work::None);
        if is_listed
            && !(self.is_our_leftover(off) && self.scan.tree.is_taken(file) && holds_work())
        {
            self.set_aside(file, off);
            return Ok(());
        }
        if self.is_our_leftover(off) && self.scan.tree.is_taken(file) && !self.will_rename(file) {
            let spare = spare_name(&self.scan.tree, off);
            let (earlier, moved) = (self.scan.env.short(off), self.scan.env.short(&spare));
            self.notes.push(format!("The earlier {earlier} is kept as {moved}."));
            self.rename(off, &spare)?;
        }
        if is_tracked && self.needs_renaming(file, off)? {
            self.set_aside(file, off);
            return Ok(());
        }
        self.rename(file, off)
    }

    pub(super) fn rename_on(&mut self, off: &Path, file: &Path) -> Result<()> {
        if self.bring_back(off) { Ok(()) } else { self.rename(off, file) }
    }

    pub(super) fn enable(&mut self, target: &Target, host: Option<&str>) -> Result<()> {
        self.finish_bringing_back(target.found());
        if target.item.kind() == Kind::Plugin {
            return self.enable_plugin(target, host);
        }
        let found = target.found();
        let has_marker =
            |verdict: &&Verdict| is_renamed(verdict) && enabled(&verdict.entry) != verdict.entry;
        let renamed: Vec<&Verdict> = found.verdicts.iter().filter(has_marker).collect();
        if host.is_some() || renamed.is_empty() {
            let switched = found.verdicts_of(host).filter(|verdict| {
                // The user's switch may be set although it loads, since the project overrides it.
                host.is_some() && verdict.off.is_none() && verdict.status.loads()
                    || is_off_by_user(verdict)
            });
            self.set_switches(switched.collect(), Turn::On)?;
        }
        let renamed = safe_to_rename(&self.scan.tree, target, renamed)?;
        // Renaming the real file would leave a renamed link leading nowhere.
        let has_link = renamed.iter().any(|verdict| verdict.entry != verdict.file);
        for verdict in renamed.iter().filter(|verdict| !has_link || verdict.entry != verdict.file) {
            self.rename_on(&verdict.entry, &self.name_before_disabling(&verdict.entry))?;
        }
        Ok(())
    }

    /// Sets the hosts' switches. False if one of them has none, or there is nothing to switch.
    pub(super) fn set_switches(&mut self, verdicts: Vec<&Verdict>, turn: Turn) -> Result<bool> {
        for verdict in &verdicts {
            let Some(switches) = switches_of(verdict) else { return Ok(false) };
            let file = (switches.file)(&self.scan);
            let settings = self.read_settings(&file, switches.syntax)?;
            let switch = (switches.turn)(&self.scan, &settings, verdict, turn)?;
            let Some(Switch { mut edits, warning }) = switch else { return Ok(false) };
            for edit in edits.iter_mut().filter(|edit| turn.is_on() && !edit.in_list) {
                edit.after = self.value_before_disabling(&file, edit).or(edit.after.take());
            }
            self.notes.extend(warning.filter(|_| turn == Turn::Off));
            self.edit(verdict.host_name(), FileEdits { file, edits });
        }
        Ok(!verdicts.is_empty())
    }

    fn read_settings(&mut self, file: &Path, syntax: Syntax) -> Result<Arc<Value>> {
        if !self.settings.contains_key(file) {
            let read = settings::read(&self.scan.tree, file, syntax);
            self.settings
                .insert(file.into(), read.with_context(|| settings::left_alone(file))?.into());
        }
        Ok(self.settings[file].clone())
    }

    /// Git brings back a file that we renamed, and leaves our renamed one beside it.
    fn is_our_leftover(&self, path: &Path) -> bool {
        self.scan.tree.is_taken(path) && self.past().new_names.contains(&path_text(path))
    }

    /// False if another skillvet has made this very rename since the item was read.
    fn needs_renaming(&self, from: &Path, to: &Path) -> Result<bool> {
        let (env, tree) = (self.scan.env, &self.scan.tree);
        if !tree.is_taken(from) && self.is_our_leftover(to) {
            return Ok(false);
        }
        ensure!(tree.is_taken(from), Obstacle::cannot_reach(env, tree, from));
        ensure!(!tree.is_taken(to) || self.will_rename(to), Obstacle::name_is_taken(env, tree, to));
        Ok(true)
    }

    fn rename(&mut self, from: &Path, to: &Path) -> Result<()> {
        if self.needs_renaming(from, to)? {
            let sha256 = journal::hash_of(from);
            self.add(Change::Rename { from: path_text(from), to: path_text(to), sha256 });
        }
        Ok(())
    }

    /// A switch can hold more than on and off; the log remembers what it held.
    fn value_before_disabling(&self, settings: &Path, enabling: &Edit) -> Option<Value> {
        let settings = path_text(settings);
        let last = *self.past().last_edits.get(&(&*settings, &*enabling.key))?;
        last.before.clone().filter(|_| last.after == enabling.before)
    }

    /// Disabling lower-cases the extension of `a.MD`; the log remembers it.
    fn name_before_disabling(&self, off: &Path) -> PathBuf {
        let logged = self.past().earlier_names.get(&*path_text(off)).copied();
        logged.map_or_else(|| enabled(off), text_path)
    }
}

/// A project must not get one of the user's files renamed by linking to it.
fn safe_to_rename<'a>(
    tree: &Tree,
    target: &Target,
    mut verdicts: Vec<&'a Verdict>,
) -> Result<Vec<&'a Verdict>> {
    if !verdicts.iter().any(|verdict| project_left_by(verdict, &verdict.file).is_some()) {
        return Ok(verdicts);
    }
    let named_by_own_path = target.is_named_by_own_path();
    verdicts.retain(|verdict| (verdict.scope() == Scope::Project) != named_by_own_path);
    for verdict @ Verdict { path, entry, .. } in &verdicts {
        if let Some(project) = project_left_by(verdict, entry) {
            bail!(Obstacle::links_out(tree, project, path.as_ref().unwrap_or(entry), entry));
        }
    }
    Ok(verdicts)
}
