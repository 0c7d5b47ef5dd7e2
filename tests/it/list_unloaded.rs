//! Skills that nobody loads yet, claims of origin, and what we do not review.

use crate::support::*;

#[test]
fn a_collection_can_be_approved_before_it_is_installed() {
    let tree = Tree::new();
    let entry = tree.skill("plugins/x/skills/a").entry("-", "plugins/x/skills/a");
    assert_eq!(
        (entry["status"].as_str(), entry["needs_review"].as_bool()),
        (Some("unloaded"), Some(false))
    );
    tree.ok("check");
    tree.expect(1, "check --all");
    tree.ok("approve a");
    assert_eq!(
        tree.skill(".claude/skills/a").entry("claude", ".claude/skills/a")["trust"],
        "approved"
    );
}

#[test]
fn a_folder_that_some_agent_reads_needs_review() {
    for (path, reader) in [
        (".newagent/skills/a/SKILL.md", "Another agent"),
        ("pkg/.github/skills/a/SKILL.md", "copilot when started in pkg"),
        ("pkg/.chroxy/skills/a.md", "chroxy"),
    ] {
        let tree = Tree::new();
        let entry = tree.write(path, skill_text("a", "", "")).entry("-", path);
        assert_eq!(
            (entry["status"].as_str(), entry["needs_review"].as_bool()),
            (Some("unloaded"), Some(true)),
            "{path}"
        );
        assert_has(&entry["caveats"], reader);
        tree.ok("reject a");
        tree.ok("check");
    }
}

#[test]
fn a_link_cannot_smuggle_a_skill_into_such_a_folder() {
    let tree = Tree::new();
    tree.write(".gitignore", "*").skill("docs/a").link("pkg/.gemini/skills/a", "../../../docs/a");
    assert_eq!(tree.list().entries().count(), 1);
    tree.expect(1, "check");
}

#[test]
fn origins_are_shown_as_claims() {
    let tree = Tree::new();
    tree.skill(".agents/skills/a")
        .write("skills-lock.json", r#"{"skills": {"a": {"source": "acme/skills", "ref": "v1"}}}"#);
    tree.skill("~/.agents/skills/b")
        .write("~/.agents/.skill-lock.json", r#"{"skills": {"b": {"source": "me/mine"}}}"#);
    tree.skill_with(
        ".claude/skills/c",
        "metadata:\n  github-repo: octo/kit\n  github-tree-sha: abc\n",
        "",
    );
    assert_has(
        tree.ok("show a"),
        "Claims to come from acme/skills at v1; an unverified claim in skills-lock.json",
    );
    assert_has(tree.ok("show b"), "me/mine");
    assert_has(tree.ok("show c"), "octo/kit (abc)");
    assert_eq!(tree.trust("a"), "new");
}

#[test]
fn an_empty_list_says_where_it_looked() {
    let tree = Tree::new();
    for hint in ["Nothing for an agent to load was found", "--demo", "all of ~/repo"] {
        assert_has(tree.ok("list"), hint);
    }
    assert_has(tree.ok("list --host chroxy"), "~/.chroxy/skills");
}
