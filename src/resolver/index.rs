//! Lookups that run on every key, so they must not walk a list of thousands.

use super::{Catalog, Skill};
use std::collections::HashMap;
use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

/// Positions in the catalog's skills.
#[derive(Clone, Debug, Default)]
pub struct Index {
    by_file: HashMap<OsString, usize>,
    by_name: HashMap<String, Vec<usize>>,
    /// By the file of the skill that they lose to.
    losers: HashMap<OsString, Vec<usize>>,
}

impl Index {
    fn of(skills: &[Arc<Skill>]) -> Self {
        let mut index = Self::default();
        for (position, skill) in skills.iter().enumerate() {
            index.by_file.entry(skill.file().into()).or_insert(position);
            for verdict in &skill.verdicts {
                index.by_name.entry(verdict.name.clone()).or_default().push(position);
            }
            for winner in skill.winners() {
                index.losers.entry(winner.into()).or_default().push(position);
            }
        }
        index
    }
}

impl Catalog {
    /// Built on first use, since most commands never look a skill up.
    fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::of(&self.skills))
    }

    pub(crate) fn position(&self, file: &Path) -> Option<usize> {
        self.index().by_file.get(file.as_os_str()).copied()
    }

    pub(crate) fn find(&self, file: &Path) -> Option<&Arc<Skill>> {
        self.skills.get(self.position(file)?)
    }

    /// Whether the skill is still listed, with this very digest.
    pub(crate) fn has(&self, file: &Path, digest: Option<&str>) -> bool {
        self.find(file).is_some_and(|skill| skill.digest() == digest)
    }

    /// The other skills that share a name with this one, its winner or loser first.
    pub(crate) fn copies_of(&self, skill: &Skill) -> Vec<&Arc<Skill>> {
        let index = self.index();
        let namesakes =
            skill.verdicts.iter().filter_map(|verdict| index.by_name.get(&verdict.name));
        let mut positions: Vec<usize> = namesakes
            .chain(index.losers.get(skill.file().as_os_str()))
            .flatten()
            .copied()
            .collect();
        positions.extend(skill.winners().filter_map(|winner| self.position(winner)));
        positions.sort_unstable();
        positions.dedup();
        let own = self.position(skill.file());
        let others = positions.into_iter().filter(|position| Some(*position) != own);
        let mut copies: Vec<_> = others.map(|position| &self.skills[position]).collect();
        copies.sort_by_cached_key(|other| (!skill.loses_to(other), !other.loses_to(skill)));
        copies
    }
}
