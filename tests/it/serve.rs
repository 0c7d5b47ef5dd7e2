//! A real WebSocket client against `serve` on a loopback port that it picks.

use crate::support::*;
use serde_json::{Value, json};
use std::io::{BufRead, BufReader};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use tungstenite::client::IntoClientRequest;
use tungstenite::{Message, WebSocket};

struct Server {
    child: Child,
    address: String,
    token: String,
}

struct Client(WebSocket<TcpStream>);

impl Server {
    fn start(tree: &Tree) -> Self {
        let arguments = ["serve", "--port", "0", "--allow-origin", "http://localhost:3000"];
        let mut child =
            tree.command(BINARY).args(arguments).stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let mut value_after =
            |prefix| lines.next().unwrap().unwrap().strip_prefix(prefix).unwrap().to_owned();
        let address = value_after("listening on ws://");
        assert!(address.starts_with("127.0.0.1:"));
        let token =
            tree.vars.get("SKILLVET_TOKEN").cloned().unwrap_or_else(|| value_after("token: "));
        Self { child, address, token }
    }

    fn connect(&self, origin: Option<&str>) -> Client {
        let mut request = format!("ws://{}", self.address).into_client_request().unwrap();
        request.headers_mut().extend(
            origin.map(|origin| (tungstenite::http::header::ORIGIN, origin.parse().unwrap())),
        );
        let stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(std::time::Duration::from_secs(60))).unwrap();
        Client(tungstenite::client(request, stream).unwrap().0)
    }

    fn log_in(&self, origin: Option<&str>) -> Client {
        let mut client = self.connect(origin);
        assert_eq!(client.ask(json!({"type": "auth", "token": self.token}))["type"], "auth_ok");
        client
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

impl Client {
    fn ask(&mut self, message: impl ToString) -> Value {
        self.0.send(Message::text(message.to_string())).unwrap();
        serde_json::from_str(self.0.read().unwrap().to_text().unwrap()).unwrap()
    }

    fn skills(&mut self) -> Value {
        self.ask(json!({"type": "list_skills"}))["skills"].take()
    }

    fn closing_reason(mut self, after: Option<String>) -> String {
        after.into_iter().for_each(|message| self.0.send(Message::text(message)).unwrap());
        loop {
            match self.0.read().unwrap() {
                Message::Close(frame) => return frame.unwrap().reason.to_string(),
                other => assert_has(other, "auth_fail"),
            }
        }
    }
}

#[test]
fn it_lists_skills_fresh_for_each_request() {
    let mut tree = Tree::new();
    tree.set("SKILLVET_TOKEN", "chosen");
    let record = crate::chroxy::record("Ask first.");
    tree.write("~/.chroxy/skills/a.md", "---\nactivation: manual\nversion: 2\n---\nAsk first.");
    tree.write(LEDGER, json!({"skills": {tree.abs("~/.chroxy/skills/a.md"): record}}).to_string());
    let server = Server::start(&tree);
    let mut client = server.log_in(Some("http://localhost:3000"));
    let manual = json!({"name": "a", "description": "Ask first.", "source": "global", "activation": "manual", "active": false, "version": "2",
        "hashPrefix": &record["sha256"].as_str().unwrap()[..8], "firstSeen": record["firstSeen"], "lastVerified": record["lastVerified"]});
    assert_eq!(client.skills(), json!([manual]));
    tree.write(".chroxy/skills/a.md", "Theirs.");
    assert_eq!(
        client.skills(),
        json!([{"name": "a", "description": "Theirs.", "source": "repo", "activation": "auto", "active": true}])
    );
}

#[test]
fn a_ledger_date_that_is_not_iso_is_left_out() {
    let tree = Tree::new();
    tree.write("~/.chroxy/skills/a.md", "Text.");
    let server = Server::start(&tree);
    for (date, is_kept) in [
        (json!("2026-01-02T03:04:05Z"), true),
        (json!("2026-01-02T03:04:05.6+0100"), true),
        (json!("2026-01-02 03:04:05Z"), false),
        (json!("2026-01-02T03:04:05"), false),
        (json!("yesterday"), false),
    ] {
        let mut record = crate::chroxy::record("Text.");
        (record["firstSeen"], record["lastVerified"]) = (date.clone(), date.clone());
        let ledger = json!({"skills": {tree.abs("~/.chroxy/skills/a.md"): record}});
        tree.write(LEDGER, ledger.to_string());
        let skill = server.log_in(None).skills()[0].take();
        assert!(skill["hashPrefix"].is_string());
        for key in ["firstSeen", "lastVerified"] {
            assert_eq!(skill.get(key), is_kept.then_some(&date));
        }
    }
}

#[test]
fn each_refusal_has_a_reason_and_disturbs_nobody() {
    let tree = Tree::new();
    let server = Server::start(&tree);
    let (mut bystander, idle) = (server.log_in(None), server.connect(None));
    let wrong_token = json!({"type": "auth", "token": "guess"}).to_string();
    assert_has(server.connect(None).closing_reason(Some(wrong_token)), "wrong token");
    assert_has(
        server.connect(None).closing_reason(Some(r#"{"type": "list_skills"}"#.into())),
        "authenticate first",
    );
    assert_has(
        server.connect(Some("https://evil.example")).closing_reason(None),
        "origin not allowed",
    );
    assert_has(server.log_in(None).closing_reason(Some("x".repeat(65_537))), "64 KiB");
    assert_has(idle.closing_reason(None), "idle");
    assert_eq!(bystander.ask("{not json")["code"], "INVALID_JSON");
    assert_eq!(bystander.ask(json!({"type": "skill_activate"}))["code"], "UNKNOWN_TYPE");
    assert_eq!(bystander.skills(), json!([]));
}

#[test]
fn a_crowd_of_strangers_locks_nobody_out() {
    let tree = Tree::new();
    let server = Server::start(&tree);
    let _crowd: Vec<Client> = (0..140).map(|_| server.connect(None)).collect();
    assert_eq!(server.log_in(None).skills(), json!([]));
}
