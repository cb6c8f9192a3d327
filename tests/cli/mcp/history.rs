use serde_json::{Value, json};

use super::{Client, daemon, id, show_in_claude, write_session};
use crate::support::{TestEnv, column, texts};

const READ: &str = "read_session_history";
const FIXTURE: &str = "3f2a9c1e-0000-4000-8000-00000000c1a0";

fn numbered(count: usize) -> Vec<String> {
    (1..=count).map(|number| format!("turn {number}")).collect()
}

#[test]
fn every_agents_session_reads_as_show_has_it_without_reasoning_or_a_daemon() {
    let env = TestEnv::with_sessions().with_all_history();
    let mut client = Client::start(&env, "gemini");
    let sessions = env.json("list --subagents")["sessions"].take();
    let mut withheld = 0;
    for (id, agent) in column(&sessions, "id").into_iter().zip(column(&sessions, "agent")) {
        let page = client.call(READ, json!({ "session_id": id, "agent_type": agent }));
        let shown = env.json(&format!("show {agent}:{id} --redact"));
        assert_eq!(texts(&page, "prompt"), texts(&shown, "prompt"));
        assert_eq!(texts(&page, "assistant_text"), texts(&shown, "reply"));
        assert_eq!(texts(&page, "tool_summary").len(), texts(&shown, "tool").len());
        assert_eq!(texts(&page, "reasoning"), [""; 0]);
        assert_eq!(page["coverage"]["skipped_records"], texts(&shown, "reasoning").len());
        withheld += texts(&shown, "reasoning").len();
    }
    assert!(withheld > 0);
    assert!(daemon(&env).health().is_err());
}

#[test]
fn a_session_is_named_by_its_exact_id_and_never_by_a_path() {
    let env = TestEnv::with_sessions().with_all_history();
    let mut client = Client::codex(&env, "me");
    env.write("kiln/notes", "user: hello\nassistant: hi\n");
    for id in ["3f2a9c1e", "notes", &format!("codex:{FIXTURE}")] {
        assert_eq!(client.refusal(READ, json!({ "session_id": id })), "SESSION_NOT_FOUND");
    }
    let twin = "019c0000-0000-7000-8000-0000000000f1";
    write_session(&env, twin, 9, &["hello"]);
    assert_eq!(client.refusal(READ, json!({ "session_id": twin })), "SESSION_AMBIGUOUS");
    assert_eq!(
        texts(&client.call(READ, json!({ "session_id": format!("claude:{twin}") })), "prompt"),
        ["hello"]
    );
}

#[test]
fn pages_start_anywhere_and_end_where_the_first_one_saw_the_end() {
    let env = TestEnv::empty();
    write_session(&env, &id(1), 9, &numbered(7));
    let mut client = Client::codex(&env, "me");
    let first = client.call(READ, json!({ "session_id": id(1), "position": 3, "limit": 3 }));
    assert_eq!(column(&first["events"], "text"), ["turn 3", "turn 4", "turn 5"]);

    write_session(&env, &id(1), 9, &numbered(10));
    let second = client.call(READ, json!({ "session_id": id(1), "cursor": first["next_cursor"] }));
    assert_eq!(column(&second["events"], "text"), ["turn 6", "turn 7"]);
    assert_eq!((&second["next_cursor"], &second["snapshot"]), (&Value::Null, &first["snapshot"]));

    let last = client.call(READ, json!({ "session_id": id(1), "position": -2 }));
    assert_eq!(column(&last["events"], "event_id"), ["9", "10"]);
    for position in [0, 11] {
        assert_eq!(
            client.refusal(READ, json!({ "session_id": id(1), "position": position })),
            "INVALID_ARGUMENT"
        );
    }
}

#[test]
fn a_cursor_notices_another_session_an_edit_and_a_rewrite() {
    let env = TestEnv::empty();
    [1, 2].into_iter().for_each(|number| write_session(&env, &id(number), 9, &numbered(4)));
    let mut client = Client::codex(&env, "me");
    let cursor = client.call(READ, json!({ "session_id": id(1), "limit": 2 }))["next_cursor"].take();
    let mut refusal =
        |number, cursor: &Value| client.refusal(READ, json!({ "session_id": id(number), "cursor": cursor }));
    assert_eq!(refusal(2, &cursor), "INVALID_CURSOR");
    assert_eq!(refusal(1, &cursor.as_str().unwrap().replacen('2', "1", 1).into()), "INVALID_CURSOR");
    write_session(&env, &id(1), 9, &numbered(3));
    assert_eq!(refusal(1, &cursor), "SOURCE_CHANGED");
    write_session(&env, &id(1), 9, &["same 1", "same 2", "same 3", "same 4"]);
    assert_eq!(refusal(1, &cursor), "SOURCE_CHANGED");
}

#[test]
fn large_events_are_clipped_and_counted_in_bounded_pages() {
    let env = TestEnv::empty();
    write_session(&env, &id(1), 9, &vec!["灯塔 ".repeat(3000); 20]);
    let mut client = Client::codex(&env, "me");
    let (mut cursor, mut positions) = (Value::Null, Vec::new());
    loop {
        let mut page = client.call(READ, json!({ "session_id": id(1), "cursor": cursor }));
        assert!(page.to_string().len() < 36 << 10);
        let events = column(&page["events"], "event_id");
        assert_eq!(page["coverage"]["gaps"], json!([{ "code": "event_too_large", "count": events.len() }]));
        positions.extend(events.iter().map(|position| position.parse::<usize>().unwrap()));
        cursor = page["next_cursor"].take();
        if cursor.is_null() {
            break;
        }
    }
    assert_eq!(positions, (1..=20).collect::<Vec<_>>());
    let alone = client.call(READ, json!({ "session_id": id(1), "limit": 1 }));
    assert_eq!(alone["events"][0]["text"].as_str().unwrap().matches("灯塔").count(), 3000);
}

#[test]
fn the_brief_and_the_hand_off_are_of_whichever_session_is_showing() {
    let env = TestEnv::empty();
    write_session(&env, &id(1), 9, &["fix the rounding", "it is fixed"]);
    write_session(&env, &id(2), 10, &["add shipping", "it is added"]);
    let mut client = Client::start(&env, "claude");
    show_in_claude(&env, &id(1));
    assert_eq!(client.call("get_brief", json!({}))["objective"], "fix the rounding");
    show_in_claude(&env, &id(2));
    let brief = client.call("get_brief", json!({}));
    assert_eq!(
        (&brief["last_reply"], &brief["session"]["live_status"]),
        (&json!("it is added"), &json!("live"))
    );

    let handed = client.call("hand_off", json!({ "agent": "gemini" }));
    let (copy, project) = (handed["id"].as_str().unwrap(), env.project.to_str().unwrap());
    assert_eq!((&handed["command"], &handed["cwd"]), (&json!(["gemini", "--resume", copy]), &json!(project)));
    let enter = if cfg!(windows) { format!("cd '{project}';") } else { format!("cd {project} &&") };
    assert_eq!(handed["shell_command"], format!("{enter} gemini --resume {copy}"));
    assert_eq!(texts(&env.json(&format!("show {copy}")), "prompt"), ["add shipping"]);
    assert_eq!(client.refusal("hand_off", json!({ "agent": "pi", "cwd": "/no/such" })), "INVALID_ARGUMENT");
    assert!(daemon(&env).health().is_err());
}
