//! An inbox in a folder, between people who have never exchanged cards.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::bundles::Pair;
use crate::link::fails;
use crate::support::column;

#[test]
fn a_card_is_trusted_only_by_its_fingerprint_and_a_task_waits_until_it_is_resumed() {
    let Pair { mut alice, mut bob } = Pair::new();
    let folder = alice.home.join("shared inbox");
    for (env, name, other) in [(&mut alice, "alice", "bob"), (&mut bob, "bob", "alice")] {
        env.vars.insert("BATON_IDENTITY_NAME", name.into());
        env.json(&format!("trust remove {other}"));
        env.json(&format!("inbox init '{}'", folder.display()));
    }
    assert!(bob.read(".config/baton/config.toml").contains(folder.to_str().unwrap()));
    // Anyone who shares the folder could have written it.
    alice.write("shared inbox/hooks/pre-receive", "#!/bin/sh\nexit 1\n");
    std::fs::set_permissions(folder.join("hooks/pre-receive"), PermissionsExt::from_mode(0o755)).unwrap();

    let [of_alice, of_bob] =
        [&alice, &bob].map(|env| env.json("id")["fingerprint"].as_str().unwrap().to_owned());
    fails(alice.run("send --to bob --yes"), 4, &format!("baton trust add bob {of_bob}"));
    fails(alice.run(&format!("trust add bob {of_alice}")), 4, "no card for bob with this fingerprint");
    alice.json(&format!("trust add bob {of_bob}"));
    alice.json("send --to bob --yes");
    for (command, exit) in [("resume inbox --yes", 4), ("inbox", 0), ("inbox", 0), ("resume inbox", 4)] {
        fails(bob.run(command), exit, &format!("baton trust add alice {of_alice}"));
    }
    bob.json(&format!("trust add alice {of_alice}"));

    let received = column(&bob.json("inbox")["received"], "id");
    assert_eq!((received.len(), column(&bob.json("inbox")["to_resume"], "id")), (1, received));
    alice.json("send --to bob --yes --note Later");
    let copy = bob.json("resume inbox --in pi --apply --yes")["id"].take();
    assert!(bob.run(&format!("show {copy} --full")).stdout.contains("Later"));
    assert_eq!(bob.read("kiln/ramp.py"), "gain = 4\n");
    let resumed: Vec<_> =
        bob.json("inbox list")["items"].as_array().unwrap().iter().map(|it| it["resumed"].clone()).collect();
    assert_eq!(resumed, [json!(true), json!(false)]);
}

#[test]
fn a_repository_that_is_no_inbox_is_left_alone() {
    let Pair { alice, .. } = Pair::new();
    let commits = || crate::bundles::git(&alice, "-C ../origin.git rev-list --all");
    let before = commits();
    fails(alice.run("inbox init ../origin.git"), 2, "holds other files");
    alice.write("notes/todo.txt", "");
    fails(alice.run("inbox init ../notes"), 1, "an empty folder");
    assert!(commits() == before && !alice.home.join(".config/baton/config.toml").exists());
}
