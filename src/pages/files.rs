//! Every path of a skill, and the full lists of its findings, powers and sites.

use super::{Page, findings};
use crate::content::findings::powers;
use crate::content::{Entry, EntryKind};
use crate::resolver::Item;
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

pub fn write_entries(page: &mut Page, item: &Item) {
    if item.entries().is_empty() {
        page.warn(&item.found.first_verdict().reason);
    }
    for entry in item.entries() {
        let line = Line::plain(&entry.path).with(format!("  {}", what_is(entry)), look::FAINT);
        let gravest = item.findings().iter().find(|finding| finding.file == entry.path);
        page.link(&Line::default(), line, &entry.path, 0).flag = gravest.map(|it| it.severity);
    }
}

pub fn write(page: &mut Page, item: &Item) {
    let report = &item.report;
    write_entries(page, item);
    page.gap();
    for same in findings::alike(&report.findings) {
        findings::repeated(page, &same);
    }
    page.gap();
    let mut add = |label, text: &str| page.hang(&Line::new(label, look::FAINT), Line::plain(text));
    for power in powers::of(&report.effects).iter().filter(|_| item.found.is_a_skill()) {
        add("Can    ", &power.text);
    }
    if !report.sites.is_empty() {
        add("Sites  ", &Vec::from_iter(report.sites.iter().cloned()).join(", "));
    }
    if let Some(digest) = item.digest() {
        add("Digest ", digest);
    }
}
