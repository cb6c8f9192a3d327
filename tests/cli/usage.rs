//! `baton usage`. Each call in these histories has its own number of output tokens, so a sum says which counted.

use std::fs;

use serde_json::{Value, json};

use crate::support::{TestEnv, column};

const A: &str = "0000000a-0000-7000-8000-00000000000a";
const B: &str = "0000000b-0000-7000-8000-00000000000b";
/// An hour after the tests' present time.
const RESET: i64 = 1_772_715_600;

fn at(day: u8) -> String {
    format!("2026-03-{day:02}T10:00:00Z")
}

fn write(env: &TestEnv, path: &str, records: &[Value]) {
    env.write(path, records.iter().map(|record| format!("{record}\n")).collect::<String>());
}

/// Each row as its key and its output tokens.
fn outputs(env: &TestEnv, arguments: &str) -> Vec<String> {
    let rows = env.json(&format!("usage {arguments}"))["rows"].take();
    let row = |row: &Value| format!("{} {}", row["key"].as_str().unwrap(), row["tokens"]["output"]);
    rows.as_array().unwrap().iter().map(row).collect()
}

fn prompt(env: &TestEnv) -> Value {
    json!({ "type": "user", "uuid": "p", "timestamp": at(1), "cwd": env.project, "message": { "content": "Fix it." } })
}

fn reply(id: &str, day: u8, output: u64) -> Value {
    let usage = json!({
        "input_tokens": 1_000, "output_tokens": output, "cache_read_input_tokens": 10_000,
        "cache_creation_input_tokens": 300, "cache_creation": { "ephemeral_1h_input_tokens": 100 },
    });
    let message =
        json!({ "id": id, "model": "claude-sonnet-4-5-20250929", "content": "Done.", "usage": usage });
    json!({ "type": "assistant", "uuid": format!("{id}{output}"), "timestamp": at(day), "message": message })
}

fn claude_file(id: &str) -> String {
    format!(".claude/projects/kiln/{id}.jsonl")
}

/// An original with a subagent, and a fork that was made before the original's last reply.
pub fn with_claude() -> TestEnv {
    let env = TestEnv::empty();
    let shared = [prompt(&env), reply("m1", 1, 0), reply("m1", 1, 1), reply("m2", 2, 20)];
    write(&env, &claude_file(A), &shared);
    // File times can be as coarse as this.
    std::thread::sleep(std::time::Duration::from_millis(20));
    write(&env, &claude_file(B), &[&shared[..], &[reply("m3", 3, 300)]].concat());
    write(&env, &claude_file(A), &[&shared[..], &[reply("m4", 4, 4_000)]].concat());
    let subagent = claude_file(&format!("{A}/subagents/agent-s"));
    write(&env, &subagent, &[prompt(&env), reply("m2", 2, 20), reply("m5", 2, 50_000)]);
    env
}

#[test]
#[cfg_attr(windows, ignore = "wine does not know when a file was created")]
fn a_call_counts_once_across_blocks_forks_subagents_and_copies() {
    let env = with_claude();
    for agent in ["codex", "pi", "gemini", "claude --budget 9000"] {
        env.json(&format!("resume {A} --in {agent}"));
    }
    let total = json!({ "input": 5_000, "output": 54_321, "cache_read": 50_000, "cache_write": 1_500 });
    assert_eq!(env.json("usage")["total"], total);
    assert_eq!(outputs(&env, "--by task"), [format!("claude:{A} 54021"), format!("claude:{B} 300")]);
    assert_eq!(outputs(&env, &format!("{A} --by agent")), ["claude 54021"]);
    assert_eq!(env.json(&format!("brief {A}"))["tokens"]["output"], 4_021);
    assert_eq!(env.json(&format!("show {B}"))["tokens"]["output"], 300);

    fs::remove_file(env.home.join(claude_file(A))).unwrap();
    assert_eq!(outputs(&env, &format!("{B} --by project")), ["kiln 321"]);
}

#[test]
fn times_are_local_and_apply_to_each_call() {
    let mut env = with_claude();
    assert_eq!(
        outputs(&env, "--since 2026-03-02 --until 2026-03-03"),
        ["2026-03-02 50020", "2026-03-03 300"]
    );
    assert_eq!(outputs(&env, "--by week"), ["2026-02-23 1", "2026-03-02 54320"]);
    assert_eq!(outputs(&env, "--agent codex"), [""; 0]);
    assert_eq!(outputs(&env, "--project elsewhere"), [""; 0]);
    env.vars.insert("TZ", "HST11".into());
    assert_eq!(outputs(&env, "--by month"), ["2026-02 1", "2026-03 54320"]);
}

