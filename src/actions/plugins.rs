//! Disabling and enabling a whole plugin.

use super::{Obstacle, Plan, Target};
use crate::files::file_names;
use crate::hosts::{Off, Turn, Verdict};
use crate::model::Scope;
use anyhow::{Result, ensure};
use std::collections::BTreeSet;
use std::path::PathBuf;

fn to_rename<'a>(verdicts: impl Iterator<Item = &'a Verdict>) -> BTreeSet<&'a PathBuf> {
    verdicts
        .filter_map(|verdict| verdict.source.plugin.as_ref())
        .flat_map(|plugin| &plugin.to_rename)
        .collect()
}

impl Plan<'_> {
    /// A repo can undo a host's switch, and a host can fetch a renamed plugin again, so it gets both.
    pub(super) fn disable_plugin(&mut self, target: &Target, host: Option<&str>) -> Result<()> {
        let (env, item) = (self.scan.env, &target.item);
        let live = || {
            item.found.verdicts.iter().filter(|verdict| {
                verdict.off != Some(Off::Renamed) && !verdict.outside_agent_folders
            })
        };
        let switched = live().filter(|verdict| {
            host.map_or(verdict.scope() != Scope::Project, |host| verdict.host == Some(host))
        });
        if self.set_switches(&switched.collect::<Vec<_>>(), Turn::Off)? && host.is_some() {
            return Ok(());
        }
        let paths = to_rename(live());
        for path in &paths {
            let project = item.found.first_verdict().source.project.as_ref();
            ensure!(
                !env.cwd.starts_with(path)
                    && project.is_none_or(|project| path.starts_with(project) && *path != project),
                Obstacle::needs_removing(
                    "its folder is not the project's to rename",
                    "what enables it from the project's settings"
                )
            );
        }
        // What lies in a renamed folder is out of reach with it.
        let moves_away = |file: &std::path::Path| {
            paths.iter().any(|path| file.starts_with(path) && file != *path)
        };
        for skill in item
            .read_its_skills(&self.scan.tree)
            .iter()
            .filter(|skill| !moves_away(skill.found.file()))
        {
            let loads_by_itself = |verdict: &Verdict| {
                verdict.source.plugin.is_none() && !verdict.outside_agent_folders
            };
            if skill.found.verdicts.iter().any(loads_by_itself) {
                self.disable(&Target::of(skill), None)?;
            }
        }
        for path in paths.iter().filter(|path| {
            !moves_away(path) && file_names::with_name(path, file_names::enabled) == ***path
        }) {
            let off = file_names::with_name(path, file_names::with_suffix);
            self.rename_off(path, &off)?;
            self.note(format!("Renamed to {}.", env.short(&off)));
        }
        Ok(())
    }

    pub(super) fn enable_plugin(&mut self, target: &Target, host: Option<&str>) -> Result<()> {
        let verdicts = || target.item.found.verdicts.iter();
        let is_the_users = |verdict: &&Verdict| {
            matches!(verdict.off, Some(Off::ByUser | Off::ByUserButRepoCanUndo))
                || verdict.off == Some(Off::Renamed) && verdict.scope() != Scope::Project
        };
        let switched: Vec<_> = verdicts()
            .filter(is_the_users)
            .filter(|verdict| host.is_none() || verdict.host == host)
            .collect();
        self.set_switches(&switched, Turn::On)?;
        let renamed = to_rename(verdicts().filter(|verdict| verdict.off == Some(Off::Renamed)));
        for skill in
            target.item.read_its_skills(&self.scan.tree).iter().filter(|_| !renamed.is_empty())
        {
            if skill.found.verdicts.iter().any(|verdict| {
                verdict.source.plugin.is_none()
                    && verdict.off == Some(Off::Renamed)
                    && !verdict.outside_agent_folders
            }) {
                self.enable(&Target::of(skill), None)?;
            }
        }
        renamed.into_iter().try_for_each(|path| {
            self.rename(path, &file_names::with_name(path, file_names::enabled))
        })
    }
}
