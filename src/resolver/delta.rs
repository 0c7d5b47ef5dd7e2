//! What an item has that its approved copy has not, sorted by how much it can do.

use super::found::Found;
use crate::content::findings::{describe, is_text};
use crate::content::{Effect, Entry, EntryKind, Format, Guard, Report, Subject, diff};
use crate::files::{Tree, file_names};
use crate::model::{EffectKind, Finding, Kind, Rule, Severity};
use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

#[derive(Clone, Debug, Default)]
pub struct Delta {
    pub files: Vec<ChangedFile>,
    /// An effect is new or says something else now, or a guard is gone.
    pub has_a_new_effect: bool,
    pub has_a_grave_finding: bool,
    /// A hash of the lines that were added and removed, wherever they stand.
    pub edit: Option<String>,
}

#[derive(Clone, Debug)]
pub struct ChangedFile {
    /// As the item reaches it.
    pub path: PathBuf,
    pub real: PathBuf,
    /// `None` if it is gone, or has no bytes of its own.
    pub sha256: Option<String>,
    pub approved_sha256: Option<String>,
    pub role: Role,
}

/// The mildest sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// The model reads it.
    Text,
    /// Settings of which we know each effect.
    Config,
    /// A skill's script that runs only if the user agrees, or code that is only reached indirectly.
    Code,
    /// A script that an effect names, or whatever else may run unasked.
    Acts,
}

/// One version of an item.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub entries: &'a [Entry],
    pub report: &'a Report,
}

/// Whether someone should look at it, however little else has changed.
pub fn is_grave(finding: &Finding) -> bool {
    finding.severity == Severity::High
        || matches!(finding.rule, Rule::RiskyCommand | Rule::DisplacesUserSkill)
}

impl Delta {
    /// `new_findings` are those of `now` that `before` lacks.
    pub fn between(
        tree: &Tree,
        found: &Found,
        before: Side,
        now: Side,
        new_findings: &[Finding],
    ) -> Option<Self> {
        let subject = found.subject.as_ref()?;
        let by_key = |side: Side<'_>| {
            let entries = side.entries.iter().filter(|entry| entry.is_in_digest());
            BTreeMap::from_iter(entries.map(|entry| (diff::key(entry).to_owned(), entry.clone())))
        };
        let (old, new) = (by_key(before), by_key(now));
        let gone = old.iter().filter(|(key, _)| !new.contains_key(*key));
        let differing = new
            .iter()
            .filter(|(key, entry)| old.get(*key).is_none_or(|it| !is_the_same(it, entry)));
        let describe = |(key, entry): (&String, &Entry)| {
            let path = subject.locate(&entry.path);
            let role = role_of(tree, found, subject, entry, [before.report, now.report]);
            let [approved_sha256, sha256] = [&old, &new].map(|side| side.get(key)?.sha256.clone());
            ChangedFile { real: tree.real_or_same(&path), path, sha256, approved_sha256, role }
        };
        let in_full = |effect: &Effect| {
            let (when, kind, origin, what) = effect.identity();
            (when, kind, origin.clone(), what.to_owned(), effect.part.clone())
        };
        let known: HashSet<_> = before.report.effects.iter().map(in_full).collect();
        Some(Self {
            files: differing.chain(gone).map(describe).collect(),
            has_a_new_effect: now
                .report
                .effects
                .iter()
                .any(|effect| !known.contains(&in_full(effect)))
                || !Guard::dropped(&before.report.guards, &now.report.guards).is_empty(),
            has_a_grave_finding: new_findings.iter().any(is_grave),
            edit: None,
        })
    }

    /// Whether nothing is new but files of at most this role.
    pub fn is_at_most(&self, role: Role) -> bool {
        !self.has_a_new_effect
            && !self.has_a_grave_finding
            && self.files.iter().all(|file| file.role <= role)
    }
}

fn is_the_same(one: &Entry, other: &Entry) -> bool {
    (&one.sha256, &one.link, one.executable) == (&other.sha256, &other.link, other.executable)
}

fn role_of(
    tree: &Tree,
    found: &Found,
    subject: &Subject,
    entry: &Entry,
    reports: [&Report; 2],
) -> Role {
    let (name, path) = (&entry.path, subject.locate(&entry.path));
    let effects = || reports.iter().flat_map(|report| &report.effects);
    let runs = || effects().filter(|effect| effect.kind == EffectKind::Runs);
    let is_prose = file_names::split_markdown(name).is_some() || name.ends_with(".txt");
    let depths =
        || runs().flat_map(|it| it.reach.iter()).filter(|it| it.path == *name).map(|it| it.depth);
    let is_named = runs().any(|effect| effect.file != *name && effect.names(name));
    if let Some(depth) = depths().min() {
        return if depth == 0 || is_named { Role::Acts } else { Role::Code };
    }
    let holds_it =
        |skill: &std::sync::Arc<Found>| skill.subject.as_ref().is_some_and(|it| it.holds(&path));
    let is_a_skills = found.is_a_skill() || found.skills.iter().any(holds_it);
    let asks_first = is_a_skills && !effects().any(Effect::allows_a_command);
    let is_a_script =
        reports.iter().any(|it| it.scripts.contains(name)) || entry.executable && !is_prose;
    // A picture is no text, but does no more than text does.
    let is_opaque = || {
        let hashed = tree.hash_shared(&tree.real_or_same(&path));
        match hashed.as_ref().ok().and_then(|hashed| hashed.bytes.as_ref()) {
            Some(bytes) => !is_text(entry, bytes) && describe(entry, Some(bytes)).1.is_some(),
            None => tree.is_file(&path),
        }
    };
    match (entry.kind, subject.format_of(entry)) {
        (EntryKind::Link | EntryKind::Dangling, _) if !is_named => Role::Text,
        (EntryKind::Main | EntryKind::File, _)
            if is_named && !is_prose || entry.is_secret || is_opaque() =>
        {
            Role::Acts
        }
        (_, Format::Code(_))
        | (EntryKind::Escaping | EntryKind::Outside | EntryKind::Private, _) => Role::Acts,
        _ if is_a_script => {
            if asks_first {
                Role::Code
            } else {
                Role::Acts
            }
        }
        (EntryKind::Main, _) if found.kind() != Kind::Settings => Role::Text,
        (_, format) if format != Format::Plain && !format.is_markdown() => Role::Config,
        _ if is_prose || asks_first || found.kind() == Kind::Instructions => Role::Text,
        _ => Role::Acts,
    }
}
