//! Compares an item with its approved copy, and finds why it may pass without an approval.

use super::changes::{Changes, Compared, Version};
use super::delta::{Delta, Side};
use super::discovery::Discovery;
use super::following::{self, Advice};
use super::found::Found;
use super::gate::{Counting, Excuse};
use super::inspect::Inspection;
use super::item::Item;
use super::nothing_new::gives_nothing_new;
use crate::content::{Effect, FileDiff, Origin, Report};
use crate::files::{Tree, paths, sha256};
use crate::git::{History, Provenance};
use crate::model::{Kind, Status, Trust};
use std::collections::BTreeSet;
use std::sync::Arc;

impl Discovery {
    /// An item with all that is known of it.
    pub(crate) fn item(
        &self,
        tree: &Tree,
        found: &Arc<Found>,
        inspection: Option<Arc<Inspection>>,
    ) -> Item {
        let mut item = Item::new(found, inspection, &self.decisions);
        let was_rejected =
            item.digest().is_none_or(|it| item.decided.rejected_digests.contains(it));
        let compared =
            item.has_changed().then(|| self.compare_with_the_copy(tree, &item)).flatten();
        if let Some((compared, before)) = &compared {
            let lines = compared.files.iter().flat_map(FileDiff::lines);
            item.lines_to_read = lines.filter(|line| line.sign != ' ').count();
            item.delta = delta_of(tree, &item, compared, before)
                .filter(|_| !was_rejected && item.trust == Trust::Changed)
                .map(Arc::new);
        }
        if was_rejected || !item.needs_review() || item.trust == Trust::Rejected {
            return item;
        }
        item.excuse = if compared
            .is_some_and(|(compared, before)| has_nothing_new(&item, &compared, &before))
        {
            Some(Excuse::NothingNew)
        } else if self.is_an_empty_leftover(&item) {
            Some(Excuse::Empty)
        } else {
            let provenance = || self.provenance()?.as_ref().ok();
            let passes = following::could_ever_pass(found)
                && provenance().is_some_and(|it| self.would_pass(it, tree, &item));
            passes.then_some(Excuse::Followed)
        };
        item
    }

    fn compare_with_the_copy(&self, tree: &Tree, item: &Item) -> Option<(Compared, Report)> {
        let (digest, subject) =
            (&item.decided.approval.as_ref()?.digest, item.found.subject.as_ref()?);
        let approved = Version::Copy { discovery: self, digest, of: item };
        let compared = approved.compare(Version::Files(tree, subject), item.entries()).ok()?;
        let report = approved.report(subject, &compared.old.entries).ok()?;
        Some((compared, report))
    }

    /// A sandbox leaves such files where it has kept an agent from writing.
    fn is_an_empty_leftover(&self, item: &Item) -> bool {
        let (found, file) = (&item.found, item.found.file());
        let is_untracked = || {
            found.subject.as_ref().and_then(|it| it.checkouts.tracks(self.env.project(), file))
                == Some(false)
        };
        // Even an empty file can take the place of another of its kind.
        let displaces = |other: &Arc<Found>| {
            let is_beside_it = paths::parent(other.file()) == paths::parent(file);
            let loses = other.verdicts.iter().any(|it| it.status == Status::Shadowed);
            other.id != found.id
                && other.kind() == found.kind()
                && (loses || is_beside_it && found.kind() == Kind::Instructions)
        };
        item.trust == Trust::New
            && matches!(item.entries(), [only] if only.size == 0 && only.sha256.is_some() && only.link.is_none())
            && matches!(found.kind(), Kind::Settings | Kind::Instructions)
            && item.report.effects.is_empty()
            && is_untracked()
            && !self.found.iter().any(displaces)
    }

    /// `None` unless the user follows this project. Git is opened only once an item would stop.
    fn provenance(&self) -> Option<&Result<Provenance, String>> {
        let open = || {
            let branch = self
                .decisions
                .followed_in(&self.env)
                .filter(|_| !self.options.ignores_following)?;
            Some(following::open(&self.env, branch).map_err(|cause| format!("{cause:#}")))
        };
        self.provenance.get_or_init(open).as_ref()
    }

