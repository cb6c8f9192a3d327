//! The codes for a history that cannot be read.

use baton_state::{Database, Env};
use serde_json::{Value, json};

use super::{Client, id, write_session};
use crate::support::TestEnv;

#[test]
fn nothing_is_shown_while_it_is_unknown_what_is_private() {
    let env = TestEnv::empty();
    write_session(&env, &id(1), 9, &["hello"]);
    let mut client = Client::codex(&env, "me");
    let mut codes = || {
        ["search_sessions", "read_session_history", "get_brief"]
            .map(|tool| client.refusal(tool, json!({ "session_id": id(1) })))
    };
    let state = Env::isolated(&env.home);
    Database::open(&state).unwrap();
    let database = rusqlite::Connection::open(Database::path(&state)).unwrap();
    database.pragma_update(None, "user_version", 99).unwrap();
    assert_eq!(codes(), ["CATALOG_INCOMPATIBLE"; 3]);
    std::fs::write(Database::path(&state), "not a database".repeat(99)).unwrap();
    assert_eq!(codes(), ["CATALOG_UNAVAILABLE"; 3]);
}

#[test]
fn a_session_that_cannot_be_read_says_why() {
    let env = TestEnv::empty();
    write_session(&env, &id(1), 9, &["hello"]);
    env.json("archive");
    let mut client = Client::codex(&env, "me");
    let mut reason = || {
        let (text, is_error) = client.text("read_session_history", json!({ "session_id": id(1) }));
        let mut error = serde_json::from_str::<Value>(&text).unwrap()["error"].take();
        assert!(is_error && error["code"] == "HISTORY_UNAVAILABLE", "{text}");
        error["reason"].take()
    };
    let file = format!(".claude/projects/-kiln/{}.jsonl", id(1));
    env.write(&file, "garbage\n");
    assert_eq!(reason(), "source_unsupported");
    std::fs::remove_file(env.home.join(file)).unwrap();
    env.write(&format!(".local/share/baton/archive/claude/{}/1.zst", id(1)), "ruined");
    assert_eq!(reason(), "source_unreadable");
}
