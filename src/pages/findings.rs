//! A finding as a line, with the mark of its severity.

use super::Page;
use crate::model::{Finding, Severity};
use crate::text::{Line, look};

pub fn marker(severity: Severity) -> Line {
    let symbol = match severity {
        Severity::High => "▲ ",
        Severity::Medium => "△ ",
        Severity::Note => "· ",
    };
    Line::new(symbol, look::severity(severity))
}

/// Gathers the findings that differ only in where they are.
pub fn alike(findings: &[Finding]) -> Vec<Vec<&Finding>> {
    let (mut groups, mut positions) = (Vec::<Vec<_>>::new(), std::collections::HashMap::new());
    for found in findings {
        let position =
            *positions.entry((found.severity, found.rule, &found.message)).or_insert(groups.len());
        groups.resize_with(groups.len().max(position + 1), Vec::new);
        groups[position].push(found);
    }
    groups
}

pub fn finding(page: &mut Page, finding: &Finding) {
    repeated(page, &[finding]);
}

pub fn repeated(page: &mut Page, same: &[&Finding]) {
    let Finding { rule, severity, file, line, message } = same[0];
    let times = if same.len() > 1 { format!("×{} ", same.len()) } else { String::new() };
    let text = Line::new(rule.as_str(), look::severity(*severity))
        .with(format!(" {file}:{line} {times}"), look::FAINT)
        .with(message, look::PLAIN);
    page.hang(&marker(*severity), text);
}
