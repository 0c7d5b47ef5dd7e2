//! Approving and rejecting: our own record, and the hosts' where they keep one.

use super::{Action, Obstacle, Plan, Target};
use crate::files::{MARKDOWN_BYTES, file_names, path_text, sha256};
use crate::hosts::chroxy::Decision;
use crate::hosts::{Verdict, chroxy};
use crate::model::{Kind, Scope};
use crate::store::{Approval, Change, Place, copies, keys};
use crate::text::excerpt;
use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;
use std::collections::{BTreeSet, HashSet};

/// Chroxy keeps a record of its own for each skill. Links to one file share it.
fn in_the_ledger(target: &Target) -> impl Iterator<Item = &Verdict> {
    let mut seen = HashSet::new();
    target.item.found.verdicts.iter().filter(move |verdict| {
        verdict.host == Some(chroxy::ID)
            && verdict.kind() == Kind::Skill
            && seen.insert(&verdict.file)
    })
}

impl Target {
    /// Refusing a project's link to one of the user's own skills refuses only the link.
    fn places_to_reject(&self) -> Vec<String> {
        let item = &self.item;
        let is_also_the_users =
            item.found.verdicts.iter().any(|verdict| verdict.scope() != Scope::Project);
        let linking_project =
            item.found.first_verdict().source.project.as_ref().filter(|project| {
                is_also_the_users
                    && !item.found.file().starts_with(project)
                    && !self.is_named_by_own_path()
            });
        let counts = |place: &&String| {
            linking_project
                .is_none_or(|project| keys::path_in_place_key(place).starts_with(project))
        };
        let own = item.found.keys.places.iter().filter(counts);
        // A worktree's rejection is kept at the main checkout, where every worktree looks.
        let shared = &item.found.keys.in_the_main_checkout;
        let root = item
            .found
            .subject
            .as_ref()
            .and_then(|subject| subject.project.as_ref())
            .filter(|_| !shared.is_empty());
        let is_elsewhere = |key: &&String| {
            root.is_none_or(|root| {
                !path_text(keys::path_in_place_key(key)).starts_with(&path_text(root))
            })
        };
        own.filter(is_elsewhere).chain(shared).cloned().collect()
    }
}

