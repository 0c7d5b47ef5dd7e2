//! Where skills come from.

use crate::files::Env;
use crate::model::Scope;
use std::path::{Path, PathBuf};

/// A folder that a host reads skills from.
#[derive(Clone, Debug)]
pub struct Source {
    pub folder: PathBuf,
    pub scope: Scope,
    /// The project that the folder belongs to.
    pub project: Option<PathBuf>,
    pub plugin: Option<Plugin>,
}

#[derive(Clone, Debug)]
pub struct Plugin {
    /// What the host's settings call it.
    pub id: String,
    /// Where it really is.
    pub folder: PathBuf,
    /// The host installed it, and an update would undo a rename.
    pub cached: bool,
    /// The folder or the manifests that a rename takes out of this host's reach, as they are named now.
    pub to_rename: Vec<PathBuf>,
}

impl Source {
    pub fn new(folder: PathBuf, scope: Scope) -> Self {
        Self { folder, scope, project: None, plugin: None }
    }

    /// One of the user's folders, unless a variable or a setting has put it inside the checkout.
    pub fn user(env: &Env, folder: PathBuf) -> Self {
        if env.is_in_the_checkout(&folder) {
            Self::in_checkout(env, folder)
        } else {
            Self::new(folder, Scope::User)
        }
    }

    /// `owner` holds the host's dot folder. It can lie above the repository.
    pub fn project(env: &Env, owner: &Path, folder: PathBuf) -> Self {
        Self { project: Some(top_of(env, owner).to_owned()), ..Self::new(folder, Scope::Project) }
    }

    /// A folder of the open project.
    pub fn in_checkout(env: &Env, folder: impl Into<PathBuf>) -> Self {
        Self::project(env, env.project(), folder.into())
    }

    /// The folder `relative` of each owner. In the home folder that name is the user's own.
    pub fn each_project<'a>(
        env: &Env,
        owners: impl IntoIterator<Item = &'a Path>,
        relative: &str,
    ) -> Vec<Self> {
        let owners = owners.into_iter().filter(|owner| *owner != env.home);
        owners.map(|owner| Self::project(env, owner, owner.join(relative))).collect()
    }
}

/// The open project for a folder inside it, and else the folder itself.
pub fn top_of<'a>(env: &'a Env, owner: &'a Path) -> &'a Path {
    if owner.starts_with(env.project()) { env.project() } else { owner }
}
