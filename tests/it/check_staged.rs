//! `check --locked --staged` and `lock --staged`, mostly as git's own pre-commit hook.

use crate::support::*;

const SKILL: &str = ".claude/skills/a";

/// A locked project whose hook is the entry of `.pre-commit-hooks.yaml`.
fn guarded() -> Tree {
    let hooks: serde_yaml::Value =
        serde_yaml::from_str(include_str!("../../.pre-commit-hooks.yaml")).unwrap();
    assert_eq!(hooks[0]["stages"], serde_yaml::Value::from(vec!["pre-commit"]));
    let tree = Tree::with_git();
    tree.skill(SKILL).write(".claude/settings.json", hook("Stop", "sh tools/a.sh"));
    tree.write("tools/a.sh", "true\n").chmod("tools/a.sh", 0o755);
    tree.write("AGENTS.md", "Text.\n").link("CLAUDE.md", "AGENTS.md").ok("lock");
    let script = format!("#!/bin/sh\n{}\n", hooks[0]["entry"].as_str().unwrap());
    tree.write(".git/hooks/pre-commit", script).chmod(".git/hooks/pre-commit", 0o755).commit();
    tree
}

/// Gives the advice.
#[track_caller]
fn refused(tree: &Tree, flags: &str) -> String {
    let ran = tree.shell(&format!("git commit -qm change {flags}"));
    assert_eq!(ran.status, 1);
    ran.err.lines().find_map(|line| line.strip_prefix("  next: ")).expect(&ran.err).to_owned()
}

#[test]
fn what_is_not_staged_stops_no_commit() {
    let tree = guarded();
    tree.skill(".claude/skills/untracked").skill(".claude/skills/intended");
    tree.git("add -N .claude/skills/intended").write("tools/a.sh", "false\n");
    tree.write("main.c", "\n").git("add main.c").git("commit -qm unrelated");
    tree.expect(1, "check --locked");
}

#[test]
fn the_advice_gives_a_lock_that_passes_in_a_clone() {
    let tree = guarded();
    tree.skill(".claude/skills/untracked").write("tools/a.sh", "false\n").git("add tools");
    tree.write("tools/a.sh", "true\n");
    assert_eq!(tree.shell(&refused(&tree, "")).status, 0);
    tree.git("commit -qm change").git("clone -q . ../clone").ok("check --locked -C ../clone");
}

#[test]
fn a_lock_that_is_not_staged_does_not_count() {
    let tree = guarded();
    tree.skill_with(SKILL, "", "Other.").git("add -A").ok("lock");
    refused(&tree, "");
    tree.git("rm -q --cached skillvet.lock");
    assert_has(tree.expect(2, "check --locked --staged"), "no skillvet.lock is staged");
    tree.commit();
}

#[test]
fn the_index_that_git_makes_for_one_commit_is_the_one_judged() {
    let tree = guarded();
    tree.write("tools/a.sh", "false\n").ok("check --locked --staged");
    assert_has(refused(&tree, "tools/a.sh"), "stage the change");
    let advice = refused(&tree, "-a");
    assert_eq!(tree.git("add -u").shell(advice.split('`').nth(1).unwrap()).status, 0);
    tree.git("commit -qm change").ok("check --locked");
}

#[test]
fn a_split_or_sparse_index_gives_the_same_lock() {
    for line in ["update-index --split-index", "sparse-checkout set --sparse-index docs"] {
        let tree = guarded();
        tree.git(line).ok("check --locked --staged");
        tree.remove("skillvet.lock").ok("lock --staged");
        tree.git("diff --exit-code");
    }
}

#[test]
fn a_conflict_a_missing_index_and_misuse_are_errors() {
    let mut tree = guarded();
    tree.expect(2, "check --staged");
    tree.expect(2, "check --staged --base main");
    tree.git("switch -qc other")
        .write("x", "1")
        .commit()
        .git("switch -q main")
        .write("x", "2")
        .commit();
    assert_eq!(tree.shell("git merge other").status, 1);
    assert_has(tree.expect(2, "lock --staged"), "x has a merge conflict");
    tree.set("GIT_INDEX_FILE", "nowhere");
    assert_has(tree.expect(2, "lock --staged"), "GIT_INDEX_FILE");
}
