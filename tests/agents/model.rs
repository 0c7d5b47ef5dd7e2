//! A model on the loopback address that answers "ok" in the forms that the agents speak.

use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

#[derive(Default)]
struct State {
    received: String,
    /// The files that Claude Code is asked to read, one a turn.
    to_read: Vec<String>,
}

pub struct Model {
    pub url: String,
    state: Arc<Mutex<State>>,
}

impl Model {
    pub fn start(to_read: Vec<String>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let state = Arc::new(Mutex::new(State { to_read, ..State::default() }));
        let shared = state.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let state = shared.clone();
                std::thread::spawn(move || answer(stream, &state));
            }
        });
        Self { url, state }
    }

    /// The bodies of all requests so far.
    pub fn received(&self) -> String {
        self.state.lock().unwrap().received.clone()
    }
}

fn answer(mut stream: TcpStream, state: &Mutex<State>) -> Option<()> {
    let mut reader = BufReader::new(&stream);
    let head = Vec::from_iter(
        (&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty()),
    );
    let length_in =
        |line: &String| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok();
    let mut body = String::new();
    reader.take(head.iter().find_map(length_in).unwrap_or(0)).read_to_string(&mut body).ok()?;
    let mut state = state.lock().unwrap();
    state.received += &body;
    let events = match head.first()? {
        line if line.contains("count_tokens") => Vec::new(),
        line if line.contains("/messages") => {
            message(body.contains("\"Read\"").then(|| state.to_read.pop()).flatten())
        }
        line if line.contains("/responses") => response(),
        line if line.contains("/chat/") => chat(),
        _ => Vec::new(),
    };
    let spell = |event: &Value| {
        format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap_or("message"))
    };
    let (kind, text) = match events.is_empty() {
        true => ("application/json", r#"{"data":[],"models":[],"input_tokens":1}"#.to_owned()),
        false => ("text/event-stream", events.iter().map(spell).collect()),
    };
    let length = text.len();
    write!(stream, "HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-type: {kind}\r\ncontent-length: {length}\r\n\r\n{text}").ok()
}

fn message(file_to_read: Option<String>) -> Vec<Value> {
    let (block, delta, reason) = match &file_to_read {
        Some(file) => (
            json!({"type": "tool_use", "id": format!("t{}", file.len()), "name": "Read", "input": {}}),
            json!({"type": "input_json_delta", "partial_json": json!({"file_path": file}).to_string()}),
            "tool_use",
        ),
        None => (
            json!({"type": "text", "text": ""}),
            json!({"type": "text_delta", "text": "ok"}),
            "end_turn",
        ),
    };
    let usage = json!({"input_tokens": 1, "output_tokens": 1});
    let id = format!("m{}", file_to_read.unwrap_or_default().len());
    vec![
        json!({"type": "message_start", "message": {"id": id, "role": "assistant", "content": [], "usage": usage}}),
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}),
        json!({"type": "message_stop"}),
    ]
}

fn response() -> Vec<Value> {
    let item = json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "ok"}]});
    vec![
        json!({"type": "response.output_item.done", "item": item}),
        json!({"type": "response.completed", "response": {"id": "r"}}),
    ]
}

fn chat() -> Vec<Value> {
    let choice = json!({"index": 0, "delta": {"role": "assistant", "content": "ok"}, "finish_reason": "stop"});
    vec![
        json!({"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "m", "choices": [choice]}),
    ]
}
