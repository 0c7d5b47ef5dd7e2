//! Answers Chroxy's `auth` and `list_skills` on loopback. Read-only, one thread for each client.

use super::Invocation;
use crate::files::{Env, SOCKET_MESSAGE_BYTES, sha256};
use crate::hosts;
use crate::resolver::{Options, discover};
use anyhow::{Context, Result, anyhow, ensure};
use serde_json::{Value, json};
use std::collections::VecDeque;
use std::convert::Infallible;
use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::{Duration, Instant};
use tungstenite::handshake::server::{Callback, ErrorResponse, Request, Response};
use tungstenite::protocol::frame::coding::CloseCode;
use tungstenite::protocol::{CloseFrame, WebSocketConfig};
use tungstenite::{Error, Message, WebSocket, accept_hdr_with_config};

const TIME_TO_AUTHENTICATE: Duration = Duration::from_secs(5);
const TIME_TO_CLOSE: Duration = Duration::from_secs(1);
/// Past this the oldest is dropped, so idle connections cannot lock a real client out.
const MOST_UNAUTHENTICATED: usize = 128;

struct Server<'a> {
    env: &'a Env,
    options: Options,
    token: String,
    origins: Vec<String>,
    /// One scan at a time keeps a burst of requests from multiplying the memory used.
    scanning: Mutex<()>,
}

type Closing = (CloseCode, &'static str);

impl Invocation {
    pub(super) fn serve(&mut self, port: u16, origins: Vec<String>) -> Result<u8> {
        let (env, host) = (&self.env, hosts::chroxy::ID);
        let is_for_chroxy = self.options.host.as_ref().is_none_or(|asked| asked == host);
        ensure!(is_for_chroxy, "serve answers for {host} only");
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
            .with_context(|| format!("cannot listen on port {port}"))?;
        let chosen = env.var("SKILLVET_TOKEN");
        let token = chosen.map_or_else(random_token, |token| Ok(token.into()))?;
        let mut lines = vec![format!("listening on ws://{}", listener.local_addr()?)];
        lines.extend(chosen.is_none().then(|| format!("token: {token}")));
        self.out.say_all(&lines)?;
        let options = Options { host: Some(host.into()), ..self.options.clone() };
        Server { env, options, token, origins, scanning: Mutex::default() }.run(&listener)
    }
}

fn random_token() -> Result<String> {
    let mut secret = [0; 24];
    getrandom::fill(&mut secret).map_err(|error| anyhow!("cannot make a token: {error}"))?;
    Ok(hex::encode(secret))
}

impl Server<'_> {
    fn run(&self, listener: &TcpListener) -> ! {
        let mut unauthenticated: VecDeque<Weak<TcpStream>> = VecDeque::new();
        std::thread::scope(|scope| {
            loop {
                let Ok((stream, _)) = listener.accept() else {
                    // Out of descriptors, most likely; closing clients will free some.
                    std::thread::sleep(Duration::from_millis(50));
                    continue;
                };
                let Ok(handle) = stream.try_clone().map(Arc::new) else { continue };
                unauthenticated.retain(|handle| handle.strong_count() > 0);
                if unauthenticated.len() >= MOST_UNAUTHENTICATED
                    && let Some(oldest) = unauthenticated.pop_front().and_then(|it| it.upgrade())
                {
                    _ = oldest.shutdown(Shutdown::Read);
                }
                unauthenticated.push_back(Arc::downgrade(&handle));
                _ = std::thread::Builder::new()
                    .spawn_scoped(scope, move || self.serve_client(stream, handle));
            }
        })
    }

    /// `handle` is held until the client has authenticated.
    fn serve_client(&self, stream: TcpStream, handle: Arc<TcpStream>) {
        let config = WebSocketConfig::default()
            .max_message_size(Some(SOCKET_MESSAGE_BYTES))
            .max_frame_size(Some(SOCKET_MESSAGE_BYTES));
        let mut origins = Vec::new();
        let timed = Timed { stream, deadline: Some(Instant::now() + TIME_TO_AUTHENTICATE) };
        let accepted = accept_hdr_with_config(timed, NoteOrigins(&mut origins), Some(config));
        let Ok(mut socket) = accepted else { return };
        let admitted = if origins.iter().all(|origin| self.origins.contains(origin)) {
            self.authenticate(&mut socket)
        } else {
            Err((CloseCode::Policy, "origin not allowed"))
        };
        let Err((code, reason)) = admitted.and_then(|()| {
            drop(handle);
            socket.get_mut().deadline = None;
            self.answer_messages(&mut socket)
        });
        _ = socket.close(Some(CloseFrame { code, reason: reason.into() }));
        // Closing with input unread would reset the connection and lose the reason.
        let timed = socket.get_mut();
        timed.deadline = Some(Instant::now() + TIME_TO_CLOSE);
        _ = timed.stream.shutdown(Shutdown::Write);
        _ = io::copy(timed, &mut io::sink());
    }

    fn authenticate(&self, socket: &mut WebSocket<Timed>) -> Result<(), Closing> {
        let message = receive(socket)?.filter(|message| message["type"] == "auth");
        let message =
            message.ok_or((CloseCode::Policy, "authenticate first, with an auth message"))?;
        self.check_token(socket, &message)
    }

    fn check_token(&self, socket: &mut WebSocket<Timed>, message: &Value) -> Result<(), Closing> {
        // Comparing hashes leaks nothing of the token through timing.
        let given = message["token"].as_str().map(|token| sha256(token.as_bytes()));
        if given != Some(sha256(self.token.as_bytes())) {
            send(socket, &json!({"type": "auth_fail", "reason": "invalid_token"}))?;
            return Err((CloseCode::Policy, "wrong token"));
        }
        let version = env!("CARGO_PKG_VERSION");
        send(socket, &json!({"type": "auth_ok", "server": "skillvet", "serverVersion": version}))
    }

    fn answer_messages(&self, socket: &mut WebSocket<Timed>) -> Result<Infallible, Closing> {
        let error = |code, message| json!({"type": "error", "code": code, "message": message});
        loop {
            let reply = match receive(socket)? {
                None => error("INVALID_JSON", "a message must be JSON text"),
                Some(message) if message["type"] == "auth" => {
                    self.check_token(socket, &message)?;
                    continue;
                }
                Some(message) if message["type"] == "list_skills" => {
                    json!({"type": "skills_list", "skills": self.skills()})
                }
                Some(_) => error("UNKNOWN_TYPE", "only auth and list_skills are understood"),
            };
            send(socket, &reply)?;
        }
    }

    fn skills(&self) -> Value {
        let _turn = self.scanning.lock().unwrap_or_else(PoisonError::into_inner);
        let answers = discover(self.env, &self.options).answers;
        answers.iter().find_map(|(_, answer)| answer.listing.clone()).unwrap_or_default()
    }
}

