//! Gathers the hosts' verdicts into one entry for each item on disk.

use super::found::Keys;
use super::gate::Owner;
use super::keys::distinct;
use super::{Found, ItemId, look_alike, plugins};
use crate::content::{Report, Subject};
use crate::files::{file_names, path_text, paths};
use crate::hosts::origin::InstallerLocks;
use crate::hosts::{Scan, Verdict};
use crate::model::{Finding, Kind, Rule, Scope, Severity, Status};
use crate::text::mask;
use foldhash::{HashMap, HashMapExt, HashSet};
use rayon::prelude::*;
use std::cmp::Reverse;
use std::path::Path;
use std::sync::Arc;

/// Whether a host shows a sign of use on this machine.
type IsInUse<'a> = &'a (dyn Fn(Option<&str>) -> bool + Sync);

pub fn by_item(
    scan: &Scan,
    mut verdicts: Vec<Verdict>,
    locks: &InstallerLocks,
    is_in_use: IsInUse,
) -> Vec<Arc<Found>> {
    join_bare_links(scan, &mut verdicts);
    let mut index_of: HashMap<ItemId, usize> = HashMap::with_capacity(verdicts.len());
    let mut groups: Vec<Vec<Verdict>> = Vec::new();
    for verdict in verdicts {
        let index = *index_of.entry(ItemId::of(&verdict)).or_insert(groups.len());
        match groups.get_mut(index) {
            Some(group) => group.push(verdict),
            None => groups.push(vec![verdict]),
        }
    }
    let is_unlisted = |group: &mut Vec<Verdict>| group.iter().all(|verdict| verdict.is_only_a_part);
    let unlisted = groups.extract_if(.., is_unlisted).collect();
    for group in &mut groups {
        group.retain(|verdict| !verdict.is_only_a_part);
    }
    let gather_each = |groups: Vec<Vec<Verdict>>| -> Vec<Arc<Found>> {
        groups.into_par_iter().map(|group| gather(scan, group, locks, is_in_use).into()).collect()
    };
    let mut all = gather_each(groups);
    all.sort_by_cached_key(|found| {
        let folder = found.first_verdict().source.folder.clone().into_os_string();
        let name = (found.name.to_lowercase(), found.keys.places.first().cloned());
        (found.is_outside_agent_folders(), found.scope(), folder, found.kind(), name)
    });
    look_alike::report(scan.env, &mut all);
    note_what_local_files_take_in(scan, &mut all);
    plugins::attach_skills(&mut all, gather_each(unlisted));
    all
}

/// A folder that holds nothing but a link to another skill's `SKILL.md` is that same skill.
fn join_bare_links(scan: &Scan, verdicts: &mut [Verdict]) {
    let is_bare_link = |verdict: &Verdict| {
        let siblings = || scan.tree.list(paths::parent(&verdict.entry), |_| true);
        verdict.is_link
            && verdict.kind() == Kind::Skill
            && siblings().is_ok_and(|all| all.len() == 1)
    };
    if !verdicts.iter().any(|verdict| verdict.is_link) {
        return;
    }
    let loaded =
        verdicts.iter().filter(|verdict| !verdict.is_link && !verdict.outside_agent_folders);
    let files: HashSet<_> = loaded.map(|verdict| verdict.file.clone()).collect();
    for verdict in verdicts.iter_mut().filter(|verdict| is_bare_link(verdict)) {
        let target = scan.tree.destination(&verdict.entry);
        if files.contains(&target) && file_names::owns_folder(&target) {
            verdict.definition = scan.define_skill(&target, &verdict.source);
            verdict.file = target;
        }
    }
}

fn gather(
    scan: &Scan,
    mut verdicts: Vec<Verdict>,
    locks: &InstallerLocks,
    is_in_use: IsInUse,
) -> Found {
    let is_direct = |verdict: &Verdict| {
        verdict.path.as_ref().is_some_and(|path| path.as_os_str() == verdict.file.as_os_str())
    };
    verdicts.sort_by_key(|verdict| {
        let closeness = Reverse(verdict.source.folder.as_os_str().len());
        let place = (verdict.scope(), verdict.outside_agent_folders, !is_direct(verdict));
        (place, closeness, !is_in_use(verdict.host), verdict.status)
    });
    let location_report = location_report(scan, &verdicts);
    let lead = &verdicts[0];
    let subject = (lead.scope() != Scope::Builtin).then(|| Subject {
        has_a_private_main_file: verdicts.iter().all(|verdict| verdict.is_private),
        ..lead.definition.subject.clone()
    });
    let has_a_header = lead.kind() == Kind::Skill && subject.is_some() && !lead.is_private;
    let claims = has_a_header.then(|| locks.claims(lead, &scan.doc(&lead.file).header));
    let mut found = Found {
        id: ItemId::of(lead),
        name: name_of(scan, lead),
        subject,
        unreadable: lead.definition.unreadable.clone(),
        claims: claims.unwrap_or_default(),
        owner: owner_of(&verdicts),
        verdicts,
        location_report,
        keys: Keys::default(),
        labels: Vec::new(),
        takes_in_unreviewed: false,
        skills: Vec::new(),
        refusals: Default::default(),
    };
    found.labels = labels_of(&found);
    found.keys =
        found.subject.as_ref().map(|subject| Keys::of(scan, &found, subject)).unwrap_or_default();
    found.verdicts = without_repeats(found.verdicts);
    found
}

