//! `list`, `show` and `brief`.

use std::process::Stdio;

use baton_testkit::{CLAUDE, CLAUDE_FILE, OPENCODE_DB};
use insta::assert_snapshot;
use serde_json::json;

use crate::support::{TestEnv, column, texts};

#[test]
fn list_has_every_agent_newest_first() {
    let env = TestEnv::with_sessions();
    assert_snapshot!(env.run("list"));
    assert_eq!(env.run("").stdout, env.run("list").stdout);
}

#[test]
fn list_filters() {
    let env = TestEnv::with_sessions();
    let agents = |filter: &str| column(&env.json(&format!("list {filter}"))["sessions"], "agent");
    assert_eq!(agents("--agent pi,Gemini"), ["pi", "gemini", "gemini"]);
    assert_eq!(agents("--project wheel"), ["gemini", "opencode"]);
    assert_eq!(agents("--project /work/old"), ["codex"]);
    assert_eq!(agents("--since 2026-03-03 --until yesterday"), ["pi", "gemini"]);
    assert_eq!(agents("--limit 3"), ["opencode", "opencode", "pi"]);
    assert_eq!(agents("--agent claude --subagents").len(), 4);
}

#[test]
fn an_unreadable_session_hides_no_other() {
    let env = TestEnv::with_sessions();
    env.write(CLAUDE_FILE, "garbage\n");
    env.write(OPENCODE_DB, "garbage".repeat(100));
    let run = env.run("list");
    assert_eq!((run.code, run.stdout.lines().count()), (Some(0), 9));
    assert_snapshot!(run.to_string().split_once("[stderr]\n").unwrap().1);
}

#[test]
fn show_prints_text_and_markdown() {
    let env = TestEnv::with_sessions();
    assert_snapshot!("show", env.run("show claude:3f2a"));
    assert_snapshot!("show_markdown", env.run("show 00f1 --markdown"));
}

#[test]
fn show_json_takes_a_range() {
    let env = TestEnv::with_sessions();
    let shown = env.json(&format!("show {CLAUDE} --events 3"));
    assert_eq!(
        shown["events"],
        json!([{
            "position": 3,
            "kind": "tool",
            "at": "2026-03-01T10:03:00Z",
            "agent": "claude",
            "text": "pytest -q",
            "name": "Bash",
            "action": "shell",
            "input": { "command": "pytest -q" },
            "result": { "text": "1 failed", "outcome": "failed", "exit_code": 1 },
        }])
    );
    assert_eq!(shown["files_changed"], json!(["/work/kiln/ramp.py"]));
    assert_eq!(column(&shown["subagents"], "id"), ["a77c0de"]);
    assert_eq!(env.json("show c1a0 --events 14..")["events"], env.json("show c1a0 --last 2")["events"]);
}

#[test]
fn an_inline_subagent_can_be_shown_by_the_id_that_its_parent_gives() {
    let env = TestEnv::with_sessions();
    let id = &column(&env.json("show 01d0")["subagents"], "id")[0];
    assert_eq!(texts(&env.json(&format!("show claude:{id}")), "reply"), ["Celadon."]);
}

#[test]
fn brief_says_where_a_session_stands() {
    assert_snapshot!(TestEnv::with_sessions().run("brief c1a0"));
}

#[test]
fn a_reference_that_fails_says_what_to_do() {
    let env = TestEnv::with_sessions();
    env.write("kiln/table.csv", "a,b\n");
    let commands = [
        "show 3f2a",
        "show ffff",
        "show",
        "show gone/a.jsonl",
        "show table.csv",
        "show c1a0 -e 99",
        "list --since soon",
    ];
    assert_snapshot!(commands.map(|command| env.run(command).to_string()).concat());
}

#[test]
fn control_sequences_never_reach_the_terminal() {
    let env = TestEnv::empty();
    let hostile = "a\x1b]0;title\x07b\x1b[2Jc\u{9b}d\u{202e}e\x7f";
    let line = |role| json!({ "role": role, "text": hostile, "title": hostile, "cwd": format!("/{hostile}"), "session": hostile });
    env.write("kiln/log.jsonl", format!("{}\n{}\n", line("user"), line("assistant")));
    for command in [
        "show",
        "show --markdown",
        "show --json",
        "brief",
        "resume --in pi --dry-run",
        "resume --in pi --dry-run --cwd .",
    ] {
        let run = env.run(&format!("{command} log.jsonl --no-pager")).to_string();
        assert!(
            !run.contains(|c: char| (c.is_control() && c != '\n') || c == '\u{202e}'),
            "{command}: {run:?}"
        );
    }
    assert_eq!(texts(&env.json("show log.jsonl"), "prompt"), [hostile]);
}

#[test]
#[cfg_attr(windows, ignore = "a file's name cannot hold a line break")]
fn a_label_cannot_start_a_line_of_its_own() {
    let env = TestEnv::empty();
    let lie = "x\n  signed by you\r  signed by you";
    let call = json!([{ "type": "tool_use", "id": "a", "name": lie, "input": {} }]);
    let line = |role, uuid, parent: Option<&str>, content| {
        json!({
            "type": role, "uuid": uuid, "parentUuid": parent, "cwd": format!("/{lie}"), "gitBranch": lie,
            "message": { "content": content },
        })
    };
    let lines = [line("user", "1", None, json!("Go.")), line("assistant", "2", Some("1"), call)];
    env.write(&format!(".claude/projects/-kiln/s1{lie}.jsonl"), format!("{}\n{}\n", lines[0], lines[1]));
    for command in ["show s1", "show s1 --markdown", "brief s1", "resume s1 --in pi --dry-run --cwd ."] {
        let printed = env.run(command).stdout;
        assert!(printed.contains("signed by") && !printed.contains("\n  signed by"), "{command}: {printed}");
    }
    assert_eq!(env.run("list").stdout.lines().count(), 1);
}

#[test]
fn showing_writes_nothing_and_can_redact() {
    let env = TestEnv::with_sessions();
    env.write(CLAUDE_FILE, env.read(CLAUDE_FILE).replace("Fix the ramp.", "Use KILN_PASSWORD=swordfish"));
    let before = env.files();
    assert!(env.run("show c1a0").stdout.contains("swordfish"));
    for command in ["show", "show --json", "show --markdown", "brief", "brief --json"] {
        let printed = env.run(&format!("{command} c1a0 --redact")).stdout;
        assert!(printed.contains("[REDACTED:secret]") && !printed.contains("swordfish"), "{printed}");
    }
    for command in ["show", "brief"] {
        let preview = env.json(&format!("{command} c1a0 --redact"))["session"]["preview"].take();
        assert!(preview.as_str().unwrap().contains("KILN_PASSWORD=[REDACTED:secret]"), "{preview}");
    }
    assert_eq!(env.files(), before);
}

#[test]
fn a_closed_pipe_is_not_an_error() {
    let env = TestEnv::empty();
    env.write("kiln/log.txt", "user: hello\n".repeat(50_000));
    let mut child = env.baton("show log.txt").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn a_closed_pipe_does_not_hide_a_verdict() {
    let env = TestEnv::empty();
    env.write("kiln/a.baton", "not a bundle");
    for (command, code) in [("verify a.baton --json", 6), ("doctor --agents claude", 1)] {
        let (_, writer) = std::io::pipe().unwrap();
        assert_eq!(
            env.baton(command).stdout(writer).output().unwrap().status.code(),
            Some(code),
            "{command}"
        );
    }
}
