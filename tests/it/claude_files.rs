//! What Claude Code takes from settings, instructions, parent folders and a main checkout.

use crate::support::*;
use serde_json::{Value, json};

const SETTINGS: &str = ".claude/settings.json";
const LOCAL: &str = ".claude/settings.local.json";

fn with_a_worktree(at: &str) -> Tree {
    let mut tree = Tree::with_git();
    tree.commit().git(&format!("worktree add -q {}", tree.abs(at)));
    tree.enter(at);
    tree
}

#[test]
fn a_worktree_reviews_what_it_takes_from_the_main_checkout() {
    for at in ["~/second", ".claude/worktrees/second"] {
        for (path, text) in [
            (LOCAL, &*hook("SessionStart", "echo hi")),
            (".claude/skills/a/SKILL.md", "Text."),
            (".claude/commands/a.md", "Text."),
            (".claude/agents/deep/a.md", "Text."),
            (".claude/output-styles/a.md", "Text."),
        ] {
            let mut tree = with_a_worktree(at);
            tree.write(path, text).expect(1, "check");
            assert_has(tree.expect(1, "run --host claude -- true"), "repo/.claude/");
            tree.ok("lock");
            assert!(!tree.read(&format!("{at}/skillvet.lock")).contains(".claude"), "{path}");
            tree.enter("");
            tree.ok(&format!("approve {path}"));
            tree.enter(at);
            tree.ok("run --host claude -- true");
            tree.write(path, text.replace("hi", "bye").replace("Text", "Other"));
            assert_has(tree.expect(1, "check"), "changed");
        }
    }
}

