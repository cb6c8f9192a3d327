//! `archive`, and what it changes in the other commands.

use std::fs;

use baton_testkit::{CLAUDE, CLAUDE_FILE};
use insta::assert_snapshot;
use regex::Regex;
use serde_json::json;

use crate::support::{TestEnv, column};

/// Each command with its output. Sizes depend on the home's path and on zstd's version.
fn transcript(env: &TestEnv, commands: &[&str]) -> String {
    let text: String =
        commands.iter().map(|command| format!("$ baton {command}\n{}", env.run(command))).collect();
    Regex::new(r"[\d.]+ k?B").unwrap().replace_all(&text, "SIZE").into_owned()
}

fn without_claude() -> TestEnv {
    let env = TestEnv::with_sessions();
    env.json("archive");
    fs::remove_dir_all(env.home.join(".claude")).unwrap();
    env
}

#[test]
fn archive_takes_names_and_filters() {
    let env = TestEnv::with_sessions();
    env.write("kiln/log.txt", "user: hello\nassistant: hi\n");
    let mut text = transcript(
        &env,
        &[
            "archive list",
            "archive c1a0",
            "archive --project wheel",
            "archive --agent claude",
            "archive log.txt",
        ],
    );
    env.write(".claude/projects/-work-kiln/bad.jsonl", "garbage\n");
    text += &transcript(&env, &["archive", "archive list --agent claude --subagents"]);
    assert_snapshot!(text);
}

#[test]
fn a_session_that_is_gone_is_still_listed_shown_and_found() {
    let env = without_claude();
    let before = env.files();
    assert_snapshot!(transcript(&env, &["list --since 1w", "show c1a0 --events 1"]));
    assert_eq!(env.files(), before);
    assert_eq!(env.json("archive list --agent claude")["sessions"][0]["source_exists"], false);
    let found = &env.json("search overshoots")["hits"][0]["session"];
    assert_eq!((&found["id"], &found["archived"]), (&json!(CLAUDE), &json!(true)));
}

#[test]
fn a_session_that_is_gone_is_resumed_as_a_new_one() {
    let env = without_claude();
    assert_snapshot!(env.run("resume c1a0 --cwd . --no-launch"));
    let resumed = env.json("resume c1a0 --in pi --cwd . --no-launch");
    let copy = env.json(&format!("show pi:{}", resumed["id"].as_str().unwrap())).to_string();
    let pointer = Regex::new(r"baton (show \S+ --redact)").unwrap().captures(&copy).unwrap()[1].to_owned();
    assert_eq!(env.json(&pointer)["session"]["id"], CLAUDE);
}

#[test]
fn forgetting_the_only_copy_takes_a_whole_id_or_yes() {
    let whole = format!("archive forget {CLAUDE}");
    assert_snapshot!(transcript(
        &without_claude(),
        &[
            "archive forget c1a0",
            &whole,
            "show c1a0",
            "archive forget 01d0 --yes",
            "archive forget codex:019c",
            "archive forget 9e31",
            "archive forget 9e31",
            "archive",
        ]
    ));
}

#[test]
#[cfg_attr(windows, ignore = "its snapshot has the system's words for an error")]
fn list_archives_first_if_that_is_enabled() {
    let env = TestEnv::with_sessions();
    env.json("list");
    assert!(!env.home.join(".local/share/baton").exists());
    env.write(".config/baton/config.toml", "[archive]\nenabled = true\n");
    assert_eq!(env.json("list --agent pi")["warnings"], json!([]));
    fs::remove_file(env.home.join(CLAUDE_FILE)).unwrap();
    assert_eq!(column(&env.json("list --agent claude")["sessions"], "id")[0], CLAUDE);

    fs::remove_dir_all(env.home.join(".local/share/baton")).unwrap();
    env.write(".local/share/baton", "in the way");
    assert_snapshot!(env.run("list --agent pi"));
}

#[test]
fn list_warns_of_sessions_that_are_about_to_be_deleted() {
    let env = TestEnv::with_sessions();
    let warnings = |flags: &str| env.json(&format!("list {flags}"))["warnings"].clone();
    let age = |file: &str, time: &str| {
        let time: jiff::Timestamp = time.parse().unwrap();
        baton_os::fs::set_modified(
            &env.home.join(file),
            std::time::UNIX_EPOCH + time.as_duration().unsigned_abs(),
        )
        .unwrap();
    };
    age(CLAUDE_FILE, "2026-02-11T12:00:00Z");
    assert_eq!(warnings(""), json!([]));
    age(CLAUDE_FILE, "2026-02-09T12:00:00Z");
    age(".gemini/tmp/kiln/chats/session-2026-03-03T10-00-9e31aa07.jsonl", "2026-01-01T00:00:00Z");
    assert_snapshot!(env.run("list").stderr + &env.run("list --limit 1").stderr);

    for (claude, retention) in [(90, json!({ "enabled": false })), (99_999, json!({ "maxAge": "12w" }))] {
        env.write(".claude/settings.json", json!({ "cleanupPeriodDays": claude }).to_string());
        env.write(
            ".gemini/settings.json",
            json!({ "general": { "sessionRetention": retention } }).to_string(),
        );
        assert_eq!(warnings(""), json!([]));
    }
    env.write(".claude/settings.json", "{}");
    assert_ne!(warnings(""), json!([]));
    env.json("archive");
    assert_eq!([warnings(""), warnings("--limit 1")], [json!([]), json!([])]);
}