/// `None` for a message that is not JSON text.
fn receive(socket: &mut WebSocket<Timed>) -> Result<Option<Value>, Closing> {
    loop {
        return match socket.read() {
            Ok(Message::Text(text)) => Ok(serde_json::from_str(&text).ok()),
            Ok(Message::Binary(_)) => Ok(None),
            Ok(_) => continue,
            Err(Error::Capacity(_)) => {
                Err((CloseCode::Size, "message larger than the limit of 64 KiB"))
            }
            Err(Error::Io(_)) => Err((CloseCode::Policy, "idle: no auth message in time")),
            Err(_) => Err((CloseCode::Protocol, "not a valid WebSocket message")),
        };
    }
}

fn send(socket: &mut WebSocket<Timed>, message: &Value) -> Result<(), Closing> {
    let mut text = Vec::new();
    let written = crate::text::json::write(&mut text, message).is_ok();
    let sent =
        written && socket.send(Message::text(String::from_utf8_lossy(&text).trim_end())).is_ok();
    sent.then_some(()).ok_or((CloseCode::Error, "the reply could not be sent"))
}

/// Any web page can reach loopback, and only the `Origin` header gives it away.
struct NoteOrigins<'a>(&'a mut Vec<String>);

impl Callback for NoteOrigins<'_> {
    fn on_request(self, request: &Request, response: Response) -> Result<Response, ErrorResponse> {
        for origin in request.headers().get_all("origin") {
            self.0.push(String::from_utf8_lossy(origin.as_bytes()).into_owned());
        }
        Ok(response)
    }
}

/// A deadline for all reads together, which dripping bytes cannot extend.
struct Timed {
    stream: TcpStream,
    deadline: Option<Instant>,
}

impl Read for Timed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let left = self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        if left.is_some_and(|left| left.is_zero()) {
            return Err(io::ErrorKind::TimedOut.into());
        }
        self.stream.set_read_timeout(left)?;
        self.stream.read(buffer)
    }
}

impl Write for Timed {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stream.set_write_timeout(Some(TIME_TO_AUTHENTICATE))?;
        self.stream.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream.flush()
    }
}
