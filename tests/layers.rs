//! The import rules of docs/architecture.md, checked on the source.

#![allow(clippy::disallowed_methods, reason = "this is not the product's reading")]

use regex::Regex;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

fn read(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

/// Each source file by its path below `src`, without its comments and unit tests.
fn sources() -> BTreeMap<PathBuf, String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let not_code = Regex::new(r"(?m)^\s*//.*|#\[cfg\((all\()?test.*\nmod tests \{(?s:.*)").unwrap();
    let mut sources = BTreeMap::new();
    for entry in walkdir::WalkDir::new(&root) {
        let path = entry.unwrap().into_path();
        let is_a_test = path.ends_with("tests.rs") || path.starts_with(root.join("invariants"));
        if path.extension().is_some_and(|end| end == "rs") && !is_a_test {
            let code = not_code.replace_all(&read(&path), "").into_owned();
            sources.insert(path.strip_prefix(&root).unwrap().to_owned(), code);
        }
    }
    sources
}

/// The names right after `prefix::`, also inside `prefix::{a, b::c}`.
fn names_after(prefix: &str, code: &str) -> BTreeSet<String> {
    let path = Regex::new(&format!(r"\b{prefix}::(\w+|\{{[^;]*\}})")).unwrap();
    let rest_of_path = Regex::new(r"::(\{[^{}]*\}|\w+)").unwrap();
    let mut names = BTreeSet::new();
    for found in path.captures_iter(code) {
        let list = rest_of_path.replace_all(&found[1], "");
        names.extend(list.split(',').map(|name| name.trim_matches(['{', '}', ' ', '\n']).into()));
    }
    names.remove("");
    names
}

/// Each module with the number of its row in the manual's table of layers.
fn layers() -> BTreeMap<String, usize> {
    let manual = read("docs/architecture.md");
    let rows = manual.lines().skip_while(|line| !line.starts_with("| Layer |")).skip(2);
    let mut layers = BTreeMap::new();
    for (layer, row) in rows.take_while(|line| line.starts_with('|')).enumerate() {
        let module = row.split('|').nth(1).unwrap();
        layers.insert(module.trim_matches([' ', '`', '/']).to_owned(), layer);
    }
    layers
}

#[test]
fn no_module_imports_from_a_later_layer() {
    let layers = layers();
    let layer_of = |module: &str| *layers.get(module).unwrap_or_else(|| panic!("{module}?"));
    let mut imports = 0;
    for (path, code) in sources() {
        let top = Path::new(path.iter().next().unwrap()).file_stem().unwrap().to_str().unwrap();
        if ["lib", "main"].contains(&top) {
            continue;
        }
        for imported in names_after("crate", &code) {
            let is_for_tests = imported == "invariants";
            assert!(is_for_tests || layer_of(&imported) <= layer_of(top), "{path:?}: {imported}");
            imports += 1;
        }
    }
    assert!(imports > 100, "only {imports} imports were recognised");
}

#[test]
fn no_host_imports_another() {
    let sources = sources();
    let folder_of = |path: &Path| {
        let folder = path.strip_prefix("hosts").ok()?.parent()?.iter().next()?.to_str()?;
        (!["shared", "tables"].contains(&folder)).then(|| folder.to_owned())
    };
    let hosts: BTreeSet<String> = sources.keys().filter_map(|path| folder_of(path)).collect();
    assert!(hosts.contains("codex"));
    for (path, code) in &sources {
        if folder_of(path).is_some() || path.starts_with("hosts/shared") {
            let imported = &names_after("super", code) | &names_after("hosts", code);
            let other =
                imported.intersection(&hosts).find(|&h| folder_of(path).as_ref() != Some(h));
            assert_eq!(other, None, "{path:?}");
        }
    }
}

/// Where a circle has a folder's `mod.rs` in it, that only passes names on, so it is looked through.
#[test]
fn files_of_one_folder_import_each_other_one_way() {
    let sources = sources();
    let passed_on = Regex::new(r"pub use (\w+)::([^;]*);").unwrap();
    let mut imports: BTreeMap<PathBuf, BTreeSet<PathBuf>> = BTreeMap::new();
    for (path, code) in sources.iter().filter(|(path, _)| !path.ends_with("mod.rs")) {
        let folder = path.parent().unwrap();
        let Some(mod_rs) = sources.get(&folder.join("mod.rs")) else { continue };
        for name in names_after("super", code) {
            let lists_it = |list: &str| list.split(['{', '}', ',', ' ']).any(|word| word == name);
            let origin = passed_on.captures_iter(mod_rs).find(|found| lists_it(&found[2]));
            let module = origin.map_or(name.clone(), |found| found[1].to_owned());
            imports.entry(path.clone()).or_default().insert(folder.join(module + ".rs"));
        }
    }
    assert!(imports.len() > 30, "only {} files were recognised", imports.len());
    // Taking away the files that import none of the others leaves only circles.
    let imports_none = |all: &BTreeMap<PathBuf, BTreeSet<PathBuf>>| {
        all.keys().find(|path| !all[*path].iter().any(|other| all.contains_key(other))).cloned()
    };
    while let Some(path) = imports_none(&imports) {
        imports.remove(&path);
    }
    assert!(imports.is_empty(), "{imports:#?}");
}

#[test]
fn hosts_content_and_findings_read_only_from_the_tree_that_they_are_given() {
    for (path, code) in sources() {
        if ["hosts", "content", "syntax"].iter().any(|top| path.starts_with(top)) {
            assert!(!code.contains("Tree::disk"), "{path:?}");
        }
    }
}