fn owner_of(verdicts: &[Verdict]) -> Owner {
    let is_foreign = |verdict: &Verdict| {
        verdict.scope() == Scope::Project
            || verdict.author.is_some()
            || verdict.is_enabled_by_project
    };
    if verdicts.iter().all(|verdict| verdict.is_left_out) {
        Owner::IgnoredDependency
    } else if verdicts[0].definition.is_users_own {
        Owner::UsersLocalFile
    } else if verdicts.iter().any(is_foreign) {
        Owner::Stranger
    } else {
        Owner::User
    }
}

/// A repo could otherwise speak through the user's own file, by way of an import or a link.
fn note_what_local_files_take_in(scan: &Scan, all: &mut [Arc<Found>]) {
    let is_under_review = |found: &&Arc<Found>| {
        found.owner == Owner::Stranger
            && !found.is_outside_agent_folders()
            && !found.is_switched_off()
    };
    for index in 0..all.len() {
        let (Owner::UsersLocalFile, Some(local)) = (all[index].owner, &all[index].subject) else {
            continue;
        };
        let is_reviewed = |file: &Path| {
            let mut subjects = all.iter().filter(is_under_review).flat_map(|found| &found.subject);
            subjects.any(|subject| subject.file == file || subject.holds(file))
        };
        let named = local.named_files.iter().map(|name| local.locate(name));
        let mut files = named.chain([local.file.clone()]).map(|file| scan.tree.real_or_same(&file));
        if files.any(|file| scan.is_tracked(&file) && !is_reviewed(&file)) {
            Arc::make_mut(&mut all[index]).takes_in_unreviewed = true;
        }
    }
}

fn labels_of(found: &Found) -> Vec<String> {
    match found.kind() {
        Kind::Skill => distinct(found.paths().into_iter().map(file_names::label)),
        Kind::Plugin => [&found.name].into_iter().chain(found.plugin_ids()).cloned().collect(),
        _ => vec![file_names::label(found.file())],
    }
}

/// A file goes by its path. A skill has a host's name for it, unless every skill has that name.
fn name_of(scan: &Scan, lead: &Verdict) -> String {
    if !matches!(lead.kind(), Kind::Skill | Kind::Plugin) {
        return file_names::strip_suffix(&scan.env.short(&lead.file)).0.to_owned();
    }
    let is_unnamed = lead.name.trim().is_empty() || file_names::is_skill_file(&lead.name);
    let name = if is_unnamed { file_names::label(&lead.file) } else { lead.name.clone() };
    match &lead.author {
        Some(author) => format!("{author}/{name}"),
        None => name,
    }
}

/// The findings that come from where the skill lies.
fn location_report(scan: &Scan, verdicts: &[Verdict]) -> Report {
    let mut report = Report::default();
    for verdict in verdicts {
        for found in &verdict.findings {
            report.findings.push(Finding { message: mask(&found.message).into(), ..found.clone() });
        }
        let (Some(project), Kind::Skill) = (&verdict.source.project, verdict.kind()) else {
            continue;
        };
        let target =
            if verdict.is_link { &scan.tree.destination(&verdict.entry) } else { &verdict.file };
        let place = match target.starts_with(project) {
            false => "out of the project, to",
            true if verdict.is_private => "to what may hold a secret:",
            true => continue,
        };
        report.add(Rule::LinkEscape, Severity::High, &verdict.main_file(), 1, || {
            format!("A link leads {place} {}.", path_text(target))
        });
    }
    report.finish();
    report
}

/// Drops the verdict in which a file loses to itself because one host reaches it by two paths.
fn without_repeats(mut verdicts: Vec<Verdict>) -> Vec<Verdict> {
    if verdicts.iter().all(|verdict| verdict.shadowed_by.is_none()) {
        return verdicts;
    }
    let key = |verdict: &Verdict| (verdict.host, verdict.scope(), verdict.name.clone());
    let standing = verdicts.iter().filter(|verdict| verdict.status != Status::Shadowed);
    let standing: Vec<_> = standing.map(key).collect();
    verdicts.retain(|verdict| {
        let winner = verdict.shadowed_by.as_ref();
        let loses_to_itself = winner.is_some_and(|winner| winner.file == verdict.file);
        !(loses_to_itself && standing.contains(&key(verdict)))
    });
    verdicts
}
