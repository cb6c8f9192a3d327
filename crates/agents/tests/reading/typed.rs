//! The user's words are prompts, wherever an agent stores them.

use serde_json::{Value, json};

use crate::events_of;

/// Each record gets an id, and follows the one before it unless it names a parent.
pub fn claude(records: impl IntoIterator<Item = Value>) -> Vec<Value> {
    let link = |(number, mut record): (usize, Value)| {
        if record.get("message").is_some() {
            record["uuid"] = number.to_string().into();
            if record.get("parentUuid").is_none() {
                record["parentUuid"] = number.checked_sub(1).map(|parent| parent.to_string()).into();
            }
        }
        record["sessionId"] = "s".into();
        record
    };
    records.into_iter().enumerate().map(link).collect()
}

pub fn said(role: &str, content: impl Into<Value>) -> Value {
    json!({ "type": role, "version": "2.1.358", "message": { "role": role, "content": content.into() } })
}

fn claude_call(answer: Value) -> Vec<String> {
    let call = json!([{ "type": "tool_use", "id": "t", "name": "Bash", "input": { "command": "make" } }]);
    events_of(&claude([said("user", "Go."), said("assistant", call), said("user", answer)]))[1..].to_vec()
}

pub fn codex(items: impl IntoIterator<Item = (&'static str, Value)>) -> Vec<Value> {
    let header = ("session_meta", json!({ "id": "s", "cwd": "/w" }));
    [header]
        .into_iter()
        .chain(items)
        .map(|(kind, payload)| json!({ "type": kind, "payload": payload }))
        .collect()
}

pub fn pi(messages: impl IntoIterator<Item = Value>) -> Vec<Value> {
    let entry = |(number, mut entry): (usize, Value)| {
        if entry.get("role").is_some() {
            entry = json!({ "type": "message", "message": entry });
        }
        entry["id"] = number.to_string().into();
        entry
    };
    let header = json!({ "type": "session", "version": 3, "id": "s", "cwd": "/w" });
    [header].into_iter().chain(messages.into_iter().enumerate().map(entry)).collect()
}

fn gemini(records: impl IntoIterator<Item = Value>) -> Vec<String> {
    let header = json!({ "sessionId": "s", "projectHash": "0" });
    events_of(&[header].into_iter().chain(records).collect::<Vec<_>>())
}

fn opencode(role: &str, part: Value) -> Vec<String> {
    let message = json!({ "info": { "id": "m", "role": role }, "parts": [part] });
    events_of(&[json!({ "info": { "id": "ses_1" }, "messages": [message] })])
}

#[test]
fn words_typed_with_an_approval_or_a_refusal() {
    let result = |text: &str, is_error| json!({ "type": "tool_result", "tool_use_id": "t", "content": text, "is_error": is_error });
    let approved = |text: &str| claude_call(json!([result("ok", false), { "type": "text", "text": text }]));
    assert_eq!(approved("never touch db/billing")[1..], ["prompt: never touch db/billing"]);
    assert_eq!(approved("Tool loaded.")[1..], ["(info) Tool loaded."]);

    let refusal =
        "The user doesn't want to proceed. To tell you how to proceed, the user said:\nuse a branch";
    assert_eq!(
        claude_call(json!([result(refusal, true)])),
        ["shell make -> Interrupted: The user doesn't want to proceed.", "prompt: use a branch"]
    );
    assert_eq!(claude_call(json!([result(refusal, false)])).len(), 1, "a file that quotes one is no refusal");

    let error = "Error: The user rejected permission to use this specific tool call with the following feedback: use a branch";
    let state = json!({ "status": "error", "input": { "command": "make" }, "error": error });
    let events =
        opencode("assistant", json!({ "type": "tool", "tool": "bash", "callID": "c", "state": state }));
    assert_eq!(events[1..], ["prompt: use a branch"]);

    let output = "Plan rejected. User feedback: keep the old API\n\nThe plan is stored at: /p.md";
    let result = json!([{ "functionResponse": { "id": "c", "name": "exit_plan_mode", "response": { "output": output } } }]);
    let call =
        json!({ "id": "c", "name": "exit_plan_mode", "args": {}, "status": "success", "result": result });
    let events = gemini([json!({ "id": "1", "type": "gemini", "content": "", "toolCalls": [call] })]);
    assert_eq!(events[1..], ["prompt: keep the old API"]);
}

#[test]
fn a_command_that_starts_work_is_a_request_and_its_words_are_a_prompt() {
    let command = |name: &str, words: &str| {
        let text = format!(
            "<command-message>x</command-message>\n<command-name>/{name}</command-name>\n<command-args>{words}</command-args>"
        );
        events_of(&claude([said("user", text)]))
    };
    assert_eq!(command("fix", "the cart"), ["(task) /fix", "prompt: the cart"]);
    assert_eq!(command("init", ""), ["(task) /init"]);
    let local = |name: &str, words: &str| {
        events_of(&claude([said(
            "user",
            format!("<command-name>/{name}</command-name>\n<command-args>{words}</command-args>"),
        )]))
    };
    assert_eq!(local("goal", "all tests pass"), ["(info) /goal", "prompt: all tests pass"]);
    assert_eq!((local("goal", "clear").len(), local("model", "opus").len()), (1, 1));

    let skill = "<skill name=\"ship\" location=\"/s.md\">\nTag it.\n</skill>\n\nversion 2";
    assert_eq!(
        events_of(&pi([json!({ "role": "user", "content": skill })])),
        ["(task) /skill:ship", "prompt: version 2", "(attachment) The text of the user's command:\nTag it."]
    );
    let typed = json!({ "id": "1", "type": "user", "content": [{ "text": "Tag it." }], "displayContent": [{ "text": "/ship version 2" }] });
    assert_eq!(gemini([typed])[..2], ["(task) /ship", "prompt: version 2"]);
    assert_eq!(
        opencode("user", json!({ "type": "subtask", "prompt": "Review it." })),
        ["prompt: Review it."]
    );

    let goal = (
        "event_msg",
        json!({ "type": "thread_goal_updated", "goal": { "objective": "all tests pass", "status": "active" } }),
    );
    assert_eq!(events_of(&codex([goal.clone(), goal])), ["prompt: all tests pass"]);
}

#[test]
fn words_inside_an_apps_wrapper() {
    let wrapped = "<system_instruction>\nYou are in an app.\n</system_instruction>\n\nFix the cart";
    assert_eq!(events_of(&claude([said("user", wrapped)])), ["prompt: Fix the cart"]);
    for message in [wrapped, "# Files mentioned by the user:\n\n## a.py\n\n## My request:\nFix the cart"] {
        let events =
            events_of(&codex([("event_msg", json!({ "type": "user_message", "message": message }))]));
        assert_eq!(events[0], "prompt: Fix the cart");
    }
    let with_file =
        json!({ "role": "user", "content": "<file name=\"/w/a.py\">\nx = 1\n</file>\nFix the cart" });
    assert_eq!(events_of(&pi([with_file])), ["(attachment) /w/a.py\nx = 1", "prompt: Fix the cart"]);
}

#[test]
fn a_request_that_gemini_took_back_stays_and_one_that_the_user_rewound_goes() {
    let prompt = json!({ "id": "1", "type": "user", "content": [{ "text": "Add coupons" }] });
    let (reply, rewind) =
        (json!({ "id": "2", "type": "gemini", "content": "Done." }), json!({ "$rewindTo": "1" }));
    let taken_back = gemini([prompt.clone(), rewind.clone()]);
    assert!(
        taken_back[0] == "prompt: Add coupons" && taken_back[1].starts_with("(error) "),
        "{taken_back:?}"
    );
    assert_eq!(gemini([prompt, reply, rewind]), [""; 0]);
}

#[test]
fn pis_scripts_are_read_as_their_calls_and_its_edits_are_applied() {
    let script = json!({ "type": "toolCall", "id": "c", "name": "codemode", "arguments": { "code": "…" } });
    let inner = json!({ "id": "c1", "name": "write", "status": "ok", "arguments": { "path": "a.py", "content": "x" } });
    let result = json!({
        "role": "toolResult", "toolCallId": "c", "toolName": "codemode", "content": "done",
        "nestedCalls": { "complete": true, "calls": [inner] },
    });
    let events = events_of(&pi([json!({ "role": "assistant", "content": [script] }), result]));
    assert!(matches!(&events[..], [only] if only.starts_with("write a.py -> Ok")), "{events:?}");

    let edit = |target: &str, replacement: Value| json!({ "type": "context_edit", "targetId": target, "replacement": replacement });
    let turns = [
        json!({ "role": "user", "content": "Go." }),
        json!({ "role": "assistant", "content": [], "stopReason": "error", "errorMessage": "overloaded" }),
        edit("1", Value::Null),
        json!({ "role": "assistant", "content": [{ "type": "text", "text": "Long." }] }),
        edit("3", json!({ "content": [{ "type": "text", "text": "Short." }] })),
    ];
    assert_eq!(events_of(&pi(turns)), ["prompt: Go.", "reply: Short."]);
}
