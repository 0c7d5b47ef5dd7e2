//! The list's rows, cursor, folds, marks and filter. The cursor follows a skill, not an index.

use super::filter::{self, Searchable, Terms};
use crate::files::paths;
use crate::model::Problem;
use crate::resolver::{Catalog, Discovery, Found, Item, ItemId};
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub enum ListRow {
    Overview,
    /// A source folder, with its part of `matches`.
    Group(Range<usize>),
    /// An index into the catalog's skills.
    Item(usize),
    Problem(usize),
}

/// What the cursor is on, in terms that outlast a rescan.
enum Anchor {
    Overview,
    Folder(PathBuf),
    Item(Arc<Found>),
    Problem(PathBuf),
}

pub struct List {
    pub discovery: Arc<Discovery>,
    /// `None` until the items have been read for the first time.
    pub catalog: Option<Arc<Catalog>>,
    pub rows: Vec<ListRow>,
    pub cursor: usize,
    /// The first item on screen.
    pub top: usize,
    pub filter: String,
    /// Whether the items are one list with the costliest first, and not in their folders.
    pub is_by_cost: bool,
    /// The skills that pass the filter, in the catalog's order.
    pub matches: Vec<usize>,
    /// Each marked item with the digest it had then.
    pub marked: HashMap<ItemId, Option<String>>,
    folded: HashSet<PathBuf>,
    searchables: Vec<Searchable>,
    /// The words that were last looked for in every item, and the items that have them all.
    with_the_text: (Vec<String>, HashSet<ItemId>),
    /// Each source folder's part of `matches`.
    groups: Vec<Range<usize>>,
}

impl List {
    pub fn new(discovery: Arc<Discovery>) -> Self {
        Self {
            discovery,
            catalog: None,
            rows: Vec::new(),
            cursor: 0,
            top: 0,
            filter: String::new(),
            is_by_cost: false,
            matches: Vec::new(),
            marked: HashMap::new(),
            folded: HashSet::from([crate::hosts::BUILT_IN_FOLDER.into()]),
            with_the_text: Default::default(),
            searchables: Vec::new(),
            groups: Vec::new(),
        }
    }

    pub fn row(&self) -> Option<&ListRow> {
        self.rows.get(self.cursor)
    }

    fn selected_index(&self) -> Option<usize> {
        if let ListRow::Item(index) = self.row()? { Some(*index) } else { None }
    }

    /// The selected item, as far as discovery knows it.
    pub fn found(&self) -> Option<&Arc<Found>> {
        self.discovery.found.get(self.selected_index()?)
    }

    /// The selected item, once it has been read.
    pub fn item(&self) -> Option<&Arc<Item>> {
        self.all().get(self.selected_index()?)
    }

    /// Empty until they have been read.
    pub fn all(&self) -> &[Arc<Item>] {
        self.catalog.as_ref().map_or(&[], |catalog| &catalog.items)
    }

    pub fn members(&self, group: &Range<usize>) -> impl Iterator<Item = &Arc<Item>> {
        self.matches[group.clone()].iter().filter_map(|&index| self.all().get(index))
    }

    pub fn folder_of(&self, group: &Range<usize>) -> &Path {
        &self.discovery.found[self.matches[group.start]].first_verdict().source.folder
    }

    pub fn is_folded(&self, folder: &Path) -> bool {
        self.filter.is_empty() && self.folded.contains(folder)
    }

    pub fn fault(&self, index: usize) -> Option<&Problem> {
        self.discovery.faults().nth(index)
    }

    fn anchor(&self) -> Option<Anchor> {
        let found = &self.discovery.found;
        Some(match self.row()? {
            ListRow::Overview => Anchor::Overview,
            ListRow::Group(group) => Anchor::Folder(self.folder_of(group).to_owned()),
            ListRow::Item(index) => Anchor::Item(found[*index].clone()),
            ListRow::Problem(index) => Anchor::Problem(self.fault(*index)?.path.clone()),
        })
    }

    fn row_of(&self, item: usize) -> Option<usize> {
        self.rows.iter().position(|row| *row == ListRow::Item(item))
    }

