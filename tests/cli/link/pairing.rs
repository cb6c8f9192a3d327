use baton_live::protocol::{DaemonCode, MessageState};
use serde_json::json;

use super::*;

#[test]
fn invite_and_join_start_the_daemons_and_grant_nothing() {
    let [desk, laptop] = ["desk", "laptop"].map(|name| Machine::stopped(TestEnv::empty(), name, LOOPBACK));
    let joined = laptop.test.json(&format!("join {}", desk.invite("invite")));
    assert_eq!(
        [&joined["host_id"], &joined["name"], &joined["connected"]],
        [&json!(desk.id), &json!("desk"), &json!(true)]
    );
    let listed = desk.test.json("peers");
    let peer = &listed["peers"][0];
    assert_eq!(
        [&peer["host_id"], &peer["name"], &peer["connected"]],
        [&json!(laptop.id), &json!("laptop"), &json!(true)]
    );
    assert_eq!(
        (&peer["grants"], &listed["invitations"]),
        (&json!(baton_state::hosts::Grants::default()), &json!([]))
    );
    assert_eq!(code(desk.client.dial(&laptop.id, "none")), DaemonCode::Unsupported);
    assert_eq!(code(desk.client.dial(&desk.id, "none")), DaemonCode::PeerUnavailable);
}

#[test]
fn a_code_works_once() {
    let [desk, laptop, third] = ["desk", "laptop", "third"].map(Machine::new);
    let join = format!("join {}", desk.invite("invite"));
    fails(desk.test.run(&join), 2, "this code was made here");
    laptop.test.json(&join);
    fails(third.test.run(&join), 1, "the invitation has been used");
    fails(laptop.test.run(&join), 1, "this code has been used");
    assert_eq!([desk.peer(&third), third.peer(&desk)], [Value::Null, Value::Null]);
}

#[test]
fn a_code_expires_or_is_withdrawn() {
    let (mut desk, laptop) = (Machine::new("desk"), Machine::new("laptop"));
    let (short, long) = (desk.invite("invite --expires 90s"), desk.invite("invite --expires 2h"));
    let withdrawn = desk.test.json("invite --expires 2h");
    let listed = desk.test.json("peers");
    assert_eq!(listed["invitations"].as_array().unwrap().len(), 3);
    assert!(!listed.to_string().contains("baton1_"));
    desk.test.json(&format!("peers revoke {}", withdrawn["id"].as_str().unwrap()));
    desk.restart_at("12:01:30");
    assert_eq!(desk.overview()["invitations"].as_array().unwrap().len(), 1);
    for code in [short.as_str(), withdrawn["code"].as_str().unwrap()] {
        fails(laptop.test.run(&format!("join {code}")), 1, "has expired or was revoked");
    }
    assert_eq!(laptop.test.json(&format!("join {long}"))["connected"], true);
}

#[test]
fn invitations_are_listed_and_withdrawn_apart_from_hosts() {
    let (desk, laptop) = pair("");
    let [kept, withdrawn] = [(); 2].map(|()| desk.test.json("invite")["id"].as_str().unwrap().to_owned());
    desk.test.json(&format!("peers revoke-invite {withdrawn}"));
    let listed = desk.test.run("peers invitations").stdout;
    assert!(listed.contains(&kept[..8]) && !listed.contains(&withdrawn[..8]), "{listed}");
    assert!(!listed.contains("laptop"), "{listed}");
    assert_ne!(desk.test.run(&format!("peers revoke-invite {}", laptop.id)).code, Some(0));
    assert_eq!(desk.peer(&laptop)["connected"], true);
}

#[test]
fn a_code_can_come_from_a_file_as_an_editor_saves_it() {
    let (desk, laptop) = (Machine::new("desk"), Machine::new("laptop"));
    laptop.test.write("code.txt", format!("\u{feff}{}\r\n", desk.invite("invite")));
    let code = fs::File::open(laptop.test.home.join("code.txt")).unwrap();
    let joined = laptop.test.baton("join --stdin").stdin(code).output().unwrap();
    assert!(joined.status.success(), "{joined:?}");
    assert_eq!(laptop.peer(&desk)["connected"], true);
}

