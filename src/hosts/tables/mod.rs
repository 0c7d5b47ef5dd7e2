//! Finds the items that the hosts' tables of files name: instructions, settings and the like.
//!
//! What a file is, and what its content is, is settled by all the tables together. Only the
//! verdicts depend on the host and the working folder.

mod elsewhere;
mod scripts;
mod sort;
mod table;

pub use elsewhere::on_a_missing_file;

use super::{Definition, FileRule, Host, NamedFiles, Reach, Scan, Verdict, by_id, chroxy, top_of};
use crate::content::{Shape, Subject};
use crate::files::{Env, IGNORES_CASE, file_names, paths};
use crate::model::{Kind, Status};
use crate::syntax::Unreadable;
use rayon::prelude::*;
use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use table::{Row, is_a_top_name, is_in_an_agent_folder};

/// `only` is the host that was asked for; `None` also finds what no host reads from here.
pub fn survey(scan: &Scan, only: Option<&'static Host>, skills: &[Verdict]) -> Vec<Verdict> {
    let hosts = only.map_or(super::ALL.to_vec(), |host| vec![host]);
    let asks_chroxy = hosts.iter().any(|host| host.id == chroxy::ID);
    let started = asks_chroxy.then(|| chroxy::agent_that_it_starts(scan)).flatten();
    let mut readers = hosts.clone();
    readers.extend(started.filter(|_| only.is_some()).and_then(by_id));
    let is_asked = |id: &str| only.is_none() || readers.iter().any(|host| host.id == id);
    let mut rows = readers.iter().flat_map(|host| host.files);
    let must_search = only.is_none() || rows.any(|row| row.reach == Reach::UpwardsOrTouched);
    let owners = Vec::from_iter(owners(scan, must_search));
    let judge = |(owner, is_left_out): &(PathBuf, bool)| {
        let mut verdicts = in_folder(scan, owner, &is_asked);
        verdicts.iter_mut().for_each(|verdict| verdict.is_left_out = *is_left_out);
        verdicts
    };
    let mut found: Vec<Verdict> = owners.par_iter().flat_map(judge).collect();
    let mut verdicts =
        if only.is_none() { elsewhere::of_other_agents(scan, skills) } else { Vec::new() };
    for host in readers {
        let mut own: Vec<Verdict> =
            found.extract_if(.., |verdict| verdict.host == Some(host.id)).collect();
        (host.judge_files)(scan, &mut own);
        add_named_instructions(scan, &mut own);
        if started == Some(host.id) {
            verdicts.extend(own.iter().filter_map(as_started_by_chroxy));
        }
        if hosts.iter().any(|asked| asked.id == host.id) {
            verdicts.append(&mut own);
        }
    }
    verdicts.par_extend(skills.par_iter().flat_map_iter(|runner| scripts::run_by(scan, runner)));
    verdicts.extend(elsewhere::named_by_arguments(scan, only, &verdicts));
    let is_in_project = |verdict: &Verdict| verdict.file.starts_with(scan.env.project());
    verdicts.retain(|verdict| {
        verdict.status != Status::Unloaded || only.is_none() && is_in_project(verdict)
    });
    // A host can reach one file by two rules, and the first of them stands.
    let mut seen = HashSet::new();
    verdicts.sort_by_key(|verdict| verdict.status);
    verdicts.retain(|verdict| seen.insert((verdict.host, verdict.kind(), verdict.path.clone())));
    verdicts
}

/// The folders that may hold something for an agent, each with whether the gate leaves it out.
fn owners(scan: &Scan, must_search: bool) -> BTreeSet<(PathBuf, bool)> {
    let env = scan.env;
    let above = env.cwd.ancestors().filter(|folder| !env.holds_home(folder));
    let mut owners: BTreeSet<_> = above.map(|folder| (folder.to_owned(), false)).collect();
    if must_search {
        let repo = scan.project();
        let markdown = repo.markdown.iter().map(|(path, _)| path);
        for path in markdown.chain(&repo.dot_folders).chain(&repo.config) {
            let owner = paths::parent(path);
            if path.file_name().is_some_and(is_a_top_name)
                && owner != env.home
                && !is_in_an_agent_folder(&paths::name_of(owner))
            {
                owners.insert((owner.to_owned(), repo.leaves_out(owner)));
            }
        }
    }
    owners
}