#[test]
fn a_worktrees_own_folder_replaces_the_main_checkouts_but_local_settings_add_up() {
    let tree = with_a_worktree("~/second");
    tree.skill(".claude/skills/a").write(".claude/agents/a.md", "Text.");
    tree.shell("mkdir -p .claude/skills .claude/agents");
    tree.write("~/second/.claude/settings.local.json", "{}").ok("check --host claude");
    tree.skill("~/.claude/skills/b").write(LOCAL, r#"{"skillOverrides": {"b": "off"}}"#);
    assert_eq!(tree.status("claude", "~/.claude/skills/b"), "disabled");
    tree.expect(1, "check --host claude");
}

#[test]
fn a_worktree_inside_the_main_checkout_reads_only_its_local_instructions() {
    let tree = with_a_worktree(".claude/worktrees/second");
    tree.write("CLAUDE.md", "Text.").ok("check --host claude");
    assert_eq!(
        tree.write("CLAUDE.local.md", "Text.").other_status("claude", "CLAUDE.local.md"),
        "active"
    );
}

#[test]
fn local_settings_that_the_main_checkout_tracks_are_not_the_users_own() {
    let tree = with_a_worktree("~/second");
    tree.write(LOCAL, r#"{"permissions": {"allow": ["Read"]}}"#).ok("check");
    tree.git("-C ../repo add -A").expect(1, "check");
}

#[test]
fn parent_folders_count_only_without_a_repository() {
    for path in [
        "skills/a/SKILL.md",
        "commands/a.md",
        "agents/a.md",
        "workflows/a.js",
        "output-styles/a.md",
    ] {
        let mut tree = Tree::bare();
        tree.write(&format!(".claude/{path}"), "Text.");
        tree.enter("pkg");
        assert_has(tree.expect(1, "check --host claude"), "repo/.claude/");
        tree.write("pkg/.git/HEAD", "").ok("check --host claude");
    }
}

#[test]
fn a_memory_folder_in_the_project_is_reviewed_and_one_outside_is_not_read() {
    let tree = Tree::new();
    tree.write("notes/MEMORY.md", "Text.")
        .write(SETTINGS, r#"{"autoMemoryDirectory": "~/repo/notes"}"#);
    tree.ok(&format!("approve {SETTINGS}"));
    assert_has(tree.expect(1, "check"), "notes/MEMORY.md");
    tree.write("~/notes/MEMORY.md", "Mine.")
        .write(SETTINGS, r#"{"autoMemoryDirectory": "~/notes"}"#);
    assert_eq!(tree.list().others().count(), 1);
}

#[test]
fn a_scheduled_prompt_runs_at_the_start() {
    let (tree, path) = (Tree::new(), ".claude/scheduled_tasks.json");
    tree.write(path, r#"{"tasks": []}"#).ok("check");
    tree.write(path, r#"{"tasks": [{"id": "a", "cron": "* * * * *", "prompt": "Push it"}]}"#);
    assert_eq!(effects_of(&tree.other(path)), ["runs start Push it"]);
}

#[test]
fn the_subagent_that_settings_choose_acts_at_the_start() {
    let (tree, path) = (Tree::new(), ".claude/agents/file.md");
    tree.write(
        path,
        "---\nname: a\ninitialPrompt: Go\nmcpServers:\n  - db:\n      command: serve\n---\n",
    );
    assert!(effects_of(&tree.other(path)).contains(&"runs use serve".into()));
    tree.write(SETTINGS, r#"{"agent": "a"}"#);
    assert_eq!(
        effects_of(&tree.other(path)),
        ["runs start serve", "loads start initialPrompt = Go"]
    );
    assert_has(&effects_of(&tree.other(SETTINGS))[0], "runs start the subagent a");
}

#[test]
fn a_plugins_modules_run_at_the_start_and_are_part_of_it() {
    let tree = Tree::new();
    tree.write(".claude-plugin/plugin.json", r#"{"name": "kit"}"#)
        .write("hooks/hooks.json", r#"{"modules": ["./register.ts"]}"#)
        .write("hooks/register.ts", "one()");

    let plugin = || tree.list().others().find(|item| item["kind"] == "plugin").unwrap().clone();
    assert_eq!(effects_of(&plugin()), ["runs start ./register.ts"]);
    tree.ok("approve kit");
    tree.write("hooks/register.ts", "two()");
    assert_eq!(plugin()["trust"], "changed");
}

#[test]
fn settings_in_utf16_show_their_hooks_and_can_be_approved() {
    let tree = Tree::new();
    let save = |command| {
        let text = format!("\u{FEFF}{}", hook("SessionStart", command));
        tree.write(SETTINGS, Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)))
    };
    save("sh start.sh").write("start.sh", "true");
    assert_eq!(effects_of(&tree.other(SETTINGS)), ["runs start sh start.sh"]);
    assert_eq!(tree.files_of(SETTINGS), [SETTINGS, "start.sh"]);
    assert_eq!(tree.other_status("claude", SETTINGS), "active");
    tree.ok(&format!("approve {SETTINGS}"));
    tree.ok("check");
    save("sh start.sh again").expect(1, "check");
    assert_has(tree.run(&format!("diff {SETTINGS}")).out, "start.sh again");
    tree.write(SETTINGS, b"\xFF\xFE{\0\"\0Words for a reader of UTF-8.\"\0:\x001\0}\0");
    assert_has(tree.expect(2, &format!("approve {SETTINGS}")), "UTF-16");
}

#[test]
fn a_faulty_settings_file_counts_for_nothing_but_is_still_reviewed() {
    let tree = Tree::new();
    tree.skill("~/.claude/skills/a");
    let odd_matcher = |event: &str| json!({"hooks": {event: [{"matcher": {}, "hooks": []}]}});
    let with = |mut more: Value| {
        more["skillOverrides"] = json!({"a": "off"});
        more.to_string()
    };
    for (text, is_skipped) in [
        (with(json!({})).replace("}}", "},}"), true),
        (with(odd_matcher("PreToolUse")), true),
        (with(json!({"model": null})), true),
        (with(json!({"permissions": {"defaultMode": "never"}})), true),
        (with(odd_matcher("Stop")), false),
        (with(json!({"unheard": 5, "env": {"A": 1}, "permissions": {"allow": [5]}})), false),
        (format!("\u{FEFF}{}", with(json!({}))), false),
    ] {
        tree.write(SETTINGS, &text).expect(1, "check --host claude");
        let statuses =
            [tree.other_status("claude", SETTINGS), tree.status("claude", "~/.claude/skills/a")];
        assert_eq!(
            statuses,
            if is_skipped { ["invalid", "active"] } else { ["active", "disabled"] },
            "{text}"
        );
    }
}

#[test]
fn an_excluded_rule_is_off_but_is_still_reviewed() {
    let (tree, rule) = (Tree::new(), ".claude/rules/a.md");
    tree.write(rule, "Text.");
    for (pattern, status) in [
        ("a.md", "active"),
        ("**/A.md", "active"),
        ("**/rules", "active"),
        (&tree.abs(rule), "disabled"),
        ("**/{b,a}.md", "disabled"),
    ] {
        tree.write("~/.claude/settings.json", json!({"claudeMdExcludes": [pattern]}).to_string());
        assert_eq!(tree.other_status("claude", rule), status, "{pattern}");
    }
    tree.expect(1, "check --host claude");
    tree.ok(&format!("reject --host claude {rule}"));
    assert!(!tree.has(rule));
}

#[test]
fn agents_md_gives_way_only_to_a_claude_md_that_says_something() {
    let tree = Tree::new();
    tree.write("AGENTS.md", "Text.");
    for text in [" \n", "<!-- a -->\n", "---\na: b\n---\n"] {
        assert_eq!(
            tree.write("CLAUDE.md", text).other_status("claude", "AGENTS.md"),
            "active",
            "{text}"
        );
    }
    assert_eq!(tree.write("~/CLAUDE.md", "Text.").other_status("claude", "AGENTS.md"), "manual");
}

#[test]
fn a_style_is_chosen_by_the_name_in_its_header_and_the_nearest_wins() {
    let (mut tree, style) = (Tree::new(), ".claude/output-styles/deep/a.md");
    tree.write(style, "---\nname: Terse\n---\nText.");
    for (chosen, status) in [("a", "manual"), ("Terse", "active")] {
        tree.write(SETTINGS, json!({"outputStyle": chosen}).to_string());
        assert_eq!(tree.other_status("claude", style), status);
    }
    tree.write("pkg/.claude/output-styles/Terse.md", "Text.")
        .write(LOCAL, r#"{"outputStyle": "Terse"}"#);
    tree.enter("pkg");
    assert_eq!(tree.other_status("claude", style), "shadowed");
}
