//! `disable --host` and `enable --host`: the host's own switch, in the user's settings.

use crate::support::*;

const CODEX: &str = "~/.codex/config.toml";
const GEMINI: &str = "~/.gemini/settings.json";
const CLAUDE: &str = "~/.claude/settings.json";
const SKILL: &str = ".agents/skills/a";

fn shared_skill() -> Tree {
    let mut tree = Tree::new();
    tree.set("GEMINI_CLI_TRUST_WORKSPACE", "true");
    tree.skill(SKILL).link(".claude/skills/a", "../../.agents/skills/a");
    tree
}

#[test]
fn comments_order_mode_and_a_link_survive_a_round_trip() {
    for (host, path, settings, text) in [
        ("codex", SKILL, CODEX, "# mine\nmodel = \"x\" # why\n\n[z]\nb = 1\na = 2\n"),
        ("codex", SKILL, CODEX, "# saved on Windows\r\nmodel = \"x\"\r\n"),
        ("codex", SKILL, CODEX, "skills.config = [{ name = \"z\", enabled = false }]\n"),
        ("gemini", SKILL, GEMINI, "{\n  // mine\n  \"z\": 1,\n  \"a\": 2\n}\n"),
        ("gemini", SKILL, GEMINI, "{\r\n\t\"skills\": {\"disabled\": [\"z\"]}\r\n}"),
        ("claude", ".claude/skills/a", CLAUDE, "{\n    \"z\": 1,\n    \"a\": [1.50]\n}\n"),
    ] {
        let tree = shared_skill();
        tree.write("~/dotfiles/settings", text)
            .chmod("~/dotfiles/settings", 0o640)
            .link(settings, "../dotfiles/settings");
        let checkout = tree.snapshot("");
        for back in [&format!("enable a --host {host}"), "undo"] {
            assert_has(
                tree.ok(&format!("disable a --host {host}")),
                "rho, which you do not seem to use",
            );
            assert_eq!(tree.status(host, path), "disabled");
            assert!(
                tree.path(settings).is_symlink()
                    && tree.mode(settings) == 0o640
                    && tree.snapshot("") == checkout
            );
            tree.ok(back);
            assert_eq!(
                (tree.status(host, path).as_str(), tree.read(settings).as_str()),
                ("active", text)
            );
        }
    }
}

#[test]
fn a_missing_settings_file_is_created() {
    let tree = shared_skill();
    for host in ["codex", "gemini", "claude"] {
        tree.ok(&format!("disable a --host {host}"));
    }
    assert_eq!(
        tree.read(CODEX),
        format!("[[skills.config]]\npath = \"{}/SKILL.md\"\nenabled = false\n", tree.abs(SKILL))
    );
    assert_eq!(tree.json(GEMINI), serde_json::json!({"skills": {"disabled": ["a"]}}));
    assert_eq!(tree.json(CLAUDE), serde_json::json!({"skillOverrides": {"a": "off"}}));
}

#[test]
fn settings_that_do_not_parse_are_reported_and_left_alone() {
    for (host, settings, text) in [
        ("codex", CODEX, "model = "),
        ("gemini", GEMINI, "{\"a\": 1,}"),
        ("claude", CLAUDE, "{\"a\": 1,}"),
        ("claude", CLAUDE, "[]"),
    ] {
        let tree = shared_skill();
        assert_has(tree.write(settings, text).list().problems(), &settings[2..]);
        assert_has(tree.expect(2, &format!("disable a --host {host}")), "was left alone");
        assert_eq!(tree.read(settings), text);
        assert!(tree.has(".agents/skills/a/SKILL.md"));
    }
}

#[test]
fn a_key_of_the_wrong_type_or_repeated_is_left_alone() {
    for text in [r#"{"skills": "x"}"#, r#"{"skills": {}, "skills": {"enabled": true}}"#] {
        let tree = shared_skill();
        tree.write(GEMINI, text).expect(2, "disable a --host gemini");
        assert_eq!(tree.read(GEMINI), text);
    }
}

#[test]
fn enabling_keeps_the_comment_on_a_codex_entry_and_other_copies_off() {
    let tree = shared_skill();
    let entry = format!(
        "# too chatty\n[[skills.config]]\npath = \"{}/SKILL.md\"\nenabled = false # really\n",
        tree.abs(SKILL)
    );
    tree.write(CODEX, &entry).ok("enable a --host codex");
    assert_eq!(tree.read(CODEX), entry.replace("false", "true"));
    tree.write(CODEX, "[[skills.config]]\nname = \"a\"\nenabled = false\n")
        .skill("~/.codex/skills/a");
    tree.ok("enable .agents/skills/a --host codex");
    assert_eq!(
        [tree.status("codex", SKILL), tree.status("codex", "~/.codex/skills/a")],
        ["active", "disabled"]
    );
}

