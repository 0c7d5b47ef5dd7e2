//! Lookups that run on every key press, so they must not walk a list of thousands.

use super::{Found, ItemId};
use crate::model::Kind;
use foldhash::HashMap;
use std::collections::BTreeSet;
use std::sync::Arc;

/// Positions among the items that were found.
#[derive(Clone, Debug, Default)]
pub struct Index {
    pub by_id: HashMap<ItemId, usize>,
    by_name: HashMap<(Kind, String), Vec<usize>>,
    /// By the item that they lose to.
    losers: HashMap<ItemId, Vec<usize>>,
}

impl Index {
    pub fn of(all: &[Arc<Found>]) -> Self {
        let mut index = Self::default();
        for (position, found) in all.iter().enumerate() {
            index.by_id.entry(found.id.clone()).or_insert(position);
            for name in found.verdicts.iter().map(|verdict| verdict.name.clone()) {
                index.by_name.entry((found.kind(), name)).or_default().push(position);
            }
            for winner in found.winners() {
                index.losers.entry(winner).or_default().push(position);
            }
        }
        index
    }

    /// Those that win against `found`, lose to it or share a name with it. It is among them.
    pub fn related_to(&self, found: &Found) -> BTreeSet<usize> {
        let winners = found.winners().filter_map(|winner| self.by_id.get(&winner));
        let named = |name: &String| self.by_name.get(&(found.kind(), name.clone()));
        let namesakes = found.verdicts.iter().filter_map(|verdict| named(&verdict.name));
        winners.chain(namesakes.chain(self.losers.get(&found.id)).flatten()).copied().collect()
    }
}
