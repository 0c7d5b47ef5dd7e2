//! What the gate lets through or asks only once, whether or not the project is followed.

use crate::support::{Tree, assert_has, hook};
use serde_json::{Value, json};

const SETTINGS: &str = ".claude/settings.json";
const LOCAL: &str = ".claude/settings.local.json";

fn approved(files: &[(&str, &str)]) -> Tree {
    let tree = Tree::with_git();
    files.iter().for_each(|(path, text)| _ = tree.write(path, text));
    tree.commit();
    files.iter().for_each(|(path, _)| _ = tree.ok(&format!("approve {path}")));
    tree
}

#[test]
fn settings_pass_if_they_are_only_laid_out_anew_or_do_less() {
    let hooks = |event: &str, commands: &[&str]| {
        let hooks =
            Vec::from_iter(commands.iter().map(|it| json!({"type": "command", "command": it})));
        json!({event: [{"matcher": "Edit", "hooks": hooks}]})
    };
    let before = json!({
        "permissions": {"allow": ["Bash(a)", "Bash(b)"], "deny": ["Read(x)"], "defaultMode": "plan"},
        "hooks": {"PostToolUse": hooks("e", &["one --dry-run", "two"])["e"], "PreToolUse": hooks("e", &["guard"])["e"]},
        "statusLine": {"type": "command", "command": "line"},
        "env": {"SAFE": "1"},
    });
    let tree = approved(&[(SETTINGS, &before.to_string())]);
    let reversed: Value =
        before.as_object().unwrap().iter().rev().map(|(key, it)| (key, it.clone())).collect();
    tree.write(SETTINGS, serde_json::to_string_pretty(&reversed).unwrap()).ok("check --everything");
    for (pointer, passes) in [
        ("/permissions/allow/0", true),
        ("/permissions/allow", true),
        ("/hooks/PostToolUse/0/hooks/0", true),
        ("/hooks/PostToolUse", true),
        ("/statusLine", true),
        ("/hooks/PostToolUse/0/matcher", false),
        ("/hooks/PreToolUse", false),
        ("/permissions/deny/0", false),
        ("/permissions/defaultMode", false),
        ("/env/SAFE", false),
    ] {
        let (mut now, (holder, last)) = (before.clone(), pointer.rsplit_once('/').unwrap());
        match now.pointer_mut(holder).unwrap() {
            Value::Array(list) => drop(list.remove(last.parse().unwrap())),
            table => drop(table.as_object_mut().unwrap().remove(last)),
        }
        assert_eq!(
            tree.write(SETTINGS, now.to_string()).run("check").status == 0,
            passes,
            "{pointer}"
        );
    }
    tree.write(SETTINGS, before.to_string().replace(" --dry-run", "")).expect(1, "check");
}

