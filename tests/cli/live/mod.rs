//! The real binary as the daemon, with sessions whose transcripts the tests write.

mod commands;
mod daemon;
mod feeds;
mod kills;
mod limits;
mod messages;
mod privacy;
mod side_by_side;

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Child;
use std::time::{Duration, Instant};

use baton_live::protocol::{Announcement, DaemonCode, FeedFilter, Message, MessageState, Scope};
use baton_live::{Client, Error, Paths};
use baton_os::process::Process;
use baton_session::SessionKey;
use baton_state::Env;
use serde_json::{Value, json};

use crate::support::TestEnv;

const BATON: &str = env!("CARGO_BIN_EXE_baton");
const NO_RATE_CAP: &str = "[live]\nmessages_per_minute = 1000000\n";
pub const SECRET: &str = concat!("ghp_", "x7Kq2mWv9LpR4tYb8NcZ1dFh6JsA3eGu5oXi");

/// A home with a daemon, whose clock stands still between restarts. Dropping it stops the daemon.
struct World {
    test: TestEnv,
    env: Env,
    client: Client,
    daemon: Option<Child>,
}

/// A Claude Code session.
pub struct Session {
    pub key: SessionKey,
    pub path: PathBuf,
}

impl World {
    fn new(config: &str) -> Self {
        let mut world = Self::stopped(TestEnv::empty(), config);
        world.start();
        world
    }

    fn stopped(test: TestEnv, config: &str) -> Self {
        test.write(".config/baton/config.toml", config);
        let env = Env::new(test.vars.clone(), test.project.clone()).unwrap();
        Self {
            client: Client::if_running(&env).with_timeout(Duration::from_secs(60)),
            test,
            env,
            daemon: None,
        }
    }

    fn start(&mut self) {
        let log = baton_os::fs::open_private(&Paths::new(&self.env).log).unwrap();
        self.daemon = Some(self.test.baton("service run").stderr(log).spawn().unwrap());
        until("the daemon answers", || self.client.health().is_ok());
    }

    fn kill(&mut self) {
        let mut daemon = self.daemon.take().unwrap();
        daemon.kill().unwrap();
        daemon.wait().unwrap();
    }

    fn restart_at(&mut self, time: &str) {
        self.kill();
        self.test.vars.insert("BATON_TEST_NOW", format!("2026-03-05T{time}Z"));
        self.start();
    }

    fn starting_client(&self) -> Client {
        Client::starting(&self.env, Path::new(BATON)).with_timeout(Duration::from_secs(60))
    }

    /// It has no transcript yet, and the daemon has not heard of it.
    fn unborn(&self, number: usize) -> Session {
        let id = format!("{number:08x}-0000-4000-8000-0000{number:08x}");
        let folder = self.test.home.join(".claude/projects/-kiln");
        fs::create_dir_all(&folder).unwrap();
        Session { path: folder.join(format!("{id}.jsonl")), key: SessionKey { agent: "claude".into(), id } }
    }

    fn open<const N: usize>(&self) -> [Session; N] {
        std::array::from_fn(|index| {
            let session = self.unborn(index + 1);
            session.prompt("Fix the rounding");
            self.client.announce(announcement(&session.key)).unwrap();
            session
        })
    }

    fn send(&self, from: &Session, to: &Session, text: &str) -> Result<String, Error> {
        self.client.send(Some(&from.key), &to.key.id, text, None).map(|receipt| receipt.id)
    }

    fn state(&self, from: &Session, id: &str) -> MessageState {
        self.client.receipts(Some(&from.key), Some(id)).unwrap()[0].state
    }

    fn fetch(&self, session: &Session, scope: Scope) -> Vec<Message> {
        self.client.fetch(&session.key, scope, usize::MAX).unwrap().messages
    }

    fn texts(&self, session: &Session, scope: Scope) -> Vec<String> {
        self.fetch(session, scope).into_iter().map(|message| message.text).collect()
    }

