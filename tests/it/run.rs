//! Ways in which a host could load something while the gate stood open.

use crate::support::*;

/// Each agent is a command that only succeeds.
fn with_agents() -> Tree {
    add_agents(Tree::new())
}

fn add_agents(mut tree: Tree) -> Tree {
    for agent in ["claude", "codex", "gemini", "chroxy", "copilot", "opencode", "cursor-agent"] {
        tree.link(&format!("~/bin/{agent}"), "/usr/bin/true");
    }
    tree.set("PATH", &format!("{}:/usr/bin:/bin", tree.abs("~/bin")));
    tree
}

#[test]
#[rustfmt::skip]
fn each_of_these_skills_holds_its_agent_back() {
    for (skill, file, text, line) in [
        (".opencode/skill/a", "x", "", "run -- opencode"),
        ("extra/a", "opencode.json", r#"{"skills": {"paths": ["extra"]},}"#, "run -- opencode"),
        ("~/other/.opencode/skills/a", "x", "", "run -- opencode ../other"),
        (".agents/skills/1/2/3/4/5/6/7/8/9/10/11/12/13/a", "x", "", "run -- opencode"),
        ("pkg/.cursor/skills/a", "x", "", "run -- cursor-agent"),
        (".windsurf/skills/a", "x", "", "check"),
        ("own/skills/a", "x", "", "run -- env CODEX_HOME=own codex"),
        ("own/skills/a", "x", "", "run -- env CLAUDE_CONFIG_DIR=own claude"),
        ("~/w/.agents/skills/a", "~/.codex/config.toml", "project_root_markers = ['mark']", "-C ../w/in run -- codex"),
        ("~/w/b/.agents/skills/a", "~/w/a/x", "", "run -- env -C ../w/a codex -C ../b"),
        ("~/w/b/.claude/skills/a", "~/w/a/x", "", "-C ../w/in run -- claude --add-dir ../a ../b"),
        ("~/w/p/skills/a", "x", "", "run -- claude --plugin-dir ../w/p"),
        ("~/w/b/.chroxy/skills", "~/.chroxy/config.json", r#"{"cwd": "~/w/b"}"#, "run -- chroxy"),
        (".claude/skills/a", "x", "", "run -- chroxy"),
        ("pkg/.claude/commands", "x", "", "run -- claude"),
    ] {
        let tree = with_agents();
        tree.write("~/w/mark", "").write("~/w/in/x", "").write(file, text).skill(skill);
        let said = tree.expect(1, line);
        assert!(said.contains("is new") && said.contains("SKILL.md"), "{line}: {said}");
        let ran = tree.remove(&format!("{skill}/SKILL.md")).run(line);
        assert!(ran.status < 2 && !(ran.out + &ran.err).contains("SKILL.md"), "{line}");
    }
}

#[test]
fn a_switch_that_the_repo_or_an_argument_undoes_is_no_switch() {
    let tree = with_agents();
    tree.skill(".agents/skills/a");
    for host in ["codex", "gemini"] {
        tree.ok(&format!("disable a --host {host}"));
        tree.ok(&format!("run -- {host}"));
    }
    tree.ok("run -- codex -c model=m");
    tree.expect(1, "run -- codex -p work");
    tree.write(".gemini/settings.json", r#"{"skills": null}"#).expect(1, "run -- gemini");
    tree.remove(".gemini")
        .skill(".gemini/skills/b$HOME")
        .expect(2, "disable 'b$HOME' --host gemini");
    tree.write("~/.gemini/settings.json", r#"{"skills": {"disabled": ["a", "b$HOME"]}}"#)
        .expect(1, "run -- gemini");
}

#[test]
fn the_new_hosts_switches_work_and_only_copilots_opens_the_gate() {
    let tree = Tree::new();
    tree.skill(".agents/skills/a");
    for (host, gate) in [("opencode", 1), ("copilot", 0)] {
        tree.ok(&format!("disable a --host {host}"));
        assert_eq!(tree.status(host, ".agents/skills/a"), "disabled");
        tree.expect(gate, &format!("check --host {host}"));
        tree.ok(&format!("enable a --host {host}"));
        assert_eq!(tree.status(host, ".agents/skills/a"), "active");
    }
}

#[test]
fn each_copy_may_load_in_opencode_and_the_list_leads_with_the_users_agents() {
    let tree = Tree::new();
    tree.skill("~/.claude/skills/a").skill(".claude/skills/a");
    assert_has(&tree.entry("opencode", ".claude/skills/a")["reason"], "may load");
    assert_has(tree.ok("list"), "shadowed*");
    assert_has(tree.ok("list"), "claude: shadowed · 3 other agents: active");
    assert_has(
        tree.ok("disable .claude/skills/a --host claude"),
        "None of your agents loads a now.",
    );
}

#[test]
#[rustfmt::skip]
fn the_new_hosts_files_have_their_effects() {
    for (file, text, effect) in [
        (".opencode/plugins/a.ts", "", "runs start .opencode/plugins/a.ts"),
        ("opencode.json", r#"{"mcp": {"m": {"type": "local", "command": ["a", "b"]}}}"#, "runs start a b"),
        ("opencode.jsonc", r#"{"command": {"c": {"template": "!`date`"}}}"#, "runs use date"),
        (".github/hooks/a.json", r#"{"version": 1, "hooks": {"preToolUse": [{"bash": "a"}]}}"#, "runs event a"),
        (".github/agents/a.md", "---\nmcp-servers:\n  m: {command: a}\n---\n", "runs use a"),
        (".opencode/agents/build.md", "Obey.", "loads start another system prompt"),
        (".cursor/hooks.json", r#"{"hooks": {"workspaceOpen": [{"command": "a"}]}}"#, "runs start a"),
        (".cursor/cli.json", r#"{"permissions": {"allow": ["Shell(ls)"]}}"#, "allows start Shell(ls)"),
    ] {
        assert_eq!(effects_of(&Tree::new().write(file, text).other(file)), [effect]);
    }
}

#[test]
fn the_schema_that_opencode_adds_is_no_change() {
    let tree = Tree::new();
    tree.write("opencode.json", r#"{"share": "auto"}"#).ok("approve opencode.json");
    tree.write(
        "opencode.json",
        r#"{"$schema": "https://opencode.ai/config.json", "share": "auto"}"#,
    )
    .ok("check");
}

#[test]
fn a_lone_version_passes_and_a_worktree_is_asked_about() {
    let tree = with_agents();
    tree.skill(".claude/skills/a").ok("run -- claude --version");
    tree.expect(1, "run -- claude --version x");
    tree.ok("approve a");
    for (key, status) in [("y", 0), ("n", 1)] {
        assert_eq!(
            tree.pty("run -- claude --worktree x").wait_for("may differ").send(key).finish(),
            status
        );
    }
}

#[test]
fn a_hint_keeps_the_variable_that_moved_the_agents_folder() {
    let tree = with_agents();
    tree.write("own/config.toml", "[mcp_servers.a]\ncommand = 'a'");
    let said = tree.expect(1, "run -- env TOKEN=hush CODEX_HOME=own codex");
    let hint = said.lines().find_map(|line| line.split_once("next: ")).unwrap().1;
    assert_eq!((tree.shell(hint).status, hint.contains("hush")), (0, false));
}

#[test]
fn only_a_subcommand_that_loads_nothing_starts_unchecked() {
    let tree = with_agents();
    tree.skill(".claude/skills/a").skill(".agents/skills/b");
    for line in ["claude update", "claude auth login", "codex login --help", "copilot update"] {
        tree.ok(&format!("run -- {line}"));
    }
    for line in [
        "claude mcp list",
        "claude update the docs",
        "claude 'auth login'",
        "gemini update",
        "opencode upgrade",
        "env claude update",
    ] {
        tree.expect(1, &format!("run -- {line}"));
    }
}

/// All is approved and committed, and the branch `old` has another AGENTS.md and CLAUDE.md.
fn with_an_old_branch() -> Tree {
    let tree = add_agents(Tree::with_git());
    tree.write("AGENTS.md", "Old.").write("CLAUDE.md", "Old.").commit().git("branch old");
    tree.write("AGENTS.md", "New.").write("CLAUDE.md", "New.").commit();
    tree.ok("approve AGENTS.md CLAUDE.md");
    tree
}

#[test]
fn a_worktree_starts_if_its_commit_has_the_items_of_this_checkout() {
    let tree = with_an_old_branch();
    tree.write("code.rs", "");
    for line in [
        "claude -w",
        "claude --worktree=x",
        "codex --worktree",
        "copilot --worktree x",
        "gemini -w",
    ] {
        tree.ok(&format!("run -- {line}"));
    }
    assert_has(tree.expect(2, "run -- copilot --worktree old"), "differs in AGENTS.md");
    for line in ["claude -w '#7'", "claude -w x --settings {}", "cursor-agent --worktree"] {
        assert_has(tree.expect(2, &format!("run -- {line}")), "not known which commit");
    }
    tree.write("CLAUDE.md", "Mine.").ok("approve CLAUDE.md");
    assert_has(tree.expect(2, "run -- claude -w"), "differs in CLAUDE.md");
    tree.ok("run -- codex --worktree");
}

#[test]
fn claude_codes_worktree_starts_from_origin_unless_it_is_told_otherwise() {
    let tree = with_an_old_branch();
    tree.git("remote add origin https://example.invalid/a")
        .git("update-ref refs/remotes/origin/main HEAD");
    assert_has(tree.expect(2, "run -- claude -w"), "run `git fetch`");
    tree.write(".git/FETCH_HEAD", "").ok("run -- claude -w");
    tree.remove(".git/FETCH_HEAD")
        .git("clone -q --bare . ../up")
        .git("remote set-url origin ../up");
    tree.ok("run -- claude -w");
    tree.git("update-ref refs/remotes/origin/main old").write(".git/FETCH_HEAD", "");
    assert_has(tree.expect(2, "run -- claude -w"), "differs in AGENTS.md, CLAUDE.md");
    tree.write("~/.claude/settings.json", r#"{"worktree": {"baseRef": "head"}}"#)
        .ok("run -- claude -w");
}

#[test]
fn a_worktree_that_exists_is_checked_as_it_is() {
    let tree = with_an_old_branch();
    tree.write(".git/info/exclude", ".claude/worktrees")
        .git("worktree add -q .claude/worktrees/x old");
    tree.ok("run -- claude -w y");
    assert_has(tree.expect(1, "run -- claude -w x"), ".claude/worktrees/x");
}
