//! `look-alike-name`: names that differ but read the same.

use super::Found;
use crate::files::Env;
use crate::model::{Rule, Severity};
use crate::text::excerpt;
use crate::text::invisible::class_of;
use foldhash::{HashMap, HashMapExt};
use rayon::prelude::*;
use std::sync::Arc;
use unicode_security::skeleton;

/// Lower case can hide one likeness (`I`, `l`) and reveal another (`M`, `rn`), so both are tried.
fn shapes(name: &str) -> [String; 2] {
    let visible: String = name.chars().take(200).filter(|c| class_of(*c).is_none()).collect();
    let shape = |text: &str| skeleton(text).collect::<String>().to_lowercase().replace('_', "-");
    let (as_written, lower_case) = (shape(&visible), visible.to_lowercase());
    let in_lower_case = if lower_case == visible { as_written.clone() } else { shape(&lower_case) };
    [as_written, in_lower_case]
}

pub fn report(env: &Env, all: &mut [Arc<Found>]) {
    let shapes: Vec<[String; 2]> =
        all.par_iter().map(|found| shapes(&found.first_verdict().name)).collect();
    // Two different spellings of a shape are enough to give every skill one to compare with.
    let mut spellings: HashMap<&str, Vec<usize>> = HashMap::with_capacity(all.len());
    let differ = |a: usize, b: usize| {
        all[a].is_a_skill()
            && all[b].is_a_skill()
            && all[a].first_verdict().name != all[b].first_verdict().name
    };
    for (index, shape) in shapes
        .iter()
        .enumerate()
        .flat_map(|(index, pair)| pair.iter().map(move |shape| (index, shape)))
    {
        let known = spellings.entry(shape).or_default();
        if all[index].is_a_skill()
            && known.len() < 2
            && known.iter().all(|&other| differ(index, other))
        {
            known.push(index);
        }
    }
    let twin_of = |index: usize| {
        shapes[index]
            .iter()
            .flat_map(|shape| &spellings[&**shape])
            .find(|&&other| differ(index, other))
    };
    let pairs: Vec<(usize, usize)> =
        (0..all.len()).filter_map(|index| Some((index, *twin_of(index)?))).collect();
    for (index, other) in pairs {
        let other = all[other].first_verdict();
        let message = format!(
            "Its name is easily taken for {}, at {}.",
            excerpt(&other.name),
            other.location(env)
        );
        let found = Arc::make_mut(&mut all[index]);
        let file = found.first_verdict().main_file();
        found.location_report.add(Rule::LookAlikeName, Severity::Medium, &file, 1, || message);
    }
}
