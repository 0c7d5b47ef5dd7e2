//! Codex's list of skills. Past its budget the descriptions shrink evenly, and then skills are left
//! out. Codex 0.177 sends no descriptions at all, unless `omit_skill_descriptions` is off.

use super::project::Project;
use crate::hosts::budget::{Unit, fit, listed};
use crate::hosts::{Budget, Cut, Verdict};
use crate::model::Scope;
use crate::text::with_commas;

/// In tokens. Most of its models have this one, and it is assumed of one that it does not know.
const USUAL_WINDOW: u64 = 272_000;
const LARGEST_BUDGET: u64 = 10_000;
const LONGEST_DESCRIPTION: usize = 1024;
/// What the names of its own skills take. It writes them to disk at its first start.
const BUILT_IN_TOKENS: usize = 50;

/// The bytes of a skill's line without a description. A short name stands for its folder.
fn bare_line(skill: &Verdict) -> usize {
    let path = skill.path.as_ref().and_then(|path| path.strip_prefix(&skill.source.folder).ok());
    "- : (file: r0/)\n".len() + skill.name.len() + path.map_or(0, |path| path.as_os_str().len())
}

/// The same with at most so many characters of its description.
fn line(skill: &Verdict, characters: usize) -> usize {
    let may_be_longer = skill.description.len() > characters;
    let cut_at = may_be_longer
        .then(|| skill.description.char_indices().nth(characters))
        .flatten()
        .map(|(at, _)| at);
    bare_line(skill) + cut_at.unwrap_or(skill.description.len()) + usize::from(characters > 0)
}

fn tokens(bytes: usize) -> usize {
    bytes.div_ceil(4)
}

/// `is_in_use` is false for someone who does not have Codex, to whom its order is no finding.
pub fn apply(project: &Project, skills: &mut [Verdict], is_in_use: bool) -> Budget {
    let setting = |pointer| project.configs.iter().rev().find_map(|config| config.pointer(pointer));
    let number = |pointer| setting(pointer).and_then(|it| it.as_u64()).filter(|it| *it > 0);
    let given = number("/skills/max_context_tokens").map(|given| given.min(LARGEST_BUDGET));
    let limit =
        given.unwrap_or(number("/model_context_window").unwrap_or(USUAL_WINDOW) / 50) as usize;
    let sends_descriptions =
        setting("/features/omit_skill_descriptions").is_some_and(|it| *it == false);

    let mut skills = listed(skills);
    let has_its_own = skills.iter().any(|skill| skill.source.folder.ends_with(".system"));
    let reserved = if has_its_own { 0 } else { BUILT_IN_TOKENS };
    let total = |skills: &[&mut Verdict], characters: usize| {
        reserved + skills.iter().map(|skill| tokens(line(skill, characters))).sum::<usize>()
    };
    let (bare, full) = (total(&skills, 0), total(&skills, LONGEST_DESCRIPTION));
    let wanted = if sends_descriptions { full } else { bare };
    let budget = Budget::new(reserved, wanted - reserved, limit, Unit::Tokens);
    let source = if given.is_some() { "" } else { ", which is 2% of the model's window" };
    let size = format!("the budget of {}{source}", budget.size());

    let kept = match sends_descriptions && bare <= limit {
        true if full <= limit => LONGEST_DESCRIPTION,
        true => Vec::from_iter(1..LONGEST_DESCRIPTION)
            .partition_point(|&it| total(&skills, it) <= limit),
        false => 0,
    };
    let (cut, caveat) = match kept {
        LONGEST_DESCRIPTION => (
            Cut::Shortened,
            "Its description is cut after 1,024 characters, the limit for one skill.".into(),
        ),
        0 if !sends_descriptions => (
            Cut::NameOnly,
            format!(
                "Its description is cut: Codex lists only names and paths, and these descriptions would not fit {size}."
            ),
        ),
        0 => (Cut::NameOnly, format!("Its description is cut, to fit {size}.")),
        _ => (
            Cut::Shortened,
            format!(
                "Its description is cut after about {} characters, to fit {size}.",
                with_commas(kept)
            ),
        ),
    };

    let mut fits = vec![true; skills.len()];
    if bare > limit {
        let rank = |skill: &Verdict| (skill.scope() != Scope::System, skill.scope());
        skills.sort_by(|a, b| (rank(a), &a.name, &a.path).cmp(&(rank(b), &b.name, &b.path)));
        let costs = Vec::from_iter(skills.iter().map(|skill| tokens(bare_line(skill))));
        fits = fit(&mut skills, &costs, is_in_use.then_some("Codex leaves out"), |costs| {
            let mut room = limit.saturating_sub(reserved);
            let take = |cost: &usize| room.checked_sub(*cost).map(|left| room = left).is_some();
            costs.iter().map(take).collect()
        });
    }
    let left_out = format!(
        "It is cut from the model's list: the skills before it fill {size}. You can still call it by name."
    );
    for (skill, fits) in skills.into_iter().zip(fits) {
        let sent = line(skill, kept);
        let is_short = sent < line(skill, usize::MAX) && (sends_descriptions || full > limit);
        match (fits, is_short) {
            (false, _) => skill.cut_to(0, Cut::LeftOut, &left_out),
            (true, true) => skill.cut_to(sent, cut, &caveat),
            (true, false) => skill.sent = Some(sent),
        }
        if !sends_descriptions {
            skill.reason += " It sends a skill's name and path, and no description.";
        }
    }
    budget
}