    fn position_of(&self, anchor: &Anchor) -> Option<usize> {
        let found = &self.discovery.found;
        if let Anchor::Item(old) = anchor
            && let Some(row) = self.discovery.position(&old.id).and_then(|item| self.row_of(item))
        {
            return Some(row);
        }
        self.rows.iter().position(|row| match (anchor, row) {
            (Anchor::Overview, ListRow::Overview) => true,
            (Anchor::Folder(folder), ListRow::Group(group)) => self.folder_of(group) == folder,
            (Anchor::Problem(path), ListRow::Problem(index)) => {
                self.fault(*index).is_some_and(|it| it.path == *path)
            }
            // A rename changes the file and keeps the place.
            (Anchor::Item(old), ListRow::Item(index)) => old
                .keys
                .places
                .first()
                .is_some_and(|place| found[*index].keys.places.first() == Some(place)),
            _ => false,
        })
    }

    /// Returns whether the cursor could stay on what it was on.
    pub fn replace(&mut self, discovery: Arc<Discovery>, catalog: Option<Arc<Catalog>>) -> bool {
        let anchor = self.anchor();
        self.searchables = filter::searchables(&discovery);
        (self.discovery, self.catalog) = (discovery, catalog);
        self.with_the_text.0.clear();
        let best = self.refilter();
        let kept = anchor.as_ref().and_then(|anchor| self.position_of(anchor));
        let fallback = if anchor.is_some() { self.cursor } else { best };
        self.move_to(kept.unwrap_or(fallback));
        kept.is_some() || anchor.is_none()
    }

    /// Unmarks what is no longer as it was when marked, and says how many that was.
    pub fn drop_outdated_marks(&mut self, catalog: &Catalog) -> usize {
        let before = self.marked.len();
        self.marked.retain(|id, digest| catalog.has(id, digest.as_deref()));
        before - self.marked.len()
    }

    /// Typing selects the best match; clearing the filter keeps the selection.
    pub fn set_filter(&mut self, filter: String) {
        let anchor = self.anchor().filter(|_| filter.is_empty());
        self.filter = filter;
        let best = self.refilter();
        self.cursor = anchor.and_then(|anchor| self.position_of(&anchor)).unwrap_or(best);
    }

    /// The words of `text:` that have not been looked for yet.
    pub fn awaited_text(&self) -> Vec<String> {
        let words = Terms::of(&self.filter).texts;
        if words == self.with_the_text.0 { Vec::new() } else { words }
    }

    pub fn on_text_found(&mut self, words: Vec<String>, items: HashSet<ItemId>) {
        let anchor = self.anchor();
        self.with_the_text = (words, items);
        let best = self.refilter();
        self.cursor = anchor.and_then(|anchor| self.position_of(&anchor)).unwrap_or(best);
    }

    /// Returns the position of the best match.
    fn refilter(&mut self) -> usize {
        let terms = Terms::of(&self.filter);
        let passes = |&&Searchable { item, .. }: &&Searchable| {
            let has_the_text = terms.texts.is_empty()
                || self.with_the_text.1.contains(&self.discovery.found[item].id);
            has_the_text && terms.allow(&self.discovery, self.all().get(item).map(|item| &**item))
        };
        let (kept, best) = filter::apply(&terms.name, self.searchables.iter().filter(passes));
        self.matches = kept.iter().map(|searchable| searchable.item).collect();
        self.groups.clear();
        for group in kept.chunk_by(|a, b| a.group == b.group) {
            let start = self.groups.last().map_or(0, |last| last.end);
            self.groups.push(start..start + group.len());
        }
        self.regroup();
        best.and_then(|best| self.row_of(best)).unwrap_or(0)
    }

