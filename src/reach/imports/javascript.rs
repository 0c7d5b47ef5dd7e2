//! The imports of JavaScript and TypeScript.

use crate::files::{path_text, paths, text_path};
use crate::reach::repo::Repo;
use crate::reach::task::{Process, Task};
use crate::reach::word;
use crate::reach::workspaces::{self, MANIFEST, Package};
use crate::syntax::Node;
use crate::text::pattern;
use regex::Regex;
use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

const ENDS: [&str; 9] = [".ts", ".js", ".tsx", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".json"];
/// A `tsconfig.json` can extend another.
const MOST_CONFIGS: usize = 8;

static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?-u:\b)(import[ \t]+type[ \t][^;'"]*)?(?:from|import|require)[ \t\n(]*["'`]([^"'`\n]+)["'`]|(?-u:\b)((?:import|require)\([A-Za-z_$](?:[^()\n]|\([^()\n]*\))*)"#,
    )
});

pub fn imports(repo: &Repo, text: &str, folder: &Path) -> Vec<Task> {
    let packages = LazyCell::new(|| {
        let mut packages = workspaces::packages(repo, folder);
        packages.extend(workspaces::own_and_linked(repo, folder));
        packages
    });
    let aliases = LazyCell::new(|| aliases(repo, folder));
    let (mut seen, mut tasks) = (BTreeSet::new(), Vec::new());
    for found in IMPORT.captures_iter(text).filter(|found| found.get(1).is_none()) {
        let Some(name) = found.get(2).map(|name| name.as_str()) else {
            tasks.push(Task::NotFollowed(format!("{})", &found[3])));
            continue;
        };
        if !seen.insert(name) || name.contains(':') {
            continue;
        }
        let files = if name.starts_with('.') {
            relative(repo, folder, name)
        } else {
            let mut files = aliased(repo, &aliases, name);
            files.extend(packages.iter().flat_map(|package| in_package(repo, package, name)));
            files
        };
        // Any other name is a dependency's.
        if files.is_empty() && ["./", "../", "@/", "~/", "#"].iter().any(|it| name.starts_with(it))
        {
            tasks.push(Task::NotFollowed(format!("import {name}")));
        }
        tasks.extend(files.into_iter().map(Task::Import));
    }
    tasks
}

/// What a word on the command line of Node.js means.
pub fn script(repo: &Repo, word: &str, process: &Process) -> Vec<PathBuf> {
    let path = match word.strip_prefix(word::ROOT) {
        Some(inside) => repo.root.join(text_path(inside.trim_start_matches('/'))),
        None => process.folder.join(text_path(word)),
    };
    module(repo, &paths::tidy(&path))
}

/// A name that is put together as the program runs may be any that fits.
fn relative(repo: &Repo, folder: &Path, name: &str) -> Vec<PathBuf> {
    match name.split_once("${").and_then(|(start, rest)| Some((start, rest.rsplit_once('}')?.1))) {
        Some((start, end)) => {
            let fitting = repo.glob(folder, &format!("{start}*{end}")).into_iter();
            fitting.filter(|path| repo.is_file(path)).collect()
        }
        None => module(repo, &paths::tidy(&folder.join(text_path(name)))),
    }
}

/// Runtimes differ on which spelling wins, so each one that exists counts.
fn with_any_end(repo: &Repo, path: &Path) -> Vec<PathBuf> {
    let written = path_text(path);
    // TypeScript imports `a.ts` as `a.js`.
    let typed = written
        .strip_suffix("js")
        .into_iter()
        .flat_map(|it| ["ts", "tsx"].map(|end| format!("{it}{end}")));
    let longer = ENDS.iter().filter(|_| !repo.is_file(path)).map(|end| format!("{written}{end}"));
    let spellings = typed.chain(longer).map(|name| text_path(&name)).chain([path.to_owned()]);
    spellings.filter(|file| repo.is_file(file)).collect()
}

fn module(repo: &Repo, path: &Path) -> Vec<PathBuf> {
    let mut files = with_any_end(repo, path);
    if files.is_empty() && repo.is_folder(path) {
        let manifest = repo.json(&path.join(MANIFEST));
        let names = manifest.text_of("main").into_iter().chain(["index"]);
        files.extend(names.flat_map(|name| with_any_end(repo, &paths::tidy(&path.join(name)))));
    }
    files
}

/// Each pattern with the path that it stands for, from `tsconfig.json` and `package.json`.
fn aliases(repo: &Repo, folder: &Path) -> Vec<(String, PathBuf)> {
    let mut aliases = Vec::new();
    let mut config = repo.nearest(folder, "tsconfig.json jsconfig.json");
    for _ in 0..MOST_CONFIGS {
        let Some(file) = config else { break };
        let (settings, top) = (repo.json(&file), paths::parent(&file));
        let options = settings.get("compilerOptions").cloned().unwrap_or_default();
        let base = options.text_of("baseUrl").map(|base| top.join(base));
        aliases.extend(patterns_in(options.get("paths"), base.as_deref().unwrap_or(top)));
        aliases.extend(base.map(|base| ("*".into(), base.join("*"))));
        let extended = settings.text_of("extends").map(|name| paths::tidy(&top.join(name)));
        config = extended.and_then(|path| with_any_end(repo, &path).pop());
    }
    if let Some(file) = repo.nearest(folder, MANIFEST) {
        aliases.extend(patterns_in(repo.json(&file).get("imports"), paths::parent(&file)));
    }
    aliases
}

fn patterns_in(table: Option<&Node>, base: &Path) -> Vec<(String, PathBuf)> {
    let mut patterns = Vec::new();
    for (name, targets) in table.into_iter().flat_map(Node::pairs) {
        let targets = targets.strings().filter(|(_, target)| !target.ends_with(".d.ts"));
        patterns.extend(targets.map(|(_, target)| (name.spelled(), base.join(target))));
    }
    patterns
}

fn aliased(repo: &Repo, aliases: &[(String, PathBuf)], name: &str) -> Vec<PathBuf> {
    let target = |(pattern, target): &(String, PathBuf)| match pattern.split_once('*') {
        None => (pattern == name).then(|| target.clone()),
        Some((start, end)) => {
            let middle = name.strip_prefix(start)?.strip_suffix(end)?;
            Some(text_path(&path_text(target).replace('*', middle)))
        }
    };
    repo.take_steps(aliases.len());
    aliases.iter().filter_map(target).flat_map(|path| module(repo, &paths::tidy(&path))).collect()
}

/// What a package exports is often built from `src` and ignored, so its source counts instead.
fn in_package(repo: &Repo, package: &Package, name: &str) -> Vec<PathBuf> {
    let inside = name.strip_prefix(package.name()).filter(|_| !package.name().is_empty());
    let Some(inside) = inside.filter(|it| it.is_empty() || it.starts_with('/')) else {
        return Vec::new();
    };
    let (Package { folder, manifest }, inside) = (package, format!(".{inside}"));
    let exports = manifest.get("exports");
    let mut files = aliased(repo, &patterns_in(exports, folder), &inside);
    if files.is_empty() {
        let of_the_whole = exports.into_iter().flat_map(Node::strings).filter(|_| inside == ".");
        let names = of_the_whole.map(|(_, name)| name).chain([&*inside]);
        files.extend(names.flat_map(|name| module(repo, &paths::tidy(&folder.join(name)))));
    }
    files.retain(|file| !repo.is_ignored(file));
    if files.is_empty() {
        module(repo, &paths::tidy(&folder.join("src").join(inside)))
    } else {
        files
    }
}
