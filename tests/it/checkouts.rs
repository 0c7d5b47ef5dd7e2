//! One lock in the many checkouts that real git can make of a repository.

use crate::support::*;

const POINTER: &str = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a214614ab2935c943f9e0ff69d22eadbb8f32b1258daaa5e2ca24d17e2393\nsize 12345\n";

fn project() -> Tree {
    let tree = Tree::with_git();
    tree.git("config --global protocol.file.allow always");
    tree.skill(".agents/skills/a").write(".agents/skills/a/run.sh", "true\n");
    tree.chmod(".agents/skills/a/run.sh", 0o755).link(".agents/skills/a/go", "run.sh");
    tree.link(".claude/skills/a", "../../.agents/skills/a").skill("pkg/.agents/skills/b");
    tree.write("AGENTS.md", "Be brief.\n").link("CLAUDE.md", "AGENTS.md");
    tree.write(".claude/settings.json", hook("Stop", "bash tools/stop.sh"));
    tree.write("tools/stop.sh", "true\n").write("docs/guide.txt", "Text.\n");
    tree
}

fn enter_a_clone(tree: &mut Tree, flags: &str) {
    tree.commit().git(&format!("clone -q {flags} . ../clone"));
    tree.enter("~/clone");
}

/// A repository beside the project, with one skill.
fn add_submodule(tree: &Tree, path: &str) {
    tree.skill("~/kit/skills/c").write("~/kit/notes.txt", "Text.\n");
    tree.git("-C ../kit init -q").git("-C ../kit add -A").git("-C ../kit commit -qm kit");
    tree.git(&format!("submodule add -q {} {path}", tree.abs("~/kit")));
}

/// Both commands name the cause and leave the lock alone. Gives the command that is advised.
#[track_caller]
fn assert_incomplete(tree: &Tree, cause: &str) -> String {
    let said = tree.expect(1, "check --locked");
    assert_has(&said, &format!("could not be checked: {cause}"));
    assert!(!said.contains("skillvet lock") && !said.contains("was removed"), "{said}");
    assert_has(tree.expect(2, "lock"), cause);
    tree.git("diff --exit-code skillvet.lock");
    said.lines().find_map(|line| line.strip_prefix("  next: ")).unwrap().to_owned()
}

#[track_caller]
fn assert_advice_mends(tree: &Tree, cause: &str) {
    let ran = tree.shell(&assert_incomplete(tree, cause));
    assert_eq!(ran.status, 0, "{}", ran.err);
    tree.ok("check --locked");
}

#[test]
fn what_git_ignores_is_not_locked_and_a_fresh_clone_passes() {
    let mut tree = project();
    tree.write(".gitignore", "__pycache__\noutput/\n.venv\n.claude/worktrees\n").commit();
    tree.write(".agents/skills/a/__pycache__/x.pyc", "x");
    tree.write(".agents/skills/a/output/report.txt", "x").skill(".venv/.agents/skills/v");
    tree.git("worktree add -q .claude/worktrees/w").ok("lock");
    let written = tree.read("skillvet.lock");
    for ignored in ["__pycache__", "output", ".venv", "worktrees"] {
        assert!(!written.contains(ignored), "{written}");
    }
    tree.write(".agents/skills/a/output/later.txt", "x").ok("check --locked");
    enter_a_clone(&mut tree, "");
    tree.ok("check --locked");
}

#[test]
fn a_checkout_without_executable_bits_or_links_passes_and_writes_the_same_lock() {
    let mut tree = project();
    tree.ok("lock");
    enter_a_clone(&mut tree, "-c core.symlinks=false");
    tree.git("config core.fileMode false").chmod("~/clone/.agents/skills/a/run.sh", 0o644);
    tree.chmod("~/clone/.agents/skills/a/SKILL.md", 0o755).git("diff --exit-code");
    assert_eq!(tree.read("~/clone/.claude/skills/a"), "../../.agents/skills/a");
    tree.ok("check --locked");
    tree.ok("lock");
    tree.git("diff --exit-code").git("update-index --chmod=-x .agents/skills/a/run.sh");
    assert_has(tree.expect(1, "check --locked"), "run.sh");
}

#[test]
fn an_lfs_pointer_is_named() {
    let tree = project();
    tree.write(".gitattributes", "*.bin filter=lfs diff=lfs merge=lfs -text\n");
    tree.write(".agents/skills/a/model.bin", "weights").ok("lock");
    // This is what git leaves where LFS is not installed.
    tree.commit().write(".agents/skills/a/model.bin", POINTER);
    let advice = assert_incomplete(&tree, ".agents/skills/a/model.bin is a Git LFS pointer");
    assert_has(advice, "lfs pull");
    assert_has(tree.remove("skillvet.lock").expect(2, "lock"), "Git LFS pointer");
}

