//! Following a session of another host.

use baton_live::protocol::{DaemonCode, FeedFilter, MessageKind};
use serde_json::json;

use super::*;

/// Subscribes with no gathering, and returns once the feed has begun.
pub fn subscribe(machine: &Machine, session: &Session, to: &Session) {
    let filter = serde_json::from_value(json!({ "window": 0 })).unwrap();
    machine.client.subscribe(&session.key, &to.key.id, filter).unwrap();
    await_feed(machine, session, true);
}

fn await_feed(machine: &Machine, session: &Session, is_following: bool) {
    until("the feed has begun or ended", || {
        machine.client.status(&session.key).unwrap().subscriptions[0].is_following == is_following
    });
}

#[test]
fn a_subscriber_and_a_follower_get_replies_and_no_prompts() {
    let (desk, laptop) = pair("--all-projects");
    let (author, reader) = (desk.session(1), laptop.session(2));
    subscribe(&laptop, &reader, &author);
    let mut follower = laptop.client.follow(&author.key.id, FeedFilter::default()).unwrap();
    author.prompt("a prompt");
    author.reply("Done.");
    desk.client.publish(&author.key, "It is merged.", None).unwrap();
    assert_eq!(laptop.texts(&reader, 2), ["Done.", "It is merged."]);
    let first = follower.receive().unwrap();
    assert_eq!(
        (first.kind, first.text.as_str(), first.host_id),
        (MessageKind::Activity, "Done.", Some(desk.id.clone()))
    );
    assert_eq!(follower.receive().unwrap().kind, MessageKind::Announcement);

    laptop.test.json("peers revoke desk");
    assert_eq!(code(follower.receive()), DaemonCode::PeerUnavailable);
}

#[test]
fn what_is_said_while_hidden_never_crosses() {
    let (desk, laptop) = pair("--all-projects");
    let (author, reader) = (desk.session(1), laptop.session(2));
    subscribe(&laptop, &reader, &author);
    let set_private = |is_private| drop(desk.client.set_private(&author.key, is_private).unwrap());
    let grant = |verb: &str| drop(desk.test.json(&format!("peers {verb} laptop --all-projects")));
    let set_denied = |is_denied| grant(if is_denied { "deny" } else { "allow" });
    for hide in [&set_private as &dyn Fn(bool), &set_denied] {
        hide(true);
        await_feed(&laptop, &reader, false);
        author.reply("Hidden.");
        hide(false);
        await_feed(&laptop, &reader, true);
        author.reply("Shown.");
        let mut texts = Vec::new();
        until("the reply has come", || {
            texts.extend(laptop.fetch(&reader).into_iter().map(|message| message.text));
            texts.iter().any(|text| text.contains("Shown."))
        });
        assert!(
            texts[0].contains("events may be missing") && !texts.concat().contains("Hidden."),
            "{texts:?}"
        );
    }
}

#[test]
fn what_was_gathered_for_an_absent_host_goes_with_its_grant() {
    let (desk, laptop) = pair("--all-projects");
    let (author, reader) = (desk.session(1), laptop.session(2));
    subscribe(&laptop, &reader, &author);
    laptop.test.json("setup --yes --network local");
    await_feed(&laptop, &reader, false);
    desk.test.json("peers deny laptop");
    assert_eq!(desk.client.publish(&author.key, "Hidden.", None).unwrap(), 0);
    desk.test.json("peers allow laptop --all-projects");
    laptop.test.json("setup --yes --network lan");
    await_feed(&laptop, &reader, true);
    desk.client.publish(&author.key, "Shown.", None).unwrap();
    assert_eq!(laptop.texts(&reader, 2), ["The feed was interrupted, so events may be missing.", "Shown."]);
}

#[test]
fn follow_says_when_the_host_is_offline_and_when_it_is_back() {
    let (mut desk, laptop) = pair("--all-projects");
    let author = desk.session(1);
    laptop.await_session(&author);
    desk.stop();
    let said = laptop.test.home.join("said");
    let mut command = laptop.test.baton(&format!("follow {}", author.key.id));
    let mut follower =
        command.stdout(std::process::Stdio::null()).stderr(fs::File::create(&said).unwrap()).spawn().unwrap();
    let has_said = |words: &str| fs::read_to_string(&said).unwrap().ends_with(words);
    until("it says so", || has_said("warning: desk is offline; the feed goes on when it is back\n"));
    desk.start();
    until("it says so too", || has_said("desk is back.\n"));
    follower.kill().unwrap();
    follower.wait().unwrap();
}
