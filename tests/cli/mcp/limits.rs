//! The limits that the server itself sets. Those of the history are tested in its crate.

use serde_json::{Value, json};

use super::{Client, Home, id, write_session};
use crate::support::TestEnv;

fn count(list: &Value) -> usize {
    list.as_array().unwrap().len()
}

#[test]
fn a_line_over_16_mib_is_refused_and_the_server_goes_on() {
    let env = TestEnv::empty();
    let mut client = Client::codex(&env, "me");
    let call = json!({ "name": "search_sessions", "arguments": { "query": "x".repeat(16 << 20) } });
    assert_eq!(client.request("tools/call", call)["error"]["code"], -32600);
    assert_eq!(client.call("search_sessions", json!({}))["sessions"], json!([]));
}

#[test]
fn pages_have_a_default_size_and_a_largest_one() {
    let env = TestEnv::empty();
    (1..=21).for_each(|number| write_session(&env, &id(number), 9, &["hello"; 51]));
    let mut client = Client::codex(&env, "me");
    let found = client.call("search_sessions", json!({}));
    let page = client.call("read_session_history", json!({ "session_id": id(1) }));
    assert_eq!((count(&found["sessions"]), count(&page["events"])), (20, 50));
    assert!(found["next_cursor"].is_string() && page["next_cursor"].is_string());
    let read = |limit: usize| json!({ "session_id": id(1), "limit": limit });
    assert_eq!(count(&client.call("read_session_history", read(200))["events"]), 51);
    assert_eq!(client.refusal("read_session_history", read(201)), "INVALID_ARGUMENT");
}

#[test]
fn long_messages_are_cut_or_refused_and_read_a_few_at_a_time() {
    let home = Home(TestEnv::empty());
    let (mut sender, mut recipient) = (Client::pi(&home.0, &id(1)), Client::pi(&home.0, &id(2)));
    recipient.call("list_sessions", json!({}));
    let message = |word: &str, kib: usize| json!({ "session_id": id(2), "text": word.repeat(kib << 8) });
    assert_eq!(sender.refusal("send", message("fire", 257)), "INVALID_ARGUMENT");
    for (word, kib) in [("one ", 256), ("two ", 8), ("six ", 8), ("ten ", 8)] {
        assert_eq!(sender.call("send", message(word, kib))["truncated"], true);
    }
    let mut read = || {
        let read = recipient.call("read_messages", json!({}));
        (count(&read["messages"]), read["remaining"].as_u64().unwrap())
    };
    assert_eq!([read(), read()], [(3, 1), (1, 0)]);
}
