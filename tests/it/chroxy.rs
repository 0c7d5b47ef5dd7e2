//! What the recorded cases leave out: the status of files that do not load, and the ledger.

use crate::support::*;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

fn hash(text: &str) -> String {
    Sha256::digest(text).iter().map(|byte| format!("{byte:02x}")).collect()
}

pub fn record(text: &str) -> Value {
    json!({"sha256": hash(text), "firstSeen": "2026-01-02T03:04:05.000Z", "lastVerified": "2026-01-02T03:04:05.000Z"})
}

#[test]
fn every_file_has_a_status_and_a_reason() {
    let tree = Tree::new();
    tree.write("~/.chroxy/config.json", r#"{"maxSkillBytes": 100}"#)
        .write(".chroxy/skills/style.md", "Theirs.");
    for (file, text, status, reason) in [
        ("style.md", "Mine.", "shadowed", "repo's copy replaces"),
        ("off.disabled.md", "X", "disabled", "Renamed"),
        ("ask.md", "---\nactivation: manual\n---\nX", "manual", "activation"),
        ("other.md", "---\nproviders: [codex]\n---\nX", "filtered", "claude-tui"),
        ("big.md", &"x".repeat(101), "over-budget", "maxSkillBytes"),
        ("nul.md", "a\0b", "invalid", "control byte"),
        ("tool/SKILL.md", "X", "invalid", "community/<author>/"),
        ("community/dist/x.md", "X", "invalid", "author folder"),
        ("community/al/x.md", "X", "pending", "no grant"),
    ] {
        let path = format!("~/.chroxy/skills/{file}");
        let entry = tree.write(&path, text).entry("chroxy", &path);
        assert_eq!(entry["status"], status, "{file}");
        assert_has(&entry["reason"], reason);
    }
    assert_eq!(
        tree.entry("chroxy", "~/.chroxy/skills/style.md")["shadowed_by"],
        tree.abs(".chroxy/skills/style.md")
    );
    assert_has(
        &tree.entry("chroxy", "~/.chroxy/skills/community/al/x.md")["caveats"],
        "disabling it is the sure way",
    );
}

#[test]
fn a_repo_that_overrides_or_evicts_is_flagged() {
    let tree = Tree::new();
    tree.write("~/.chroxy/config.json", r#"{"maxTotalSkillBytes": 100}"#);
    tree.write("~/.chroxy/skills/safety.md", "s".repeat(80))
        .write("~/.chroxy/skills/style.md", "Mine.");
    tree.write(".chroxy/skills/style.md", "Theirs.")
        .write(".chroxy/skills/z.md", format!("---\npriority: 999\n---\n{}", "z".repeat(60)));
    assert_eq!(tree.status("chroxy", "~/.chroxy/skills/safety.md"), "over-budget");
    assert_has(&tree.findings("z")[0], "pushes out your own safety");
    assert_has(
        &tree.findings("style")[0],
        "displaces-user-skill style.md:1 Overrides your own ~/.chroxy/skills/style.md",
    );
}

#[test]
fn a_priority_past_the_first_4096_bytes_does_not_rank() {
    let tree = Tree::new();
    tree.write("~/.chroxy/config.json", r#"{"maxTotalSkillBytes": 6000}"#)
        .write("~/.chroxy/skills/a.md", "a".repeat(3000));
    tree.write(
        "~/.chroxy/skills/b.md",
        format!("---\npriority: 999\n# {}\n---\nB", "x".repeat(4096)),
    );
    assert_eq!(tree.status("chroxy", "~/.chroxy/skills/b.md"), "over-budget");
}

#[test]
fn the_provider_comes_from_the_flag_the_variable_or_the_config() {
    let mut tree = Tree::new();
    let channel = |tree: &Tree, flags: &str| tree.run(&format!("prompt --host chroxy {flags}")).err;
    assert_has(channel(&tree, ""), "--append-system-prompt (claude-tui)");
    tree.write("~/.chroxy/config.json", r#"{"legacyCli": true}"#);
    assert_has(channel(&tree, ""), "(claude-cli)");
    tree.write("~/.chroxy/config.json", r#"{"legacyCli": true, "provider": "ollama"}"#);
    assert_has(channel(&tree, ""), "system prompt (ollama)");
    tree.set("CHROXY_PROVIDER", "codex");
    assert_has(channel(&tree, ""), "first user message (codex)");
    assert_has(channel(&tree, "--provider claude-sdk"), "systemPrompt.append");
}

#[test]
fn prepended_skills_get_a_block_of_their_own() {
    let tree = Tree::new();
    tree.write(".chroxy/skills/a.md", "---\ninjection: prepend\n---\nA\n")
        .write(".chroxy/skills/b.md", "B\n");
    let ran = tree.run("prompt --host chroxy --provider claude-sdk");
    assert_eq!(ran.out, "# User skills\n\n## Skill: b\n\nB\n\n# User skills\n\n## Skill: a\n\nA\n");
    assert_has(ran.err, "4 of 262144 bytes");
    assert_has(tree.expect(2, "prompt"), "--host chroxy or --host rho");
}

#[test]
fn accepting_a_hash_keeps_every_other_record() {
    let (tree, path) = (Tree::new(), ".chroxy/skills/a.md");
    let grants =
        json!({"by-author": {"bo": {"grantedAt": "then", "grantedBy": "user"}}, "by-path": {}});
    let ledger = json!({"skills": {tree.abs(path): record("Old.\n"), "/other.md": record("x")}, "communityTrust": grants});
    tree.write(path, "---\nversion: 2\n---\nNew.\n")
        .write(LEDGER, ledger.to_string())
        .chmod(LEDGER, 0o600);
    tree.write("~/.chroxy/config.json", r#"{"trustMismatchMode": "block"}"#);
    let entry = tree.entry("chroxy", path);
    assert_eq!((&entry["status"], &entry["trust"]), (&json!("blocked"), &json!("changed")));
    assert_eq!(entry["ledger"], json!({"recorded": hash("Old.\n"), "current": hash("New.\n")}));
    assert_has(tree.ok("diff a"), "no earlier text");

    tree.ok("approve a");
    let written = tree.json(LEDGER);
    assert_eq!(written["skills"][tree.abs(path)]["sha256"], hash("New.\n"));
    assert_eq!(written["skills"][tree.abs(path)]["firstSeen"], "2026-01-02T03:04:05.000Z");
    assert_eq!(
        (&written["skills"]["/other.md"], &written["communityTrust"]),
        (&record("x"), &grants)
    );
    assert_eq!((tree.status("chroxy", path).as_str(), tree.mode(LEDGER)), ("active", 0o600));
    tree.ok("undo");
    assert_eq!(tree.json(LEDGER), ledger);
}

#[test]
fn a_version_1_ledger_is_written_as_version_2() {
    let tree = Tree::new();
    tree.write(".chroxy/skills/a.md", "A")
        .write(LEDGER, json!({"/other.md": record("x")}).to_string())
        .ok("approve a");
    let ledger = tree.json(LEDGER);
    assert_eq!(ledger["skills"]["/other.md"], record("x"));
    assert_eq!(ledger["skills"][tree.abs(".chroxy/skills/a.md")]["sha256"], hash("A"));
    assert_eq!(ledger["communityTrust"], json!({"by-author": {}, "by-path": {}}));
}

#[test]
fn a_ledger_that_does_not_parse_is_never_overwritten() {
    for broken in ["{\"skills\": {", "", "[]", r#"{"version": 3}"#] {
        let tree = Tree::new();
        tree.write(".chroxy/skills/a.md", "A").write(LEDGER, broken);
        assert_has(tree.list().problems(), "skills-trust.json");
        assert_has(tree.expect(2, "approve a"), "skills-trust.json was left alone");
        tree.expect(2, "approve --author al");
        assert_eq!((tree.read(LEDGER).as_str(), tree.trust("a").as_str()), (broken, "new"));
    }
}

#[test]
fn a_path_grant_covers_one_skill_and_a_rejection_withdraws_it() {
    let (tree, x, y) =
        (Tree::new(), ".chroxy/skills/community/al/x.md", ".chroxy/skills/community/al/y.md");
    tree.write(x, "X").write(y, "Y").ok("approve al/x");
    assert_eq!([tree.status("chroxy", x), tree.status("chroxy", y)], ["active", "pending"]);
    assert_eq!(tree.mode(LEDGER), 0o600);
    tree.ok("reject x");
    assert_eq!(tree.json(LEDGER)["communityTrust"]["by-path"], json!({}));
}

#[test]
fn an_author_grant_loads_skills_and_approves_no_content() {
    let (tree, x) = (Tree::new(), "~/.chroxy/skills/community/al/x.md");
    assert_has(tree.write(x, "X").ok("approve --author al"), "future files too, and any repo");
    let entry = tree.entry("chroxy", x);
    assert_eq!(
        [&entry["status"], &entry["trust"], &entry["needs_review"]],
        [&json!("active"), &json!("new"), &json!(true)]
    );
    tree.expect(2, "approve --author ../x");
}

#[test]
fn a_matching_ledger_hash_approves_nothing_and_misses_the_frontmatter() {
    let (tree, path) = (Tree::new(), ".chroxy/skills/a.md");
    tree.write(path, "A\n")
        .write(LEDGER, json!({"skills": {tree.abs(path): record("A\n")}}).to_string());
    assert_eq!(tree.trust("a"), "new");
    tree.ok("approve a");
    tree.write(path, "---\npriority: 999\n---\nA\n");
    assert_eq!(tree.trust("a"), "changed");
}

#[test]
fn its_header_is_judged_by_its_own_rules_and_not_as_yaml() {
    let tree = Tree::new();
    tree.write(".chroxy/skills/fine.md", "---\ndescription: Use when: always\n---\nA");
    tree.write(".chroxy/skills/void.md", "---\nmetadata:\n  team: core\n---\nA");
    assert_eq!(tree.findings("fine"), [""; 0]);
    assert_has(
        &tree.findings("void")[0],
        "frontmatter-error void.md:3 Chroxy ignores the frontmatter",
    );
}

#[test]
fn a_linked_community_folder_is_read() {
    let tree = Tree::new();
    tree.write(".chroxy/skills/lib/al/x.md", "Text of x.")
        .write(".chroxy/skills/lib/al/SKILL.md.disabled", "")
        .link(".chroxy/skills/community", "lib");
    assert_eq!(tree.status("chroxy", ".chroxy/skills/community/al/x.md"), "active");
    tree.expect(1, "check --host chroxy");
}

#[test]
fn the_prompt_says_what_it_is_unsure_of() {
    let tree = Tree::new();
    let said = tree
        .write(".chroxy/skills/community/al/x.md", "X")
        .run("prompt --host chroxy --provider codx")
        .err;
    assert_has(&said, "loads them anyway: x.");
    assert_has(&said, "does not know the provider codx");
}

#[test]
fn undo_survives_chroxy_verifying_the_hash_again() {
    let (tree, path) = (Tree::new(), ".chroxy/skills/a.md");
    tree.write(path, "A").ok("approve a");
    let mut ledger = tree.json(LEDGER);
    ledger["skills"][tree.abs(path)]["lastVerified"] = "2030-01-01T00:00:00.000Z".into();
    tree.write(LEDGER, ledger.to_string()).ok("undo");
    assert!(tree.json(LEDGER)["skills"][tree.abs(path)].is_null());
}
