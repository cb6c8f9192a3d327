//! Ordinary events get a right answer and a plain reason.

use std::fs;

use baton_live::Paths;

use super::{LOOPBACK, Machine, pair, until};
use crate::support::{TestEnv, column};

fn problem(machine: &Machine, with: &Machine) -> String {
    machine.peer(with)["problem"].as_str().unwrap_or_default().to_owned()
}

#[test]
fn the_command_that_starts_the_daemon_sees_the_other_hosts() {
    let (desk, mut laptop) = pair("--mine");
    let session = desk.session(1);
    laptop.stop();
    assert_eq!(laptop.test.json("peers")["peers"][0]["connected"], true);
    laptop.test.json("service stop");
    assert_eq!(column(&laptop.test.json("live")["sessions"], "id"), [session.key.id.as_str()]);
    laptop.test.json("service stop");
    assert_eq!(laptop.test.json("list --host all")["warnings"], serde_json::json!([]));
    laptop.test.json("service stop");
    laptop.test.json(&format!("tell {} hello", session.key.id));
    assert_eq!(desk.texts(&session, 1), ["hello"]);
    assert!(
        fs::read_to_string(Paths::new(&desk.env).log).unwrap().contains("has ended: reason=closed_by_peer")
    );
}

#[test]
fn a_copy_of_a_home_has_its_own_daemon_and_is_told_that_it_shares_a_key() {
    let (desk, laptop) = pair("--mine");
    let copy = TestEnv::empty();
    for (path, bytes) in
        laptop.test.files().into_iter().filter(|(path, _)| !path.to_string_lossy().contains("mailbox"))
    {
        copy.write(path.strip_prefix(&laptop.test.home).unwrap().to_str().unwrap(), bytes);
    }
    let mut copy = Machine::stopped(copy, "laptop", LOOPBACK);
    assert_eq!((copy.test.json("service status")["running"].as_bool(), &copy.id), (Some(false), &laptop.id));
    copy.start();
    until("the desk notices", || problem(&desk, &laptop).contains("two machines use this host's key"));
    until("one of them is told", || {
        [&laptop, &copy].iter().any(|it| problem(it, &desk).contains("the same key"))
    });
    assert!(desk.test.run("doctor").stdout.contains("two machines"));
}

#[test]
fn a_host_that_was_reinstalled_is_explained() {
    let (desk, mut laptop) = pair("");
    let address = laptop.overview()["host"]["addresses"][0].as_str().unwrap().to_owned();
    laptop.stop();
    let mut fresh =
        Machine::stopped(TestEnv::empty(), "laptop", &format!("mode = 'lan'\nlisten = '{address}'\n"));
    fresh.start();
    until("the desk says why", || problem(&desk, &laptop).contains("if baton was reinstalled there"));
}

#[test]
fn a_message_behind_a_full_queue_says_so_and_can_be_withdrawn() {
    let (desk, laptop) = pair("--mine");
    let session = desk.session(1);
    laptop.await_session(&session);
    let tell = |text: &str| laptop.client.send(None, &session.key.id, text, None).unwrap();
    let first = tell("first").id;
    (0..256).for_each(|number| drop(tell(&number.to_string())));
    let last = tell("last");
    assert!(last.detail.as_ref().is_some_and(|detail| detail.contains("has 256 messages")), "{last:?}");
    for id in [first, last.id] {
        assert_eq!(laptop.test.json(&format!("tell --withdraw {id}"))["state"], "failed");
    }
    assert_eq!(desk.texts(&session, 256), Vec::from_iter((0..256).map(|number| number.to_string())));
}
