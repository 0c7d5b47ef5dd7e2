//! What differs between two versions of one item: the approved copy, a commit's, a twin's or today's.

use super::{Discovery, Found, Item};
use crate::content::{Effect, Entry, Examiner, FileDiff, Outline, Report, Side, Subject, diff};
use crate::content::{Guard, Origin};
use crate::files::{MARKDOWN_BYTES, Tree};
use crate::git::is_a_dotenv;
use crate::model::Finding;
use crate::store::copies;
use anyhow::{Result, anyhow};
use std::collections::HashSet;
use std::collections::{BTreeSet, HashMap};

type Visit<'a> = &'a mut dyn FnMut(&Entry, Option<&[u8]>);

/// Where the files of one version are.
#[derive(Clone, Copy)]
pub enum Version<'a> {
    Absent,
    Files(&'a Tree, &'a Subject),
    /// The stored copy with this digest, of an item as it is now.
    Copy {
        discovery: &'a Discovery,
        digest: &'a str,
        of: &'a Item,
    },
}

pub struct Compared {
    pub old: Side,
    pub new: Side,
    /// Credentials are masked in them.
    pub files: Vec<FileDiff>,
}

impl<'a> Version<'a> {
    pub fn of(tree: &'a Tree, found: Option<&'a Found>) -> Self {
        let subject = found.and_then(|found| found.subject.as_ref());
        subject.map_or(Self::Absent, |subject| Self::Files(tree, subject))
    }

    fn subject(self) -> Option<&'a Subject> {
        match self {
            Self::Absent => None,
            Self::Files(_, subject) => Some(subject),
            Self::Copy { of, .. } => of.found.subject.as_ref(),
        }
    }

    fn read(self, visit: Visit) -> Result<()> {
        match self {
            Self::Absent => Ok(()),
            Self::Files(tree, subject) => {
                subject.read(tree, visit).map(drop).map_err(|failure| anyhow!(failure.reason()))
            }
            Self::Copy { discovery, digest, of } => {
                let today: HashMap<&str, &Entry> =
                    of.entries().iter().map(|entry| (diff::key(entry), entry)).collect();
                copies::read(&copies::folder(&discovery.env), digest, |entry, bytes| {
                    let twin = today.get(diff::key(entry)).copied();
                    let bytes = bytes.filter(|_| may_be_shown(entry, twin));
                    let unmasked = twin.and_then(|twin| unmasked(discovery, of, twin, bytes?));
                    visit(entry, unmasked.as_ref().map(String::as_bytes).or(bytes));
                })
            }
        }
    }

    fn side(self, other: &[Entry]) -> Result<Side> {
        let mut side = Side::default();
        if let Some(subject) = self.subject() {
            self.read(&mut side.collector(subject, other))?;
        }
        Ok(side)
    }

    /// `new_entries` are those of `new`, so that no file is kept that both versions share.
    pub fn compare(self, new: Self, new_entries: &[Entry]) -> Result<Compared> {
        let old = self.side(new_entries)?;
        let new = new.side(&old.entries)?;
        Ok(Compared { files: diff::compare(&old, &new), old, new })
    }

    /// What the rules say of this version, judged as if it were `subject`.
    pub fn report(self, subject: &Subject, entries: &[Entry]) -> Result<Report> {
        let mut examiner = Examiner::new(subject, Outline::new(subject, entries));
        self.read(&mut |entry, bytes| examiner.examine(entry, bytes))?;
        Ok(examiner.finish())
    }
}

/// A copy of version 1 holds private files in clear, and does not say which they are.
fn may_be_shown(stored: &Entry, today: Option<&Entry>) -> bool {
    match today {
        Some(today) if today.is_secret || today.sha256.is_none() => false,
        Some(today) => stored.link.is_none() || stored.link == today.link,
        None => stored.link.is_none() && !is_a_dotenv(stored.path.as_ref()),
    }
}

fn unmasked(discovery: &Discovery, item: &Item, today: &Entry, stored: &[u8]) -> Option<String> {
    let stored = str::from_utf8(stored).ok().filter(|text| text.contains("‹masked "))?;
    let subject = item.found.subject.as_ref()?;
    let current = discovery.tree().read_text(&subject.locate(&today.path), MARKDOWN_BYTES);
    Some(subject.unmask_from(today, stored, &current.ok()??))
}

/// What one version does or holds that the other did not.
#[derive(Default)]
pub struct Changes {
    pub effects: Vec<NewEffect>,
    pub removed_effects: Vec<Effect>,
    pub findings: Vec<Finding>,
}

pub struct NewEffect {
    pub effect: Effect,
    /// Set if it is new only because this file of the item changed.
    pub changed_script: Option<String>,
}

impl From<Effect> for NewEffect {
    fn from(effect: Effect) -> Self {
        Self { effect, changed_script: None }
    }
}

/// The lines that were added to one of an item's files.
pub fn added_lines<'a>(files: &'a [FileDiff], path: &'a str) -> impl Iterator<Item = usize> + 'a {
    let lines = files.iter().filter(move |file| file.path == path).flat_map(FileDiff::lines);
    lines.filter(|line| line.sign == '+').map(|line| line.number)
}

impl Changes {
    /// `changed` are the paths that differ, of which `files` have the text.
    pub fn between(
        before: &Report,
        now: &Report,
        changed: &BTreeSet<&str>,
        files: &[FileDiff],
    ) -> Self {
        let [had, has] = [before, now].map(|report| {
            report
                .effects
                .iter()
                .map(|effect| (effect.identity(), effect))
                .collect::<HashMap<_, _>>()
        });
        let as_new = |effect: &Effect| {
            let changed_script = match had.get(&effect.identity()) {
                // A file that is gone was reached only before.
                Some(old) => {
                    let mut paths = changed.iter();
                    Some(paths.find(|it| effect.depends_on(it) || old.depends_on(it))?.to_string())
                }
                None => None,
            };
            Some(NewEffect { effect: effect.clone(), changed_script })
        };
        let mut effects: Vec<NewEffect> = now.effects.iter().filter_map(as_new).collect();
        // A hook whose command changed is new already.
        let edited = HashSet::<_>::from_iter(
            effects.iter().map(|new| Origin::DroppedGuard(new.effect.origin.to_string())),
        );
        let dropped = Guard::dropped(&before.guards, &now.guards).into_iter();
        let dropped = dropped.filter(|effect| !edited.contains(&effect.origin));
        effects.extend(dropped.map(NewEffect::from));
        let removed = before.effects.iter().filter(|effect| !has.contains_key(&effect.identity()));
        Self {
            effects,
            removed_effects: removed.cloned().collect(),
            findings: new_findings(before, now, files),
        }
    }
}

/// Lines move, so findings are matched by what they say, each earlier one once.
fn new_findings(before: &Report, now: &Report, files: &[FileDiff]) -> Vec<Finding> {
    let mut known: HashMap<_, usize> = HashMap::new();
    for old in &before.findings {
        *known.entry((old.rule, old.severity, &old.file, &old.message)).or_default() += 1;
    }
    // Of two that say the same, the one on an added line is the new one.
    let mut all: Vec<&Finding> = now.findings.iter().collect();
    all.sort_by_cached_key(|found| added_lines(files, &found.file).any(|line| line == found.line));
    let mut new = Vec::new();
    for found in all {
        match known.get_mut(&(found.rule, found.severity, &found.file, &found.message)) {
            Some(left @ 1..) => *left -= 1,
            _ => new.push(found.clone()),
        }
    }
    new.sort();
    new
}