impl Plan<'_> {
    /// Returns each digest, with the main file's bytes where a host keeps a hash of them.
    fn keep_copies(&self, targets: &[Target]) -> Result<Vec<(String, Vec<u8>)>> {
        if targets.is_empty() {
            return Ok(Vec::new());
        }
        let (env, tree) = (self.scan.env, &self.scan.tree);
        let copy = |target: &Target| {
            let item = &target.item;
            if let Some(unreadable) = &item.found.unreadable {
                bail!("{}", unreadable.cause);
            }
            let (subject, digest) = item
                .found
                .subject
                .as_ref()
                .zip(target.digest.as_ref())
                .context("it is still being checked")?;
            copies::save(tree, env, subject, digest)?;
            if item.found.verdicts.iter().all(|verdict| verdict.ledger.is_none()) {
                return Ok((digest.clone(), Vec::new()));
            }
            let main = tree.read(&subject.file, MARKDOWN_BYTES)?;
            let shown = item.entries().first().and_then(|entry| entry.sha256.as_ref());
            ensure!(
                shown == Some(&sha256(&main)),
                "it changed since it was shown; look at it again"
            );
            Ok((digest.clone(), main))
        };
        let copy = |target| {
            copy(target).with_context(|| format!("cannot approve {}", excerpt(target.item.name())))
        };
        let copied: Vec<(String, Vec<u8>)> = targets.par_iter().map(copy).collect::<Result<_>>()?;
        copies::sync(env)?;
        Ok(copied)
    }

    pub(super) fn accept_unread(&mut self, targets: &[Target]) -> Result<()> {
        for (Target { item, .. }, (digest, _)) in targets.iter().zip(self.keep_copies(targets)?) {
            self.set_approved(&item.found.keys.grants[0].unread, &digest, true);
            let approval = Some(Approval { digest, at: self.now });
            self.set_places(&item.found.keys.places, |place| place.approval = approval.clone());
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
            for digest in [digest].into_iter().chain(&item.digest_without_bytecode()) {
                self.set_approved(&item.found.keys.grants[0].read, digest, true);
            }
            let lift_the_rejection = |place: &mut Place| {
                place.rejected_at = None;
                place.rejected_digests.remove(digest);
            };
            let approval = Approval { digest: digest.clone(), at: self.now };
            self.set_places(
                item.found.keys.places.iter().chain(&item.found.places_once_installed()),
                |place| {
                    lift_the_rejection(place);
                    place.approval.take_if(|earlier| earlier.digest != *digest);
                    place.approval.get_or_insert_with(|| approval.clone());
                },
            );
            let elsewhere = item.found.places_in_other_versions(self.decisions);
            self.set_places(
                elsewhere.iter().chain(&item.found.keys.in_the_main_checkout),
                lift_the_rejection,
            );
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

    /// The refusal is recorded even where the skill cannot be switched off, so the gate stays shut.
    pub(super) fn reject(&mut self, targets: &[Target]) {
        let now = self.now;
        for target in targets {
            let result = self.disable(target, None);
            let obstacle = result.as_ref().err().and_then(|error| error.downcast_ref::<Obstacle>());
            let is_dead_link = obstacle.is_some_and(|obstacle| obstacle.is_dead_link);
            self.record_failure("disable", target, result);
            if is_dead_link {
                continue;
            }
            self.set_places(&target.places_to_reject(), |place| {
                place.rejected_at.get_or_insert(now);
                place.rejected_digests.extend(target.digest.clone());
            });
        }
        self.withdraw_grants(targets);
    }

    fn withdraw_grants(&mut self, targets: &[Target]) {
        let rejected = targets.iter().flat_map(in_the_ledger).collect();
        if let Err(error) = self.tell_chroxy(&Decision::Reject(rejected)) {
            self.outcome.failures.push(format!("{error:#}"));
        }
    }

    /// Approval follows content, so it is withdrawn in every checkout that has this content.
    pub(super) fn forget(&mut self, targets: &[Target]) {
        let mut rejections = Vec::new();
        for target @ Target { item, .. } in targets {
            let earlier = item.found.places_in_other_versions(self.decisions);
            let versions = self.versions_of(target, &earlier);
            let grants = item
                .found
                .keys
                .grants
                .iter()
                .flat_map(|grant| grant.read.iter().chain(&grant.unread));
            let keys: Vec<String> =
                grants.chain(&item.found.keys.of_other_versions).cloned().collect();
            versions.iter().for_each(|digest| self.set_approved(&keys, digest, false));
            let relies_on_one = |(key, place): &(&String, &Place)| {
                place.approval.as_ref().is_some_and(|approval| versions.contains(&approval.digest))
                    && place.rejected_at.is_none()
                    && (item.kind() == Kind::Plugin
                        || key.starts_with("installed ")
                        || item
                            .found
                            .labels
                            .contains(&file_names::label(&keys::path_in_place_key(key))))
            };
            self.set_places(item.found.keys.places.iter().chain(&earlier), |place| {
                *place = Place::default()
            });
            let others = self.decisions.places.iter().filter(relies_on_one).map(|(key, _)| key);
            self.set_places(others, |place| place.approval = None);
            rejections.extend(&item.found.keys.in_the_main_checkout);
        }
        self.set_places(rejections, |place| {
            (place.rejected_at, place.rejected_digests) = Default::default()
        });
        self.withdraw_grants(targets);
    }

    /// The digest that it has now, and every one that was approved at its places.
    fn versions_of(
        &self,
        Target { item, digest, .. }: &Target,
        more_places: &[String],
    ) -> BTreeSet<String> {
        let places: HashSet<&String> =
            item.found.keys.where_rejections_lie().chain(more_places).collect();
        let mut versions =
            BTreeSet::from_iter(digest.clone().into_iter().chain(item.digest_without_bytecode()));
        versions.extend(item.decided.approval.iter().map(|approval| approval.digest.clone()));
        let approves = |action: &str| {
            [Action::Approve, Action::AcceptUnread].iter().any(|one| one.words()[0] == action)
        };
        for record in self.decisions.log.iter().filter(|record| approves(&record.action)) {
            let logged = record
                .items
                .iter()
                .filter(|logged| logged.path.as_ref().is_some_and(|path| places.contains(path)));
            versions.extend(logged.filter_map(|logged| logged.digest.clone()));
            // A plugin's skills and its other versions are only among the changes.
            versions.extend(record.changes.iter().filter_map(|change| match change {
                Change::Place { path, after, .. } if places.contains(path) => {
                    Some(after.approval.clone()?.digest)
                }
                _ => None,
            }));
        }
        versions
    }

    fn tell_chroxy(&mut self, decision: &Decision) -> Result<()> {
        if let Some(edits) =
            chroxy::ledger_edits(&self.scan, decision, &format!("{:.3}", self.now))?
        {
            self.edit(chroxy::ID, edits);
        }
        Ok(())
    }

    fn set_approved(&mut self, keys: &[String], digest: &str, granted: bool) {
        for key in keys.iter().filter(|key| self.decisions.approves(key, digest) != granted) {
            let (name, digest) = (key.clone(), digest.to_owned());
            if self.changed_approvals.insert((name.clone(), digest.clone())) {
                self.changes.push(Change::Approval { name, digest, granted });
            }
        }
    }

    fn set_places<'k>(
        &mut self,
        keys: impl IntoIterator<Item = &'k String>,
        edit: impl Fn(&mut Place),
    ) {
        for key in keys {
            // Two items can share a place, which then changes in one step.
            let planned = self.changed_places.get(key).map(|&index| &mut self.changes[index]);
            if let Some(Change::Place { after, .. }) = planned {
                edit(after);
                continue;
            }
            let before = self.decisions.places.get(key).cloned().unwrap_or_default();
            let mut after = before.clone();
            edit(&mut after);
            if after != before {
                self.changed_places.insert(key.clone(), self.changes.len());
                self.changes.push(Change::Place { path: key.clone(), before, after });
            }
        }
    }
}
