//! Disabling and enabling a whole plugin.

use super::plan::Plan;
use super::switch::{enabled, is_off_by_user, is_renamed};
use super::{Obstacle, Target};
use crate::files::file_names;
use crate::hosts::{Turn, Verdict};
use crate::model::Scope;
use anyhow::{Result, bail};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

fn to_rename<'a>(verdicts: impl Iterator<Item = &'a Verdict>) -> BTreeSet<&'a PathBuf> {
    let plugins = verdicts.filter_map(|verdict| verdict.source.plugin.as_ref());
    plugins.flat_map(|plugin| &plugin.to_rename).collect()
}

/// Whether a host finds a plugin's skill without the plugin.
fn stands_alone(verdict: &Verdict) -> bool {
    verdict.source.plugin.is_none() && !verdict.outside_agent_folders
}

impl Plan<'_> {
    /// A repo can undo a host's switch, and a host can fetch a renamed plugin again, so it gets both.
    pub(super) fn disable_plugin(&mut self, target: &Target, host: Option<&str>) -> Result<()> {
        let (env, found) = (self.scan.env, target.found());
        let is_live = |verdict: &&Verdict| !is_renamed(verdict) && !verdict.outside_agent_folders;
        let live = found.verdicts_of(host).filter(is_live);
        let switched = live.filter(|verdict| host.is_some() || verdict.scope() != Scope::Project);
        if self.set_switches(switched.collect(), Turn::Off)? && host.is_some() {
            return Ok(());
        }
        let paths = to_rename(found.verdicts.iter().filter(is_live));
        let project = found.first_verdict().source.project.as_ref();
        let may_be_renamed = |path: &&PathBuf| {
            !env.cwd.starts_with(path)
                && project.is_none_or(|project| path.starts_with(project) && *path != project)
        };
        if !paths.iter().all(may_be_renamed) {
            let cause = "its folder is not the project's to rename";
            bail!(Obstacle::needs_removing(cause, "what enables it from the project's settings"));
        }
        // What lies in a renamed folder is out of reach with it.
        let moves_away =
            |file: &Path| paths.iter().any(|path| file.starts_with(path) && file != *path);
        for skill in target.item.read_its_skills(&self.scan.tree) {
            if !moves_away(skill.found.file()) && skill.found.verdicts.iter().any(stands_alone) {
                self.disable(&Target::of(&skill), None)?;
            }
        }
        for path in paths.iter().filter(|path| !moves_away(path) && enabled(path) == ***path) {
            let off = file_names::with_name(path, file_names::with_suffix);
            self.rename_off(path, &off)?;
            self.notes.push(format!("Renamed to {}.", env.short(&off)));
        }
        Ok(())
    }

    pub(super) fn enable_plugin(&mut self, target: &Target, host: Option<&str>) -> Result<()> {
        let found = target.found();
        let is_the_users = |verdict: &&Verdict| {
            is_off_by_user(verdict) || is_renamed(verdict) && verdict.scope() != Scope::Project
        };
        self.set_switches(found.verdicts_of(host).filter(is_the_users).collect(), Turn::On)?;
        let renamed = to_rename(found.verdicts.iter().filter(|verdict| is_renamed(verdict)));
        let was_renamed_alone = |verdict: &Verdict| stands_alone(verdict) && is_renamed(verdict);
        for skill in target.item.read_its_skills(&self.scan.tree) {
            if !renamed.is_empty() && skill.found.verdicts.iter().any(was_renamed_alone) {
                self.enable(&Target::of(&skill), None)?;
            }
        }
        renamed.into_iter().try_for_each(|path| self.rename_on(path, &enabled(path)))
    }
}
