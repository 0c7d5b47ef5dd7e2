//! The packages of a JavaScript or Python project that has several.

use super::repo::Repo;
use crate::files::paths;
use crate::syntax::{Header, Node, config};
use crate::text::is_among;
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
                    let folder = paths::parent(&file).to_owned();
                    packages.push(Package { folder, manifest: repo.json(&file) });
                }
            }
        }
    }
    packages
}

/// The nearest package, which may import itself by name, and the folders that it depends on.
pub fn own_and_linked(repo: &Repo, folder: &Path) -> Vec<Package> {
    let Some(file) = repo.nearest(folder, MANIFEST) else { return Vec::new() };
    let (top, manifest) = (paths::parent(&file), repo.json(&file));
    let tables = ["dependencies", "devDependencies"].into_iter().filter_map(|it| manifest.get(it));
    let linked = |(_, source): (&Node, &Node)| {
        let (_, path) = source.text()?.split_once(':').filter(|it| is_among(it.0, "file link"))?;
        let folder = paths::tidy(&top.join(path));
        Some(Package { manifest: repo.json(&folder.join(MANIFEST)), folder })
    };
    let mut packages = Vec::from_iter(tables.flat_map(Node::pairs).filter_map(linked));
    packages.extend(
        manifest.get("exports").map(|_| Package { folder: top.into(), manifest: manifest.clone() }),
    );
    packages
}

/// The folders of the uv workspace that `folder` lies in.
pub fn of_uv(repo: &Repo, folder: &Path) -> Vec<PathBuf> {
    let members_of = |top: &Path| {
        let text = repo.text(&top.join("pyproject.toml"));
        let text = text
            .as_deref()
            .filter(|it| it.contains("members") && repo.take_steps(it.len() / 16))?;
        let project = config::toml(text).ok()?;
        let globs = project.get("tool")?.get("uv")?.get("workspace")?.get("members")?.strings();
        Some(Vec::from_iter(globs.flat_map(|(_, glob)| repo.glob(top, glob))))
    };
    let mut tops = folder.ancestors().take_while(|above| above.starts_with(repo.root));
    tops.find_map(members_of).unwrap_or_default()
}
