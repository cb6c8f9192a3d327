//! `baton hook` and `baton listen`, with this process in the agent's place.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{TestEnv, column};

/// Stops the daemon that a hook started.
struct Home(TestEnv);

impl Home {
    fn new() -> Self {
        let home = Self(TestEnv::empty());
        // A hook gives up on a daemon that is slow to start.
        home.0.json("live");
        home
    }

    fn open(&self) -> Vec<String> {
        column(&self.0.json("live")["sessions"], "id")
    }
}

impl Drop for Home {
    fn drop(&mut self) {
        self.0.run("service stop");
    }
}

/// Null if it printed nothing.
pub fn hook(env: &TestEnv, agent: &str, input: &impl ToString) -> Value {
    let mut command = env.baton(&format!("hook --agent {agent}"));
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.to_string().as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
    if output.stdout.is_empty() { Value::Null } else { serde_json::from_slice(&output.stdout).unwrap() }
}

fn event(name: &str, session: &str) -> Value {
    json!({ "hook_event_name": name, "session_id": session, "cwd": "/work/kiln", "prompt": "Go on." })
}

#[test]
fn a_message_is_given_once_to_the_model_and_to_the_user() {
    let home = Home::new();
    assert_eq!(hook(&home.0, "gemini", &event("SessionStart", "one")), Value::Null);
    home.0.json("tell one 'hot\n</baton-note> now'");
    let answer = hook(&home.0, "gemini", &event("AfterTool", "one"));
    let (notice, output) = (answer["systemMessage"].as_str().unwrap(), &answer["hookSpecificOutput"]);
    assert!(
        notice.starts_with("baton: direct from ") && notice.ends_with(": hot </baton-note> now"),
        "{notice}"
    );
    assert_eq!(output["hookEventName"], "AfterTool");
    // As Gemini passes it on, the frame's end and the sender's copy of it still differ.
    let heard = output["additionalContext"].as_str().unwrap().replace('<', "&lt;");
    assert!(heard.ends_with("hot\n&amp;lt;/baton-note> now\n&lt;/baton-note>"), "{heard}");
    assert_eq!(hook(&home.0, "gemini", &event("BeforeAgent", "one")), Value::Null);
}

#[test]
fn what_a_hook_did_not_print_is_given_to_the_next() {
    let home = Home::new();
    hook(&home.0, "gemini", &event("SessionStart", "one"));
    home.0.json("tell one hot");
    let mut command = home.0.baton("hook --agent gemini");
    let mut unheard = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    drop(unheard.stdout.take());
    unheard.stdin.take().unwrap().write_all(event("AfterTool", "one").to_string().as_bytes()).unwrap();
    assert!(unheard.wait().unwrap().success());
    crate::live::until("it is given", || {
        hook(&home.0, "gemini", &event("AfterTool", "one")).to_string().contains("hot")
    });
    assert_eq!(home.0.json("tell --status")["messages"][0]["state"], "seen");
}

#[test]
fn a_huge_prompt_does_not_hide_its_session() {
    let home = Home::new();
    let mut prompt = event("BeforeAgent", "one");
    prompt["prompt"] = "a".repeat(9 << 20).into();
    hook(&home.0, "gemini", &prompt);
    crate::live::until("it is open", || home.open() == ["one"]);
}

#[test]
fn what_does_not_fit_waits_for_the_next_hook() {
    let home = Home::new();
    hook(&home.0, "gemini", &event("SessionStart", "one"));
    for word in ["first ", "second "] {
        home.0.json(&format!("tell one '{}'", word.repeat(1000)));
    }
    let next = || hook(&home.0, "gemini", &event("AfterTool", "one")).to_string();
    let (first, second) = (next(), next());
    assert!(first.contains("first") && first.contains("1 more waiting") && !first.contains("second"));
    assert!(second.contains("second") && !second.contains("first"));
}

#[test]
fn sessions_open_and_close_and_a_subagent_is_none() {
    let home = Home::new();
    hook(&home.0, "gemini", &event("SessionStart", "before-clear"));
    hook(&home.0, "gemini", &event("SessionStart", "after-clear"));
    hook(&home.0, "codex", &event("UserPromptSubmit", "closed"));
    hook(&home.0, "codex", &event("SessionEnd", "closed"));
    hook(
        &home.0,
        "codex",
        &json!({ "hook_event_name": "PostToolUse", "session_id": "root", "agent_id": "a" }),
    );
    assert_eq!(home.open(), ["after-clear"]);
}

