//! The project's files as commands and imports name them. Each question counts toward one limit.

use super::language::Language;
use super::task::Process;
use super::word::{self, ROOT};
use crate::files::{FileType, MARKDOWN_BYTES, Memo, Tree, path_text, paths, text_path};
use crate::syntax::{BOM, Node, config};
use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A step is a node of a script. The limit takes about a second to reach.
const MOST_STEPS: usize = 2_000_000;
const STEPS_OF_A_LOOKUP: usize = 10;
const DEPENDENCIES: [&str; 4] = ["node_modules", ".venv", "venv", "site-packages"];

pub struct Repo<'a> {
    pub root: &'a Path,
    tree: &'a Tree,
    is_private: &'a dyn Fn(&Path) -> bool,
    types: Memo<Option<FileType>>,
    texts: Memo<Option<String>>,
    parsed: Memo<Node>,
    ignored: Memo<bool>,
    steps: Cell<usize>,
}

pub fn is_a_dependency(word: &str) -> bool {
    word.split('/').any(|part| DEPENDENCIES.contains(&part))
}

impl<'a> Repo<'a> {
    pub fn new(tree: &'a Tree, root: &'a Path, is_private: &'a dyn Fn(&Path) -> bool) -> Self {
        let (types, texts, parsed, ignored, steps) = Default::default();
        Self { root, tree, is_private, types, texts, parsed, ignored, steps }
    }

    /// Returns whether there was room for them.
    pub fn take_steps(&self, steps: usize) -> bool {
        self.steps.set(self.steps.get() + steps);
        !self.is_past_the_limit()
    }

    pub fn is_past_the_limit(&self) -> bool {
        self.steps.get() > MOST_STEPS
    }

    fn type_of(&self, path: &Path) -> Option<FileType> {
        if !self.take_steps(1) || !path.starts_with(self.root) {
            return None;
        }
        *self.types.get(path, || {
            self.take_steps(STEPS_OF_A_LOOKUP);
            self.tree.stat(path).ok().map(|stat| stat.file_type)
        })
    }

    pub fn is_file(&self, path: &Path) -> bool {
        self.type_of(path) == Some(FileType::File)
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        self.type_of(path) == Some(FileType::Folder)
    }

    /// A link counts wherever it leads, so that it is shown.
    pub fn is_ignored(&self, path: &Path) -> bool {
        *self.ignored.get(path, || (self.is_private)(path) && self.tree.destination(path) == path)
    }

    pub fn is_a_script(&self, path: &Path) -> bool {
        let is_marked = || {
            self.tree.stat(path).is_ok_and(|stat| stat.executable)
                || self.text(path).as_deref().is_some_and(|text| text.starts_with("#!"))
        };
        self.is_file(path) && (Language::of_name(&paths::name_of(path)).is_some() || is_marked())
    }

    /// Where it really is, if that is in the project.
    pub fn real(&self, path: &Path) -> PathBuf {
        let real = self.tree.real(path).ok().filter(|real| real.starts_with(self.root));
        real.unwrap_or_else(|| path.to_owned())
    }

    /// `None` for a file that is missing, private or too large.
    pub fn text(&self, file: &Path) -> Arc<Option<String>> {
        self.texts.get(file, || {
            let may_be_read = self.is_file(file) && !(self.is_private)(file);
            let bytes = may_be_read.then(|| self.tree.read(file, MARKDOWN_BYTES).ok())??;
            self.take_steps(bytes.len() / 64);
            Some(String::from_utf8_lossy(&bytes).trim_start_matches(BOM).replace("\r\n", "\n"))
        })
    }

    /// Empty if it cannot be read. It is parsed once, but each call takes steps for searching it.
    pub fn json(&self, file: &Path) -> Node {
        let text = self.text(file);
        let text = text.as_deref().filter(|text| self.take_steps(text.len() / 64));
        let Some(text) = text else { return Node::default() };
        Node::clone(&self.parsed.get(file, || config::json(text).unwrap_or_default()))
    }

    /// The first of these names in `folder`, or else in the nearest folder above it.
    pub fn nearest(&self, folder: &Path, names: &str) -> Option<PathBuf> {
        let mut folders = folder.ancestors().take_while(|above| above.starts_with(self.root));
        folders
            .find_map(|it| names.split(' ').map(|name| it.join(name)).find(|it| self.is_file(it)))
    }

