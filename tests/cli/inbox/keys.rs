//! `trust add gh:LOGIN`, and keys that change.

use super::*;

fn fingerprints(env: &TestEnv) -> Vec<String> {
    column(&env.json("trust list")["contacts"], "fingerprint")
}

#[test]
fn with_no_card_the_accounts_keys_are_pinned() {
    let hub = Hub::start();
    let [alice, bob, laptop, thief] = ["alice", "bob", "bob", "bob"].map(|login| person(&hub, login));
    hub.create(INBOX, &["alice", "bob"]);
    assert!(failure(&alice, "trust add gh:bob", 4).contains("neither a card nor an SSH key"));
    failure(&alice, "trust add gh:nobody", 4);

    let key = |env: &TestEnv| env.json("id")["signing_key"].as_str().unwrap().to_owned();
    hub.state().keys.insert("bob".into(), vec![key(&laptop), key(&bob), "ssh-dss AAAA".into()]);
    let run = alice.run("trust add gh:bob");
    assert!(run.stdout.lines().count() == 2 && run.stderr.contains("2 keys were passed over"), "{run}");
    configure(&bob, "identity.ssh_key = '~/.local/share/baton/identity/id_ed25519'");
    bob.json(&format!("trust add alice {}", alice.json("id")["card"]));
    send(&alice, "to either key");
    assert_eq!(outcomes(&bob.json("inbox")), ["received"]);

    // Whoever takes the account can add a key, and nothing is encrypted to it.
    let pinned = fingerprints(&alice);
    hub.state().keys.get_mut("bob").unwrap().push(key(&thief));
    assert!(failure(&alice, "trust add gh:bob", 6).contains("have changed"));
    hub.state().keys.insert("bob".into(), vec![key(&thief)]);
    assert!(failure(&alice, "send --to bob --yes", 6).contains("have changed"));
    assert_eq!(fingerprints(&alice), pinned);
}

#[test]
fn a_changed_card_stops_everything_until_it_is_replaced() {
    let team @ Team { hub, alice, .. } = &Team::new();
    assert_eq!(alice.json("trust add gh:bob")["changed"], false);
    let (pinned, new_bob) = (fingerprints(alice), person(hub, "bob"));
    new_bob.json("inbox init --replace");
    for arguments in ["trust add gh:bob", "send --to bob --yes"] {
        let said = failure(alice, arguments, 6);
        assert!(said.contains("have changed") && said.contains("trust add bob gh:bob --replace"), "{said}");
    }
    assert_eq!((fingerprints(alice), team.messages()), (pinned, vec![]));
    alice.json("trust add bob gh:bob --replace");
    assert_eq!(json!(fingerprints(alice)), json!([new_bob.json("id")["fingerprint"]]));
    send(alice, "to the new key");
}

#[test]
fn whoever_takes_the_senders_account_cannot_sign_as_them() {
    let Team { hub, bob, .. } = &Team::new();
    let thief = person(hub, "alice");
    thief.json("trust add gh:bob");
    send(&thief, "It is me");
    let checked = bob.json("inbox");
    assert_eq!((outcomes(&checked), &checked["held"]), (vec![], &json!(1)));
}

#[test]
fn a_card_that_a_collaborator_planted_is_not_pinned() {
    let team @ Team { hub, alice, .. } = &Team::new();
    let mallory = person(hub, "bob");
    configure(&mallory, "inbox.personal = 'workshop'");
    mallory.json("inbox init --yes");
    let card = hub.git_in("bob/workshop", "show main:baton.card").unwrap();
    team.checkout("mallory").write("baton.card", card).push_with("commit -S --author='b <bob@example.com>'");
    assert!(failure(alice, "send --to bob --yes", 6).contains("have changed"));
    assert!(failure(alice, "trust add gh:bob --replace", 6).contains("nothing shows that they put it there"));

    team.bob.json("inbox init --replace");
    send(alice, "after the repair");
}

#[test]
fn a_card_of_a_newer_format_is_refused_and_left_as_it_is() {
    let team @ Team { hub, alice, bob } = &Team::new();
    let card = hub.git_in(INBOX, "show main:baton.card").unwrap().replace("format 1\n", "format 2\n");
    team.checkout("bob").write("baton.card", &card).push();
    for (env, arguments) in [(bob, "inbox init"), (alice, "trust add gh:bob"), (alice, "send --to bob -y")] {
        assert!(failure(env, arguments, 1).contains("newer format"));
    }
    assert_eq!(hub.git_in(INBOX, "show main:baton.card").unwrap(), card);
}

#[test]
fn init_replaces_another_keys_card_only_when_told_to() {
    let team = Team::new();
    let (card, laptop) = (team.published_card(), person(&team.hub, "bob"));
    assert!(laptop.run("inbox init --yes").stderr.contains("--replace"));
    assert_eq!(team.published_card(), card);
    laptop.json("inbox init --yes --replace");
    assert_ne!(team.published_card(), card);
}
