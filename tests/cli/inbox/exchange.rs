//! Whole exchanges, in each kind of repository.

use insta::assert_snapshot;

use super::*;
use crate::bundles::{PASSWORD, Pair};

#[test]
fn a_session_and_its_code_reach_a_teammate() {
    let (hub, Pair { mut alice, mut bob }) = (Hub::start(), Pair::new());
    for (env, login, other) in [(&mut alice, "alice", "bob"), (&mut bob, "bob", "alice")] {
        sign_in(env, &hub, login);
        env.json(&format!("trust remove {other}"));
    }
    alice.json("inbox init --yes --invite bob");
    let mut story = vec![
        steady(&bob, "inbox init --yes --invite alice"),
        steady(&bob, "trust add gh:alice"),
        steady(&alice, "trust add gh:Bob"),
        steady(&alice, "send --to bob --note 'Over to you' --yes"),
        steady(&bob, "inbox"),
        steady(&bob, "inbox"),
        steady(&bob, "inbox list"),
    ];
    let id = bob.json("inbox list")["items"][0]["id"].as_str().unwrap()[..8].to_owned();
    story.push(steady(&bob, &format!("inbox show {id}")).replace(alice.home.to_str().unwrap(), "ALICE"));
    assert_snapshot!(story.join("\n"));
    assert_eq!(hub.git_in(INBOX, "ls-tree --name-only main").unwrap(), "README.md\nbaton.card\n");
    assert_eq!(
        hub.git_in(INBOX, "log --format=%s").unwrap(),
        "consume/clean handoff(s) for bob\nhandoff: alice -> bob\ncreate inbox for bob\n"
    );

    let resumed = bob.json(&format!("resume inbox:{id} --in pi --apply --yes --no-launch"));
    assert_eq!(
        (&resumed["bundle"]["signer"]["name"], bob.read("kiln/ramp.py")),
        (&json!("alice"), "gain = 4\n".into())
    );
    let copy = bob.json(&format!("show {}", resumed["id"])).to_string();
    assert!(copy.contains("came from alice") && !copy.contains(PASSWORD), "{copy}");

    assert_eq!(bob.json(&format!("inbox drop {id}"))["dropped"][0]["state"], "dropped");
    assert_eq!(bob.json("inbox list"), json!({ "items": [] }));
    assert_eq!(fs::read_dir(bob.home.join(".local/share/baton/inbox")).unwrap().count(), 0);
    failure(&bob, &format!("resume inbox:{id} --yes --no-launch"), 4);
}

#[test]
fn nobody_else_can_read_a_bundle_in_the_history() {
    let team @ Team { alice, .. } = &Team::new();
    let file = team.checkout("mallory");
    let name = send(alice, "For your eyes");
    let path = file.pull().path(&name);
    assert!(fs::read(&path).unwrap().starts_with(b"age-encryption.org/v1\n"));
    for reader in [&file.0, alice] {
        assert!(failure(reader, &format!("show {}", path.display()), 6).contains("not addressed to you"));
    }
}

