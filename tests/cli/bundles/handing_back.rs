//! Work that goes from Alice to Bob, and back again.

use serde_json::{Value, json};

use super::{Pair, git, send};
use crate::support::TestEnv;

const APPLY: &str = "resume ../fix.baton --in pi --apply --yes --no-launch";

/// Returns what the receiver's `resume` reports.
fn hand(from: &TestEnv, to: &TestEnv) -> Value {
    send(from, to, "");
    to.json(APPLY)
}

/// Bob has applied Alice's work, and changed it.
fn with_bob() -> Pair {
    let pair = Pair::new();
    hand(&pair.alice, &pair.bob);
    pair.bob.write("kiln/ramp.py", "gain = 3\n");
    pair
}

fn assert_refused(env: &TestEnv, reason: &str) {
    let state = || (git(env, "status --short --branch"), git(env, "diff"), git(env, "diff --cached"));
    let (before, run) = (state(), env.run(APPLY));
    assert!(run.code == Some(1) && run.stderr.contains(reason), "{run}");
    assert!(run.stderr.contains("`git stash -u`"), "{run}");
    assert_eq!(state(), before);
}

#[test]
fn it_replaces_what_was_packed_and_keeps_that_recoverable() {
    let Pair { alice, bob } = &with_bob();
    bob.write("kiln/curve.bin", "smooth\n");
    let back = hand(bob, alice);
    assert_eq!(back["applied"]["replaced"], json!(["curve.bin", "ramp.py"]));
    assert_eq!(back["applied"]["branch"], "main");
    assert_eq!(git(alice, "status --short").replace("?? .env\n", ""), git(bob, "status --short"));
    assert_eq!([alice.read("kiln/ramp.py"), alice.read("kiln/curve.bin")], ["gain = 3\n", "smooth\n"]);
    assert_eq!(git(alice, "show refs/baton/replaced:ramp.py"), "gain = 4\n");

    alice.write("kiln/ramp.py", "gain = 2\n");
    assert_eq!(hand(alice, bob)["applied"]["branch"], "baton-main");
    assert_eq!(bob.read("kiln/ramp.py"), "gain = 2\n");
    assert_eq!(git(bob, "show refs/baton/replaced:ramp.py"), "gain = 3\n");
}

#[test]
fn a_newer_bundle_replaces_what_was_applied_but_an_older_one_does_not() {
    let mut pair = Pair::new();
    let path = pair.send("");
    pair.alice.vars.insert("BATON_TEST_NOW", "2026-03-05T12:01:00Z".into());
    let Pair { alice, bob } = &pair;
    let older = std::fs::read(&path).unwrap();
    bob.json(APPLY);
    alice.write("kiln/ramp.py", "gain = 2\n");
    pair.send("");
    assert_eq!(bob.json(APPLY)["applied"]["replaced"], json!(["ramp.py"]));
    std::fs::write(&path, older).unwrap();
    assert_refused(bob, "local changes");
}

#[test]
fn a_change_since_the_packing_is_refused() {
    let Pair { alice, bob } = &with_bob();
    send(bob, alice, "");
    for (file, packed, reason) in [
        ("kiln/ramp.py", &b"gain = 4\n"[..], "local changes: ramp.py"),
        ("kiln/hold.py", b"minutes = 10\n", "local changes: hold.py"),
        ("kiln/curve.bin", &[0, 159, 146, 150], "in the way: curve.bin"),
    ] {
        alice.write(file, "later\n");
        assert_refused(alice, reason);
        // It has been packed, but Bob's work has not grown out of it.
        alice.json("pack -o ../other.baton");
        assert_refused(alice, reason);
        alice.write(file, packed);
        alice.json("pack -o ../other.baton");
    }
    assert_eq!(alice.json(APPLY)["applied"]["replaced"], json!(["ramp.py"]));
}

#[test]
fn the_senders_word_alone_replaces_nothing() {
    let Pair { alice, bob } = &with_bob();
    send(bob, alice, "");
    let env = baton_state::Env::new(alice.vars.clone(), alice.project.clone()).unwrap();
    std::fs::remove_dir_all(env.state_dir().join("packed")).unwrap();
    assert_refused(alice, "local changes: hold.py, ramp.py");
}

#[test]
fn work_that_never_had_the_code_replaces_nothing() {
    let pair @ Pair { alice, bob } = &Pair::new();
    pair.send("");
    bob.json("resume ../fix.baton --in pi --yes --no-launch");
    bob.write("kiln/ramp.py", "gain = 3\n");
    send(bob, alice, "");
    assert_refused(alice, "local changes: hold.py, ramp.py");
}

#[test]
fn the_other_persons_commits_move_no_branch() {
    let Pair { alice, bob } = &with_bob();
    git(bob, "add .");
    git(bob, "commit -qm Finish");
    let main = git(alice, "rev-parse main");
    assert_eq!(hand(bob, alice)["applied"]["branch"], "baton-main");
    assert_eq!(
        (git(alice, "rev-parse main"), git(alice, "rev-parse HEAD")),
        (main, git(bob, "rev-parse HEAD"))
    );
    assert_eq!(git(alice, "status --short"), "?? .env\n");
}

#[test]
fn the_summary_names_the_branch_that_the_checkout_is_on() {
    let Pair { alice, bob } = &with_bob();
    let packed = bob.run("pack -o ../back.baton");
    assert!(packed.to_string().contains("branch baton-main, as main, based on"), "{packed}");
    let packed = alice.run("pack -o ../other.baton");
    assert!(packed.to_string().contains("branch main, based on"), "{packed}");
}

#[test]
fn a_title_names_only_the_latest_sender() {
    let Pair { alice, bob } = &with_bob();
    let back = hand(bob, alice);
    let title = back["title"].as_str().unwrap();
    assert!(title.ends_with(" (from bob, copy 2)") && title.matches("(from").count() == 1, "{title}");
}

#[test]
fn the_sender_is_told_who_can_open_their_bundle() {
    let pair @ Pair { alice, .. } = &Pair::new();
    pair.send("--for bob");
    for command in ["verify", "show", "brief", "resume"] {
        let run = alice.run(&format!("{command} ../fix.baton"));
        assert_eq!(run.code, Some(6), "{run}");
        assert!(run.stderr.ends_with("hint: you packed it for bob, who alone can open it\n"), "{run}");
    }
}
