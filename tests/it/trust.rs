//! What the digest covers, and what the diff says of each kind of change.

use crate::support::*;

const SKILL: &str = ".claude/skills/a";

type Change = fn(&Tree) -> &Tree;

#[test]
fn every_kind_of_change_is_caught_and_described() {
    let changes: [(Change, &str); 7] = [
        (|tree| tree.chmod(".claude/skills/a/run.sh", 0o755), "now executable"),
        (|tree| tree.remove(".claude/skills/a/run.sh"), "removed"),
        (|tree| tree.write(".claude/skills/a/.hidden/x", ""), "added"),
        (
            |tree| tree.remove(".claude/skills/a/ref").link(".claude/skills/a/ref", "run.sh"),
            "links to run.sh instead of ../../../docs",
        ),
        (|tree| tree.write("docs/guide.md", "Two.\n"), "+ 1 Two."),
        (|tree| tree.write(".claude/skills/a/.git/payload.sh", "x"), ".git/payload.sh"),
        (|tree| tree.write(".claude/skills/a/run.sh", "true"), "no line end"),
    ];
    for (change, described) in changes {
        let tree = Tree::new();
        tree.skill(SKILL)
            .write(".claude/skills/a/run.sh", "true\n")
            .write("docs/guide.md", "One.\n");
        tree.link(".claude/skills/a/ref", "../../../docs").ok("approve a");
        assert_eq!(change(&tree).trust("a"), "changed", "{described}");
        assert_has(tree.ok("diff a"), described);
    }
}

#[test]
fn a_real_git_folder_is_left_out_and_a_link_into_it_is_a_high_finding() {
    let tree = Tree::new();
    tree.skill(SKILL)
        .write(".claude/skills/a/.git/HEAD", "ref")
        .write(".claude/skills/a/.git/x", "1");
    tree.link(".claude/skills/a/run", ".git/x").ok("approve a");
    assert_eq!(tree.write(".claude/skills/a/.git/HEAD", "other").trust("a"), "approved");
    assert_has(tree.ok("show a"), ".git  left out of the digest");
    assert_has(&tree.findings("a")[0], "high link-escape run:1");
}

#[test]
fn a_secret_behind_a_projects_link_is_never_read_shown_or_copied() {
    let tree = Tree::new();
    tree.skill(SKILL)
        .write("~/.ssh/key", "TOP SECRET")
        .link(".claude/skills/a/notes.md", "../../../../.ssh/key");
    let said =
        ["approve a", "show a", "diff a", "list --json", "lock"].map(|line| tree.ok(line)).concat();
    let stored = tree.snapshot("~/.local").into_values().flatten().collect::<Vec<u8>>();
    assert!(
        !said.contains("TOP SECRET") && !String::from_utf8_lossy(&stored).contains("TOP SECRET")
    );
    assert_has(
        &tree.findings("a")[0],
        "high link-escape notes.md:1 Leads out of the project, to ../../../../.ssh/key",
    );
    assert_eq!(tree.write("~/.ssh/key", "Rotated").trust("a"), "approved");
}

#[test]
fn a_users_own_link_is_covered_by_what_it_leads_to() {
    let tree = Tree::new();
    tree.skill("~/.claude/skills/a")
        .write("~/lib/x.sh", "1")
        .link("~/.claude/skills/a/lib", "../../../lib")
        .ok("approve a");
    assert_eq!(tree.write("~/lib/x.sh", "2").trust("a"), "changed");
    tree.expect(1, "check");
}

#[test]
fn approval_binds_the_name_too() {
    let tree = Tree::new();
    tree.write(".chroxy/skills/a.md", "Same.").ok("approve a");
    assert_eq!(tree.write(".chroxy/skills/b.md", "Same.").trust("b"), "new");
    assert_eq!(tree.link(".chroxy/skills/style.md", "a.md").trust("a"), "changed");
}

#[test]
fn a_timestamp_proves_nothing() {
    let (tree, file) = (Tree::new(), ".claude/skills/a/SKILL.md");
    tree.skill_with(SKILL, "", "One.").ok("approve a");
    let modified = tree.path(file).metadata().unwrap().modified().unwrap();
    std::fs::File::open(tree.skill_with(SKILL, "", "Two.").path(file))
        .unwrap()
        .set_modified(modified)
        .unwrap();
    tree.expect(1, "check");
}

#[test]
fn new_powers_and_findings_come_first_in_a_diff() {
    let tree = Tree::new();
    tree.skill_with(SKILL, "", "<!-- an old note -->").ok("approve a");
    let diff = tree
        .skill_with(SKILL, "allowed-tools: Bash\n", "<!-- an old note -->\n\n!`date`")
        .ok("diff a");
    let (news, hunks) = diff.split_once("── SKILL.md").unwrap();
    ["New powers", "use Bash unasked", "run `date` on load", "2 new findings"]
        .iter()
        .for_each(|new| assert_has(news, new));
    assert!(!news.contains("an old note"));
    assert_has(hunks, "+ 4 allowed-tools: Bash");
}

#[test]
fn prune_keeps_what_a_diff_or_an_undo_needs() {
    let tree = Tree::new();
    for body in ["One.", "Two.", "Three."] {
        tree.skill_with(SKILL, "", body).ok("approve a");
    }
    assert_has(tree.ok("prune"), "Removed 1 stored file");
    tree.ok("undo");
    assert_has(tree.ok("diff a"), "- 5 Two.");
    assert_has(tree.ok("prune"), "Removed 1 stored file");
    assert_eq!(tree.skill_with(SKILL, "", "One.").trust("a"), "approved");
}

#[test]
fn a_damaged_copy_is_not_passed_off_as_the_approved_text() {
    let tree = Tree::new();
    tree.skill_with(SKILL, "", "One.").ok("approve a");
    let (copy, bytes) = tree.snapshot("~/.local/share/skillvet/copies").pop_last().unwrap();
    std::fs::write(copy, String::from_utf8(bytes).unwrap().replace("One.", "Two.")).unwrap();
    assert_has(
        tree.skill_with(SKILL, "", "Two.").ok("diff a"),
        "The approved copy cannot be shown: it is damaged",
    );
}

#[test]
fn the_old_side_of_a_diff_is_judged_as_it_was() {
    let tree = Tree::new();
    let hooks = r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "armed"}]}]}}"#;
    tree.skill_with(".claude/skills/a", "", "See [it](ref.md).")
        .write(".claude/skills/a/ref.md", "");
    tree.write(".claude/skills/a/hooks/hooks.json", hooks).ok("approve a");
    tree.write(".claude/skills/a/.claude-plugin/plugin.json", "{}")
        .remove(".claude/skills/a/ref.md");
    let diff = tree.ok("diff a");
    assert_has(&diff, "New powers\nCan: run `armed` from a hook");
    assert_has(&diff, "broken-link SKILL.md:5");
}
