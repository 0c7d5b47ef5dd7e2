//! The home folder, working directory and variables, captured once.

use super::{Tree, path_text, paths, platform};
use std::collections::BTreeSet;
use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};

/// Where to look for skills and for the user's decisions.
#[derive(Clone, derive_more::Debug)]
pub struct Env {
    pub(crate) home: PathBuf,
    pub(crate) cwd: PathBuf,
    /// The nearest folder with a `.git`, else the working directory.
    pub(crate) root: PathBuf,
    /// False where the root is a home folder or above one, and so too much to search whole.
    pub(crate) root_is_a_project: bool,
    /// Our own store.
    pub(crate) data: PathBuf,
    /// The root under which system folders such as `etc` are found; `None` skips them.
    pub(crate) system: Option<PathBuf>,
    /// They can hold tokens.
    #[debug(skip)]
    pub(crate) vars: HashMap<OsString, OsString>,
    /// The variables that the agent's command line sets.
    pub(crate) set_by_command: Vec<String>,
    /// A folder that the agent's arguments load as a plugin.
    pub(crate) plugin_argument: Option<PathBuf>,
    /// The project's files that the agent's arguments load as settings or instructions.
    pub(crate) files_in_arguments: Vec<PathBuf>,
    /// Whether the agent's arguments can undo a switch in the user's settings.
    pub(crate) arguments_override_settings: bool,
}

impl Env {
    /// What an agent would see if this process started it in `dir`.
    ///
    /// # Errors
    /// If `dir` is not a folder or the user has no home folder.
    pub fn capture(dir: impl AsRef<Path>) -> io::Result<Self> {
        let base = directories::BaseDirs::new()
            .filter(|base| base.home_dir().is_absolute())
            .ok_or_else(|| io::Error::other("no home folder; set HOME to an absolute path"))?;
        Ok(Self {
            data: base.data_dir().join("skillvet"),
            system: Some(platform::pick("/", "/", "C:\\").into()),
            vars: std::env::vars_os().collect(),
            ..Self::isolated(base.home_dir(), dir)?
        })
    }

    /// Only `home` and `dir`: no variables and no system folders.
    ///
    /// # Errors
    /// If `dir` is not a folder.
    pub fn isolated(home: impl AsRef<Path>, dir: impl AsRef<Path>) -> io::Result<Self> {
        let disk = Tree::disk();
        let home = disk.real_or_same(home.as_ref());
        let cwd = disk.real(dir.as_ref())?;
        if !disk.is_folder(&cwd) {
            return Err(io::ErrorKind::NotADirectory.into());
        }
        let checkout = cwd.ancestors().find(|dir| disk.exists(&dir.join(".git")));
        let root = checkout.unwrap_or(&cwd).to_owned();
        // CI often keeps a scratch home inside the checkout.
        let root_is_a_project =
            !home.starts_with(&root) || checkout.is_some() && !cwd.starts_with(&home);
        Ok(Self {
            data: home.join(".local/share/skillvet"),
            home,
            cwd,
            root,
            root_is_a_project,
            system: None,
            vars: HashMap::new(),
            set_by_command: Vec::new(),
            plugin_argument: None,
            files_in_arguments: Vec::new(),
            arguments_override_settings: false,
        })
    }

    /// The same user in another working directory.
    pub(crate) fn moved_to(&self, dir: &Path) -> io::Result<Self> {
        let Self { cwd, root, root_is_a_project, .. } =
            Self::isolated(&self.home, self.cwd.join(dir))?;
        Ok(Self { cwd, root, root_is_a_project, ..self.clone() })
    }

    /// The project's root as seen by a user who has nothing installed or decided.
    pub(crate) fn project_alone(&self) -> io::Result<Self> {
        let (root, nobody) = (self.project(), self.data.join("no-home"));
        let root_is_a_project = !self.holds_home(root);
        Ok(Self { root: root.to_owned(), root_is_a_project, ..Self::isolated(nobody, root)? })
    }

    pub(crate) fn var(&self, name: &str) -> Option<&str> {
        self.vars.get(OsStr::new(name))?.to_str().filter(|value| !value.is_empty())
    }

    /// The folder that a variable names, else `default` under the home folder.
    pub(crate) fn folder_from(&self, name: &str, default: &str) -> PathBuf {
        let named = self.var(name).map(|folder| paths::tidy(&self.cwd.join(folder)));
        named.unwrap_or_else(|| self.home.join(default))
    }

    /// A path from a settings file, in which `~/` stands for the home folder.
    pub(crate) fn expand_home(&self, path: &str) -> PathBuf {
        path.strip_prefix("~/").map_or_else(|| path.into(), |inside| self.home.join(inside))
    }

    /// From the working directory up to the repository's root.
    pub(crate) fn up_to_root(&self) -> impl Iterator<Item = &Path> {
        self.cwd.ancestors().take_while(|dir| dir.starts_with(&self.root))
    }

    /// The open project. A home folder kept in git is not one project.
    pub(crate) fn project(&self) -> &Path {
        if self.holds_home(&self.root) { &self.cwd } else { &self.root }
    }

    /// Whether `folder` is the home folder or above it, and so too much to search whole.
    pub(crate) fn holds_home(&self, folder: &Path) -> bool {
        if folder == self.root { !self.root_is_a_project } else { self.home.starts_with(folder) }
    }

    /// CI often keeps a scratch home inside the checkout, which is still the user's.
    pub(crate) fn is_in_the_checkout(&self, path: &Path) -> bool {
        let (project, path) = (self.project(), paths::tidy(path));
        let is_in_an_inner_home = self.home.starts_with(project) && path.starts_with(&self.home);
        path.starts_with(project) && !self.holds_home(project) && !is_in_an_inner_home
    }

    /// Those of these paths that are files of the open project, each once.
    pub(crate) fn files_among(
        &self,
        tree: &Tree,
        paths: impl Iterator<Item = PathBuf>,
    ) -> Vec<PathBuf> {
        let in_real_folder =
            |path: PathBuf| Some(tree.real(path.parent()?).ok()?.join(path.file_name()?));
        let files = paths.filter(|path| tree.is_file(path)).filter_map(in_real_folder);
        Vec::from_iter(BTreeSet::from_iter(files.filter(|file| self.is_in_the_checkout(file))))
    }

    /// A path as the user would say it: from the project, from `~`, or whole.
    pub(crate) fn short(&self, path: &Path) -> String {
        match path.strip_prefix(self.project()) {
            _ if self.holds_home(self.project()) => self.tilde(path),
            Ok(inside) if inside.as_os_str().is_empty() => "./".into(),
            Ok(inside) => path_text(inside),
            Err(_) => self.tilde(path),
        }
    }

    pub(crate) fn tilde(&self, path: &Path) -> String {
        match path.strip_prefix(&self.home) {
            Ok(inside) if inside.as_os_str().is_empty() => "~".into(),
            Ok(inside) => path_text(Path::new("~").join(inside)),
            Err(_) => path_text(path),
        }
    }
}
