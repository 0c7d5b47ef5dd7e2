//! Every path of a skill, and the full lists of its findings, powers and sites.

use super::{Page, Reading, summary};
use crate::content::findings::powers;
use crate::content::{Entry, EntryKind};
use crate::text::{Line, byte_size, look};

pub fn what_is(entry: &Entry) -> String {
    let target = entry.link.as_deref().unwrap_or("another place");
    match entry.kind {
        _ if entry.is_secret => "private, so it counts by its hash and is not shown".into(),
        EntryKind::LeftOut => "left out of the digest".into(),
        EntryKind::Escaping => format!("a link out of the project, to {target}, never read"),
        EntryKind::Outside => {
            "outside the project, so it counts by its path and is never read".into()
        }
        EntryKind::Private => "private, so it counts by its path and is never read".into(),
        EntryKind::Dangling => format!("a link to {target}, which leads nowhere"),
        EntryKind::Link => format!("a link to {target}"),
        EntryKind::Main | EntryKind::File => {
            let mode = if entry.executable { ", executable" } else { "" };
            let link =
                entry.link.as_ref().map_or(String::new(), |target| format!(", a link to {target}"));
            format!("{}{mode}{link}", byte_size(entry.size))
        }
    }
}

pub fn write_entries(page: &mut Page, reading: &Reading) {
    let item = &reading.item;
    if item.entries().is_empty() {
        page.say(&item.found.first_verdict().reason, look::CAUTION);
    }
    for entry in item.entries() {
        let (first_row, line) = (
            page.rows.len(),
            Line::plain(&entry.path).with(format!("  {}", what_is(entry)), look::FAINT),
        );
        page.link(&Line::default(), line, &entry.path, 0);
        let gravest = item.findings().iter().find(|finding| finding.file == entry.path);
        page.rows[first_row].flag = gravest.map(|finding| finding.severity);
    }
}

pub fn write(page: &mut Page, reading: &Reading) {
    let report = &reading.item.report;
    write_entries(page, reading);
    page.gap();
    for same in summary::alike(report.findings.iter()) {
        summary::repeated_finding(page, &same);
    }
    page.gap();
    for power in powers::of(&report.effects).iter().filter(|_| reading.item.found.is_a_skill()) {
        page.hang(&Line::new("Can    ", look::FAINT), Line::plain(&power.text));
    }
    if !report.sites.is_empty() {
        let sites: Vec<&str> = report.sites.iter().map(String::as_str).collect();
        page.hang(&Line::new("Sites  ", look::FAINT), Line::plain(sites.join(", ")));
    }
    if let Some(digest) = reading.item.digest() {
        page.hang(&Line::new("Digest ", look::FAINT), Line::plain(digest));
    }
}
