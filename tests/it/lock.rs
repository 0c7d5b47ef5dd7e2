use crate::support::*;

fn project() -> Tree {
    let tree = Tree::new();
    tree.skill(".agents/skills/a")
        .write(".agents/skills/a/run.sh", "true\n")
        .write(".chroxy/skills/b.md", "B\n");
    tree.link(".claude/skills/a", "../../.agents/skills/a").skill("pkg/.agents/skills/c");
    tree
}

#[test]
fn a_lock_passes_in_another_home_and_grants_no_trust() {
    let (mut first, second) = (project(), project());
    first.skill("~/.claude/skills/mine").write("~/.codex/config.toml", "broken [");
    first.enter("pkg");
    first.ok("lock");
    let lock = first.read("skillvet.lock");
    assert!(
        !lock.contains("mine")
            && !lock.contains(&first.abs("~/"))
            && first.mode("skillvet.lock") == 0o644
    );
    second.write("skillvet.lock", &lock).write(STORE, "corrupt");
    assert_eq!(second.ok("check --locked"), "");
    second.remove(STORE).expect(1, "check");
    second.expect(1, "run -- true");
    second.ok("lock");
    assert_eq!(second.read("skillvet.lock"), lock);
}

#[test]
fn a_checkout_with_crlf_passes() {
    let tree = project();
    tree.ok("lock");
    for file in [
        "skillvet.lock",
        ".agents/skills/a/SKILL.md",
        ".agents/skills/a/run.sh",
        ".chroxy/skills/b.md",
    ] {
        tree.write(file, tree.read(file).replace('\n', "\r\n"));
    }
    tree.ok("check --locked");
}

#[test]
fn anything_added_changed_or_removed_fails() {
    type Change = fn(&Tree) -> &Tree;
    let changes: [(Change, &str); 5] = [
        (|tree| tree.skill(".claude/skills/d"), "d was added"),
        (|tree| tree.write(".agents/skills/a/run.sh", "false\n"), "written: run.sh"),
        (|tree| tree.chmod(".agents/skills/a/run.sh", 0o755), "written: run.sh"),
        (
            |tree| tree.link(".claude/skills/x", "../../.agents/skills/a"),
            "written: .claude/skills/x/SKILL.md",
        ),
        (|tree| tree.remove(".chroxy"), "b was removed"),
    ];
    for (change, said) in changes {
        let tree = project();
        tree.ok("lock");
        assert_has(change(&tree).expect(1, "check --locked"), said);
    }
}

#[test]
fn enabling_a_locked_disabled_skill_fails() {
    let tree = project();
    for line in ["disable b", "lock", "enable b"] {
        tree.ok(line);
    }
    tree.expect(1, "check --locked");
}

#[test]
fn a_missing_broken_newer_or_linked_lock_is_an_error_and_is_kept() {
    let tree = project();
    assert_has(tree.expect(2, "check --locked"), "`skillvet lock` writes one");
    for (text, cause) in
        [("<<<<<<< HEAD", "merge conflict"), (r#"{"version": 3}"#, "format version 3")]
    {
        assert_has(tree.write("skillvet.lock", text).expect(2, "check --locked"), cause);
        tree.expect(2, "lock");
        assert_eq!(tree.read("skillvet.lock"), text);
    }
    assert_has(
        tree.remove("skillvet.lock").link("skillvet.lock", "../.profile").expect(2, "lock"),
        "it is a link",
    );
    assert!(!tree.has("~/.profile"));
}

#[test]
fn what_cannot_be_read_cannot_be_locked() {
    let tree = project();
    assert_has(tree.link(".claude/skills/gone", "nowhere").expect(2, "lock"), "leads nowhere");
    assert!(!tree.has("skillvet.lock"));
}

#[test]
fn a_home_inside_the_checkout_hides_nothing() {
    let mut tree = Tree::new();
    tree.set("HOME", &tree.abs(".home"));
    tree.write(".home/.keep", "").ok("lock");
    tree.skill("pkg/.claude/skills/a");
    assert_has(tree.expect(1, "check --locked"), "was added");
    assert_has(tree.expect(1, "check --host claude"), "is new");
}

#[test]
fn a_repo_that_is_one_skill_can_be_locked() {
    let tree = Tree::new();
    tree.write("SKILL.md", "Text.").ok("lock");
    tree.ok("check --locked");
}

#[test]
fn with_a_host_only_its_removed_skills_count() {
    let tree = Tree::new();
    tree.skill(".claude/skills/a").ok("lock");
    tree.remove(".claude").ok("check --locked --host codex");
    tree.expect(1, "check --locked --host claude");
}
