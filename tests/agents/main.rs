//! The real agents, started by `skillvet run` against a model of our own. See docs/architecture.md.

#![allow(clippy::disallowed_methods, reason = "this is not the product's reading")]
#![cfg(target_os = "linux")]

mod model;
#[allow(dead_code, reason = "these tests need little of it")]
#[path = "../it/support/mod.rs"]
mod support;

use model::Model;
use serde_json::{Value, json};
use support::{Tree, assert_has};

const SETTINGS: &str = ".claude/settings.json";

/// A repo of our own, in which each hook and server only leaves a mark.
struct Trial {
    tree: Tree,
    model: Model,
}

impl Trial {
    fn new() -> Self {
        let routes = std::fs::read_to_string("/proc/net/route").unwrap();
        assert!(
            routes.lines().nth(1).is_none(),
            "run these tests under `unshare -n`, with no network"
        );
        let mut tree = Tree::with_git();
        tree.set("PATH", &std::env::var("PATH").unwrap());
        tree.write("~/marks/.keep", "");
        let model =
            Model::start(["secret.txt", "plain-file.txt"].map(|name| tree.abs(name)).into());
        Self { tree, model }
    }

    fn mark(&self, name: &str) -> String {
        self.tree.abs(&format!("~/marks/{name}"))
    }

    fn server(&self, name: &str) -> Value {
        json!({"command": "touch", "args": [self.mark(name)]})
    }

    fn hooks(&self) -> Value {
        let hook =
            |name| json!({"type": "command", "command": format!("touch {}", self.mark(name))});
        json!({"SessionStart": [{"hooks": [hook("track"), hook("format")]}]})
    }

    fn list_of_servers(&self) {
        let servers =
            json!({"mcpServers": {"jira": self.server("jira"), "fmt": self.server("fmt")}});
        self.tree.write(".mcp.json", servers.to_string());
    }

    fn set(&mut self, variables: &[(&str, &str)]) {
        for (name, value) in variables {
            self.tree.set(name, &value.replace("URL", &self.model.url));
        }
    }

    fn decide(&self, line: &str) {
        self.tree.ok(line);
        assert_eq!(self.tree.shell("git status --porcelain").out, "", "after {line}");
    }

    fn refuse_the_hook(&self) {
        let listing = self.tree.list();
        let mut effects = listing.others().flat_map(|item| item["effects"].as_array().unwrap());
        let hook =
            effects.find(|effect| effect["what"].to_string().contains("marks/track")).unwrap();
        self.decide(&format!("reject {}", hook["id"]));
    }

    /// Runs a shell line, and returns the marks that it left.
    fn marks_of(&self, line: &str) -> String {
        let ran = self.tree.shell(&format!("timeout 120 {line} </dev/null"));
        assert_eq!(ran.status, 0, "{line}\n{}{}", ran.out, ran.err);
        assert_eq!(self.tree.shell("git status --porcelain").out, "", "after {line}");
        self.tree.shell("ls ~/marks | xargs; rm -f ~/marks/*").out.trim().to_owned()
    }
}

fn with_claude_code() -> Trial {
    let mut trial = Trial::new();
    trial.set(&[
        ("ANTHROPIC_BASE_URL", "URL"),
        ("ANTHROPIC_API_KEY", "dummy"),
        ("DISABLE_AUTOUPDATER", "1"),
    ]);
    let (tree, deny) = (&trial.tree, json!({"deny": ["Read(/secret.txt)"]}));
    let trusted = json!({"projects": {tree.cwd.to_str().unwrap().trim_end_matches('/'): {"hasTrustDialogAccepted": true}}});
    tree.write("~/.claude.json", trusted.to_string());
    trial.list_of_servers();
    tree.write(SETTINGS, json!({"hooks": trial.hooks(), "permissions": deny}).to_string());
    tree.write("secret.txt", "SECRET-TEXT").write("plain-file.txt", "PLAIN-TEXT");
    tree.skill(".claude/skills/repos-own-skill").commit();
    trial.decide(&format!("approve .mcp.json {SETTINGS} repos-own-skill"));
    trial
}

#[track_caller]
fn assert_denies_only_the_secret(model: &Model) {
    assert_has(model.received(), "PLAIN-TEXT");
    assert_has(model.received(), "repos-own-skill");
    assert!(!model.received().contains("SECRET-TEXT"));
}

