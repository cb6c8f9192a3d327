//! `resume --host` and `send --to` a host, with real git.

use std::fs;

use baton_remote::{RemoteCode, RemoteHost};
use baton_state::hosts::Grants;
use serde_json::{Value, json};

use super::{Home, Wire, code};
use crate::bundles::{PASSWORD, Pair};
use crate::link::{Machine, fails};
use crate::support::{TestEnv, texts};

/// The desk has a session and unpushed work, and the laptop a clone. Neither has the other's card.
pub fn linked(flags: &str) -> (Machine, Machine) {
    let Pair { alice, bob } = Pair::new();
    alice.json("trust remove bob");
    bob.json("trust remove alice");
    let (desk, laptop) = (Machine::with(alice, "desk", ""), Machine::with(bob, "laptop", ""));
    desk.pair(&laptop, flags, flags);
    (desk, laptop)
}

/// The prompts of a new copy, and its number of trust notices.
fn copy(env: &TestEnv, resumed: &Value) -> (Vec<String>, usize) {
    let shown = env.json(&format!("show {}", resumed["id"]));
    assert!(!shown.to_string().contains(PASSWORD));
    let notices =
        shown["events"].as_array().unwrap().iter().filter(|event| event["notice"] == "trust").count();
    (texts(&shown, "prompt"), notices)
}

#[test]
fn ones_own_session_goes_on_as_ones_own_with_its_code() {
    let (_desk, laptop) = linked("--mine");
    laptop.test.json("resume --host desk --in pi --apply --dry-run");
    assert_eq!(laptop.test.json("list")["sessions"], json!([]));

    let resumed = laptop.test.json("resume --host desk --in pi --apply --no-launch");
    assert_eq!(
        (&resumed["bundle"]["status"], &resumed["bundle"]["signer"]["is_you"]),
        (&json!("trusted"), &json!(true))
    );
    let (prompts, notices) = copy(&laptop.test, &resumed);
    assert!(prompts[0].starts_with("The kiln overshoots") && notices == 0, "{prompts:?}");
    assert_eq!(laptop.test.read("kiln/ramp.py"), "gain = 4\n");
    assert!(!laptop.test.project.join(".env").exists());

    // The closing note names this file as the whole record. Its signer is trusted while the pairing lasts.
    let verify = format!("verify {}", resumed["source"]["path"]);
    assert_eq!(laptop.test.json(&verify)["trusted"], true);
    laptop.test.json("peers revoke desk");
    assert_eq!(laptop.test.run(&verify).code, Some(6));
}

#[test]
fn a_task_goes_there_and_back_and_its_source_knows_where_it_is() {
    let (desk, laptop) = linked("--mine");
    let waking = json!({ "hook_event_name": "UserPromptSubmit", "session_id": "s1", "prompt": "Your claude.ai usage limit has reset." });
    laptop.test.json("resume --host desk --in pi --apply --dry-run");
    assert_eq!(crate::hooks::hook(&desk.test, "claude", &waking), Value::Null);
    laptop.test.json("resume --host desk --in pi --apply");
    // The desk notes it once the last byte has left.
    crate::live::until("the departure", || {
        crate::hooks::hook(&desk.test, "claude", &waking)["reason"]
            .as_str()
            .is_some_and(|it| it.contains("moved on to laptop"))
    });

    laptop.test.write("kiln/ramp.py", "gain = 5\n");
    let back = desk.test.json("resume --host laptop --in claude --apply");
    assert_eq!(
        (desk.test.read("kiln/ramp.py"), &back["applied"]["replaced"]),
        ("gain = 5\n".into(), &json!(["ramp.py"]))
    );
    assert_eq!(
        (&back["applied"]["switched_from"], &back["source"]["task"]),
        (&Value::Null, &json!("claude:s1"))
    );

    // The laptop has nothing new, so fetching it again undoes nothing.
    desk.test.write("kiln/ramp.py", "gain = 6\n");
    let again = desk.test.json("resume --host laptop --apply");
    assert_eq!((&again["how"], &again["applied"]["already_there"]), (&json!("original"), &json!(true)));
    assert_eq!(desk.test.read("kiln/ramp.py"), "gain = 6\n");
}

