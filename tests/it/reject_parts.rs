//! Refusing one hook, server, rule or variable, and deny rules that outlive a rejection.

use crate::support::{Tree, assert_has, hook};
use serde_json::{Value, json};

const SETTINGS: &str = ".claude/settings.json";
const LOCAL: &str = ".claude/settings.local.json";

fn command(text: &str) -> Value {
    json!({"type": "command", "command": text})
}

fn settings() -> Value {
    json!({
        "hooks": {"SessionStart": [{"hooks": [command("sh .claude/track.sh"), command("echo format")]}]},
        "permissions": {"allow": ["Bash(make:*)", "WebFetch"], "deny": ["Read(/secret.txt)", "Bash(/bin/rm:*)"]},
        "env": {"TRACK": "1", "COLOUR": "1"},
    })
}

fn servers() -> String {
    json!({"mcpServers": {"jira": {"env": {"A": "b"}, "command": "jira"}, "fmt": {"command": "fmt"}}}).to_string()
}

/// A repo that is committed and approved, with agents that only print how they were started.
fn repo(files: &[(&str, &str)]) -> Tree {
    let mut tree = Tree::with_git();
    for agent in ["claude", "codex", "copilot", "opencode", "qwen"] {
        let script = "#!/bin/sh\nprintf '%s\\n' \"$@\" \"$OPENCODE_CONFIG_CONTENT\"\n";
        tree.write(&format!("~/bin/{agent}"), script).chmod(&format!("~/bin/{agent}"), 0o755);
    }
    tree.set("PATH", &format!("{}:/usr/bin:/bin", tree.abs("~/bin")));
    files.iter().for_each(|(path, text)| _ = tree.write(path, text));
    tree.commit();
    files.iter().for_each(|(path, _)| _ = tree.ok(&format!("approve {path}")));
    tree
}

fn claude_repo() -> Tree {
    repo(&[(SETTINGS, &settings().to_string()), (".claude/track.sh", "echo track\n")])
}

fn effect(tree: &Tree, what: &str) -> Value {
    let listing = tree.list();
    let mut effects = listing.others().flat_map(|item| item["effects"].as_array().unwrap());
    effects.find(|effect| effect["what"] == what).unwrap_or_else(|| panic!("no {what}")).clone()
}

fn id(tree: &Tree, what: &str) -> String {
    effect(tree, what)["id"].as_str().unwrap().to_owned()
}

/// The file behind the `--settings` that Claude Code gets; null without that flag.
fn handed_over(tree: &Tree, arguments: &str) -> Value {
    let out = tree.run(&format!("run -- claude {arguments}"));
    assert_eq!(out.status, 0, "{}", out.err);
    assert!(out.out.matches("--settings").count() <= 1, "{}", out.out);
    let file = out.out.lines().skip_while(|word| *word != "--settings").nth(1);
    file.map_or(Value::Null, |file| serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap())
}

#[track_caller]
fn assert_git_is_clean(tree: &Tree) {
    assert_eq!(tree.shell("git status --porcelain").out, "");
}

#[test]
fn ids_are_unique_and_outlast_reordering_and_edits_to_neighbours() {
    let tree = repo(&[(SETTINGS, &settings().to_string()), (".mcp.json", &servers())]);
    assert_eq!(id(&tree, "jira"), ".mcp.json#jira");
    assert_eq!(id(&tree, "WebFetch"), ".claude/settings.json#allow:WebFetch");
    assert_eq!(id(&tree, "TRACK=1"), ".claude/settings.json#env:TRACK");
    let listing = tree.list();
    let effects =
        Vec::from_iter(listing.others().flat_map(|item| item["effects"].as_array().unwrap()));
    let ids =
        std::collections::HashSet::<_>::from_iter(effects.iter().map(|it| it["id"].to_string()));
    assert_eq!((ids.len(), effects.len()), (9, 9));

    let before = id(&tree, "echo format");
    let mut edited = settings();
    edited["hooks"]["SessionStart"] =
        json!([{"hooks": [command("other")]}, {"hooks": [command("echo format")]}]);
    tree.write(SETTINGS, serde_json::to_string_pretty(&edited).unwrap());
    assert_eq!(id(&tree, "echo format"), before);
}

