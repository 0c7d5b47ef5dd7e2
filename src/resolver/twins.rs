//! Skills that one agent loads more than once: under one bare name, or with one body.

use super::{Found, ItemId};
use crate::files::file_names;
use crate::hosts::Verdict;
use crate::syntax::Body;
use foldhash::HashMap;
use std::collections::BTreeSet;
use std::sync::Arc;

#[derive(Clone, Debug, Default)]
pub struct Twins {
    /// Positions among the items that were found.
    groups: Vec<Vec<usize>>,
    groups_of: HashMap<ItemId, Vec<usize>>,
}

#[derive(PartialEq, Eq, Hash)]
enum Likeness<'a> {
    Name(&'a str),
    Body(Body),
}

/// Without the prefix of its plugin or its subfolder. The folder of a command is part of its name.
fn bare_name(skill: &Verdict) -> &str {
    let split = match skill.source.plugin {
        Some(_) => skill.name.split_once(':'),
        None => skill.name.rsplit_once(':').filter(|_| file_names::owns_folder(&skill.file)),
    };
    split.map_or(&skill.name, |(_, name)| name)
}

impl Twins {
    /// Only the hosts that `counts` accepts are asked.
    pub fn of(all: &[Arc<Found>], counts: impl Fn(Option<&str>) -> bool) -> Self {
        let mut alike: HashMap<_, Vec<usize>> = HashMap::default();
        let skills =
            all.iter().enumerate().filter(|(_, it)| it.is_a_skill() && it.subject.is_some());
        for (position, found) in skills {
            for skill in found.verdicts.iter().filter(|it| it.status.loads() && counts(it.host)) {
                let body = Some(skill.definition.body).filter(|body| body.bytes > 0);
                for likeness in
                    body.map(Likeness::Body).into_iter().chain([Likeness::Name(bare_name(skill))])
                {
                    let group = alike.entry((skill.host, likeness)).or_default();
                    if group.last() != Some(&position) {
                        group.push(position);
                    }
                }
            }
        }
        let groups = BTreeSet::from_iter(alike.into_values().filter(|group| group.len() > 1));
        let mut twins = Self { groups: groups.into_iter().collect(), ..Self::default() };
        for (index, group) in twins.groups.iter().enumerate() {
            for &position in group {
                twins.groups_of.entry(all[position].id.clone()).or_default().push(index);
            }
        }
        twins
    }

    pub fn has(&self, found: &Found) -> bool {
        self.groups_of.contains_key(&found.id)
    }

    /// Its own position is among them.
    pub fn of_one(&self, found: &Found) -> BTreeSet<usize> {
        let groups = self.groups_of.get(&found.id).into_iter().flatten();
        groups.flat_map(|&index| &self.groups[index]).copied().collect()
    }
}
