//! Refusing one part of a settings file, and keeping what a file denies once it is set aside.

use super::Target;
use super::plan::Plan;
use crate::content::PartKind;
use crate::files::{CARRIED_RULES, file_names, path_text, text_path};
use crate::hosts::{self, Refused, Way};
use crate::model::Kind;
use crate::resolver::Found;
use crate::store::{Carried, Change, Refusals};
use crate::syntax::Syntax;
use crate::syntax::settings::strings;
use crate::text::with_commas;
use anyhow::{Result, bail, ensure};
use std::collections::{BTreeMap, BTreeSet};

/// What an action leaves of a file.
#[derive(Clone, Copy, PartialEq)]
pub enum Left {
    /// It loads, but for the parts that are refused.
    On,
    Off,
}

fn needs_handing_over(found: &Found, parts: &BTreeMap<String, PartKind>) -> bool {
    parts.values().any(|kind| found.way_to_refuse(*kind) == Some(Way::HandOver))
}

impl Target {
    fn as_it_is(&self) -> Left {
        if self.found().is_renamed() && !self.found().refusals.is_handed_over {
            Left::Off
        } else {
            Left::On
        }
    }

    /// Whether enabling it leaves the file set aside, for the sake of a refused part.
    pub(super) fn stays_aside(&self) -> bool {
        self.found().is_renamed() && needs_handing_over(self.found(), &self.found().refusals.parts)
    }
}

impl Plan<'_> {
    pub(super) fn refuse_parts(&mut self, target: &Target) -> Result<()> {
        let found = target.found();
        if target.parts.values().any(|kind| found.way_to_refuse(*kind).is_none()) {
            let what = if found.kind() == Kind::Settings { "file" } else { found.kind().as_str() };
            bail!(
                "no agent can skip just that, so skillvet can only refuse the whole {what}, {}",
                found.name
            );
        }
        let mut parts = found.refusals.parts.clone();
        parts.extend(target.parts.clone());
        if needs_handing_over(found, &parts) {
            let is_ignored = self.scan.is_ignored(found.file(), false);
            ensure!(
                !is_ignored,
                "{} is your own file, so take that part out of it yourself",
                found.name
            );
            self.disable(target, None)?;
        }
        self.leave_with(target, parts, target.as_it_is());
        Ok(())
    }

    /// With no parts in the target, all of them.
    pub(super) fn forget_parts(&mut self, target: &Target) -> Result<()> {
        let (found, mut parts) = (target.found(), target.found().refusals.parts.clone());
        parts.retain(|name, _| !target.parts.is_empty() && !target.parts.contains_key(name));
        if found.refusals.is_handed_over && !needs_handing_over(found, &parts) {
            // Undo goes backwards, and so drops the copy once it has set the file aside again.
            self.drop_the_copy(found);
            self.enable(target, None)?;
        }
        self.leave_with(target, parts, target.as_it_is());
        Ok(())
    }

    /// After the whole file is switched on or off.
    pub(super) fn leave(&mut self, target: &Target, left: Left) {
        self.leave_with(target, target.found().refusals.parts.clone(), left);
    }

    fn leave_with(&mut self, target: &Target, parts: BTreeMap<String, PartKind>, left: Left) {
        let found = target.found();
        if found.kind() != Kind::Settings {
            return;
        }
        let is_handed_over = left == Left::On && needs_handing_over(found, &parts);
        if is_handed_over && !found.definition().is_handed_over {
            self.drop_the_copy(found);
        }
        let refusals = Refusals { parts, is_handed_over, carried: None };
        let is_set_aside = is_handed_over || left == Left::Off;
        let refused = Refused { file: found.file().to_owned(), refusals, is_set_aside };
        let readers = found.verdicts.iter().filter_map(|verdict| hosts::by_id(verdict.host?));
        let wanted =
            readers.into_iter().find_map(|host| (host.refusing.to_carry)(&self.scan, &refused));
        let refusals = Refusals { carried: self.carry(found, wanted), ..refused.refusals };
        self.set_places(&target.places_to_reject(), &|place| place.refusals = refusals.clone());
    }

    pub(super) fn drop_the_copy(&mut self, found: &Found) {
        let file = file_names::with_name(found.file(), file_names::enabled);
        if self.is_tracked(&file) || self.git.listed_names(&file).is_some() {
            let copy = file_names::with_name(&file, file_names::with_suffix);
            self.add(Change::DropCopy { file: path_text(file), copy: path_text(copy) });
        }
    }

    /// Returns what is then ours in that file. What the user had there already stays theirs.
    fn carry(&mut self, found: &Found, wanted: Option<Carried>) -> Option<Carried> {
        let before = found.refusals.carried.clone();
        let file = before.as_ref().or(wanted.as_ref())?.file.clone();
        let [before, wanted] =
            [before, wanted].map(|it| it.map(|it| it.entries).unwrap_or_default());
        let (path, env) = (text_path(&file), self.scan.env);
        let is_behind_a_link = self.scan.tree.destination(&path) != path;
        let is_tracked = self.scan.checkouts.tracks("".as_ref(), &path) == Some(true);
        let local = self.scan.try_settings(&path, Syntax::Json);
        let local = local
            .ok()
            .filter(|_| !is_tracked && !is_behind_a_link && path != found.as_refused().own_path());
        let are_too_many = wanted.len() > CARRIED_RULES;
        let Some(local) = local.filter(|_| !are_too_many) else {
            let cause = match are_too_many {
                true => format!("gets at most {} rules from one file", with_commas(CARRIED_RULES)),
                false => "is tracked, a link or not plain JSON".to_owned(),
            };
            let result = "so the rules that it would keep hold only under `skillvet run`";
            let note = || format!("{} {cause}, {result}.", env.short(&path));
            self.notes.extend((!wanted.is_empty()).then(note));
            return found.refusals.carried.clone();
        };
        let is_there = |(key, text): &&(String, String)| {
            strings(key.split('.').fold(&local, |table, name| &table[name])).any(|it| it == text)
        };
        let added = BTreeSet::from_iter(wanted.iter().filter(|it| !is_there(it)).cloned());
        let (kept, removed) = (&before & &wanted, &before - &wanted);
        let is_shared = self.decisions.places.iter().any(|(key, place)| {
            place.refusals.carried.as_ref().is_some_and(|it| it.file == file)
                && found.keys.where_rejections_lie().all(|own| own != key)
        });
        if added.iter().any(|(key, _)| key.starts_with("permissions")) {
            self.notes
                .push(format!("Its deny and ask rules still hold, from {}.", env.short(&path)));
        }
        let (entries, is_alone) = (&kept | &added, kept.is_empty() && !is_shared);
        for (entries, adds) in [(removed, false), (added, true)] {
            if !entries.is_empty() {
                self.add(Change::Carry {
                    carried: Carried { file: file.clone(), entries },
                    adds,
                    is_alone,
                });
            }
        }
        (!entries.is_empty()).then_some(Carried { file, entries })
    }
}
