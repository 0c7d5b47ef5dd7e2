//! Copilot CLI's list of skills, in the order of their ranks. From the first one that does not fit
//! its budget, it gives only names.

use crate::files::Env;
use crate::hosts::budget::{Unit, fit, listed, utf16_length};
use crate::hosts::{Budget, Cut, Verdict};
use crate::model::Scope;

const TAGS: usize =
    "<skill>\n  <name></name>\n  <description></description>\n  <location></location>\n</skill>\n"
        .len();

/// The length of a skill's entry, with its text measured by `length`.
fn entry(skill: &Verdict, length: fn(&str) -> usize) -> usize {
    let escape = |byte| match byte {
        b'<' | b'>' => "&lt;".len() - 1,
        b'&' => "&amp;".len() - 1,
        b'"' | b'\'' => "&quot;".len() - 1,
        _ => 0,
    };
    let escaped = |text: &str| length(text) + text.bytes().map(escape).sum::<usize>();
    let location = match skill.scope() {
        _ if skill.source.plugin.is_some() => "plugin",
        Scope::Project => "project",
        _ => "user",
    };
    TAGS + escaped(&skill.name) + escaped(&skill.description) + location.len()
}

/// `is_in_use` is false for someone who does not have it, to whom its order is no finding.
pub fn apply(env: &Env, skills: &mut [Verdict], is_in_use: bool) -> Budget {
    let limit = env.var("SKILL_CHAR_BUDGET").and_then(|it| it.parse().ok()).unwrap_or(15_000);
    let mut skills = listed(skills);
    let costs = Vec::from_iter(skills.iter().map(|skill| entry(skill, utf16_length)));
    let budget = Budget::new(0, costs.iter().sum(), limit, Unit::Characters);
    let fits = fit(
        &mut skills,
        &costs,
        is_in_use.then_some("Copilot CLI drops the descriptions of"),
        |costs| {
            let mut used = 0;
            let add = |cost: &usize| {
                used += cost;
                used <= limit
            };
            costs.iter().map(add).collect()
        },
    );
    let caveat = format!(
        "Its description is cut: the list has passed its budget of {} by this skill, so the model gets only its name.",
        budget.size()
    );
    for (skill, fits) in skills.into_iter().zip(fits) {
        match fits {
            true => skill.sent = Some(entry(skill, str::len)),
            false => skill.cut_to(skill.name.len() + ", ".len(), Cut::NameOnly, &caveat),
        }
    }
    budget
}
