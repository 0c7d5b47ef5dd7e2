//! Lookups that run on every key press, so they must not walk a list of thousands.

use super::{Discovery, Found, ItemId};
use crate::model::Kind;
use foldhash::HashMap;
use std::collections::BTreeSet;
use std::sync::Arc;

/// Positions among the items that were found.
#[derive(Clone, Debug, Default)]
pub struct Index {
    by_id: HashMap<ItemId, usize>,
    by_name: HashMap<(Kind, String), Vec<usize>>,
    /// By the item that they lose to.
    losers: HashMap<ItemId, Vec<usize>>,
}

impl Index {
    fn of(all: &[Arc<Found>]) -> Self {
        let mut index = Self::default();
        for (position, found) in all.iter().enumerate() {
            index.by_id.entry(found.id.clone()).or_insert(position);
            for verdict in &found.verdicts {
                index
                    .by_name
                    .entry((found.kind(), verdict.name.clone()))
                    .or_default()
                    .push(position);
            }
            for winner in found.winners() {
                index.losers.entry(winner).or_default().push(position);
            }
        }
        index
    }
}

impl Discovery {
    /// Built on first use, since most commands never look an item up.
    fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::of(&self.found))
    }

    pub(crate) fn position(&self, id: &ItemId) -> Option<usize> {
        self.index().by_id.get(id).copied()
    }

    /// The other items that share a name with this one, its winner or loser first.
    pub(crate) fn copies_of(&self, found: &Found) -> Vec<&Arc<Found>> {
        let index = self.index();
        let mut positions: BTreeSet<usize> =
            found.winners().filter_map(|winner| self.position(&winner)).collect();
        positions.extend(index.losers.get(&found.id).into_iter().flatten());
        for verdict in &found.verdicts {
            positions.extend(
                index.by_name.get(&(found.kind(), verdict.name.clone())).into_iter().flatten(),
            );
        }
        let mut copies: Vec<_> =
            positions.into_iter().map(|position| &self.found[position]).collect();
        copies.retain(|other| other.id != found.id);
        copies.sort_by_cached_key(|other| (!found.loses_to(other), !other.loses_to(found)));
        copies
    }
}
