use serde_json::json;

use super::{Client, id};
use crate::link::pair;

#[test]
fn the_live_tools_reach_a_session_of_another_host() {
    let (desk, laptop) = pair("--mine");
    let (mut here, mut there) = (Client::pi(&laptop.test, &id(1)), Client::pi(&desk.test, &id(2)));
    there.call("list_sessions", json!({}));
    let listed = here.call("list_sessions", json!({}));
    let identity = &listed["sessions"][0]["identity"];
    assert_eq!(
        [&identity["session_id"], &identity["host_id"], &identity["host"]],
        [&json!(id(2)), &json!(desk.id), &json!("desk")]
    );

    let sent = here.call("send", json!({ "session_id": id(2), "text": "tax is included" }));
    assert_eq!(sent["host_id"], desk.id);
    let read = &there.call("read_messages", json!({}))["messages"][0];
    assert_eq!([&read["message_id"], &read["host_id"]], [&sent["message_id"], &json!(laptop.id)]);
    let from = format!("on another machine (host {}, labelled \"laptop\")", &laptop.id[..12]);
    assert!(read["text"].as_str().unwrap().contains(&from), "{read}");
}
