//! Codex's picker reads its database and not its files, and only Codex should write to that. So a
//! new thread is named through `codex app-server`, which also knows the user's model provider.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use baton_session::Conversation;
use baton_session::text::rfc3339;
use baton_state::Env;
use serde_json::{Value, json};

use super::{AGENT, locate, write};
use crate::launch::process;
use crate::write::remove_files;
use crate::{Error, Source, Written};

const DEFAULT_PROVIDER: &str = "openai";

pub(super) fn write_and_register(env: &Env, conversation: &Conversation) -> Result<Written, Error> {
    let root = locate::root(env);
    baton_os::fs::create_private_dir(&root)?;
    let mut server = AppServer::start(env, Path::new(&conversation.cwd), process::TIME_LIMIT);
    let effective = server
        .as_mut()
        .ok()
        .and_then(|server| server.request("config/read", json!({ "cwd": conversation.cwd })).ok());
    let provider = effective.and_then(|reply| reply["config"]["model_provider"].as_str().map(str::to_owned));
    let provider =
        provider.or_else(|| provider_in_file(&root)).unwrap_or_else(|| DEFAULT_PROVIDER.to_owned());

    let mut written = Written::from(write::rollout(&root, conversation, &provider, env.now())?);
    let name = json!({ "threadId": written.id, "name": conversation.title });
    if let Err(error) = server.and_then(|mut server| server.request("thread/name/set", name)) {
        written
            .warnings
            .push(format!("Codex's picker may not list the session until it is resumed by id: {error}"));
        let entry =
            json!({ "id": written.id, "thread_name": conversation.title, "updated_at": rfc3339(env.now()) });
        let path = root.join(locate::NAMES_FILE);
        let named = baton_os::fs::open_private(&path).and_then(|mut file| {
            file.write_all(format!("{entry}\n").as_bytes()).map_err(baton_os::FileError::at("write", &path))
        });
        written.warnings.extend(named.err().map(|error| Error::from(error).describe()));
    }
    Ok(written)
}

/// Where there is no Codex, there is no picker to keep in step either.
pub(super) fn remove(env: &Env, source: &Source, id: &str) -> Result<(), Error> {
    match AppServer::start(env, env.home(), process::TIME_LIMIT) {
        Err(Error::NotInstalled { .. }) => remove_files(source),
        server => server?.request("thread/delete", json!({ "threadId": id })).map(drop),
    }
}

fn provider_in_file(root: &Path) -> Option<String> {
    let config = locate::config(root);
    let in_profile = || config.get("profiles")?.get(config.get("profile")?.as_str()?)?.get("model_provider");
    in_profile().or(config.get("model_provider"))?.as_str().map(str::to_owned)
}

/// The parameters of `initialize`. The queue is among the experimental methods.
pub(super) fn introduction() -> Value {
    let client = json!({ "name": "baton", "version": env!("CARGO_PKG_VERSION") });
    json!({ "clientInfo": client, "capabilities": { "experimentalApi": true } })
}

/// JSON-RPC over the standard streams of a private server, which ends when this is dropped.
pub(super) struct AppServer {
    command: Command,
    child: Child,
    lines: Receiver<String>,
    requests: u64,
    /// For each request.
    limit: Duration,
}

impl AppServer {
    pub fn start(env: &Env, cwd: &Path, limit: Duration) -> Result<Self, Error> {
        let mut command = env.command_in(AGENT.program(env)?, cwd);
        // What is asked of it needs no network, so nothing that would use it is started.
        command.args(["app-server", "-c", "features.plugins=false", "-c", "analytics.enabled=false"]);
        let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut child = spawned.map_err(|error| process::failure(&command, &error.to_string()))?;
        let (sender, lines) = mpsc::channel();
        if let Some(output) = child.stdout.take() {
            std::thread::spawn(move || {
                BufReader::new(output).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
            });
        }
        let mut server = Self { command, child, lines, requests: 0, limit };
        server.request("initialize", introduction())?;
        server.send(&json!({ "method": "initialized" }))?;
        Ok(server)
    }

    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, Error> {
        self.requests += 1;
        self.send(&json!({ "id": self.requests, "method": method, "params": params }))?;
        let deadline = Instant::now() + self.limit;
        while let Ok(line) = self.lines.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            let mut reply: Value = serde_json::from_str(&line).unwrap_or_default();
            if reply["id"] == self.requests && reply["method"].is_null() {
                return match reply["error"]["message"].as_str() {
                    Some(message) => Err(process::failure(&self.command, message)),
                    None => Ok(reply["result"].take()),
                };
            }
        }
        Err(process::failure(&self.command, &format!("no answer to {method}")))
    }

    fn send(&mut self, message: &Value) -> Result<(), Error> {
        let sent = self
            .child
            .stdin
            .iter_mut()
            .try_for_each(|input| input.write_all(format!("{message}\n").as_bytes()));
        sent.map_err(|error| process::failure(&self.command, &error.to_string()))
    }
}

impl Drop for AppServer {
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        // Its answers have been read, so how it exits changes nothing.
        drop(baton_os::process::wait_or_kill(&mut self.child, Duration::from_secs(5)));
    }
}
