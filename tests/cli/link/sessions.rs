//! Seeing and messaging the sessions of another host.

use baton_live::protocol::{DaemonCode, MessageState, Presence};
use serde_json::json;

use super::*;
use crate::live::SECRET;

fn ids(machine: &Machine) -> Vec<String> {
    machine.remote().into_iter().map(|each| each.key.id).collect()
}

#[test]
fn a_message_crosses_redacted_with_its_host_and_is_then_seen() {
    let (desk, laptop) = pair("--mine");
    let (here, there) = (desk.session(1), laptop.session(2));
    let listed = desk.test.json("live");
    let row = listed["sessions"].as_array().unwrap().iter().find(|row| row["id"] == there.key.id).unwrap();
    assert_eq!([&row["host_id"], &row["host_name"]], [&json!(laptop.id), &json!("laptop")]);
    assert!(desk.test.run("live").stdout.contains("[on laptop, gets messages next turn]"));

    let sent = desk.send(&here, &there, &format!("use {SECRET}")).unwrap();
    assert_eq!((sent.state, sent.redactions), (MessageState::Queued, 1));
    until("it is handed over", || desk.client.health().unwrap().outbox.is_empty());
    let [got] = &laptop.fetch(&there)[..] else { panic!("not one message") };
    assert_eq!((&got.from, &got.host_id), (&Some(here.key.clone()), &Some(desk.id.clone())));
    assert!(got.text.starts_with("use [REDACTED") && !got.text.contains(SECRET));
    until("it is seen", || desk.receipt(&here, &sent.id).state == MessageState::Seen);

    assert!(desk.test.run("tell 00000002 from a person").stdout.contains(" on laptop"));
    assert_eq!(laptop.texts(&there, 1), ["from a person"]);
}

#[test]
fn a_host_sees_only_its_projects_and_never_a_private_session() {
    let (desk, laptop) = pair("");
    let project = desk.test.project.to_str().unwrap();
    let below = desk.session_in(1, &format!("{project}/src"));
    let (beside, private) = (desk.session_in(2, &format!("{project}-2")), desk.session(3));
    desk.client.set_private(&private.key, true).unwrap();
    let asker = laptop.session(4);
    assert_eq!(ids(&laptop), [""; 0]);
    assert_eq!(code(laptop.send(&asker, &below, "hello")), DaemonCode::SessionNotFound);

    desk.test.json("peers allow laptop --project .");
    until("the project is listed", || ids(&laptop) == [below.key.id.as_str()]);
    for hidden in [&beside, &private] {
        assert_eq!(code(laptop.send(&asker, hidden, "hello")), DaemonCode::SessionNotFound);
        assert!(!desk.client.admits(&laptop.id, &hidden.key).unwrap());
    }

    // Now that it knows the id, only the serving host stands in its way.
    desk.test.json("peers deny laptop --project .");
    until("nothing is listed", || ids(&laptop).is_empty());
    assert_eq!(code(laptop.send(&asker, &below, "hello")), DaemonCode::SessionNotFound);
    assert_eq!(desk.fetch(&below), []);
}

#[test]
fn a_session_that_writes_first_can_be_answered() {
    let (desk, laptop) = (Machine::new("desk"), Machine::new("laptop"));
    desk.pair(&laptop, "--all-projects", "");
    let (here, there) = (desk.session(1), laptop.session(2));
    assert_eq!(code(desk.send(&here, &there, "too early")), DaemonCode::SessionNotFound);
    laptop.send(&there, &here, "question").unwrap();
    assert_eq!(desk.texts(&here, 1), ["question"]);
    desk.send(&here, &there, "answer").unwrap();
    assert_eq!((laptop.texts(&there, 1), desk.remote()), (vec!["answer".to_owned()], vec![]));
}

#[test]
fn starting_a_turn_is_a_permission_of_its_own() {
    let (desk, laptop) = pair("--all-projects");
    let (idle, neighbour, asker) = (desk.session(1), desk.session(2), laptop.session(3));
    let mut pushes = desk.client.listen(announcement(&idle.key)).unwrap();
    laptop.await_session(&idle);
    assert!(laptop.remote().iter().all(|each| !each.can_wake));
    let sent = laptop.send(&asker, &idle, "waits").unwrap();
    until("it says why", || {
        laptop.receipt(&asker, &sent.id).detail.is_some_and(|it| it.contains("next turn"))
    });
    // Pushes keep their order, so the first was passed over.
    desk.send(&neighbour, &idle, "local").unwrap();
    assert_eq!(pushes.receive().unwrap().text, "local");
    let at_next_turn = desk.client.fetch(&idle.key, Scope::Queued, usize::MAX).unwrap().messages;
    assert_eq!(at_next_turn.iter().map(|message| &message.text).collect::<Vec<_>>(), ["waits"]);

    desk.test.json("peers allow laptop --wake");
    laptop.send(&asker, &idle, "wakes").unwrap();
    assert_eq!(pushes.receive().unwrap().text, "wakes");
}

