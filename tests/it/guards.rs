//! Dropping a guard is a new effect.

use crate::support::{Tree, assert_has, effects_of, hook};

const SETTINGS: &str = ".claude/settings.json";
const DENIES: &str = r#"{"permissions": {"deny": ["Read(.env)"], "ask": ["Bash(rm:*)"]}}"#;

fn approved(path: &str, text: &str) -> Tree {
    let tree = Tree::with_git();
    tree.write(path, text).commit().ok(&format!("approve {path}"));
    tree
}

fn guard_with(more: &str) -> String {
    hook("PreToolUse", "guard").replace(r#""type""#, &format!(r#"{more} "type""#))
}

#[test]
fn removing_or_loosening_a_guard_allows_something() {
    for (path, before, after, allowed) in [
        (SETTINGS, DENIES, r#"{"permissions": {"ask": ["Bash(rm:*)"]}}"#, "Read(.env)"),
        (
            SETTINGS,
            DENIES,
            r#"{"permissions": {"ask": ["Bash(rm:*)", "Read(.env)"]}}"#,
            "Read(.env)",
        ),
        (SETTINGS, DENIES, &DENIES.replace("]}}", "],}}"), "Read(.env)"),
        (SETTINGS, r#"{"sandbox": {"enabled": true}}"#, "{}", "true"),
        (SETTINGS, &hook("PreToolUse", "guard"), &hook("Stop", "guard"), "guard"),
        (".codex/config.toml", "sandbox_mode = 'read-only'", "", "read-only"),
        (SETTINGS, r#"{"disableAllHooks": true}"#, "{}", "disableAllHooks = true"),
        ("opencode.json", r#"{"tools": {"bash": false}}"#, "{}", "false"),
        (
            ".codex/config.toml",
            "[mcp_servers.a]\ncommand = 'x'\nenabled = false",
            "[mcp_servers.a]\ncommand = 'x'",
            "enabled = false",
        ),
        (SETTINGS, &guard_with(""), &guard_with(r#""async": true,"#), "guard"),
        (SETTINGS, &guard_with(""), &guard_with(r#""if": "Bash(never)","#), "guard"),
        (SETTINGS, &guard_with(""), &guard_with(r#""timeout": 0.001,"#), "guard"),
        (
            "opencode.json",
            r#"{"permission": {"bash": {"rm *": "deny"}}}"#,
            r#"{"permission": {"bash": {"rm *": "ask"}}}"#,
            "deny",
        ),
    ] {
        let tree = approved(path, before);
        tree.write(path, after);
        assert!(
            effects_of(&tree.other(path)).contains(&format!("allows start {allowed}")),
            "{after}"
        );
        assert_has(tree.expect(1, "check --base main"), "dropped guard");
    }
}

#[test]
fn a_stricter_guard_or_a_hook_that_cannot_block_is_no_loss() {
    let stricter = r#"{"permissions": {"deny": ["Bash(rm:*)", "Read(.env)"]}}"#;
    for (before, after) in [(DENIES, stricter), (&hook("Stop", "say"), "{}")] {
        let tree = approved(SETTINGS, before);
        tree.write(SETTINGS, after).ok("check --base main");
        assert_eq!(effects_of(&tree.other(SETTINGS)), [""; 0]);
    }
}

#[test]
fn a_deleted_file_with_guards_has_a_row_to_decide_on() {
    let tree = approved(SETTINGS, DENIES);
    tree.remove(SETTINGS);
    assert_has(tree.expect(1, "check --base main"), "permissions.deny: Read(.env)");
    assert_has(tree.expect(1, "run -- true"), "was deleted, and its guards with it");
    assert!(effects_of(&tree.other(SETTINGS)).contains(&"allows start Read(.env)".into()));
    assert_has(tree.expect(2, &format!("reject {SETTINGS}")), "restore it");
    tree.expect(1, "check");
    tree.ok("check --host codex");
    tree.ok(&format!("approve {SETTINGS}"));
    tree.ok("check");

    tree.write(SETTINGS, DENIES.replace("env", "npmrc")).ok(&format!("approve {SETTINGS}"));
    tree.remove(SETTINGS).expect(1, "check");

    let tree = approved(SETTINGS, &hook("Stop", "say"));
    tree.remove(SETTINGS).ok("check");
}

#[test]
fn a_longer_timeout_drops_no_guard() {
    let tree = approved(SETTINGS, &guard_with(r#""timeout": 10,"#));
    tree.write(SETTINGS, guard_with(r#""timeout": 30,"#)).ok("check --base main");
}

#[test]
fn a_subagent_may_lose_tools_but_not_gain_them() {
    const AGENT: &str = ".claude/agents/a.md";
    let with = |header: &str| format!("---\nname: a\ndescription: A.\n{header}\n---\nBody.\n");
    for (before, after, status) in [
        ("tools: Read", "", 1),
        ("tools: Read", "tools: Read, Bash", 1),
        ("disallowedTools: Bash, Write", "disallowedTools: Bash", 1),
        ("permissionMode: plan", "", 1),
        ("readonly: true", "", 1),
        ("tools: {bash: false}", "", 1),
        ("permission: {bash: deny}", "", 1),
        ("tools: Read, Grep", "tools: [Grep]", 0),
        ("disallowedTools: Bash", "disallowedTools: [Write, Bash]", 0),
    ] {
        let tree = approved(AGENT, &with(before));
        let said = tree.write(AGENT, with(after)).expect(status, "check --base main");
        assert_eq!(said.contains("dropped guard"), status == 1, "{before}: {said}");
        tree.git("rm -qf .claude/agents/a.md").ok("check --base main");
    }
}
