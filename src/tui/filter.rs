//! Which skills a filter keeps, and which of them fits best.

use crate::resolver::Catalog;
use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher, Utf32String};
use regex::RegexBuilder;
use std::cmp::Reverse;

/// What each key needs of a listed skill, gathered once so that typing stays quick on thousands.
pub struct Candidate {
    /// Its position in the catalog.
    pub skill: usize,
    /// The same for skills in one source folder.
    pub group: usize,
    name: Utf32String,
    /// Its folder names and description.
    text: String,
}

pub fn candidates(catalog: &Catalog) -> Vec<Candidate> {
    let groups = catalog
        .skills
        .chunk_by(|a, b| a.lead().source.folder.as_os_str() == b.lead().source.folder.as_os_str());
    let grouped =
        groups.enumerate().flat_map(|(group, skills)| skills.iter().zip(std::iter::repeat(group)));
    grouped
        .enumerate()
        .filter(|(_, (skill, _))| catalog.is_listed(skill))
        .map(|(index, (skill, group))| Candidate {
            skill: index,
            group,
            name: skill.name().into(),
            text: [&skill.labels.join(" "), &*skill.lead().description].join(" "),
        })
        .collect()
}

/// The matches in their order, and the catalog position of the best one. Names match loosely.
/// Descriptions and folder names match by substring, and rank below any name.
pub fn apply<'a>(filter: &str, candidates: &'a [Candidate]) -> (Vec<&'a Candidate>, Option<usize>) {
    let wanted = filter.trim();
    if wanted.is_empty() {
        return (candidates.iter().collect(), candidates.first().map(|first| first.skill));
    }
    let pattern = Pattern::new(filter, CaseMatching::Ignore, Normalization::Smart, AtomKind::Fuzzy);
    let mut matcher = Matcher::new(Config::DEFAULT);
    let substring = RegexBuilder::new(&regex::escape(wanted)).case_insensitive(true).build().ok();
    let score = |candidate: &'a Candidate| {
        let by_name = pattern.score(candidate.name.slice(..), &mut matcher);
        let in_text =
            || substring.as_ref().is_some_and(|substring| substring.is_match(&candidate.text));
        (by_name.is_some() || in_text()).then_some((candidate, by_name))
    };
    let scored: Vec<_> = candidates.iter().filter_map(score).collect();
    let best =
        scored.iter().min_by_key(|(candidate, score)| (Reverse(*score), candidate.name.len()));
    let best = best.map(|(candidate, _)| candidate.skill);
    (scored.into_iter().map(|(candidate, _)| candidate).collect(), best)
}