#[test]
fn a_team_shares_one_repository_and_a_personal_one_comes_first() {
    let hub = Hub::start();
    let [alice, bob, carol] = ["alice", "bob", "carol"].map(|login| person(&hub, login));
    for env in [&alice, &bob] {
        configure(env, "inbox.shared = 'kiln/handoffs'");
    }
    carol
        .write(".config/opencode/skills/opencode-handoff/config.json", r#"{"shared_repo": "kiln/handoffs"}"#);
    assert_eq!(alice.json("inbox init --yes --invite bob --invite carol")["inboxes"][0]["created"], true);
    for env in [&bob, &carol] {
        assert_eq!(env.json("inbox init")["inboxes"][0]["created"], false);
        env.json("trust add gh:alice");
    }
    alice.json("trust add gh:bob");
    assert!(send(&alice, "shared").starts_with("inboxes/bob/"));
    assert_eq!(carol.run("inbox").to_string(), "");

    configure(&bob, "inbox.personal = 'opencode-handoff-inbox'");
    bob.json("inbox init --yes --invite alice");
    assert!(send(&alice, "personal").starts_with("2026-03-05T12-00-00Z--from-alice--"));
    assert_eq!(column(&bob.json("inbox")["received"], "via"), [INBOX, "kiln/handoffs"]);
    assert_eq!(notes(&bob), ["personal", "shared"]);
    let left = hub.git_in("kiln/handoffs", "ls-tree -r --name-only main inboxes/bob").unwrap();
    assert_eq!(left, "inboxes/bob/.gitkeep\ninboxes/bob/baton.card\n");
}

#[test]
fn bundles_pass_through_any_git_host_by_https_or_ssh() {
    for is_ssh in [false, true] {
        let hub = Hub::start();
        let [alice, bob] = ["alice", "bob"].map(|login| {
            let mut env = person(&hub, login);
            env.vars.remove("GH_ENTERPRISE_TOKEN");
            env.vars.insert("REPOSITORIES", hub.root.display().to_string());
            let https = format!("inbox.shared = 'https://x:token-{login}@{}/bob/box.git'", hub.address);
            configure(
                &env,
                if is_ssh { "inbox.personal = 'git@git.invalid:{user}/box.git'" } else { &https },
            );
            env
        });
        hub.create("bob/box", &["alice", "bob"]);
        for (env, name, other) in [(&alice, "bob", &bob), (&bob, "alice", &alice)] {
            env.json(&format!("trust add {name} {}", other.json("id")["card"]));
        }
        let opened = bob.json("inbox init");
        send(&alice, "elsewhere");
        let checked = bob.json("inbox");
        assert_eq!(column(&checked["received"], "from"), ["alice"]);
        assert!(!format!("{opened}{checked}").contains("token-"));
        assert!(failure(&alice, "send https://opncd.ai/share/a --to bob -y", 1).contains("is not on GitHub"));
        assert_eq!(hub.requests("/api/"), 0);
    }
}

#[test]
fn concurrent_senders_all_get_through_while_the_owner_checks() {
    let team @ Team { hub, alice, bob } = &Team::new();
    let others = ["carol", "dave", "erin"].map(|login| {
        let env = person(hub, login);
        hub.state().repositories.get_mut(INBOX).unwrap().writers.push(login.into());
        env.json("trust add gh:bob");
        bob.json(&format!("trust add {login} {}", env.json("id")["card"]));
        env
    });
    let received: usize = std::thread::scope(|scope| {
        for (number, env) in [alice, alice, alice].into_iter().chain(&others).enumerate() {
            scope.spawn(move || send(env, &number.to_string()));
        }
        let checks = || (0..3).map(|_| outcomes(&bob.json("inbox")).len()).sum::<usize>();
        [scope.spawn(checks), scope.spawn(checks)].map(|thread| thread.join().unwrap()).iter().sum()
    });
    assert_eq!(received + outcomes(&bob.json("inbox")).len(), 6);
    assert_eq!(notes(bob), ["0", "1", "2", "3", "4", "5"]);
    assert!(team.messages().is_empty());
}

#[test]
fn init_asks_before_it_creates_and_changes_nothing_the_second_time() {
    let hub = Hub::start();
    let bob = person(&hub, "bob");
    assert!(failure(&bob, "inbox", 4).contains("baton inbox init"));
    assert!(failure(&bob, "inbox init", 2).contains("Create the private repository"));
    failure(&bob, "inbox init --yes --invite nobody", 4);
    failure(&bob, "inbox init --yes --invite ../alice", 2);
    assert_eq!(hub.requests("POST"), 0);

    assert_eq!(bob.json("inbox init --yes")["warnings"], json!([]));
    assert!(!hub.state().repositories[INBOX].is_public);
    let tip = hub.git_in(INBOX, "rev-parse main");
    hub.state().repositories.get_mut(INBOX).unwrap().is_public = true;
    assert!(bob.run("inbox init").stderr.contains("is public"));
    assert_eq!(hub.git_in(INBOX, "rev-parse main"), tip);
}

#[test]
fn the_token_comes_from_either_variable_or_gh_and_is_never_stored() {
    let Team { hub, mut alice, bob } = Team::new();
    alice.vars.insert("GITHUB_ENTERPRISE_TOKEN", "token-nobody".into());
    send(&alice, "first");
    let token = alice.vars.remove("GH_ENTERPRISE_TOKEN").unwrap();
    alice.vars.insert("GITHUB_ENTERPRISE_TOKEN", token);
    send(&alice, "second");
    alice.vars.remove("GITHUB_ENTERPRISE_TOKEN");
    assert!(failure(&alice, "send --to bob --yes", 1).contains("gh auth login"));
    let holds_token = |bytes: &Vec<u8>| {
        ["token-alice", "Basic"].iter().any(|it| String::from_utf8_lossy(bytes).contains(it))
    };
    assert!(!alice.files().values().any(holds_token));
    alice.write("gh-token", "token-alice\n");
    send(&alice, "third");
    assert_eq!((outcomes(&bob.json("inbox")).len(), hub.requests("as nobody")), (3, 0));
}

#[test]
fn an_enterprise_server_never_gets_the_token_for_github_com() {
    let Team { hub, mut alice, .. } = Team::new();
    let before = hub.requests("as alice");
    let token = alice.vars.remove("GH_ENTERPRISE_TOKEN").unwrap();
    alice.vars.extend([("GH_TOKEN", token.clone()), ("GITHUB_TOKEN", token)]);
    assert!(failure(&alice, "send --to bob --yes", 1).contains("GH_ENTERPRISE_TOKEN"));
    assert_eq!(hub.requests("as alice"), before);
}

/// Other systems do not take their certificates from a variable.
#[cfg(target_os = "linux")]
#[test]
fn an_enterprise_server_must_prove_itself() {
    let Team { hub, mut bob, .. } = Team::new();
    bob.vars.insert("BATON_GITHUB_API_URL", format!("https://{}/api/v3", hub.address));
    let before = hub.requests("");
    assert!(failure(&bob, "inbox", 1).contains("GitHub is not available"));
    assert_eq!(hub.requests(""), before);
    bob.vars.insert("SSL_CERT_FILE", bob.vars["GIT_SSL_CAINFO"].clone());
    assert_eq!(bob.run("inbox").to_string(), "");
    bob.vars.insert("BATON_GITHUB_API_URL", "http://github.invalid/api/v3".into());
    assert!(failure(&bob, "inbox", 1).contains("must be https://HOST"));
}