#[test]
fn bad_input_is_refused_before_a_daemon_starts() {
    let mut test = TestEnv::empty();
    fails(test.run("join hello"), 2, "this is not a code");
    fails(test.run("join baton1_AAAAAAAAAAAA"), 2, "incomplete or mistyped");
    fails(test.run("invite --expires 8d"), 2, "from 1s to 7d");
    fails(test.run("invite --project nowhere"), 2, "is not a directory");
    fails(test.run("peers allow nobody --wake"), 4, "no linked host is called");
    test.vars.insert("CLAUDECODE", "1".into());
    for command in
        ["invite", "join x", "peers allow x --mine", "peers rename x y", "team create", "team invite"]
    {
        fails(test.run(command), 1, "does not run inside Claude Code");
    }
    assert!(test.files().is_empty());
}

#[test]
fn both_commands_say_what_they_grant() {
    let (desk, laptop) = (Machine::new("desk"), Machine::new("laptop"));
    assert!(desk.test.run("invite").stdout.contains("see no session"));
    let invited = desk.test.run("invite --mine").stdout;
    let command = invited.lines().find_map(|line| line.strip_prefix("  baton ")).unwrap();
    for said in [&invited, &laptop.test.run(command).stdout] {
        for grant in ["every session here that is not private", "start a turn", "read all of those sessions'"]
        {
            assert!(said.contains(grant), "{said}");
        }
    }
    assert_eq!(desk.peer(&laptop)["grants"], laptop.peer(&desk)["grants"]);
    assert_eq!(desk.peer(&laptop)["grants"]["mine"], true);
    let left = desk.test.json("peers deny laptop");
    assert_eq!(left["peers"][0]["grants"], json!(baton_state::hosts::Grants::default()));
}

#[test]
fn a_name_is_only_a_label() {
    let (desk, laptop) = pair("--mine");
    let namesake = Machine::new("laptop");
    desk.pair(&namesake, "", "");
    desk.session(1);
    assert_eq!([laptop.remote().len(), namesake.remote().len()], [1, 0]);
    fails(desk.test.run("peers allow laptop --wake"), 3, "matches 2 hosts");
    desk.test.json(&format!("peers rename {} other", &namesake.id[..8]));
    assert_eq!(desk.test.json("peers allow other --wake")["peers"][0]["host_id"], namesake.id);
}

#[test]
fn revocation_closes_the_link_and_drops_what_was_queued() {
    let (desk, mut laptop) = pair("--mine");
    let (here, there) = (desk.session(1), laptop.session(2));
    laptop.send(&there, &here, "unseen").unwrap();
    laptop.stop();
    let waiting = desk.send(&here, &there, "unsent").unwrap();
    desk.test.json("peers revoke laptop");
    assert_eq!((desk.fetch(&here), desk.remote()), (vec![], vec![]));
    assert_eq!(desk.receipt(&here, &waiting.id).state, MessageState::Failed);

    laptop.start();
    until("it is told why", || {
        laptop.peer(&desk)["problem"].to_string().contains("it has revoked this host")
    });
    let last = laptop.send(&there, &here, "after the end").unwrap();
    assert_eq!(laptop.receipt(&there, &last.id).state, MessageState::Failed);
    // A new pairing starts with no grants, and with nothing of the old one.
    desk.pair(&laptop, "", "");
    assert_eq!(laptop.peer(&desk)["grants"]["mine"], false);
    assert_eq!(laptop.client.receipts(Some(&there.key), None).unwrap()[0].state, MessageState::Failed);
    assert_eq!((desk.fetch(&here), laptop.fetch(&there)), (vec![], vec![]));

    desk.test.json("peers revoke laptop");
    laptop.await_link(&desk, false);
}

#[test]
fn no_old_code_undoes_a_revocation() {
    let (desk, mut laptop) = pair("");
    let [first, second] = [(); 2].map(|()| format!("join {}", desk.invite("invite --mine")));
    desk.test.json("peers revoke laptop");
    fails(laptop.test.run(&first), 1, "that host revoked this host after it made the invitation");
    assert_eq!(desk.peer(&laptop), Value::Null);

    laptop.restart_at("12:00:01");
    laptop.test.json("peers revoke desk");
    fails(laptop.test.run(&second), 1, "that host was revoked after it made this code");
}
