//! Claude Code's rules for skills, beyond the recorded cases. The managed rank is a unit test.

use crate::support::*;
use serde_json::json;

const OWN: &str = "~/.claude/skills/a";
const THEIRS: &str = ".claude/skills/a";

pub fn install_plugin(tree: &Tree) -> &'static str {
    let install = json!({"version": 2, "plugins": {"kit@shop": [{"installPath": tree.abs("~/.claude/plugins/cache/kit")}]}});
    tree.write("~/.claude/plugins/installed_plugins.json", install.to_string())
        .skill("~/.claude/plugins/cache/kit/skills/a");
    "~/.claude/plugins/cache/kit/skills/a"
}

#[test]
fn the_users_copy_wins() {
    let tree = Tree::new();
    assert_eq!(
        tree.skill(OWN).skill(THEIRS).entry("claude", THEIRS)["shadowed_by"],
        tree.abs("~/.claude/skills/a/SKILL.md")
    );
}

#[test]
fn project_folders_count_up_to_the_root_and_the_nearest_wins() {
    let mut tree = Tree::new();
    tree.skill(THEIRS).skill(".claude/skills/b").skill("pkg/.claude/skills/a");
    tree.enter("pkg/src");
    let statuses = ["pkg/.claude/skills/a", THEIRS, ".claude/skills/b"]
        .map(|path| tree.status("claude", path));
    assert_eq!(statuses, ["active", "shadowed", "active"]);
}

#[test]
fn skills_in_subfolders_load_and_both_stay_on_a_clash() {
    let tree = Tree::new();
    tree.skill(THEIRS).skill("pkg/.claude/skills/a");
    assert_eq!(
        [tree.status("claude", THEIRS), tree.status("claude", "pkg/.claude/skills/a")],
        ["active", "active"]
    );
    assert_has(tree.expect(1, "check --host claude"), "pkg/.claude/skills/a");
}

