//! Bundles and offers for a host that is offline.

use serde_json::json;

use super::bundles::linked;
use crate::link::{fails, until};
use crate::support::column;

#[test]
fn a_bundle_and_an_offer_wait_through_a_restart_and_arrive_once() {
    let (mut desk, mut laptop) = linked("");
    laptop.stop();
    for _ in 0..2 {
        let sent = desk.test.json("send --to laptop --yes");
        assert_eq!((&sent["sent"], &sent["queued"]), (&json!(false), &json!(true)));
    }
    assert_eq!(desk.test.json("files send ramp.py --to laptop")["queued"], true);
    desk.test.json("files send hold.py --to laptop");
    desk.test.json("files cancel hold.py");
    assert!(desk.test.run("peers").stdout.contains("1 bundle, 1 offer waiting to be sent"));

    desk.restart_at("13:00:00");
    laptop.start();
    until("the outbox is empty", || !desk.test.run("peers").stdout.contains("outbox"));
    assert_eq!(column(&laptop.test.json("files")["transfers"], "name"), ["ramp.py"]);
    assert_eq!(laptop.test.json("files accept ramp.py")["state"], "verified");
    assert_eq!(column(&laptop.test.json("inbox")["received"], "title").len(), 1);
    laptop.test.json("resume inbox --in pi --apply --yes");
    assert_eq!(laptop.test.read("kiln/ramp.py"), "gain = 4\n");
}

#[test]
fn a_waiting_bundle_is_withdrawn_or_fails_with_its_reason() {
    let (mut desk, mut laptop) = linked("");
    laptop.stop();
    assert!(desk.test.run("send --to laptop --yes").stdout.contains("Queued for laptop, which is offline"));
    assert_eq!(
        desk.test.run("send --to laptop --withdraw").stdout,
        "Withdrew 1 bundle that was waiting for laptop\n"
    );
    assert_eq!(desk.test.json("peers")["peers"][0]["queued_bundles"], json!([]));

    desk.test.json("send --to laptop --yes");
    desk.stop();
    laptop.start();
    laptop.test.json("peers revoke desk");
    desk.start();
    until("it has failed", || {
        desk.test.run("peers").stdout.contains("not sent: the host no longer trusts this one")
    });
    fails(desk.test.run("send --to laptop --yes"), 1, "trust");
}

#[test]
fn a_bundle_that_later_work_has_overtaken_says_so() {
    let (desk, laptop) = linked("--mine");
    desk.test.json("send --to laptop --yes");
    super::Transcript::new("s1", desk.test.project.to_str().unwrap())
        .prompt(super::TODAY, "The kiln overshoots")
        .reply("2026-03-05T11:00:00Z", "The gain is three now.")
        .write(&desk.test, None);
    laptop.test.json("resume --host desk --in pi");
    let warnings = laptop.test.json("resume inbox --in pi")["warnings"].to_string();
    assert!(warnings.contains("this task has later work in pi:"), "{warnings}");
}