/// One file that a table matches.
struct Matched {
    path: PathBuf,
    definition: Arc<Definition>,
    rows: Vec<Row>,
}

impl Matched {
    fn is_renamed(&self) -> bool {
        file_names::strip_suffix(&paths::name_of(&self.definition.subject.file)).1
            && !self.definition.is_handed_over
    }
}

fn in_folder(scan: &Scan, owner: &Path, is_asked: &dyn Fn(&str) -> bool) -> Vec<Verdict> {
    let listing = scan.listing(owner);
    let names = listing.iter().flatten().map(|(name, _)| name).filter(|name| is_a_top_name(name));
    let names = names.filter_map(|name| name.to_str());
    let mut tops: Vec<_> = names.map(|top| (top, sort::sort(scan, owner, top))).collect();
    let paths: Vec<_> = tops.iter_mut().flat_map(|(_, sorted)| sorted.matched.drain(..)).collect();
    let describe = |(path, rows): (PathBuf, Vec<Row>)| {
        let defining = table::defining(&rows)?;
        let definition = scan.define(defining, owner, &path);
        let is_an_item = definition.has_effects || !defining.needs_an_effect;
        is_an_item.then_some(Matched { path, definition, rows })
    };
    let matched: Vec<Matched> = paths.into_par_iter().filter_map(describe).collect();
    let mut verdicts = Vec::new();
    for Matched { path, definition, rows } in &matched {
        let name = paths::relative(owner, path);
        let is_listed = |host| table::is_listed(scan, host, rows.iter().map(|(host, _)| *host));
        for &(reader, row) in rows.iter().filter(|(host, _)| is_asked(host.id) && is_listed(host)) {
            let pattern = row.pattern_for(file_names::strip_suffix(&name).0).unwrap_or_default();
            let fixed_part = pattern.split(['*', '[']).next().unwrap_or_default();
            let group = fixed_part.rsplit_once('/').map(|(folder, _)| owner.join(folder));
            let group = group.as_deref().unwrap_or(top_of(scan.env, owner));
            let mut verdict = scan.verdict_on(Some(reader.id), definition, path, group);
            judge_by_place(scan.env, &mut verdict, owner, row);
            if !name.starts_with(fixed_part) && !IGNORES_CASE && !reader.is_from_a_table() {
                verdict.refuse("its name loads only where file names ignore case");
            }
            verdicts.push(verdict);
        }
    }
    for (top, sorted) in tops {
        let Some(definition) = the_rest(scan, owner, top, sorted, &matched) else { continue };
        let (definition, folder) = (Arc::new(definition), owner.join(top));
        for reader in
            table::readers_of_the_rest(scan, top).into_iter().filter(|host| is_asked(host.id))
        {
            let mut verdict = scan.verdict_on(Some(reader.id), &definition, &folder, &folder);
            judge_by_place(scan.env, &mut verdict, owner, &table::THE_REST);
            verdicts.push(verdict);
        }
    }
    verdicts
}

fn judge_by_place(env: &Env, verdict: &mut Verdict, owner: &Path, row: &FileRule) {
    if row.reach.covers(env, owner) {
        verdict.demote(row.status.0, row.status.1);
    } else if row.reach == Reach::UpwardsOrTouched && owner.starts_with(env.project()) {
        let reason = format!("It loads once the agent touches a file in {}.", env.short(owner));
        verdict.demote(Status::Manual, reason);
    } else {
        let reason = format!("It is read when the agent is started in {}.", env.short(owner));
        verdict.demote(Status::Unloaded, reason);
    }
}