    fn subscribe(&self, session: &Session, to: &Session, filter: Value) {
        let filter: FeedFilter = serde_json::from_value(filter).unwrap();
        self.client.subscribe(&session.key, &to.key.id, filter).unwrap();
    }

    /// Returns once the daemon has read all that a public session wrote.
    fn settle(&self, session: &Session) {
        self.client.set_private(&session.key, false).unwrap();
    }

    /// What is queued for a session, with each event's kind.
    fn feed(&self, session: &Session) -> String {
        let line = |message: Message| format!("[{}] {}\n", message.kind.name(), message.text);
        self.fetch(session, Scope::Unseen).into_iter().map(line).collect()
    }
}

impl Drop for World {
    fn drop(&mut self) {
        let stopped = self.client.stop();
        if self.daemon.is_some() {
            self.kill();
        }
        assert!(stopped.is_ok() || std::thread::panicking());
    }
}

impl Session {
    /// In one write, so that the daemon finds all of the records or none.
    fn append(&self, records: impl IntoIterator<Item = (&'static str, Value)>) {
        let first = fs::read_to_string(&self.path).unwrap_or_default().lines().count();
        // Two sessions that open with the same words at the same instant are a session and its fork.
        let began = format!(
            "2026-03-05T11:57:59.{:03}Z",
            999 - self.key.id.bytes().map(usize::from).sum::<usize>() % 900
        );
        let line = |(number, (role, content)): (usize, (&str, Value))| {
            let record = json!({
                "type": role, "uuid": format!("u{number}"), "sessionId": self.key.id, "cwd": "/work/kiln",
                "parentUuid": number.checked_sub(1).map(|parent| format!("u{parent}")),
                "timestamp": if number == 0 { &began } else { "2026-03-05T12:00:01Z" },
                "message": { "id": format!("m{number}"), "role": role, "content": content },
            });
            format!("{record}\n")
        };
        let lines: String = (first..).zip(records).map(line).collect();
        let mut file = File::options().create(true).append(true).open(&self.path).unwrap();
        file.write_all(lines.as_bytes()).unwrap();
    }

    pub fn prompt(&self, text: &str) {
        self.append([("user", json!(text))]);
    }

    pub fn reply(&self, text: &str) {
        self.append([reply(text)]);
    }

    pub fn tool(&self, name: &str) {
        let id = format!("call{}", fs::metadata(&self.path).unwrap().len());
        let call =
            json!([{ "type": "tool_use", "id": id, "name": name, "input": { "command": "cat input" } }]);
        self.append([("assistant", call)]);
        self.append([("user", json!([{ "type": "tool_result", "tool_use_id": id, "content": "output" }]))]);
    }
}

fn reply(text: &str) -> (&'static str, Value) {
    ("assistant", json!([{ "type": "text", "text": text }]))
}

/// The tests' own process stands in for the agent's.
pub fn announcement(key: &SessionKey) -> Announcement {
    let process = Process::find(std::process::id());
    Announcement {
        report: Default::default(),
        key: key.clone(),
        cwd: Some("/work/kiln".into()),
        process,
        is_exclusive: false,
        prompt: None,
    }
}

#[track_caller]
pub fn until(what: &str, mut is_so: impl FnMut() -> bool) {
    let began = Instant::now();
    while !is_so() {
        assert!(began.elapsed() < Duration::from_secs(120), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[track_caller]
pub fn code<T>(result: Result<T, Error>) -> DaemonCode {
    match result.map(drop) {
        Err(Error::Refused(refusal)) => refusal.code,
        other => panic!("expected a refusal, and got {other:?}"),
    }
}

fn kill_daemon(client: &Client) {
    let pid = client.health().unwrap().pid.to_string();
    let (program, flags) =
        if cfg!(windows) { ("taskkill", ["/f", "/pid"]) } else { ("sh", ["-c", "kill -s KILL $0"]) };
    assert!(std::process::Command::new(program).args(flags).arg(pid).output().unwrap().status.success());
}
