//! Replays the answers that the real agents gave for small folder trees.

use crate::support::Tree;
use serde_json::Value;
use std::path::Path;

fn build(case: &Value) -> Tree {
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

fn replay(host: &str) {
    let cases = std::fs::read_to_string(
        Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/conformance/{host}.jsonl")),
    )
    .unwrap();
    assert!(!cases.is_empty());
    for case in cases.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let (tree, id) = (build(&case), &case["id"]);
        let provider = case["provider"]
            .as_str()
            .map_or(String::new(), |provider| format!("--provider {provider}"));
        // A host's verdicts are the same alone as among the others.
        for listing in
            [tree.list_with(&format!("--host {host} {provider}")), tree.list_with(&provider)]
        {
            for (status, expected) in ["active", "manual"]
                .iter()
                .filter_map(|status| Some((status, case[status].as_array()?)))
            {
                let found = listing
                    .entries()
                    .filter(|entry| entry["host"] == host && entry["status"] == *status);
                let mut found: Vec<_> = found.map(|entry| identity(&tree, entry)).collect();
                let mut expected: Vec<_> =
                    expected.iter().map(|entry| identity(&tree, entry)).collect();
                found.sort_by_key(|skill| format!("{skill:?}"));
                expected.sort_by_key(|skill| format!("{skill:?}"));
                assert_eq!(found, expected, "{status} in {id}");
            }
        }
        if let Some(expected) = case["prompt"].as_str() {
            let prompt = tree.run(&format!("prompt --host {host} {provider}")).out;
            let sections = prompt.find("## Skill: ").map_or("", |start| &prompt[start..]);
            assert_eq!(
                sections.trim_end_matches('\n'),
                expected.trim_end_matches('\n'),
                "prompt in {id}"
            );
        }
    }
}

macro_rules! replay_each {
    ($($host:ident),*) => {$(
        #[test]
        #[cfg_attr(not(target_os = "linux"), ignore = "recorded where file names keep their case")]
        fn $host() {
            replay(stringify!($host));
        }
    )*};
}

replay_each!(chroxy, rho, boxel, codex, gemini, opencode, copilot);

/// What the model received is under review, and nothing else is called active.
#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "recorded where file names keep their case")]
fn instructions() {
    let cases = include_str!("../conformance/instructions.jsonl");
    assert_eq!(cases.lines().count(), 35);
    for case in cases.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let (tree, id, host) = (build(&case), &case["id"], &case["host"]);
        let real = |path: &Value| tree.root.join(path.as_str().unwrap()).canonicalize().unwrap();
        let is_in = |path: &Path, folders: &[&str]| {
            folders.iter().any(|name| path.starts_with(tree.root.join(name)))
        };
        let received: Vec<_> = case["instructions"].as_array().unwrap().iter().map(real).collect();
        for listing in [tree.list_with(&format!("--host {}", host.as_str().unwrap())), tree.list()]
        {
            let is_active = |item: &&Value| {
                item["hosts"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .any(|view| view["host"] == *host && view["status"] == "active")
            };
            let active: Vec<&Value> = listing.others().filter(is_active).collect();
            let covered: Vec<_> = active
                .iter()
                .flat_map(|item| item["files"].as_array().unwrap())
                .map(real)
                .collect();
            let escapes = listing.0["others"].to_string().contains("link-escape");
            for path in received
                .iter()
                .filter(|path| !is_in(path, &["home/.codex", "home/.gemini", "home/AGENTS.md"]))
            {
                let is_inside = is_in(path, &["home/repo", "srv/app"]);
                assert!(
                    if is_inside { covered.contains(path) } else { escapes },
                    "{path:?} in {id} {host}"
                );
            }
            assert!(
                covered.iter().all(|path| is_in(path, &["home/repo", "srv/app"])),
                "{id} {host}"
            );
            for path in active
                .iter()
                .filter(|item| item["kind"] == "instructions")
                .map(|item| real(&item["path"]))
            {
                let is_blank = std::fs::read(&path).unwrap().trim_ascii().is_empty();
                assert!(
                    is_blank || received.contains(&path),
                    "{path:?} is not read in {id} {host}"
                );
            }
        }
    }
}