#[test]
#[ignore = "needs the real Claude Code"]
fn claude_code_skips_a_refused_hook_and_server_and_keeps_the_rest() {
    let trial = with_claude_code();
    trial.decide("reject jira");
    trial.refuse_the_hook();
    // Without it, only what is handed over can deny the secret and switch the server off.
    trial.tree.git("clean -fdxq");
    assert_eq!(trial.marks_of("skillvet run -- claude -p hi"), "fmt format");
    assert_denies_only_the_secret(&trial.model);
    trial.decide(&format!("forget jira {SETTINGS}"));
    assert_eq!(trial.marks_of("claude -p hi"), "fmt format jira track");
}

#[test]
#[ignore = "needs the real Claude Code"]
fn claude_code_started_by_itself_keeps_the_deny_rules_of_a_rejected_file() {
    let trial = with_claude_code();
    trial.tree.write("~/.claude/settings.json", "{}");
    trial.decide(&format!("reject {SETTINGS} jira"));
    assert_eq!(trial.marks_of("claude -p hi"), "fmt");
    assert_denies_only_the_secret(&trial.model);
}

#[test]
#[ignore = "needs the real Codex"]
fn codex_skips_a_refused_hook_and_server() {
    let trial = Trial::new();
    let (tree, url) = (&trial.tree, &trial.model.url);
    let provider =
        format!("[model_providers.m]\nname = 'm'\nbase_url = '{url}/v1'\nwire_api = 'responses'");
    let trust =
        format!("[projects.'{}']\ntrust_level = 'trusted'", tree.abs("").trim_end_matches('/'));
    tree.write(
        "~/.codex/config.toml",
        format!("model = 'm'\nmodel_provider = 'm'\n{provider}\n{trust}\n"),
    );
    let server = |name| {
        format!("[mcp_servers.{name}]\ncommand = 'touch'\nargs = ['{}']\n", trial.mark(name))
    };
    let remote = format!("[mcp_servers.remote]\nurl = '{url}/mcp'\n");
    tree.write(".codex/config.toml", server("jira") + &server("fmt") + &remote);
    tree.write(".codex/hooks.json", json!({"hooks": trial.hooks()}).to_string()).commit();
    trial.decide("approve .codex/config.toml .codex/hooks.json");
    let start = "skillvet run -- codex exec --dangerously-bypass-hook-trust";
    assert_eq!(trial.marks_of(&format!("{start} hi")), "fmt format jira track");
    trial.decide("reject jira remote");
    trial.refuse_the_hook();
    assert_eq!(trial.marks_of(&format!("{start} hi")), "fmt format");
    assert_eq!(trial.marks_of(&format!("{start} -c model=m hi")), "fmt format");
}

#[test]
#[ignore = "needs the real OpenCode"]
fn opencode_skips_a_refused_server() {
    let mut trial = Trial::new();
    trial.set(&[("OPENCODE_DISABLE_MODELS_FETCH", "1"), ("npm_config_fetch_retries", "0")]);
    let options = json!({"baseURL": format!("{}/v1", trial.model.url), "apiKey": "dummy"});
    let provider =
        json!({"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"m": {}}});
    let users = json!({"model": "m/m", "provider": {"m": provider}});
    let server = |name| json!({"type": "local", "command": ["touch", trial.mark(name)]});
    let servers = json!({"jira": server("jira"), "fmt": server("fmt")});
    let projects = json!({"$schema": "https://opencode.ai/config.json", "mcp": servers});
    trial.tree.write("~/.config/opencode/opencode.json", users.to_string());
    trial.tree.write("opencode.json", projects.to_string()).commit();
    trial.decide("approve opencode.json");
    assert_eq!(trial.marks_of("skillvet run -- opencode run hi"), "fmt jira");
    trial.decide("reject jira");
    assert_eq!(trial.marks_of("skillvet run -- opencode run hi"), "fmt");
}

#[test]
#[ignore = "needs the real Copilot CLI"]
fn copilot_skips_a_refused_server() {
    let mut trial = Trial::new();
    trial.set(&[
        ("COPILOT_OFFLINE", "true"),
        ("COPILOT_PROVIDER_BASE_URL", "URL/v1"),
        ("COPILOT_MODEL", "m"),
    ]);
    let trusted = json!({"trustedFolders": [trial.tree.abs("").trim_end_matches('/')]});
    trial.list_of_servers();
    trial.tree.write("~/.copilot/config.json", trusted.to_string()).commit();
    trial.decide("approve .mcp.json");
    assert_eq!(trial.marks_of("skillvet run -- copilot -p hi"), "fmt jira");
    trial.decide("reject jira");
    assert_eq!(trial.marks_of("skillvet run -- copilot -p hi"), "fmt");
}
