//! Hosts that are linked over loopback, each with the real binary as its daemon.

mod bounds;
mod feeds;
mod mishaps;
mod modes;
#[cfg(target_os = "linux")]
pub mod namespaces;
mod pairing;
mod sessions;
mod teams;

use std::fs;
use std::process::Child;
use std::time::Duration;

use baton_live::protocol::{Announcement, LiveSession, Message, Receipt, Scope};
use baton_live::{Client, Error, Paths};
use baton_session::SessionKey;
use baton_state::Env;
use serde_json::Value;

pub use crate::live::{Session, announcement, code, until};
use crate::support::{Run, TestEnv};

pub const LOOPBACK: &str = "mode = \"lan\"\nlisten = \"127.0.0.1:0\"\n";

/// A home with a daemon. Dropping it ends the daemon.
pub struct Machine {
    pub test: TestEnv,
    pub env: Env,
    pub client: Client,
    pub id: String,
    name: String,
    /// What the daemon's command starts with, as to enter a namespace.
    wrapper: Vec<String>,
    daemon: Option<Child>,
}

/// `desk` and `laptop`, each of which grants the other what the flags say.
pub fn pair(flags: &str) -> (Machine, Machine) {
    let (desk, laptop) = (Machine::new("desk"), Machine::new("laptop"));
    desk.pair(&laptop, flags, flags);
    (desk, laptop)
}

#[track_caller]
pub fn fails(run: Run, exit: i32, words: &str) {
    assert!(run.code == Some(exit) && run.stderr.contains(words), "{run}");
}

impl Machine {
    pub fn new(name: &str) -> Self {
        Self::with(TestEnv::empty(), name, "")
    }

    /// `config` is added to config.toml, after the lines of its `[network]` table.
    pub fn with(test: TestEnv, name: &str, config: &str) -> Self {
        let mut machine = Self::stopped(test, name, &format!("{LOOPBACK}{config}"));
        machine.start();
        machine
    }

    pub fn stopped(test: TestEnv, name: &str, network: &str) -> Self {
        let env = Env::new(test.vars.clone(), test.project.clone()).unwrap();
        let machine = Self {
            client: Client::if_running(&env).with_timeout(Duration::from_secs(60)),
            id: baton_link::own_id(&env).unwrap(),
            name: name.to_owned(),
            wrapper: Vec::new(),
            daemon: None,
            test,
            env,
        };
        machine.configure(network);
        machine
    }

    /// In one step, so that the daemon never reads half of it.
    pub fn configure(&self, network: &str) {
        self.test.write(".config/baton/next.toml", format!("[network]\nname = {:?}\n{network}", self.name));
        baton_os::fs::rename(&self.test.home.join(".config/baton/next.toml"), &self.env.config_file())
            .unwrap();
    }

    pub fn start(&mut self) {
        let mut log = baton_os::fs::open_private(&Paths::new(&self.env).log).unwrap();
        std::io::Seek::seek(&mut log, std::io::SeekFrom::End(0)).unwrap();
        let wrapper = self.wrapper.iter().map(String::as_str);
        let words: Vec<&str> = wrapper.chain([env!("CARGO_BIN_EXE_baton"), "service", "run"]).collect();
        self.daemon = Some(self.test.command(words[0]).args(&words[1..]).stderr(log).spawn().unwrap());
        until("the daemon answers", || self.client.health().is_ok());
    }

    pub fn kill(&mut self) {
        let mut daemon = self.daemon.take().unwrap();
        daemon.kill().unwrap();
        daemon.wait().unwrap();
    }

    /// Unlike a kill, this tells the linked hosts.
    pub fn stop(&mut self) {
        self.client.stop().unwrap();
        self.daemon.take().unwrap().wait().unwrap();
    }

    /// The clock stands still between restarts. It starts at 12:00:00.
    pub fn restart_at(&mut self, time: &str) {
        self.stop();
        self.test.vars.insert("BATON_TEST_NOW", format!("2026-03-05T{time}Z"));
        self.start();
    }

    pub fn invite(&self, command: &str) -> String {
        self.test.json(command)["code"].as_str().unwrap().to_owned()
    }

    /// This one invites.
    pub fn pair(&self, other: &Self, invite_flags: &str, join_flags: &str) {
        other.test.json(&format!("join {} {join_flags}", self.invite(&format!("invite {invite_flags}"))));
    }

    pub fn overview(&self) -> Value {
        self.client.control(&baton_link::control::ControlCommand::Overview).unwrap()
    }

    /// What `baton peers` says of another, or null.
    pub fn peer(&self, other: &Self) -> Value {
        let overview = self.overview();
        let found = overview["peers"].as_array().unwrap().iter().find(|peer| peer["host_id"] == other.id);
        found.cloned().unwrap_or_default()
    }

    #[track_caller]
    pub fn await_link(&self, other: &Self, is_connected: bool) {
        let what = format!("{} has {} as connected: {is_connected}", self.name, other.name);
        until(&what, || self.peer(other)["connected"] == is_connected);
    }

    /// An open Claude Code session in this machine's project. Its id depends only on `number`.
    pub fn session(&self, number: usize) -> Session {
        self.session_in(number, self.test.project.to_str().unwrap())
    }

    pub fn session_in(&self, number: usize, cwd: &str) -> Session {
        let id = format!("{number:08x}-0000-4000-8000-0000{number:08x}");
        let folder = self.test.home.join(".claude/projects/-kiln");
        fs::create_dir_all(&folder).unwrap();
        let session = Session {
            path: folder.join(format!("{id}.jsonl")),
            key: SessionKey { agent: "claude".into(), id },
        };
        session.prompt("Fix the rounding");
        self.client
            .announce(Announcement { cwd: Some(cwd.to_owned()), ..announcement(&session.key) })
            .unwrap();
        session
    }

    /// The sessions of other hosts.
    pub fn remote(&self) -> Vec<LiveSession> {
        self.client.sessions(None).unwrap().into_iter().filter(|each| each.host_id.is_some()).collect()
    }

    /// A list may come from a host too late on a busy machine, so this waits for the session to be known.
    pub fn await_session(&self, session: &Session) {
        until("the session is listed", || self.remote().iter().any(|each| each.key == session.key));
    }

    pub fn send(&self, from: &Session, to: &Session, text: &str) -> Result<Receipt, Error> {
        self.client.send(Some(&from.key), &to.key.id, text, None)
    }

    pub fn receipt(&self, from: &Session, id: &str) -> Receipt {
        self.client.receipts(Some(&from.key), Some(id)).unwrap().remove(0)
    }

    pub fn fetch(&self, session: &Session) -> Vec<Message> {
        self.client.fetch(&session.key, Scope::Unseen, usize::MAX).unwrap().messages
    }

    /// Waits for at least so many messages.
    pub fn texts(&self, session: &Session, count: usize) -> Vec<String> {
        let mut texts = Vec::new();
        until("the messages have come", || {
            texts.extend(self.fetch(session).into_iter().map(|message| message.text));
            texts.len() >= count
        });
        texts
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let log = fs::read_to_string(Paths::new(&self.env).log).unwrap_or_default();
            std::io::Write::write_all(&mut std::io::stderr(), format!("--- {}\n{log}", self.name).as_bytes())
                .unwrap();
        }
        // One that a command has started is no child of the test's.
        if self.daemon.is_none() {
            drop(self.client.stop());
        }
        if self.daemon.is_some() {
            self.kill();
        }
    }
}
