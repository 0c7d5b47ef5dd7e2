//! Approving and rejecting: our own record, and the hosts' where they keep one.

use super::parts::Left;
use super::plan::Plan;
use super::{Action, Obstacle, Target};
use crate::files::{MARKDOWN_BYTES, file_names, path_text, sha256};
use crate::hosts::chroxy::Decision;
use crate::hosts::{Scan, Verdict, chroxy};
use crate::model::{Kind, Scope};
use crate::store::{Approval, Change, Place, copies, keys};
use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;
use std::collections::{BTreeSet, HashSet};

/// Chroxy keeps a record of its own for each skill. Links to one file share it.
fn in_the_ledger(target: &Target) -> impl Iterator<Item = &Verdict> {
    let (mut seen, chroxys) = (HashSet::new(), target.found().verdicts_of(Some(chroxy::ID)));
    chroxys.filter(move |verdict| verdict.kind() == Kind::Skill && seen.insert(&verdict.file))
}

impl Target {
    /// Refusing a project's link to one of the user's own skills refuses only the link.
    pub(super) fn places_to_reject(&self) -> Vec<String> {
        let found = self.found();
        let mut places = found.keys.places.clone();
        if let Some(project) = &found.first_verdict().source.project
            && found.verdicts.iter().any(|verdict| verdict.scope() != Scope::Project)
            && !found.file().starts_with(project)
            && !self.is_named_by_own_path()
        {
            places.retain(|key| keys::path_in_place_key(key).starts_with(project));
        }
        // A worktree's rejection is kept at the main checkout, where every worktree looks.
        let shared = &found.keys.in_the_main_checkout;
        let root = found.subject.as_ref().and_then(|subject| subject.project.as_ref());
        if let Some(root) = root.filter(|_| !shared.is_empty()).map(path_text) {
            places.retain(|key| !path_text(keys::path_in_place_key(key)).starts_with(&root));
        }
        places.extend_from_slice(shared);
        places
    }

    /// Returns its digest, with the main file's bytes where a host keeps a hash of them.
    fn keep_copy(&self, Scan { env, tree, .. }: &Scan) -> Result<(String, Vec<u8>)> {
        let found = self.found();
        if let Some(unreadable) = &found.unreadable {
            bail!("{}", unreadable.cause);
        }
        let read = found.subject.as_ref().zip(self.digest.clone());
        let (subject, digest) = read.context("it is still being checked")?;
        copies::save(tree, env, subject, &digest)?;
        if found.verdicts.iter().all(|verdict| verdict.ledger.is_none()) {
            return Ok((digest, Vec::new()));
        }
        let main = tree.read(&subject.file, MARKDOWN_BYTES)?;
        let shown = self.item.entries().first().and_then(|entry| entry.sha256.as_ref());
        ensure!(shown == Some(&sha256(&main)), "it changed since it was shown; look at it again");
        Ok((digest, main))
    }
}