#[test]
fn the_index_follows_a_file_that_grows_or_is_rewritten_and_is_not_needed() {
    let mut env = TestEnv::empty();
    let records = [prompt(&env), reply("m1", 1, 1), reply("m1", 1, 2), reply("m2", 1, 20)];
    for (length, output) in [(2, 1), (3, 2), (4, 22), (2, 1)] {
        write(&env, &claude_file(A), &records[..length]);
        assert_eq!(env.json("usage")["total"]["output"], output);
    }
    env.write("not-a-folder", "");
    env.vars.insert("XDG_CACHE_HOME", env.home.join("not-a-folder").display().to_string());
    assert_eq!(env.json("usage")["total"]["output"], 1);
}

fn codex(kind: &str, payload: Value) -> Value {
    json!({ "timestamp": "2026-03-05T11:00:00Z", "type": kind, "payload": payload })
}

fn codex_start(id: &str, more: Value) -> Vec<Value> {
    let mut header = json!({ "id": id, "cwd": "/kiln", "timestamp": "2026-03-05T11:00:00Z" });
    header.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
    let prompt = json!({ "type": "user_message", "message": "Fix it." });
    vec![
        codex("session_meta", header),
        codex("turn_context", json!({ "model": "gpt-5.5" })),
        codex("event_msg", prompt),
    ]
}

fn token_count(last: u64, total: u64) -> Value {
    let usage = |output: u64| json!({ "input_tokens": output * 10, "cached_input_tokens": output * 4, "output_tokens": output });
    let info = json!({ "last_token_usage": usage(last), "total_token_usage": usage(total) });
    codex("event_msg", json!({ "type": "token_count", "info": info }))
}

fn codex_file(name: &str) -> String {
    format!(".codex/sessions/2026/03/05/rollout-2026-03-05T11-00-00-{name}.jsonl")
}

#[test]
fn codexs_running_totals_count_once_when_repeated_or_replayed() {
    let env = TestEnv::empty();
    let calls = [token_count(1, 1), token_count(1, 1), token_count(20, 21)];
    write(&env, &codex_file(A), &[codex_start(A, json!(null)), calls.to_vec()].concat());
    let own = vec![token_count(20, 21), token_count(300, 321)];
    write(
        &env,
        &codex_file(B),
        &[codex_start(B, json!({ "forked_from_id": A })), calls.to_vec(), own].concat(),
    );
    assert_eq!(outputs(&env, "--by task"), [format!("codex:{B} 300"), format!("codex:{A} 21")]);
    let total = json!({ "input": 1_926, "output": 321, "cache_read": 1_284, "cache_write": 0 });
    assert_eq!(env.json("usage")["total"], total);
}

#[test]
fn a_codex_turn_that_was_rewound_into_an_older_file_counts() {
    let env = TestEnv::empty();
    let call = |output: u64, total| {
        let usage = json!({ "response_id": format!("r{output}"), "usage": { "output_tokens": output } });
        vec![codex("token_usage_record", usage), token_count(output, total)]
    };
    let kept = [codex_start(A, json!(null)), call(1, 1)].concat();
    write(&env, &codex_file(A), &kept);
    let base = json!({ "thread_id": A, "end_byte_offset": env.read(&codex_file(A)).len() });
    write(&env, &codex_file(A), &[kept, call(20, 21)].concat());
    let rewound = [codex_start(A, json!({ "history_base": base })), call(300, 301)].concat();
    write(&env, &codex_file(&format!("{A}_{B}")), &rewound);
    assert_eq!(outputs(&env, "--by model"), ["gpt-5.5 321"]);
    assert_eq!(env.json(&format!("brief {A}"))["tokens"]["output"], 321);
}

#[test]
fn gemini_pi_and_opencode_count_cache_and_reasoning_once() {
    let env = TestEnv::empty();
    let tokens = json!({ "input": 100, "cached": 60, "output": 1, "thoughts": 2, "tool": 5 });
    let message =
        json!({ "id": "m", "type": "gemini", "timestamp": at(1), "content": "Done.", "tokens": tokens });
    let header = json!({ "sessionId": A, "projectHash": "0", "startTime": at(1) });
    write(
        &env,
        ".gemini/tmp/kiln/chats/session-2026-03-01T10-00-0000000a.jsonl",
        &[header, message.clone(), message],
    );

    let pi_reply = |id: &str, day, output: u64| {
        let message = json!({ "role": "assistant", "model": "local", "content": "Done.", "usage": { "output": output } });
        json!({ "type": "message", "id": id, "timestamp": at(day), "message": message })
    };
    let original = json!({ "type": "session", "id": A, "cwd": "/kiln", "timestamp": at(1) });
    let fork =
        json!({ "type": "session", "id": B, "cwd": "/kiln", "timestamp": at(2), "parentSession": "a" });
    write(&env, &format!(".pi/agent/sessions/k/1Z_{A}.jsonl"), &[original, pi_reply("1", 1, 10)]);
    write(
        &env,
        &format!(".pi/agent/sessions/k/2Z_{B}.jsonl"),
        &[fork, pi_reply("1", 1, 10), pi_reply("2", 3, 20)],
    );

    let storage = ".local/share/opencode/storage";
    let id = "msg_2abb0bc4100137eZMA6FQf4XOO";
    for (session, created, message) in
        [("ses_a", 1, id), ("ses_b", 3, &format!("{id}_1")), ("ses_c", 3, "msg_new")]
    {
        let info = json!({ "id": session, "directory": "/kiln", "time": { "created": created } });
        write(&env, &format!("{storage}/session/global/{session}.json"), &[info]);
        let tokens =
            json!({ "input": 7, "output": 100, "reasoning": 200, "cache": { "read": 8, "write": 9 } });
        let info = json!({ "id": message, "role": "assistant", "modelID": "local", "time": { "created": 2 }, "tokens": tokens });
        write(&env, &format!("{storage}/message/{session}/{message}.json"), &[info]);
    }
    assert_eq!(outputs(&env, "--by agent"), ["opencode 300", "gemini 3", "pi 30"]);
    assert_eq!(
        env.json("usage")["total"],
        json!({ "input": 52, "output": 333, "cache_read": 68, "cache_write": 9 })
    );
    assert_eq!(env.json(&format!("brief pi:{B}"))["tokens"]["output"], 20);
}

