//! What a plugin's content is. It is the same where it is published and where it is installed,
//! so that an approval of the one holds for the other.

use super::Offer;
use super::layout::{ENTRY, Layout, on_or_off};
use crate::content::{Excerpt, Shape, Subject, effects};
use crate::files::{MARKDOWN_BYTES, paths};
use crate::hosts::shared::{Definition, NamedFiles, Scan};
use crate::model::Kind;
use serde_json::Value;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

const ACTING_KEYS: [&str; 4] = ["hooks", "mcpServers", "lspServers", "monitors"];
const NOT_HERE: &str = "the plugin's own files, which are not in this repository";

pub enum Extent {
    WholeFolder,
    /// Its folder is a whole repository, most of which is not the plugin.
    WhatItLoads,
    /// It is fetched from elsewhere, or lies outside the project.
    OnlyItsEntry,
}

pub fn describe(
    scan: &Scan,
    folder: &Path,
    project: Option<PathBuf>,
    layout: &Layout,
    offers: &[Offer],
    extent: Extent,
) -> Definition {
    let mut subject = Subject::new(Kind::Plugin, folder.to_owned(), project, &scan.checkouts);
    (subject.folder, subject.shape) = (folder.to_owned(), Shape::NamedFiles);
    subject.formats = layout.formats();
    let mut definition = Definition::new(subject);
    let description = match (&extent, offers) {
        (Extent::OnlyItsEntry, [offer, ..]) => &offer.entry["description"],
        _ => layout.field("description"),
    };
    definition.description = description.as_str().unwrap_or_default().to_owned();
    definition.subject.formats.insert(0, (Excerpt::NAME.into(), ENTRY));
    definition.subject.excerpt = excerpt_of(offers, matches!(extent, Extent::OnlyItsEntry));
    match extent {
        Extent::WholeFolder => {
            follow_its_commands(scan, layout, &mut definition);
            definition.subject.named_folders.push(String::new());
        }
        Extent::WhatItLoads => _ = add_loaded_paths(scan, layout, &mut definition),
        Extent::OnlyItsEntry => definition.not_followed.push(NOT_HERE.into()),
    }
    definition
}

/// Of several entries for one plugin, each that says something else is kept.
fn excerpt_of(offers: &[Offer], with_source: bool) -> Option<Box<Excerpt>> {
    let mut fields = Vec::new();
    for offer in offers {
        for key in ACTING_KEYS.into_iter().chain(with_source.then_some("source")) {
            let field = offer.entry.get(key).map(|value: &Value| format!("\"{key}\": {value:#}"));
            fields.extend(field.filter(|field| !fields.contains(field)));
        }
    }
    let file = offers.first().filter(|_| !fields.is_empty())?.file.clone();
    Some(Box::new(Excerpt { file, text: format!("{{\n{}\n}}\n", fields.join(",\n")) }))
}

/// A plugin in a project can run the project's files, which are no part of its folder. A script
/// that a command names becomes an item of its own, and all else joins the plugin.
fn follow_its_commands(scan: &Scan, layout: &Layout, definition: &mut Definition) {
    let mut reached = definition.clone();
    let scripts = add_loaded_paths(scan, layout, &mut reached);
    let subject = &mut definition.subject;
    let files = reached.subject.reach.values().flat_map(|tree| tree.iter().map(|it| &it.path));
    let outside = BTreeSet::from_iter(files.filter(|name| name.starts_with("../")));
    for name in outside.into_iter().filter(|name| reached.subject.named_files.contains(name)) {
        match subject.locate(name) {
            script if scripts.contains(&script) => definition.runs_outside.push(script),
            _ => subject.named_files.push(name.clone()),
        }
    }
    (subject.parts, subject.reach) = (reached.subject.parts.clone(), reached.subject.reach.clone());
    subject.parts.retain(|name, _| name.starts_with("../"));
    definition.not_followed = reached.not_followed;
    for file in &definition.runs_outside {
        definition.not_followed.push(format!("{} (outside the plugin)", scan.env.short(file)));
    }
    // All of an installed plugin counts anyway.
    let is_installed = subject.project.is_none();
    definition.loaded_part =
        (is_installed && reached.unreadable.is_none()).then(|| reached.subject.into());
    definition.unreadable = reached.unreadable.filter(|_| !is_installed);
}

/// With all that its hooks and servers run. Returns the scripts that those name.
fn add_loaded_paths(
    scan: &Scan,
    layout: &Layout,
    definition: &mut Definition,
) -> BTreeSet<PathBuf> {
    let folder = definition.subject.folder.clone();
    let entry = definition.subject.excerpt.as_ref();
    let mut declared = Vec::from_iter(
        entry.map(|entry| (effects::read(&entry.text, ENTRY), folder.join("plugin.json"))),
    );
    let mut files = Vec::new();
    for name in layout.loaded_paths() {
        let Some(path) = on_or_off(scan, folder.join(&name)) else { continue };
        if scan.tree.is_folder(&path) {
            definition.subject.named_folders.push(name);
            continue;
        }
        let format = definition.subject.formats.iter().find(|(glob, _)| paths::fits(glob, &name));
        if let Some((_, format)) =
            format.filter(|_| scan.tree.destination(&path).starts_with(&folder))
        {
            let bytes = scan.tree.read(&path, MARKDOWN_BYTES).unwrap_or_default();
            declared.push((effects::read(&String::from_utf8_lossy(&bytes), *format), path.clone()));
        }
        files.push(path);
    }
    let mut named = NamedFiles::new(scan, definition);
    for file in &files {
        named.add(file);
    }
    for (declared, file) in &declared {
        if let Ok(declared) = declared {
            named.follow(declared, file, &folder);
        }
    }
    named.finish()
}
