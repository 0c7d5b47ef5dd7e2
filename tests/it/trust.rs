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

#[test]
fn a_rejection_holds_in_every_worktree_whichever_it_was_made_in() {
    for (rejected_in, seen_in) in [("", "~/second"), ("~/second", ""), ("~/second", "~/third")] {
        for (item, path) in [("a", ".claude/skills/a/SKILL.md"), (".mcp.json", ".mcp.json")] {
            let mut tree = Tree::with_git();
            tree.skill(SKILL).write(".mcp.json", r#"{"x": {"command": "x"}}"#).commit();
            tree.ok("approve a .mcp.json");
            tree.git("worktree add -q ../second").git("worktree add -q ../third");
            tree.enter(rejected_in);
            tree.ok(&format!("reject {item}"));
            tree.enter(seen_in);
            assert_has(tree.expect(1, "check"), &format!("{item} was rejected"));
            tree.ok(&format!("approve {path}"));
            tree.ok("check");
        }
    }
}

#[test]
fn a_rejection_does_not_reach_another_repository() {
    let mut tree = Tree::with_git();
    tree.skill(SKILL).commit().git("clone -q . ../clone").ok("approve a");
    tree.ok("reject a");
    tree.enter("~/clone");
    assert_eq!(tree.trust("a"), "approved");
}

#[test]
fn rolling_back_to_a_version_that_was_rejected_or_forgotten_needs_review() {
    for path in [".claude/commands/a.md", "CLAUDE.md", ".mcp.json"] {
        let version = |number: u8| format!(r#"{{"x": {{"command": "v{number}"}}}}"#);
        let (approve, tree) = (&format!("approve {path}"), Tree::with_git());
        tree.write(path, version(1)).ok(approve);
        tree.ok(&format!("reject {path}"));
        tree.remove(&format!("{path}.disabled")).write(path, version(2)).ok(approve);
        tree.write(path, version(1)).expect(1, "check");
        assert_has(tree.ok(&format!("show {path}")), "You rejected exactly this content");
        tree.ok(approve);
        tree.ok("check");

        tree.write(path, version(3)).ok(approve);
        tree.ok(&format!("forget {path}"));
        for number in 1..=3 {
            assert_has(tree.write(path, version(number)).expect(1, "check"), "is new");
        }
        tree.ok("undo");
        tree.write(path, version(2)).ok("check");
    }
}

#[test]
fn what_was_approved_in_a_repository_is_approved_from_its_parent_folder() {
    let mut tree = Tree::bare();
    tree.write("~/.gitconfig", "[user]\nname = A\nemail = a@example.com\n");
    tree.enter("~/work/shop");
    let file = |name: &str| format!("~/work/shop/{name}");
    tree.write(&file(".claude/settings.json"), hook("Stop", "sh a.sh"))
        .write(&file("a.sh"), "true");
    tree.write(&file(".gitignore"), "*.log").write(&file(".claude/x.log"), "Ignored.");
    tree.write(&file(".claude/notes.txt"), "N").write(&file("CLAUDE.md"), "@.claude/x.log");
    tree.git("init -q").commit().ok("approve .claude/settings.json .claude");
    tree.ok("approve --rest");
    tree.enter("~/work");
    let listing = tree.list();
    let trusts: Vec<_> = listing.others().map(|item| item["trust"].as_str().unwrap()).collect();
    assert_eq!(trusts, ["approved"; 3]);
}

#[test]
fn a_skill_that_holds_a_program_is_not_accepted_unread() {
    let tree = Tree::new();
    for name in ["text", "script", "bare", "compiled"] {
        tree.skill(&format!(".claude/skills/{name}"));
    }
    tree.write(".claude/skills/text/ref.md", "R").write(".claude/skills/script/a.py", "pass");
    tree.write(".claude/skills/bare/go", "true").chmod(".claude/skills/bare/go", 0o755);
    tree.write(".claude/skills/compiled/a.pyc", b"\x01\0\0");
    assert_has(tree.ok("approve --rest"), "Accepted unread: text.\n3 items must still be read");
}
