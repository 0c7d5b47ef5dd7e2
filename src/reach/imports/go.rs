//! Go's imports. A package is a folder, so all its files count.

use crate::files::paths;
use crate::reach::repo::Repo;
use crate::reach::task::Task;
use std::path::{Path, PathBuf};

/// A string that starts with the module's own path is an import, wherever it stands.
pub fn imports(repo: &Repo, text: &str, folder: &Path) -> Vec<Task> {
    let strings = text.lines().flat_map(|line| line.split('"').skip(1).step_by(2));
    let modules = modules(repo, folder);
    strings.flat_map(|path| files_of(repo, &modules, path)).map(Task::Import).collect()
}

/// The files of a package that is named by its import path.
pub fn package(repo: &Repo, folder: &Path, path: &str) -> Vec<PathBuf> {
    files_of(repo, &modules(repo, folder), path)
}

pub fn files_in(repo: &Repo, folder: &Path) -> Vec<PathBuf> {
    let is_code = |name: &str| name.ends_with(".go") && !name.ends_with("_test.go");
    let entries = repo.entries(folder).into_iter();
    entries.filter(|path| is_code(&paths::name_of(path)) && repo.is_file(path)).collect()
}

fn files_of(repo: &Repo, modules: &[(String, PathBuf)], path: &str) -> Vec<PathBuf> {
    let folders = modules.iter().filter_map(|(name, folder)| {
        let inside = Path::new(path).strip_prefix(name).ok().filter(|_| repo.take_steps(1))?;
        Some(paths::tidy(&folder.join(inside)))
    });
    folders.flat_map(|folder| files_in(repo, &folder)).collect()
}

/// The nearest module and those of its workspace, with those that they replace with a folder.
fn modules(repo: &Repo, folder: &Path) -> Vec<(String, PathBuf)> {
    let mut files = Vec::from_iter(repo.nearest(folder, "go.mod"));
    if let Some(workspace) = repo.nearest(folder, "go.work") {
        let text = repo.text(&workspace);
        let used = text.as_deref().unwrap_or_default().split_whitespace();
        let in_each = |name| paths::tidy(&paths::parent(&workspace).join(name).join("go.mod"));
        files.extend(used.filter(|word| word.starts_with('.')).take(100).map(in_each));
    }
    files.iter().filter(|file| repo.is_file(file)).flat_map(|file| modules_in(repo, file)).collect()
}

fn modules_in(repo: &Repo, file: &Path) -> Vec<(String, PathBuf)> {
    let (text, top) = (repo.text(file), paths::parent(file));
    let module = |line: &str| match Vec::from_iter(line.split_whitespace())[..] {
        ["module", name, ..] => Some((name.trim_matches('"').to_owned(), top.to_owned())),
        ["replace", name, .., "=>", path] | [name, .., "=>", path] if path.starts_with('.') => {
            Some((name.to_owned(), top.join(path)))
        }
        _ => None,
    };
    text.as_deref().unwrap_or_default().lines().filter_map(module).take(100).collect()
}
