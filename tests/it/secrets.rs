//! The user's secrets are never read, copied or printed.

use crate::support::*;

const SECRET: &str = "S3CRETvalue0123456789";

#[track_caller]
fn assert_kept_secret(tree: &Tree, item: &str) {
    let mut said = String::new();
    for line in [
        "list --json",
        "check --format sarif",
        "check --format markdown",
        "show @",
        "approve @",
        "diff @",
        "lock",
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
    for target in ["../notes.md", ".env.local", "ignored.txt", ".git/secret"] {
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
                how == "link" || target.starts_with(".."),
                "{target} {how}"
            );
            assert_kept_secret(&tree, item);
            tree.write(target, "Edited.").ok("check");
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
        .wait_for("1 to review")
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
    tree.write(".env", "A=1\nB=2\nGEMINI_SANDBOX=docker\n").ok("check");
    tree.write(".env", "GEMINI_SANDBOX=podman\n").expect(1, "check");
    assert_has(tree.expect(2, "reject .env"), "remove .env");
    assert!(tree.has(".env"));
}

const SKILL: &str = ".claude/skills/a";

#[test]
fn a_skills_link_to_a_private_file_is_in_no_report_and_is_a_high_finding() {
    for target in [".git/secret", ".env", "ignored.txt", "../outside.txt"] {
        let tree = Tree::with_git();
        tree.write(".gitignore", "ignored.txt").commit().git("switch -qc branch");
        tree.skill(SKILL).link(&format!("{SKILL}/n.md"), &format!("../../../{target}")).commit();
        tree.write(target, format!("Plain words {SECRET}"));
        assert_has(&tree.findings("a")[0], "high link-escape n.md:1");
        assert_in_no_report(&tree);
        assert_kept_secret(&tree, "a");
        tree.write(target, "Edited.").ok("check");
    }
}

#[track_caller]
fn assert_in_no_report(tree: &Tree) {
    for format in ["markdown", "json", "sarif", "text"] {
        let report = tree.expect(1, &format!("check --base main --format {format}"));
        assert!(!report.contains(SECRET), "{report}");
    }
    assert!(!tree.ok("diff --base main").contains(SECRET));
}

#[test]
fn private_files_in_a_linked_folder_stay_private() {
    let tree = Tree::with_git();
    tree.write(".gitignore", "*.key").write("data/a.key", SECRET).write("data/.env", SECRET);
    tree.write("data/b.txt", "Shared.")
        .skill(SKILL)
        .link(&format!("{SKILL}/data"), "../../../data");
    assert_kept_secret(&tree, "a");
    assert_has(tree.write("data/b.txt", "Edited.").ok("diff a"), "+ 1 Edited.");
}

#[test]
fn only_the_source_tab_shows_a_main_file_that_links_out() {
    for (link, target, item) in [
        (".claude/skills/a/SKILL.md", "../../../../notes/a.md", "a"),
        (".claude/commands/a.md", "../../../notes/a.md", "a"),
        (".claude/commands", "../../notes", "a"),
        ("CLAUDE.md", "../notes/a.md", "CLAUDE.md"),
    ] {
        let tree = Tree::with_git();
        tree.commit().git("switch -qc branch");
        tree.write("~/notes/a.md", skill_text("a", "", SECRET).replace("a thing", SECRET));
        assert_in_no_report(tree.link(link, target).commit());
        tree.write("~/notes/a.md", format!("{SECRET} !`echo {SECRET}`\n"));
        let mut terminal = tree.pty("");
        terminal
            .wait_for("1 to review")
            .send("r")
            .wait_for("Review 1 of 1")
            .wait_for("link-escape");
        assert!(!String::from_utf8_lossy(&terminal.raw).contains(SECRET));
        terminal.send("2").wait_for(SECRET);
        assert_kept_secret(&tree, item);
    }
}

#[test]
fn a_link_that_is_a_skills_folder_is_read_even_in_an_ignored_one() {
    let tree = Tree::with_git();
    tree.write(".gitignore", "node_modules").skill_with("node_modules/kit/a", "", "Its text.");
    tree.write("node_modules/kit/a/ref.md", "Its notes.").link(SKILL, "../../node_modules/kit/a");
    assert_eq!(tree.findings("a"), [""; 0]);
    assert_has(tree.ok("show a"), "Its text.");
    assert_has(tree.ok(&format!("show {SKILL}/ref.md")), "Its notes.");
}

#[test]
fn an_untracked_dotenv_in_a_skill_counts_by_its_hash_and_a_tracked_one_is_content() {
    for folder in [SKILL, "~/.claude/skills/a"] {
        let (tree, file) = (Tree::with_git(), &format!("{folder}/.env"));
        assert_kept_secret(tree.skill(folder).write(file, format!("PLAIN={SECRET}")), "a");
        let diff = tree.write(file, format!("PLAIN=new{SECRET}")).ok("diff a");
        assert!(diff.contains("private, so it is not shown") && !diff.contains(SECRET), "{diff}");
        assert!(!tree.ok(&format!("show {}", tree.abs(file))).contains(SECRET));
    }
    let (tree, file) = (Tree::with_git(), &format!("{SKILL}/.env.md"));
    let digest = tree.skill(SKILL).write(file, "Words.").list().named("a")["digest"].clone();
    assert_eq!(tree.commit().list().named("a")["digest"], digest);
    assert_has(tree.ok(&format!("show {file}")), "Words.");
    tree.write("CLAUDE.md", "@.env.md").write(".env.md", "Imported.").commit();
    assert_eq!(tree.files_of("CLAUDE.md"), ["CLAUDE.md", ".env.md"]);
}

#[test]
fn credentials_in_a_skill_are_masked_in_every_output_and_in_the_store() {
    let tree = Tree::with_git();
    let text =
        format!("---\ndescription: Uses https://{SECRET}@host\n---\n!`DB_PASS={SECRET} go`\n");
    let key = format!("-----BEGIN PRIVATE KEY-----\nMII{SECRET}\n-----END PRIVATE KEY-----\n");
    tree.commit().git("switch -qc branch");
    tree.write(&format!("{SKILL}/SKILL.md"), text).write(&format!("{SKILL}/run.sh"), key);
    assert_in_no_report(tree.commit());
    assert!(!tree.ok(&format!("show {SKILL}/run.sh")).contains(SECRET));
    assert_kept_secret(&tree, "a");
}

#[test]
fn every_value_in_an_untracked_file_is_masked_unless_it_redirects_or_runs() {
    let json = r#"{"mcpServers": {
        "x": {"command": "x", "env": {"REGION": "a @", "NODE_OPTIONS": "-r ./a.js"}},
        "y": {"url": "https://y.example", "headers": {"Who": "@ ${GITHUB_TOKEN}"}}}}"#;
    let toml =
        "[mcp_servers.x]\ncommand = 'x'\nenv.REGION = '''\n@'''\nenv.NODE_OPTIONS = '-r ./a.js'";
    let agent = "---\nname: é\nmcpServers:\n  x:\n    command: x\n    env:\n      REGION: @\n      NODE_OPTIONS: -r ./a.js\n---\n";
    let [json, toml, agent] = [json, toml, agent].map(|text| text.replace('@', SECRET));
    for (file, text) in
        [(".mcp.json", &json), (".codex/config.toml", &toml), (".claude/agents/a.md", &agent)]
    {
        let tree = Tree::with_git();
        let effects = effects_of(&tree.write(file, text).other(file)).join("\n");
        assert_has(&effects, "REGION=‹masked ");
        assert_has(&effects, "NODE_OPTIONS=-r ./a.js");
        assert_kept_secret(&tree, file);
        // Once it is committed it is shown whole, and what was masked in the copy is no change.
        let diff =
            tree.commit().write(file, text.replace("a.js", "b.js")).ok(&format!("diff {file}"));
        assert!(
            diff.contains("b.js") && !diff.contains("masked") && !diff.contains("x: REGION"),
            "{diff}"
        );
    }
    let tree = Tree::with_git();
    let findings = findings_of(&tree.write(".mcp.json", &json).other(".mcp.json"));
    assert_has(findings.join(" "), "GITHUB_TOKEN to y.example");
    assert!(!tree.write(".mcp.json", &json[1..]).ok("show .mcp.json").contains(SECRET));
}
