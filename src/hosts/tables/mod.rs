//! Finds the items that are no skills, by the hosts' tables of files.
//!
//! What a file is, and what its content is, is settled by all the tables together. Only the
//! verdicts depend on the host and the working folder.

mod scripts;
mod table;
mod walk;

use super::shared::{Draft, NamedFiles, Other, Reach, Reads, Scan, Source};
use super::{Host, by_id};
use crate::content::effects::Format;
use crate::content::{Shape, Subject};
use crate::files::platform::IGNORES_CASE;
use crate::files::{file_names, paths};
use crate::model::{Kind, Status};
use crate::syntax::Unreadable;
use rayon::prelude::*;
use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use table::{ROWS, Reader, is_a_top_name, is_an_agent_folder};

/// `only` is the host that was asked for; `None` also finds what no host reads from here.
pub fn survey(scan: &Scan, only: Option<&'static dyn Host>, skills: &[Draft]) -> Vec<Draft> {
    let hosts = only.map_or(super::ALL.to_vec(), |host| vec![host]);
    let started: Vec<_> = hosts
        .iter()
        .filter_map(|host| Some((host.id(), by_id(host.starts_host(scan)?)?)))
        .collect();
    let mut readers = hosts.clone();
    for (_, started) in &started {
        if !readers.iter().any(|reader| reader.id() == started.id()) {
            readers.push(*started);
        }
    }
    let is_asked =
        |id: Option<&str>| only.is_none() || readers.iter().any(|host| Some(host.id()) == id);
    let mut rows = ROWS.iter().filter(|(reader, _)| is_asked(reader.map(Host::id)));
    let must_search = only.is_none() || rows.any(|(_, row)| row.reach.loads_when_touched());
    let owners = Vec::from_iter(owners(scan, must_search));
    let mut found: Vec<Draft> = owners
        .par_iter()
        .flat_map(|(owner, is_left_out)| {
            let mut drafts = in_folder(scan, owner, &is_asked);
            for draft in &mut drafts {
                draft.is_left_out = *is_left_out;
            }
            drafts
        })
        .collect();
    let mut drafts: Vec<Draft> = found.extract_if(.., |draft| draft.host.is_none()).collect();
    for host in readers {
        let mut own: Vec<Draft> =
            found.extract_if(.., |draft| draft.host == Some(host.id())).collect();
        host.judge_others(scan, &mut own);
        add_named_instructions(scan, &mut own);
        for (starter, _) in started.iter().filter(|(_, started)| started.id() == host.id()) {
            drafts.extend(own.iter().filter_map(|draft| as_started_by(starter, draft)));
        }
        if hosts.iter().any(|asked| asked.id() == host.id()) {
            drafts.append(&mut own);
        }
    }
    drafts.par_extend(skills.par_iter().flat_map_iter(|runner| scripts::run_by(scan, runner)));
    let is_in_project = |draft: &Draft| draft.file.starts_with(scan.env.project());
    drafts
        .retain(|draft| draft.status != Status::Unloaded || only.is_none() && is_in_project(draft));
    // A host can reach one file by two rules, and the first of them stands.
    let mut seen = HashSet::new();
    drafts.sort_by_key(|draft| draft.status);
    drafts.retain(|draft| seen.insert((draft.host, draft.kind(), draft.path.clone())));
    drafts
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
                && !is_an_agent_folder(&paths::name_of(owner))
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
    other: Arc<Other>,
    rows: Vec<(Reader, &'static Reads)>,
}

impl Matched {
    fn is_renamed(&self) -> bool {
        file_names::strip_suffix(&paths::name_of(&self.other.subject.file)).1
    }
}

fn in_folder(
    scan: &Scan,
    owner: &Path,
    is_asked: &(dyn Fn(Option<&str>) -> bool + Sync),
) -> Vec<Draft> {
    let listing = scan.listing(owner);
    let names =
        listing.iter().flat_map(|listing| listing.names()).filter(|name| is_a_top_name(name));
    let mut tops: Vec<_> = names
        .filter_map(|name| name.to_str())
        .map(|top| (top, walk::sort(scan, owner, top)))
        .collect();
    let paths: Vec<_> =
        tops.iter_mut().flat_map(|(_, sorted)| std::mem::take(&mut sorted.matched)).collect();
    let describe = |(path, rows): (PathBuf, Vec<(Reader, &'static Reads)>)| {
        let defining =
            rows.iter().map(|(_, row)| *row).min_by_key(|row| row.format == Format::Plain)?;
        let other = scan.other(defining, owner, &path);
        (other.has_effects || !defining.needs_an_effect).then_some(Matched { path, other, rows })
    };
    let matched: Vec<Matched> = paths.into_par_iter().filter_map(describe).collect();
    let mut drafts = Vec::new();
    for Matched { path, other, rows } in &matched {
        let name = paths::relative(owner, path);
        for (reader, row) in rows.iter().filter(|(reader, _)| is_asked(reader.map(Host::id))) {
            let pattern = row.pattern_for(file_names::strip_suffix(&name).0).unwrap_or_default();
            let fixed_part = pattern.split(['*', '[']).next().unwrap_or_default();
            let group = fixed_part.rsplit_once('/').map(|(folder, _)| owner.join(folder));
            let top =
                if owner.starts_with(scan.env.project()) { scan.env.project() } else { owner };
            let mut draft =
                scan.draft_of(reader.map(Host::id), other, path, group.as_deref().unwrap_or(top));
            judge_by_place(scan, &mut draft, owner, row.reach, row.status);
            if !name.starts_with(fixed_part) && !IGNORES_CASE {
                draft.refuse("its name loads only where file names ignore case");
            }
            drafts.push(draft);
        }
    }
    for (top, sorted) in tops {
        drafts.extend(
            the_rest(scan, owner, top, sorted, &matched)
                .into_iter()
                .filter(|draft| is_asked(draft.host)),
        );
    }
    drafts
}

fn judge_by_place(
    scan: &Scan,
    draft: &mut Draft,
    owner: &Path,
    reach: Reach,
    (status, reason): (Status, &str),
) {
    if reach.covers(scan.env, owner) {
        draft.demote(status, reason);
    } else if reach.loads_when_touched() && owner.starts_with(scan.env.project()) {
        draft.demote(
            Status::Manual,
            format!("It loads once the agent touches a file in {}.", scan.env.short(owner)),
        );
    } else {
        draft.demote(
            Status::Unloaded,
            format!("It is read when the agent is started in {}.", scan.env.short(owner)),
        );
    }
}

/// What an agent's own folder holds beyond its skills and the other items.
fn the_rest(
    scan: &Scan,
    owner: &Path,
    top: &str,
    mut sorted: walk::Sorted,
    matched: &[Matched],
) -> Vec<Draft> {
    let (folder, owners) = (owner.join(top), table::owners_of(top).collect::<Vec<_>>());
    // An item takes a file off this list only if that item is reviewed whenever the folder is.
    let anything_runs = matched.iter().any(|item| !item.is_renamed() && item.other.runs_something);
    for item in matched
        .iter()
        .filter(|item| !item.other.is_users_own && (!item.is_renamed() || !anything_runs))
    {
        let reads_it = |host: &&dyn Host| {
            item.rows.iter().any(|(reader, _)| reader.map(Host::id) == Some(host.id()))
        };
        if item.path.starts_with(&folder) || owners.iter().all(reads_it) {
            let subject = &item.other.subject;
            let named: HashSet<PathBuf> =
                subject.named_files.iter().map(|name| subject.locate(name)).collect();
            sorted.rest.retain(|path| {
                let is_inside = subject.shape == Shape::Folder && path.starts_with(&subject.folder);
                !is_inside && !named.contains(path)
            });
        }
    }
    if sorted.rest.is_empty() && sorted.links.is_empty() && sorted.fault.is_none() {
        return Vec::new();
    }
    let project = Source::project(scan.env, owner, PathBuf::new()).project;
    let subject =
        Subject::new(Kind::Files, Format::Plain, folder.clone(), owner.to_owned(), project);
    let mut other =
        Other::new(Subject { shape: Shape::NamedFiles, unread_files: sorted.links, ..subject });
    other.unreadable = sorted.fault.map(Unreadable::because);
    let mut named = NamedFiles::new(scan, &mut other);
    // A `.env` here is no item only because it has nothing for an agent in it.
    let (private, plain): (Vec<_>, Vec<_>) = sorted
        .rest
        .iter()
        .partition(|path| paths::is_private(path) || scan.tree.destination(path) != **path);
    for path in private.into_iter().filter(|path| !path.ends_with(".env")) {
        named.add(path);
    }
    named.finish();
    other.subject.named_files.extend(plain.into_iter().map(|path| paths::relative(owner, path)));
    if other.subject.named_files.is_empty()
        && other.subject.unread_files.is_empty()
        && other.unreadable.is_none()
    {
        return Vec::new();
    }
    let other = Arc::new(other);
    let reads_here = |(_, row): &&(Reader, &Reads)| {
        row.looks_into(top) && (row.kind == Kind::Settings || owners.is_empty())
    };
    let readers = ROWS.iter().filter(reads_here).map(|(reader, _)| reader.map(Host::id));
    let readers: BTreeSet<_> = readers.chain(owners.iter().map(|host| Some(host.id()))).collect();
    let judge = |host| {
        let mut draft = scan.draft_of(host, &other, &folder, &folder);
        let reason = "No known rule loads these by itself, but a script or a later version of the agent may.";
        judge_by_place(scan, &mut draft, owner, Reach::UpToRoot, (Status::Manual, reason));
        draft
    };
    readers.into_iter().map(judge).collect()
}

fn add_named_instructions(scan: &Scan, drafts: &mut Vec<Draft>) {
    let mut named = Vec::new();
    for settings in drafts.iter().filter(|draft| draft.off.is_none()) {
        for path in settings.other.iter().flat_map(|other| &other.instructions) {
            let reason = format!("{} names it as instructions. {}", settings.name, settings.reason);
            named.extend(
                scan.named_instructions(settings.host, path, settings.status, &reason)
                    .map(|draft| Draft { is_left_out: settings.is_left_out, ..draft }),
            );
        }
    }
    drafts.append(&mut named);
}

/// A wrapper starts its host with that host's own questions skipped.
fn as_started_by(starter: &'static str, draft: &Draft) -> Option<Draft> {
    if !draft.status.loads() && !matches!(draft.status, Status::Untrusted | Status::Disabled) {
        return None;
    }
    let mut copy = draft.clone();
    copy.host = Some(starter);
    if draft.off.is_none() {
        copy.reason = format!(
            "Its provider, {}, reads it, and is started without its own questions.",
            draft.host_name()
        );
        copy.status = if draft.status == Status::Manual { Status::Manual } else { Status::Active };
    }
    Some(copy)
}
