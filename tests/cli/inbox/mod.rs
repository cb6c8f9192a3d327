//! `send`, `inbox` and `trust add gh:`, with real git, a real git server and a mock of GitHub's API.

mod bundles;
mod cache;
mod chinese;
mod exchange;
mod folder;
mod hub;
mod keys;
mod kills;
mod limits;
mod links;
mod sending;
mod server;
mod shares;
mod verifier;

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;
use serde_json::{Value, json};

use crate::support::{ROOT, TestEnv, column, write_session};
use hub::Hub;
use server::Response;

const INBOX: &str = "bob/opencode-handoff-inbox";
const SKILL: &str = ".config/opencode/skills/opencode-handoff-p2p";
const LINK_FILE: &str = "2026-03-05T09-00-00Z--from-alice.txt";

/// Bob has an inbox that Alice and Mallory may write to. He and Alice trust each other.
pub struct Team {
    hub: Hub,
    pub alice: TestEnv,
    pub bob: TestEnv,
}

impl Team {
    pub fn new() -> Self {
        let hub = Hub::start();
        let (alice, bob) = (person(&hub, "alice"), person(&hub, "bob"));
        bob.json("inbox init --yes --invite alice,mallory");
        alice.json("trust add gh:bob");
        bob.json(&format!("trust add gh:alice {}", alice.json("id")["card"]));
        Self { hub, alice, bob }
    }

    pub fn server(&self) -> &Path {
        &self.hub.root
    }

    pub fn published_card(&self) -> String {
        self.hub.git_in(INBOX, "show main:baton.card").unwrap()
    }

    /// Those that are in Bob's inbox now.
    pub fn messages(&self) -> Vec<String> {
        let names = self.hub.git_in(INBOX, "ls-tree -z --name-only main").unwrap();
        let is_message = |name: &&str| !["README.md", "baton.card"].contains(name);
        names.split_terminator('\0').filter(is_message).map(str::to_owned).collect()
    }

    /// A link, behind which the share service has a session.
    pub fn share(&self, id: &str) -> String {
        let records = [
            (
                "part",
                json!({ "id": "prt_1", "messageID": "msg_1", "type": "text", "text": "Why is it cold?" }),
            ),
            (
                "message",
                json!({ "id": "msg_1", "role": "user", "time": { "created": 1_772_700_000_000_u64 } }),
            ),
            (
                "session",
                json!({ "id": format!("ses_{id}"), "title": format!("Shared {id}"), "directory": "/k" }),
            ),
        ];
        let records = records.map(|(kind, data)| json!({ "type": kind, "data": data }));
        self.hub.can(&format!("/api/share/{id}/data"), Response::new(200, json!(records)));
        format!("http://{}/share/{id}", self.hub.address)
    }

    /// Of Bob's inbox, for someone who uses git alone, as opencode-handoff does.
    fn checkout(&self, login: &str) -> Checkout {
        Checkout::of(&self.hub, INBOX, login)
    }
}

/// Someone with a session, a token, and a git that signs.
fn person(hub: &Hub, login: &str) -> TestEnv {
    let mut env = TestEnv::empty();
    sign_in(&mut env, hub, login);
    write_session(&env, "The kiln overshoots");
    env
}

fn sign_in(env: &mut TestEnv, hub: &Hub, login: &str) {
    let path = format!("{ROOT}/tests/cli/inbox/bin:{ROOT}/tests/cli/bin:{}", std::env::var("PATH").unwrap());
    env.vars.extend([
        ("BATON_GITHUB_API_URL", format!("http://{}/api/v3", hub.address)),
        ("BATON_IDENTITY_NAME", login.to_owned()),
        ("GH_ENTERPRISE_TOKEN", format!("token-{login}")),
        ("GIT_CONFIG_NOSYSTEM", "1".to_owned()),
        ("GIT_SSL_CAINFO", hub.root.join("certificate.pem").display().to_string()),
        ("PATH", path),
    ]);
    env.write(".gitconfig", format!("[user]\nname={login}\nemail={login}@example.com\nsigningKey={login}\n"));
    configure(env, &format!("inbox.share_origin = 'http://{}'", hub.address));
}

/// Adds a line to `config.toml`.
fn configure(env: &TestEnv, line: &str) {
    let file = ".config/baton/config.toml";
    env.write(file, fs::read_to_string(env.home.join(file)).unwrap_or_default() + line + "\n");
}

/// Returns the message's path in the repository.
pub fn send(env: &TestEnv, note: &str) -> String {
    env.json(&format!("send --to bob --no-code --yes --note '{note}'"))["file"].as_str().unwrap().to_owned()
}

/// The notes of all that is ready, in alphabetical order.
fn notes(env: &TestEnv) -> Vec<String> {
    let items = env.json("inbox list")["items"].take();
    let ready = items.as_array().unwrap().iter().filter(|item| item["state"] == "ready");
    let mut notes = column(&ready.cloned().collect(), "note");
    notes.sort();
    notes
}

/// What a check came to: `received`, or the code of the problem, for each message.
fn outcomes(checked: &Value) -> Vec<String> {
    let received = column(&checked["received"], "id").into_iter().map(|_| "received".to_owned());
    received
        .chain(["waiting", "rejected"].iter().flat_map(|list| column(&checked[list], "problem")))
        .collect()
}

/// Runs a command that must fail with `code`, and returns what it said.
#[track_caller]
fn failure(env: &TestEnv, arguments: &str, code: i32) -> String {
    let run = env.run(arguments);
    assert_eq!(run.code, Some(code), "{arguments}: {run}");
    run.stderr
}

/// A command's output without what differs between runs.
fn steady(env: &TestEnv, arguments: &str) -> String {
    let replacements = [
        (r"SHA256:[\w+/]+", "KEY"),
        (r"127\.0\.0\.1:\d+", "HUB"),
        (r"\S*/origin\.git", "ORIGIN"),
        (r"\b[0-9a-f]{8}\b", "ITEM"),
        (r"[\d.]+ kB", "N kB"),
    ];
    let text = format!("$ baton {arguments}\n{}", env.run(arguments));
    replacements.iter().fold(text, |text, (pattern, with)| {
        Regex::new(pattern).unwrap().replace_all(&text, *with).into_owned()
    })
}

/// A clone with a working tree.
struct Checkout(TestEnv);

impl Checkout {
    fn of(hub: &Hub, slug: &str, login: &str) -> Self {
        let mut env = TestEnv::empty();
        sign_in(&mut env, hub, login);
        let checkout = Self(env);
        checkout.git(&format!("clone -q https://x:token-{login}@{}/{slug}.git .", hub.address));
        checkout
    }

    fn git(&self, line: &str) -> String {
        let output = self.0.command("git").args(shlex::split(line).unwrap()).output().unwrap();
        assert!(output.status.success(), "git {line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.project.join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> &Self {
        self.0.write(&format!("kiln/{name}"), bytes);
        self
    }

    fn pull(&self) -> &Self {
        self.git("pull -q --rebase");
        self
    }

    /// Commits all changes, with these words after `git`, and pushes.
    fn push_with(&self, commit: &str) {
        self.git("add -A");
        self.git(&format!("{commit} -q -m 'handoff: alice -> bob'"));
        self.git("push -q");
    }

    fn push(&self) {
        self.push_with("commit -S");
    }

    /// Brings back what `commit` held with a merge, so that the files' history ends at their sender.
    fn restore(&self, commit: &str) {
        let merge = self.pull().git(&format!("commit-tree {commit}^{{tree}} -p {commit} -p HEAD -m Merge"));
        self.git(&format!("push -q origin {merge}:main"));
    }
}
