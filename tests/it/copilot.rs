//! The files other than skills that Copilot CLI was seen to load.

use crate::support::*;

#[test]
fn an_extension_runs_with_any_of_three_endings() {
    for ending in ["js", "cjs", "mjs"] {
        let (tree, path) = (Tree::new(), format!(".github/extensions/x/extension.{ending}"));
        tree.write(&path, "go()").expect(1, "check --host copilot");
        assert_has(&effects_of(&tree.other(&path))[0], "runs start");
    }
}

#[test]
fn subagents_and_rules_load_from_subfolders() {
    for (path, status) in [
        (".github/agents/d/e/a.md", "active"),
        (".claude/agents/d/a.md", "active"),
        (".claude/rules/d/a.md", "active"),
        ("pkg/.github/instructions/d/a.instructions.md", "manual"),
        ("pkg/.claude/rules/a.md", "manual"),
        ("pkg/.claude/CLAUDE.md", "manual"),
    ] {
        let tree = Tree::new();
        assert_has(tree.write(path, "Text.").expect(1, "check --host copilot"), path);
        assert_eq!(tree.other_status("copilot", path), status, "{path}");
    }
}