impl Plan<'_> {
    fn keep_copies(&self, targets: &[Target]) -> Result<Vec<(String, Vec<u8>)>> {
        let scan = &self.scan;
        let copy = |target: &Target| {
            target.keep_copy(scan).with_context(|| format!("cannot approve {}", target.name()))
        };
        let copied: Vec<_> = targets.par_iter().map(copy).collect::<Result<_>>()?;
        if !copied.is_empty() {
            copies::sync(self.scan.env)?;
        }
        Ok(copied)
    }

    pub(super) fn accept_unread(&mut self, targets: &[Target]) -> Result<()> {
        for (Target { item, .. }, (digest, _)) in targets.iter().zip(self.keep_copies(targets)?) {
            self.set_approved(&item.found.keys.grants[0].unread, &digest, true);
            let approval = Some(Approval { digest, at: self.now });
            self.set_places(&item.found.keys.places, &|place| place.approval = approval.clone());
        }
        Ok(())
    }

    pub(super) fn approve(&mut self, targets: &[Target]) -> Result<()> {
        let copied = self.keep_copies(targets)?;
        let approved = targets.iter().zip(&copied).flat_map(|(target, (_, main))| {
            in_the_ledger(target).map(|verdict| (verdict, &main[..]))
        });
        self.tell_chroxy(&Decision::Approve(approved.collect()))?;
        for (Target { item, .. }, (digest, _)) in targets.iter().zip(&copied) {
            let (found, at) = (&item.found, self.now);
            for digest in [digest].into_iter().chain(&item.digest_without_bytecode()) {
                self.set_approved(&found.keys.grants[0].read, digest, true);
            }
            let lift_the_rejection = |place: &mut Place| {
                place.rejected_at = None;
                place.rejected_digests.remove(digest);
            };
            let approve = |place: &mut Place| {
                lift_the_rejection(place);
                place.approval.take_if(|earlier| earlier.digest != *digest);
                place.approval.get_or_insert_with(|| Approval { digest: digest.clone(), at });
            };
            self.set_places(&found.keys.places, &approve);
            self.set_places(&found.places_once_installed(), &approve);
            self.set_places(&found.places_in_other_versions(self.decisions), &lift_the_rejection);
            self.set_places(&found.keys.in_the_main_checkout, &lift_the_rejection);
        }
        Ok(())
    }

    pub(super) fn approve_author(&mut self, author: &str) -> Result<()> {
        let is_folder_name = !author.is_empty()
            && !author.starts_with('.')
            && !author.contains(std::path::is_separator);
        ensure!(
            is_folder_name,
            "an author is the name of a folder under community/, which `{author}` cannot be"
        );
        self.tell_chroxy(&Decision::ApproveAuthor(author))
    }

    pub(super) fn disable_whole(&mut self, target: &Target, host: Option<&str>) -> Result<()> {
        self.disable(target, host)?;
        self.leave(target, Left::Off);
        Ok(())
    }

    /// The refusal is recorded even where the skill cannot be switched off, so the gate stays shut.
    pub(super) fn reject(&mut self, targets: &[Target]) {
        let now = self.now;
        for target in targets {
            let result = self.disable_whole(target, None);
            let obstacle = result.as_ref().err().and_then(|error| error.downcast_ref::<Obstacle>());
            let is_dead_link = obstacle.is_some_and(|obstacle| obstacle.is_dead_link);
            self.record_failure("disable", target, result);
            if is_dead_link {
                continue;
            }
            self.set_places(&target.places_to_reject(), &|place| {
                place.rejected_at.get_or_insert(now);
                place.rejected_digests.extend(target.digest.clone());
            });
        }
        self.withdraw_grants(targets);
    }

    /// What was rejected stays unapproved, so the item needs review as if it were new.
    pub(super) fn enable_and_end_rejection(
        &mut self,
        target: &Target,
        host: Option<&str>,
    ) -> Result<()> {
        let (found, decided, planned) = (target.found(), &target.item.decided, self.changes.len());
        if !target.stays_aside() {
            self.enable(target, host)?;
        }
        let stays_off =
            self.changes.len() == planned && target.is_off_for(host) && !target.stays_aside();
        if !stays_off {
            self.leave(target, Left::On);
        }
        if decided.rejected_at.is_some() && !stays_off {
            let mut places = found.places_in_other_versions(self.decisions);
            places.extend(found.keys.where_rejections_lie().cloned());
            self.set_places(&places, &|place| {
                place.rejected_at = None;
                place.approval.take_if(|it| decided.rejected_digests.contains(&it.digest));
            });
        }
        Ok(())
    }

    fn withdraw_grants(&mut self, targets: &[Target]) {
        let rejected = targets.iter().flat_map(in_the_ledger).collect();
        if let Err(error) = self.tell_chroxy(&Decision::Reject(rejected)) {
            self.failures.push(format!("{error:#}"));
        }
    }

    /// Approval follows content, so it is withdrawn in every checkout that has this content.
    pub(super) fn forget(&mut self, targets: &[Target]) {
        for target in targets {
            let found = target.found();
            let places =
                [found.keys.places.clone(), found.places_in_other_versions(self.decisions)]
                    .concat();
            let versions = self.versions_of(target, &places);
            for digest in &versions {
                for grant in &found.keys.grants {
                    self.set_approved(&grant.read, digest, false);
                    self.set_approved(&grant.unread, digest, false);
                }
                self.set_approved(&found.keys.of_other_versions, digest, false);
            }
            self.set_places(&places, &|place| *place = Place::default());
            let has_its_name = |key: &str| {
                found.kind() == Kind::Plugin
                    || key.starts_with("installed ")
                    || found.labels.contains(&file_names::label(&keys::path_in_place_key(key)))
            };
            for (key, Place { approval, rejected_at, .. }) in &self.decisions.places {
                let relies_on_one =
                    approval.as_ref().is_some_and(|it| versions.contains(&it.digest));
                if relies_on_one && rejected_at.is_none() && has_its_name(key) {
                    self.set_places(std::slice::from_ref(key), &|place| place.approval = None);
                }
            }
        }
        for target in targets {
            self.set_places(&target.found().keys.in_the_main_checkout, &|place| {
                (place.rejected_at, place.rejected_digests) = Default::default()
            });
        }
        self.withdraw_grants(targets);
    }

    /// The digest that it has now, and every one that was approved at its places.
    fn versions_of(&self, target: &Target, places: &[String]) -> BTreeSet<String> {
        let Target { item, digest, .. } = target;
        let places: HashSet<_> =
            places.iter().chain(&item.found.keys.in_the_main_checkout).collect();
        let last_approved = item.decided.approval.clone().map(|approval| approval.digest);
        let known = [digest.clone(), item.digest_without_bytecode(), last_approved];
        let mut versions = BTreeSet::from_iter(known.into_iter().flatten());
        let approving = [Action::Approve, Action::AcceptUnread].map(|action| action.words()[0]);
        for record in self.decisions.log.iter().filter(|it| approving.contains(&&*it.action)) {
            for logged in &record.items {
                if logged.path.as_ref().is_some_and(|path| places.contains(path)) {
                    versions.extend(logged.digest.clone());
                }
            }
            // A plugin's skills and its other versions are only among the changes.
            for change in &record.changes {
                if matches!(change, Change::Place { path, .. } if places.contains(path)) {
                    versions.extend(change.approved_digest().cloned());
                }
            }
        }
        versions
    }

    fn tell_chroxy(&mut self, decision: &Decision) -> Result<()> {
        let now = format!("{:.3}", self.now);
        if let Some(edits) = chroxy::ledger_edits(&self.scan, decision, &now)? {
            self.edit(chroxy::ID, edits);
        }
        Ok(())
    }
}
