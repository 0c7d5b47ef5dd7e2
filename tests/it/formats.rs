//! What a release stored must open in every later one. Fixtures are added, never edited.

use crate::support::*;
use std::path::Path;

const DIGEST: &str = "sha256:562344a70a6e4d388fd300eaf12a9892d67ffdb341666ccd3ee80b3eee6fbc87";

/// The files as they were when the fixtures were written, with the fixtures of one version.
fn as_left_by(version: &str) -> Tree {
    let tree = Tree::new();
    tree.write(".agents/skills/a/SKILL.md", "---\nname: a\ndescription: D\n---\nFirst.\n");
    tree.write(".agents/skills/a/run.sh", "true\n").chmod(".agents/skills/a/run.sh", 0o755);
    tree.link(".agents/skills/a/go", "run.sh").link(".claude/skills/a", "../../.agents/skills/a");
    tree.write(".chroxy/skills/b.disabled.md", "B\n");
    tree.write("~/.gemini/settings.json", r#"{"skills": {"disabled": ["a"]}}"#);
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(version);
    let read = |name: &str| std::fs::read_to_string(fixtures.join(name)).unwrap();
    tree.write(STORE, read("decisions.json").replace("{home}/", &tree.abs("~/")));
    tree.write(&format!("~/.local/share/skillvet/copies/{}", &DIGEST[7..]), read("copy"));
    tree.write("skillvet.lock", read("skillvet.lock"));
    tree
}

#[test]
fn version_1_decisions_hold_and_can_be_undone() {
    let tree = as_left_by("v1");
    assert_eq!(tree.list().named("a")["digest"], DIGEST);
    assert_eq!([tree.trust("a"), tree.trust("b")], ["approved", "rejected"]);
    assert_eq!(tree.ok("log").lines().count(), 3);
    for action in ["disable a", "reject b", "approve a"] {
        assert_has(tree.ok("undo"), action);
    }
    assert_eq!([tree.trust("a"), tree.trust("b")], ["new", "new"]);
    assert!(tree.has(".chroxy/skills/b.md") && tree.read("~/.gemini/settings.json") == "{}");
}

#[test]
fn a_version_1_copy_gives_a_diff() {
    let tree = as_left_by("v1");
    assert_has(
        tree.write(".agents/skills/a/run.sh", "false\n").ok("diff a"),
        "- 1 true\n+ 1 false",
    );
}

#[test]
fn a_version_1_lock_is_checked_and_other_kinds_are_added_until_it_is_rewritten() {
    let tree = as_left_by("v1");
    tree.ok("check --locked");
    assert_has(tree.write("AGENTS.md", "A").expect(1, "check --locked"), "AGENTS.md was added");
    tree.ok("lock --everything");
    assert_eq!(tree.json("skillvet.lock")["version"], 2);
    tree.ok("check --locked");
    let tree = as_left_by("v1");
    tree.write(".agents/skills/a/run.sh", "false\n").expect(1, "check --locked");
}

const SETTINGS: &str = ".claude/settings.json";
const SETTINGS_DIGEST: &str = "f2445d2491bc4f3b09768973c9ae0b6fb6463c3843d832758cce87489ac8d3d7";

/// Version 2 of the lock and of the stored copy, which cover items other than skills.
fn as_left_by_version_2() -> Tree {
    let tree = Tree::new();
    tree.write(SETTINGS, hook("Stop", "TOKEN=a1b2c3d4e5 sh a.sh")).write("a.sh", "true\n");
    tree.write(
        STORE,
        include_str!("../fixtures/v2/decisions.json").replace("{home}/", &tree.abs("~/")),
    );
    tree.write(
        &format!("~/.local/share/skillvet/copies/{SETTINGS_DIGEST}"),
        include_str!("../fixtures/v2/copy"),
    );
    tree.write("skillvet.lock", include_str!("../fixtures/v2/skillvet.lock"));
    tree
}

#[test]
fn a_version_2_lock_is_checked_and_a_version_2_copy_gives_a_diff() {
    let tree = as_left_by_version_2();
    tree.ok("check --locked");
    assert_eq!(tree.other(SETTINGS)["trust"], "approved");
    tree.write("a.sh", "false\n").expect(1, "check --locked");
    assert_has(tree.ok(&format!("diff {SETTINGS}")), "- 1 true\n+ 1 false");
}

const DEPLOY: &str = ".claude/skills/deploy";

/// A home in which 9ca1885 approved, accepted unread, rejected and disabled.
fn as_left_by_9ca1885() -> Tree {
    let tree = Tree::bare();
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/store-9ca1885");
    let read = |name: &str| std::fs::read_to_string(fixtures.join(name)).unwrap();
    let files: serde_json::Value = serde_json::from_str(&read("files.json")).unwrap();
    for (path, text) in files.as_object().unwrap() {
        let path = path.replace(".mcp.json", ".mcp.json.disabled");
        tree.write(&format!("~/{path}"), text.as_str().unwrap());
    }
    for (fixture, path) in [
        ("store/decisions.json", STORE),
        ("skills-trust.json", LEDGER),
        ("user-settings.json", "~/.claude/settings.json"),
        ("skillvet.lock", "skillvet.lock"),
    ] {
        tree.write(path, read(fixture).replace("{home}/", &tree.abs("~/")));
    }
    for copy in std::fs::read_dir(fixtures.join("store/copies")).unwrap().flatten() {
        let path = format!("~/.local/share/skillvet/copies/{}", copy.file_name().display());
        tree.write(&path, std::fs::read(copy.path()).unwrap());
    }
    tree
}

#[test]
fn a_whole_store_of_9ca1885_holds_and_can_be_undone() {
    let tree = as_left_by_9ca1885();
    tree.ok("check --everything");
    assert_eq!(tree.other(".mcp.json.disabled")["trust"], "rejected");
    assert_eq!(tree.other("AGENTS.md")["unread"], true);
    assert_eq!(tree.status("claude", ".claude/skills/notes"), "disabled");
    for action in
        ["disable notes", "reject .mcp.json", "accept unread", "approve al/x", "approve 3"]
    {
        assert_has(tree.ok("undo"), action);
    }
    assert_has(tree.expect(1, "check --everything"), "7 items to review");
    tree.ok("check --locked");
}

#[test]
fn the_copies_of_9ca1885_give_diffs() {
    let tree = as_left_by_9ca1885();
    tree.write(&format!("{DEPLOY}/run.sh"), "false\n").write("a.sh", "false\n");
    assert_has(tree.ok("diff deploy"), "- 2 true\n+ 1 false");
    assert_has(tree.ok(&format!("diff {SETTINGS}")), "- 1 true\n+ 1 false");
    assert_has(tree.write("AGENTS.md", "Be long.\n").ok("diff AGENTS.md"), "accepted unread");
}

#[test]
fn a_copy_that_9ca1885_stored_in_clear_is_shown_masked() {
    let (tree, dotenv) = (as_left_by_9ca1885(), &format!("{DEPLOY}/.env"));
    tree.write(&format!("{DEPLOY}/run.sh"), "false\n").write(dotenv, "PLAIN=nextS3CRET\n");
    let diff = tree.ok("diff deploy");
    assert!(diff.contains("DB_PASS=‹masked ") && !diff.contains("S3CRET"), "{diff}");
    assert!(!tree.remove(dotenv).ok("diff deploy").contains("S3CRET"));
}

#[test]
fn a_version_2_store_and_what_it_left_in_git_give_an_edited_copy_back() {
    const EDITS: &str =
        ".git/skillvet/a54ff182c7e8acf56acfd6e4b9c3ff41e2c41a31c9b211b2deb9df75d9a478f9.json";
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/store-2");
    let read = |name: &str| std::fs::read_to_string(fixtures.join(name)).unwrap();
    for back in ["undo", "enable AGENTS.md"] {
        let tree = Tree::with_git();
        let traces = tree.write("AGENTS.md", "One.\n").commit().traces();
        tree.remove("AGENTS.md").git("update-index --skip-worktree AGENTS.md");
        for (fixture, path) in [("config", ".git/config"), ("exclude", ".git/info/exclude")] {
            tree.write(path, read(fixture) + &tree.read(path));
        }
        tree.write(".git/info/sparse-checkout", read("sparse-checkout"));
        tree.write(STORE, read("decisions.json").replace("{home}/", &tree.abs("~/")));
        assert_eq!(
            tree.write(EDITS, read("edits.json")).other("AGENTS.md.disabled")["trust"],
            "rejected"
        );
        tree.ok(back);
        assert_eq!((tree.read("AGENTS.md"), tree.traces()), ("Mine.\n".into(), traces));
    }
}

#[test]
fn a_version_2_store_keeps_its_followed_branch_and_its_refused_server() {
    const LOCAL: &str = ".claude/settings.local.json";
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/store-2-parts");
    let read = |name: &str| std::fs::read_to_string(fixtures.join(name)).unwrap();
    let tree = Tree::with_git();
    let servers = r#"{"mcpServers": {"jira": {"command": "jira"}, "fmt": {"command": "fmt"}}}"#;
    tree.write(".mcp.json", servers).commit().write(LOCAL, read("local-settings.json"));
    tree.write(STORE, read("decisions.json").replace("{home}/", &tree.abs("~/")));
    let refused = || {
        let file = tree.other(".mcp.json");
        assert_eq!(file["trust"], "approved");
        assert_eq!(file["effects"][1]["id"], ".mcp.json#jira");
        [0, 1].map(|at| file["effects"][at]["refused"] == true)
    };
    assert_eq!(refused(), [false, true]);
    assert_has(tree.ok("status"), "You follow origin/main.");
    tree.ok("undo");
    assert_eq!((refused(), tree.has(LOCAL)), ([false, false], false));
    tree.ok("undo");
    assert!(!tree.ok("status").contains("You follow"));
}