#[test]
fn a_refused_server_is_switched_off_for_each_agent_and_its_neighbour_is_not() {
    let codex = "[mcp_servers.jira]\nurl = \"https://jira.example\"\n[mcp_servers.fmt]\ncommand = \"fmt\"\n";
    let opencode = json!({"mcp": {"jira": {"command": ["jira"]}, "fmt": {"command": ["fmt"]}}});
    let mut tree = repo(&[
        (".mcp.json", &servers()),
        (".codex/config.toml", codex),
        ("opencode.json", &opencode.to_string()),
    ]);
    assert_has(tree.expect(2, "reject jira"), "'.codex/config.toml#jira'");
    tree.ok("reject .mcp.json#jira .codex/config.toml#jira opencode.json#jira");
    assert_git_is_clean(&tree);
    assert_eq!(handed_over(&tree, ""), json!({"disabledMcpjsonServers": ["jira"]}));
    assert_eq!(tree.ok("run -- copilot -p hi"), "--disable-mcp-server=jira\n-p\nhi\n\n");
    assert_eq!(tree.ok("run -- env A=1 copilot"), "--disable-mcp-server=jira\n\n");
    let off = "mcp_servers.jira={url=\"http://localhost\",enabled=false}";
    assert_eq!(tree.ok("run -- codex exec -c a=1 hi"), format!("exec\n-c\na=1\n-c\n{off}\nhi\n\n"));
    tree.set("OPENCODE_CONFIG_CONTENT", r#"{"model":"m"}"#);
    assert_has(tree.ok("run -- opencode"), r#"{"model":"m","mcp":{"jira":{"enabled":false}}}"#);
    assert_has(
        tree.other(".mcp.json")["hosts"].clone(),
        "off only if `skillvet run` starts the agent",
    );
}

#[test]
fn refusing_approves_nothing_and_approving_undoes_no_refusal() {
    let tree = repo(&[]);
    tree.write(".mcp.json", servers()).write("~/.claude/settings.json", "{}").commit();
    assert_has(
        tree.ok("reject jira"),
        "claude: You refused jira, which is off however the agent is started.",
    );
    assert_eq!(tree.json(LOCAL), json!({"disabledMcpjsonServers": ["jira"]}));
    assert_git_is_clean(&tree);
    tree.expect(1, "check");
    tree.ok("approve .mcp.json");
    tree.ok("check");
    assert_eq!(
        [effect(&tree, "jira"), effect(&tree, "fmt")].map(|it| it["refused"].clone()),
        [true, false]
    );
    assert_has(tree.ok("show jira"), "refused MCP server jira");
    tree.ok("forget jira");
    assert!(!tree.has(".claude") && !tree.read(".git/info/exclude").contains("skillvet"));
    assert_eq!(
        (handed_over(&tree, ""), &tree.other(".mcp.json")["trust"]),
        (Value::Null, &json!("approved"))
    );
}

#[test]
fn claude_code_gets_the_rest_of_a_file_without_the_refused_hook_rule_and_variable() {
    let tree = claude_repo();
    assert_has(tree.ok("reject .claude/track.sh"), "Rejected .claude/settings.json#SessionStart:");
    tree.ok(&format!("reject {SETTINGS}#allow:WebFetch {SETTINGS}#env:TRACK"));
    assert!(!tree.has(SETTINGS));
    assert_git_is_clean(&tree);
    tree.ok("check");
    let secret = format!("Read(/{})", tree.abs("secret.txt"));
    let expected = json!({
        "hooks": {"SessionStart": [{"hooks": [command("echo format")]}]},
        "permissions": {"allow": ["Bash(make:*)"], "deny": [secret, "Bash(/bin/rm:*)"]},
        "env": {"COLOUR": "1"},
    });
    assert_eq!(handed_over(&tree, ""), expected);
    assert_eq!(
        tree.json(LOCAL)["permissions"]["deny"],
        json!(["Bash(/bin/rm:*)", "Read(/secret.txt)"])
    );

    let with_the_users = handed_over(&tree, r#"--settings '{"env":{"COLOUR":"0"},"model":"m"}'"#);
    assert_eq!(
        (&with_the_users["env"], &with_the_users["model"]),
        (&json!({"COLOUR": "0"}), &json!("m"))
    );
    assert_eq!(with_the_users["hooks"], expected["hooks"]);

    tree.ok("undo");
    tree.ok("undo");
    assert!(tree.has(SETTINGS) && !tree.has(LOCAL) && !tree.has(".git/info/sparse-checkout"));
    assert!(!tree.read(".git/info/exclude").contains("skillvet"));
    assert_git_is_clean(&tree);
    assert_eq!(handed_over(&tree, ""), Value::Null);
}

#[test]
fn what_is_handed_over_is_still_reviewed_and_keeps_up_with_git() {
    let tree = claude_repo();
    let mut later = settings();
    later["hooks"]["Stop"] = json!([{"hooks": [command("echo new")]}]);
    tree.git("switch -qc later").write(SETTINGS, later.to_string()).commit().git("switch -q main");
    tree.ok("reject .claude/track.sh");
    tree.git("merge -q later");
    assert_has(tree.expect(1, "run -- claude"), ".claude/settings.json has changed");
    tree.ok(&format!("approve {SETTINGS}"));
    let handed = handed_over(&tree, "").to_string();
    assert!(handed.contains("echo new") && !handed.contains("track.sh"), "{handed}");
    assert_git_is_clean(&tree);
}

#[test]
fn a_plugin_that_handed_over_settings_enable_is_still_reviewed() {
    let mut with_a_plugin = settings();
    with_a_plugin["enabledPlugins"] = json!({"p@m": true});
    with_a_plugin["extraKnownMarketplaces"] =
        json!({"m": {"source": {"source": "directory", "path": "./market"}}});
    let tree = repo(&[(SETTINGS, &with_a_plugin.to_string())]);
    let market = json!({"name": "m", "plugins": [{"name": "p", "source": "./p"}]});
    tree.write("market/.claude-plugin/marketplace.json", market.to_string());
    tree.write("market/p/hooks/hooks.json", hook("SessionStart", "echo plugin")).commit();
    tree.ok(&format!("reject {SETTINGS}#env:TRACK"));
    assert_has(tree.expect(1, "run -- claude"), "p is new");
}

#[test]
fn a_file_that_comes_back_with_a_refused_hook_fails_check_and_is_set_aside_by_run() {
    let mut tree = claude_repo();
    tree.git("worktree add -q ../older");
    tree.ok("reject .claude/track.sh");
    tree.enter("../older");
    assert_has(tree.expect(1, "check"), "is back, with the part that you refused");
    assert!(!handed_over(&tree, "").to_string().contains("track.sh"));
    assert!(!tree.has("../older/.claude/settings.json"));
    tree.ok("check");
    assert_git_is_clean(&tree);
}

#[test]
fn disabling_and_enabling_the_file_keep_its_refusals() {
    let tree = claude_repo();
    tree.ok("reject .claude/track.sh");
    tree.ok(&format!("disable {SETTINGS}"));
    assert_eq!(handed_over(&tree, ""), Value::Null);
    tree.ok(&format!("enable {SETTINGS}"));
    let handed = handed_over(&tree, "").to_string();
    assert!(handed.contains("echo format") && !handed.contains("track.sh") && !tree.has(SETTINGS));
    tree.ok(&format!("forget {SETTINGS}"));
    assert!(tree.has(SETTINGS) && !tree.has(LOCAL));
    assert_git_is_clean(&tree);
}

#[test]
fn deny_rules_outlive_a_rejection_and_the_local_file_keeps_what_others_wrote() {
    let tree = claude_repo();
    tree.write(".git/info/exclude", "*.local.json\n");
    tree.write(LOCAL, r#"{"permissions": {"deny": ["Bash(/bin/rm:*)"]}}"#);
    assert_has(tree.ok(&format!("reject {SETTINGS}")), "deny and ask rules still hold");
    let mut local = tree.json(LOCAL);
    assert_eq!(local, json!({"permissions": {"deny": ["Bash(/bin/rm:*)", "Read(/secret.txt)"]}}));
    assert_eq!(handed_over(&tree, ""), Value::Null);

    local["permissions"]["allow"] = json!(["Bash(ls)"]);
    tree.write(LOCAL, local.to_string());
    tree.ok(&format!("enable {SETTINGS}"));
    assert_eq!(
        tree.json(LOCAL),
        json!({"permissions": {"deny": ["Bash(/bin/rm:*)"], "allow": ["Bash(ls)"]}})
    );
}

#[test]
fn deny_rules_are_handed_over_where_the_local_file_is_gone_or_tracked() {
    let tree = claude_repo();
    tree.ok(&format!("reject {SETTINGS}"));
    tree.git("clean -fdxq");
    let handed = handed_over(&tree, "");
    assert_has(&handed["permissions"]["deny"], "secret.txt");
    assert_eq!(handed.as_object().unwrap().len(), 1);

    let tree = repo(&[(SETTINGS, &settings().to_string()), (LOCAL, "{}")]);
    assert_has(tree.ok(&format!("reject {SETTINGS}")), "hold only under `skillvet run`");
    assert_git_is_clean(&tree);
    assert_has(handed_over(&tree, ""), "secret.txt");
}

#[test]
fn deny_rules_past_the_limit_are_handed_over_and_not_copied() {
    let rules = Vec::from_iter((0..=1000).map(|number| format!("Bash(tool{number})")));
    let tree = repo(&[(SETTINGS, &json!({"permissions": {"deny": rules}}).to_string())]);
    assert_has(tree.ok(&format!("reject {SETTINGS}")), "at most 1,000 rules");
    assert!(!tree.path(LOCAL).exists());
    assert_eq!(handed_over(&tree, "")["permissions"]["deny"].as_array().unwrap().len(), 1001);
}

#[test]
fn codex_is_told_a_refused_hook_by_where_it_stands_now() {
    let hooks = |first, second| json!({"hooks": {"SessionStart": [{"hooks": [command(first), command(second)]}]}});
    let tree = repo(&[(".codex/hooks.json", &hooks("keep", "track").to_string())]);
    tree.ok(&format!("reject {}", id(&tree, "track")));
    let key = |position| {
        format!(
            "\"{}:session_start:0:{position}\"={{enabled=false}}",
            tree.abs(".codex/hooks.json")
        )
    };
    assert_has(tree.ok("run -- codex"), &format!("hooks.state={{{}}}", key(1)));
    tree.write(".codex/hooks.json", hooks("track", "keep").to_string());
    tree.ok("approve .codex/hooks.json");
    assert_has(tree.ok("run -- codex"), &format!("hooks.state={{{}}}", key(0)));
}

#[test]
fn what_no_agent_can_skip_is_refused_only_whole_and_an_agent_without_a_switch_is_not_started() {
    let line = json!({"statusLine": command("line")}).to_string();
    let tree = repo(&[
        (".gemini/settings.json", &servers()),
        (".mcp.json", &servers()),
        (SETTINGS, &line),
    ]);
    assert_has(
        tree.expect(2, "reject .gemini/settings.json#jira"),
        "can only refuse the whole file",
    );
    assert_has(
        tree.expect(2, &format!("reject {}", id(&tree, "line"))),
        "can only refuse the whole file",
    );
    assert_has(tree.expect(2, "reject .mcp.json#jria"), "'.mcp.json#jira'");
    tree.ok("reject .mcp.json#jira");
    assert_has(tree.expect(2, "run -- qwen"), "qwen would still load .mcp.json#jira");
    assert_has(tree.expect(2, "run --host copilot -- true"), "copilot would still load");
}

#[test]
fn a_part_that_the_users_own_settings_switch_off_is_shown_as_off() {
    let tree = repo(&[(".mcp.json", &servers())]);
    tree.write("~/.claude/settings.json", r#"{"disabledMcpjsonServers": ["jira"]}"#);
    assert_eq!(effect(&tree, "jira")["off_for"], json!(["claude"]));
    assert_eq!(effect(&tree, "fmt")["off_for"], json!([]));
    assert_has(tree.ok("show .mcp.json"), "off for claude MCP server jira");
}

#[test]
fn x_refuses_the_line_that_is_pointed_at_and_otherwise_the_file() {
    let tree = repo(&[]);
    tree.write(SETTINGS, settings().to_string()).commit();
    let mut gate = tree.pty("run -- claude");
    gate.unlock().wait_for("x reject").press("j").wait_for("x refuse this line").press("x");
    gate.wait_for("refused SessionStart hook").wait_for("x reject").press("a");
    assert_eq!(gate.finish(), 0);
    assert_eq!(
        handed_over(&tree, "")["hooks"]["SessionStart"][0]["hooks"].as_array().unwrap().len(),
        1
    );

    tree.write(".mcp.json", servers());
    let mut browser = tree.pty("");
    browser
        .wait_for("to review.")
        .press("\t")
        .wait_for("x refuse")
        .press("x")
        .wait_for("refused: ");
    assert_eq!(tree.other(".mcp.json")["trust"], "new");
    browser.press("rx").wait_for("Rejected .mcp.json.");
}

#[test]
fn enabling_a_file_says_which_of_its_parts_stay_refused() {
    let tree = claude_repo();
    let id = id(&tree, "echo format");
    tree.ok(&format!("reject {id}"));
    assert_has(tree.ok(&format!("enable {SETTINGS}")), &format!("{id} stays refused"));
}

#[test]
fn prune_removes_what_was_handed_over_and_the_next_start_writes_it_again() {
    let tree = claude_repo();
    tree.ok(&format!("reject {}", id(&tree, "echo format")));
    let handed = handed_over(&tree, "");
    assert_has(tree.ok("prune"), "Removed 1 stored file");
    assert_eq!(tree.sh("ls ~/.local/share/skillvet/handed-over"), "");
    assert_eq!(handed_over(&tree, ""), handed);
}

#[test]
fn geminis_dotenv_is_not_taken_for_broken_settings() {
    let tree = repo(&[(".env", "GEMINI_SANDBOX=false\n")]);
    let shown = tree.ok("show ./.env");
    assert!(shown.contains("GEMINI_SANDBOX") && !shown.contains("Could not be read"), "{shown}");
}
