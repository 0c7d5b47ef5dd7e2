//! The list's rows, cursor, folds, marks and filter. The cursor follows a skill, not an index.

use crate::resolver::{Catalog, Skill};
use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher, Utf32Str};
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub enum Item {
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
    pub items: Vec<Item>,
    pub cursor: usize,
    /// The first item on screen.
    pub top: usize,
    pub filter: String,
    /// The skills that pass the filter, in the catalog's order.
    pub matches: Vec<usize>,
    /// Each marked file with the digest it had then.
    pub marked: HashMap<PathBuf, Option<String>>,
    folded: HashSet<PathBuf>,
    matcher: Option<Matcher>,
    /// Until the user moves, the cursor stays on the first skill while more arrive.
    has_moved: bool,
}

impl List {
    pub fn new(catalog: Arc<Catalog>) -> Self {
        Self {
            catalog,
            items: Vec::new(),
            cursor: 0,
            top: 0,
            filter: String::new(),
            matches: Vec::new(),
            marked: HashMap::new(),
            folded: HashSet::new(),
            matcher: None,
            has_moved: false,
        }
    }

    pub fn item(&self) -> Option<&Item> {
        self.items.get(self.cursor)
    }

    pub fn skill(&self) -> Option<&Arc<Skill>> {
        match self.item()? {
            Item::Skill(index) => self.catalog.skills.get(*index),
            _ => None,
        }
    }

    pub fn members(&self, group: &Range<usize>) -> impl Iterator<Item = &Arc<Skill>> {
        self.matches[group.clone()].iter().map(|&index| &self.catalog.skills[index])
    }

    pub fn folder_of(&self, group: &Range<usize>) -> &Path {
        &self.catalog.skills[self.matches[group.start]].lead().source.folder
    }

    pub fn is_folded(&self, folder: &Path) -> bool {
        self.filter.is_empty() && self.folded.contains(folder)
    }

    fn anchor(&self) -> Option<Anchor> {
        Some(match self.item()? {
            Item::Group(group) => Anchor::Folder(self.folder_of(group).to_owned()),
            Item::Skill(index) => Anchor::Skill(self.catalog.skills[*index].clone()),
            Item::Problem(index) => Anchor::Problem(self.catalog.problems[*index].path.clone()),
        })
    }

    fn position_of(&self, anchor: &Anchor) -> Option<usize> {
        let find = |is_it: &dyn Fn(&Skill) -> bool| {
            self.items.iter().position(
                |item| matches!(item, Item::Skill(index) if is_it(&self.catalog.skills[*index])),
            )
        };
        match anchor {
            // A rename changes the file and keeps the place.
            Anchor::Skill(old) => find(&|skill| skill.file().as_os_str() == old.file().as_os_str())
                .or_else(|| find(&|skill| !old.places.is_empty() && skill.places.first() == old.places.first())),
            Anchor::Folder(folder) => self.items.iter().position(|item| matches!(item, Item::Group(group) if self.folder_of(group) == folder)),
            Anchor::Problem(path) => {
                self.items.iter().position(|item| matches!(item, Item::Problem(index) if self.catalog.problems[*index].path == *path))
            }
        }
    }

    /// Returns whether the cursor could stay on what it was on.
    pub fn replace_catalog(&mut self, catalog: Arc<Catalog>) -> bool {
        let anchor = self.anchor().filter(|_| self.has_moved || self.catalog.is_complete);
        self.catalog = catalog;
        let best = self.refilter();
        let kept = anchor.as_ref().and_then(|anchor| self.position_of(anchor));
        let fallback = if anchor.is_some() { self.cursor } else { best };
        self.cursor = kept.unwrap_or(fallback).min(self.items.len().saturating_sub(1));
        kept.is_some() || anchor.is_none()
    }

