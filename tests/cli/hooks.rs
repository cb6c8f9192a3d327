//! `baton hook` and `baton listen`, with this process in the agent's place.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixListener;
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
fn hook(env: &TestEnv, agent: &str, input: &impl ToString) -> Value {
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
    let _stuck = UnixListener::bind(&socket).unwrap();
    let address = baton_live::Paths::new(&baton_state::Env::isolated(&env.home)).address;
    env.write(address.to_str().unwrap(), socket.to_str().unwrap());
    assert_eq!(hook(&env, "claude", &event("UserPromptSubmit", "one")), Value::Null);
}

#[test]
fn a_rate_limit_is_answered_with_the_command_and_no_turn() {
    let env = TestEnv::empty();
    let socket = env.home.join("inbox");
    let inbox = UnixListener::bind(&socket).unwrap();
    inbox.set_nonblocking(true).unwrap();
    let entry = json!({ "sessionId": "one", "messagingSocketPath": socket });
    env.write(&format!(".claude/sessions/{}.json", std::process::id()), entry.to_string());
    let fail = |error: &str| {
        hook(
            &env,
            "claude",
            &json!({ "hook_event_name": "StopFailure", "session_id": "one", "error": error }),
        );
        inbox.accept().ok().map(|(line, _)| serde_json::from_reader::<_, Value>(line).unwrap())
    };
    assert_eq!(fail("server_error"), None);
    let sent = fail("rate_limit").unwrap();
    assert_eq!(fail("rate_limit"), None, "without the prompt hook, this would go on for ever");

    let mut prompt = event("UserPromptSubmit", "one");
    prompt["prompt"] = sent["message"]["content"].clone();
    let answer = hook(&env, "claude", &prompt);
    assert_eq!(answer["decision"], "block");
    assert!(
        answer["reason"].as_str().unwrap().ends_with("baton resume claude:one --in opencode"),
        "{answer}"
    );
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