#[test]
fn a_lock_that_holds_a_pointer_still_passes() {
    let tree = project();
    tree.write(".agents/skills/a/model.bin", POINTER).ok("lock");
    tree.write(".gitattributes", "*.bin filter=lfs\n").commit().ok("check --locked");
}

#[test]
fn a_sparse_checkout_is_named() {
    for (patterns, left_out) in [
        (".agents .claude tools", "pkg/.agents/skills/b/SKILL.md"),
        ("--sparse-index .agents .claude tools", "pkg"),
        (".claude pkg tools", ".agents/skills/a/"),
        ("--no-cone '/*' '!run.sh'", ".agents/skills/a/run.sh"),
        (".agents .claude pkg", "tools/stop.sh"),
    ] {
        let tree = project();
        tree.ok("lock");
        tree.commit().git(&format!("sparse-checkout set {patterns}"));
        assert_advice_mends(&tree, &format!("the sparse checkout leaves out {left_out}"));
    }
}

#[test]
fn a_first_lock_is_refused_where_a_sparse_checkout_hides_a_skill() {
    let tree = project();
    tree.commit().git("sparse-checkout set .agents .claude");
    assert_has(tree.expect(2, "lock"), "leaves out pkg/.agents/skills/b/SKILL.md");
    assert!(!tree.has("skillvet.lock"));
}

#[test]
fn a_missing_submodule_is_named() {
    for (path, link) in [
        ("vendor/kit", None),
        ("vendor/kit", Some((".claude/skills/c", "../../vendor/kit/skills/c"))),
        ("vendor/kit", Some((".gemini/skills", "../vendor/kit/skills"))),
        ("vendor/kit", Some((".agents/skills/a/notes", "../../../vendor/kit/notes.txt"))),
        (".agents/skills/a/kit", None),
    ] {
        let mut tree = project();
        add_submodule(&tree, path);
        link.into_iter().for_each(|(link, target)| _ = tree.link(link, target));
        tree.ok("lock");
        enter_a_clone(&mut tree, "");
        assert_advice_mends(&tree, &format!("the submodule {path} is not checked out"));
    }
}

#[test]
fn a_real_change_beside_a_gap_is_reported_but_the_gap_is_filled_first() {
    let tree = project();
    tree.ok("lock");
    tree.commit().git("sparse-checkout set .agents .claude");
    let said = tree.write(".agents/skills/a/run.sh", "false\n").expect(1, "check --locked");
    assert_has(&said, "a changed since");
    assert!(!said.contains("skillvet lock"), "{said}");
}

#[test]
fn a_gap_that_touches_no_known_item_is_mentioned_and_stops_nothing() {
    let tree = project();
    add_submodule(&tree, "vendor/kit");
    tree.commit().git("submodule deinit -q vendor/kit");
    assert_has(tree.ok("lock"), "the submodule vendor/kit is not checked out");
    tree.commit().git("sparse-checkout set .agents .claude pkg tools").ok("check --locked");
    let said = tree.remove("pkg").expect(1, "check --locked");
    assert_has(&said, "b was removed");
    assert_has(said, "next: skillvet lock");
    assert_has(tree.ok("lock"), "the sparse checkout leaves out docs/guide.txt");
}

#[test]
fn a_first_lock_is_refused_where_a_sparse_checkout_hides_any_item_or_script() {
    for flags in ["", "--sparse-index"] {
        for (hidden, text) in [
            ("web/CLAUDE.md", "Text.\n".into()),
            ("web/.claude/settings.json", hook("Stop", "make")),
            ("web/start", "true\n".into()),
        ] {
            let tree = project();
            tree.write(".claude/settings.json", hook("Stop", "sh web/start"))
                .write(hidden, text)
                .commit();
            tree.git(&format!("sparse-checkout set {flags} .agents .claude pkg"));
            assert_has(tree.expect(2, "lock"), &format!("leaves out {hidden}"));
            assert!(!tree.has("skillvet.lock"));
        }
    }
}

#[test]
fn a_first_lock_is_refused_where_a_submodule_hides_an_agents_folder_or_a_script() {
    for (path, command) in
        [(".claude/commands", "true"), (".gemini", "true"), ("vendor/kit", "sh vendor/kit/start")]
    {
        let mut tree = project();
        add_submodule(tree.write(".claude/settings.json", hook("Stop", command)), path);
        enter_a_clone(&mut tree, "");
        let said = tree.expect(2, "lock");
        assert_has(&said, &format!("the submodule {path} is not checked out"));
        assert_eq!(tree.shell(said.split("first run: ").nth(1).unwrap()).status, 0);
        tree.ok("lock");
    }
}
