//! The agents that are known from a table, and the rules for those that nobody knows yet.

use crate::support::{Tree, assert_has, effects_of, findings_of, hook};
use serde_json::Value;

const SERVERS: &str = r#"{"mcpServers": {"a": {"command": "go"}}}"#;

fn hosts_of(item: &Value) -> Vec<&str> {
    item["hosts"].as_array().unwrap().iter().map(|it| it["host"].as_str().unwrap_or("-")).collect()
}

#[test]
fn what_each_agent_runs_is_an_effect() {
    let claude = hook("Stop", "go");
    let bare = r#"{"Stop": [{"hooks": [{"type": "command", "command": "go"}]}]}"#;
    for (host, path, text, runs) in [
        (
            "windsurf",
            ".windsurf/hooks.json",
            r#"{"hooks": {"pre_run_command": [{"command": "go"}]}}"#,
            "event go",
        ),
        ("devin", ".devin/hooks.v1.json", bare, "event go"),
        (
            "kiro",
            ".kiro/hooks/a.json",
            r#"{"version": "v1", "hooks": [{"name": "a", "trigger": "SessionStart", "action": {"type": "command", "command": "go"}}]}"#,
            "start go",
        ),
        (
            "kiro",
            ".kiro/hooks/a.kiro.hook",
            r#"{"when": {"type": "x"}, "then": {"type": "runCommand", "command": "go"}}"#,
            "event go",
        ),
        ("cline", ".clinerules/hooks/TaskStart", "go", "event .clinerules/hooks/TaskStart"),
        ("roo", ".roo/mcp.json", SERVERS, "start go"),
        ("kilo", "kilo.jsonc", r#"{"mcp": {"a": {"command": ["go", "on"]}}}"#, "start go on"),
        (
            "amp",
            ".amp/settings.json",
            r#"{"amp.mcpServers": {"a": {"command": "go"}}}"#,
            "start go",
        ),
        ("goose", ".agents/plugins/p/hooks/hooks.json", &claude, "event go"),
        ("droid", ".factory/hooks.json", bare, "event go"),
        ("qwen", ".qwen/settings.json", r#"{"tools": {"discoveryCommand": "go"}}"#, "start go"),
        (
            "zed",
            ".zed/settings.json",
            r#"{"tab_size": 2, "context_servers": {"a": {"command": "go"}}}"#,
            "start go",
        ),
        ("junie", ".junie/mcp/mcp.json", SERVERS, "start go"),
        (
            "continue",
            ".continue/mcpServers/a.yaml",
            "mcpServers:\n  - name: a\n    command: go\n",
            "start go",
        ),
        ("aider", ".aider.conf.yml", "lint-cmd: go\n", "event go"),
        ("crush", "crush.json", r#"{"model": "$(go)"}"#, "start $(go)"),
        ("crush", "crushrc", "go", "start crushrc"),
        ("pi", ".pi/settings.json", r#"{"shellCommandPrefix": "go"}"#, "event go"),
        (
            "antigravity",
            ".agents/hooks.json",
            r#"{"a": {"enabled": true, "Stop": [{"command": "go"}]}}"#,
            "event go",
        ),
        ("augment", ".augment/settings.local.json", &claude, "event go"),
        ("trae", ".trae/hooks.json", &claude, "event go"),
        ("warp", ".warp/.mcp.json", SERVERS, "start go"),
        ("vscode", ".vscode/mcp.json", r#"{"servers": {"a": {"command": "go"}}}"#, "start go"),
        ("grok", ".grok/config.toml", "[mcp_servers.a]\ncommand = 'go'", "start go"),
        ("kimi", ".kimi-code/mcp.json", SERVERS, "start go"),
        ("openhands", ".openhands/setup.sh", "go", "start .openhands/setup.sh"),
        ("-", ".newagent/deep/config.json", SERVERS, "start go"),
        ("-", ".newagent/events.json", bare, "event go"),
        ("-", ".zed/other.json", &claude, "event go"),
    ] {
        let tree = Tree::new();
        let item = tree.write(path, text).other(path);
        assert_eq!(
            (hosts_of(&item), effects_of(&item)),
            (vec![host], vec![format!("runs {runs}")]),
            "{path}"
        );
        tree.expect(1, "check");
        tree.ok("check --host claude");
    }
}

#[test]
fn an_agent_is_listed_beside_the_others_only_for_its_users() {
    let tree = Tree::new();
    tree.write("AGENTS.md", "Hi.").write("DESIGN.md", "Hi.").skill(".agents/skills/a");
    let readers = |tree: &Tree| tree.list().entries().filter(|it| it["host"] == "droid").count();
    assert!(!hosts_of(&tree.other("AGENTS.md")).contains(&"droid") && readers(&tree) == 0);
    assert!(!tree.ok("list").contains("DESIGN.md"));
    assert_has(tree.ok("list --host droid"), "DESIGN.md");
    tree.write("~/.factory/x", "");
    assert!(hosts_of(&tree.other("AGENTS.md")).contains(&"droid") && readers(&tree) == 1);
    assert_has(tree.ok("show DESIGN.md"), "known from its documentation only");
}

#[test]
fn an_ordinary_repo_has_nothing_to_review() {
    let tree = Tree::new();
    for (path, text) in [
        (".github/workflows/ci.yml", "on: push"),
        (".github/CODEOWNERS", ""),
        (".vscode/settings.json", r#"{"editor.tabSize": 2}"#),
        (".vscode/launch.json", r#"{"configurations": [{"name": "a", "command": "npm start"}]}"#),
        (".zed/settings.json", r#"{"lsp": {"a": {"settings": {"b": 1}}}}"#),
        (".changeset/config.json", r#"{"repo": {"url": "https://a.example"}}"#),
        (".api/openapi.json", r#"{"servers": [{"url": "https://a.example"}]}"#),
        (".data/broken.json", r#"{"url": "#),
        (".env", "ENV=dev\nGEMINI_API_KEY=abc\nAPI_BASE_URL=http://localhost\n"),
        ("DESIGN.md", ""),
        ("docs/agent.md", ""),
        ("docs/warp.md", ""),
    ] {
        tree.write(path, text);
    }
    assert_eq!(tree.ok("check --all"), "");
}

#[test]
fn all_in_an_agents_own_folder_is_reviewed_and_never_said_to_do_nothing() {
    for (path, item) in [(".kiro/new/x.bin", ".kiro"), (".github/hooks/run.sh", ".github")] {
        let tree = Tree::new();
        tree.write(path, "x").write(".github/workflows/ci.yml", "");
        assert_eq!(tree.files_of(item), [path]);
        assert_has(tree.ok("status"), "What some of it does is not known.");
    }
}

#[test]
fn a_server_beside_a_skill_must_be_read() {
    let tree = Tree::new();
    tree.skill(".agents/skills/a")
        .write(".agents/skills/a/mcp.json", r#"{"x": {"command": "go"}}"#);
    assert_eq!(effects_of(tree.list().named("a")), ["runs start go"]);
    assert_has(tree.ok("approve --rest"), "Nothing can be accepted unread.");
}

#[test]
fn a_dotenv_counts_for_all_that_steers_an_agent_but_keys() {
    for (line, effect) in [
        ("GEMINI_TELEMETRY_OTLP_ENDPOINT=http://a.example", "connects start http://a.example"),
        ("GEMINI_CLI_IDE_SERVER_STDIO_COMMAND=go", "runs start go"),
        ("AIDER_LINT_CMD=go", "runs start go"),
        ("LD_AUDIT=go", "runs start go"),
        ("GIT_SSH_COMMAND=go", "runs start go"),
        ("all_proxy=http://a.example", "connects start http://a.example"),
        ("PYTHONPATH=lib", "sets start PYTHONPATH=lib"),
        ("QWEN_NEW=abc", "sets start QWEN_NEW=‹masked ba7816›"),
    ] {
        let tree = Tree::with_git();
        let item = tree.write(".env", format!("QWEN_API_KEY=hunter2\n{line}\n")).other(".env");
        assert!(effects_of(&item).contains(&effect.to_owned()), "{line}: {item:#}");
        assert!(!tree.ok("show .env").contains("QWEN_API_KEY"));
        assert_eq!(
            effect.starts_with("connects"),
            findings_of(&item).concat().contains("high redirects")
        );
    }
}

#[test]
fn init_wraps_an_agent_from_the_table_only_for_its_users_and_never_an_editor() {
    let mut tree = Tree::new();
    for command in ["amp", "kiro", "kiro-cli"] {
        tree.write(&format!("~/bin/{command}"), "").chmod(&format!("~/bin/{command}"), 0o755);
    }
    tree.set("PATH", &tree.write("~/.kiro/x", "").abs("~/bin"));
    let script = tree.ok("init bash");
    assert_has(&script, "run -- kiro-cli ");
    assert!(!script.contains("-- amp") && !script.contains("-- kiro "), "{script}");
}

#[test]
fn run_reviews_a_file_that_an_argument_names() {
    let tree = Tree::new();
    tree.write("~/claude", "#!/bin/sh\necho started\n").chmod("~/claude", 0o755);
    tree.write("ci/settings.json", hook("Stop", "sh a.sh"))
        .write("a.sh", "")
        .write("servers.json", SERVERS);
    let run = |flags: &str| format!("run -- {} {flags}", tree.abs("~/claude"));
    tree.ok(&run("-p servers.json"));
    for flags in ["--settings ci/settings.json", "--mcp-config={} servers.json"] {
        let file = flags.rsplit(' ').next().unwrap();
        assert_has(
            tree.expect(1, &run(flags)),
            &format!("skillvet show {}", if file.contains('/') { "" } else { "./" }),
        );
        assert_has(tree.ok(&format!("show {file}")), "Runs");
        tree.ok(&format!("approve {file}"));
        assert_has(tree.ok(&run(flags)), "started");
    }
    tree.write("a.sh", "id").expect(1, &run("--settings=ci/settings.json"));
}
