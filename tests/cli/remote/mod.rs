//! History, bundles and files between hosts: over a real link, and over a pair of sockets where the
//! other end has to misbehave.

mod all_hosts;
pub mod bundles;
mod files;
mod history;
mod kept;
mod large;
mod limits;
#[cfg(target_os = "linux")]
mod namespaces;
mod offers;
mod outbox;
mod policy;
mod signers;
mod transfers;

use std::io::{BufRead, BufReader};
use std::path::PathBuf;

use baton_identity::Identity;
use baton_os::ipc;
use baton_remote::{self, Dial, Error, KeyProof, RemoteCode};
use baton_state::hosts::{Grants, Host};
use baton_state::{Database, Env, Settings};
use serde_json::{Value, json};

use crate::support::TestEnv;

const SECRET: &str = concat!("ghp_", "x7Kq2mWv9LpR4tYb8NcZ1dFh6JsA3eGu5oXi");
/// The tests' clock stands at noon on this day.
const TODAY: &str = "2026-03-05T10:00:00Z";
const LAST_MONTH: &str = "2026-02-01T10:00:00Z";

/// A home with no daemon. Dialling it runs its services on a thread.
struct Home {
    test: TestEnv,
    env: Env,
    services: Vec<std::sync::Arc<dyn baton_live::Service>>,
}

/// A way to a home, for the host with this id.
struct Wire<'a>(&'a Home, String);

/// A host that gives these bytes in answer to any request.
struct Saying(Vec<u8>);

impl Home {
    fn new() -> Self {
        let test = TestEnv::empty();
        let env = Env::new(test.vars.clone(), test.project.clone()).unwrap();
        Self { services: baton_remote::services(&env, &Settings::default()), test, env }
    }

    /// Trusts the host whose id is 64 of this digit.
    fn trust(&self, digit: char, pairing: &str, grants: Grants) -> Host {
        let (id, name) = (host_id(digit), format!("host-{digit}"));
        let host = Host { id, name, pairing: pairing.to_owned(), grants, signer: None };
        Database::open(&self.env).unwrap().put_host(&host).unwrap();
        host
    }

    /// Trusts another home under its real id, for which alone its signing key vouches.
    fn link(&self, other: &Self, name: &str, grants: Grants) -> Host {
        let host =
            Host { id: other.id(), name: name.to_owned(), pairing: "first".to_owned(), grants, signer: None };
        Database::open(&self.env).unwrap().put_host(&host).unwrap();
        host
    }

    fn id(&self) -> String {
        baton_link::own_id(&self.env).unwrap()
    }

    fn key_proof(&self) -> KeyProof {
        let identity = Identity::load_or_create(&self.env, &Settings::default()).unwrap();
        KeyProof::new(&self.env, &identity, &mut |_| None).unwrap()
    }

    /// A bundle of its own.
    fn pack(&self) -> PathBuf {
        sample(&self.test, "s1", "/work/kiln");
        self.test.json("pack s1 --no-code -o fix.baton");
        self.test.project.join("fix.baton")
    }

    fn dialled_by(&self, digit: char) -> Wire<'_> {
        Wire(self, host_id(digit))
    }
}

impl Dial for Wire<'_> {
    fn dial(&self, _: &str, name: &str) -> Result<ipc::Stream, baton_live::Error> {
        let service = self.0.services.iter().find(|service| service.name() == name).unwrap().clone();
        let ((near, far), from) = (ipc::Stream::pair().unwrap(), self.1.clone());
        std::thread::spawn(move || service.serve(&from, far));
        Ok(near)
    }
}

impl Dial for Saying {
    fn dial(&self, _: &str, _: &str) -> Result<ipc::Stream, baton_live::Error> {
        let ((near, mut far), bytes) = (ipc::Stream::pair().unwrap(), self.0.clone());
        std::thread::spawn(move || {
            BufReader::new(&far).read_line(&mut String::new())?;
            std::io::Write::write_all(&mut far, &bytes)
        });
        Ok(near)
    }
}

impl Wire<'_> {
    /// Sends a request that no baton would, and returns the answer's first line.
    fn raw(&self, service: &str, request: &Value) -> Value {
        let mut stream = self.dial("", service).unwrap();
        std::io::Write::write_all(&mut stream, format!("{request}\n").as_bytes()).unwrap();
        serde_json::from_str(&BufReader::new(stream).lines().next().unwrap().unwrap()).unwrap()
    }
}

fn host_id(digit: char) -> String {
    digit.to_string().repeat(64)
}

#[track_caller]
fn code<T>(result: Result<T, Error>) -> RemoteCode {
    let error = result.err().unwrap();
    error.code().unwrap_or_else(|| panic!("not a refusal: {error}"))
}

/// A Claude Code session that is being written. An empty time is none.
struct Transcript {
    id: String,
    cwd: String,
    lines: Vec<Value>,
}

impl Transcript {
    fn new(id: &str, cwd: &str) -> Self {
        Self { id: id.to_owned(), cwd: cwd.to_owned(), lines: Vec::new() }
    }

    fn record(mut self, at: &str, role: &str, content: Value) -> Self {
        let number = self.lines.len();
        self.lines.push(json!({
            "type": role, "uuid": format!("u{number}"), "sessionId": self.id, "cwd": self.cwd,
            "parentUuid": number.checked_sub(1).map(|parent| format!("u{parent}")),
            "timestamp": Some(at).filter(|at| !at.is_empty()),
            "message": { "id": format!("m{number}"), "role": role, "content": content },
        }));
        self
    }

    fn prompt(self, at: &str, text: &str) -> Self {
        self.record(at, "user", json!(text))
    }

    fn reply(self, at: &str, text: &str) -> Self {
        self.record(at, "assistant", json!([{ "type": "text", "text": text }]))
    }

    /// A command that fails.
    fn command(self, at: &str, command: &str, output: &str) -> Self {
        let id = format!("call{}", self.lines.len());
        let call = json!([{ "type": "tool_use", "id": id, "name": "Bash", "input": { "command": command } }]);
        let result =
            json!([{ "type": "tool_result", "tool_use_id": id, "content": output, "is_error": true }]);
        self.record(at, "assistant", call).record(at, "user", result)
    }

    fn summary(self, at: &str, text: &str) -> Self {
        let mut transcript = self.prompt(at, text);
        transcript.lines.last_mut().unwrap()["isCompactSummary"] = true.into();
        transcript
    }

    fn write(mut self, env: &TestEnv, title: Option<&str>) {
        self.lines.extend(title.map(|title| json!({ "type": "ai-title", "aiTitle": title })));
        let lines: String = self.lines.iter().map(|line| format!("{line}\n")).collect();
        env.write(&format!(".claude/projects/-kiln/{}.jsonl", self.id), lines);
    }
}

/// Each part has a word of its own: `title`, `prompt`, `argument`, `output` or `reply`, after `word`.
fn sample(env: &TestEnv, id: &str, cwd: &str) {
    Transcript::new(id, cwd)
        .prompt(TODAY, "The kiln overshoots, wordprompt")
        .command(TODAY, "cargo test wordargument", "wordoutput")
        .reply(TODAY, &format!("The gain is lower, wordreply {SECRET}"))
        .write(env, Some("Overshoot wordtitle"));
}
