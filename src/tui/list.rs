//! The list's rows, cursor, folds, marks and filter. The cursor follows a skill, not an index.

use super::filter::{self, Searchable};
use crate::resolver::{Catalog, Skill};
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub enum ListRow {
    /// A source folder, with its part of `matches`.
    Group(Range<usize>),
    /// An index into the catalog's skills.
    Skill(usize),
    Problem(usize),
}

/// What the cursor is on, in terms that outlast a rescan.
enum Anchor {
    Folder(PathBuf),
    Skill(Arc<Skill>),
    Problem(PathBuf),
}

pub struct List {
    pub catalog: Arc<Catalog>,
    pub rows: Vec<ListRow>,
    pub cursor: usize,
    /// The first item on screen.
    pub top: usize,
    pub filter: String,
    /// The skills that pass the filter, in the catalog's order.
    pub matches: Vec<usize>,
    /// Each marked file with the digest it had then.
    pub marked: HashMap<PathBuf, Option<String>>,
    folded: HashSet<PathBuf>,
    searchables: Vec<Searchable>,
    /// Each source folder's part of `matches`.
    groups: Vec<Range<usize>>,
    /// Until the user moves, the cursor stays on the first skill while more arrive.
    has_moved: bool,
}

impl List {
    pub fn new(catalog: Arc<Catalog>) -> Self {
        Self {
            catalog,
            rows: Vec::new(),
            cursor: 0,
            top: 0,
            filter: String::new(),
            matches: Vec::new(),
            marked: HashMap::new(),
            folded: HashSet::new(),
            searchables: Vec::new(),
            groups: Vec::new(),
            has_moved: false,
        }
    }

    pub fn row(&self) -> Option<&ListRow> {
        self.rows.get(self.cursor)
    }

    pub fn skill(&self) -> Option<&Arc<Skill>> {
        match self.row()? {
            ListRow::Skill(index) => self.catalog.skills.get(*index),
            _ => None,
        }
    }

    pub fn members(&self, group: &Range<usize>) -> impl Iterator<Item = &Arc<Skill>> {
        self.matches[group.clone()].iter().map(|&index| &self.catalog.skills[index])
    }

    pub fn folder_of(&self, group: &Range<usize>) -> &Path {
        &self.catalog.skills[self.matches[group.start]].first_verdict().source.folder
    }

    pub fn is_folded(&self, folder: &Path) -> bool {
        self.filter.is_empty() && self.folded.contains(folder)
    }

    fn anchor(&self) -> Option<Anchor> {
        Some(match self.row()? {
            ListRow::Group(group) => Anchor::Folder(self.folder_of(group).to_owned()),
            ListRow::Skill(index) => Anchor::Skill(self.catalog.skills[*index].clone()),
            ListRow::Problem(index) => Anchor::Problem(self.catalog.problems[*index].path.clone()),
        })
    }

    fn position_of(&self, anchor: &Anchor) -> Option<usize> {
        let row_of = |index| self.rows.iter().position(|row| *row == ListRow::Skill(index));
        let at_place_of = |old: &Skill| {
            let place = old.places.first()?;
            self.rows.iter().position(|row| matches!(row, ListRow::Skill(index) if self.catalog.skills[*index].places.first() == Some(place)))
        };
        match anchor {
            // A rename changes the file and keeps the place.
            Anchor::Skill(old) => {
                self.catalog.position(old.file()).and_then(row_of).or_else(|| at_place_of(old))
            }
            Anchor::Folder(folder) => {
                let group = self.groups.iter().find(|group| self.folder_of(group) == folder)?;
                self.rows.iter().position(|row| *row == ListRow::Group(group.clone()))
            }
            Anchor::Problem(path) => {
                let index =
                    self.catalog.problems.iter().position(|problem| problem.path == *path)?;
                self.rows.iter().position(|row| *row == ListRow::Problem(index))
            }
        }
    }

    /// Returns whether the cursor could stay on what it was on.
    pub fn replace_catalog(&mut self, catalog: Arc<Catalog>) -> bool {
        let anchor = self.anchor().filter(|_| self.has_moved || self.catalog.is_complete);
        self.searchables = filter::searchables(&catalog);
        self.catalog = catalog;
        let best = self.refilter();
        let kept = anchor.as_ref().and_then(|anchor| self.position_of(anchor));
        let fallback = if anchor.is_some() { self.cursor } else { best };
        self.cursor = kept.unwrap_or(fallback).min(self.rows.len().saturating_sub(1));
        kept.is_some() || anchor.is_none()
    }

    /// Unmarks what is no longer as it was when marked, and says how many that was.
    pub fn drop_outdated_marks(&mut self) -> usize {
        let before = self.marked.len();
        self.marked.retain(|file, digest| self.catalog.has(file, digest.as_deref()));
        before - self.marked.len()
    }

    /// Typing selects the best match; clearing the filter keeps the selection.
    pub fn set_filter(&mut self, filter: String) {
        let anchor = self.anchor().filter(|_| filter.is_empty());
        self.filter = filter;
        let best = self.refilter();
        self.cursor = anchor.and_then(|anchor| self.position_of(&anchor)).unwrap_or(best);
    }

    /// Returns the position of the best match.
    fn refilter(&mut self) -> usize {
        let (kept, best) = filter::apply(&self.filter, &self.searchables);
        self.matches = kept.iter().map(|searchable| searchable.skill).collect();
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
            .position(|row| best.is_some_and(|best| *row == ListRow::Skill(best)))
            .unwrap_or(0)
    }

    fn regroup(&mut self) {
        let problems = if self.filter.is_empty() { self.catalog.problems.len() } else { 0 };
        let mut rows: Vec<ListRow> = (0..problems).map(ListRow::Problem).collect();
        for group in &self.groups {
            rows.push(ListRow::Group(group.clone()));
            if !self.is_folded(self.folder_of(group)) {
                rows.extend(self.matches[group.clone()].iter().copied().map(ListRow::Skill));
            }
        }
        self.rows = rows;
    }

    pub fn move_to(&mut self, position: usize) {
        self.cursor = position.min(self.rows.len().saturating_sub(1));
        self.has_moved = true;
    }

    /// Puts the cursor on a skill, unfolding and unfiltering as needed.
    pub fn reveal(&mut self, skill: &Arc<Skill>) {
        let anchor = Anchor::Skill(skill.clone());
        if self.position_of(&anchor).is_none() {
            self.folded.remove(&skill.first_verdict().source.folder);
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
    pub fn pointed_at(&self) -> Vec<&Arc<Skill>> {
        let skills: Vec<_> = match self.row() {
            Some(ListRow::Group(group)) => self.members(group).collect(),
            _ => self.skill().into_iter().collect(),
        };
        skills.into_iter().filter(|skill| skill.subject.is_some()).collect()
    }

    pub fn toggle_marks(&mut self) {
        let skills: Vec<Arc<Skill>> = self.pointed_at().into_iter().cloned().collect();
        let all_marked = skills.iter().all(|skill| self.marked.contains_key(skill.file()));
        for skill in skills {
            if all_marked {
                self.marked.remove(skill.file());
            } else {
                self.marked.insert(skill.file().to_owned(), skill.digest().map(str::to_owned));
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
