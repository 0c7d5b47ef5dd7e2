//! What a plugin holds, by kind, each row leading to its file.

use super::Page;
use crate::content::Origin;
use crate::content::{Entry, EntryKind, Format, Subject};
use crate::files::file_names;
use crate::model::Kind;
use crate::resolver::Item;
use crate::resolver::{Discovery, Found};
use crate::text::excerpt;
use crate::text::{Line, byte_size, count, look};

pub fn write(page: &mut Page, item: &Item, subject: &Subject) {
    let noun_of = |entry: &Entry| match subject.format_of(entry) {
        Format::Command if file_names::owns_folder(entry.path.as_ref()) => (0, "skill"),
        Format::Command | Format::Toml(_) => (1, "command"),
        Format::Agent => (2, "subagent"),
        Format::Json(_) => (4, "config file"),
        _ if item.report.scripts.contains(&entry.path) => (3, "script"),
        _ => (5, "other file"),
    };
    let entries = item.entries().iter().filter(|entry| entry.kind != EntryKind::LeftOut);
    let mut entries: Vec<_> = entries.map(|entry| (noun_of(entry), entry)).collect();
    entries.sort_by_key(|(noun, _)| *noun);
    for group in entries.chunk_by(|a, b| a.0 == b.0) {
        page.gap();
        page.title(count(group.len(), group[0].0.1));
        for (_, entry) in group {
            let line =
                Line::plain(&entry.path).with(format!("  {}", byte_size(entry.size)), look::FAINT);
            page.link(&Line::plain("  "), line, &entry.path, 0);
        }
    }
}

/// Names the plugins that hold a skill or share its name, since installing one brings far more.
pub fn write_those_of(page: &mut Page, discovery: &Discovery, skill: &Found) {
    let plugins =
        discovery.found.iter().filter(|it| it.kind() == Kind::Plugin && skill.is_a_skill());
    for plugin in plugins {
        let relation = match plugin.skills.iter().any(|held| held.id == skill.id) {
            true => "It is part of",
            false if plugin.name == skill.name => "It shares its name with",
            false => continue,
        };
        let report = discovery.read_item(&discovery.tree(), plugin).report.clone();
        let hooks =
            report.effects.iter().filter(|it| matches!(it.origin, Origin::Hook { .. })).count();
        let servers =
            report.effects.iter().filter(|it| matches!(it.origin, Origin::Server(_))).count();
        let parts =
            [(hooks, "hook"), (servers, "server")].into_iter().filter(|(number, _)| *number > 0);
        let parts = Vec::from_iter(parts.map(|(number, noun)| count(number, noun))).join(" and ");
        let parts = if parts.is_empty() { parts } else { format!(", which has {parts}") };
        let (name, word) = (excerpt(&plugin.name), discovery.word_for(plugin));
        page.plain(format!("{relation} the plugin {name}{parts}. Show that with {word}"));
    }
}
