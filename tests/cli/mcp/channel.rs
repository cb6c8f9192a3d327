use std::time::{Duration, Instant};

use serde_json::json;

use super::{Client, Home, TIMEOUT, daemon, id, show_in_claude};
use crate::support::{TestEnv, column};

fn wait_until_it_can_be_woken(env: &TestEnv, id: &str) {
    let began = Instant::now();
    let sessions = || daemon(env).sessions(None).unwrap_or_default();
    while !sessions().iter().any(|session| session.key.id == id && session.can_wake) {
        assert!(began.elapsed() < TIMEOUT, "{:?}", sessions());
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[test]
fn the_channel_delivers_to_whichever_session_is_showing() {
    let home = Home(TestEnv::empty());
    let env = &home.0;
    env.write(".config/baton/config.toml", "[claude]\nchannel = true\n");
    super::write_session(env, &id(1), 9, &["hello"]);
    show_in_claude(env, &id(1));
    let (mut claude, mut sender) = (Client::start(env, "claude"), Client::pi(env, &id(9)));
    assert_eq!(claude.hello["capabilities"]["experimental"], json!({ "claude/channel": {} }));
    assert_eq!(sender.hello["capabilities"], json!({ "tools": {} }));

    wait_until_it_can_be_woken(env, &id(1));
    let sent = sender.call("send", json!({ "session_id": id(1), "text": "before the clear" }));
    let pushed = claude.notification();
    assert_eq!(pushed["method"], "notifications/claude/channel");
    assert_eq!(
        pushed["params"]["meta"],
        json!({ "kind": "direct", "message_id": sent["message_id"], "session_id": id(9), "agent_type": "pi" })
    );
    assert!(pushed["params"]["content"].as_str().unwrap().ends_with("before the clear\n</baton-note>"));

    show_in_claude(env, &id(2));
    wait_until_it_can_be_woken(env, &id(2));
    let stale = sender.call("send", json!({ "session_id": id(1), "text": "for the old one" }));
    let fresh = sender.call("send", json!({ "session_id": id(2), "text": "for the new one" }));
    assert_eq!(claude.notification()["params"]["meta"]["message_id"], fresh["message_id"]);
    let waiting = sender.call("read_messages", json!({ "message_id": stale["message_id"] }));
    assert_eq!(column(&waiting["sent"], "state"), ["queued"]);
}
