//! Each command that writes, with a full disk, a read-only home, a closed pipe, Ctrl-C and `kill -9`.
//!
//! They need Linux, strace and user namespaces: `cargo test --test cli faults -- --ignored`.

mod daemon;
mod store;
mod trial;

use serde_json::Value;

use crate::bundles::{Pair, git, with_git};
use crate::inbox::Team;
use crate::support::{TestEnv, column, texts};
use trial::{State, survives, survives_with_server};

fn with_sessions() -> TestEnv {
    with_git(TestEnv::with_sessions())
}

fn one(value: impl ToString) -> State {
    State::from([("it".to_owned(), value.to_string())])
}

/// The files below `folder` of the home, but for those that `ignored` names.
fn files(env: &TestEnv, folder: &str, ignored: &[&str]) -> State {
    let inside = env.files().into_iter().filter_map(|(path, bytes)| {
        let name = path.strip_prefix(env.home.join(folder)).ok()?.display().to_string();
        Some((name, String::from_utf8_lossy(&bytes).into_owned()))
    });
    inside.filter(|(name, _)| !ignored.iter().chain(&[".tmp"]).any(|part| name.contains(part))).collect()
}

/// Each distinct session of an agent by what it says, since a new one has a new id.
fn sessions(env: &TestEnv, agent: &str) -> State {
    let listed = env.json(&format!("list --agent {agent}"));
    assert_eq!(listed["warnings"], Value::Array(vec![]));
    let read = |id: &String| {
        let shown = env.json(&format!("show {agent}:{id}"));
        (format!("{:?}", texts(&shown, "reply")), format!("{} {}", shown["total_events"], shown["warnings"]))
    };
    column(&listed["sessions"], "id").iter().map(read).collect()
}

#[test]
#[ignore = "needs strace and namespaces"]
fn resume() {
    for agent in ["claude", "codex", "gemini", "pi"] {
        let pair = Pair::new();
        pair.send("--no-code");
        let arguments = format!("resume ../fix.baton --in {agent} --yes --no-launch");
        survives(&pair.bob, &arguments, |env| sessions(env, agent));
    }
}

/// OpenCode writes its own database, so what counts is that it never gets half of a session.
#[test]
#[ignore = "needs strace and namespaces"]
fn import() {
    let mut env = with_sessions();
    // Without a database, a file is all that the stand-in must write for the session to be there.
    std::fs::remove_file(env.home.join(".local/share/opencode/opencode.db")).unwrap();
    let folder = env.home.join(".local/share/opencode/storage/session/global");
    std::fs::create_dir_all(&folder).unwrap();
    env.vars.insert("FAKE_SESSIONS", folder.display().to_string());
    survives(&env, "resume 3f2a9c1e --in opencode --cwd . --no-launch", |env| {
        let shown = env.home.join("imported.json").exists().then(|| env.json("show ../imported.json"));
        one(format!("{:?}", shown.map(|shown| texts(&shown, "reply"))))
    });
}

#[test]
#[ignore = "needs strace and namespaces"]
fn apply() {
    let pair = Pair::new();
    pair.send("");
    survives(&pair.bob, "resume ../fix.baton --in pi --apply --yes --no-launch", |env| {
        let mut state = files(env, "kiln", &[".git/"]);
        state.insert("HEAD".into(), git(env, "rev-parse HEAD"));
        state.insert("the index".into(), git(env, "ls-files --stage"));
        state
    });
}

#[test]
#[ignore = "needs strace and namespaces"]
fn worktree() {
    let pair = Pair::new();
    pair.send("");
    survives(&pair.bob, "resume ../fix.baton --in pi --worktree ../other --yes --no-launch", |env| {
        files(env, "other", &[".git"])
    });
}

#[test]
#[ignore = "needs strace and namespaces"]
fn pack() {
    survives(&Pair::new().alice, "pack -o ../fix.baton", |env| {
        one(if env.home.join("fix.baton").exists() {
            env.json("verify ../fix.baton")["status"].take()
        } else {
            Value::Null
        })
    });
}

#[test]
#[ignore = "needs strace and namespaces"]
fn id() {
    survives(&with_git(TestEnv::empty()), "id", |env| {
        let keys = files(env, ".local/share/baton/identity", &[]).into_iter();
        keys.map(|(name, text)| (name, text.len().to_string())).collect()
    });
}

#[test]
#[ignore = "needs strace and namespaces"]
fn trust() {
    let (env, card) = (with_git(TestEnv::empty()), TestEnv::empty().json("id")["card"].clone());
    survives(&env, &format!("trust add bob {card}"), |env| one(env.json("trust list")));
    survives(&env, "trust remove bob", |env| one(env.json("trust list")));
}

#[test]
#[ignore = "needs strace and namespaces"]
fn archive() {
    let archived = |env: &TestEnv| {
        let listed = env.json("archive list");
        assert_eq!(listed["warnings"], Value::Array(vec![]));
        let sessions = listed["sessions"].as_array().unwrap().iter();
        sessions.map(|session| (session["id"].to_string(), session["preview"].to_string())).collect()
    };
    let env = with_sessions();
    survives(&env, "archive", archived);
    survives(&env, "archive forget 00f1 --yes", archived);
}

#[test]
#[ignore = "needs strace and namespaces"]
fn index() {
    let env = with_sessions();
    let hits = column(&with_sessions().json("search Celsius")["hits"], "session/id");
    assert!(!hits.is_empty());
    survives(&env, "index", |env| {
        let mut files =
            std::fs::read_dir(env.home.join(".cache/baton/index")).into_iter().flatten().flatten();
        let is_started = files.any(|file| file.file_name().to_string_lossy().ends_with("update.lock"));
        if is_started {
            assert_eq!(column(&env.json("search Celsius")["hits"], "session/id"), hits);
        }
        one(is_started)
    });
}

#[test]
#[ignore = "needs strace and namespaces"]
fn setup() {
    let env = with_git(TestEnv::empty());
    env.write(".claude/settings.json", "{ \"model\": \"mine\" }\n");
    env.write(".codex/config.toml", "# Mine\nmodel = \"mine\"\n");
    let own = |env: &TestEnv| files(env, "", &[".local/state/"]);
    survives(&env, "setup --yes --agents claude,codex,opencode,gemini,pi", own);
    survives(&env, "setup --yes --remove", own);
}

#[test]
#[ignore = "needs strace and namespaces"]
fn send_and_inbox() {
    let team = Team::new();
    let send = "send --to bob --no-code --yes";
    let is_there = |_: &TestEnv| one(team.messages().len().min(1));
    survives_with_server(&team.alice, team.server(), "fsync", send, is_there);
    survives_with_server(&team.bob, team.server(), "fsync", "inbox", |env| {
        let ready =
            column(&env.json("inbox list")["items"], "state").into_iter().filter(|state| state == "ready");
        let (ready, waiting) = (ready.count(), team.messages().len());
        assert!(ready + waiting > 0, "the message is lost");
        State::from([
            ("ready".into(), ready.min(1).to_string()),
            ("waiting".into(), waiting.min(1).to_string()),
        ])
    });
    let id = &column(&team.bob.json("inbox list")["items"], "id")[0];
    survives(&team.bob, &format!("inbox drop {id}"), |env| one(env.json("inbox list")["items"].take()));
}

#[test]
#[ignore = "needs strace and namespaces"]
fn publishing_a_card() {
    let mut team = Team::new();
    team.bob.vars.insert("BATON_IDENTITY_NAME", "robert".into());
    survives_with_server(&team.bob, team.server(), "/^clone|fork", "inbox init", |_| {
        one(team.published_card())
    });
}
