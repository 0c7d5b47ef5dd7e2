//! Which skills a filter keeps, and which of them fits best.

use crate::pages::search;
use crate::resolver::{Catalog, Discovery, Found, Item};
use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher, Utf32String};
use regex::RegexBuilder;
use std::cmp::Reverse;

/// What each key needs of a listed skill, gathered once so that typing stays quick on thousands.
pub struct Searchable {
    /// Its position in the catalog.
    pub item: usize,
    /// The same for skills in one source folder.
    pub group: usize,
    name: Utf32String,
    /// Its folder names and description.
    text: String,
}

pub fn searchables<'a>(discovery: &'a Discovery) -> Vec<Searchable> {
    let folder = |item: &'a Found| item.first_verdict().source.folder.as_os_str();
    let (mut searchables, mut group) = (Vec::new(), 0);
    for (index, item) in discovery.found.iter().enumerate() {
        group += usize::from(index > 0 && folder(item) != folder(&discovery.found[index - 1]));
        if discovery.is_listed(item) {
            let text = [&item.labels.join(" "), &*item.first_verdict().description].join(" ");
            searchables.push(Searchable {
                item: index,
                group,
                name: item.name.as_str().into(),
                text,
            });
        }
    }
    searchables
}

/// A filter, taken apart.
#[derive(Default)]
pub struct Terms {
    pub name: String,
    pub texts: Vec<String>,
    /// Such as `is` and `changed`.
    properties: Vec<(String, String)>,
}

impl Terms {
    pub fn of(filter: &str) -> Self {
        let mut terms = Self::default();
        for word in filter.split_whitespace() {
            match word.split_once(':') {
                Some(("text", "")) => {}
                Some(("text", text)) => terms.texts.push(text.to_owned()),
                Some((key @ ("is" | "kind" | "has"), value)) => {
                    terms.properties.push((key.into(), value.to_lowercase()))
                }
                _ => terms.name += &format!("{word} "),
            }
        }
        terms
    }

    /// The start of a value will do, so that the list narrows while it is typed.
    pub fn allow(&self, discovery: &Discovery, item: Option<&Item>) -> bool {
        self.properties.iter().all(|(key, value)| {
            let Some(item) = item.filter(|item| item.found.subject.is_some()) else { return false };
            let fits = |word: &str| word.starts_with(value);
            match &**key {
                "kind" => fits(item.kind().as_str()),
                "is" => {
                    fits(item.trust.as_str())
                        || fits(item.found.status().on_screen())
                        || item.is_unread && fits("unread")
                        || fits(discovery.leading_status(&item.found).on_screen())
                        || fits("duplicate") && discovery.is_a_duplicate(&item.found)
                        || fits("cut") && discovery.is_cut(&item.found)
                        || item.excuse.is_some() && fits("passed")
                }
                _ => {
                    item.findings().iter().any(|found| fits(found.severity.as_str()))
                        || item.report.effects.iter().any(|effect| fits(effect.kind.as_str()))
                }
            }
        })
    }
}

/// What the list would show under this filter, for a command.
pub fn matching<'a>(catalog: &'a Catalog, filter: &str) -> Vec<&'a Item> {
    let (discovery, terms) = (&*catalog.discovery, Terms::of(filter));
    let (all, tree) = (searchables(discovery), discovery.tree());
    let passes = |&&Searchable { item, .. }: &&Searchable| {
        let item = &catalog.items[item];
        terms.allow(discovery, Some(item)) && search::has_all(&tree, &item.found, &terms.texts)
    };
    let (kept, _) = apply(&terms.name, all.iter().filter(passes));
    kept.into_iter().map(|kept| &*catalog.items[kept.item]).collect()
}

/// The matches in their order, and the catalog position of the best one. Names match loosely.
/// Descriptions and folder names match by substring, and rank below any name.
pub fn apply<'a>(
    filter: &str,
    searchables: impl Iterator<Item = &'a Searchable>,
) -> (Vec<&'a Searchable>, Option<usize>) {
    let wanted = filter.trim();
    if wanted.is_empty() {
        let all: Vec<_> = searchables.collect();
        let first = all.first().map(|first| first.item);
        return (all, first);
    }
    let pattern = Pattern::new(filter, CaseMatching::Ignore, Normalization::Smart, AtomKind::Fuzzy);
    let mut matcher = Matcher::new(Config::DEFAULT);
    let substring = RegexBuilder::new(&regex::escape(wanted)).case_insensitive(true).build().ok();
    let score = |searchable: &'a Searchable| {
        let by_name = pattern.score(searchable.name.slice(..), &mut matcher);
        let in_text =
            || substring.as_ref().is_some_and(|substring| substring.is_match(&searchable.text));
        (by_name.is_some() || in_text()).then_some((searchable, by_name))
    };
    let scored: Vec<_> = searchables.filter_map(score).collect();
    let best =
        scored.iter().min_by_key(|(searchable, score)| (Reverse(*score), searchable.name.len()));
    let best = best.map(|(searchable, _)| searchable.item);
    (scored.into_iter().map(|(searchable, _)| searchable).collect(), best)
}