#[test]
fn an_unknown_model_is_unpriced_until_the_user_gives_a_price() {
    let env = TestEnv::empty();
    let mut local = reply("m2", 1, 2_000);
    local["message"]["model"] = "Local/Coder".into();
    write(&env, &claude_file(A), &[prompt(&env), reply("m1", 1, 1_000), local]);
    let costs = |by: &str| {
        let rows = env.json(&format!("usage --by {by}"))["rows"].take();
        Value::from_iter(rows.as_array().unwrap().iter().map(|row| row["cost_usd"].clone()))
    };
    // 1,000 at $3, 1,000 at $15, 10,000 at $0.30, 200 at $3.75 and 100 at $6 for a million.
    assert_eq!((costs("model"), costs("day")), (json!([null, 0.02235]), json!([null])));
    insta::assert_snapshot!(["usage", "usage --by model"].map(|line| env.run(line).to_string()).concat());

    env.write(".config/baton/prices.toml", "\u{feff}[coder]\r\ninput = 0\r\noutput = 10\r\n");
    assert_eq!(costs("model"), json!([0.02, 0.02235]));
    for (text, cause) in [
        ("coder-1.5 = { input = 1, output = 1 }", "needs quotes"),
        ("coder = { input = 1 }", "line 1: missing field `output`"),
        ("a = { input = -1, output = 1 }", "a price of a"),
    ] {
        env.write(".config/baton/prices.toml", text);
        let run = env.run("usage");
        assert!(run.code == Some(1) && run.stderr.contains(cause), "{run}");
    }
}

#[test]
#[cfg(unix)]
fn limits_have_their_windows_and_end_with_their_reset_or_an_answer() {
    let mut env = TestEnv::empty();
    let mut windows = token_count(1, 1);
    windows["payload"]["rate_limits"] = json!({
        "primary": { "used_percent": 42.9, "window_minutes": 299, "resets_in_seconds": 7_200 },
        "secondary": { "used_percent": 85.0, "window_minutes": 10_080, "resets_at": RESET + 86_400 },
    });
    write(&env, &codex_file(A), &[codex_start(A, json!(null)), vec![windows]].concat());
    let quota = json!({ "status": "rejected", "resetsAt": RESET, "rateLimitType": "five_hour" });
    let refusal = json!({ "type": "assistant", "uuid": "e", "timestamp": at(4), "isApiErrorMessage": true, "quotaLimits": quota, "message": { "content": "Spent." } });
    write(&env, &claude_file(A), &[prompt(&env), refusal]);
    insta::assert_snapshot!(env.run_in_terminal("usage"));
    let claude = &env.json("usage")["limits"][0];
    let expected = json!({
        "agent": "claude", "limited": true, "resets_at": "2026-03-05T13:00:00Z", "seen_at": at(4),
        "windows": [{ "minutes": 300, "used_percent": 100, "resets_at": "2026-03-05T13:00:00Z" }],
    });
    assert_eq!(claude, &expected);

    env.vars.insert("BATON_TEST_NOW", "2026-03-05T13:00:00Z".into());
    assert_eq!(env.json("usage")["limits"][0]["limited"], false);
    write(&env, &claude_file(B), &[prompt(&env), reply("m1", 5, 1)]);
    assert_eq!(column(&env.json("usage")["limits"], "agent"), ["codex"]);
}

#[test]
fn an_agent_sees_the_tokens_of_its_own_project_only() {
    let mut env = with_claude();
    write(&env, &codex_file(A), &[codex_start(A, json!(null)), vec![token_count(7, 7)]].concat());
    assert_eq!(outputs(&env, "--by agent").len(), 2);
    env.vars.insert("CLAUDECODE", "1".into());
    assert_eq!(outputs(&env, "--by agent"), ["claude 54321"]);
}
