//! `--host` and `host_id`, over a real link.

use baton_link::GrantChange;
use baton_link::control::ControlCommand;
use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{TODAY, Transcript, sample};
use crate::link::{Machine, pair};
use crate::mcp::Client;
use crate::support::{column, texts};

/// `peers allow --project` takes only a directory that exists, and a snapshot needs a fixed one.
fn share_the_kiln(desk: &Machine, laptop: &Machine) {
    let sharing = GrantChange { projects: vec!["/work/kiln".to_owned()], ..GrantChange::default() };
    desk.client
        .control::<Value>(&ControlCommand::Allow { host_ids: vec![laptop.id.clone()], sharing })
        .unwrap();
}

#[test]
fn the_commands_show_what_the_host_shares() {
    let (desk, laptop) = pair("");
    sample(&desk.test, "3f2a9c1e", "/work/kiln");
    Transcript::new("3f2b0000", "/work/glaze")
        .prompt(TODAY, "Mix the glaze")
        .reply(TODAY, "Done")
        .write(&desk.test, None);
    share_the_kiln(&desk, &laptop);
    let mut transcript = String::new();
    let mut run = |grant: &str, commands: &[&str]| {
        if !grant.is_empty() {
            desk.test.json(&format!("peers allow laptop {grant}"));
            transcript += &format!("# desk allows {grant}\n");
        }
        for command in commands {
            transcript += &format!(
                "$ baton {command} --host desk\n{}\n",
                laptop.test.run(&format!("{command} --host desk"))
            );
        }
    };
    run("", &["list"]);
    run("--history", &["list", "search word", "show 3f2", "brief", "show 3f2b", "resume --dry-run"]);
    run(
        "--all-projects --full-history",
        &["list -p glaze", "search -k output word", "show 3f2", "show 9c1e -e 2..2", "brief"],
    );
    assert_snapshot!(transcript);

    let shown = laptop.test.json("show 3f2a --host desk --last 1");
    assert_eq!(shown["origin"], json!({ "host_id": desk.id, "name": "desk" }));
    assert_eq!((&shown["events"][0]["position"], &shown["total_events"]), (&json!(3), &json!(3)));
    assert_eq!(laptop.test.run("list --host nobody").code, Some(4));
    assert_eq!(laptop.test.json("list")["sessions"], json!([]));
}

#[test]
fn long_lists_and_sessions_come_in_pages() {
    let (desk, laptop) = pair("--mine");
    for number in 0..120 {
        Transcript::new(&format!("s{number}"), "/work/kiln")
            .reply(TODAY, "Hello")
            .write(&desk.test, Some("Short"));
    }
    let text =
        |number: usize| format!("{number}{}", " 9".repeat(if number == 2 { 1_100_000 } else { 500_000 }));
    (0..6)
        .fold(Transcript::new("long", "/work/kiln"), |all, number| all.reply(TODAY, &text(number)))
        .write(&desk.test, Some("Long"));

    let mut ids = column(&laptop.test.json("list --host desk")["sessions"], "id");
    ids.sort();
    ids.dedup();
    assert_eq!(ids.len(), 121);
    let shown = laptop.test.json("show long --host desk");
    let is_whole: Vec<bool> =
        texts(&shown, "reply").iter().enumerate().map(|(number, got)| *got == text(number)).collect();
    assert_eq!(is_whole, [true, true, false, true, true, true]);
    assert_eq!(shown["warnings"], json!(["desk cut 1 large event short"]));
}

#[test]
fn the_tools_take_a_host_id() {
    let (desk, laptop) = pair("");
    sample(&desk.test, "s1", "/work/kiln");
    let mut agent = Client::pi(&laptop.test, "asker");
    let (host, session) = (json!({ "host_id": desk.id }), json!({ "host_id": desk.id, "session_id": "s1" }));
    assert_eq!(agent.refusal("search_sessions", host.clone()), "REMOTE_HISTORY_DISABLED");
    for (host_id, code) in [
        ("desk", "INVALID_ARGUMENT"),
        (&laptop.id, "INVALID_ARGUMENT"),
        (&"0".repeat(64), "PEER_UNAVAILABLE"),
    ] {
        assert_eq!(agent.refusal("search_sessions", json!({ "host_id": host_id })), code);
    }

    share_the_kiln(&desk, &laptop);
    desk.test.json("peers allow laptop --history=claude --lookback 2");
    let found = agent.call("search_sessions", json!({ "host_id": desk.id, "query": "gain" }));
    let mut read = agent.call("read_session_history", session.clone());
    // It may differ between builds.
    read["snapshot"]["id"] = "HASH".into();
    assert_eq!(agent.call("get_brief", session.clone())["objective"], json!(null));
    assert_snapshot!(format!("{:#}\n{read:#}", found["sessions"]).replace(&desk.id, "DESK"));
    assert_eq!(agent.refusal("get_brief", host), "INVALID_ARGUMENT");
    let withheld = json!({ "host_id": desk.id, "session_id": "s1", "agent_type": "pi" });
    assert_eq!(agent.refusal("read_session_history", withheld), "POLICY_DENIED");

    desk.test.json("peers revoke laptop");
    assert_eq!(agent.refusal("read_session_history", session), "PEER_UNAVAILABLE");
}
