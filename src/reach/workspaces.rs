//! The packages of a JavaScript project that has several.

use super::repo::Repo;
use crate::syntax::{Header, Node};
use std::path::{Path, PathBuf};

pub const MANIFEST: &str = "package.json";

pub struct Package {
    pub folder: PathBuf,
    pub manifest: Node,
}

impl Package {
    pub fn name(&self) -> &str {
        self.manifest.text_of("name").unwrap_or_default()
    }
}

/// Those that `folder`, or a folder above it, lists.
pub fn packages(repo: &Repo, folder: &Path) -> Vec<Package> {
    let mut packages = Vec::new();
    for top in folder.ancestors().take_while(|above| above.starts_with(repo.root)) {
        let of_pnpm = repo.text(&top.join("pnpm-workspace.yaml"));
        let of_pnpm = Header::of_yaml(of_pnpm.as_deref().unwrap_or_default()).fields;
        let manifest = repo.json(&top.join(MANIFEST));
        let lists = [of_pnpm.get("packages"), manifest.get("workspaces")];
        for (_, glob) in lists.into_iter().flatten().flat_map(Node::strings) {
            for file in repo.glob(top, &format!("{glob}/{MANIFEST}")) {
                if repo.is_file(&file) {
                    let folder = crate::files::paths::parent(&file).to_owned();
                    packages.push(Package { folder, manifest: repo.json(&file) });
                }
            }
        }
    }
    packages
}
