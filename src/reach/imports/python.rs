//! Python's imports.

use super::strings::named_folders;
use crate::files::paths;
use crate::reach::repo::Repo;
use crate::reach::task::{Process, Task};
use crate::reach::workspaces;
use crate::text::pattern;
use regex::Regex;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    let (gap, edge) = (r"(?:[ \t\f]|\\\r?\n)*", r"(?-u:\b)");
    let from = format!(r"from{edge}{gap}([^\s;\\]+?){gap}");
    let names = r"\((?:#[^\n]*|[^)])*\)|(?:\\\r?\n|[^\r\n;#])+";
    pattern(&format!(r"(?mR)(?:^|[;:]){gap}(?:{from})?{edge}import{edge}{gap}({names})"))
});

/// A call that imports, with the module's name if that is a plain string.
static CALL: LazyLock<Regex> = LazyLock::new(|| {
    let name = r#"\s*(?:\w+\s*=\s*)?["']([^"'\n]+)["']\s*[,)]"#;
    pattern(&format!(r"(?:import_module|__import__|run_module)\((?:{name}|[^()\n]*)"))
});

pub fn imports(repo: &Repo, text: &str, folder: &Path, process: &Process) -> Vec<Task> {
    let mut roots = roots(repo, folder, process);
    // Which folder it adds is worked out as it runs, and is nearly always near itself or named.
    if text.contains("sys.path") {
        let above = folder.ancestors().take_while(|above| above.starts_with(repo.root));
        roots.extend(above.flat_map(|above| named_folders(repo, text, above)));
    }
    let (mut files, mut tasks) = (BTreeSet::new(), Vec::new());
    for found in IMPORT.captures_iter(text) {
        let lines = found[2].lines().flat_map(|line| line.split('#').next());
        let listed = Vec::from_iter(lines).join(" ").replace(['(', ')', '\\'], " ");
        let names = listed.split(',').filter_map(|it| it.split_whitespace().next());
        let from = found.get(1).map_or("", |from| from.as_str());
        let package = from.trim_start_matches('.');
        let relative =
            from.len().checked_sub(package.len() + 1).and_then(|up| folder.ancestors().nth(up));
        let relative = relative.map(|base| BTreeSet::from([base.to_owned()]));
        let own_package = relative.iter().flatten().map(|base| base.join("__init__.py"));
        files.extend(own_package.filter(|file| repo.is_file(file)));
        for name in names {
            let found =
                files_of(repo, relative.as_ref().unwrap_or(&roots), &format!("{package}.{name}"));
            if found.is_empty() && relative.is_some() && !package.is_empty() {
                tasks.push(Task::NotFollowed(format!("from {from} import {name}")));
            }
            files.extend(found);
        }
    }
    for call in CALL.captures_iter(text) {
        match call.get(1) {
            Some(name) => files.extend(files_of(repo, &roots, name.as_str())),
            None => tasks.push(Task::NotFollowed(format!("{})", &call[0]))),
        }
    }
    tasks.extend(files.into_iter().map(Task::Import));
    tasks
}

/// The files that `python -m` loads for a dotted name.
pub fn module(repo: &Repo, name: &str, process: &Process) -> Vec<PathBuf> {
    files_of(repo, &roots(repo, &process.folder, process), name)
}

/// Where a module may lie: beside the script, in the working folder, or in an installed project.
fn roots(repo: &Repo, folder: &Path, process: &Process) -> BTreeSet<PathBuf> {
    let mut roots = BTreeSet::from([folder.to_owned(), process.folder.clone()]);
    roots.extend(process.script.iter().map(|script| paths::parent(&repo.real(script)).to_owned()));
    let outermost = folder.ancestors().find(|above| !repo.is_file(&above.join("__init__.py")));
    roots.extend(outermost.map(Path::to_owned));
    let project = repo.nearest(folder, "pyproject.toml setup.py");
    let project = project.as_deref().map_or(repo.root, paths::parent);
    roots.extend([project.to_owned(), project.join("src")]);
    let members = workspaces::of_uv(repo, folder).into_iter();
    roots.extend(members.flat_map(|member| [member.join("src"), member]));
    roots.extend(process.search_path("PYTHONPATH").flat_map(|path| repo.folders(path, process)));
    roots.retain(|root| repo.is_folder(root));
    roots
}

/// Each package on the way runs too. The last parts of the name may be no files, but names in one.
fn files_of(repo: &Repo, roots: &BTreeSet<PathBuf>, name: &str) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for root in roots {
        let mut folder = root.clone();
        for part in name.split('.').filter(|part| !part.is_empty() && !part.contains('/')) {
            files.push(folder.join(format!("{part}.py")));
            folder.push(part);
            if !repo.is_folder(&folder) {
                break;
            }
            files.push(folder.join("__init__.py"));
        }
    }
    files.retain(|file| repo.is_file(file));
    files
}
