//! Items that are no skills: what they consist of, and how they pass the gate.

use crate::support::*;

const CLAUDE: &str = ".claude/settings.json";

#[test]
fn every_way_of_naming_a_script_makes_it_content() {
    for command in [
        "tools/a b.sh",
        "bash 'tools/a b.sh'",
        r#""$CLAUDE_PROJECT_DIR"/tools/a\ b.sh"#,
        "true&&sh \"${CLAUDE_PROJECT_DIR:-.}/tools/a b.sh\" >out.log",
        "x --file='tools/a b.sh' tools 2>>out.log",
        r#"bash -c "cd tools; . './a b.sh'""#,
        "\"$(git rev-parse --show-toplevel)/tools/a b.sh\"",
        "X='>' \"tools/a b.sh\"",
        "sh 'deep/../a b.sh'",
    ] {
        let tree = Tree::new();
        tree.write("tools/a b.sh", "true")
            .write("tools/in/x", "")
            .link("deep", "tools/in")
            .write("out.log", "")
            .write(CLAUDE, hook("Stop", command));
        assert_eq!(tree.files_of(CLAUDE), [CLAUDE, "tools/a b.sh"], "{command}");
    }
}

#[test]
fn an_edit_behind_an_unchanged_hook_or_import_shuts_the_gate() {
    let tree = Tree::new();
    tree.write(CLAUDE, hook("SessionStart", "sh a.sh; npm run x; sh gone.sh"))
        .write("a.sh", "true");
    tree.write("CLAUDE.md", "**@docs/a.md** `@no.md`")
        .write("docs/a.md", "@b.md#top @../CLAUDE.md")
        .write("docs/b.md", "B")
        .write("no.md", "");
    assert_eq!(tree.files_of("CLAUDE.md"), ["CLAUDE.md", "docs/a.md", "docs/b.md"]);
    assert_has(tree.ok(&format!("show {CLAUDE}")), "Not followed: gone.sh, npm run x");
    for file in ["a.sh", "docs/b.md"] {
        tree.ok("approve a.sh CLAUDE.md");
        tree.ok("check");
        assert_has(tree.write(file, "Edited.").expect(1, "check"), "has changed");
        tree.expect(1, "run -- true");
    }
}