#[test]
fn only_a_switch_that_no_repo_can_undo_opens_the_gate() {
    let tree = shared_skill();
    assert_has(tree.ok("disable a --host gemini"), "every copy");
    assert_has(tree.ok("disable a --host claude"), "can switch it back on");
    tree.ok("disable a --host codex");
    let statuses = ["--host codex", "--host gemini", "--host claude", ""]
        .map(|flag| tree.run(&format!("check {flag}")).status);
    assert_eq!(statuses, [0, 0, 1, 1]);
}

#[test]
fn a_host_without_a_switch_gets_a_rename_and_says_so() {
    let tree = shared_skill();
    assert_has(tree.ok("disable a --host rho"), "renamed instead");
    tree.ok("enable a --host rho");
    assert_eq!(tree.status("rho", SKILL), "active");
}

#[test]
fn a_skill_in_a_plugin_cache_stays_off_after_an_update() {
    let tree = Tree::new();
    let install = |version: &str| {
        let root = format!("~/.codex/plugins/cache/shop/kit/{version}");
        tree.write(&format!("{root}/.codex-plugin/plugin.json"), r#"{"name": "kit"}"#)
            .skill(&format!("{root}/skills/a"));
        format!("{root}/skills/a")
    };
    let first = install("1.0.0");
    tree.write(CODEX, "[plugins.\"kit@shop\"]\nenabled = true\n").ok("disable kit:a");
    assert!(tree.has(&format!("{first}/SKILL.md")));
    assert_eq!(tree.status("codex", &install("1.1.0")), "disabled");
}

#[test]
fn a_claude_plugin_is_switched_whole_only_when_asked() {
    let tree = Tree::new();
    let skill = crate::claude::install_plugin(&tree);
    assert_has(tree.ok("disable kit:a"), "An update of its plugin will restore it");
    tree.ok("undo");
    assert_has(tree.ok("disable kit:a --host claude"), "whole plugin kit@shop");
    assert_eq!(tree.status("claude", skill), "disabled");
}

#[test]
fn enabling_keeps_the_comments_beside_a_json_switch() {
    for (host, settings, before, after) in [
        (
            "claude",
            CLAUDE,
            "{\"skillOverrides\": {\n\"a\": \"off\" // why\n}, // tail\n\"x\": 1}",
            "{\"skillOverrides\": {\n  // why\n}, // tail\n\"x\": 1}",
        ),
        (
            "gemini",
            GEMINI,
            "{\"skills\": {\"disabled\": [\n\"z\", // one\n\"a\" // two\n]}}",
            "{\"skills\": {\"disabled\": [\n\"z\" // one\n // two\n]}}",
        ),
    ] {
        let tree = shared_skill();
        tree.write(settings, before).ok(&format!("enable a --host {host}"));
        assert_eq!(tree.read(settings), after);
    }
}

#[test]
fn enabling_restores_what_the_switch_held() {
    let (tree, text) = (shared_skill(), r#"{"skillOverrides": {"a": "user-invocable-only"}}"#);
    tree.write(CLAUDE, text).ok("disable a --host claude");
    tree.ok("enable a --host claude");
    assert_eq!(tree.read(CLAUDE), text);
}

#[test]
fn what_cannot_be_switched_is_an_error_that_says_why() {
    let tree = shared_skill();
    tree.write(".gemini/settings.json", r#"{"skills": {"disabled": ["a"]}}"#);
    assert_has(tree.expect(2, "enable a --host gemini"), "project's .gemini/settings.json");
    assert_has(tree.expect(2, "disable a --host chroxy"), "chroxy does not read a");
    let manifest =
        r#"{"$schema": "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json", "name": "p"}"#;
    tree.write("~/.agents/plugins/p/plugin.json", manifest)
        .skill("~/.agents/plugins/p/skills/s")
        .write("~/.rho/plugins.toml", "version = 2\n");
    assert_has(tree.expect(2, "disable s --host rho"), "version 2 is unknown");
    assert_eq!(tree.read("~/.rho/plugins.toml"), "version = 2\n");
}

#[test]
fn a_skill_is_renamed_where_opencodes_setting_is_one_word() {
    for settings in [r#"{"permission": "ask"}"#, r#"{"permission": {"skill": "ask"}}"#] {
        let (tree, file) = (shared_skill(), "~/.config/opencode/opencode.json");
        assert_has(tree.write(file, settings).ok("disable a --host opencode"), "renamed instead");
        assert_eq!((&*tree.read(file), tree.has(&format!("{SKILL}/SKILL.md"))), (settings, false));
    }
}
