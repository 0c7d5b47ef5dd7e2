//! Nothing is lost to other writers, a kill or a bad disk.

use crate::support::*;

const COMMUNITY: &str = ".chroxy/skills/community/al/x.md";

#[test]
fn forty_writers_all_land() {
    let tree = Tree::new();
    (0..40).for_each(|number| {
        _ = tree.write(&format!(".chroxy/skills/s{number}.md"), format!("Skill {number}."))
    });
    std::thread::scope(|scope| {
        for number in 0..40 {
            let tree = &tree;
            scope.spawn(move || tree.ok(&format!("approve s{number}")));
        }
    });
    tree.ok("check");
    assert_eq!(
        (tree.json(LEDGER)["skills"].as_object().unwrap().len(), tree.ok("log").lines().count()),
        (40, 40)
    );
}

/// An approval that writes a copy, the store and the ledger, beside an earlier one to keep.
fn about_to_write() -> Tree {
    let tree = Tree::new();
    tree.write(".chroxy/skills/kept.md", "Kept.").ok("approve kept");
    tree.write(COMMUNITY, "X");
    tree
}

#[track_caller]
fn assert_whole(tree: &Tree) {
    let listing = tree.list();
    assert_eq!(
        (listing.problems().as_str(), listing.named("kept")["trust"].as_str()),
        ("[]", Some("approved"))
    );
    assert!(
        listing.named("kept")["ledger"]["recorded"].is_string()
            && listing.named("x")["digest"].is_string()
    );
}

/// strace stops the process at the nth call of each kind, until it runs out of such calls.
/// Returns how many runs it interrupted.
#[cfg(target_os = "linux")]
fn interrupt_at_each_step(action: &str, fault: &str) -> usize {
    let probe = Tree::new().shell("strace -o /dev/null true");
    assert_eq!(probe.status, 0, "this test needs a working strace: {}", probe.err);
    let mut interrupted = 0;
    for calls in ["write", "fsync", "/^rename"] {
        for nth in 1.. {
            let tree = about_to_write();
            let before = (tree.snapshot(""), tree.json(LEDGER));
            let traced = format!(
                "strace -f -o ../trace -e trace={calls} -e inject={calls}:{fault}:when={nth} skillvet {action} x"
            );
            tree.shell(&traced);
            if !["INJECTED", "SIGKILL"].iter().any(|sign| tree.read("~/trace").contains(sign)) {
                break;
            }
            interrupted += 1;
            assert_whole(&tree);
            if tree.ok("log").lines().count() == 2 {
                tree.ok("undo");
            }
            assert_eq!((tree.snapshot(""), tree.json(LEDGER)), before, "{traced}");
            assert_eq!(tree.trust("x"), "new");
            tree.ok(&format!("{action} x"));
        }
    }
    interrupted
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs strace; .ci/run includes it"]
fn a_kill_at_any_step_leaves_whole_files_and_can_be_undone() {
    for action in ["approve", "reject"] {
        assert!(interrupt_at_each_step(action, "signal=KILL") >= 8);
    }
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs strace; .ci/run includes it"]
fn a_disk_that_fills_at_any_step_loses_nothing() {
    assert!(interrupt_at_each_step("approve", "error=ENOSPC") >= 8);
}

#[test]
fn a_disk_that_takes_no_more_bytes_is_an_error() {
    let tree = about_to_write();
    let before = tree.snapshot("~/");
    let ran = tree.shell("trap '' XFSZ; ulimit -f 0; skillvet approve x");
    assert_eq!((ran.status, tree.snapshot("~/")), (2, before));
    assert_has(ran.err, "could not be written");
}

#[test]
fn a_read_only_folder_is_an_error_that_names_it() {
    for (folder, action, named) in [
        ("~/.local/share/skillvet", "disable", "decisions.json"),
        ("~/.chroxy", "approve", "skills-trust.json"),
        (".chroxy/skills/community/al", "disable", "x.md"),
    ] {
        let tree = about_to_write();
        let ran = tree.chmod(folder, 0o500).run_unprivileged(&format!("{action} x"));
        tree.chmod(folder, 0o700);
        assert_eq!(ran.status, 2);
        assert_has(ran.err, named);
        assert_whole(&tree);
        assert_eq!(tree.status("chroxy", COMMUNITY), "pending");
    }
}

#[test]
fn a_corrupt_or_newer_store_is_reported_kept_and_never_trusted() {
    let tree = about_to_write();
    tree.remove(COMMUNITY);
    let newer = tree.read(STORE).replace("\"version\":2", "\"version\":3");
    for (text, cause) in [
        ("", "corrupt"),
        ("{}", "corrupt"),
        (&newer[..40], "corrupt"),
        (&newer, "upgrade skillvet"),
    ] {
        let before = tree.write(STORE, text).snapshot("~/");
        assert_has(tree.list().problems(), cause);
        assert_ne!(tree.trust("kept"), "approved");
        assert_eq!(
            ["check", "run -- true", "approve kept", "undo", "prune", "log"]
                .map(|line| tree.run(line).status),
            [1, 1, 2, 2, 2, 2]
        );
        assert_eq!(tree.snapshot("~/"), before);
    }
}

#[test]
fn the_store_is_private_whatever_the_umask() {
    let tree = Tree::new();
    assert_eq!(tree.skill(".claude/skills/a").shell("umask 0; skillvet approve a").status, 0);
    let paths = tree.snapshot("~/.local/share/skillvet").into_keys();
    assert_eq!(
        paths.map(|path| tree.mode(path.to_str().unwrap())).collect::<Vec<_>>(),
        [0o700, 0o700, 0o600, 0o600, 0o600]
    );
}

#[test]
fn rejections_of_one_item_at_once_are_one_rejection() {
    let tree = Tree::new();
    tree.skill(".claude/skills/a");
    std::thread::scope(|scope| (0..8).for_each(|_| _ = scope.spawn(|| tree.ok("reject a"))));
    assert_eq!((tree.ok("log").lines().count(), tree.snapshot(".claude/skills/a").len()), (1, 2));
    tree.ok("enable a");
    assert!(tree.has(".claude/skills/a/SKILL.md"));
}

#[test]
fn the_next_action_clears_what_a_kill_left_and_says_so() {
    let (tree, ours, shipped) = (Tree::with_git(), ".skillvet-a1B2c3.tmp", ".skillvet-z9Y8x7.tmp");
    tree.skill(".claude/skills/a").skill(".claude/skills/b").write(shipped, "").commit();
    assert_has(tree.write(ours, "").ok("lock"), ours);
    tree.write(ours, "").ok("disable a");
    assert!(!tree.has(ours) && tree.has(shipped));

    let mut store = tree.json(STORE);
    store["log"][0]["unfinished"] = true.into();
    assert_has(tree.write(STORE, store.to_string()).ok("log"), "cut short");
    assert_has(tree.ok("approve b"), "An earlier `disable a` was cut short");
    assert!(!tree.ok("forget b").contains("cut short"));
}

#[test]
fn a_temporary_file_that_is_being_written_is_left_alone() {
    let (tree, name) = (Tree::new(), ".skillvet-a1B2c3.tmp");
    let file = std::fs::File::create(tree.path(name)).unwrap();
    file.lock().unwrap();
    tree.ok("lock");
    assert!(tree.has(name));
}
