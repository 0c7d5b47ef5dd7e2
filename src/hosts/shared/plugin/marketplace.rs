//! Marketplaces: lists of plugins, each with where it comes from.

use crate::files::paths;
use crate::hosts::shared::Scan;
use crate::syntax::Syntax;
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const FILES: [&str; 5] = [
    ".claude-plugin/marketplace.json",
    ".agents/plugins/marketplace.json",
    ".agents/plugins/api_marketplace.json",
    ".cursor-plugin/marketplace.json",
    ".github/plugin/marketplace.json",
];

/// One plugin in a marketplace.
#[derive(Clone, Debug)]
pub struct Offer {
    pub name: String,
    pub marketplace: String,
    pub file: PathBuf,
    /// The folder that the marketplace's paths start from.
    pub root: PathBuf,
    /// `None` for a plugin that is fetched from elsewhere.
    pub folder: Option<PathBuf>,
    pub entry: Value,
}

impl Offer {
    pub fn id(&self) -> String {
        format!("{}@{}", self.name, self.marketplace)
    }

    fn each_in(listing: &Value, file: &Path, root: &Path) -> Vec<Self> {
        let offer = |entry: &Value| {
            let source = &entry["source"];
            let local =
                source.as_str().or(source["path"].as_str().filter(|_| source["source"] == "local"));
            let locate = |path: &str| match listing["metadata"]["pluginRoot"].as_str() {
                Some(base) if !path.starts_with('.') => paths::tidy(&root.join(base).join(path)),
                _ => paths::tidy(&root.join(path)),
            };
            Some(Self {
                name: entry["name"].as_str()?.to_owned(),
                marketplace: listing["name"].as_str().unwrap_or_default().to_owned(),
                file: file.to_owned(),
                root: root.to_owned(),
                folder: local.filter(|path| !path.contains("://")).map(locate),
                entry: entry.clone(),
            })
        };
        listing["plugins"].as_array().into_iter().flatten().filter_map(offer).collect()
    }
}

impl Scan<'_> {
    /// What the marketplaces of one folder offer.
    pub fn offers(&self, root: &Path) -> Arc<Vec<Offer>> {
        let read = |name: &&str| self.offers_in(&root.join(name), root);
        self.marketplaces.get(root, || FILES.iter().flat_map(read).collect())
    }

    fn offers_in(&self, file: &Path, root: &Path) -> Vec<Offer> {
        Offer::each_in(&self.optional_settings(file, Syntax::LooseJson), file, root)
    }

    /// What the marketplaces offer that a project's settings declare on this disk.
    pub fn offers_declared_in(&self, settings: &Value, file: &Path, owner: &Path) -> Vec<Offer> {
        let tables = ["extraKnownMarketplaces", "additionalMarketplaces"]
            .map(|key| settings[key].as_object());
        let mut offers = Vec::new();
        for (name, declared) in tables.into_iter().flatten().flatten() {
            let source = &declared["source"];
            let locate = |path| paths::tidy(&owner.join(self.env.expand_home(path)));
            let found = match (source["source"].as_str(), source["path"].as_str().map(locate)) {
                (Some("directory"), Some(folder)) => self.offers(&folder).to_vec(),
                (Some("file"), Some(file)) => {
                    let holder = paths::parent(&file);
                    let is_hidden = paths::name_of(holder).starts_with('.');
                    self.offers_in(&file, if is_hidden { paths::parent(holder) } else { holder })
                }
                _ => Offer::each_in(source, file, owner),
            };
            // Settings may know a marketplace by their own name for it, or by the one it has.
            for offer in found.into_iter().filter(|offer| offer.folder.is_some()) {
                if offer.marketplace != *name {
                    offers.push(Offer { marketplace: name.clone(), ..offer.clone() });
                }
                offers.push(offer);
            }
        }
        offers
    }
}
