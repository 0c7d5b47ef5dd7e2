//! Browsing one's own skills: the filter, duplicates, costs, and why one does not load.

use crate::claude::install_plugin;
use crate::support::{Tree, assert_has, hook};
use serde_json::json;

const SETTINGS: &str = "~/.claude/settings.json";

/// A user of Claude Code alone, with the plugin `kit` and its skill `a`.
fn with_a_plugin() -> Tree {
    let tree = Tree::new();
    install_plugin(tree.write(SETTINGS, r#"{"enabledPlugins": {"kit@shop": true}}"#));
    tree
}

fn matches(tree: &Tree, filter: &str) -> Vec<String> {
    let listing = tree.list_with(&format!("--filter '{filter}'"));
    let names =
        listing.entries().chain(listing.others()).map(|it| it["name"].as_str().unwrap().to_owned());
    std::collections::BTreeSet::from_iter(names).into_iter().collect()
}

#[test]
fn list_takes_the_filter() {
    let tree = Tree::new();
    tree.skill_with(".claude/skills/deploy", "", "Use rsync.").skill(".claude/skills/tidy");
    tree.write(".claude/settings.json", hook("Stop", "make")).ok("approve tidy");
    assert_eq!(matches(&tree, "dply"), ["deploy"]);
    assert_eq!(matches(&tree, "is:new kind:skill"), ["deploy"]);
    assert_eq!(matches(&tree, "text:RSYNC"), ["deploy"]);
    assert_eq!(matches(&tree, "has:runs"), [".claude/settings.json"]);
    assert!(!tree.ok("list --filter is:approved").contains("deploy"));
    assert_eq!(tree.ok("list --filter zzz"), "Nothing matches.\n");
}

#[test]
fn a_duplicate_is_loaded_twice_by_one_of_the_users_agents() {
    let tree = with_a_plugin();
    tree.skill_with("~/.claude/skills/a", "", "Mine.")
        .skill_with("~/.claude/skills/one", "", "The same.\nText.")
        .skill_with(".claude/skills/two", "", "\nThe same.\r\nText.\n")
        .skill_with("~/.claude/skills/wins", "", "Loaded once.")
        .skill_with(".claude/skills/wins", "", "Loaded once.")
        .skill_with("~/.agents/skills/for-others", "", "Mine.")
        .write("~/.claude/commands/git/one.md", "Another command.")
        .skill_with("~/.claude/skills/blank", "", "")
        .skill_with("~/.claude/skills/empty", "", "");
    assert_eq!(matches(&tree, "is:duplicate"), ["a", "kit:a", "one", "two"]);
    assert_has(tree.ok("list"), "one =");
    assert_has(
        tree.ok("diff ../.claude/skills/one"),
        "Against .claude/skills/two/SKILL.md, which has the same text.",
    );
    assert_has(tree.ok("diff kit:a"), "Mine.");
    tree.ok("disable kit:a");
    assert_eq!(matches(&tree, "is:duplicate"), ["one", "two"]);
}

#[test]
fn a_twin_is_found_compared_and_switched_off_in_a_few_keys() {
    let tree = with_a_plugin();
    tree.skill_with("~/.claude/skills/a", &format!("when_to_use: {}\n", "x".repeat(500)), "Mine.");
    let mut terminal = tree.pty("");
    terminal.wait_for("2 duplicates").press("S").wait_for("always").wait_for("Duplicate of kit:a");
    assert_has(terminal.text().lines().nth(3).unwrap(), "›  a =");
    terminal
        .press("c3")
        .wait_for("Against ~/.claude/skills/a/SKILL.md")
        .press(" ")
        .wait_for("Disabled kit:a");
    terminal.wait_until("no duplicates", |screen| !screen.contains("duplicates"));
}

#[test]
fn status_says_what_loads_when_nothing_needs_review() {
    let tree = with_a_plugin();
    tree.write("~/.claude/plugins/cache/kit/hooks/hooks.json", hook("SessionStart", "make-tea"))
        .write("~/.claude/CLAUDE.md", "x".repeat(4000))
        .skill_with("~/.claude/skills/b", "", "B.");
    let status = tree.ok("status");
    for wanted in [
        "nothing to review",
        "make-tea",
        "1 skill, and 1 plugin with 1 skill",
        "▓▓▓░░········· claude ~1,009 tokens, skills 22% of budget",
        "yours 1,004",
        "plugins 5",
    ] {
        assert_has(&status, wanted);
    }
}

#[test]
fn why_starts_with_the_users_agent_though_it_does_not_read_the_folder() {
    let tree = Tree::new();
    tree.write(SETTINGS, "{}").skill(".agents/skills/a").write(".cursor/rules/r.mdc", "Text.");
    for (item, reason) in [("a", ".agents/skills."), (".cursor/rules/r.mdc", "this file.")] {
        let page = tree.ok(&format!("show {item}"));
        let why = page.split_once("── Why").unwrap().1.split_once("\n\n").unwrap().1;
        assert!(
            why.starts_with(&format!("claude unloaded\n  Claude Code does not read {reason}")),
            "{why}"
        );
    }
    assert_has(tree.ok("list"), "unloaded*");
    assert_eq!(matches(&tree, "is:unloaded kind:skill"), ["a"]);
    tree.expect(1, "check");
}

#[test]
fn what_is_half_there_gets_a_note_and_a_row() {
    let tree = Tree::new();
    let install = json!({"plugins": {"kit@shop": [{"installPath": "/home/other/.claude/plugins/cache/shop/kit/1"}]}});
    let copilots = json!({"installedPlugins": [{"name": "cop", "marketplace": "shop", "cache_path": "/home/other/cop"}]});
    tree.write("~/.claude/plugins/installed_plugins.json", install.to_string())
        .write(
            SETTINGS,
            r#"{"enabledPlugins": {"kit@shop": true, "lost@shop": true, "off@shop": false}}"#,
        )
        .write("~/.codex/config.toml", "[plugins.\"cod@shop\"]\n")
        .write("~/.copilot/config.json", copilots.to_string())
        .write("~/.claude/skills/draft/README.md", "Text.")
        .write("~/.claude/skills/packed.zip", "PK")
        .write("~/.claude/skills/_shared/notes.md", "Text.")
        .skill("~/.claude/skills/whole");
    let listed = tree.ok("list");
    for note in [
        "kit@shop is enabled, but there is no folder /home/other/.claude/plugins/cache/shop/kit/1",
        "lost@shop is enabled, but is not installed",
        "cod@shop is enabled, but there is no folder ~/.codex/plugins/cache/shop/cod",
        "cop@shop is enabled, but there is no folder /home/other/cop",
        "~/.claude/skills/draft: It has no SKILL.md, only README.md",
        "packed.zip: It is an archive",
    ] {
        assert_has(&listed, note);
    }
    assert_eq!(listed.matches("note: ").count(), 6, "{listed}");
    assert_has(tree.ok("status"), "Not loaded");
    tree.ok("check");
    tree.pty("").wait_for("nothing to review").press("/dra").wait_for("It has no SKILL.md");
}

#[test]
fn claude_code_finds_a_plugin_of_another_home_in_its_own_cache() {
    let tree = with_a_plugin();
    let install = json!({"plugins": {"kit@shop": [{"installPath": "/home/other/.claude/plugins/cache/kit"}]}});
    tree.write("~/.claude/plugins/installed_plugins.json", install.to_string());
    assert_eq!(tree.status("claude", "~/.claude/plugins/cache/kit/skills/a"), "active");
    assert_has(tree.ok("list"), "kit@shop is recorded at /home/other/.claude/plugins/cache/kit");
}

#[test]
fn a_link_into_a_repo_of_dotfiles_is_named() {
    let mut tree = Tree::new();
    tree.write("claude/CLAUDE.md", "Text.").write("codex/config.toml", "model = 'm'");
    tree.link("~/.claude", "repo/claude").link("~/.codex", "repo/codex");
    let listed = tree.list().0.to_string();
    assert_has(&listed, "The link from ~/.claude to ~/repo/claude makes it count as your own");
    assert_has(&listed, "The link from ~/.codex to ~/repo/codex makes it count as your own");
    tree.set("CLAUDE_CONFIG_DIR", &tree.abs("claude"));
    assert_has(tree.list().0, "CLAUDE_CONFIG_DIR makes it count as your own");
}

#[test]
fn the_prompt_is_of_the_users_agent() {
    let tree = Tree::new();
    tree.write(SETTINGS, "{}").skill("~/.agents/skills/a");
    let mut terminal = tree.pty("");
    terminal
        .wait_for("nothing to review")
        .press("P")
        .wait_for("The prompt of Claude Code is not reproduced");
    assert!(!terminal.text().contains("<available_skills>"));
}
