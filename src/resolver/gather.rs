//! Gathers the hosts' verdicts into one entry for each item on disk.

use super::{Found, ItemId, look_alike, plugins};
use crate::content::Subject;
use crate::content::findings::Report;
use crate::files::{file_names, path_text, paths};
use crate::hosts::origin::InstallerLocks;
use crate::hosts::{Definition, Scan, Verdict};
use crate::model::{Finding, Kind, Rule, Scope, Severity, Status};
use crate::store::keys::{approval_key, place_key};
use crate::text::mask;
use foldhash::{HashMap, HashMapExt, HashSet};
use rayon::prelude::*;
use std::cmp::Reverse;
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
        let index =
            *index_of.entry(ItemId(verdict.kind(), verdict.identity())).or_insert(groups.len());
        match groups.get_mut(index) {
            Some(group) => group.push(verdict),
            None => groups.push(vec![verdict]),
        }
    }
    let is_only_a_part =
        |group: &mut Vec<Verdict>| group.iter().all(|verdict| verdict.is_only_a_part);
    let unlisted: Vec<_> = groups.extract_if(.., is_only_a_part).collect();
    for group in &mut groups {
        group.retain(|verdict| !verdict.is_only_a_part);
    }
    let repository = path_text(crate::git::main_checkout(&scan.tree, scan.env.project()));
    let mut all: Vec<Arc<Found>> = groups
        .into_par_iter()
        .map(|group| Arc::new(gather(scan, group, locks, is_in_use, &repository)))
        .collect();
    all.sort_by_cached_key(|found| {
        let folder = found.first_verdict().source.folder.clone().into_os_string();
        (
            found.is_outside_agent_folders(),
            found.scope(),
            folder,
            found.id.0,
            found.name.to_lowercase(),
            found.places.first().cloned(),
        )
    });
    look_alike::report(scan.env, &mut all);
    let unlisted = unlisted
        .into_par_iter()
        .map(|group| Arc::new(gather(scan, group, locks, is_in_use, &repository)));
    plugins::attach_skills(&mut all, unlisted.collect());
    all
}

/// A folder that holds nothing but a link to another skill's `SKILL.md` is that same skill.
fn join_bare_links(scan: &Scan, verdicts: &mut [Verdict]) {
    let is_bare_link = |verdict: &Verdict| {
        verdict.is_link
            && verdict.kind() == Kind::Skill
            && scan
                .tree
                .list(paths::parent(&verdict.entry), |_| true)
                .is_ok_and(|entries| entries.len() == 1)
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
    repository: &str,
) -> Found {
    let is_direct = |verdict: &Verdict| {
        verdict.path.as_ref().is_some_and(|path| path.as_os_str() == verdict.file.as_os_str())
    };
    verdicts.sort_by_key(|verdict| {
        let closeness = Reverse(verdict.source.folder.as_os_str().len());
        (
            verdict.scope(),
            verdict.outside_agent_folders,
            !is_direct(verdict),
            closeness,
            !is_in_use(verdict.host),
            verdict.status,
        )
    });
    let location_report = location_report(scan, &verdicts);
    let definition = verdicts[0].definition.clone();
    let exemption = if verdicts.iter().all(|verdict| verdict.is_left_out) {
        Some("It lies in a folder that git ignores, so it did not come with the clone.")
    } else {
        definition.is_users_own.then_some("It is your own file, and did not come with the clone.")
    };
    let is_built_in = verdicts[0].scope() == Scope::Builtin;
    let mut found = Found {
        id: ItemId(verdicts[0].kind(), verdicts[0].identity()),
        name: name_of(&verdicts[0]),
        subject: (!is_built_in).then(|| Subject {
            has_a_private_main_file: verdicts.iter().all(|verdict| verdict.is_private),
            ..definition.subject.clone()
        }),
        unreadable: definition.unreadable.clone(),
        not_followed: definition.not_followed.clone(),
        verdicts,
        location_report,
        exemption,
        places: Vec::new(),
        labels: Vec::new(),
        approval_keys: Vec::new(),
        unread_keys: Vec::new(),
        claims: Vec::new(),
        skills: Vec::new(),
    };
    match found.id.0 {
        _ if is_built_in => return found,
        Kind::Plugin => plugins::describe(scan, &mut found, &definition, repository),
        Kind::Skill => describe_skill(scan, &mut found, locks),
        _ => describe_other(scan, &mut found, &definition, repository),
    }
    found.unread_keys = found
        .approval_keys
        .iter()
        .map(|key| crate::store::keys::unread_key(repository, key))
        .collect();
    if found.id.0 == Kind::Plugin {
        return found;
    }
    let other_paths = paths_of(&found.verdicts).into_iter().filter(|path| *path != found.file());
    let paths = [found.file()].into_iter().chain(other_paths);
    found.places = distinct(paths.map(|path| place_key(found.id.0, path)).collect());
    found.places.extend(plugins::installed_places(&found));
    found.verdicts = without_repeats(found.verdicts);
    found
}

fn describe_skill(scan: &Scan, found: &mut Found, locks: &InstallerLocks) {
    let first = &found.verdicts[0];
    let doc = scan.doc(&first.file);
    if !first.is_private {
        found.claims = locks.claims(first, &doc.header);
    }
    let paths = paths_of(&found.verdicts).into_iter();
    found.labels = distinct(paths.map(file_names::label).collect());
    found.approval_keys =
        found.labels.iter().map(|label| approval_key(Kind::Skill, label)).collect();
}

/// `npm test` means something else in the next repository, so an effect is approved for this one.
fn describe_other(scan: &Scan, found: &mut Found, other: &Definition, repository: &str) {
    let (kind, subject) = (other.subject.kind, &other.subject);
    found.name = file_names::strip_suffix(&scan.env.short(&subject.file)).0.to_owned();
    found.labels = vec![file_names::label(&subject.file)];
    let name = if other.has_effects || kind == Kind::Files {
        let path = paths::relative(scan.env.project(), &subject.file);
        format!("{repository}//{}", file_names::strip_suffix(&path).0)
    } else {
        subject.main_name()
    };
    found.approval_keys = vec![approval_key(kind, &name)];
}

/// Most hosts reach an item by the same path.
fn paths_of(verdicts: &[Verdict]) -> Vec<&std::path::Path> {
    let mut paths: Vec<_> = verdicts.iter().filter_map(|verdict| verdict.path.as_deref()).collect();
    paths.dedup_by_key(|path| path.as_os_str());
    paths
}

fn distinct(mut all: Vec<String>) -> Vec<String> {
    if all.len() > 1 {
        let mut seen = HashSet::default();
        all.retain(|text| seen.insert(text.clone()));
    }
    all.shrink_to_fit();
    all
}

/// A host's name for it, unless that is only a file name that every skill has.
fn name_of(lead: &Verdict) -> String {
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