#[test]
fn with_no_session_only_this_projects_is_taken() {
    let (_desk, mut laptop) = linked("--mine");
    let home_name = laptop.test.home.parent().unwrap().file_name().unwrap().to_owned();
    // The second is a folder that the desk's project is in.
    for name in ["wheel".into(), home_name] {
        laptop.test.project = laptop.test.home.join(name);
        fs::create_dir(&laptop.test.project).unwrap();
        let run = laptop.test.run("resume --host desk --in pi");
        assert!(run.code == Some(4) && run.stderr.contains("shares no session of a project named"), "{run}");
    }
    laptop.test.write("other/kiln/a", "");
    laptop.test.project = laptop.test.home.join("other/kiln");
    crate::bundles::git(&laptop.test, "init");
    assert!(
        laptop.test.run("resume --host desk --in pi").stderr.contains("only of another with the same name")
    );
}

#[test]
fn a_teammates_session_comes_behind_the_trust_notice_and_without_code() {
    let (_desk, laptop) = linked("--all-projects --history --full-history");
    let unasked = laptop.test.run("resume s1 --host desk --in pi --no-launch");
    assert!(unasked.code != Some(0) && unasked.stderr.contains("--yes"), "{unasked}");
    let with_code = laptop.test.run("resume s1 --host desk --in pi --no-launch --yes --apply");
    assert!(with_code.stderr.contains("only by a host that was granted --mine"), "{with_code}");

    let resumed = laptop.test.json("resume s1 --host desk --in pi --no-launch --yes");
    assert_eq!(resumed["bundle"]["signer"]["name"], "host desk");
    assert_eq!(copy(&laptop.test, &resumed), (Vec::new(), 2));
    assert_eq!(
        laptop.test.json(&format!("show {}", resumed["source"]["path"]))["bundle"]["code"],
        json!(null)
    );
}

#[test]
fn a_bundle_is_sent_to_a_host_with_its_code() {
    for (flags, notices) in [("--mine", 0), ("", 2)] {
        let (desk, laptop) = linked(flags);
        assert_eq!(desk.test.json("send s1 --to laptop --dry-run")["sent"], false);
        assert!(desk.test.run("send s1 --to laptop").stderr.contains("--yes"));
        assert_eq!(laptop.test.json("inbox")["received"], json!([]));

        let sent = desk.test.json("send s1 --to laptop --yes --note 'Try it'");
        assert_eq!((&sent["sent"], &sent["host_id"]), (&json!(true), &json!(laptop.id)));
        let item = laptop.test.json("inbox")["received"][0].clone();
        assert_eq!((&item["host_id"], &item["note"]), (&json!(desk.id), &json!("Try it")));
        let id = item["id"].as_str().unwrap();
        let resumed = laptop.test.json(&format!("resume inbox:{id} --in pi --apply --no-launch --yes"));
        assert_eq!(copy(&laptop.test, &resumed).1, notices, "{flags}");
        assert_eq!(laptop.test.read("kiln/ramp.py"), "gain = 4\n");
    }
}

#[test]
fn the_inbox_calls_only_ones_own_host_you() {
    for (flags, sender) in [("--mine", "you"), ("", "host desk")] {
        let (desk, laptop) = linked(flags);
        laptop.test.json("id");
        desk.test.json("send s1 --to laptop --yes");
        let (news, list) = (laptop.test.run("inbox").stdout, laptop.test.run("inbox list").stdout);
        assert!(news.starts_with(&format!("From {sender}: ")), "{news}");
        assert!(list.contains(&format!("  {sender}  ")), "{list}");
    }
}

