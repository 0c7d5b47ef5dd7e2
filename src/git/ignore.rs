//! Git's ignore rules, read folder by folder as they are needed.

use super::aside;
use crate::files::paths::parent;
use crate::files::{MARKDOWN_BYTES, Memo, Tree};
use gix::glob::pattern::Case;
use gix::ignore::Search;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub struct IgnoreRules {
    root: PathBuf,
    /// The user's own and `info/exclude`, which every `.gitignore` outranks.
    weakest: Search,
    case: Case,
    folders: Memo<Folder>,
}

struct Folder {
    own_rules: Search,
    parent: Option<Arc<Folder>>,
    /// Nothing below an excluded folder can be included again.
    is_excluded: bool,
}

/// A file that cannot be read ignores nothing, so nothing is left out because of it.
fn read_rules(tree: &Tree, files: &[PathBuf], root: Option<&Path>) -> Search {
    let mut rules = Search::default();
    for file in files {
        if let Ok(bytes) = tree.read(file, MARKDOWN_BYTES)
// Git follows no link to a `.gitignore` in the checkout.
&& !(root.is_some() && tree.is_link(file))
        {
            let bytes = if root.is_none() { aside::without_our_lines(bytes) } else { bytes };
            _ = rules.add_patterns_buffer(&bytes, file, root, Default::default());
        }
    }
    rules
}

/// `None` if no rule is about this path.
fn ignores(rules: &Search, root: &Path, path: &Path, is_folder: bool, case: Case) -> Option<bool> {
    let inside = gix::path::into_bstr(path.strip_prefix(root).ok()?).ok()?;
    let inside = gix::path::to_unix_separators_on_windows(inside);
    let found = rules.pattern_matching_relative_path(&inside, Some(is_folder), case)?;
    Some(!found.pattern.is_negative())
}

/// One `.gitignore` alone, for a host that reads no other.
pub struct RootRules<'a> {
    root: &'a Path,
    rules: Search,
}

impl<'a> RootRules<'a> {
    pub fn new(root: &'a Path, text: &str) -> Self {
        let mut rules = Search::default();
        _ = rules.add_patterns_buffer(text.as_bytes(), ".gitignore", None, Default::default());
        Self { root, rules }
    }

    /// The rule that is nearest to the file decides.
    pub fn exclude(&self, file: &Path) -> bool {
        let mut steps = file.ancestors().take_while(|step| *step != self.root);
        steps.find_map(|step| ignores(&self.rules, self.root, step, step != file, Case::Sensitive))
            == Some(true)
    }
}

impl IgnoreRules {
    /// Of `files`, a later one outranks an earlier.
    pub fn new(tree: &Tree, root: &Path, files: &[PathBuf], case: Case) -> Self {
        let weakest = read_rules(tree, files, None);
        Self { root: root.to_owned(), weakest, case, folders: Memo::default() }
    }

    /// `path` must lie below the root.
    pub fn exclude(&self, tree: &Tree, path: &Path, is_folder: bool) -> bool {
        self.ruling(tree, path, is_folder) == Some(true)
    }

    /// `Some(false)` if a rule with `!` includes it, and `None` if no rule is about it.
    pub fn ruling(&self, tree: &Tree, path: &Path, is_folder: bool) -> Option<bool> {
        let holder = self.folder(tree, parent(path));
        if holder.is_excluded {
            return Some(true);
        }
        let folders = std::iter::successors(Some(&holder), |folder| folder.parent.as_ref());
        let mut nearest_first = folders.map(|folder| &folder.own_rules).chain([&self.weakest]);
        nearest_first.find_map(|rules| ignores(rules, &self.root, path, is_folder, self.case))
    }

    fn folder(&self, tree: &Tree, path: &Path) -> Arc<Folder> {
        self.folders.get(path, || {
            let is_root = path == self.root;
            let is_excluded = !is_root && self.exclude(tree, path, true);
            let files = if is_excluded { Vec::new() } else { vec![path.join(".gitignore")] };
            let own_rules = read_rules(tree, &files, Some(&self.root));
            let parent = if is_root { None } else { Some(self.folder(tree, parent(path))) };
            Folder { own_rules, parent, is_excluded }
        })
    }
}
