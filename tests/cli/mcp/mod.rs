//! `baton mcp`, driven over stdio by a scripted client.

mod channel;
mod failures;
mod history;
mod hosts;
#[cfg(unix)]
mod inbox;
#[cfg(unix)]
pub mod interruption;
mod limits;
mod live;
mod privacy;
mod protocol;
mod search;

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use baton_state::Env;
use serde_json::{Value, json};

use crate::support::TestEnv;

/// Only so that a server which hangs fails the test.
const TIMEOUT: Duration = Duration::from_secs(60);

pub struct Client {
    child: Child,
    input: Option<ChildStdin>,
    lines: Receiver<String>,
    notifications: VecDeque<Value>,
    /// The `_meta` of each call.
    meta: Value,
    hello: Value,
}

impl Client {
    fn spawn(env: &TestEnv, agent: &str) -> Self {
        let mut command = env.baton(&format!("mcp --agent {agent}"));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (output, (sender, lines)) = (BufReader::new(child.stdout.take().unwrap()), channel());
        std::thread::spawn(move || output.lines().try_for_each(|line| sender.send(line.unwrap())));
        let input = child.stdin.take();
        Self { child, input, lines, notifications: VecDeque::new(), meta: json!({}), hello: Value::Null }
    }

    pub fn start(env: &TestEnv, agent: &str) -> Self {
        let mut client = Self::spawn(env, agent);
        client.initialize();
        client
    }

    /// A Pi session, which names itself in each call as the extension does.
    pub fn pi(env: &TestEnv, id: &str) -> Self {
        let mut client = Self::start(env, "pi");
        client.meta = json!({ "baton/sessionID": id });
        client
    }

    fn codex(env: &TestEnv, id: &str) -> Self {
        let mut client = Self::start(env, "codex");
        client.meta = json!({ "threadId": id, "sessionId": id });
        client
    }

    fn initialize(&mut self) {
        self.hello = self.request("initialize", hello())["result"].take();
        self.write(&json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
    }

    fn write(&mut self, message: &Value) {
        self.input.as_ref().unwrap().write_all(format!("{message}\n").as_bytes()).unwrap();
    }

    /// Every line on stdout must be MCP.
    fn read(&mut self) -> Value {
        let message: Value = serde_json::from_str(&self.lines.recv_timeout(TIMEOUT).unwrap()).unwrap();
        assert_eq!(message["jsonrpc"], "2.0");
        message
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        let id = fastrand::u32(..);
        self.write(&json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }));
        loop {
            match self.read() {
                message if message["id"] == id => return message,
                message => self.notifications.push_back(message),
            }
        }
    }

    fn notification(&mut self) -> Value {
        self.notifications.pop_front().unwrap_or_else(|| self.read())
    }

    /// The one text block, and whether it is an error.
    pub fn text(&mut self, tool: &str, arguments: Value) -> (String, bool) {
        let answer =
            self.request("tools/call", json!({ "name": tool, "arguments": arguments, "_meta": self.meta }));
        let [block] = &answer["result"]["content"].as_array().unwrap()[..] else { panic!("{answer}") };
        (block["text"].as_str().unwrap().to_owned(), answer["result"]["isError"] == true)
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let (text, is_error) = self.text(tool, arguments);
        assert!(!is_error, "{tool}: {text}");
        serde_json::from_str(&text).unwrap()
    }

    /// The code of a call that must fail.
    pub fn refusal(&mut self, tool: &str, arguments: Value) -> String {
        let (text, is_error) = self.text(tool, arguments);
        assert!(is_error, "{tool}: {text}");
        match serde_json::from_str::<Value>(&text) {
            Ok(json) => json["error"]["code"].as_str().unwrap().to_owned(),
            Err(_) => text.split_once(": ").unwrap().0.to_owned(),
        }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.input = None;
        let status = self.child.wait().unwrap();
        assert!(status.success() || std::thread::panicking(), "{status}");
    }
}

/// What a client starts with.
fn hello() -> Value {
    let info = json!({ "name": "script", "version": "1" });
    json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": info })
}

/// A home whose daemon, if one was started, ends with the test.
pub struct Home(pub TestEnv);

impl Drop for Home {
    fn drop(&mut self) {
        daemon(&self.0).stop().unwrap();
    }
}

fn daemon(env: &TestEnv) -> baton_live::Client {
    baton_live::Client::if_running(&Env::isolated(&env.home))
}

/// Writes a Claude Code session of prompts and replies in turn, begun at `hour` on 1 March.
pub fn write_session(env: &TestEnv, id: &str, hour: usize, texts: &[impl AsRef<str>]) {
    let record = |(index, text): (usize, &str)| {
        let role = if index % 2 == 0 { "user" } else { "assistant" };
        let record = json!({
            "type": role,
            "uuid": format!("u{index}"),
            "parentUuid": index.checked_sub(1).map(|parent| format!("u{parent}")),
            "sessionId": id,
            "cwd": env.project,
            "timestamp": format!("2026-03-01T{hour:02}:{:02}:{:02}Z", index / 60, index % 60),
            "message": { "id": format!("m{index}"), "role": role, "content": [{ "type": "text", "text": text }] },
        });
        format!("{record}\n")
    };
    let lines: String = texts.iter().map(AsRef::as_ref).enumerate().map(record).collect();
    env.write(&format!(".claude/projects/-kiln/{id}.jsonl"), lines);
}

/// Says, as Claude Code does, which session this process is showing.
pub fn show_in_claude(env: &TestEnv, id: &str) {
    let pid = std::process::id();
    env.write("entry", json!({ "pid": pid, "sessionId": id, "cwd": env.project }).to_string());
    let sessions = env.home.join(".claude/sessions");
    std::fs::create_dir_all(&sessions).unwrap();
    std::fs::rename(env.home.join("entry"), sessions.join(format!("{pid}.json"))).unwrap();
}

pub fn id(number: usize) -> String {
    format!("{number:08}-0000-4000-8000-000000000000")
}