/// What an agent's own folder holds beyond its skills and the other items.
fn the_rest(
    scan: &Scan,
    owner: &Path,
    top: &str,
    mut sorted: sort::Sorted,
    matched: &[Matched],
) -> Option<Definition> {
    let folder = owner.join(top);
    // An item takes a file off this list only if that item is reviewed whenever the folder is.
    let running = || matched.iter().filter(|it| !it.is_renamed() && it.definition.runs_something);
    // What the user set aside keeps its files, unless another item may run them unseen.
    let may_hide_code = |off: &Matched| {
        running().any(|it| scan.is_tracked(&off.path) || !it.definition.not_followed.is_empty())
    };
    for item in matched.iter().filter(|item| !item.definition.is_users_own) {
        let reads_it = |host: &&Host| item.rows.iter().any(|(reader, _)| reader.id == host.id);
        let goes_with_it =
            item.path.starts_with(&folder) || table::owners_of(top).iter().all(reads_it);
        if goes_with_it && !(item.is_renamed() && may_hide_code(item)) {
            let subject = &item.definition.subject;
            let named: HashSet<PathBuf> =
                subject.named_files.iter().map(|name| subject.locate(name)).collect();
            sorted.rest.retain(|path| {
                let is_inside = subject.shape == Shape::Folder && path.starts_with(&subject.folder);
                !is_inside && !named.contains(path)
            });
        }
    }
    if sorted.rest.is_empty() && sorted.links.is_empty() && sorted.fault.is_none() {
        return None;
    }
    let subject = Subject::new(Kind::Files, folder, Some(scan.project_of(owner)), &scan.checkouts);
    let (shape, unread_files) = (Shape::NamedFiles, sorted.links);
    let mut definition =
        Definition::new(Subject { shape, unread_files, folder: owner.to_owned(), ..subject });
    definition.unreadable = sorted.fault.map(Unreadable::because);
    let mut named = NamedFiles::new(scan, &mut definition);
    // An untracked `.env` here is no item only because it has nothing for an agent in it.
    let (private, plain): (Vec<_>, Vec<_>) = sorted.rest.iter().partition(|path| {
        scan.checkouts.is_private(None, path) || scan.tree.destination(path) != **path
    });
    for path in private.into_iter().filter(|path| !path.ends_with(".env")) {
        named.add(path);
    }
    named.finish();
    let Subject { named_files, unread_files, .. } = &mut definition.subject;
    named_files.extend(plain.into_iter().map(|path| paths::relative(owner, path)));
    let has_files = !named_files.is_empty() || !unread_files.is_empty();
    (has_files || definition.unreadable.is_some()).then_some(definition)
}

fn add_named_instructions(scan: &Scan, verdicts: &mut Vec<Verdict>) {
    let mut named = Vec::new();
    for settings in verdicts.iter().filter(|verdict| verdict.off.is_none()) {
        for path in &settings.definition.instructions {
            let reason = format!("{} names it as instructions. {}", settings.name, settings.reason);
            let verdict = scan.named_instructions(settings.host, path, settings.status, &reason);
            let is_left_out = settings.is_left_out;
            named.extend(verdict.map(|verdict| Verdict { is_left_out, ..verdict }));
        }
    }
    verdicts.append(&mut named);
}

/// Chroxy starts an agent with that agent's own questions skipped.
fn as_started_by_chroxy(verdict: &Verdict) -> Option<Verdict> {
    if !verdict.status.loads() && !matches!(verdict.status, Status::Untrusted | Status::Disabled) {
        return None;
    }
    let (provider, mut copy) = (verdict.host_name(), verdict.clone());
    copy.host = Some(chroxy::ID);
    if verdict.off.is_none() {
        copy.reason = format!(
            "Its provider, {provider}, reads it, and is started without its own questions."
        );
        copy.status =
            if verdict.status == Status::Manual { Status::Manual } else { Status::Active };
    }
    Some(copy)
}
