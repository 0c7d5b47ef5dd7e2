//! Selecting, disabling, rejecting and undoing.

use crate::support::*;

const SKILL: &str = ".claude/skills/a";
const ON: &str = ".claude/skills/a/SKILL.md";
const OFF: &str = ".claude/skills/a/SKILL.md.disabled";

#[test]
fn an_ambiguous_name_lists_the_candidates_and_changes_nothing() {
    let tree = Tree::new();
    let before =
        tree.skill(SKILL).skill("~/.claude/skills/a").skill(".claude/skills/b").snapshot("~/");
    let said = tree.expect(2, "disable b a");
    assert_has(&said, &format!("\n  {ON}\n  {}\n", tree.abs("~/.claude/skills/a/SKILL.md")));
    assert_has(tree.expect(2, "approve nope"), "no item is called nope");
    assert_eq!(tree.snapshot("~/"), before);
}

#[test]
fn commands_that_only_read_write_nothing() {
    let tree = Tree::new();
    let before = tree.skill(SKILL).write(".chroxy/skills/b.md", "B").snapshot("~/");
    for line in [
        "",
        "list --json",
        "show a",
        "diff a",
        "prompt --host chroxy",
        "log",
        "check",
        "check --locked",
        "run -- true",
    ] {
        tree.run(line);
        assert_eq!(tree.snapshot("~/"), before, "{line}");
    }
}

#[test]
fn disabling_says_which_copy_takes_over_and_keeps_the_digest() {
    let tree = Tree::new();
    tree.write("~/.chroxy/skills/s.md", "Mine.").write(".chroxy/skills/s.markdown", "Theirs.");
    let digest = tree.entry("chroxy", ".chroxy/skills/s.markdown")["digest"].clone();
    assert_has(
        tree.ok("disable .chroxy/skills/s.markdown"),
        "For chroxy, ~/.chroxy/skills/s.md takes over.",
    );
    assert_eq!(tree.entry("chroxy", ".chroxy/skills/s.disabled.markdown")["digest"], digest);
    assert_has(tree.ok("disable .chroxy/skills/s.markdown"), "Nothing to change");
}

#[test]
fn an_upper_case_extension_really_goes_off_and_comes_back() {
    let tree = Tree::new();
    tree.write(".chroxy/skills/a.MD", "A").ok("approve a");
    tree.ok("disable a");
    assert_eq!(
        [tree.status("chroxy", ".chroxy/skills/a.disabled.md"), tree.trust("a")],
        ["disabled", "approved"]
    );
    tree.ok("enable a");
    assert!(tree.has(".chroxy/skills/a.MD"));
}

#[test]
fn a_link_to_a_disabled_file_is_not_shown_as_off() {
    let tree = Tree::new();
    tree.write(".chroxy/skills/b.disabled.md", "B").link(".chroxy/skills/a.md", "b.disabled.md");
    let before = tree.snapshot("");
    tree.expect(1, "check");
    tree.ok("disable b");
    tree.ok("check");
    tree.ok("enable a");
    assert_eq!(tree.snapshot(""), before);
}

#[test]
fn it_says_when_a_second_host_still_loads_the_file() {
    let tree = Tree::new();
    tree.write(".chroxy/skills/a.md", "---\nboxel: {kind: skill}\n---\nA");
    assert_has(tree.ok("disable a"), "boxel still loads");
    tree.expect(1, "check");
}

#[test]
fn a_rename_never_replaces_a_file_and_the_refusal_still_stands() {
    let tree = Tree::new();
    let before = tree.skill(SKILL).write(OFF, "Decoy.").snapshot("");
    assert_has(tree.expect(2, "reject a"), "SKILL.md.disabled is in the way");
    tree.expect(2, "enable .claude/skills/a/SKILL.md.disabled");
    assert_eq!(
        (tree.snapshot(""), tree.entry("claude", ON)["trust"].as_str()),
        (before, Some("rejected"))
    );
    tree.expect(1, "check");
}

#[test]
fn a_rename_never_reaches_through_a_projects_link() {
    let tree = Tree::new();
    tree.skill("~/.rho/skills/a").link(SKILL, "../../../.rho/skills/a");
    assert_has(tree.expect(2, "disable a"), "outside it");
    assert!(tree.has("~/.rho/skills/a/SKILL.md"));
    tree.ok(&format!("disable {}", tree.abs("~/.rho/skills/a")));

    tree.write("~/notes.md", "Mine.")
        .link(".claude/commands/n.md", "../../../notes.md")
        .ok("disable n");
    assert!(tree.has("~/notes.md") && tree.has(".claude/commands/n.md.disabled"));
}

