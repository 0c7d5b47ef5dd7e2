//! `lock` leaves out what git ignores, however git is set up. Git itself is the judge.

use crate::support::*;

const FILE: &str = "out/.claude/skills/a/SKILL.md";
const RULES: &str = "[core]\nexcludesFile = ~/rules\n";

fn project() -> Tree {
    let tree = Tree::with_git();
    tree.write("docs/a.txt", "Text.\n")
        .commit()
        .git("remote add origin https://example.com/team/x");
    tree.skill("out/.claude/skills/a").write("~/rules", "out\n").write("~/more", RULES);
    tree
}

#[track_caller]
fn assert_ignored(tree: &Tree, expected: bool, case: &str) {
    let by_git = tree.shell(&format!("git check-ignore -q {FILE}")).status == 0;
    tree.ok("lock");
    let by_us = !tree.read("skillvet.lock").contains(FILE);
    assert_eq!((by_git, by_us), (expected, expected), "{case}");
    tree.remove("skillvet.lock");
}

#[test]
fn includes_are_followed_where_their_condition_holds() {
    let tree = project();
    for (section, expected) in [
        ("include", true),
        (r#"includeIf "gitdir:~/repo/""#, true),
        (r#"includeIf "gitdir:./repo/.git""#, true),
        (r#"includeIf "gitdir:repo/""#, true),
        (r#"includeIf "gitdir:REPO/""#, false),
        (r#"includeIf "gitdir/i:REPO/""#, true),
        (r#"includeIf "onbranch:ma*""#, true),
        (r#"includeIf "onbranch:topic""#, false),
        (r#"includeIf "hasconfig:remote.*.url:https://example.com/team/**""#, true),
        (r#"includeIf "hasconfig:remote.*.url:https://example.com/other/**""#, false),
    ] {
        assert_ignored(
            tree.write("~/.gitconfig", format!("[{section}]\npath = more\n")),
            expected,
            section,
        );
    }
    tree.write("~/.gitconfig", "[include]\npath = more\n[core]\nexcludesFile =\n");
    assert_ignored(&tree, false, "a later value");
    tree.write("~/.gitconfig", format!("[include]\n{}", "path = .gitconfig\n".repeat(50)))
        .ok("lock");
}

#[test]
fn variables_choose_the_files() {
    let mut tree = project();
    let more = tree.abs("~/more");
    tree.set("GIT_CONFIG_SYSTEM", &more);
    assert_ignored(&tree, true, "system");
    tree.set("GIT_CONFIG_NOSYSTEM", "yes");
    assert_ignored(&tree, false, "no system");
    tree.set("GIT_CONFIG_GLOBAL", &more);
    assert_ignored(&tree, true, "global");
    tree.set("GIT_CONFIG_GLOBAL", "/dev/null");
    assert_ignored(tree.write("~/.gitconfig", RULES), false, "no global");
}

#[test]
fn a_worktrees_own_config_counts_and_a_relative_file_starts_at_the_root() {
    let mut tree = project();
    tree.git("config extensions.worktreeConfig true")
        .git("config --worktree core.excludesFile ../rules");
    assert_ignored(&tree, true, "config.worktree");
    tree.enter("docs");
    assert_has(tree.ok("lock"), "Locked 0 items");
}

#[test]
fn case_matters_unless_git_is_told_otherwise() {
    let tree = project();
    tree.write(".gitignore", "OUT\n");
    for (line, expected) in [
        ("ignoreCase = no", false),
        ("ignorecase", true),
        ("ignoreCase = 0", false),
        ("ignoreCase = On", true),
    ] {
        tree.write(".git/config", format!("[core]\n{line}\n"));
        assert_ignored(&tree, expected, line);
    }
}

#[test]
fn a_gitignore_that_is_a_link_ignores_nothing() {
    let tree = project();
    assert_ignored(tree.link(".gitignore", "../rules"), false, "in the checkout");
    assert_ignored(tree.link("~/.config/git/ignore", "../../rules"), true, "the user's");
}

#[test]
fn a_split_index_keeps_the_rules_and_what_is_tracked() {
    let tree = project();
    tree.write(".gitignore", "out\n").git("config splitIndex.maxPercentChange 100");
    assert_ignored(tree.git("update-index --split-index"), true, "untracked");
    assert_ignored(tree.git("add -f out"), false, "tracked in the small half");
    assert_ignored(tree.git("update-index --split-index"), false, "tracked in the shared half");
    assert_ignored(tree.git("rm -qr --cached out"), true, "deleted from the shared half");
}

#[test]
fn a_file_in_a_folder_of_a_sparse_index_is_tracked() {
    let tree = project();
    tree.commit().write(".gitignore", "out\n").git("sparse-checkout set --sparse-index docs");
    tree.skill("out/.claude/skills/a").skill("out/.claude/skills/untracked").ok("lock");
    let lock = tree.read("skillvet.lock");
    assert!(lock.contains(FILE) && !lock.contains("untracked"), "{lock}");
}

#[test]
fn every_spelling_of_a_false_file_mode_takes_the_bit_from_git() {
    let tree = project();
    tree.commit().ok("lock");
    tree.chmod(FILE, 0o755);
    for (value, status) in [("off", 0), ("No", 0), ("0", 0), ("''", 0), ("yes", 1), ("2", 1)] {
        tree.git(&format!("config core.fileMode {value}")).expect(status, "check --locked");
        assert_eq!(tree.shell("git diff --quiet").status, status);
    }
}
