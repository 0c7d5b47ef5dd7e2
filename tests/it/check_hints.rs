//! Whatever git or the user has done, the printed hints lead to an open gate.

use crate::support::*;
use proptest::prelude::*;
use proptest::sample::select;
use std::collections::BTreeSet;

const A: &str = ".claude/skills/a/SKILL.md";

fn first_hint(text: &str) -> Option<&str> {
    text.lines().find_map(|line| line.strip_prefix("  next: "))
}

/// Runs the first hint that `check` prints, and any that this prints in turn, until it is quiet.
#[track_caller]
fn follow_hints(tree: &Tree) {
    for _ in 0..20 {
        let mut ran = tree.run("check");
        if ran.status == 0 {
            return;
        }
        while let Some(hint) = first_hint(&ran.out).map(str::to_owned) {
            ran = tree.shell(&hint);
            assert_eq!(ran.status, 0, "{hint}\n{}{}", ran.out, ran.err);
        }
    }
    panic!("the hints go round in a circle:\n{}", tree.run("check").out);
}

#[test]
fn rejecting_again_after_git_restored_the_file_loses_neither_and_can_be_undone() {
    for (path, off) in [
        (A, ".claude/skills/a/SKILL.md.disabled"),
        (".chroxy/skills/a.md", ".chroxy/skills/a.disabled.md"),
    ] {
        let tree = Tree::with_git();
        tree.write(path, "First.").commit().ok("reject a");
        let folder = path.split('/').next().unwrap();
        let before = tree.git("stash -q").write(path, "Second.").snapshot(folder);
        assert_has(tree.ok("reject a"), "is kept as");
        assert_eq!([tree.read(off), tree.read(&format!("{off}.1"))], ["Second.", "First."]);
        tree.ok("check");
        tree.ok("undo");
        assert_eq!(tree.snapshot(folder), before);
        tree.git("checkout -q .").ok("undo");
        assert!(tree.has(path) && tree.has(off) && !tree.ok("list").contains("rejected"));
    }
}

#[test]
fn a_file_that_we_did_not_rename_is_not_moved_but_the_hint_moves_it() {
    let tree = Tree::new();
    tree.write(A, "Live.").write(&format!("{A}.disabled"), "Theirs.").expect(2, "reject a");
    assert_eq!(tree.read(&format!("{A}.disabled")), "Theirs.");
    follow_hints(&tree);
    assert_eq!(tree.read(&format!("{A}.disabled.1")), "Theirs.");
}

#[test]
fn a_link_into_a_missing_submodule_is_named_and_nothing_is_recorded() {
    let tree = Tree::new();
    tree.write(".gitmodules", "[submodule \"kit\"]\n\tpath = vendor/kit\n");
    tree.link(".claude/skills/a", "../../vendor/kit/a");
    assert_has(tree.expect(1, "check"), "submodule update --init");
    assert_has(tree.expect(2, "reject a"), "the submodule vendor/kit, which is not checked out");
    assert_eq!(tree.ok("log"), "No decisions yet.\n");
}

#[test]
fn the_hints_get_past_a_dead_link_and_a_rejected_link_out_of_the_project() {
    let tree = Tree::new();
    tree.link(".claude/skills/dead", "nowhere")
        .skill("~/kit/out")
        .link(".claude/skills/out", "../../../kit/out");
    tree.expect(2, "reject out");
    follow_hints(&tree);
    assert!(tree.has("~/kit/out/SKILL.md") && !tree.has(".claude/skills/out"));
}

#[test]
fn a_folder_that_no_agent_can_enter_is_no_problem() {
    let tree = Tree::new();
    tree.write("data/postgres/base", "")
        .write("data/notes.md", "")
        .chmod("data/notes.md", 0)
        .chmod("data/postgres", 0);
    assert_eq!(
        ["check", "run -- true", "lock"].map(|line| tree.run_unprivileged(line).status),
        [0, 0, 0]
    );
    // An agent can open a known name in a folder that it may enter but not list.
    assert_eq!(tree.chmod("data/postgres", 0o100).run_unprivileged("check").status, 1);
    tree.chmod("data/postgres", 0o700);
}

#[test]
fn a_broken_file_that_no_host_reads_is_a_note() {
    let tree = Tree::new();
    tree.write("skills-lock.json", "{").ok("check");
    assert_has(tree.ok("list"), "note: skills-lock.json: Could not be read");
}

