//! What the brief learns from outside a session's own calls.

use baton_testkit::{CLAUDE, CLAUDE_FILE};
use serde_json::{Value, json};

use crate::support::{TestEnv, column, texts};

fn hand_off(env: &TestEnv, session: &str, agent: &str) -> String {
    env.json(&format!("resume {session} --in {agent} --cwd . --no-launch"))["id"].as_str().unwrap().to_owned()
}

fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

fn user(content: impl Into<Value>) -> Value {
    json!({ "type": "user", "sessionId": "s", "message": { "role": "user", "content": content.into() } })
}

/// A call in Claude Code's format, and its result.
fn call(id: &str, name: &str, input: Value, details: Value) -> [Value; 2] {
    let content = json!([{ "type": "tool_use", "id": id, "name": name, "input": input }]);
    let mut result = user(json!([{ "type": "tool_result", "tool_use_id": id, "content": "ok" }]));
    result["toolUseResult"] = details;
    [json!({ "type": "assistant", "sessionId": "s", "message": { "content": content } }), result]
}

/// Puts `records` in one chain.
fn claude_brief(env: &TestEnv, mut records: Vec<Value>) -> Value {
    for (index, record) in records.iter_mut().enumerate() {
        record["uuid"] = index.to_string().into();
        record["parentUuid"] = index.checked_sub(1).map(|parent| parent.to_string()).into();
    }
    env.write("kiln/s.jsonl", lines(&records));
    env.json("brief s.jsonl")
}

#[test]
fn a_subagents_files_and_the_ending_survive_every_hop() {
    let env = TestEnv::with_sessions();
    let file = CLAUDE_FILE.replace(".jsonl", "/subagents/agent-a77c0de.jsonl");
    let mut write =
        call("w", "Write", json!({ "file_path": "/work/kiln/units.py", "content": "" }), json!({}));
    for record in &mut write {
        (record["isSidechain"], record["timestamp"]) = (true.into(), "2026-03-01T10:29:00Z".into());
    }
    env.write(&file, env.read(&file) + &lines(&write));
    let files = json!(["/work/kiln/ramp.py", "/work/kiln/units.py"]);
    let brief = env.json("brief c1a0");
    assert_eq!((&brief["files_changed"], &brief["last_check"]["files_changed_after"]), (&files, &files));
    assert_eq!(env.json("show c1a0")["files_changed"], json!(["/work/kiln/ramp.py"]));

    let files = json!([env.project.join("units.py"), env.project.join("ramp.py")]);
    let mut id = CLAUDE.to_owned();
    for agent in ["codex", "gemini", "pi", "claude"] {
        let copy = hand_off(&env, &id, agent);
        assert_eq!(hand_off(&env, &id, agent), copy);
        id = copy;
        let brief = env.json(&format!("brief {id}"));
        assert_eq!((&brief["files_changed"], &brief["last_check"]["files_changed_after"]), (&files, &files));
        assert_eq!(
            (&brief["ended"], &brief["error"]),
            (&json!("rate_limited"), &json!("You've hit your limit"))
        );
        assert_eq!(column(&brief["failing_commands"], "command"), ["pytest -q"]);
        let note = texts(&env.json(&format!("show {id}")), "notice").pop().unwrap();
        assert!(note.contains(&format!("`baton show claude:{CLAUDE} --redact`")), "{note}");
    }
}

#[test]
fn a_notification_ends_a_background_command() {
    let env = TestEnv::empty();
    let notification = |id: &str, status: &str, ending: &str| {
        format!(
            "<task-notification>\n{id}\n<status>{status}</status>\n\
             <summary>Background command \"Expect exit code 9\" {ending}</summary>\n</task-notification>"
        )
    };
    let (by_call, by_task) = ("<tool-use-id>t</tool-use-id>", "<task-id>b1</task-id>");
    let failed = notification(by_call, "failed", "failed with exit code 1");
    let from = |kind: &str| {
        let mut record = user(&*failed);
        record["origin"] = json!({ "kind": kind });
        record
    };
    let queued = json!({ "type": "queued_command", "commandMode": "task-notification", "prompt": failed });
    for (record, status) in [
        (from("task-notification"), "failed"),
        (json!({ "type": "attachment", "attachment": queued }), "failed"),
        (user(notification(by_task, "failed", "failed with exit code 1")), "failed"),
        (user(notification(by_call, "completed", "completed (exit code 0)")), "passed"),
        (user(notification(by_call, "killed", "was stopped")), "interrupted"),
        (from("peer"), "unknown"),
    ] {
        let [start, result] =
            call("t", "Bash", json!({ "command": "pytest" }), json!({ "backgroundTaskId": "b1" }));
        let brief = claude_brief(&env, vec![user("Go."), start, result, record.clone()]);
        let failure =
            (status == "failed").then(|| json!({ "command": "pytest", "exit_code": 1, "event": 2 }));
        assert_eq!(brief["failing_commands"], json!(Vec::from_iter(failure)), "{record}");
        assert_eq!(brief["last_check"]["status"], status, "{record}");
        let copy = env.json(&format!("brief {}", hand_off(&env, "s.jsonl", "pi")));
        assert_eq!(copy["last_check"]["status"], status, "{record}");
    }
}

#[test]
fn the_users_own_check_is_read_from_each_form() {
    let env = TestEnv::empty();
    let output = user("<bash-stdout>$ jest\n1 failed</bash-stdout>");
    let brief = claude_brief(&env, vec![user("Go."), user("<bash-input>yarn test</bash-input>"), output]);
    assert_eq!(column(&brief["failing_commands"], "command"), ["yarn test"]);

    let text = "I ran the following shell command:\n```sh\npytest\n```\n\n\
                This produced the following result:\n```\n1 failed\n```";
    let header = json!({ "sessionId": "g", "projectHash": "0", "startTime": "2026-03-01T10:00:00Z" });
    env.write(
        "kiln/g.jsonl",
        lines(&[header, json!({ "id": "1", "type": "user", "content": [{ "text": text }] })]),
    );
    assert_eq!(column(&env.json("brief g.jsonl")["failing_commands"], "command"), ["pytest"]);
}