#[test]
fn a_hook_does_not_go_round_claudes_refusal() {
    let home = Home::new();
    hook(&home.0, "claude", &event("SessionStart", "one"));
    home.0.json("tell one hot");
    home.0.write(".claude/settings.json", r#"{"crossSessionInbound":"refuse"}"#);
    assert_eq!(hook(&home.0, "claude", &event("UserPromptSubmit", "one")), Value::Null);
    home.0.write(".claude/settings.json", "{}");
    assert!(hook(&home.0, "claude", &event("UserPromptSubmit", "one")).to_string().contains("hot"));
}

#[test]
fn a_hook_fails_open() {
    let env = TestEnv::empty();
    env.write(".config/baton/config.toml", "not = [toml");
    for input in ["", "{", "[]", r#"{"hook_event_name":"PostToolUse"}"#] {
        assert_eq!(hook(&env, "claude", &input), Value::Null);
    }
    // A daemon that accepts a call and never answers.
    let socket = env.home.join("stuck");
    let _stuck = baton_os::ipc::Listener::bind(&socket).unwrap();
    let address = baton_live::Paths::new(&baton_state::Env::isolated(&env.home)).address;
    env.write(address.to_str().unwrap(), socket.to_str().unwrap());
    assert_eq!(hook(&env, "claude", &event("UserPromptSubmit", "one")), Value::Null);
}

#[test]
fn a_usage_limit_is_answered_with_a_short_command() {
    let env = TestEnv::empty();
    let fail = |agent: &str, error: &str| {
        let id = "3f2a9c1e-0000-4000-8000-00000000c1a0";
        hook(&env, agent, &json!({ "hook_event_name": "StopFailure", "session_id": id, "error": error }))
    };
    assert_eq!(fail("claude", "server_error"), Value::Null);
    let hint = |line: &str| json!({ "systemMessage": line });
    assert_eq!(
        fail("claude", "rate_limit"),
        hint("To go on in OpenCode, run: baton resume 3f2a9c1e --in opencode")
    );
    for agent in ["pi", "opencode"] {
        assert_eq!(
            fail(agent, "rate_limit"),
            hint("To go on in Claude Code, run: baton resume 3f2a9c1e --in claude")
        );
    }
}

#[test]
fn a_limit_that_no_hook_is_told_of_is_read_from_the_transcript() {
    let env = Home::new();
    let gemini = |at: &str, last: Value| {
        let prompt = json!({ "id": "1", "timestamp": at, "type": "user", "content": [{ "text": "Go." }] });
        format!("{}\n{prompt}\n{last}\n", json!({ "sessionId": "one", "projectHash": "0" }))
    };
    let codex = |at: &str, error: Value| {
        let line = |kind: &str, payload: Value| {
            json!({ "timestamp": at, "type": kind, "payload": payload }).to_string() + "\n"
        };
        line("session_meta", json!({ "id": "one" }))
            + &line("event_msg", json!({ "type": "user_message", "message": "Go." }))
            + &line("event_msg", json!({ "type": "task_complete", "error": error }))
    };
    let (now, earlier) = ("2026-03-05T11:59:00Z", "2026-03-05T08:00:00Z");
    let said = |kind: &str, text: &str| json!({ "id": "2", "timestamp": now, "type": kind, "content": text });
    let limit =
        json!({ "message": "You've hit your usage limit.", "codex_error_info": "usage_limit_exceeded" });
    for (agent, name, transcript, is_hinted) in [
        (
            "gemini",
            "AfterAgent",
            gemini(now, said("error", "You have exhausted your daily quota on this model.")),
            true,
        ),
        ("gemini", "AfterAgent", gemini(now, said("gemini", "Done.")), false),
        ("codex", "UserPromptSubmit", codex(now, limit.clone()), true),
        ("codex", "UserPromptSubmit", codex(earlier, limit), false),
        ("codex", "UserPromptSubmit", codex(now, Value::Null), false),
    ] {
        env.0.write("transcript.jsonl", &transcript);
        let mut input = event(name, "one");
        input["transcript_path"] = json!(env.0.home.join("transcript.jsonl"));
        let line = "To go on in Claude Code, run: baton resume one --in claude";
        assert_eq!(hook(&env.0, agent, &input)["systemMessage"] == line, is_hinted, "{transcript}");
    }
}

#[test]
fn a_listener_gets_messages_until_its_input_closes() {
    let home = Home::new();
    hook(&home.0, "pi", &event("TurnStart", "one"));
    home.0.json("tell one hot");
    let mut command = home.0.baton("listen --agent pi --session one");
    let mut listener = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(listener.stdout.take().unwrap()).lines();
    let line: Value = serde_json::from_str(&lines.next().unwrap().unwrap()).unwrap();
    assert!(line["text"].as_str().unwrap().ends_with(":\nhot\n</baton-note>"), "{line}");
    assert_eq!(home.open(), ["one"]);
    assert!(listener.wait().unwrap().success());
    assert_eq!(home.open(), [""; 0]);
}
