use serde_json::{Value, json};

use super::{Client, id, write_session};
use crate::support::{TestEnv, column};

const SEARCH: &str = "search_sessions";

fn three_sessions() -> TestEnv {
    let env = TestEnv::empty();
    write_session(&env, &id(1), 9, &["why is the cart empty", "the discount rounding is off"]);
    write_session(&env, &id(2), 10, &["add shipping"]);
    write_session(&env, &id(3), 11, &["rounding again"]);
    env
}

fn ids(found: &Value) -> Vec<String> {
    column(&found["sessions"], "session_id")
}

#[test]
fn a_hit_has_a_row_and_a_position_that_history_takes() {
    let env = three_sessions();
    let mut client = Client::codex(&env, "me");
    assert_eq!(
        client.call(SEARCH, json!({ "query": "discount round" }))["sessions"],
        json!([{
            "session_id": id(1),
            "agent_type": "claude",
            "project_path": env.project,
            "display_name": "kiln",
            "session_name": "kiln · claude · 00000001",
            "name_source": "fallback",
            "task": format!("claude:{}", id(1)),
            "is_head": true,
            "started_at": "2026-03-01T09:00:00Z",
            "last_activity_at": "2026-03-01T09:00:01Z",
            "history_availability": "available",
            "availability_reasons": [],
            "live_status": "not_discovered",
            "delivery_capable": false,
            "matches": [{ "position": 2, "field": "reply", "snippet": "the discount rounding is off" }],
        }])
    );
    let page = client.call("read_session_history", json!({ "session_id": id(1), "position": 2 }));
    assert_eq!(column(&page["events"], "text"), ["the discount rounding is off"]);
}

#[test]
fn every_filter_must_match() {
    let env = three_sessions();
    let mut client = Client::codex(&env, "me");
    for (filters, expected) in [
        (json!({ "project_path": env.project }), &[3, 2, 1][..]),
        (json!({ "project_path": env.home }), &[]),
        (json!({ "agent_type": "codex" }), &[]),
        (json!({ "session_id": id(2) }), &[2]),
        (json!({ "name_contains": "CLAUDE · 00000003" }), &[3]),
        (json!({ "updated_after": "2026-03-01T10:00:00Z", "updated_before": "2026-03-01T11:00:00Z" }), &[2]),
        (json!({ "query": "rounding", "updated_before": "2026-03-01T11:00:00Z" }), &[1]),
    ] {
        let expected: Vec<String> = expected.iter().copied().map(id).collect();
        assert_eq!(ids(&client.call(SEARCH, filters.clone())), expected, "{filters}");
    }
}

#[test]
fn pages_keep_the_order_of_the_first() {
    let env = three_sessions();
    let mut client = Client::codex(&env, "me");
    let first = client.call(SEARCH, json!({ "limit": 2 }));
    assert_eq!(ids(&first), [id(3), id(2)]);
    write_session(&env, &id(1), 12, &["now the newest"]);
    let cursor = &first["next_cursor"];
    let second = client.call(SEARCH, json!({ "limit": 2, "cursor": cursor }));
    assert_eq!((ids(&second), &second["next_cursor"]), (vec![id(1)], &Value::Null));
    assert_eq!(client.refusal(SEARCH, json!({ "query": "cart", "cursor": cursor })), "INVALID_CURSOR");
    assert_eq!(Client::codex(&env, "me").refusal(SEARCH, json!({ "cursor": cursor })), "CURSOR_EXPIRED");
}
