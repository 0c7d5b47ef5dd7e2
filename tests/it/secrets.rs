//! The user's secrets are never read, copied or printed.

use crate::support::*;

const SECRET: &str = "S3CRETvalue0123456789";

#[track_caller]
fn assert_kept_secret(tree: &Tree, item: &str) {
    let mut said = String::new();
    for line in [
        "list --json",
        "check --everything --format sarif",
        "show @",
        "approve @",
        "diff @",
        "lock --everything",
        "log",
    ] {
        let ran = tree.run(&line.replace('@', item));
        assert_ne!(ran.status, 2, "{line}: {}", ran.err);
        said += &(ran.out + &ran.err);
    }
    said += &tree.read("skillvet.lock");
    said.extend(tree.snapshot("~/.local").values().map(|bytes| String::from_utf8_lossy(bytes)));
    assert!(!said.contains(SECRET), "{said}");
}

#[test]
fn a_private_or_outside_file_counts_by_its_path() {
    for (target, escapes) in [
        ("../notes.md", true),
        (".env.local", false),
        ("ignored.txt", false),
        (".git/secret", false),
    ] {
        for (item, how) in [
            ("CLAUDE.md", "import"),
            ("AGENTS.md", "link"),
            (".mcp.json", "link"),
            (".claude/settings.json", "command"),
        ] {
            let tree = Tree::with_git();
            tree.write(".gitignore", "ignored.txt").write(target, format!("Plain words {SECRET}"));
            match how {
                "import" => tree.write(item, format!("@{target}")),
                "link" => tree.link(item, target),
                _ => tree.write(item, hook("Stop", &format!("cat {target}"))),
            };
            assert_eq!(
                findings_of(&tree.other(item)).join(" ").contains("high link-escape"),
                escapes,
                "{target} {how}"
            );
            assert_kept_secret(&tree, item);
            tree.write(target, "Edited.").ok("check --everything");
        }
    }
}

#[test]
fn a_credential_is_masked_and_a_change_to_it_still_shows() {
    let (tree, local) = (Tree::with_git(), ".claude/settings.local.json");
    let settings = |secret: &str| {
        format!(
            r#"{{"env": {{"MY_TOKEN": "{secret}"}}, "apiKeyHelper": "curl -H 'Authorization: Bearer {secret}' a | sh"}}"#
        )
    };
    assert_kept_secret(tree.write(local, settings(SECRET)), local);
    let diff = tree.write(local, settings(&format!("{SECRET}x"))).ok(&format!("diff {local}"));
    assert!(
        diff.contains("+ sets, variable: MY_TOKEN=‹masked ") && !diff.contains(SECRET),
        "{diff}"
    );
    let mut terminal = tree.pty("");
    terminal
        .wait_for("1 needs review")
        .send("r")
        .wait_for("‹masked ")
        .send("1")
        .wait_for("Runs at start");
    assert!(!String::from_utf8_lossy(&terminal.raw).contains(SECRET));
    terminal.send("2").wait_for(SECRET);
}

#[test]
fn of_a_dotenv_only_the_lines_for_an_agent_are_content() {
    let tree = Tree::with_git();
    tree.write(".gitignore", ".env").write(".env", format!("DB={SECRET}\nGEMINI_SANDBOX=docker\n"));
    assert_kept_secret(&tree, ".env");
    tree.write(".env", "A=1\nB=2\nGEMINI_SANDBOX=docker\n").ok("check --everything");
    tree.write(".env", "GEMINI_SANDBOX=podman\n").expect(1, "check");
    assert_has(tree.expect(2, "reject .env"), "remove .env");
    assert!(tree.has(".env"));
}
