//! `--base` with `--head`: a commit in place of the working tree.

use crate::support::*;
use serde_json::Value;

const SETTINGS: &str = ".claude/settings.json";

/// The tree is left on main, which has moved on since `topic` got what `change` writes.
fn branch_with(change: impl Fn(&Tree)) -> Tree {
    let tree = Tree::with_git();
    tree.write(SETTINGS, hook("Stop", "sh tools/a.sh")).write("tools/a.sh", "true\n");
    change(tree.commit().git("switch -qc topic"));
    tree.commit().git("switch -q main").skill_with(".claude/skills/later", "", "!`date`").commit();
    tree
}

fn next_of(said: &str) -> &str {
    said.lines().find_map(|line| line.strip_prefix("  next: ")).unwrap()
}

#[test]
fn a_branch_gets_the_same_report_before_and_after_it_is_checked_out() {
    let tree =
        branch_with(|tree| _ = tree.write("tools/a.sh", "false\n").skill(".claude/skills/b"));
    tree.write("AGENTS.md", tags("not committed"));
    let before = tree.snapshot("~/");
    let reports = |flags: &str| {
        ["text", "markdown", "sarif"]
            .map(|format| tree.expect(1, &format!("check --base main {flags} --format {format}")))
    };
    let unseen = reports("--head topic").map(|report| report.replace(" --head topic", ""));
    assert_eq!(tree.snapshot("~/"), before);
    tree.remove("AGENTS.md").git("switch -q topic");
    assert_eq!(unseen, reports(""));
}

#[test]
fn the_hint_shows_the_heads_text_from_any_folder() {
    let mut tree = branch_with(|tree| _ = tree.skill_with(".claude/skills/b", "", "!`make`"));
    tree.enter("tools");
    let said = tree.expect(1, "check --base main --head topic");
    assert_has(tree.shell(next_of(&said)).out, "+ 5 !`make`");
    let report: Value =
        serde_json::from_str(&tree.expect(1, "check --base main --head topic --format json"))
            .unwrap();
    assert_eq!(report["base"]["head"]["commit"], tree.shell("git rev-parse topic").out.trim());
}

#[test]
fn what_cannot_be_read_in_the_head_fails_with_a_hint_that_works() {
    let tree = branch_with(|tree| _ = tree.write(".mcp.json", "{"));
    let said = tree.expect(1, "check --base main --head topic --fail-on high");
    assert_has(tree.shell(next_of(&said)).out, "could not be checked");
}

#[test]
fn a_sparse_checkout_hides_nothing_of_a_head_that_was_just_fetched() {
    let tree = branch_with(|tree| _ = tree.write("tools/a.sh", "false\n"));
    tree.git("sparse-checkout set docs").git("fetch -q . topic");
    let said = tree.expect(1, "check --base main --head FETCH_HEAD");
    assert!(said.contains("tools/a.sh") && !said.contains("sparse"), "{said}");
}

#[test]
fn a_file_in_lfs_counts_once_it_is_fetched() {
    let hash = hex::encode(<sha2::Sha256 as sha2::Digest>::digest("false\n"));
    let tree = branch_with(|tree| {
        tree.write(".gitattributes", "*.sh filter=lfs\n");
        tree.write(
            "tools/a.sh",
            format!("version https://git-lfs.github.com/spec/v1\noid sha256:{hash}\nsize 6\n"),
        );
    });
    assert_has(tree.expect(1, "check --base main --head topic --fail-on high"), "lfs fetch origin");
    tree.write(&format!(".git/lfs/objects/{}/{}/{hash}", &hash[..2], &hash[2..4]), "false\n");
    assert_has(tree.ok("diff --base main --head topic"), "+ 1 false");
}

#[test]
fn misuse_is_refused_and_the_tui_names_the_command_to_run() {
    let tree = branch_with(|tree| _ = tree.write("tools/a.sh", "false\n"));
    for line in
        ["check --head topic", "check --locked --head topic", "diff --head topic a", "--head topic"]
    {
        tree.expect(2, line);
    }
    assert_has(tree.expect(2, "check --base main --head gone"), "git fetch origin gone:gone");
    let said = tree.expect(2, "--base main --head topic");
    assert_has(tree.shell(said.split('`').nth(1).unwrap()).out, "+ 1 false");
}