#[test]
fn messages_wait_in_the_outbox_and_outlast_both_daemons() {
    let (mut desk, mut laptop) = pair("--mine");
    let (here, there) = (desk.session(1), laptop.session(2));
    desk.await_session(&there);
    laptop.stop();
    desk.await_link(&laptop, false);
    assert_eq!(desk.remote()[0].presence, Presence::Offline);
    for text in ["one", "two", "three"] {
        assert!(desk.send(&here, &there, text).unwrap().detail.unwrap().contains("outbox"));
    }
    desk.kill();
    desk.start();
    assert_eq!(desk.test.json("peers")["peers"][0]["outbox"], 3);
    laptop.start();
    assert_eq!(laptop.texts(&there, 3), ["one", "two", "three"]);
    until("the outbox is empty", || desk.client.health().unwrap().outbox.is_empty());
    assert_eq!(laptop.fetch(&there), []);
}

#[test]
fn nothing_is_passed_on_to_a_third_host() {
    let (desk, laptop) = pair("--mine");
    let third = Machine::new("third");
    desk.pair(&third, "--mine", "--mine");
    let (middle, near, far) = (desk.session(1), laptop.session(2), third.session(3));
    desk.await_session(&far);
    laptop.await_session(&middle);
    assert_eq!((ids(&laptop), laptop.peer(&third)), (vec![middle.key.id], Value::Null));
    assert_eq!(code(laptop.send(&near, &far, "hello")), DaemonCode::SessionNotFound);
    assert_eq!(
        code(desk.client.deliver(&laptop.id, Some(&near.key), &far.key, "hello")),
        DaemonCode::SessionNotFound
    );
    assert_eq!(code(laptop.client.dial(&third.id, "live")), DaemonCode::PeerUnavailable);
}

#[test]
fn one_id_on_two_hosts_routes_nowhere_until_its_host_is_named() {
    let (desk, laptop) = pair("--mine");
    let (sender, here, there) = (desk.session(1), desk.session(2), laptop.session(2));
    desk.await_session(&there);
    assert_eq!(desk.remote()[0].presence, Presence::Ambiguous);
    assert_eq!(code(desk.send(&sender, &there, "which?")), DaemonCode::SessionAmbiguous);
    fails(desk.test.run(&format!("tell {} which", here.key.id)), 3, &format!("@{}", &laptop.id[..12]));
    let send =
        |host: &str| desk.client.send(Some(&sender.key), &format!("{}@{host}", here.key.id), host, None);
    assert_eq!(code(send("laptop")), DaemonCode::InvalidArgument);
    fails(desk.test.run(&format!("tell {}@laptop which", here.key.id)), 4, "characters of the host's");
    send("local").and(send(&laptop.id)).unwrap();
    assert_eq!([desk.texts(&here, 1), laptop.texts(&there, 1)], [["local"], [laptop.id.as_str()]]);
}

#[test]
fn two_hosts_cannot_keep_each_other_talking() {
    let machine = |name| Machine::with(TestEnv::empty(), name, "[live]\nreply_depth = 2\n");
    let (desk, laptop) = (machine("desk"), machine("laptop"));
    desk.pair(&laptop, "--mine", "--mine");
    let (here, there) = (desk.session(1), laptop.session(2));
    desk.send(&here, &there, "one").unwrap();
    laptop.texts(&there, 1);
    laptop.send(&there, &here, "two").unwrap();
    desk.texts(&here, 1);
    assert_eq!(code(desk.send(&here, &there, "three")), DaemonCode::ReplyDepth);
}

#[test]
fn a_title_is_shown_live_only_to_a_host_that_may_read_the_prompts() {
    for (flags, is_shown) in [("--all-projects --history", false), ("--mine", true)] {
        let (desk, laptop) = pair(flags);
        let session = desk.session(1);
        let title =
            serde_json::json!({ "type": "ai-title", "aiTitle": "The layoffs", "sessionId": session.key.id });
        crate::store::append(&session.path, &format!("{title}\n"));
        until("the title is read", || desk.test.run("live").stdout.contains("layoffs"));
        laptop.await_session(&session);
        assert_eq!(laptop.test.run("live").stdout.contains("layoffs"), is_shown, "{flags}");
    }
}
