//! Someone who has only Claude Code meets no other agent's keys and words.

use crate::support::*;

const OF_THE_OTHERS: [&str; 6] = ["chroxy", "rho", "boxel", "provider", "community", "ledger"];

fn with_only_claude_code() -> Tree {
    let tree = Tree::bare();
    tree.write("~/.claude/settings.json", "{}").write("AGENTS.md", "Be brief.");
    tree.write(
        ".claude/settings.json",
        r#"{"statusLine": {"type": "command", "command": "date"}}"#,
    );
    tree.skill(".agents/skills/a").skill(".claude/skills/b");
    tree
}

fn help_screen(tree: &Tree) -> String {
    let mut terminal = tree.pty("");
    let top = terminal.wait_for("to review.").press("?").wait_for("Marks").text();
    let middle = terminal.press("\x06").wait_for("More keys").text();
    top + &middle + &terminal.press("G").wait_for("Filters").text()
}

#[test]
fn help_and_pages_name_a_lesser_known_agent_only_where_there_is_a_sign_of_it() {
    let tree = with_only_claude_code();
    let commands = ["--help", "approve --help", "status", "list", "show a", "show AGENTS.md"];
    let said = commands.map(|line| tree.ok(line)).concat() + &help_screen(&tree);
    let said = said.to_lowercase();
    assert_eq!(OF_THE_OTHERS.into_iter().find(|word| said.contains(word)), None, "{said}");
    tree.write(".chroxy/skills/c.md", "C");
    assert_has(tree.ok("--help"), "--provider");
    assert_has(tree.ok("approve --help"), "--author");
    assert_has(help_screen(&tree), "Chroxy's provider");
}

#[test]
fn an_agent_that_alone_would_load_an_item_is_named_all_the_same() {
    let tree = with_only_claude_code();
    tree.write(".mcp.json", r#"{"mcpServers": {"a": {"command": "a"}}}"#);
    assert!(!tree.ok("show .mcp.json").contains("chroxy"));
    tree.write(".rho/hooks.toml", "version = 1");
    assert_has(tree.ok("show .rho/hooks.toml"), "rho");
}

#[test]
fn help_leads_with_a_few_commands_and_names_the_rest() {
    let tree = with_only_claude_code();
    let help = tree.ok("--help");
    let (first, rest) = help.split_once("More commands").unwrap();
    assert!(first.contains("  approve ") && !first.contains("prune") && rest.contains("prune"));
    assert_has(tree.ok("prune --help"), "Drop stored copies");
    assert_has(tree.ok("serve --help"), "--port");
}

#[test]
fn h_passes_over_the_agents_of_which_there_is_no_sign() {
    let tree = with_only_claude_code();
    tree.pty("").wait_for("to review.").press("h").wait_for("agent: claude");
}