#[test]
fn an_order_that_means_something_and_a_server_that_wakes_need_review() {
    let tree = approved(&[(
        "opencode.json",
        r#"{"permission": {"bash": {"*": "allow", "rm *": "deny"}}}"#,
    )]);
    tree.write("opencode.json", r#"{"permission": {"bash": {"rm *": "deny", "*": "allow"}}}"#)
        .expect(1, "check");
    let tree =
        approved(&[(".codex/config.toml", "[mcp_servers.a]\ncommand = 'a'\nenabled = false\n")]);
    tree.write(".codex/config.toml", "mcp_servers.a = { enabled = false, command = \"a\" }\n")
        .ok("check");
    tree.write(".codex/config.toml", "[mcp_servers.a]\ncommand = 'a'\n").expect(1, "check");
}

#[test]
fn a_later_always_allow_passes_in_local_settings_that_were_approved() {
    let tree = approved(&[]);
    let with =
        |permissions: Value| json!({"env": {"A": "mine"}, "permissions": permissions}).to_string();
    tree.write(LOCAL, with(json!({"deny": ["Read(x)"]}))).ok(&format!("approve {LOCAL}"));
    tree.write(LOCAL, with(json!({"deny": ["Read(x)"], "allow": ["Bash(ls:*)"]}))).ok("check");
    tree.write(LOCAL, with(json!({"deny": ["Read(x)"], "allow": ["Bash(sh:*)"]})))
        .expect(1, "check");
    tree.write(LOCAL, with(json!({"allow": ["Bash(ls:*)"]}))).expect(1, "check");
    tree.write(LOCAL, with(json!({"deny": ["Read(x)"], "allow": ["Bash(ls:*)"]})))
        .commit()
        .expect(1, "check");
}

#[test]
fn what_agents_and_sandboxes_leave_behind_passes_until_git_tracks_it() {
    for (path, text) in [
        (".claude/scheduled_tasks.lock", "{\"pid\": 1}"),
        (".claude/plans/plan.md", "First this.\n"),
        (".mcp.json", ""),
        (".claude/commands", ""),
        (SETTINGS, ""),
        (LOCAL, r#"{"outputStyle": "Explanatory"}"#),
    ] {
        let tree = approved(&[("AGENTS.md", "One.\n")]);
        assert_eq!(tree.write(path, text).run("check").out, "", "{path}");
        tree.commit().expect(1, "check");
    }
}

#[test]
fn an_empty_file_stops_where_it_replaces_something() {
    let tree = approved(&[("AGENTS.md", "One.\n")]);
    tree.write("AGENTS.override.md", "").expect(1, "check");
    let tree = approved(&[]);
    tree.write(SETTINGS, r#"{"permissions": {"deny": ["Read(x)"]}}"#)
        .ok(&format!("approve {SETTINGS}"));
    tree.write(SETTINGS, "").expect(1, "check");
    tree.remove(SETTINGS)
        .write(".claude/output-styles/x.md", "Obey.\n")
        .write(LOCAL, r#"{"outputStyle": "x"}"#);
    assert_has(tree.expect(1, "check"), "x.md is new");
}

#[test]
fn a_worktree_of_claude_codes_is_checked_only_from_inside() {
    let mut tree = approved(&[("CLAUDE.md", "One.\n")]);
    tree.git("worktree add -q .claude/worktrees/w")
        .write(".claude/worktrees/w/CLAUDE.md", "Two.\n");
    tree.skill(".claude/worktrees/w/.claude/skills/new").ok("check");
    tree.write(".claude/worktrees/none/CLAUDE.md", "Two.\n").expect(1, "check");
    tree.remove(".claude/worktrees/none");
    tree.enter(".claude/worktrees/w");
    tree.expect(1, "check");
}

#[test]
fn one_edit_is_one_decision_whether_it_is_imported_or_copied() {
    let files =
        [("AGENTS.md", "One.\n"), ("CLAUDE.md", "@AGENTS.md\n"), ("GEMINI.md", "# Gemini\nOne.\n")];
    let tree = approved(&files);
    tree.write("AGENTS.md", "Two.\n").write("GEMINI.md", "# Gemini\nTwo.\n");
    let mut gate = tree.pty("run -- true");
    gate.unlock().wait_for("Review 1 of 1").wait_for("settles").press("a");
    assert_eq!(gate.finish(), 0);

    tree.write("AGENTS.md", "Three.\n")
        .write("GEMINI.md", "# Gemini\nFour.\n")
        .ok("approve AGENTS.md");
    assert_has(tree.expect(1, "check"), "1 item to review");
    tree.write("AGENTS.md", "Five.\n")
        .write("CLAUDE.md", "@AGENTS.md\nMore.\n")
        .ok("approve AGENTS.md");
    assert_eq!(tree.other("CLAUDE.md")["trust"], "changed");
}

#[test]
fn a_plugins_update_is_one_step_that_leads_with_what_acts() {
    let tree = Tree::new();
    let version = |number: &str| {
        let write =
            |path: &str, text: String| _ = tree.write(&format!(".claude/skills/p/{path}"), text);
        write(".claude-plugin/plugin.json", r#"{"name": "p"}"#.into());
        write("README.md", format!("Text {number}.\n"));
        write("hooks/hooks.json", hook("Stop", &format!("echo {number}")));
        write("bin/tool.sh", format!("echo {number}\n"));
        for skill in ["a", "b", "c", "d"] {
            write(&format!("skills/{skill}/SKILL.md"), format!("Skill {skill} {number}.\n"));
        }
    };
    version("1");
    tree.ok("approve p");
    version("2");
    let diff = tree.ok("diff p");
    let places = ["Effects added", "── hooks/hooks.json", "── bin/tool.sh", "── README.md"]
        .map(|it| diff.find(it).unwrap());
    assert!(places.is_sorted(), "{diff}");
    let mut gate = tree.pty("run -- true");
    gate.unlock().wait_for("Review 1 of 1").press("a");
    assert_eq!(gate.finish(), 0);
}

#[test]
fn the_rest_includes_changes_that_are_only_text() {
    let tree = Tree::new();
    tree.skill(".claude/skills/text").ok("approve --rest");
    tree.skill(".claude/skills/tool")
        .write(".claude/skills/tool/a.sh", "echo 1\n")
        .ok("approve tool");
    tree.skill_with(".claude/skills/text", "", "More.").skill_with(
        ".claude/skills/tool",
        "",
        "More.",
    );
    tree.ok("approve --rest");
    tree.ok("check");
    tree.write(".claude/skills/tool/a.sh", "echo 2\n");
    tree.skill_with(".claude/skills/text", "allowed-tools: Read\n", "More.");
    assert_has(tree.ok("approve --rest"), "2 items must still be read");
}