    /// Unmarks what is no longer as it was when marked, and says how many that was.
    pub fn drop_outdated_marks(&mut self) -> usize {
        let before = self.marked.len();
        if before > 0 {
            let digests: HashMap<&Path, Option<&str>> =
                self.catalog.skills().map(|skill| (skill.file(), skill.digest())).collect();
            self.marked.retain(|file, digest| digests.get(&**file) == Some(&digest.as_deref()));
        }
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
        let catalog = self.catalog.clone();
        let listed =
            (0..catalog.skills.len()).filter(|&index| catalog.is_listed(&catalog.skills[index]));
        let best = if self.filter.trim().is_empty() {
            self.matches = listed.collect();
            self.matches.first().copied()
        } else {
            let scored = self.score(listed);
            self.matches = scored.iter().map(|(index, _)| *index).collect();
            scored.iter().rev().max_by_key(|(_, score)| *score).map(|(index, _)| *index)
        };
        self.regroup();
        self.items
            .iter()
            .position(|item| best.is_some_and(|best| *item == Item::Skill(best)))
            .unwrap_or(0)
    }

    /// Names match loosely. Descriptions and folder names match by substring, and rank below any name.
    fn score(&mut self, skills: impl Iterator<Item = usize>) -> Vec<(usize, (u32, isize))> {
        let catalog = &self.catalog;
        let pattern =
            Pattern::new(&self.filter, CaseMatching::Ignore, Normalization::Smart, AtomKind::Fuzzy);
        let matcher = self.matcher.get_or_insert_with(|| Matcher::new(Config::DEFAULT));
        let wanted = self.filter.trim().to_lowercase();
        let mut buffer = Vec::new();
        let score = |index: usize| {
            let Skill { name, search_text, .. } = &*catalog.skills[index];
            let by_name =
                pattern.score(Utf32Str::new(name, &mut buffer), matcher).map(|score| score + 1);
            let score = by_name.or_else(|| search_text.contains(&wanted).then_some(0))?;
            Some((index, (score, -(name.len() as isize))))
        };
        skills.filter_map(score).collect()
    }

    fn regroup(&mut self) {
        let folder = |index: &usize| self.catalog.skills[*index].lead().source.folder.as_os_str();
        let mut items: Vec<Item> = (0..self.catalog.problems.len())
            .map(Item::Problem)
            .filter(|_| self.filter.is_empty())
            .collect();
        let mut start = 0;
        for group in self.matches.chunk_by(|a, b| folder(a) == folder(b)) {
            items.push(Item::Group(start..start + group.len()));
            start += group.len();
            if !self.is_folded(folder(&group[0]).as_ref()) {
                items.extend(group.iter().copied().map(Item::Skill));
            }
        }
        self.items = items;
    }

    pub fn move_to(&mut self, position: usize) {
        self.cursor = position.min(self.items.len().saturating_sub(1));
        self.has_moved = true;
    }

    /// Puts the cursor on a skill, unfolding and unfiltering as needed.
    pub fn reveal(&mut self, skill: &Arc<Skill>) {
        let anchor = Anchor::Skill(skill.clone());
        if self.position_of(&anchor).is_none() {
            self.folded.remove(&skill.lead().source.folder);
            self.filter.clear();
            self.refilter();
        }
        self.move_to(self.position_of(&anchor).unwrap_or(self.cursor));
    }

    /// Folds or unfolds the group that the cursor is in; `None` does the opposite of now.
    pub fn fold(&mut self, fold: Option<bool>) {
        let mut above = self.items.iter().enumerate().take(self.cursor + 1).rev();
        let Some((position, Item::Group(group))) =
            above.find(|(_, item)| matches!(item, Item::Group(_)))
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
        let skills: Vec<_> = match self.item() {
            Some(Item::Group(group)) => self.members(group).collect(),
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
        let lowest = (self.cursor + 2).min(self.items.len()).saturating_sub(height.max(1));
        self.top = self
            .top
            .min(self.cursor.saturating_sub(1))
            .max(lowest)
            .min(self.items.len().saturating_sub(height));
    }
}
