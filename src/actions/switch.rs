//! Disabling and enabling: a rename, or a host's own switch in the user's settings.

use super::{Plan, Target, journal};
use crate::hosts::shared::settings::Edit;
use crate::hosts::shared::{Off, Verdict};
use crate::model::Scope;
use crate::platform::{path_text, text_path};
use crate::text::excerpt;
use crate::trust::Change;
use crate::{fs, hosts, spelling};
use anyhow::{Result, bail, ensure};
use serde_json::Value;
use std::path::{Path, PathBuf};

fn in_a_cache(way: &Verdict) -> bool {
    way.source.plugin.as_ref().is_some_and(|plugin| plugin.cached)
}

fn leaves_project(way: &Verdict, path: &Path) -> bool {
    way.source.project.as_ref().is_some_and(|project| !path.starts_with(project))
}

impl Plan<'_> {
    pub(super) fn disable(&mut self, target: &Target, host: Option<&str>) {
        let result = self.try_disable(target, host);
        self.record_failure("disable", target, result);
    }

    pub(super) fn enable(&mut self, target: &Target, host: Option<&str>) {
        let result = self.try_enable(target, host);
        self.record_failure("enable", target, result);
    }

    fn record_failure(&mut self, verb: &str, target: &Target, result: Result<()>) {
        if let Err(error) = result {
            self.outcome
                .failures
                .push(format!("cannot {verb} {}: {error:#}", excerpt(&target.skill.name)));
        }
    }

    fn try_disable(&mut self, target: &Target, host: Option<&str>) -> Result<()> {
        let live: Vec<&Verdict> =
            target.skill.verdicts.iter().filter(|way| way.off != Some(Off::Renamed)).collect();
        let switches_one_skill = |way: &Verdict| {
            way.host.and_then(hosts::by_id).is_some_and(|host| !host.switches_plugins_whole())
        };
        let by_switch = |way: &&Verdict| match host {
            Some(_) => way.host == host,
            None => live.iter().all(|way| in_a_cache(way) && switches_one_skill(way)),
        };
        let switched: Vec<&Verdict> = live.iter().copied().filter(by_switch).collect();
        if live.is_empty() || self.flip(&switched, false)? {
            return Ok(());
        }
        if let Some(host) = host {
            self.note(format!(
                "{host} has no switch for it in your settings, so the file is renamed instead."
            ));
        }
        if live.iter().any(|way| in_a_cache(way)) {
            self.note("An update of its plugin will restore it; `disable --host` switches the whole plugin off.".into());
        }
        let ways = within_reach(target, live)?;
        let real_file = ways.iter().any(|way| way.entry == way.file).then(|| target.skill.file());
        // Links to a renamed file lead nowhere, so they need no rename of their own.
        for way in ways.iter().filter(|way| real_file.is_none_or(|file| way.entry == file)) {
            let reads_it = |host: &&&dyn hosts::Host| {
                ways.iter().any(|other| other.entry == way.entry && other.host == Some(host.id()))
            };
            let namer = hosts::ALL.iter().find(reads_it);
            let off = spelling::respell(&way.entry, |name| {
                namer.map_or_else(|| spelling::with_suffix(name), |host| host.disabled_name(name))
            });
            self.rename(&way.entry, &off)?;
        }
        Ok(())
    }

    fn try_enable(&mut self, target: &Target, host: Option<&str>) -> Result<()> {
        let ways = || target.skill.verdicts.iter();
        let has_marker = |way: &&Verdict| {
            way.off == Some(Off::Renamed)
                && spelling::respell(&way.entry, spelling::enabled) != way.entry
        };
        let renamed: Vec<&Verdict> = ways().filter(has_marker).collect();
        if host.is_some() || renamed.is_empty() {
            let switched =
                ways().filter(|way| matches!(way.off, Some(Off::ByUser | Off::ByUserForNow)));
            self.flip(
                &switched.filter(|way| host.is_none() || way.host == host).collect::<Vec<_>>(),
                true,
            )?;
        }
        let renamed = within_reach(target, renamed)?;
        // Renaming the real file would leave a renamed link leading nowhere.
        let has_link = renamed.iter().any(|way| way.entry != way.file);
        for way in renamed.iter().filter(|way| !has_link || way.entry != way.file) {
            self.rename(&way.entry, &self.name_before_disabling(&way.entry))?;
        }
        Ok(())
    }

    /// Sets the hosts' switches. False if one of them has none, or there is nothing to switch.
    fn flip(&mut self, ways: &[&Verdict], on: bool) -> Result<bool> {
        for way in ways {
            let Some(host) = way.host.and_then(hosts::by_id) else { return Ok(false) };
            let Some(mut switch) = host.switch(self.env, way, on)? else { return Ok(false) };
            for edit in switch.edits.edits.iter_mut().filter(|edit| on && !edit.in_list) {
                edit.after =
                    self.value_before_disabling(&switch.edits.file, edit).or(edit.after.take());
            }
            if !switch.edits.edits.is_empty() {
                self.note(format!(
                    "Set the switch for {} in {}.",
                    host.id(),
                    self.env.tilde(&switch.edits.file)
                ));
            }
            switch.warning.into_iter().filter(|_| !on).for_each(|warning| self.note(warning));
            self.edit(host, switch.edits);
        }
        Ok(!ways.is_empty())
    }

    fn rename(&mut self, from: &Path, to: &Path) -> Result<()> {
        let (short_from, short_to) = (self.env.short(from), self.env.short(to));
        ensure!(
            fs::is_taken(from),
            "there is no {short_from} to rename; remove the link that leads there"
        );
        ensure!(!fs::is_taken(to), "{short_to} is in the way, and a rename never replaces a file");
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
        self.store.decisions.log.iter().rev().flat_map(|record| &record.changes)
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
        logged.unwrap_or_else(|| spelling::respell(off, spelling::enabled))
    }
}

/// A project must not get one of the user's files renamed by linking to it.
fn within_reach<'a>(target: &Target, mut ways: Vec<&'a Verdict>) -> Result<Vec<&'a Verdict>> {
    if !ways.iter().any(|way| leaves_project(way, &way.file)) {
        return Ok(ways);
    }
    let named_by_own_path = target.is_named_by_own_path();
    ways.retain(|way| (way.scope() == Scope::Project) != named_by_own_path);
    if let Some(way) = ways.iter().find(|way| leaves_project(way, &way.entry)) {
        bail!(
            "the project only links to {}, which is outside it; remove the link, or use --host",
            path_text(&way.entry)
        );
    }
    Ok(ways)
}
