//! Replays the answers that the real agents gave for small folder trees.

use crate::support::{Listing, Tree};
use serde_json::Value;
use std::path::Path;

pub fn build(case: &Value) -> Tree {
    let mut tree = Tree::bare();
    let root = tree.root.display().to_string();
    let rooted = |text: &Value| text.as_str().unwrap().replace("{root}", &root);
    for (name, entry) in case["files"].as_object().unwrap() {
        let path = format!("{root}/{name}");
        if entry.is_string() {
            tree.write(&path, rooted(entry));
        } else if let Some(target) = entry.get("symlink") {
            tree.link(&path, &rooted(target));
        } else if let Some(hex) = entry["hex"].as_str() {
            let byte = |at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap();
            tree.write(&path, (0..hex.len()).step_by(2).map(byte).collect::<Vec<_>>());
        } else if let Some(size) = entry["pad_to"].as_u64() {
            let mut bytes = rooted(&entry["text"]).into_bytes();
            bytes.resize(size as usize, b'x');
            tree.write(&path, bytes);
        } else {
            std::fs::create_dir_all(path).unwrap();
        }
    }
    tree.enter("~/");
    tree.enter(&format!("{root}/{}", case["cwd"].as_str().unwrap()));
    for (name, value) in case["env"].as_object().into_iter().flatten() {
        tree.set(name, &rooted(value));
    }
    tree
}

fn identity(tree: &Tree, skill: &Value) -> (std::path::PathBuf, Value, String) {
    let description = skill["description"]
        .as_str()
        .unwrap_or_default()
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ");
    (
        tree.root.join(skill["path"].as_str().unwrap()).canonicalize().unwrap(),
        skill["name"].clone(),
        description,
    )
}

/// Replays a file of cases, of which there must be `count`.
fn replay(name: &str, count: usize) {
    let file =
        Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/conformance/{name}.jsonl"));
    let cases = std::fs::read_to_string(file).unwrap();
    assert_eq!(cases.lines().count(), count);
    for case in cases.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let (tree, host) = (build(&case), case["host"].as_str().unwrap());
        let provider = case["provider"]
            .as_str()
            .map_or(String::new(), |provider| format!("--provider {provider}"));
        // A host's verdicts are the same alone as among the others.
        for listing in
            [tree.list_with(&format!("--host {host} {provider}")), tree.list_with(&provider)]
        {
            compare_skills(&tree, &case, &listing);
            compare_instructions(&tree, &case, &listing);
        }
        if let Some(expected) = case["prompt"].as_str() {
            let prompt = tree.run(&format!("prompt --host {host} {provider}")).out;
            let sections = prompt.find("## Skill: ").map_or("", |start| &prompt[start..]);
            assert_eq!(
                sections.trim_end_matches('\n'),
                expected.trim_end_matches('\n'),
                "prompt in {}",
                case["id"]
            );
        }
    }
}

fn compare_skills(tree: &Tree, case: &Value, listing: &Listing) {
    for status in ["active", "manual"] {
        let Some(expected) = case[status].as_array() else { continue };
        let found = listing
            .entries()
            .filter(|entry| entry["host"] == case["host"] && entry["status"] == status);
        let mut found: Vec<_> = found.map(|entry| identity(tree, entry)).collect();
        let mut expected: Vec<_> = expected.iter().map(|entry| identity(tree, entry)).collect();
        found.sort_by_key(|skill| format!("{skill:?}"));
        expected.sort_by_key(|skill| format!("{skill:?}"));
        assert_eq!(found, expected, "{status} in {}", case["id"]);
    }
}

/// What the model received is under review, and nothing else is called active.
fn compare_instructions(tree: &Tree, case: &Value, listing: &Listing) {
    let Some(received) = case["instructions"].as_array() else { return };
    let (id, host) = (&case["id"], &case["host"]);
    let real = |path: &Value| tree.root.join(path.as_str().unwrap()).canonicalize().unwrap();
    let is_in = |path: &Path, folders: &[&str]| {
        folders.iter().any(|name| path.starts_with(tree.root.join(name)))
    };
    let is_the_projects = |path: &Path| is_in(path, &["home/repo", "srv/app"]);
    let received: Vec<_> = received.iter().map(real).collect();
    let is_active = |item: &&Value| {
        let mut views = item["hosts"].as_array().unwrap().iter();
        views.any(|view| view["host"] == *host && view["status"] == "active")
    };
    let active: Vec<&Value> = listing.others().filter(is_active).collect();
    let files_of =
        |item: &Value| Vec::from_iter(item["files"].as_array().unwrap().iter().map(real));
    let covered: Vec<_> = active.iter().flat_map(|item| files_of(item)).collect();
    let escapes = listing.0["others"].to_string().contains("link-escape");
    for path in received
        .iter()
        .filter(|path| !is_in(path, &["home/.codex", "home/.gemini", "home/AGENTS.md"]))
    {
        assert!(
            covered.contains(path) || !is_the_projects(path) && escapes,
            "{path:?} in {id} {host}"
        );
    }
    for item in active {
        // A file above the project is an item too, but none takes in a file from outside.
        let path = tree.root.join(item["path"].as_str().unwrap());
        assert!(
            files_of(item).iter().all(|file| *file == path || is_the_projects(file)),
            "{id} {host}"
        );
        if item["kind"] == "instructions" {
            let is_blank = std::fs::read(&path).unwrap().trim_ascii().is_empty();
            assert!(
                is_blank || received.contains(&real(&item["path"])),
                "{path:?} is not read in {id} {host}"
            );
        }
    }
}

macro_rules! replay_each {
    ($($name:ident: $count:literal),*) => {$(
        #[test]
        #[cfg_attr(not(target_os = "linux"), ignore = "recorded where file names keep their case")]
        fn $name() {
            replay(stringify!($name), $count);
        }
    )*};
}

replay_each!(chroxy: 72, rho: 49, boxel: 19, claude: 104, codex: 36, gemini: 34, opencode: 46, copilot: 45, instructions: 35);