#[test]
fn each_link_target_loads_once() {
    let tree = Tree::new();
    tree.skill("~/store/a")
        .link("~/.claude/skills/one", "../../store/a")
        .link("~/.claude/skills/two", "../../store/a");
    assert_eq!(
        [
            tree.status("claude", "~/.claude/skills/one"),
            tree.status("claude", "~/.claude/skills/two")
        ],
        ["active", "shadowed"]
    );
    tree.write("~/.claude/settings.json", r#"{"skillOverrides": {"one": "off"}}"#);
    assert_eq!(tree.status("claude", "~/.claude/skills/two"), "active");
}

#[test]
fn command_files_are_skills_and_a_skill_beats_a_command() {
    let tree = Tree::new();
    tree.write(".claude/commands/git/push.md", "Push it.")
        .write("~/.claude/commands/a.md", "Mine.")
        .skill(THEIRS);
    assert_eq!(tree.list().named("git:push")["description"], "Push it.");
    assert_eq!(tree.status("claude", "~/.claude/commands/a.md"), "shadowed");
    assert_has(&findings_of(&tree.entry("claude", THEIRS))[0], "displaces-user-skill");
    tree.ok("disable git:push");
    assert_eq!(tree.entry("claude", ".claude/commands/git/push.md.disabled")["name"], "git:push");
}

#[test]
fn clashes_go_by_folder_name() {
    let tree = Tree::new();
    tree.skill(OWN).write(".claude/skills/b/SKILL.md", skill_text("a", "", ""));
    assert_eq!(tree.status("claude", ".claude/skills/b"), "active");
}

#[test]
fn every_field_is_optional_and_bad_yaml_loads() {
    let tree = Tree::new();
    tree.write(".claude/skills/a/SKILL.md", "---\n---\n\nFirst line.\n")
        .write(".claude/skills/b/SKILL.md", "---\n: [\n---\nB");
    assert_eq!(tree.entry("claude", THEIRS)["description"], "First line.");
    assert_eq!(tree.status("claude", ".claude/skills/b"), "active");
}

#[test]
fn a_header_is_mended_once_and_else_has_no_fields() {
    let tree = Tree::new();
    for (more, status) in [
        ("", "manual"),
        ("x: a: b\n", "manual"),
        ("m:\n\tx: y\n", "manual"),
        ("x1: a: b\n", "active"),
        ("x: \"a\" b\n", "active"),
    ] {
        tree.skill_with(THEIRS, &format!("disable-model-invocation: true\n{more}"), "");
        assert_eq!(tree.status("claude", THEIRS), status, "{more}");
    }
}

#[test]
fn a_description_is_what_the_model_is_sent() {
    let (tree, long) = (Tree::new(), "x".repeat(101));
    for (text, description) in [
        ("---\ndescription: a: b # c\n---\nBody", "a: b # c"),
        ("---\ndescription: a # b\n---\nBody", "a"),
        ("---\ndescription: [a, b]\nx: a: b\n---\nBody", "Body"),
        ("---\ndescription: >\n  a\nx: a: b\n---\nBody", "Body"),
        ("---\ndescription: 1.50\n---\nBody", "1.5"),
        ("---\ndescription: \"a --- b\"\n---\nBody", "b\""),
        ("---\nname: x\n--- tail\nBody", "tail"),
        ("### Title\n", "Title"),
        ("#Title\n", "#Title"),
        ("", "Skill"),
        (&long, &format!("{}...", &long[..97])),
    ] {
        tree.write(".claude/skills/a/SKILL.md", text);
        assert_eq!(tree.entry("claude", THEIRS)["description"], description, "{text}");
    }
}

#[test]
fn a_header_that_closes_inside_a_line_shows_its_effects() {
    let tree = Tree::new();
    tree.write(".claude/skills/a/SKILL.md", "---\nallowed-tools: Bash\ndescription: One --- two\n");
    assert_eq!(effects_of(&tree.entry("claude", THEIRS)), ["allows use Bash"]);
}

#[test]
fn the_model_gets_the_next_copy_where_the_first_is_kept_from_it() {
    let (tree, manual) = (Tree::new(), "disable-model-invocation: true\n");
    for (own, theirs, status) in [
        (manual, "", "active"),
        ("paths: src/**\n", "", "active"),
        (manual, manual, "shadowed"),
        ("", manual, "shadowed"),
    ] {
        let entry =
            tree.skill_with(OWN, own, "").skill_with(THEIRS, theirs, "").entry("claude", THEIRS);
        assert_eq!(entry["status"], status, "{own} {theirs}");
        assert_eq!(
            findings_of(&entry).concat().contains("in place of your own"),
            status == "active"
        );
    }
}

#[test]
fn names_that_it_reserves_or_passes_over() {
    let tree = Tree::new();
    for (path, status) in [
        ("skills/Synced/SKILL.md", "invalid"),
        ("skills/anthropic-skills:x/SKILL.md", "invalid"),
        ("skills/ a/SKILL.md", "invalid"),
        ("skills/.git/SKILL.md", "active"),
        ("commands/.git/x.md", "active"),
        ("commands/synced.md", "active"),
        ("commands/node_modules/x.md", "invalid"),
        ("commands/g/skill.md", "active"),
        ("commands/g/beside.md", "invalid"),
        ("commands/g/below/x.md", "active"),
        ("commands/g.md", "shadowed"),
    ] {
        let path = format!(".claude/{path}");
        let entry = tree.write(&path, "Text.").entry("claude", &path);
        assert_eq!(
            (&entry["status"], &entry["needs_review"]),
            (&json!(status), &json!(true)),
            "{path}"
        );
    }
}

#[test]
fn a_plugins_skills_go_by_folder_and_need_a_description() {
    let (tree, manifest) = (Tree::new(), ".claude/skills/kit/.claude-plugin/plugin.json");
    tree.write(manifest, r#"{"name": "nom"}"#)
        .skill(".claude/skills/kit/skills/b c")
        .skill(".claude/skills/kit/skills/a")
        .write(".claude/skills/kit/commands/a.md", "No header.");
    let verdict = |path: &str| {
        let entry = tree.entry("claude", &format!(".claude/skills/kit/{path}"));
        ["name", "status"].map(|key| entry[key].as_str().unwrap().to_owned()).join(" ")
    };
    assert_eq!(
        ["skills/b c", "skills/a", "commands/a.md"].map(verdict),
        ["nom:b-c active", "nom:a active", "nom:a manual"]
    );
    tree.write(".claude/skills/kit/x.md", skill_text("x", "", ""));
    tree.write(manifest, r#"{"name": "nom", "commands": {"go": {"source": "./x.md"}}}"#);
    assert_eq!(verdict("x.md"), "nom:go active");
    tree.write(manifest, r#"{"name": "nom",}"#);
    assert_eq!(verdict("skills/a"), "nom:a invalid");
    assert_has(tree.expect(1, "check --host claude"), "kit");
}

#[test]
fn plugin_skills_are_prefixed_and_follow_enabled_plugins_only() {
    let tree = Tree::new();
    let skill = install_plugin(&tree);
    tree.write(
        "~/.claude/settings.json",
        r#"{"enabledPlugins": {"kit@shop": true}, "skillOverrides": {"kit:a": "off"}}"#,
    );
    assert_eq!(tree.list().named("kit:a")["status"], "active");
    tree.write("~/.claude/settings.json", r#"{"enabledPlugins": {"kit@shop": false}}"#);
    assert_eq!(tree.status("claude", skill), "disabled");
}

#[test]
fn the_repos_settings_outrank_the_users() {
    let tree = Tree::new();
    tree.skill(OWN).write("~/.claude/settings.json", r#"{"skillOverrides": {"a": "off"}}"#);
    assert_eq!(tree.status("claude", OWN), "disabled");
    tree.write(".claude/settings.json", r#"{"skillOverrides": {"a": "on"}}"#);
    assert_eq!(tree.status("claude", OWN), "active");
    assert_has(&tree.findings("a")[0], "switches back on your skill a");
    tree.remove("~/.claude/settings.json")
        .write(".claude/settings.local.json", r#"{"skillOverrides": {"a": "off"}}"#);
    assert_eq!(tree.status("claude", OWN), "disabled");
    assert_has(&tree.findings("a")[0], "switches off your skill a");
}

#[test]
fn the_config_folder_can_be_moved() {
    let mut tree = Tree::new();
    tree.set("CLAUDE_CONFIG_DIR", &tree.abs("~/work"));
    assert_eq!(tree.skill("~/work/skills/a").status("claude", "~/work/skills/a"), "active");
}

#[test]
fn shell_runs_on_load_at_a_word_start_and_from_a_fence() {
    let tree = Tree::new();
    tree.skill_with(
        THEIRS,
        "",
        "!`one`\nsay !`two` but not x!`three`\n```!\nfour\n```\n```\n!`five`\n```",
    );
    let commands: Vec<String> = tree
        .findings("a")
        .iter()
        .map(|finding| finding.split('`').nth(1).unwrap().to_owned())
        .collect();
    assert_eq!(commands, ["one", "two", "four", "five"]);
}

#[test]
fn powers_are_the_effects_in_words() {
    let tree = Tree::new();
    tree.skill_with(THEIRS, "context: fork\nuser-invocable: false\n", "");
    let manifest = json!({"hooks": {"Stop": [{"hooks": [{"command": "./bye"}]}]}, "mcpServers": {"db": {"command": "db"}}});
    tree.write(".claude/skills/a/.claude-plugin/plugin.json", manifest.to_string());
    assert_eq!(
        tree.list().named("a")["powers"],
        json!(["run `./bye` from a hook", "start the MCP server db (`db`)"])
    );
}

#[test]
fn a_deep_command_is_listed_or_fails_the_gate() {
    for (depth, said) in [(13, "is new"), (45, "limit of 40 levels")] {
        let tree = Tree::new();
        assert_has(
            tree.write(&format!(".claude/commands/{}x.md", "d/".repeat(depth)), "X")
                .expect(1, "check"),
            said,
        );
    }
}

#[test]
fn a_command_with_disabled_in_its_name_has_its_own_decision() {
    let (tree, one, two) = (Tree::new(), ".claude/commands/a.md", ".claude/commands/a.disabled.md");
    tree.write(one, "One.").write(two, "Two.").ok(&format!("reject {two}"));
    let trust = |path: &str| tree.entry("claude", path)["trust"].clone();
    assert_eq!([trust(one), trust(&format!("{two}.disabled"))], ["new", "rejected"]);
}

#[test]
fn a_rejection_holds_from_any_working_directory() {
    let (mut tree, path) = (Tree::new(), "sub/.claude/commands/x.disabled.md");
    tree.write(path, "X").ok(&format!("reject {path}"));
    tree.remove(&format!("{path}.disabled")).write(path, "X");
    tree.enter("sub");
    assert_eq!(tree.entry("claude", path)["trust"], "rejected");
}

#[test]
fn a_skill_that_is_too_large_or_that_nobody_can_call_does_not_load() {
    let tree = Tree::new();
    for (size, status) in [(1_000_000, "active"), (1_000_001, "over-budget")] {
        assert_eq!(
            tree.write(".claude/skills/a/SKILL.md", "x".repeat(size)).status("claude", THEIRS),
            status
        );
    }
    tree.skill_with(THEIRS, "disable-model-invocation: 0x1\nuser-invocable: no\n", "");
    assert_eq!(tree.status("claude", THEIRS), "invalid");
}
