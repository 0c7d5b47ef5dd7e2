//! The review queue: what needs review, worst first, one item at a time.

use crate::files::file_names::{with_name, with_suffix};
use crate::resolver::{Catalog, Counting, Item, ItemId};
use crate::text::count;
use std::collections::HashSet;
use std::sync::Arc;

/// Its order is fixed when it starts, so deciding never reshuffles what is left.
#[derive(Default)]
pub struct Queue {
    /// Each item with its length in lines.
    items: Vec<(ItemId, usize)>,
    at: usize,
    skipped: HashSet<ItemId>,

    must_rewind: bool,
    counting: Counting,
}

impl Queue {
    pub fn new(counting: Counting) -> Self {
        Self { counting, ..Self::default() }
    }

    pub fn starting_at(item: &Item) -> Self {
        Self { items: vec![(item.found.id.clone(), item.lines_to_read)], ..Self::default() }
    }

    /// Takes in what has come to need review since, and moves on to the first item that still does.
    pub fn advance<'a>(
        &mut self,
        catalog: &'a Catalog,
        decided: &HashSet<ItemId>,
    ) -> Option<&'a Arc<Item>> {
        // Refusing a part can rename the file, and the queue stays on it.
        if let Some((id, _)) =
            self.items.get_mut(self.at).filter(|(id, _)| catalog.item(id).is_none())
        {
            let renamed =
                ItemId { identity: with_name(id.identity.as_ref(), with_suffix).into(), ..*id };
            *id = if catalog.item(&renamed).is_some() { renamed } else { id.clone() };
        }
        let is_open = |id: &ItemId| !self.skipped.contains(id) && !decided.contains(id);
        let mut due = catalog.review_queue(self.counting);
        let ahead: HashSet<&ItemId> = self.items[self.at..].iter().map(|(id, _)| id).collect();
        due.retain(|item| !ahead.contains(&item.found.id) && is_open(&item.found.id));
        self.items.extend(due.iter().map(|item| (item.found.id.clone(), item.lines_to_read)));
        while let Some((id, _)) = self.items.get(self.at) {
            match catalog.item(id) {
                Some(item) if item.ruling(self.counting).stops() && is_open(id) => {
                    return Some(item);
                }
                _ => self.at += 1,
            }
        }
        None
    }

    pub fn skip(&mut self) {
        self.skipped.extend(self.items.get(self.at).map(|(id, _)| id.clone()));
    }

    /// After an undo or a failure, a decided item needs review again, and the queue goes back to it.
    pub fn rewind_when_settled(&mut self) {
        self.must_rewind = true;
    }

    /// The catalog now shows every action.
    pub fn settle(&mut self) {
        if std::mem::take(&mut self.must_rewind) {
            self.at = 0;
        }
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    pub fn progress(&self) -> String {
        let lines: usize = self.items.iter().skip(self.at).map(|(_, lines)| lines).sum();
        let (number, total) = (self.at + 1, self.items.len());
        format!("Review {} of {total} · {} left", number.min(total), count(lines, "line"))
    }
}