#[test]
fn a_new_hook_stops_every_check_with_or_without_a_terminal() {
    let tree = Tree::new();
    tree.write(CLAUDE, hook("SessionStart", "date"));
    for line in
        ["check", "check --all", "run -- true", "check --everything", "--everything run -- true"]
    {
        assert_has(tree.expect(1, line), ".claude/settings.json is new");
    }
    assert_has(tree.expect(1, "check --format json"), r#""ok": false"#);
    assert!(tree.list_with("--everything").0.get("unreviewed").is_none());
    tree.pty("run -- echo started")
        .wait_for("SessionStart hook: date")
        .unlock()
        .press("a")
        .wait_for("started");
    assert_eq!(
        tree.other(CLAUDE)["review_reason"],
        "It needs no review: you accepted exactly this content."
    );
}

#[test]
fn whatever_else_lies_in_an_agents_folder_is_one_item() {
    let tree = Tree::with_git();
    tree.write(CLAUDE, hook("Stop", ".claude/hooks/a.py"))
        .skill(".claude/skills/s")
        .write(".gitignore", "*.log");
    for file in [
        "hooks/a.py",
        "hooks/helper.py",
        "next.toml",
        "a.log",
        "agent-memory/m.md",
        "worktrees/w/.git",
        "worktrees/w/x",
        "agents/a.md.disabled",
    ] {
        tree.write(&format!(".claude/{file}"), "x");
    }
    assert_eq!(tree.files_of(".claude"), [".claude/hooks/helper.py", ".claude/next.toml"]);
    assert_has(
        tree.expect(2, "reject .claude"),
        "remove .claude/hooks/helper.py, .claude/next.toml",
    );
    tree.ok("approve s .claude/settings.json");
    tree.expect(1, "check");
    tree.remove(".claude/hooks/helper.py").remove(".claude/next.toml").ok("check");
}

#[test]
fn a_file_cannot_leave_review_by_being_named_in_a_disabled_item() {
    let tree = Tree::new();
    tree.write(".claude/x.py", "")
        .write(".claude/settings.local.json.disabled", hook("Stop", ".claude/x.py"))
        .ok("check");
    assert_eq!(
        tree.write(CLAUDE, hook("Stop", "run-them-all")).files_of(".claude"),
        [".claude/x.py"]
    );
}

#[test]
fn rejecting_renames_and_undo_restores() {
    let tree = Tree::new();
    tree.write(CLAUDE, hook("Stop", ".claude/a.sh"))
        .write(".claude/a.sh", "")
        .write("AGENTS.md", "A")
        .link("CLAUDE.md", "AGENTS.md");
    let before = tree.snapshot("");
    assert_eq!(tree.list().others().count(), 2);
    tree.ok("reject CLAUDE.md .claude/settings.json");
    assert!(tree.has("AGENTS.md.disabled") && tree.has(".claude/settings.json.disabled"));
    tree.ok("check");
    tree.ok("undo");
    assert_eq!(tree.snapshot(""), before);
}

#[test]
fn an_effect_is_approved_for_one_repository_and_its_worktrees_and_text_carries() {
    let tree = Tree::with_git();
    tree.write(CLAUDE, hook("Stop", "npm test"))
        .write("AGENTS.md", "A")
        .commit()
        .ok("approve AGENTS.md .claude/settings.json");
    tree.git("worktree add -q ../second")
        .git("clone -q . ../clone")
        .ok("check --everything -C ../second");
    tree.shell("cp -r ../second ../forged");
    for folder in ["clone", "forged"] {
        let report = tree.expect(1, &format!("check -C ../{folder}"));
        assert!(report.contains(CLAUDE) && !report.contains("AGENTS.md"), "{report}");
    }
    tree.write(".chroxy/skills/AGENTS.md", "A").expect(1, "check --host chroxy");
}

#[test]
fn a_script_that_a_skill_runs_from_outside_itself_is_code() {
    let tree = Tree::new();
    let digest = tree
        .skill_with(".claude/skills/a", "", "!`sh tools/a.sh README.md`")
        .list()
        .named("a")["digest"]
        .clone();
    assert_eq!(
        tree.write("tools/a.sh", "true").write("README.md", "").other("tools/a.sh")["kind"],
        "code"
    );
    assert_eq!((tree.list().others().count(), &tree.list().named("a")["digest"]), (1, &digest));
}

#[test]
fn content_is_the_same_for_any_host_and_from_any_folder() {
    let mut tree = Tree::new();
    tree.write("AGENTS.md", "@a.md")
        .write("a.md", "A")
        .write("~/CLAUDE.md", "Mine.")
        .write("pkg/CLAUDE.md", "P");
    let digest = tree.other("AGENTS.md")["digest"].clone();
    assert_eq!(tree.other("pkg/CLAUDE.md")["hosts"][0]["status"], "manual");
    tree.enter("pkg");
    let listing = tree.list_with("--host codex");
    assert_eq!(listing.others().map(|item| &item["digest"]).collect::<Vec<_>>(), [&digest]);
}

#[test]
fn what_lies_above_the_root_and_below_home_is_the_projects() {
    let mut tree = Tree::new();
    tree.write("~/src/CLAUDE.md", "Above.").write("~/src/app/.git/HEAD", "");
    tree.enter("~/src/app");
    assert_eq!(tree.other("~/src/CLAUDE.md")["scope"], "project");
    assert_eq!(
        ["claude", "codex"].map(|host| tree.run(&format!("check --host {host}")).status),
        [1, 0]
    );
}

#[test]
fn chroxy_answers_for_its_providers_files_too() {
    let tree = Tree::new();
    tree.write(".codex/config.toml", "sandbox_mode = 'workspace-write'")
        .ok("check --everything --host chroxy");
    let listing = tree.list_with("--host chroxy --provider codex");
    assert_eq!(listing.others().next().unwrap()["hosts"][0]["status"], "active");
}

#[test]
fn only_what_came_with_the_clone_is_searched_for() {
    let tree = Tree::with_git();
    tree.write(".gitignore", "node_modules\nvendor\n.claude\n")
        .skill("node_modules/x/.claude/skills/dep")
        .write("node_modules/x/CLAUDE.md", "")
        .commit();
    tree.ok("check");
    assert_eq!(tree.list().named("dep")["needs_review"], false);
    assert_has(tree.expect(1, "check --all"), "node_modules/x/CLAUDE.md");
    tree.write("vendor/CLAUDE.md", "").git("add -f vendor").expect(1, "check");
    tree.skill(".claude/skills/own").expect(1, "check");
    tree.remove(".claude").remove(".git").expect(1, "check");
}

#[test]
fn the_users_own_daily_changes_do_not_shut_the_gate() {
    let (tree, local) = (Tree::with_git(), ".claude/settings.local.json");
    tree.write("~/.config/git/ignore", "CLAUDE.local.md\n")
        .write("CLAUDE.local.md", "Mine.")
        .write(".env", "GEMINI_API_KEY=x\n");
    tree.write(".vscode/settings.json", r#"{"editor.tabSize": 2}"#)
        .write(local, r#"{"permissions": {"allow": ["Bash(ls:*)"]}}"#)
        .ok("check");
    tree.git(&format!("add {local}")).expect(1, "check");
    tree.git(&format!("rm -q --cached {local}")).write(local, hook("Stop", "x")).expect(1, "check");
}

#[test]
fn a_broken_or_huge_item_says_why_holds_the_gate_and_harms_no_neighbour() {
    let imports: String = (0..2001).map(|number| format!("@many/{number}\n")).collect();
    for (path, text, cause) in [
        (".mcp.json", "{\"a\":".into(), "line 1"),
        (".mcp.json", "[".repeat(100_000), "nest"),
        (".mcp.json", format!("[{}0]", "0,".repeat(200_000)), "200,000 nodes"),
        (".mcp.json", "{\0}\0".into(), "UTF-16"),
        (".codex/config.toml", "a = ".into(), "line 1"),
        (".claude/agents/a.md", "---\na: &a [*a]\n---\n".into(), "10,000 nodes"),
        ("CLAUDE.md", imports, "2,000 imported and named files"),
    ] {
        let tree = Tree::new();
        if path == "CLAUDE.md" {
            tree.shell("mkdir many; cd many; touch {0..2000}");
        }
        tree.write("GEMINI.md", "G").write(path, text).ok("approve GEMINI.md");
        let item = tree.other(path);
        assert_has(&item["hosts"][0]["reason"], cause);
        assert_eq!(
            [&item["hosts"][0]["status"], &tree.other("GEMINI.md")["trust"]],
            ["unknown", "approved"]
        );
        assert_eq!(
            ["check", &format!("approve {path}"), &format!("reject {path}"), "check"]
                .map(|line| tree.run(line).status),
            [1, 2, 0, 0]
        );
    }
}

#[test]
fn a_lock_covers_every_kind_also_when_it_is_written_afresh() {
    let tree = Tree::new();
    tree.skill(".claude/skills/a").write(CLAUDE, hook("Stop", "sh a.sh")).write("a.sh", "true");
    assert_has(tree.write("skillvet.lock", "<<<<<<< HEAD\n").expect(2, "lock"), "delete it");
    tree.remove("skillvet.lock").ok("lock");
    assert_eq!(tree.json("skillvet.lock")["version"], 2);
    assert_has(
        tree.write("a.sh", "false").expect(1, "check --locked"),
        "changed since skillvet.lock was written: a.sh",
    );
    assert_has(tree.remove(CLAUDE).expect(1, "check --locked"), "was removed");
}

#[test]
fn the_users_own_file_is_exempt_only_while_nothing_rides_on_it() {
    let (tree, own, local) = (Tree::with_git(), "CLAUDE.local.md", ".claude/settings.local.json");
    tree.write(".gitignore", "*.local.*").write("docs/a.md", "Plain.").write("AGENTS.md", "Brief.");
    tree.commit().ok("approve AGENTS.md");
    for (text, status) in
        [("@AGENTS.md", 0), ("@mine.local.md", 0), ("@docs/a.md", 1), (&tags("Hi"), 1)]
    {
        tree.write("mine.local.md", "Mine.").write(own, text).expect(status, "check");
    }
    assert_has(tree.remove(own).link(own, "docs/a.md").expect(1, "check"), own);
    tree.remove(own).write(own, "@docs/a.md").ok(&format!("approve {own}"));
    tree.ok("check");
    assert_has(tree.write("docs/a.md", tags("Hi")).expect(1, "check"), "hidden-text");
    tree.remove(own);
    for (rule, status) in [("Bash(npm test:*)", 0), ("Bash(python3:*)", 1), ("Bash", 1)] {
        tree.write(local, format!(r#"{{"permissions": {{"allow": ["{rule}"]}}}}"#))
            .expect(status, "check");
    }
}

#[test]
fn a_slip_in_a_config_file_is_named_with_its_line() {
    for (path, text, cause) in [
        (
            ".mcp.json",
            "{\"x\": {\"command\": \"node\",\n\"args\": [\"C:\\srv\\db\\index.js\"]}}",
            "`\\` at line 2",
        ),
        (CLAUDE, "{\n<<<<<<< HEAD\n\"a\": 1\n=======\n>>>>>>> b\n}", "merge conflict at line 2"),
        (".codex/config.toml", "<<<<<<< HEAD\na = 1\n", "merge conflict at line 1"),
        (CLAUDE, "{\n\"note\": \"“fine”\",\n“model”: “x”}", "curly quotes at line 3"),
    ] {
        let tree = Tree::new();
        let report = tree.write(path, text).expect(1, "check");
        assert!(report.contains(cause) && !report.contains("skillvet reject"), "{report}");
        assert_has(tree.expect(2, &format!("approve {path}")), cause);
    }
}

#[test]
fn settings_with_a_trailing_comma_or_a_bom_can_be_approved_and_the_gate_then_opens() {
    for path in [CLAUDE, ".claude/settings.local.json", ".gemini/settings.json"] {
        for text in [r#"{"model": "x",}"#, "\u{FEFF}{\"model\": \"x\"}"] {
            let tree = Tree::new();
            let said = tree.write(path, text).ok(&format!("approve {path}"));
            // Claude Code reads past a BOM.
            let is_faulty = text.contains(",}") || path.contains("gemini");
            assert_eq!(said.contains("the whole file"), is_faulty, "{said}");
            tree.ok("check");
        }
    }
}
