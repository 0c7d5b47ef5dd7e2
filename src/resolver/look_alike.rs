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
    let name = |index: usize| &all[index].first_verdict().name;
    let skills = (0..all.len()).into_par_iter().filter(|&index| all[index].is_a_skill());
    let shapes: Vec<_> = skills.map(|index| (index, shapes(name(index)))).collect();
    // Two different spellings of a shape are enough to give every skill one to compare with.
    let mut spellings: HashMap<&str, Vec<usize>> = HashMap::with_capacity(all.len());
    for (index, pair) in &shapes {
        for shape in pair {
            let known = spellings.entry(shape).or_default();
            if known.len() < 2 && known.iter().all(|&other| name(other) != name(*index)) {
                known.push(*index);
            }
        }
    }
    let with_its_twin = |(index, pair): &(usize, [String; 2])| {
        let mut alike = pair.iter().flat_map(|shape| &spellings[&**shape]);
        Some((*index, *alike.find(|&&other| name(other) != name(*index))?))
    };
    let pairs: Vec<(usize, usize)> = shapes.iter().filter_map(with_its_twin).collect();
    for (index, twin) in pairs {
        let twin = all[twin].first_verdict();
        let (name, place) = (excerpt(&twin.name), twin.location(env));
        let message = format!("Its name is easily taken for {name}, at {place}.");
        let found = Arc::make_mut(&mut all[index]);
        let file = found.first_verdict().main_file();
        found.location_report.add(Rule::LookAlikeName, Severity::Medium, &file, 1, || message);
    }
}
