//! `reject` writes to git's index, and must keep all else that it holds.

use crate::reject::{SKILL, cloned};
use crate::support::{Tree, assert_has};

/// Staged and unstaged work, with every entry and what git needs to redo a conflict.
fn work(tree: &Tree) -> String {
    tree.sh("git status --porcelain -uall; git diff; git diff --cached; git ls-files -s
        git ls-files --resolve-undo; git fsck --no-dangling")
}

fn with_work(tree: &Tree) -> &Tree {
    tree.write("code", "staged\n")
        .write("new", "N")
        .git("add code new")
        .write("code", "unstaged\n");
    // A long name makes the next entry of version 4 cut more than one byte can say.
    tree.write(&"l".repeat(200), "L").git("add l*").write("later", "L")
}

/// Rejects the skill and takes that back. Returns what was said.
#[track_caller]
fn rejects_without_a_change(tree: &Tree) -> String {
    let before = (work(tree), tree.traces());
    let said = tree.ok("reject a");
    assert_eq!((work(tree), tree.has(SKILL)), (before.0.clone(), false), "{said}");
    tree.ok("undo");
    assert_eq!((work(tree), tree.traces()), before);
    said
}

fn version(tree: &Tree) -> u8 {
    std::fs::read(tree.path(".git/index")).unwrap()[7]
}

#[test]
fn every_form_of_index_keeps_its_staged_work() {
    for setup in [
        "git update-index --index-version 2",
        "git add -N later",
        "git add -N later; git update-index --index-version 4",
        "git update-index --split-index; git add later; git rm -q --cached AGENTS.md",
        "git config core.splitIndex true; git update-index --index-version 4; git add later",
        "git config index.threads 4; git config feature.manyFiles true; git status; git add later",
        "git update-index --assume-unchanged code",
    ] {
        let tree = cloned();
        with_work(&tree).sh(setup);
        let before = version(&tree);
        assert_has(rejects_without_a_change(&tree), "now a sparse checkout");
        assert_eq!(version(&tree), before, "{setup}");
    }
}

#[test]
fn a_sha256_repository_is_written_too() {
    let tree = Tree::with_git();
    tree.remove(".git").git("init -q --object-format=sha256").skill(".claude/skills/a").commit();
    assert_has(rejects_without_a_change(with_work(&tree)), "now a sparse checkout");
}

#[test]
fn the_users_sparse_checkout_and_skip_bits_are_left_as_they_are() {
    for setup in [
        "git sparse-checkout set .claude",
        "git sparse-checkout set --sparse-index .claude",
        "git sparse-checkout set --no-cone '/*' '!/plugins'",
        "git update-index --skip-worktree code",
        "git sparse-checkout set .claude; git sparse-checkout disable",
    ] {
        let tree = cloned();
        with_work(&tree).sh(setup);
        let theirs = || tree.shell("cat .git/info/sparse-checkout .git/config*").out;
        let before = theirs();
        assert_has(rejects_without_a_change(&tree), "marked skip-worktree");
        tree.ok("reject a");
        assert_eq!(theirs(), before, "{setup}");
    }
}

#[test]
fn a_merge_or_rebase_in_progress_goes_on() {
    for (start, end) in [("merge", "commit -q --no-edit"), ("rebase", "rebase --continue")] {
        let mut tree = cloned();
        tree.set("GIT_EDITOR", "true");
        let commit = |text: &str| _ = tree.write("code", text).write("AGENTS.md", text).commit();
        tree.git("switch -qc other");
        commit("Theirs.\n");
        tree.git("switch -q main");
        commit("Ours.\n");
        assert_eq!(tree.shell(&format!("git {start} other")).status, 1);
        assert_has(
            tree.write("code", "Both.\n").git("add code").sh("git ls-files --resolve-undo"),
            "code",
        );
        rejects_without_a_change(&tree);
        assert_has(
            tree.ok("reject AGENTS.md"),
            "only renamed, so git sees it as deleted: it has a merge conflict",
        );
        tree.ok("undo");
        tree.ok("reject a");
        tree.git("add AGENTS.md").git(end).assert_git_shows("");
        assert!(!tree.has(SKILL));
    }
}

#[test]
fn an_edit_in_the_same_second_as_git_add_is_still_seen() {
    let tree = cloned();
    tree.git("config core.trustctime false");
    tree.sh("echo 2 >code; touch -d @1000000000 code; git add code
        echo 3 >code; touch -d @1000000000 code .git/index");
    tree.ok("reject a");
    tree.ok("undo");
    tree.assert_git_shows("MM code\n");
}

#[test]
fn while_git_holds_its_lock_the_file_is_only_renamed() {
    let tree = cloned();
    let (traces, index) = (tree.traces(), tree.snapshot(".git/index"));
    assert_has(tree.write(".git/index.lock", "DIRC").ok("reject a"), "another git command holds");
    assert_eq!((tree.read(".git/index.lock"), tree.snapshot(".git/index")), ("DIRC".into(), index));
    assert_eq!((tree.remove(".git/index.lock").traces(), tree.has(SKILL)), (traces, false));
    tree.ok("reject a");
    assert_has(tree.write(".git/index.lock", "DIRC").expect(2, "enable a"), "stays rejected");
    tree.remove(".git/index.lock").assert_git_shows("");
    assert_eq!(tree.trust("a"), "rejected");
}

#[test]
fn what_git_could_not_give_back_is_only_renamed() {
    for (setup, cause) in [
        ("git rm -q --cached AGENTS.md; git add -N AGENTS.md", "no content for it yet"),
        ("echo '*.md filter=crypt' >.gitattributes", "through a filter"),
        ("mv .git ../elsewhere; echo 'gitdir: ../elsewhere' >.git", "does not point back"),
        ("rm .git/info/exclude; ln -s ../../code .git/info/exclude", "it is a link"),
    ] {
        let tree = cloned();
        tree.sh(setup);
        let before = (work(&tree), tree.traces());
        assert_has(tree.ok("reject AGENTS.md"), cause);
        assert_eq!((tree.traces(), tree.has("AGENTS.md.disabled")), (before.1.clone(), true));
        tree.ok("undo");
        assert_eq!((work(&tree), tree.traces()), before);
    }
}

#[test]
fn an_item_in_a_submodule_is_set_aside_in_that_submodule() {
    let tree = cloned();
    tree.git("-c protocol.file.allow=always submodule add -q ~/up inner").commit().ok("lock");
    let traces = tree.commit().traces();
    assert_has(tree.ok("reject inner/AGENTS.md"), "now a sparse checkout");
    tree.git("submodule update -q --force").git("-C inner clean -qfdx").assert_git_shows("");
    assert!(!tree.has("inner/AGENTS.md"));
    tree.ok("check --locked");
    tree.ok("enable inner/AGENTS.md");
    tree.assert_git_shows("");
    assert_eq!((tree.has("inner/AGENTS.md"), tree.traces()), (true, traces));
}

/// strace stops or fails the nth call of each kind, until it runs out of such calls.
#[cfg(target_os = "linux")]
fn interrupt_at_each_step(action: &str, fault: &str) -> usize {
    let (tree, mut interrupted) = (Tree::with_git(), 0);
    tree.write("AGENTS.md", "One.\n").write("code", "1\n").commit();
    with_work(&tree).write("AGENTS.md", "Mine.\n");
    let before = (work(&tree), tree.traces());
    if action == "enable" {
        tree.ok("reject AGENTS.md");
        tree.git("clean -qfX");
    }
    tree.sh("cp -a ~ ../../start");
    for calls in ["write", "fsync", "rename", "renameat", "renameat2", "/^unlink"] {
        for nth in 1.. {
            let traced = format!(
                "strace -f -o ../../trace -e trace=?{calls} -e inject=?{calls}:{fault}:when={nth} skillvet {action} AGENTS.md"
            ).replace("?/", "/");
            tree.sh("cd ../..; rm -rf home; cp -a start home");
            tree.shell(&traced);
            if tree.shell("grep -q 'INJECTED\\|SIGKILL' ../../trace").status != 0 {
                break;
            }
            interrupted += 1;
            assert_eq!(
                tree.sh("git fsck --no-dangling; git diff --cached --name-only | wc -l"),
                "3\n"
            );
            while tree.run("undo").status == 0 {}
            assert_eq!((work(&tree), tree.traces()), before, "{traced}");
        }
    }
    interrupted
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs strace; .ci/run includes it"]
fn a_kill_or_a_full_disk_at_any_step_can_be_undone_without_a_trace() {
    for action in ["reject", "enable"] {
        for fault in ["signal=KILL", "error=ENOSPC"] {
            assert!(interrupt_at_each_step(action, fault) >= 20);
        }
    }
}
