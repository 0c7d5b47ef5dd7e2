//! `check` and `run`.

use crate::support::*;
use serde_json::{Value, json};

/// A stand-in agent that reports how it was started.
fn with_agents() -> Tree {
    let mut tree = Tree::new();
    for agent in ["codex", "claude"] {
        tree.link(&format!("~/bin/{agent}"), "/bin/echo");
    }
    tree.set("PATH", &format!("{}:/usr/bin:/bin", tree.abs("~/bin")));
    tree
}

#[test]
fn check_is_quiet_when_clean_and_says_what_to_run_when_not() {
    let tree = Tree::new();
    assert_eq!(tree.skill("~/.claude/skills/mine").ok("check"), "");
    tree.expect(1, "check --all");
    assert_has(
        tree.skill(".claude/skills/a").expect(1, "check"),
        "next: skillvet show .claude/skills/a/SKILL.md",
    );
    tree.ok("check --host codex");
    tree.ok("approve a");
    assert_has(tree.write(".claude/skills/a/x", "").expect(1, "check"), "next: skillvet diff");
    tree.expect(2, "check -C nowhere");
    assert_eq!(tree.shell("skillvet check | true; echo ${PIPESTATUS[0]}").out, "1\n");
}

#[test]
fn a_suggested_command_stays_one_command_whatever_the_name() {
    for name in ["a b", "$(touch owned)", "it's;touch owned", "-rf", "a\n\u{1B}[2J", "a\\x41"] {
        let tree = Tree::new();
        tree.write(&format!(".claude/skills/{name}/SKILL.md"), "Marker.");
        let next = tree
            .expect(1, "check")
            .lines()
            .find_map(|line| line.strip_prefix("  next: ").map(str::to_owned))
            .unwrap();
        assert_has(tree.shell(&next).out, "Marker.");
        assert!(!tree.has("owned"));
    }
}

#[test]
fn a_problem_fails_the_gate() {
    let tree = with_agents();
    assert_has(tree.write("~/.codex/config.toml", "[").expect(1, "check"), "config.toml");
    tree.expect(1, "run -- codex");
    tree.ok("run -- claude");
}

#[test]
fn check_reports_as_json() {
    let tree = Tree::new();
    let report: Value =
        serde_json::from_str(&tree.skill(".claude/skills/a").expect(1, "check --format json"))
            .unwrap();
    assert_eq!(
        [&report["ok"], &report["items"][0]["state"], &report["skills"][0]["name"]],
        [&json!(false), &json!("new"), &json!("a")]
    );
}

#[test]
fn sarif_has_paths_from_the_repo_root_and_inert_text() {
    let mut tree = Tree::new();
    tree.skill(".claude/skills/a b")
        .write(".claude/skills/a b/ref.md", format!("\n{}", tags("[x](y) {0}")));
    tree.enter("src");
    let log: Value = serde_json::from_str(&tree.expect(1, "check --format sarif")).unwrap();
    let (results, rules) = (&log["runs"][0]["results"], &log["runs"][0]["tool"]["driver"]["rules"]);
    assert_eq!(
        [&log["version"], &rules[0]["id"], &rules[1]["id"]],
        ["2.1.0", "hidden-text", "skill-new"]
    );
    let location = &results[1]["locations"][0]["physicalLocation"];
    assert_eq!(
        (&location["artifactLocation"]["uri"], &location["region"]["startLine"]),
        (&json!(".claude/skills/a%20b/ref.md"), &json!(2))
    );
    assert_has(results[1]["message"]["text"].as_str().unwrap(), r"\[x\](y) {{0}}");
}

#[test]
fn run_becomes_the_command() {
    let tree = Tree::new();
    let ran = tree.shell(
        r#"echo in | skillvet run -- sh -c 'cat; printf "%s|" "$@"; exit 7' sh 'a b' --host ''"#,
    );
    assert_eq!((ran.status, ran.out.as_str(), ran.err.as_str()), (7, "in\na b|--host||", ""));
    let pids = tree.shell("echo $$; exec skillvet run -- sh -c 'echo $$'").out;
    assert_eq!(pids.lines().next(), pids.lines().nth(1));
    assert_eq!(tree.shell("skillvet run -- sh -c 'kill -PIPE $$'; echo $?").out, "141\n");
    assert_has(tree.expect(2, "run -- no-such-agent"), "cannot start no-such-agent");
}

#[test]
fn without_a_terminal_run_lists_and_starts_nothing() {
    let tree = Tree::new();
    assert_has(
        tree.skill(".claude/skills/a").expect(1, "run -- touch started"),
        ".claude/skills/a",
    );
    assert!(!tree.has("started"));
}

#[test]
fn an_agents_name_narrows_the_check_and_host_overrides_it() {
    let tree = with_agents();
    tree.skill(".claude/skills/a");
    let lines = [
        "-- codex",
        "-- claude",
        "-- env codex",
        "--host claude -- codex",
        "--host codex -- claude",
    ];
    assert_eq!(lines.map(|line| tree.run(&format!("run {line}")).status), [0, 1, 1, 1, 0]);
}

