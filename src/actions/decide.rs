//! Approving and rejecting: our own record, and the hosts' where they keep one.

use super::{Obstacle, Plan, Target};
use crate::files::limits::MARKDOWN_BYTES;
use crate::files::{file_names, sha256};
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
    target.item.verdicts.iter().filter(move |verdict| {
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
            item.verdicts.iter().any(|verdict| verdict.scope() != Scope::Project);
        let linking_project = item.first_verdict().source.project.as_ref().filter(|project| {
            is_also_the_users && !item.file().starts_with(project) && !self.is_named_by_own_path()
        });
        let counts = |place: &&String| {
            linking_project
                .is_none_or(|project| keys::path_in_place_key(place).starts_with(project))
        };
        item.places.iter().filter(counts).cloned().collect()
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
            if let Some(unreadable) = &item.unreadable {
                bail!("{}", unreadable.cause);
            }
            let (subject, digest) = item
                .subject
                .as_ref()
                .zip(target.digest.as_ref())
                .context("it is still being checked")?;
            copies::save(tree, env, subject, digest)?;
            if item.verdicts.iter().all(|verdict| verdict.ledger.is_none()) {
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
            copy(target).with_context(|| format!("cannot approve {}", excerpt(&target.item.name)))
        };
        let copied: Vec<(String, Vec<u8>)> = targets.par_iter().map(copy).collect::<Result<_>>()?;
        copies::sync(env)?;
        Ok(copied)
    }

    pub(super) fn accept_unread(&mut self, targets: &[Target]) -> Result<()> {
        let mut granted = HashSet::new();
        for (target, (digest, _)) in targets.iter().zip(self.keep_copies(targets)?) {
            for name in &target.item.unread_keys {
                if !self.decisions.approves(name, &digest) && granted.insert((name, digest.clone()))
                {
                    self.changes.push(Change::Approval {
                        name: name.clone(),
                        digest: digest.clone(),
                        granted: true,
                    });
                }
            }
            let approval = Some(Approval { digest, at: self.now });
            self.set_places(&target.item.places, |place| Place {
                approval: approval.clone(),
                ..place.clone()
            });
        }
        Ok(())
    }

    pub(super) fn approve(&mut self, targets: &[Target]) -> Result<()> {
        let copied = self.keep_copies(targets)?;
        let approved = targets.iter().zip(&copied).flat_map(|(target, (_, main))| {
            in_the_ledger(target).map(|verdict| (verdict, &main[..]))
        });
        self.tell_chroxy(&Decision::Approve(approved.collect()))?;
        let mut granted = HashSet::new();
        for (target, (digest, _)) in targets.iter().zip(&copied) {
            let digests = [Some(digest.clone()), target.item.digest_without_bytecode()];
            let grants = target
                .item
                .approval_keys
                .iter()
                .flat_map(|name| digests.iter().flatten().map(move |digest| (name, digest)));
            self.set_places(&target.item.places_in_other_versions(self.decisions), |place| Place {
                rejected_at: None,
                ..place.clone()
            });
            for (name, digest) in grants {
                if !self.decisions.approves(name, digest) && granted.insert((name, digest.clone()))
                {
                    self.changes.push(Change::Approval {
                        name: name.clone(),
                        digest: digest.clone(),
                        granted: true,
                    });
                }
            }
            let approval = Approval { digest: digest.clone(), at: self.now };
            self.set_places(&target.item.places_once_installed(), |place| Place {
                approval: Some(
                    place
                        .approval
                        .clone()
                        .filter(|earlier| earlier.digest == *digest)
                        .unwrap_or_else(|| approval.clone()),
                ),
                rejected_at: None,
            });
            self.set_places(&target.item.places, |place| {
                let earlier = place.approval.clone().filter(|earlier| earlier.digest == *digest);
                Place {
                    approval: Some(earlier.unwrap_or_else(|| approval.clone())),
                    rejected_at: None,
                }
            });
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
            self.set_places(&target.places_to_reject(), |place| Place {
                rejected_at: place.rejected_at.or(Some(now)),
                ..place.clone()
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
        let mut places = BTreeSet::new();
        for Target { item, digest, .. } in targets {
            places.extend(
                item.places.iter().cloned().chain(item.places_in_other_versions(self.decisions)),
            );
            let without_bytecode = item.digest_without_bytecode();
            let last_approved = item.decided.approval.as_ref().map(|approval| &approval.digest);
            for digest in
                BTreeSet::from_iter(digest.iter().chain(last_approved).chain(&without_bytecode))
            {
                for name in item
                    .approval_keys
                    .iter()
                    .chain(&item.unread_keys)
                    .filter(|key| self.decisions.approves(key, digest))
                {
                    let (name, digest) = (name.clone(), digest.clone());
                    self.changes.push(Change::Approval { name, digest, granted: false });
                }
                let relies_on_it = |(key, place): &(&String, &Place)| {
                    place.approval.as_ref().is_some_and(|approval| approval.digest == *digest)
                        && place.rejected_at.is_none()
                        && (item.kind() == crate::model::Kind::Plugin
                            || key.starts_with("installed ")
                            || item
                                .labels
                                .contains(&file_names::label(&keys::path_in_place_key(key))))
                };
                places.extend(
                    self.decisions.places.iter().filter(relies_on_it).map(|(key, _)| key.clone()),
                );
            }
        }
        self.set_places(&Vec::from_iter(places), |_| Place::default());
        self.withdraw_grants(targets);
    }

    fn tell_chroxy(&mut self, decision: &Decision) -> Result<()> {
        if let Some(edits) =
            chroxy::ledger_edits(&self.scan, decision, &format!("{:.3}", self.now))?
        {
            self.edit(chroxy::ID, edits);
        }
        Ok(())
    }

    fn set_places(&mut self, paths: &[String], decide: impl Fn(&Place) -> Place) {
        for path in paths {
            let before = self.decisions.places.get(path).cloned().unwrap_or_default();
            let after = decide(&before);
            if after != before && self.changed_places.insert(path.clone()) {
                self.changes.push(Change::Place { path: path.clone(), before, after });
            }
        }
    }
}
