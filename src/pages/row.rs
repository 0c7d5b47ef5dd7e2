//! The pieces of a skill's line in a list, the same in the TUI and in `list`.

use super::marker;
use crate::model::{Severity, Status, Trust};
use crate::resolver::{Catalog, Skill};
use crate::text::{Line, count, look};

/// The state in one character, so that it reads without colour.
pub fn symbol(skill: &Skill) -> Line {
    let symbol = match (skill.trust, skill.needs_review()) {
        (Trust::New, true) => "?",
        (_, true) => "!",
        (Trust::Rejected, _) => "✗",
        _ if skill.status() == Status::Disabled => "-",
        (Trust::Approved, _) => "✓",
        _ => " ",
    };
    Line::new(symbol, look::trust(skill.trust, skill.needs_review()))
}

/// With its folder's name too where that differs, since two folders can claim one name.
pub fn name(skill: &Skill) -> Line {
    let name = Line::plain(crate::text::excerpt(&skill.name));
    match skill.labels.first().filter(|label| {
        !skill.name.to_lowercase().replace(' ', "-").ends_with(&label.to_lowercase())
    }) {
        Some(label) => name.with(format!(" ({label})"), look::FAINT),
        None => name,
    }
}

pub fn trust(skill: &Skill) -> Line {
    let word = if skill.subject.is_some() { skill.trust.as_str() } else { "" };
    Line::new(word, look::trust(skill.trust, skill.needs_review()))
}

/// How many findings there are of the gravest kind. Notes do not count.
pub fn findings(skill: &Skill) -> Line {
    let gravest = skill
        .findings()
        .first()
        .map(|finding| finding.severity)
        .filter(|severity| *severity != Severity::Note);
    gravest.map_or_else(Line::default, |severity| {
        let symbol = marker(severity).to_string();
        let number = Some(skill.report.count_of(severity))
            .filter(|number| *number < 10)
            .map_or("+".into(), |number| number.to_string());
        Line::new(format!("{}{number}", symbol.trim_end()), look::severity(severity))
    })
}

pub fn hosts(catalog: &Catalog, skill: &Skill) -> Line {
    let mut line = Line::default();
    for verdict in &skill.verdicts {
        let style = if catalog.is_in_use(verdict.host) {
            look::status(verdict.status)
        } else {
            look::FAINT
        };
        line.push(if line.is_empty() { "" } else { " · " }, look::FAINT);
        line.push(format!("{}: {}", verdict.host_name(), verdict.status), style);
    }
    line
}

/// Whether a host in use here has it otherwise than the list's one word says.
pub fn is_disputed(catalog: &Catalog, skill: &Skill) -> bool {
    skill
        .verdicts
        .iter()
        .any(|verdict| verdict.status != skill.status() && catalog.is_in_use(verdict.host))
}

pub fn totals(catalog: &Catalog) -> Line {
    let listed = || catalog.skills().filter(|skill| catalog.is_listed(skill));
    let mut line = match listed().filter(|skill| skill.needs_review()).count() {
        0 => Line::plain("nothing to review"),
        1 => Line::new("1 needs review", look::CAUTION.patch(look::STRONG)),
        due => Line::new(format!("{due} need review"), look::CAUTION.patch(look::STRONG)),
    };
    if !catalog.problems.is_empty() {
        line = line
            .with(" · ", look::FAINT)
            .with(count(catalog.problems.len(), "problem"), look::DANGER);
    }
    let is_shadowed = |skill: &&Skill| {
        skill.status() == Status::Shadowed
            || skill
                .verdicts
                .iter()
                .any(|way| way.status == Status::Shadowed && catalog.is_in_use(way.host))
    };
    let active = listed().filter(|skill| skill.status() == Status::Active).count();
    line.push(format!(" · {active} active"), look::FAINT);
    match listed().filter(is_shadowed).count() {
        0 => line,
        shadowed => line.with(format!(" · {shadowed} shadowed"), look::FAINT),
    }
}
