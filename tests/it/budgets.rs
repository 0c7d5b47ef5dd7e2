//! What items cost, and what the agents' budgets cut.

use crate::conformance::build;
use crate::support::{Tree, assert_has, findings_of};
use serde_json::{Value, json};

fn write_skills(tree: &Tree, folder: &str, prefix: &str, count: usize, description_chars: usize) {
    for number in 0..count {
        let words = format!("D{number:03} {}", "word ".repeat(400));
        let (name, description) = (format!("{prefix}{number:03}"), &words[..description_chars - 1]);
        let text =
            format!("---\nname: {name}\ndescription: {description}.\n---\nBody of {name}.\n");
        tree.write(&format!("{folder}/{name}/SKILL.md"), text);
    }
}

/// In the words of the recorded cases.
fn predicted(entry: &Value) -> &'static str {
    let said = format!("{} {}", entry["reason"], entry["caveats"]);
    let clues = [
        ("cut from the model's list", "nothing"),
        ("may be cut", "unknown"),
        ("description is cut after", "shortened"),
        ("description is cut", "name"),
        ("and no description", "name"),
    ];
    clues.iter().find(|(clue, _)| said.contains(clue)).map_or("whole", |(_, word)| word)
}

/// Each case has groups of skills, with runs of what the real agent sent of each.
#[test]
fn the_recorded_lists_of_skills() {
    let cases = Vec::from_iter(include_str!("../conformance/budgets.jsonl").lines());
    assert_eq!(cases.len(), 22);
    for case in cases.into_iter().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let (tree, mut received) = (build(&case), Vec::new());
        for group in case["skills"].as_array().unwrap() {
            let runs: Vec<(String, usize)> =
                serde_json::from_value(group["received"].clone()).unwrap();
            let all = Vec::from_iter(runs.into_iter().flat_map(|(word, times)| vec![word; times]));
            let [folder, prefix] = ["folder", "prefix"].map(|key| group[key].as_str().unwrap());
            let length = group["description_chars"].as_u64().unwrap() as usize;
            write_skills(&tree, &folder.replacen("home", "~", 1), prefix, all.len(), length);
            received.extend(
                all.into_iter().enumerate().map(|(at, word)| (format!("{prefix}{at:03}"), word)),
            );
        }
        let host = case["host"].as_str().unwrap();
        let listing = tree.list_with(&format!("--host {host}"));
        // Which descriptions Claude Code drops depends on past use.
        let is_a_lottery = host == "claude" && received.iter().any(|(_, word)| word == "name");
        for (name, word) in &received {
            let expected = if is_a_lottery { "unknown" } else { word };
            assert_eq!(predicted(listing.named(name)), expected, "{name} in {host} {}", case["id"]);
        }
    }
}

#[test]
fn tokens_are_estimated_for_each_agent() {
    let tree = Tree::new();
    let body = "word ".repeat(800);
    tree.skill_with(".claude/skills/a", "", &body)
        .skill_with(".claude/skills/by-hand", "disable-model-invocation: true\n", &body)
        .skill_with(".claude/skills/later", "paths: src/**\n", &body)
        .skill_with("~/.agents/skills/b", "", &body)
        .write(".chroxy/skills/c.md", &body)
        .write("AGENTS.md", "@more.md")
        .write("more.md", "x".repeat(392));
    let tokens = |host, path| tree.entry(host, path)["tokens"].clone();
    assert_eq!(tokens("claude", ".claude/skills/a"), json!({"always": 4, "on_use": 1000}));
    assert_eq!(tokens("claude", ".claude/skills/by-hand"), json!({"always": 0, "on_use": 1000}));
    assert_eq!(tokens("claude", ".claude/skills/later"), json!({"always": 0, "on_use": 1000}));
    assert_eq!(tokens("codex", "~/.agents/skills/b"), json!({"always": 6, "on_use": 1000}));
    assert!(tokens("gemini", "~/.agents/skills/b")["always"].as_u64() > Some(20));
    assert_eq!(tokens("chroxy", ".chroxy/skills/c.md"), json!({"always": 1000, "on_use": 0}));

    let always = |host: &str| {
        tree.list_with(&format!("--host {host}")).others().next().unwrap()["tokens"]["always"]
            .clone()
    };
    assert_eq!([always("claude"), always("codex")], [100, 2]);
    tree.ok("disable a");
    assert_eq!(
        tokens("claude", ".claude/skills/a/SKILL.md.disabled"),
        json!({"always": 0, "on_use": 0})
    );
}

