//! `repos`.

use crate::claude::install_plugin;
use crate::support::{Tree, assert_has, hook};
use serde_json::{Value, json};

/// `~/code` has shop, with a hook and a skill, and blog, with a repo inside it that inherits its
/// instructions.
fn with_three() -> Tree {
    let tree = Tree::new();
    for repo in ["shop", "blog", "blog/themes/plain", "shop/node_modules/dep"] {
        tree.write(&format!("~/code/{repo}/.git/HEAD"), "ref: refs/heads/main\n");
    }
    tree.skill("~/code/shop/.agents/skills/deploy")
        .write("~/code/shop/.claude/settings.json", hook("Stop", "make"))
        .write("~/code/blog/AGENTS.md", "Text.")
        .skill("~/code/no-repo/.agents/skills/deploy")
        .skill("~/.claude/skills/deploy-mine");
    tree
}

fn repos(tree: &Tree, arguments: &str) -> Vec<Value> {
    let document: Value =
        serde_json::from_str(&tree.ok(&format!("repos --json {arguments}"))).unwrap();
    assert_eq!(document["schema"], 1);
    document["repos"].as_array().unwrap().clone()
}

fn counts(tree: &Tree, arguments: &str) -> Vec<String> {
    let row = |repo: &Value| {
        let path = repo["path"].as_str().unwrap().replace(&tree.abs("~/code/"), "");
        format!("{path} {} {}", repo["needs_review"], repo["runs"])
    };
    repos(tree, arguments).iter().map(row).collect()
}

#[test]
fn each_repo_under_a_folder_has_a_row_and_a_filter_names_the_items() {
    let tree = with_three();
    assert_eq!(counts(&tree, "../code"), ["blog 1 0", "blog/themes/plain 1 0", "shop 2 1"]);
    assert_eq!(counts(&tree, "../code --filter has:runs"), ["shop 2 1"]);
    let item = json!({"kind": "skill", "name": "deploy", "path": tree.abs("~/code/shop/.agents/skills/deploy/SKILL.md"), "trust": "new"});
    let shop = json!({"path": tree.abs("~/code/shop"), "needs_review": 2, "runs": 1, "following": false, "items": [item], "problem": null});
    assert_eq!(repos(&tree, "../code --filter deploy"), [shop]);
    assert_has(tree.ok("repos ../code --filter deploy"), "1 runs by itself\n  deploy\n");
    assert_has(tree.expect(2, "repos ../nowhere"), "cannot search ../nowhere");
}

#[test]
fn without_a_folder_it_lists_where_the_user_decided_and_says_what_is_gone() {
    let tree = with_three();
    assert_has(tree.ok("repos"), "decided in no repository yet");
    tree.ok("-C ../code/shop approve deploy");
    tree.ok("-C ../code/blog approve AGENTS.md");
    assert_eq!(counts(&tree, ""), ["blog 0 0", "shop 1 1"]);
    tree.remove("~/code/blog");
    assert_eq!(repos(&tree, "")[0]["problem"], "It is gone.");
    assert_has(tree.ok("repos"), "~/code/blog  It is gone.\n~/code/shop  1 to review");
}

#[test]
fn an_unreadable_repo_is_a_row_that_says_so() {
    let tree = with_three();
    tree.write("~/code/shop/.claude/settings.json", "{").chmod("~/code/blog", 0o000);
    let ran = tree.run_unprivileged("repos ../code");
    tree.chmod("~/code/blog", 0o755);
    assert_eq!(ran.status, 0, "{}", ran.err);
    assert_has(&ran.out, "~/code/blog  It could not be read");
    assert_has(&ran.out, ".claude/settings.json: Could not be read");
}

#[test]
fn the_users_side_counts_where_a_repo_touches_it() {
    let tree = with_three();
    install_plugin(&tree);
    tree.skill("~/code/blog/.claude/skills/deploy-mine");
    assert_eq!(counts(&tree, "../code --filter is:shadowed"), ["blog 2 0"]);
    tree.write("~/code/shop/.claude/settings.json", r#"{"enabledPlugins": {"kit@shop": true}}"#);
    let check: Value =
        serde_json::from_str(&tree.expect(1, "-C ../code/shop check --format json")).unwrap();
    assert_eq!(check["items"].as_array().unwrap().len(), 3);
    assert_eq!(counts(&tree, "../code/shop"), ["shop 3 0"]);
}

#[test]
fn a_followed_repo_says_so() {
    let tree = Tree::with_git();
    tree.skill(".claude/skills/a").commit().git("remote add origin https://example.com/a.git");
    tree.git("update-ref refs/remotes/origin/main HEAD").ok("follow origin/main");
    let repo = &repos(&tree, "")[0];
    assert_eq!((&repo["following"], &repo["needs_review"]), (&json!(true), &json!(0)));
    assert_eq!(repos(&tree, "--everything")[0]["needs_review"], 1);
}

#[test]
fn enter_opens_a_repo_and_its_row_is_current_afterwards() {
    let tree = with_three();
    let mut terminal = tree.pty("repos ../code");
    terminal.wait_for("3 repos · 3 to review").press("\r").wait_for("~/code/blog: 1 to review");
    terminal.press("B").wait_for("Accept 1 item").press("y").wait_for("nothing to review");
    terminal
        .press("q")
        .wait_for("3 repos · 2 to review")
        .press("G\r")
        .wait_for("~/code/shop: 2 to review");
    assert_eq!(terminal.press("q").wait_for("3 repos").press("q").finish(), 0);
}
