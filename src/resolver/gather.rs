//! Gathers the hosts' verdicts into one entry for each item on disk.

use super::{Found, ItemId, look_alike};
use crate::content::Subject;
use crate::findings::Report;
use crate::hosts::origin::InstallerLocks;
use crate::hosts::shared::{Draft, Scan, Verdict};
use crate::model::{Kind, Rule, Scope, Severity, Status};
use crate::platform::path_text;
use crate::trust::keys::{approval_key, place_key};
use crate::{file_names, hosts, paths};
use rayon::prelude::*;
use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::sync::Arc;

/// Whether a host shows a sign of use on this machine.
type IsInUse<'a> = &'a (dyn Fn(Option<&str>) -> bool + Sync);

pub fn by_item(
    scan: &Scan,
    mut verdicts: Vec<Draft>,
    locks: &InstallerLocks,
    is_in_use: IsInUse,
) -> Vec<Arc<Found>> {
    join_bare_links(scan, &mut verdicts);
    let mut index_of: HashMap<OsString, usize> = HashMap::with_capacity(verdicts.len());
    let mut groups: Vec<Vec<Draft>> = Vec::new();
    for verdict in verdicts {
        let index = *index_of.entry(verdict.file.clone().into()).or_insert(groups.len());
        match groups.get_mut(index) {
            Some(group) => group.push(verdict),
            None => groups.push(vec![verdict]),
        }
    }
    let mut all: Vec<Arc<Found>> = groups
        .into_par_iter()
        .map(|group| Arc::new(gather(scan, group, locks, is_in_use)))
        .collect();
    all.sort_by_cached_key(|found| {
        let folder = found.first_verdict().source.folder.clone().into_os_string();
        let is_whole_project = scan.env.project().starts_with(&folder);
        (
            found.is_outside_agent_folders(),
            found.scope(),
            is_whole_project,
            folder,
            found.name.to_lowercase(),
            found.places.first().cloned(),
        )
    });
    look_alike::report(scan.env, &mut all);
    all
}

/// A folder that holds nothing but a link to another skill's `SKILL.md` is that same skill.
fn join_bare_links(scan: &Scan, verdicts: &mut [Draft]) {
    let is_bare_link = |verdict: &Verdict| {
        verdict.is_link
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
            verdict.file = target;
        }
    }
}

fn gather(
    scan: &Scan,
    mut verdicts: Vec<Draft>,
    locks: &InstallerLocks,
    is_in_use: IsInUse,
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
    let location_report = location_report(scan, &mut verdicts);
    let verdicts: Vec<Verdict> = verdicts.into_iter().map(|draft| draft.verdict).collect();
    let (kind, first) = (Kind::Skill, &verdicts[0]);
    let (id, name) = (ItemId(kind, first.file.clone().into()), name_of(first));
    let (mut subject, mut places, mut claims, mut unreadable) = Default::default();
    let paths = || verdicts.iter().filter_map(|verdict| verdict.path.as_deref());
    if first.scope() != Scope::Builtin {
        let doc = scan.doc(&first.file);
        let named_files =
            hosts::ALL.iter().flat_map(|host| host.named_files(&doc.header)).collect();
        let project = first.source.project.clone();
        subject = Some(Subject { named_files, ..Subject::of_skill(first.file.clone(), project) });
        places =
            distinct([&*first.file].into_iter().chain(paths()).map(|path| place_key(kind, path)));
        (claims, unreadable) = (locks.claims(first, &doc.header), doc.unreadable.clone());
    }
    let labels = distinct(paths().map(file_names::label));
    let approval_keys = labels.iter().map(|label| approval_key(kind, label)).collect();
    let verdicts = without_repeats(verdicts);
    Found {
        id,
        name,
        verdicts,
        subject,
        places,
        labels,
        approval_keys,
        claims,
        unreadable,
        location_report,
    }
}

fn distinct(all: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = HashSet::new();
    all.filter(|found| seen.insert(found.clone())).collect()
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
fn location_report(scan: &Scan, verdicts: &mut [Draft]) -> Report {
    let mut report = Report::default();
    for verdict in verdicts {
        report.merge(&std::mem::take(&mut verdict.report));
        if let Some(plugin) = &verdict.source.plugin {
            report.merge(&plugin.report);
        }
        let Some(project) = &verdict.source.project else { continue };
        let target =
            if verdict.is_link { &scan.tree.destination(&verdict.entry) } else { &verdict.file };
        if !target.starts_with(project) {
            report.add(Rule::LinkEscape, Severity::High, &verdict.main_file(), 1, || {
                format!("A link leads out of the project, to {}.", path_text(target))
            });
        }
    }
    report.finish();
    report
}

/// Drops the verdict in which a file loses to itself because one host reaches it by two paths.
fn without_repeats(mut verdicts: Vec<Verdict>) -> Vec<Verdict> {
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
