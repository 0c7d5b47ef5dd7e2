//! A plugin as one host finds it: a verdict on the whole, and one on each of its skills.

mod content;
mod layout;
mod marketplace;

pub use layout::{Layout, MANIFESTS, has_a_manifest, on_or_off};
pub use marketplace::Offer;

use super::source::Plugin;
use super::{FoundFile, Off, Scan, Source, Verdict};
use crate::content::{Entry, EntryKind};
use crate::files::{file_names, paths, portable_text};
use crate::model::Status;
use crate::syntax::Doc;
use content::Extent;
use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

/// How a host comes to a plugin.
pub struct PluginAt<'a> {
    pub host: Option<&'static str>,
    pub folder: &'a Path,
    /// What the host's settings call it: a name, or `name@marketplace`. Empty to take the manifest's.
    pub id: &'a str,
    /// The folder that the list shows it under, which also says whose it is.
    pub group: Source,
    /// Whether the host installed it, and updates it.
    pub cached: bool,
    /// The host needs one of these. If it needs none, only renaming the folder stops it.
    pub manifests: &'a [&'a str],
    /// The entry that the host goes by.
    pub offer: Option<&'a Offer>,
}

pub struct FoundPlugin {
    pub verdict: Verdict,
    pub layout: Layout,
    /// As the host reaches it.
    folder: std::path::PathBuf,
    /// For its skills.
    source: Source,
}

impl<'a> PluginAt<'a> {
    pub fn new(host: &'static str, folder: &'a Path, id: &'a str, group: Source) -> Self {
        Self { host: Some(host), folder, id, group, cached: false, manifests: &[], offer: None }
    }

    /// A plugin that lies where its marketplace says.
    pub fn offered(scan: &Scan, host: Option<&'static str>, offer: &'a Offer, id: &'a str) -> Self {
        let folder = offer.folder.as_deref().unwrap_or(&offer.root);
        let is_below = folder != offer.root && folder.starts_with(&offer.root);
        let group = if is_below { paths::parent(folder) } else { paths::parent(&offer.file) };
        let group = Source::project(scan.env, scan.env.project(), group.to_owned());
        Self { host, offer: Some(offer), ..Self::new("", folder, id, group) }
    }
}

impl Scan<'_> {
    /// `None` if nothing is there.
    pub fn plugin(&self, at: PluginAt) -> Option<FoundPlugin> {
        let folder = if at.manifests.is_empty() {
            on_or_off(self, at.folder.to_owned())?
        } else {
            at.folder.to_owned()
        };
        let real = self.tree.real(&folder).ok().filter(|real| self.tree.is_folder(real))?;
        let project = at.group.project.clone();
        let escapes = project.as_ref().is_some_and(|project| !real.starts_with(project));
        let offers = self.offers_of(&at, &real);
        let extent = match at.offer {
            _ if escapes => Extent::OnlyItsEntry,
            Some(Offer { folder: None, .. }) if !at.cached => Extent::OnlyItsEntry,
            Some(offer) if offer.folder.as_ref() == Some(&offer.root) => Extent::WhatItLoads,
            _ if project.as_ref() == Some(&real) => Extent::WhatItLoads,
            _ => Extent::WholeFolder,
        };
        let is_here = !matches!(extent, Extent::OnlyItsEntry);
        let entries = offers.iter().map(|offer| offer.entry.clone()).collect();
        let layout = if is_here { Layout::read(self, &real, entries) } else { Layout::default() };
        let own_folder = if escapes { &folder } else { &real };
        let mut definition = content::describe(self, own_folder, project, &layout, &offers, extent);
        if escapes {
            let link = Some(portable_text(&real));
            definition
                .subject
                .unread_files
                .push(Entry { link, ..Entry::new(".".into(), EntryKind::Outside) });
        }
        if let Some(offer) = offers.first().filter(|_| !is_here) {
            definition.description =
                offer.entry["description"].as_str().unwrap_or_default().to_owned();
        }

        let names = [
            offers.first().map(|offer| offer.name.as_str()),
            at.id.rsplit_once('@').map(|(name, _)| name).filter(|_| at.cached),
            layout.manifest_name(),
        ];
        let name = names
            .into_iter()
            .flatten()
            .next()
            .map_or_else(|| paths::name_of(at.folder), str::to_owned);
        let to_rename: Vec<_> = match at.manifests {
            [] => vec![
                self.tree
                    .real_or_same(paths::parent(&folder))
                    .join(folder.file_name().unwrap_or_default()),
            ],
            names => names.iter().filter_map(|name| on_or_off(self, real.join(name))).collect(),
        };
        let is_renamed = match at.manifests {
            [] => folder != at.folder,
            _ => {
                !to_rename.is_empty()
                    && to_rename
                        .iter()
                        .all(|file| file_names::strip_suffix(&paths::name_of(file)).1)
            }
        };
        let id = if at.id.is_empty() { name.clone() } else { at.id.to_owned() };
        let plugin = Plugin { id, folder: own_folder.clone(), cached: at.cached, to_rename };
        let source = Source { plugin: Some(plugin), ..at.group };
        let found = FoundFile {
            path: folder.clone(),
            renamed: is_renamed,
            ..FoundFile::at(&self.tree, own_folder.clone(), false)
        };
        let mut verdict =
            Verdict::new(at.host, &Arc::new(source.clone()), &found, Arc::new(definition));
        verdict.name = name;
        if at.host.is_some()
            && !at.manifests.is_empty()
            && !has_a_manifest(self, &real, at.manifests)
        {
            verdict.refuse(format!("its plugin has no readable {}", at.manifests[0]));
        }
        verdict
            .demote(Status::Active, "It is on, so its skills load and its hooks and servers run.");
        Some(FoundPlugin { verdict, layout, folder, source })
    }

    /// Every entry for one plugin, so that its content does not depend on which host asks.
    fn offers_of(&self, at: &PluginAt, real: &Path) -> Vec<Offer> {
        let root = at.offer.map(|offer| &offer.root).or(at.group.project.as_ref());
        let all = root.map(|root| self.offers(root)).unwrap_or_default();
        let is_here = |offer: &&Offer| {
            offer.folder.as_ref().is_some_and(|folder| folder == real || folder == at.folder)
        };
        let Some(own) = at.offer.or_else(|| all.iter().find(is_here)) else { return Vec::new() };
        let twins = all.iter().filter(|offer| offer.name == own.name && offer.folder == own.folder);
        let mut offers: Vec<Offer> = twins.cloned().collect();
        if !offers.iter().any(|offer| offer.entry == own.entry) {
            offers.push(own.clone());
        }
        offers
    }
}

