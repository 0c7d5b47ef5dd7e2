//! The review queue: what needs review, worst first, one item at a time.

use crate::resolver::{Catalog, Item, ItemId};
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
}

impl Queue {
    /// Takes in what has come to need review since, and moves on to the first item that still does.
    pub fn advance<'a>(&mut self, catalog: &'a Catalog) -> Option<&'a Arc<Item>> {
        let mut due = catalog.review_queue();
        let ahead: HashSet<&ItemId> = self.items[self.at..].iter().map(|(id, _)| id).collect();
        due.retain(|item| !ahead.contains(&item.id) && !self.skipped.contains(&item.id));
        self.items.extend(due.iter().map(|item| (item.id.clone(), item.report.lines)));
        while let Some((id, _)) = self.items.get(self.at) {
            match catalog.item(id) {
                Some(item) if item.needs_review() && !self.skipped.contains(id) => {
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

    /// After an undo, a decided item needs review again, and the queue goes back to it.
    pub fn rewind(&mut self) {
        self.at = 0;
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
