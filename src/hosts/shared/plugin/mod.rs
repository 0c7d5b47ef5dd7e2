//! A plugin as one host finds it: a verdict on the whole, and one on each of its skills.

mod content;
mod layout;
mod marketplace;

pub use layout::{Layout, MANIFESTS, PROMPT_FILE, has_a_manifest, on_or_off};
pub use marketplace::Offer;

use super::found::in_its_real_folder;
use super::source::Plugin;
use super::{FoundFile, Off, Scan, Source, Verdict};
use crate::content::{Entry, EntryKind};
use crate::files::{file_names, paths, portable_text};
use crate::model::Status;
use crate::syntax::Doc;
use content::Extent;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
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
    folder: PathBuf,
}

/// The plugins that a host finds, and their skills.
#[derive(Default)]
pub struct Plugins {
    pub verdicts: Vec<Verdict>,
    pub skills: Vec<Verdict>,
}

impl Plugins {
    pub fn add(&mut self, skills: Vec<Verdict>, plugin: FoundPlugin) {
        self.skills.extend(plugin.pass_on(skills));
        self.verdicts.push(plugin.verdict);
    }
}

impl<'a> PluginAt<'a> {
    pub fn new(host: &'static str, folder: &'a Path, id: &'a str, group: Source) -> Self {
        Self { host: Some(host), folder, id, group, cached: false, manifests: &[], offer: None }
    }

    /// One that the host installed, unless its folders lie in the project.
    pub fn installed(host: &'static str, folder: &'a Path, id: &'a str, group: Source) -> Self {
        Self { cached: group.project.is_none(), ..Self::new(host, folder, id, group) }
    }
}

impl Scan<'_> {
    /// A plugin that lies where its marketplace says.
    pub fn offered_plugin(&self, host: Option<&'static str>, offer: &Offer) -> Option<FoundPlugin> {
        let (id, folder) = (offer.id(), offer.folder.as_deref().unwrap_or(&offer.root));
        let is_below = folder != offer.root && folder.starts_with(&offer.root);
        let group = paths::parent(if is_below { folder } else { &offer.file });
        let at = PluginAt::new("", folder, &id, Source::in_checkout(self.env, group));
        self.plugin(PluginAt { host, offer: Some(offer), ..at })
    }

    /// The plugin that `--plugin-dir` names.
    pub fn plugin_from_argument(&self, host: &'static str) -> Option<FoundPlugin> {
        let folder = self.env.plugin_argument.as_ref()?;
        self.plugin(PluginAt::new(host, folder, "", Source::in_checkout(self.env, folder)))
    }

    /// `None` if nothing is there.
    pub fn plugin(&self, at: PluginAt) -> Option<FoundPlugin> {
        if self.is_passed_over(&at.group.folder) {
            return None;
        }
        let folder = match at.manifests {
            [] => on_or_off(self, at.folder.to_owned())?,
            _ => at.folder.to_owned(),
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
        let layout = match extent {
            Extent::OnlyItsEntry => Layout::default(),
            _ => Layout::read(self, &real, &offers),
        };
        let own_folder = if escapes { &folder } else { &real };
        let mut definition = content::describe(self, own_folder, project, &layout, &offers, extent);
        if escapes {
            let outside = Entry::new(".".into(), EntryKind::Outside);
            let link = Some(portable_text(&real));
            definition.subject.unread_files.push(Entry { link, ..outside });
        }

        let offered_as = offers.first().map(|offer| offer.name.as_str());
        let installed_as = at.id.rsplit_once('@').map(|(name, _)| name).filter(|_| at.cached);
        let name = offered_as.or(installed_as).or(layout.manifest_name());
        let name = name.map_or_else(|| paths::name_of(at.folder), str::to_owned);
        let is_off = |file: &PathBuf| file_names::strip_suffix(&paths::name_of(file)).1;
        let (renamed, to_rename) = if at.manifests.is_empty() {
            (folder != at.folder, vec![in_its_real_folder(&self.tree, &folder)])
        } else {
            let files = at.manifests.iter().filter_map(|name| on_or_off(self, real.join(name)));
            let files = Vec::from_iter(files);
            (!files.is_empty() && files.iter().all(is_off), files)
        };
        let id = if at.id.is_empty() { &name } else { at.id }.to_owned();
        let plugin = Plugin { id, folder: own_folder.clone(), cached: at.cached, to_rename };
        let source = Arc::new(Source { plugin: Some(plugin), ..at.group });
        let found = FoundFile::at(&self.tree, own_folder.clone(), false);
        let found = FoundFile { path: folder.clone(), renamed, ..found };
        let mut verdict = Verdict::new(at.host, &source, &found, Arc::new(definition));
        verdict.name = name;
        if let (Some(_), [usual, ..]) = (at.host, at.manifests)
            && !has_a_manifest(self, &real, at.manifests)
        {
            verdict.refuse(format!("its plugin has no readable {usual}"));
        }
        let reason = "It is on, so its skills load and its hooks and servers run.";
        verdict.demote(Status::Active, reason);
        Some(FoundPlugin { verdict, layout, folder })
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
        let folder = paths::tidy(&self.folder.join(inside));
        Source { folder, ..Source::clone(&self.verdict.source) }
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
        let paths = declared.iter().map(|path| (&**path, true)).chain([("skills", false)]);
        for (path, is_declared) in paths {
            let path = path.strip_suffix(file_names::SKILL_FILE).unwrap_or(path);
            let is_passed_over = !picked.is_empty()
                && !picked.iter().any(|listed| listed.starts_with(path) && is_declared);
            let judge = |verdict: &mut Verdict, found: &FoundFile, doc: &Doc| {
                judge(verdict, found, doc, is_declared);
                if is_passed_over {
                    let reason = "Its plugin's marketplace entry lists other skills.";
                    verdict.demote(Status::Unloaded, reason);
                    verdict.outside_agent_folders = true;
                }
            };
            let source = self.source(path);
            let files = scan.skill_files(&source.folder);
            verdicts.extend(scan.judge_files(self.verdict.host, source, &files, &judge));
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
        let path = on_or_off(scan, self.folder.join(inside))?;
        scan.tree.is_file(&path).then(|| FoundFile::reached_by(&scan.tree, path))
    }

    /// A skill loads only if its plugin does.
    pub fn pass_on(&self, mut skills: Vec<Verdict>) -> Vec<Verdict> {
        let Verdict { off, status, reason, .. } = &self.verdict;
        let renamed = "Its plugin was renamed so that it does not load.";
        for skill in &mut skills {
            match off {
                Some(Off::Renamed) => skill.switch_off(Off::WithItsPlugin, renamed),
                Some(off) => skill.switch_off(*off, reason),
                None if *status != Status::Active => skill.demote(*status, reason),
                None => {}
            }
        }
        skills
    }
}
