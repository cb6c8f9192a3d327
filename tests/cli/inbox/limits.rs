//! How much an inbox takes.

use baton_identity::Identity;

use super::*;

#[test]
fn a_bundle_over_100_mib_is_rejected_and_not_copied() {
    let team = Team::new();
    let mallory = team.checkout("mallory");
    fs::File::create(mallory.path("big.baton")).unwrap().set_len((100 << 20) + 1).unwrap();
    mallory.push();
    assert_eq!(outcomes(&team.bob.json("inbox")), ["too_large"]);
    assert!(!team.bob.home.join(".local/share/baton/inbox").exists());
}

#[test]
fn what_is_past_a_thousand_new_messages_waits_for_the_next_check() {
    let team = Team::new();
    let mallory = team.checkout("mallory");
    for number in 0..1_000 {
        std::os::unix::fs::symlink("nowhere", mallory.path(&format!("0{number}.txt"))).unwrap();
    }
    mallory.push();
    send(&team.alice, "the last");
    assert!(team.bob.run("inbox").stderr.contains("too many are new"));
    assert_eq!(outcomes(&team.bob.json("inbox")), ["received"]);
}

#[test]
fn with_a_gib_unaccepted_only_what_is_trusted_is_taken() {
    let team @ Team { hub, alice, bob } = &Team::new();
    let mallory = person(hub, "mallory");
    mallory.json("trust add gh:bob");
    send(&mallory, "held");
    assert_eq!(bob.json("inbox")["held"], 1);
    let database = rusqlite::Connection::open(bob.home.join(".local/state/baton/state.sqlite")).unwrap();
    database.execute("UPDATE inbox_items SET record = json_set(record, '$.bytes', 1 << 30)", []).unwrap();

    let waiting = send(&mallory, "no room");
    send(alice, "trusted");
    assert!(bob.run("inbox").stderr.contains("too much here is unaccepted"));
    assert_eq!((team.messages(), notes(bob)), (vec![waiting], vec!["trusted".into()]));
}

#[test]
fn a_push_that_keeps_failing_is_given_up_after_three_and_can_be_repeated() {
    use std::os::unix::fs::PermissionsExt;
    let team @ Team { hub, alice, .. } = &Team::new();
    let (hook, tries) = (hub.root.join(format!("{INBOX}.git/hooks/pre-receive")), hub.root.join("tries"));
    fs::create_dir_all(hook.parent().unwrap()).unwrap();
    fs::write(&hook, format!("#!/bin/sh\necho >> '{}'\nexit 1\n", tries.display())).unwrap();
    fs::set_permissions(&hook, fs::Permissions::from_mode(0o755)).unwrap();
    assert!(failure(alice, "send --to bob --no-code --yes --note again", 1).contains("declined"));
    assert_eq!(fs::read_to_string(tries).unwrap().lines().count(), 3);

    fs::remove_file(hook).unwrap();
    let sent = send(alice, "again");
    assert_eq!(team.messages(), [sent]);
}

#[test]
fn no_more_than_32_keys_are_pinned() {
    let hub = Hub::start();
    let alice = person(&hub, "alice");
    let key = |number: u8| {
        let env = baton_state::Env::isolated(&alice.home.join(number.to_string()));
        Identity::load_or_create(&env, &Default::default()).unwrap().card().signing_key()
    };
    let keys = (0..33).map(key).collect();
    hub.state().keys.insert("bob".into(), keys);
    assert!(alice.run("trust add gh:bob").stderr.contains("passed over"));
    assert_eq!(column(&alice.json("trust list")["contacts"], "fingerprint").len(), 32);
}

#[test]
fn old_settings_past_their_limit_are_refused_and_not_cut() {
    let bob = person(&Hub::start(), "bob");
    bob.write(&format!("{SKILL}/trust.json"), format!("{{}}{}", " ".repeat(1 << 20)));
    assert!(failure(&bob, "inbox", 1).contains("trust.json: it is over 1 MiB"));
}

#[test]
fn a_large_file_is_fetched_only_if_it_is_a_message() {
    let team = Team::new();
    team.hub.git_in(INBOX, "config uploadpack.allowFilter true").unwrap();
    team.hub.git_in(INBOX, "config uploadpack.allowAnySHA1InWant true").unwrap();
    let noise = |bytes| std::iter::repeat_with(fastrand::alphanumeric).take(bytes).collect::<String>();
    let mallory = team.checkout("mallory");
    mallory.write("video.mp4", noise(8 << 20)).push();
    fs::remove_file(mallory.path("video.mp4")).unwrap();
    mallory.push();
    write_session(&team.alice, &noise(300_000));
    send(&team.alice, "large");
    assert_eq!(outcomes(&team.bob.json("inbox")), ["received"]);
    assert!(team.bob.files().values().map(Vec::len).sum::<usize>() < 4 << 20);
}
