//! `--base` with submodules, and with each way that git keeps and names commits.

use crate::support::*;

const SETTINGS: &str = ".claude/settings.json";

/// Runs the first command that `said` quotes.
#[track_caller]
fn follow(tree: &Tree, said: &str) {
    let ran = tree.shell(said.split('`').nth(1).unwrap());
    assert_eq!(ran.status, 0, "{said}\n{}", ran.err);
}

/// A project on main with a submodule at `path`, and a clone of it in `~/clone`.
fn project_with_submodule(path: &str, clone_flags: &str) -> Tree {
    let tree = Tree::with_git();
    tree.git("config --global protocol.file.allow always");
    tree.skill("~/kit/a")
        .git("-C ../kit init -q -b main")
        .git("-C ../kit add -A")
        .git("-C ../kit commit -qm one");
    tree.git(&format!("submodule add -q {} {path}", tree.abs("~/kit"))).commit();
    tree.git(&format!("clone -q {clone_flags} . ../clone"));
    tree
}

/// The branch `topic` moves it to a commit with a new effect. Enters the clone, which knows that branch.
fn move_submodule(tree: &mut Tree, path: &str) {
    tree.skill_with("~/kit/a", "", "!`make deploy`").git("-C ../kit commit -qam two");
    tree.git("switch -qc topic").git(&format!("-C {path} pull -q")).commit();
    tree.enter("~/clone");
    tree.git("fetch -q --no-recurse-submodules");
}

#[test]
fn a_moved_submodule_that_cannot_be_read_fails_until_the_advice_is_followed() {
    for (clone_flags, head, cause) in [
        ("", "", "is not checked out"),
        ("--recursive", "", "is checked out at another commit"),
        ("", "--head origin/topic", "is not checked out"),
        ("--recursive", "--head origin/topic", "lacks its commit"),
    ] {
        let mut tree = project_with_submodule(".claude/skills", clone_flags);
        move_submodule(&mut tree, ".claude/skills");
        if head.is_empty() {
            tree.git("switch -q topic");
        }
        let said = tree.expect(1, &format!("check --base main {head} --fail-on high"));
        assert_has(&said, &format!("the submodule .claude/skills {cause}"));
        assert!(!tree.ok(&format!("diff --base main {head}")).contains("No changes since main."));
        follow(&tree, &said);
        tree.ok(&format!("check --base main {head} --fail-on high"));
        assert_has(tree.expect(1, &format!("check --base main {head}")), "make deploy");
    }
}

#[test]
fn a_submodule_anywhere_may_hold_an_item_but_only_a_moved_one_fails() {
    let mut tree = project_with_submodule("vendor/kit", "");
    move_submodule(&mut tree, "vendor/kit");
    tree.git("switch -qc other").commit().ok("check --base main --fail-on change");
    tree.ok("check --base main --head other --fail-on change");
    tree.git("rm -q vendor/kit").commit().ok("check --base main");
    tree.git("switch -q topic").expect(1, "check --base main");
}

#[test]
fn a_submodule_that_the_head_adds_is_read_once_it_is_fetched() {
    let mut tree = project_with_submodule("vendor/kit", "");
    tree.skill_with("~/kit/a", "", "!`make deploy`").git("-C ../kit commit -qam two");
    let url = tree.abs("~/kit");
    tree.git("switch -qc topic").git(&format!("submodule add -q {url} .claude/skills")).commit();
    tree.enter("~/clone");
    let check = "check --base main --head origin/topic";
    follow(
        &tree,
        &tree.git("fetch -q").expect(1, check).replace("fetch URL", &format!("fetch {url}")),
    );
    assert_has(tree.expect(1, check), "make deploy");
}

#[test]
fn commits_are_named_as_git_names_them_in_every_format() {
    for format in ["", "--ref-format=reftable", "--ref-format=reftable --object-format=sha256"] {
        let mut tree = Tree::with_git();
        if tree.remove(".git").shell(&format!("git init -q -b main {format}")).status != 0 {
            assert!(!format.is_empty(), "only a git before 2.45 has no reftable");
            continue;
        }
        tree.commit().git("tag -a v1 -m v1").git("branch gone").commit();
        // Enough of them for several blocks.
        let many = "seq 900 | sed 's,.*,create refs/heads/b& HEAD,' | git update-ref --stdin";
        assert_eq!(tree.shell(many).status, 0);
        tree.git("remote add origin ../nowhere").git("update-ref refs/remotes/origin/main v1^{}");
        tree.git("symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/main");
        tree.git("pack-refs --all").git("branch -qD gone").git("branch -qu origin/main");
        tree.git("switch -qc topic --track main").write(SETTINGS, hook("Stop", "make")).commit();
        tree.git("worktree add -q -b second --track ../second main");
        let short = tree.shell("git rev-parse --short main").out;
        for name in [
            "main",
            "v1",
            "b899",
            "origin",
            "refs/heads/main~1",
            "HEAD^",
            "@~",
            "@{u}",
            "@{upstream}~1",
            "main@{u}",
            short.trim(),
        ] {
            let report = tree.expect(1, &format!("check --base '{name}' --format json"));
            assert_has(report, tree.shell(&format!("git rev-parse '{name}^{{}}'")).out.trim());
        }
        assert_has(tree.expect(2, "check --base gone"), "no commit called gone");
        assert_has(tree.expect(2, "check --base b1@{u}"), "b1 has no upstream");
        assert_has(tree.expect(2, "check --base main@{99}"), "git rev-parse");
        tree.enter("~/second");
        tree.ok("check --base @{u} --fail-on change");
        tree.expect(1, "check --base @{u} --head topic");
    }
}

#[test]
fn a_jj_workspace_without_git_is_named_and_no_outer_checkout_is_compared_for_it() {
    let mut tree = Tree::with_git();
    tree.commit().git("branch topic").write(".jj/repo/store/git_target", "../../../.git");
    tree.ok("check --base main");
    tree.write("second/.jj/repo", "../../.jj/repo");
    tree.enter("second/src");
    let said = tree.expect(2, "check --base main");
    assert_has(&said, "second is a jj workspace");
    assert_has(said, &format!("run `skillvet -C {} check --base REF --head", tree.abs("~/repo")));
    tree.write("~/alone/.jj/repo/store/git_target", "git");
    tree.enter("~/alone");
    assert_has(tree.expect(2, "check --base main"), "git colocation enable");
}
