//! The list's rows, cursor, folds, marks and filter. The cursor follows a skill, not an index.

use super::filter::{self, Searchable};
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
        self.item_at(self.selected_index()?)
    }

    pub fn item_at(&self, index: usize) -> Option<&Arc<Item>> {
        self.catalog.as_ref()?.items.get(index)
    }

    pub fn members(&self, group: &Range<usize>) -> impl Iterator<Item = &Arc<Item>> {
        self.matches[group.clone()].iter().filter_map(|&index| self.item_at(index))
    }

    pub fn folder_of(&self, group: &Range<usize>) -> &Path {
        &self.discovery.found[self.matches[group.start]].first_verdict().source.folder
    }

    pub fn is_folded(&self, folder: &Path) -> bool {
        self.filter.is_empty() && self.folded.contains(folder)
    }

    fn anchor(&self) -> Option<Anchor> {
        Some(match self.row()? {
            ListRow::Overview => Anchor::Overview,
            ListRow::Group(group) => Anchor::Folder(self.folder_of(group).to_owned()),
            ListRow::Item(index) => Anchor::Item(self.discovery.found[*index].clone()),
            ListRow::Problem(index) => {
                Anchor::Problem(self.discovery.problems[*index].path.clone())
            }
        })
    }

    fn position_of(&self, anchor: &Anchor) -> Option<usize> {
        let row_of = |index| self.rows.iter().position(|row| *row == ListRow::Item(index));
        let at_place_of = |old: &Found| {
            let place = old.keys.places.first()?;
            self.rows.iter().position(|row| matches!(row, ListRow::Item(index) if self.discovery.found[*index].keys.places.first() == Some(place)))
        };
        match anchor {
            Anchor::Overview => self.rows.iter().position(|row| *row == ListRow::Overview),
            // A rename changes the file and keeps the place.
            Anchor::Item(old) => {
                self.discovery.position(&old.id).and_then(row_of).or_else(|| at_place_of(old))
            }
            Anchor::Folder(folder) => {
                let group = self.groups.iter().find(|group| self.folder_of(group) == folder)?;
                self.rows.iter().position(|row| *row == ListRow::Group(group.clone()))
            }
            Anchor::Problem(path) => {
                let index =
                    self.discovery.problems.iter().position(|problem| problem.path == *path)?;
                self.rows.iter().position(|row| *row == ListRow::Problem(index))
            }
        }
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
        self.cursor = kept.unwrap_or(fallback).min(self.rows.len().saturating_sub(1));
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
        Some(filter::Terms::of(&self.filter).texts)
            .filter(|words| *words != self.with_the_text.0)
            .unwrap_or_default()
    }

    pub fn on_text_found(&mut self, words: Vec<String>, items: HashSet<ItemId>) {
        let anchor = self.anchor();
        self.with_the_text = (words, items);
        let best = self.refilter();
        self.cursor = anchor.and_then(|anchor| self.position_of(&anchor)).unwrap_or(best);
    }

    pub fn mark_all(&mut self) {
        let items = self
            .matches
            .iter()
            .filter_map(|&index| self.item_at(index))
            .filter(|item| item.found.subject.is_some());
        let marks: Vec<_> =
            items.map(|item| (item.found.id.clone(), item.digest().map(str::to_owned))).collect();
        self.marked.extend(marks);
    }

    /// Returns the position of the best match.
    fn refilter(&mut self) -> usize {
        let terms = filter::Terms::of(&self.filter);
        let passes = |index: usize| {
            let has_the_text = terms.texts.is_empty()
                || self.with_the_text.1.contains(&self.discovery.found[index].id);
            has_the_text && terms.allow(self.item_at(index).map(|item| &**item))
        };
        let (kept, best) = filter::apply(
            &terms.name,
            self.searchables.iter().filter(|searchable| passes(searchable.item)),
        );
        self.matches = kept.iter().map(|searchable| searchable.item).collect();
        let mut end = 0;
        let sizes = kept.chunk_by(|a, b| a.group == b.group).map(<[_]>::len);
        self.groups = sizes
            .map(|size| {
                end += size;
                end - size..end
            })
            .collect();
        self.regroup();
        self.rows
            .iter()
            .position(|row| best.is_some_and(|best| *row == ListRow::Item(best)))
            .unwrap_or(0)
    }

    fn regroup(&mut self) {
        let problems = if self.filter.is_empty() { self.discovery.problems.len() } else { 0 };
        let has_overview = self.filter.is_empty() && problems + self.matches.len() > 0;
        let mut rows: Vec<ListRow> = has_overview
            .then_some(ListRow::Overview)
            .into_iter()
            .chain((0..problems).map(ListRow::Problem))
            .collect();
        for group in &self.groups {
            rows.push(ListRow::Group(group.clone()));
            if !self.is_folded(self.folder_of(group)) {
                rows.extend(self.matches[group.clone()].iter().copied().map(ListRow::Item));
            }
        }
        self.rows = rows;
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
        let mut above = self.rows.iter().enumerate().take(self.cursor + 1).rev();
        let Some((position, ListRow::Group(group))) =
            above.find(|(_, row)| matches!(row, ListRow::Group(_)))
        else {
            return;
        };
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
        let items: Vec<_> = match self.row() {
            Some(ListRow::Group(group)) => self.members(group).collect(),
            _ => self.item().into_iter().collect(),
        };
        items.into_iter().filter(|item| item.found.subject.is_some()).collect()
    }

    pub fn toggle_marks(&mut self) {
        let items: Vec<Arc<Item>> = self.pointed_at().into_iter().cloned().collect();
        let all_marked = items.iter().all(|item| self.marked.contains_key(&item.found.id));
        for item in items {
            if all_marked {
                self.marked.remove(&item.found.id);
            } else {
                self.marked.insert(item.found.id.clone(), item.digest().map(str::to_owned));
            }
        }
    }

    /// Keeps the cursor on screen with a row to spare.
    pub fn scroll_into_view(&mut self, height: usize) {
        let lowest = (self.cursor + 2).min(self.rows.len()).saturating_sub(height.max(1));
        self.top = self
            .top
            .min(self.cursor.saturating_sub(1))
            .max(lowest)
            .min(self.rows.len().saturating_sub(height));
    }
}