#[test]
fn undo_names_the_project_and_can_pass_an_action_that_no_longer_applies() {
    let tree = Tree::new();
    tree.skill(".claude/skills/a").skill("~/other/.claude/skills/b").ok("approve a");
    tree.ok("disable -C ../other b");
    let refusal = tree.remove("~/other/.claude").expect(2, "undo");
    assert_has(&refusal, "cannot undo `disable b` in ~/other");
    assert_eq!(tree.shell(first_hint(&refusal).unwrap()).status, 0);
    assert_has(tree.ok("undo"), "Undid `approve a` in ~/repo.");
}

#[test]
fn forget_withdraws_either_decision_and_can_be_undone() {
    let tree = Tree::new();
    tree.skill(".claude/skills/a").skill("~/other/.claude/skills/a");
    for (decision, trust) in [("approve", "approved"), ("reject", "rejected")] {
        tree.ok("approve -C ../other a");
        tree.ok(&format!("{decision} a"));
        assert_has(tree.ok("forget a"), "Forgot the decision on a.");
        assert_eq!(
            [
                &*tree.trust("a"),
                tree.list_with("-C ../other").named("a")["trust"].as_str().unwrap()
            ],
            ["new", "new"]
        );
        assert_has(tree.ok("forget a"), "There is no decision");
        tree.ok("undo");
        assert_eq!(tree.trust("a"), trust);
    }
}

#[test]
fn a_switch_goes_into_an_inline_table_and_is_reported_only_once_written() {
    let (tree, config) = (Tree::new(), "skills = { bundled = { enabled = false } }\n");
    tree.skill(".agents/skills/a").write("~/.codex/config.toml", config);
    assert_has(tree.ok("disable a --host codex"), "Set the switch");
    assert_eq!(tree.status("codex", ".agents/skills/a"), "disabled");
    tree.ok("undo");
    assert_eq!(tree.read("~/.codex/config.toml").replace(' ', ""), config.replace(' ', ""));
    let ran = tree.chmod("~/.codex", 0o500).run_unprivileged("disable a --host codex");
    tree.chmod("~/.codex", 0o700);
    assert!(ran.status == 2 && !ran.out.contains("Set the switch"), "{}", ran.out);
}

#[test]
fn an_approval_that_the_ledger_cannot_take_does_not_stand() {
    let tree = Tree::new();
    tree.write(".chroxy/skills/a.md", "A").write("~/.chroxy/config.json", "{}");
    let ran = tree.chmod("~/.chroxy", 0o500).run_unprivileged("approve a");
    tree.chmod("~/.chroxy", 0o700);
    assert_has(ran.err, "nothing was approved");
    assert_eq!(
        (ran.status, &*tree.trust("a"), &*tree.ok("log")),
        (2, "new", "No decisions yet.\n")
    );
}

