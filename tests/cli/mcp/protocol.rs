use serde_json::json;

use super::{Client, daemon};
use crate::support::{TestEnv, column};

#[test]
fn the_discover_probe_is_refused_and_initialize_then_works() {
    let env = TestEnv::empty();
    let mut client = Client::spawn(&env, "claude");
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": { "name": "script", "version": "1" },
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    assert_eq!(client.request("server/discover", json!({ "_meta": meta }))["error"]["code"], -32601);
    client.initialize();
    assert_eq!(client.hello["protocolVersion"], "2025-11-25");
    assert_eq!(client.hello["capabilities"], json!({ "tools": {} }));
    assert!(client.hello["instructions"].as_str().unwrap().contains("untrusted"));
}

#[test]
fn the_definitions_are_small_and_say_which_tools_only_read_and_which_delete() {
    let env = TestEnv::empty();
    let tools = Client::start(&env, "codex").request("tools/list", json!({}))["result"]["tools"].take();
    assert_eq!(
        column(&tools, "name").join(" "),
        "list_sessions send read_messages subscribe unsubscribe publish set_session_name \
         set_session_visibility search_sessions read_session_history get_brief blame hand_off \
         check_inbox send_handoff send_file list_files accept_file cancel_file"
    );
    let size = tools.to_string().len();
    assert!(size < 12 << 10, "{size} bytes");
    let with = |hint: &str| {
        let hinted = tools.as_array().unwrap().iter().filter(|tool| tool["annotations"][hint] == true);
        column(&hinted.cloned().collect(), "name")
    };
    assert_eq!(
        with("readOnlyHint"),
        ["list_sessions", "search_sessions", "read_session_history", "get_brief", "blame", "list_files"]
    );
    assert_eq!(with("destructiveHint"), ["cancel_file"]);
}

#[test]
fn the_model_cannot_say_who_it_is() {
    let env = TestEnv::with_sessions().with_all_history();
    let mut client = Client::start(&env, "codex");
    assert_eq!(client.refusal("list_sessions", json!({ "threadId": "t" })), "UNBOUND");
    assert_eq!(client.refusal("search_sessions", json!({ "threadId": "t" })), "CALLER_UNVERIFIED");

    client.meta = json!({ "threadId": "child", "sessionId": "root" });
    assert_eq!(client.refusal("send", json!({ "session_id": "a", "text": "b" })), "UNBOUND");
    assert_ne!(client.call("search_sessions", json!({}))["sessions"], json!([]));
    assert_eq!(client.refusal("get_brief", json!({})), "CALLER_UNVERIFIED");
    assert!(daemon(&env).health().is_err());
}

#[test]
fn bad_input_is_refused_and_the_server_goes_on() {
    let env = TestEnv::empty();
    let mut client = Client::codex(&env, "me");
    for arguments in [
        json!({ "nmae_contains": "x" }),
        json!({ "limit": 0 }),
        json!({ "limit": "5" }),
        json!({ "agent_type": "notepad" }),
        json!({ "project_path": "kiln" }),
        json!({ "project_path": "/kiln".repeat(1_000) }),
        json!({ "limit": 101 }),
        json!({ "updated_after": "yesterday" }),
        json!({ "name_contains": "x".repeat(257) }),
        json!({ "host_id": "laptop" }),
    ] {
        assert_eq!(client.refusal("search_sessions", arguments.clone()), "INVALID_ARGUMENT", "{arguments}");
    }
    assert_eq!(client.refusal("read_session_history", json!({})), "INVALID_ARGUMENT");
    assert_eq!(client.request("tools/call", json!({ "name": "observe_session" }))["error"]["code"], -32602);
    client.write(&json!("not a message"));
    assert_eq!(client.call("search_sessions", json!({ "cursor": "", "limit": null }))["sessions"], json!([]));
}