#[test]
fn codex_says_how_much_of_the_instructions_it_cuts() {
    let mut tree = Tree::new();
    tree.write("~/.codex/config.toml", "")
        .write("AGENTS.md", "x".repeat(40_000))
        .write("pkg/AGENTS.md", "y");
    tree.enter("pkg");
    let item = tree
        .list_with("--host codex")
        .others()
        .find(|it| it["name"] == "AGENTS.md")
        .cloned()
        .unwrap();
    assert_eq!(
        (&item["hosts"][0]["status"], &item["tokens"]["always"]),
        (&json!("active"), &json!(8192))
    );
    assert_has(&item["hosts"][0]["caveats"], "cut after 32,768 of its 40,000 bytes");
    assert_has(tree.other("pkg/AGENTS.md"), "no room in the 32,768 bytes");
    assert_has(tree.ok("status"), "Codex leaves out pkg/AGENTS.md; it shortens AGENTS.md.");
}

#[test]
fn claude_code_cuts_a_long_memory() {
    let tree = Tree::new();
    tree.write(
        ".claude/settings.json",
        json!({"autoMemoryDirectory": tree.abs("mem")}).to_string(),
    );
    for (lines, is_cut) in [(200, false), (201, true)] {
        let item = tree.write("mem/MEMORY.md", "a\n".repeat(lines)).other("mem/MEMORY.md");
        assert_eq!(item.to_string().contains("cut after 200 lines"), is_cut);
    }
}

#[test]
fn long_descriptions_are_said_to_be_cut_with_the_limit() {
    let tree = Tree::new();
    write_skills(tree.write("~/.codex/config.toml", ""), "~/.agents/skills", "u", 120, 300);
    assert_has(&tree.entry("codex", "~/.agents/skills/u007")["caveats"], "5,440 tokens");
    assert_has(tree.ok("status"), "Codex drops the description of u000, u001 and 118 more.");
    assert_eq!(tree.list_with("--host codex --filter is:cut").entries().count(), 120);
}

#[test]
fn a_repo_that_pushes_the_users_skills_out_is_flagged_and_the_budget_shuts_no_gate() {
    for (users, setting, limit) in [
        ("~/.copilot/skills", "", 60),
        ("~/.codex/skills", "[skills]\nmax_context_tokens = 500", 55),
    ] {
        let tree = Tree::new();
        if !setting.is_empty() {
            tree.write("~/.codex/config.toml", setting);
        }
        write_skills(&tree, users, "u", 2, 200);
        write_skills(&tree, ".agents/skills", "r", 10, 200);
        assert_eq!(tree.findings("r000"), [""; 0]);
        write_skills(&tree, ".agents/skills", "r", limit, 200);
        assert_has(tree.findings("r000").join("\n"), "medium displaces-user-skill");
        assert_has(tree.findings("r000").join("\n"), "2 skills of yours: u000, u001.");
        assert_eq!(findings_of(tree.list().named("u000")), [""; 0]);
        assert_has(tree.ok("approve --rest"), "Nothing can be accepted unread");
        assert_eq!(tree.shell("skillvet approve .agents/skills/* && skillvet check").status, 0);
    }
}

#[test]
fn the_order_of_an_agent_that_the_user_lacks_is_no_finding() {
    let tree = Tree::new();
    write_skills(&tree, "~/.claude/skills", "c", 1, 200);
    write_skills(&tree, "~/.agents/skills", "u", 2, 200);
    write_skills(&tree, ".claude/skills", "r", 60, 200);
    assert_eq!(tree.findings("r000"), [""; 0]);
    assert!(!tree.ok("status").contains("Cut"));
}
