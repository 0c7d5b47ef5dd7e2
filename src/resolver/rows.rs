//! Gathers the hosts' verdicts into one row for each skill on disk.

use super::{Catalog, Skill, look_alike};
use crate::content::Subject;
use crate::findings::Report;
use crate::hosts::origin::InstallerLocks;
use crate::hosts::shared::{Draft, Scan, Verdict};
use crate::model::{Rule, Scope, Severity, Status, Trust};
use crate::platform::path_text;
use crate::trust::Place;
use crate::{file_names, hosts, paths};
use rayon::prelude::*;
use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::sync::Arc;

pub fn build(
    scan: &Scan,
    mut verdicts: Vec<Draft>,
    locks: &InstallerLocks,
    catalog: &Catalog,
) -> Vec<Arc<Skill>> {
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
    let mut skills: Vec<Arc<Skill>> =
        groups.into_par_iter().map(|group| Arc::new(row(scan, group, locks, catalog))).collect();
    skills.sort_by_cached_key(|skill| {
        let folder = skill.first_verdict().source.folder.clone().into_os_string();
        let is_whole_project = scan.env.project().starts_with(&folder);
        (
            skill.is_outside_agent_folders(),
            skill.scope(),
            is_whole_project,
            folder,
            skill.name.to_lowercase(),
            skill.places.first().cloned(),
        )
    });
    look_alike::report(scan.env, &mut skills);
    skills
}

/// A folder that holds nothing but a link to another row's `SKILL.md` is one more way to it.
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

fn row(scan: &Scan, mut verdicts: Vec<Draft>, locks: &InstallerLocks, catalog: &Catalog) -> Skill {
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
            !catalog.is_in_use(verdict.host),
            verdict.status,
        )
    });
    let mut skill = Skill {
        name: name_of(&verdicts[0]),
        subject: None,
        places: Vec::new(),
        names_on_disk: Vec::new(),

        claims: Vec::new(),
        unreadable: None,
        inspection: None,
        location_report: location_report(scan, &mut verdicts),
        report: Report::default(),
        trust: Trust::New,
        decided: Place::default(),
        verdicts: verdicts.into_iter().map(|draft| draft.verdict).collect(),
    };
    if skill.scope() == Scope::Builtin {
        return skill;
    }
    let file = skill.file().to_owned();
    let routes = || skill.verdicts.iter().filter_map(|verdict| verdict.path.as_deref());
    skill.places = distinct(std::iter::once(&*file).chain(routes()).map(hosts::place_of));
    skill.names_on_disk = distinct(routes().map(file_names::label));

    let doc = scan.doc(&file);
    skill.claims = locks.claims(skill.first_verdict(), &doc.header);
    skill.unreadable.clone_from(&doc.unreadable);
    let named_files = hosts::ALL.iter().flat_map(|host| host.named_files(&doc.header)).collect();
    skill.subject = Some(Subject {
        named_files,
        ..Subject::of_skill(file, skill.first_verdict().source.project.clone())
    });
    drop_repeated_verdicts(&mut skill.verdicts);
    skill
}

fn distinct(items: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = HashSet::new();
    items.filter(|item| seen.insert(item.clone())).collect()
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
        verdict.source.plugin.iter().for_each(|plugin| report.merge(&plugin.report));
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

/// A link between two folders of one host is no duplicate.
fn drop_repeated_verdicts(verdicts: &mut Vec<Verdict>) {
    let loses_to_itself = |verdict: &Verdict| {
        verdict.shadowed_by.as_ref().is_some_and(|winner| winner.file == verdict.file)
    };
    let (repeats, mut kept): (Vec<_>, Vec<_>) =
        std::mem::take(verdicts).into_iter().enumerate().partition(|(_, v)| loses_to_itself(v));
    for (position, repeat) in repeats {
        let is_twin = |other: &Verdict| {
            (other.host, other.scope(), &other.name) == (repeat.host, repeat.scope(), &repeat.name)
                && other.status != Status::Shadowed
        };
        if !kept.iter().any(|(_, other)| is_twin(other)) {
            kept.push((position, repeat));
        }
    }
    kept.sort_by_key(|(position, _)| *position);
    verdicts.extend(kept.into_iter().map(|(_, verdict)| verdict));
}
