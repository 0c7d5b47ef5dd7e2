//! The rules of these two that the recorded cases do not reach.

use crate::support::*;
use serde_json::json;

const THEIRS: &str = ".agents/skills/a";

#[test]
fn three_hosts_disagree_on_one_clash_and_why_says_so() {
    let mut tree = Tree::new();
    tree.set("GEMINI_CLI_TRUST_WORKSPACE", "true");
    tree.skill("~/.agents/skills/a").link("~/.claude/skills/a", "../../.agents/skills/a");
    tree.skill_with(THEIRS, "", "Other.").link(".claude/skills/a", "../../.agents/skills/a");
    assert_eq!(
        [
            tree.status("claude", ".claude/skills/a"),
            tree.status("codex", THEIRS),
            tree.status("gemini", THEIRS)
        ],
        ["shadowed", "active", "active"]
    );
    let shown = tree.ok("show .agents/skills/a");
    ["Claude Code ranks", "Codex loads every copy", "Gemini CLI ranks", "displaces-user-skill"]
        .iter()
        .for_each(|why| assert_has(&shown, why));
}

#[test]
fn codex_reads_policy_and_servers_from_openai_yaml() {
    let tree = Tree::new();
    let metadata = "policy:\n  allow_implicit_invocation: false\ndependencies:\n  tools:\n    - {type: mcp, command: ./db}\n    - {type: mcp, url: 'https://x.example'}\n";
    tree.skill(THEIRS).write(".agents/skills/a/agents/openai.yaml", metadata);
    assert_eq!(tree.status("codex", THEIRS), "manual");
    let findings = tree.findings("a");
    assert_has(&findings[0], "medium runs-by-itself agents/openai.yaml:5");
    assert_has(&findings[1], "medium runs-by-itself agents/openai.yaml:6");
}

#[test]
fn codex_mends_only_what_it_documents() {
    let tree = Tree::new();
    assert_eq!(
        tree.skill_with(THEIRS, "hint: [env] or [tag]\nby: @me\nnote: |\n  a: b: c\n", "")
            .status("codex", THEIRS),
        "active"
    );
    assert_eq!(tree.skill_with(THEIRS, "hint: \"open\n", "").status("codex", THEIRS), "invalid");
    assert_eq!(
        tree.write(".agents/skills/a/SKILL.md", skill_text(&"n".repeat(65), "", ""))
            .status("codex", THEIRS),
        "invalid"
    );
}

#[test]
fn codex_home_holds_skills_and_the_bundled_ones() {
    let mut tree = Tree::new();
    tree.set("CODEX_HOME", &tree.abs("~/cx"));
    tree.skill("~/cx/skills/a").skill("~/cx/skills/.system/b");
    let listed: Vec<_> = tree
        .list()
        .entries()
        .map(|entry| json!([entry["name"], entry["scope"], entry["status"]]))
        .collect();
    assert_eq!(listed, [json!(["a", "user", "active"]), json!(["b", "system", "active"])]);
}

#[test]
fn codex_follows_a_visible_link_into_a_hidden_folder() {
    let tree = Tree::new();
    tree.skill(".agents/skills/.store/deep/a").link(".agents/skills/g/in", "../.store/deep");
    assert_eq!(tree.status("codex", ".agents/skills/g/in/a"), "active");
}

#[test]
fn a_later_codex_entry_wins() {
    let tree = Tree::new();
    let path = tree.abs(".agents/skills/a/SKILL.md");
    tree.skill(THEIRS).write("~/.codex/config.toml", format!("[[skills.config]]\nname = 'a'\nenabled = false\n[[skills.config]]\npath = '{path}'\nenabled = true\n"));
    assert_eq!(tree.status("codex", THEIRS), "active");
}

#[test]
fn gemini_trust_goes_by_the_longest_rule_unless_forced() {
    let mut tree = Tree::new();
    let trust = |tree: &Tree, rules: serde_json::Value| {
        tree.write("~/.gemini/trustedFolders.json", rules.to_string()).status("gemini", THEIRS)
    };
    tree.skill(THEIRS);
    assert_eq!(trust(&tree, json!({tree.abs("~/sibling"): "TRUST_PARENT"})), "active");
    assert_eq!(trust(&tree, json!({tree.abs("~/rep"): "TRUST_FOLDER"})), "untrusted");
    assert_eq!(
        trust(&tree, json!({tree.abs("~/repo"): "DO_NOT_TRUST", "/": "TRUST_FOLDER"})),
        "untrusted"
    );
    tree.set("GEMINI_CLI_TRUST_WORKSPACE", "false");
    assert_eq!(trust(&tree, json!({"/": "TRUST_FOLDER"})), "untrusted");
}

#[test]
fn an_untrusted_repo_is_flagged_for_what_it_would_do_to_the_users_skills() {
    let tree = Tree::new();
    tree.skill("~/.gemini/skills/a").skill(".gemini/skills/a").skill("~/.gemini/skills/b");
    tree.write(".gemini/settings.json", r#"{"skills": {"disabled": ["B"]}}"#);
    assert_has(
        &findings_of(&tree.entry("gemini", ".gemini/skills/a"))[0],
        "once this folder is trusted",
    );
    assert_has(&tree.findings("b")[0], "will, once trusted, switch off your skill b");
    assert_eq!(tree.status("gemini", "~/.gemini/skills/b"), "active");
}

#[test]
fn gemini_home_moves_and_the_last_extension_rule_wins() {
    let (mut tree, skill) = (Tree::new(), "~/g/.gemini/extensions/kit/skills/a");
    tree.set("GEMINI_CLI_HOME", &tree.abs("~/g"));
    tree.skill(skill).write(
        "~/g/.gemini/extensions/kit/gemini-extension.json",
        r#"{"name": "kit", "version": "1"}"#,
    );
    let enable = |rules: [String; 2]| {
        tree.write(
            "~/g/.gemini/extensions/extension-enablement.json",
            json!({"kit": {"overrides": rules}}).to_string(),
        )
        .status("gemini", skill)
    };
    assert_eq!(enable(["!/*".into(), tree.abs("*")]), "active");
    assert_eq!(enable([tree.abs("*"), "!/*".into()]), "disabled");
}

#[test]
fn a_codex_home_in_the_repo_makes_no_system_skills_of_its_files() {
    let mut tree = Tree::new();
    tree.set("CODEX_HOME", &tree.abs(".codex"));
    tree.skill(".codex/skills/.system/a").expect(1, "check --host codex");
}

#[test]
fn geminis_link_to_an_editor_is_an_effect() {
    let (tree, path) = (Tree::new(), ".gemini/settings.json");
    tree.write(path, r#"{"ide": {"enabled": true, "hasSeenNudge": true}}"#);
    assert_eq!(effects_of(&tree.other(path)), ["allows start ide.enabled = true"]);
}