impl FoundPlugin {
    /// What its skills' names start with.
    pub fn prefix(&self) -> String {
        format!("{}:", self.layout.manifest_name().unwrap_or(&self.verdict.name))
    }

    pub fn source(&self, inside: &str) -> Source {
        Source { folder: paths::tidy(&self.folder.join(inside)), ..self.source.clone() }
    }

    /// The skills in `skills/` and at the paths that it declares. `judge` is told whether the
    /// path was declared, and so may be a skill's own folder.
    pub fn skills(
        &self,
        scan: &Scan,
        judge: impl Fn(&mut Verdict, &FoundFile, &Doc, bool) + Sync,
    ) -> Vec<Verdict> {
        let (picked, mut verdicts) = (self.layout.picked_skills(), Vec::new());
        let declared = self.layout.declared("skills");
        for (path, is_declared) in
            declared.iter().map(|path| (&**path, true)).chain([("skills", false)])
        {
            let path = path.strip_suffix(file_names::SKILL_FILE).unwrap_or(path);
            let is_passed_over = !picked.is_empty()
                && !picked.iter().any(|listed| listed.starts_with(path) && is_declared);
            let source = self.source(path);
            let files = scan.skill_files(&source.folder);
            verdicts.extend(scan.judge_files(
                self.verdict.host,
                source,
                &files,
                &|verdict, found, doc| {
                    judge(verdict, found, doc, is_declared);
                    if is_passed_over {
                        verdict.demote(
                            Status::Unloaded,
                            "Its plugin's marketplace entry lists other skills.",
                        );
                        verdict.outside_agent_folders = true;
                    }
                },
            ));
        }
        // A file that two of the paths reach has the verdict that is nearer to loading.
        verdicts.sort_by_key(|verdict| (verdict.outside_agent_folders, verdict.status));
        let mut seen = HashSet::new();
        verdicts.retain(|verdict| seen.insert(verdict.path.clone()));
        verdicts
    }

    /// Each path of commands with its files. Those that it declares replace `commands/`.
    pub fn commands(&self, scan: &Scan) -> Vec<(Source, Vec<FoundFile>)> {
        let mut declared = self.layout.declared("commands");
        if declared.is_empty() {
            declared.push("commands".into());
        }
        let with_files = |path: &String| match self.file_at(scan, path) {
            Some(found) => {
                (self.source(path.rsplit_once('/').map_or("", |(folder, _)| folder)), vec![found])
            }
            None => (self.source(path), scan.markdown_files(&self.folder.join(path))),
        };
        declared.iter().map(with_files).collect()
    }

    pub fn file_at(&self, scan: &Scan, inside: &str) -> Option<FoundFile> {
        let path =
            on_or_off(scan, self.folder.join(inside)).filter(|path| scan.tree.is_file(path))?;
        let entry = scan.tree.real_or_same(paths::parent(&path)).join(path.file_name()?);
        let is_link = scan.tree.is_link(&entry);
        Some(FoundFile { path, ..FoundFile::at(&scan.tree, entry, is_link) })
    }

    /// A skill loads only if its plugin does.
    pub fn pass_on(&self, skills: &mut [Verdict]) {
        let plugin = &self.verdict;
        for skill in skills {
            match plugin.off {
                Some(Off::Renamed) => skill.switch_off(
                    Off::WithItsPlugin,
                    "Its plugin was renamed so that it does not load.",
                ),
                Some(off) => skill.switch_off(off, &plugin.reason),
                None if plugin.status != Status::Active => {
                    skill.demote(plugin.status, &plugin.reason)
                }
                None => {}
            }
        }
    }
}