#[test]
fn a_newer_store_asks_for_an_upgrade_and_a_held_lock_is_announced() {
    let tree = Tree::new();
    tree.skill(".claude/skills/a").ok("approve a");
    let lock = std::fs::File::open(tree.path("~/.local/share/skillvet/lock")).unwrap();
    lock.lock().unwrap();
    let mut waiting = tree.pty("forget a");
    waiting.wait_for("Waiting for another skillvet");
    lock.unlock().unwrap();
    assert_eq!(waiting.finish(), 0);
    let report = tree.write(STORE, r#"{"version": 99}"#).expect(1, "check");
    assert!(
        first_hint(&report).unwrap().starts_with("upgrade skillvet") && !report.contains("remove")
    );
}

#[rustfmt::skip]
const STEPS: &[&str] = &[
    "skillvet approve @", "skillvet reject @", "skillvet reject @", "skillvet disable @",
    "skillvet enable @", "skillvet forget @", "skillvet undo", "skillvet undo --skip",
    "git checkout -q .", "git stash -q", "git stash pop -q", "rm -r .claude/skills/a",
    "git add -A && git commit -qm leftovers", "cd-to-the-other-worktree",
    "cd ~/origin && echo $RANDOM >> .claude/skills/a/SKILL.md && echo $RANDOM >> .chroxy/skills/b.md && git commit -qam more && cd - && git stash -q; git pull -q --no-rebase --no-edit -X theirs ~/origin main",
];

/// The text of every file in the working folder, whatever it is called now.
fn texts(tree: &Tree) -> Vec<Vec<u8>> {
    let files = tree.snapshot(tree.cwd.to_str().unwrap()).into_iter();
    let mut texts: Vec<_> = files
        .filter(|(path, _)| !path.iter().any(|part| part == ".git"))
        .map(|(_, text)| text)
        .collect();
    texts.sort();
    texts
}

/// Whether each text is still in the working folder, or else in a commit.
fn are_kept(tree: &Tree, earlier: &[Vec<u8>]) -> bool {
    let (now, scratch) = (texts(tree), "~/text");
    let is_committed = |text: &Vec<u8>| {
        let search = format!("git rev-list --all --objects | grep -q $(git hash-object {scratch})");
        tree.write(scratch, text).shell(&search).status == 0
    };
    earlier.iter().all(|text| text.is_empty() || now.contains(text) || is_committed(text))
}

/// The files that are approved or rejected, with which of the two.
fn decisions(tree: &Tree) -> BTreeSet<String> {
    let listing = tree.list();
    let decided = listing
        .entries()
        .filter(|entry| entry["trust"] == "approved" || entry["trust"] == "rejected");
    decided
        .map(|entry| format!("{} {}", entry["path"], entry["trust"]).replace(".disabled", ""))
        .collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 30, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn following_the_hints_opens_the_gate_and_loses_nothing(steps in prop::collection::vec((select(STEPS), select(&["a", "b"][..])), 4..14)) {
        let mut tree = Tree::with_git();
        tree.skill(".claude/skills/a").write(".chroxy/skills/b.md", "B\n").commit();
        tree.git("clone -q . ../origin").git("worktree add -q ../second");
        for (number, (step, name)) in steps.into_iter().enumerate() {
            let before = texts(&tree);
            if step.starts_with("cd-to") {
                tree.enter(if tree.cwd.ends_with("second") { "" } else { "~/second" });
            } else {
                tree.shell(&step.replace('@', name).replace("$RANDOM", &number.to_string()));
            }
            prop_assert!(!step.starts_with("skillvet") || are_kept(&tree, &before), "{}", step);
        }
        for folder in ["", "~/second"] {
            tree.enter(folder);
            let (files, decided) = (texts(&tree), decisions(&tree));
            follow_hints(&tree);
            prop_assert!(are_kept(&tree, &files));
            prop_assert!(decisions(&tree).is_superset(&decided), "{:?} became {:?}", decided, decisions(&tree));
        }
    }
}

#[test]
fn a_change_against_the_lock_does_not_send_the_user_to_the_review_queue() {
    let tree = Tree::new();
    tree.write("CLAUDE.md", "One.").ok("lock");
    tree.write("CLAUDE.md", "Two.").ok("approve CLAUDE.md");
    let said = tree.expect(1, "check --locked");
    assert!(said.contains("skillvet lock") && !said.contains("opens them"), "{said}");
}

#[test]
fn a_file_that_one_host_does_not_read_is_not_said_to_be_missing() {
    let tree = Tree::new();
    tree.write("CLAUDE.md", "One.");
    assert_has(tree.expect(2, "show CLAUDE.md --host codex"), "leave out --host");
}

#[track_caller]
fn assert_hints_name_their_own_skill(shell: &str) {
    let names = [
        "s1",
        "s{1..1}",
        "s*",
        "it's",
        "a\\b",
        "a\tb",
        "a\nb",
        "%s\u{202E}",
        "~",
        "$(x)",
        "é é",
        "a!b",
    ];
    let tree = Tree::new();
    for (number, name) in names.iter().enumerate() {
        tree.write(&format!(".claude/skills/{name}/SKILL.md"), format!("Text {number}."));
    }
    let report: serde_json::Value =
        serde_json::from_str(&tree.expect(1, "check --format json")).unwrap();
    assert_eq!(report["items"].as_array().unwrap().len(), names.len());
    for item in report["items"].as_array().unwrap() {
        tree.write("~/hint", item["next"].as_str().unwrap());
        let text = std::fs::read_to_string(item["path"].as_str().unwrap()).unwrap();
        assert_has(tree.shell(&format!("{shell} ~/hint")).out, &text);
    }
}

#[test]
fn a_hint_names_its_own_skill_in_bash_and_sh() {
    ["bash", "sh"].into_iter().for_each(assert_hints_name_their_own_skill);
}

#[test]
#[ignore = "needs fish and zsh; .ci/run includes it"]
fn a_hint_names_its_own_skill_in_fish_and_zsh() {
    ["fish", "zsh"].into_iter().for_each(assert_hints_name_their_own_skill);
}
