//! What git says of a path, and the one rule for which files may hold a secret.

use super::Git;
use crate::files::{Env, Memo, Tree};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// The open project's checkout and any others that a path leads into, each opened once.
#[derive(derive_more::Debug)]
#[debug("Checkouts")]
pub struct Checkouts {
    tree: Arc<Tree>,
    env: Env,
    of_the_project: OnceLock<Option<Git>>,
    others: Memo<Option<Git>>,
    is_a_root: Memo<bool>,
    repositories: Memo<PathBuf>,
}

/// It only answers questions, so it never tells two holders apart.
impl PartialEq for Checkouts {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Checkouts {}

impl std::hash::Hash for Checkouts {
    fn hash<H>(&self, _: &mut H) {}
}

pub fn is_a_dotenv(path: &Path) -> bool {
    let start = path.file_name().and_then(|name| name.as_encoded_bytes().get(..4));
    start.is_some_and(|start| start.eq_ignore_ascii_case(b".env"))
}

impl Checkouts {
    pub fn new(tree: Arc<Tree>, env: &Env) -> Arc<Self> {
        let (of_the_project, others, is_a_root, repositories) = Default::default();
        Arc::new(Self { tree, env: env.clone(), of_the_project, others, is_a_root, repositories })
    }

    pub fn of_the_project(&self) -> Option<&Git> {
        let open = || Git::open(&self.tree, &self.env, self.env.project());
        self.of_the_project.get_or_init(open).as_ref()
    }

    /// The roots of the checkouts around `path`, from the nearest up to `top`.
    pub fn roots_above<'a>(&self, path: &'a Path, top: &Path) -> impl Iterator<Item = &'a Path> {
        let folders = path.ancestors().skip(1).take_while(move |folder| folder.starts_with(top));
        folders.filter(|at| *self.is_a_root.get(at, || self.tree.exists(&at.join(".git"))))
    }

    fn ask(&self, root: &Path, question: impl Fn(&Git) -> bool) -> Option<bool> {
        if root == self.env.project() {
            return self.of_the_project().map(question);
        }
        let git = self.others.get(root, || Git::open(&self.tree, &self.env, root));
        (*git).as_ref().map(question)
    }

    pub fn real(&self, path: &Path) -> PathBuf {
        self.tree.real_or_same(path)
    }

    /// The same for a repository and all its worktrees.
    pub fn repository_of(&self, root: &Path) -> Arc<PathBuf> {
        self.repositories.get(root, || super::main_checkout(&self.tree, root))
    }

    /// `None` if no git can tell, at or below `top`.
    pub fn tracks(&self, top: &Path, path: &Path) -> Option<bool> {
        if self.tree.storage().is_a_commit() {
            return Some(self.tree.is_taken(path));
        }
        self.ask(self.roots_above(path, top).next()?, |git| git.is_tracked(path))
    }

    /// With no git, nothing is ignored.
    pub fn ignores(&self, project: &Path, path: &Path, is_folder: bool) -> bool {
        let ignores = |root| self.ask(root, |git| git.is_ignored(&self.tree, path, is_folder));
        self.roots_above(path, project).any(|root| ignores(root) == Some(true))
    }

    /// A repository that merely lies in `project` is a project of its own. A submodule is not.
    pub fn project_of<'a>(&'a self, project: &'a Path, path: &'a Path) -> &'a Path {
        let mut inner = self.roots_above(path, project).filter(|root| *root != project);
        inner.find(|root| self.tracks(project, root) != Some(true)).unwrap_or(project)
    }

    /// Whether a real path may hold a secret, so that it is never printed or copied. `project` is
    /// `None` for the user's own items, which may lead anywhere.
    pub fn is_private(&self, project: Option<&Path>, path: &Path) -> bool {
        let Ok(inside) = path.strip_prefix(project.unwrap_or(Path::new(""))) else { return true };
        inside.iter().any(|part| part.eq_ignore_ascii_case(".git"))
            || self.is_an_untracked_dotenv(path)
            || project.is_some_and(|project| self.ignores(project, path, self.tree.is_folder(path)))
    }

    pub fn is_an_untracked_dotenv(&self, path: &Path) -> bool {
        is_a_dotenv(path) && self.tracks(Path::new(""), path) != Some(true)
    }
}