    /// What a folder holds, but for dependencies.
    pub fn entries(&self, folder: &Path) -> Vec<PathBuf> {
        let listing = self.is_folder(folder).then(|| self.tree.list(folder, |_| true).ok());
        let names = listing.flatten().unwrap_or_default().into_iter().map(|(name, _)| name);
        let names = names.filter(|name| name != ".git" && !is_a_dependency(&path_text(name)));
        let entries = Vec::from_iter(names.map(|name| folder.join(name)));
        self.take_steps(STEPS_OF_A_LOOKUP + entries.len());
        entries
    }

    /// Takes flags such as `-C` out of `words`, and gives the process in the folder of the last.
    pub fn moved_by(&self, words: &mut Vec<String>, flags: &str, process: &Process) -> Process {
        let named = word::take_values(words, flags).pop();
        let folder = named.and_then(|folder| self.folders(&folder, process).into_iter().next());
        folder.map_or_else(|| process.clone(), |folder| process.within(folder))
    }

    /// A path as a word that means it from any folder.
    pub fn word_for(&self, path: &Path) -> String {
        format!("{ROOT}/{}", paths::relative(self.root, path)).trim_end_matches('/').to_owned()
    }

    /// The files that a word may mean.
    pub fn files(&self, word: &str, process: &Process) -> Vec<PathBuf> {
        let mut files = self.paths(word, process);
        files.retain(|path| self.is_file(path));
        files
    }

    pub fn folders(&self, word: &str, process: &Process) -> Vec<PathBuf> {
        let mut folders = self.paths(word, process);
        folders.retain(|path| self.is_folder(path));
        folders
    }

    /// A word is tried from the working folder, the project's root and the script's own folder.
    fn paths(&self, word: &str, process: &Process) -> Vec<PathBuf> {
        if !word::has_a_known_name(word.trim_end_matches('/')) || word.len() > 4096 {
            return Vec::new();
        }
        let own = process.script.as_deref().map(paths::parent);
        let mut found = Vec::new();
        for glob in without_braces(&word::as_a_glob(word)) {
            let (bases, glob) = match glob.strip_prefix(ROOT) {
                Some(inside) => (vec![self.root], inside.trim_start_matches('/')),
                None => ([&process.folder, self.root].into_iter().chain(own).collect(), &*glob),
            };
            for path in bases.into_iter().flat_map(|base| self.glob(base, glob)) {
                if !found.contains(&path) && self.take_steps(found.len() / 64) {
                    found.push(path);
                }
            }
        }
        found
    }

    /// What is there of a path, or what fits a glob.
    pub fn glob(&self, base: &Path, glob: &str) -> Vec<PathBuf> {
        let written = base.join(text_path(glob));
        // Some programs drop a `..` with the name before it, while the system follows a link there.
        let real = glob.contains("..").then(|| self.tree.real(&written).ok()).flatten();
        let mut found = Vec::from_iter([paths::tidy(&written)].into_iter().chain(real));
        found.dedup();
        found.retain(|path| self.type_of(path).is_some());
        if !found.is_empty() || !glob.contains(['*', '?', '[']) || glob.starts_with('/') {
            return found;
        }
        glob.split('/').fold(vec![base.to_owned()], |folders, part| self.step(folders, part))
    }

    fn step(&self, mut folders: Vec<PathBuf>, part: &str) -> Vec<PathBuf> {
        if !part.contains(['*', '?', '[']) {
            return folders.iter().map(|it| paths::tidy(&it.join(text_path(part)))).collect();
        }
        let (mut found, mut at) = (Vec::new(), 0);
        while let Some(folder) = folders.get(at).cloned() {
            for path in self.entries(&folder) {
                if part != "**" {
                    let fits = paths::fits(part, &paths::name_of(&path)) && !self.is_ignored(&path);
                    found.extend(fits.then_some(path));
                } else if self.is_folder(&path) && !self.tree.is_link(&path) {
                    folders.extend((!self.is_ignored(&path)).then_some(path));
                }
            }
            at += 1;
        }
        if part == "**" { folders } else { found }
    }
}

/// `{a,b}.sh` is `a.sh` and `b.sh`. Further braces may stand for anything.
fn without_braces(word: &str) -> Vec<String> {
    let split = |word: &str| {
        let (before, rest) = word.split_once('{')?;
        let (list, after) = rest.split_once('}').filter(|(list, _)| list.contains(','))?;
        Some([before, list, after].map(str::to_owned))
    };
    let Some([before, list, mut after]) = split(word) else { return vec![word.to_owned()] };
    while let Some([start, _, end]) = split(&after) {
        after = format!("{start}*{end}");
    }
    list.split(',').map(|choice| format!("{before}{choice}{after}")).collect()
}
