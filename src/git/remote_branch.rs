//! A remote's branch as this clone last fetched it.

use super::history::History;
use super::refs;
use crate::files::Tree;
use crate::text::{mask, pattern};
use anyhow::{Context, Result};
use gix::ObjectId;
use serde::{Deserialize, Serialize};

const REMOTES: &str = "refs/remotes/";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RemoteBranch {
    /// Such as `origin/main`.
    pub name: String,
    /// Without credentials.
    pub url: String,
}

impl History {
    /// With no name, the default branch of `upstream`, else of `origin`.
    pub fn remote_branch(&self, asked: Option<&str>) -> Result<RemoteBranch> {
        let resolve = |name: &str| {
            let full = format!("{REMOTES}{}", name.strip_prefix(REMOTES).unwrap_or(name));
            gix::refs::FullName::try_from(&*full).ok()?;
            let points_at = |name: &str| refs::points_at(&Tree::disk(), &self.folders, name);
            let full =
                points_at(&full).or_else(|| points_at(&format!("{full}/HEAD"))).unwrap_or(full);
            let name = full.strip_prefix(REMOTES)?.to_owned();
            self.tip_of(&name).map(|_| name)
        };
        let name = match asked {
            Some(name) => resolve(name).with_context(|| {
                format!("{name} is no remote branch of this clone; `git branch -r` lists them")
            })?,
            None => resolve("upstream/HEAD").or_else(|| resolve("origin/HEAD")).context(
                "this clone knows no default branch; name the REF, as in `skillvet follow origin/main`",
            )?,
        };
        let url = self.url_of(&name).with_context(|| format!("the remote of {name} has no URL"))?;
        Ok(RemoteBranch { name, url })
    }

    /// A tag or a local branch of the same name never stands in for it.
    pub(super) fn tip_of(&self, name: &str) -> Option<ObjectId> {
        let (disk, full) = (Tree::disk(), format!("{REMOTES}{name}"));
        if refs::uses_reftable(&disk, &self.folders) {
            return refs::in_the_reftable(&disk, &self.folders, &full);
        }
        let found = self.repository.find_reference(&*full).ok()?;
        Some(found.try_id().filter(|_| found.name().as_bstr() == full)?.detach())
    }

    pub(super) fn url_of(&self, name: &str) -> Option<String> {
        let config = self.repository.config_snapshot();
        // A remote's name can hold a slash too. Of several URLs, git fetches from the first.
        let mut remotes = name.rmatch_indices('/').map(|(end, _)| &name[..end]);
        let url = remotes
            .find_map(|it| config.strings(&*format!("remote.{it}.url"))?.into_iter().next())?;
        Some(mask(&pattern("://[^/]*@").replace(&url.to_string(), "://")).into_owned())
    }
}