#[test]
fn a_host_cannot_take_what_is_meant_for_a_contact_by_taking_their_name() {
    let Pair { alice, bob } = Pair::new();
    let (desk, impostor) = (Machine::with(alice, "desk", ""), Machine::with(bob, "Bob", ""));
    desk.pair(&impostor, "", "");
    let refused = desk.test.run("send s1 --to bob --yes");
    assert!(refused.code == Some(3) && refused.stderr.contains(&impostor.id), "{refused}");
    assert_eq!(
        desk.test.run(&format!("send https://opncd.ai/share/abcd1234 --to {} -y", impostor.id)).code,
        Some(2)
    );
    fails(desk.test.run("send s1 --to bo --yes"), 4, "`baton peers` shows");
    assert_eq!(impostor.test.json("inbox list")["items"], json!([]));
    assert_eq!(desk.test.json(&format!("send s1 --to {} --yes", impostor.id))["sent"], true);
}

#[test]
fn a_host_that_is_away_is_reported_in_the_users_language() {
    let (mut desk, mut laptop) = linked("");
    laptop.stop();
    desk.await_link(&laptop, false);
    desk.test.vars.insert("LANG", "zh_CN.UTF-8".to_owned());
    let queued = desk.test.run("send s1 --to laptop --yes");
    assert!(
        ["已关联的主机 laptop", "laptop 不在线，已排队"].iter().all(|it| queued.stdout.contains(it)),
        "{queued}"
    );
    fails(
        desk.test.run("list --host laptop"),
        1,
        &format!("cannot reach the host laptop ({:.12})", laptop.id),
    );
}

#[test]
fn a_send_whose_sender_was_not_told_is_not_repeated() {
    let (desk, laptop) = linked("");
    let items = || laptop.test.json("inbox list")["items"].as_array().unwrap().len();
    let state = rusqlite::Connection::open(desk.test.home.join(".local/state/baton/state.sqlite")).unwrap();
    let stop =
        "CREATE TRIGGER stop BEFORE DELETE ON inbox_attempts BEGIN SELECT raise(ABORT, 'cut off'); END";
    state.execute_batch(stop).unwrap();
    fails(desk.test.run("send s1 --to laptop --yes"), 1, "cut off");
    state.execute_batch("DROP TRIGGER stop").unwrap();
    assert_eq!(items(), 1);

    let send =
        |flags: &str| desk.test.json(&format!("send s1 --to laptop --yes {flags}"))["already_sent"].take();
    assert_eq!((send("--note Other"), items()), (json!(false), 2));
    assert_eq!((send(""), items()), (json!(true), 2));
    assert_eq!((send(""), items()), (json!(false), 3));
}

#[test]
fn a_host_cannot_deliver_what_is_damaged_too_large_or_not_its_own() {
    let (desk, laptop, stranger) = (Home::new(), Home::new(), Home::new());
    let wire = Wire(&desk, desk.link(&laptop, "laptop", Grants { mine: true, ..Grants::default() }).id);
    let peer = RemoteHost::new(&laptop.env, &wire, laptop.link(&desk, "desk", Grants::default()));
    let ([own, foreign], proof) = ([&laptop, &stranger].map(Home::pack), laptop.key_proof());
    let (damaged, bytes) = (own.with_file_name("cut.baton"), fs::read(&own).unwrap());
    fs::write(&damaged, &bytes[..bytes.len() / 2]).unwrap();
    for path in [&foreign, &damaged] {
        assert_eq!(code(peer.deliver(path, &proof, "first")), RemoteCode::BundleRefused);
    }
    let huge = json!({ "do": "deliver", "bytes": u64::MAX, "signer": proof, "attempt": "first" });
    assert_eq!(wire.raw("bundles", &huge)["Err"]["code"], "BUNDLE_REFUSED");
    let kept = || baton_inbox::kept_from_host(&desk.env, &wire.1).unwrap();
    assert_eq!(kept(), (0, 0));

    assert_eq!(
        ["first", "second"].map(|attempt| peer.deliver(&own, &proof, attempt).unwrap()),
        [true, false]
    );
    assert_eq!(kept(), (1, bytes.len() as u64));
}