#[test]
fn a_rejection_outlasts_edits_absence_and_approvals_elsewhere() {
    let tree = Tree::new();
    tree.skill(SKILL).ok("reject a");
    tree.ok("check");
    tree.remove(SKILL).skill_with(SKILL, "", "Edited.").skill_with(
        "~/clone/.claude/skills/a",
        "",
        "Edited.",
    );
    tree.ok(&format!("approve a -C {}", tree.abs("~/clone")));
    assert_has(tree.expect(1, "check"), "was rejected, but is loading again");
    tree.remove(SKILL).skill_with("moved/a", "", "Edited.").link(SKILL, "../../moved/a");
    assert_eq!(tree.trust("a"), "rejected");
    tree.ok("approve a");
    tree.ok("check");
}

#[test]
fn approve_with_a_digest_takes_only_that_content() {
    let tree = Tree::new();
    let digest = tree.skill(SKILL).list().named("a")["digest"].as_str().unwrap().to_owned();
    assert_has(
        tree.write(".claude/skills/a/x.sh", "x").expect(2, &format!("approve a --digest {digest}")),
        "nothing was approved",
    );
    assert_eq!(tree.trust("a"), "new");
    tree.remove(".claude/skills/a/x.sh").ok(&format!("approve a --digest {digest}"));
    assert_eq!(tree.trust("a"), "approved");
}

#[test]
fn undo_walks_back_and_the_log_keeps_it_all() {
    let tree = Tree::new();
    tree.skill(SKILL).ok("approve a");
    tree.ok("reject a");
    assert_has(tree.ok("undo"), "Undid `reject a`");
    assert!(tree.has(ON) && tree.trust("a") == "approved");
    tree.ok("undo");
    assert_eq!(tree.trust("a"), "new");
    assert_has(tree.expect(2, "undo"), "nothing to undo");
    let log = tree.ok("log");
    let actions: Vec<&str> = log.lines().map(|line| line.split("  ").nth(1).unwrap()).collect();
    assert_eq!(actions, ["undo approve", "undo reject", "reject", "approve"]);
}

#[test]
fn undo_refuses_when_the_file_has_moved_on() {
    for (path, reason) in [(OFF, "has changed since"), (ON, "exists again")] {
        let tree = Tree::new();
        tree.skill(SKILL).ok("reject a");
        let before = tree.write(path, "Other.").snapshot("");
        assert_has(tree.expect(2, "undo"), reason);
        assert_eq!((tree.snapshot(""), tree.trust("a").as_str()), (before, "rejected"));
    }
}

#[test]
fn undo_touches_only_its_own_keys() {
    let (tree, settings) = (Tree::new(), "~/.claude/settings.json");
    tree.skill(SKILL).ok("disable a --host claude");
    tree.write(settings, r#"{"skillOverrides": {"a": "name-only"}}"#);
    assert_has(tree.expect(2, "undo"), "`skillOverrides.a` has changed since");
    tree.write(settings, r#"{"skillOverrides": {"a": "off", "b": "off"}, "theme": "dark"}"#)
        .ok("undo");
    assert_eq!(
        tree.json(settings),
        serde_json::json!({"skillOverrides": {"b": "off"}, "theme": "dark"})
    );
}

#[test]
fn rejecting_a_projects_link_spares_the_users_own_skill() {
    let tree = Tree::new();
    tree.skill("~/.claude/skills/a")
        .link(SKILL, "../../../.claude/skills/a")
        .expect(2, "reject .claude/skills/a");
    assert_has(tree.expect(1, "check"), "was rejected");
    tree.remove(SKILL).ok("check");
}

#[test]
fn a_file_renamed_for_two_hosts_keeps_its_name_and_refusal() {
    let tree = Tree::new();
    tree.write(".chroxy/skills/a.md", "---\nboxel: {kind: skill}\n---\nA").ok("reject a");
    tree.ok("reject a");
    assert_eq!(tree.entry("chroxy", ".chroxy/skills/a.disabled.md.disabled")["trust"], "rejected");
    tree.ok("check");
    tree.ok("enable a");
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "the file system takes them for one name")]
fn two_live_files_of_one_name_are_ambiguous() {
    let tree = Tree::new();
    assert_has(
        tree.write(".chroxy/skills/a.md", "A")
            .write(".chroxy/skills/a.MD", "B")
            .expect(2, "reject a"),
        "ambiguous",
    );
}
