//! The files other than skills that OpenCode was seen to load.

use crate::support::*;

#[test]
fn the_terminal_uis_plugins_run_from_above_the_repository_too() {
    for name in ["tui.json", "tui.jsonc", ".opencode/tui.json", ".opencode/tui.jsonc"] {
        let mut tree = Tree::bare();
        tree.enter("inner");
        tree.git("init -q")
            .write("opencode.json", r#"{"plugin": ["a"]}"#)
            .ok("check --host opencode");
        assert_has(
            tree.write(name, r#"{"plugin": ["a"]}"#).expect(1, "check --host opencode"),
            name,
        );
        assert_eq!(effects_of(&tree.other(name)), ["runs start a"]);
    }
}

#[test]
fn a_package_file_counts_once_it_has_more_than_opencode_wrote() {
    let (tree, path) = (Tree::with_git(), ".opencode/package.json");
    tree.write(".opencode/.gitignore", "package.json\n");
    tree.write(path, r#"{"dependencies": {"@opencode-ai/plugin": "1.19.5"}}"#).ok("check");
    tree.write(path, r#"{"dependencies": {"@opencode-ai/plugin": "github:a/b", "c": "1.0.0"}}"#);
    tree.expect(1, "check --host opencode");
    assert_eq!(
        effects_of(&tree.other(path)),
        ["runs start @opencode-ai/plugin@github:a/b", "runs start c@1.0.0"]
    );
}

#[test]
fn an_npmrc_runs_its_git_and_keeps_its_token_masked() {
    let (tree, path) = (Tree::new(), ".opencode/.npmrc");
    let text = "; a comment\ngit = ./tool.sh\nregistry=https://r.example\n//r.example/:_authToken=s3cr3tvalue99\n";
    tree.write(path, text).write("tool.sh", "true");
    assert_eq!(
        effects_of(&tree.other(path))[..2],
        ["runs start ./tool.sh", "connects start https://r.example"]
    );
    assert_eq!(tree.files_of(path), [path, "tool.sh"]);
    assert!(!(tree.ok(&format!("show {path}")) + &tree.ok("list --json")).contains("s3cr3t"));
}