#[test]
fn the_folder_in_the_agents_arguments_is_the_one_checked() {
    let tree = with_agents();
    tree.skill("~/other/.agents/skills/a").skill("~/other/.claude/skills/a");
    for line in [
        "codex -C ../other",
        "codex -C../other",
        "codex exec --cd=../other x",
        "env codex -C ../other",
        "env --chdir=../other codex",
        "env -C ../other claude",
        "wrapper --chdir=../other codex",
        "wrapper --chdir ../other claude",
        "npx --package claude codex -C ../other",
        "claude --add-dir . ../other",
    ] {
        assert_has(
            tree.expect(1, &format!("run -- {line}")),
            &format!("skillvet show -C {}", tree.abs("~/other")),
        );
    }
    tree.ok("run -- codex -- -C ../other");
    assert_has(tree.expect(2, "run -- codex -C ../missing"), "cannot check ../missing");
    for line in ["claude --worktree x", "claude -cw", "npx @google/gemini-cli -w"] {
        assert_has(tree.expect(2, &format!("run -- {line}")), "does not exist yet");
    }
    for line in ["claude -p '-what is this'", "claude -mnew-2.5", "echo -w claude.md"] {
        tree.ok(&format!("run -- {line}"));
    }
    assert_eq!(tree.ok("run -C .git -- pwd").trim(), tree.abs(".git"));
}

const AGENT: &str =
    "run -- sh -c 'test -t 0 && echo started && read line && echo \"got $line\"; exit 7'";

fn two_to_review() -> (Tree, pty::Pty) {
    let tree = Tree::new();
    tree.skill_with(".claude/skills/a", "", "First body.").skill_with(
        ".claude/skills/b",
        "",
        "Second body.\n\nMore.",
    );
    let mut terminal = tree.pty(AGENT);
    terminal.wait_for("Review 1 of 2").wait_for("First body.").unlock();
    (tree, terminal)
}

#[test]
fn run_starts_the_command_once_everything_is_decided() {
    let (tree, mut terminal) = two_to_review();
    terminal
        .press("a")
        .wait_for("Second body.")
        .press("x")
        .wait_for("started")
        .send("hello\r")
        .wait_for("got hello");
    assert_eq!((terminal.finish(), tree.trust("a").as_str()), (7, "approved"));
    assert!(
        tree.has(".claude/skills/b/SKILL.md.disabled")
            && !terminal.parser.screen().alternate_screen()
    );
}

#[test]
fn quitting_or_skipping_starts_nothing() {
    for keys in ["q", "\x03", "\x1b", "ss", "sa"] {
        let (_tree, mut terminal) = two_to_review();
        assert_eq!(terminal.press(keys).finish(), 1, "{keys:?}");
        assert_has(terminal.text(), "was not started");
    }
}

#[test]
fn what_changes_during_the_review_is_reviewed_too() {
    let (tree, mut terminal) = two_to_review();
    terminal.press("a").wait_for("Second body.");
    tree.skill_with(".claude/skills/a", "", "Swapped.");
    terminal.press("a").wait_for("Swapped.");
    assert_eq!(terminal.send("q").finish(), 1);
}

#[test]
fn a_rejection_that_cannot_disable_keeps_the_gate_shut() {
    let tree = Tree::new();
    tree.skill(".claude/skills/a").write(".claude/skills/a/SKILL.md.disabled", "Decoy.");
    let mut terminal = tree.pty(AGENT);
    assert_eq!(
        terminal
            .wait_for("Review 1 of 1")
            .unlock()
            .press("x")
            .wait_for("is in the way")
            .send("s")
            .finish(),
        1
    );
}

#[test]
fn keys_typed_ahead_of_the_queue_decide_nothing() {
    let tree = Tree::new();
    let mut shell = portable_pty::CommandBuilder::new("/bin/sh");
    shell.env_clear();
    shell.env("HOME", tree.path("~/"));
    shell.cwd(tree.skill(".claude/skills/a").path(""));
    shell.args(["-c", "read line; exec \"$0\" run -- true", BINARY]);
    let mut terminal = pty::Pty::spawn(shell, 80, 24);
    terminal.send("\na").wait_for("was ignored").wait_for("Body.");
    assert_eq!((terminal.send("\x03").finish(), tree.trust("a").as_str()), (1, "new"));
}

#[test]
fn an_agent_that_run_started_cannot_decide_without_a_terminal() {
    let tree = Tree::new();
    tree.skill(".claude/skills/a").ok("approve a");
    let before = tree.snapshot("~/");
    for line in
        ["approve a", "approve --rest", "reject a", "disable a", "enable a", "forget a", "undo"]
    {
        assert_has(tree.expect(2, &format!("run -- {BINARY} {line}")), "decision is the user's");
    }
    assert_eq!(tree.snapshot("~/"), before);
    tree.ok(&format!("run -- {BINARY} check"));
    assert_eq!(tree.pty(&format!("run -- {BINARY} forget a")).finish(), 0);
    assert_eq!(tree.trust("a"), "new");
}
