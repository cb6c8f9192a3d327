//! The server that a plain `codex` shares between its windows: JSON-RPC over a WebSocket.

use std::path::Path;
use std::time::{Duration, Instant};

use baton_os::fs::RealPath;
use baton_os::ipc::Stream;
use serde_json::{Value, json};
use tungstenite::{Message, WebSocket};

use crate::live::PushError;

const SOCKET: &str = "app-server-control/app-server-control.sock";

pub(super) struct Daemon {
    socket: WebSocket<Stream>,
    deadline: Instant,
    requests: u64,
}

impl Daemon {
    /// `None` if it is not running. `limit` is for everything that is then asked of it.
    pub fn connect(root: &Path, limit: Duration) -> Option<Self> {
        // It is a link, because its own path can be too long for a socket.
        let stream = Stream::connect(root.join(SOCKET).real_path().ok()?).ok()?;
        let deadline = Instant::now() + limit;
        stream.set_read_timeout(Some(limit)).and_then(|()| stream.set_write_timeout(Some(limit))).ok()?;
        let (socket, _) = tungstenite::client("ws://localhost/", stream).ok()?;
        let mut daemon = Self { socket, deadline, requests: 0 };
        daemon.request("initialize", super::app_server::introduction()).ok()?;
        daemon.socket.send(Message::text(json!({ "method": "initialized" }).to_string())).ok()?;
        Some(daemon)
    }

    /// Codex's own words are left out of an error, since they may quote the request.
    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, PushError> {
        self.requests += 1;
        let request = json!({ "id": self.requests, "method": method, "params": params });
        let sent = self.socket.send(Message::text(request.to_string())).ok();
        match sent.and_then(|()| self.answer()) {
            Some(mut answer) if answer["error"].is_null() => Ok(answer["result"].take()),
            Some(_) => Err(PushError::NotSent(format!("Codex refused {method}"))),
            None => Err(PushError::Uncertain(format!("Codex did not answer {method}"))),
        }
    }

    fn answer(&mut self) -> Option<Value> {
        loop {
            let left = self.deadline.checked_duration_since(Instant::now())?;
            self.socket.get_ref().set_read_timeout(Some(left)).ok()?;
            let message = self.socket.read().ok()?.into_data();
            let message: Value = serde_json::from_slice(&message).unwrap_or_default();
            if message["id"] == self.requests && message["method"].is_null() {
                return Some(message);
            }
        }
    }
}