    fn would_pass(&self, provenance: &Provenance, tree: &Tree, item: &Item) -> bool {
        let passes =
            |delta: &Delta| following::passes(provenance, &self.env, tree, &item.found, delta);
        match (&item.delta, item.trust) {
            (Some(delta), _) => passes(delta),
            // After `enable`, what was rejected needs review in whatever version it is.
            (None, Trust::New)
                if item.digest().is_some() && item.decided.rejected_digests.is_empty() =>
            {
                let (nothing, now) =
                    (Report::default(), Side { entries: item.entries(), report: &item.report });
                let before = Side { entries: &[], report: &nothing };
                Delta::between(tree, &item.found, before, now, item.findings())
                    .as_ref()
                    .is_some_and(passes)
            }
            _ => false,
        }
    }

    /// For a gate that stops at these items.
    pub(crate) fn advice_on_following(&self, due: &[Arc<Item>]) -> Option<Advice> {
        if due.is_empty() || self.options.ignores_following {
            return None;
        }
        if let Some(provenance) = self.provenance() {
            return provenance.as_ref().err().cloned().map(Advice::Broken);
        }
        let may_pass = |item: &Arc<Item>| {
            following::could_ever_pass(&item.found)
                && !item.has_come_back()
                && item.ruling(Counting::Usual).stops()
        };
        let history =
            due.iter().all(may_pass).then(|| History::of_the_project(&self.env).ok())??;
        let branch = history.remote_branch(None).ok()?;
        let (provenance, tree) = (Provenance::open(&self.env, history, &branch).ok()?, self.tree());
        due.iter()
            .all(|item| self.would_pass(&provenance, &tree, item))
            .then_some(Advice::Offer(branch.name))
    }
}

fn delta_of(tree: &Tree, item: &Item, compared: &Compared, before: &Report) -> Option<Delta> {
    // Such a plugin is the same as before, but is now loaded where it was not.
    if compared.files.is_empty() && !item.found.is_a_skill()
        || item.found.ledger_mismatch().is_some()
    {
        return None;
    }
    let findings =
        Changes::between(before, &item.report, &BTreeSet::new(), &compared.files).findings;
    let before = Side { entries: &compared.old.entries, report: before };
    let now = Side { entries: item.entries(), report: &item.report };
    let lines = compared.files.iter().flat_map(FileDiff::lines).filter(|line| line.sign != ' ');
    let mut edit = String::new();
    for line in lines {
        edit.push(line.sign);
        edit.extend(line.pieces.iter().map(|(_, text)| &**text));
        edit.push('\n');
    }
    let is_all_in_lines =
        !edit.is_empty() && compared.files.iter().all(|file| file.notes.is_empty());
    let edit = is_all_in_lines.then(|| sha256(edit.as_bytes()));
    Some(Delta { edit, ..Delta::between(tree, &item.found, before, now, &findings)? })
}

fn has_nothing_new(item: &Item, Compared { old, new, .. }: &Compared, before: &Report) -> bool {
    let (Some(delta), Some(subject), Kind::Settings) =
        (&item.delta, &item.found.subject, item.kind())
    else {
        return false;
    };
    let Some((old, new)) = old.main_text().zip(new.main_text()) else { return false };
    let users_keys = item.found.definition().users_keys;
    let is_known = |effect: &Effect| {
        before.effects.iter().any(|it| it.identity() == effect.identity() && it.part == effect.part)
    };
    let is_the_users_word = |effect: &Effect| {
        let is_added_by_the_agent = match &effect.origin {
            Origin::Permissions(_) => !effect.allows_any_command(),
            Origin::Setting => {
                users_keys.split(' ').any(|key| effect.what.starts_with(&format!("{key} = ")))
            }
            _ => false,
        };
        !users_keys.is_empty() && is_added_by_the_agent
    };
    // A mask is too short to prove that a stranger's value is the same.
    let hides_a_value = new.contains("‹masked ") && users_keys.is_empty();
    !hides_a_value
        && !delta.has_a_grave_finding
        && delta.files.iter().all(|file| {
            file.path == subject.file
                || file.sha256.is_none()
                    && !item.report.effects.iter().any(|it| it.names(&paths::name_of(&file.path)))
        })
        && (!delta.has_a_new_effect
            || item.report.effects.iter().all(|it| is_known(it) || is_the_users_word(it)))
        && gives_nothing_new(subject.format, &old, &new, users_keys)
}