    fn regroup(&mut self) {
        let (mut rows, faults) = (Vec::new(), self.discovery.faults().enumerate());
        // Someone who misses a skill looks for its name.
        let wanted = self.filter.trim().to_lowercase();
        let is_wanted = |fault: &Problem| {
            wanted.is_empty()
                || fault.is_half_there
                    && paths::name_of(&fault.path).to_lowercase().contains(&wanted)
        };
        rows.extend(
            faults.filter(|(_, fault)| is_wanted(fault)).map(|(at, _)| ListRow::Problem(at)),
        );
        if self.filter.is_empty() && rows.len() + self.matches.len() > 0 {
            rows.insert(0, ListRow::Overview);
        }
        if self.is_by_cost {
            let mut sorted = self.matches.clone();
            sorted.sort_by_cached_key(|&at| {
                self.all().get(at).map(|it| it.rank_by_cost(&self.discovery))
            });
            rows.extend(sorted.into_iter().map(ListRow::Item));
        }
        for group in self.groups.iter().filter(|_| !self.is_by_cost) {
            rows.push(ListRow::Group(group.clone()));
            if !self.is_folded(self.folder_of(group)) {
                rows.extend(self.matches[group.clone()].iter().copied().map(ListRow::Item));
            }
        }
        self.rows = rows;
    }

    /// Sorting selects the costliest; going back to the folders keeps the selection.
    pub fn toggle_order(&mut self) {
        let anchor = self.anchor().filter(|_| self.is_by_cost);
        self.is_by_cost = !self.is_by_cost;
        self.regroup();
        let first = || self.rows.iter().position(|row| matches!(row, ListRow::Item(_)));
        self.cursor =
            anchor.and_then(|anchor| self.position_of(&anchor)).or_else(first).unwrap_or(0);
        self.top = 0;
    }

    pub fn move_to(&mut self, position: usize) {
        self.cursor = position.min(self.rows.len().saturating_sub(1));
    }

    /// Puts the cursor on a skill, unfolding and unfiltering as needed.
    pub fn reveal(&mut self, item: &Arc<Found>) {
        let anchor = Anchor::Item(item.clone());
        if self.position_of(&anchor).is_none() {
            self.folded.remove(&item.first_verdict().source.folder);
            self.filter.clear();
            self.refilter();
        }
        self.move_to(self.position_of(&anchor).unwrap_or(self.cursor));
    }

    /// Folds or unfolds the group that the cursor is in; `None` does the opposite of now.
    pub fn fold(&mut self, fold: Option<bool>) {
        let above = self.rows.iter().enumerate().take(self.cursor + 1);
        let heading = above.rev().find(|(_, row)| matches!(row, ListRow::Group(_)));
        let Some((position, ListRow::Group(group))) = heading else { return };
        let folder = self.folder_of(group).to_owned();
        if fold.unwrap_or(!self.folded.contains(&folder)) {
            self.folded.insert(folder);
            self.move_to(position);
        } else {
            self.folded.remove(&folder);
        }
        self.regroup();
    }

    /// The skill under the cursor, or all of the group under it.
    pub fn pointed_at(&self) -> Vec<&Arc<Item>> {
        match self.row() {
            Some(ListRow::Group(group)) => self.members(group).collect(),
            _ => self.item().into_iter().collect(),
        }
    }

    pub fn mark_all(&mut self, counts: impl Fn(&Item) -> bool) {
        let shown = self.members(&(0..self.matches.len())).filter(|item| counts(item)).collect();
        self.marked.extend(marks(shown));
    }

    pub fn toggle_marks(&mut self) {
        let marks = marks(self.pointed_at());
        if marks.keys().all(|id| self.marked.contains_key(id)) {
            self.marked.retain(|id, _| !marks.contains_key(id));
        } else {
            self.marked.extend(marks);
        }
    }

    /// Keeps the cursor on screen with a row to spare.
    pub fn scroll_into_view(&mut self, height: usize) {
        let lowest = (self.cursor + 2).min(self.rows.len()).saturating_sub(height.max(1));
        let top = self.top.min(self.cursor.saturating_sub(1)).max(lowest);
        self.top = top.min(self.rows.len().saturating_sub(height));
    }
}

/// What has no file cannot be decided on, so it gets no mark.
fn marks(items: Vec<&Arc<Item>>) -> HashMap<ItemId, Option<String>> {
    let items = items.into_iter().filter(|item| item.found.subject.is_some());
    items.map(|item| (item.found.id.clone(), item.digest().map(str::to_owned))).collect()
}
