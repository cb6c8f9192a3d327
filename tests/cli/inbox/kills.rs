//! Either side is killed before and after each git command that it runs, and fails at each write to its
//! database. It then runs again.

use std::collections::BTreeSet;
use std::os::unix::process::ExitStatusExt;

use super::*;
use crate::bundles::Pair;

/// Returns the step, such as `after push`, or `None` if the command has fewer and has succeeded.
fn kill_at(env: &TestEnv, arguments: &str, step: usize) -> Option<String> {
    env.write("steps", "");
    let path = format!("{ROOT}/tests/cli/inbox/killer:{}", env.vars["PATH"]);
    let output = env.baton(arguments).env("PATH", path).env("KILL_AT", step.to_string()).output().unwrap();
    let is_killed = output.status.signal() == Some(9);
    assert!(is_killed || output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    is_killed.then(|| env.read("steps").lines().last().unwrap().to_owned())
}

/// Runs `round` with each step, until one finds the command finished. Returns the number of rounds.
fn at_each_step(among_them: &[&str], mut round: impl FnMut(usize) -> Option<String>) -> usize {
    let steps: Vec<String> = (1..).map_while(&mut round).collect();
    let kinds: BTreeSet<&str> = steps.iter().map(String::as_str).collect();
    assert!(among_them.iter().all(|step| kinds.contains(step)), "{kinds:?}");
    steps.len() + 1
}

fn numbers(rounds: usize) -> Vec<String> {
    (1..=rounds).map(|step| format!("{step:03}")).collect()
}

/// Runs a command that fails at `change`, which leaves on disk what a kill just before that would.
/// Returns what it printed.
fn fail_at(env: &TestEnv, change: &str, arguments: &str) -> String {
    let database = rusqlite::Connection::open(env.home.join(".local/state/baton/state.sqlite")).unwrap();
    let trigger = format!("CREATE TRIGGER stop BEFORE {change} BEGIN SELECT RAISE(ABORT, 'stopped'); END");
    database.execute_batch(&trigger).unwrap();
    let run = env.run(arguments);
    assert!(run.code == Some(1) && run.stderr.contains("stopped"), "{run}");
    database.execute_batch("DROP TRIGGER stop").unwrap();
    run.stdout
}

#[test]
#[ignore = "it runs git some thousand times"]
fn the_sender_of_a_bundle_is_killed() {
    let team @ Team { alice, bob, .. } = &Team::new();
    let rounds = at_each_step(&["after commit-tree", "before push", "after push"], |step| {
        let note = format!("{step:03}");
        let killed = kill_at(alice, &format!("send --to bob --no-code --yes --note {note}"), step);
        killed.inspect(|_| drop(send(alice, &note)))
    });
    assert_eq!(team.messages().len(), rounds);
    bob.json("inbox");
    assert_eq!(notes(bob), numbers(rounds));
}

#[test]
#[ignore = "it runs git some thousand times"]
fn the_sender_of_a_link_is_killed() {
    let team @ Team { alice, bob, .. } = &Team::new();
    let rounds = at_each_step(&["after commit-tree", "before push", "after push"], |step| {
        let arguments = format!("send {} --to bob --yes", team.share(&format!("{step:03}")));
        kill_at(alice, &arguments, step).inspect(|_| drop(alice.json(&arguments)))
    });
    assert_eq!(team.messages().len(), rounds);
    let titles: Vec<String> = numbers(rounds).iter().map(|id| format!("Shared {id}")).collect();
    assert_eq!(column(&bob.json("inbox")["received"], "title"), titles);
}

#[test]
#[ignore = "it runs git some thousand times"]
fn the_receiver_is_killed() {
    let team @ Team { alice, bob, .. } = &Team::new();
    let (old_skill, steps) =
        (team.checkout("alice"), ["after fetch", "after cat-file", "before push", "after push"]);
    let rounds = at_each_step(&steps, |step| {
        let number = format!("{step:03}");
        let name = format!("2026-03-05T09-{:02}-{:02}Z--from-alice.txt", step / 60, step % 60);
        old_skill.pull().write(&name, team.share(&number) + "\n").push();
        send(alice, &number);
        let killed = kill_at(bob, "inbox", step)?;
        let checked = bob.json("inbox");
        assert_eq!(column(&checked["received"], "note"), ["", &number], "{killed}");
        assert_eq!((outcomes(&checked).len(), &checked["repeated"], team.messages()), (2, &json!(0), vec![]));
        Some(killed)
    });
    assert_eq!(notes(bob), [vec![String::new(); rounds], numbers(rounds)].concat());
    let files = fs::read_dir(bob.home.join(".local/share/baton/inbox")).unwrap();
    let verdicts = files.map(|file| baton_bundle::is_bundle(&file.unwrap().path()));
    assert_eq!(verdicts.collect::<Vec<_>>(), vec![true; 2 * rounds]);
    assert_eq!(team.hub.requests("/api/share"), rounds);
}

#[test]
#[ignore = "it runs git some thousand times"]
fn init_is_killed() {
    let hub = Hub::start();
    let alice = person(&hub, "alice");
    at_each_step(&["after init", "after config", "before push", "after push"], |step| {
        let login = format!("user{step}");
        let env = person(&hub, &login);
        let killed = kill_at(&env, "inbox init --yes --invite alice", step);
        env.json("inbox init --invite alice");
        assert_eq!(hub.git_in(&INBOX.replace("bob", &login), "rev-list --count main").unwrap(), "1\n");
        killed.or_else(|| {
            assert_eq!(
                alice.json(&format!("trust add gh:{login}"))["contact"]["card"],
                env.json("id")["card"]
            );
            None
        })
    });
}

#[test]
fn the_receiver_cannot_record_a_message_its_place_or_having_told_the_user() {
    let team @ Team { alice, bob, .. } = &Team::new();
    for (change, left) in
        [("INSERT ON inbox_items", 1), ("INSERT ON inbox_cursors", 1), ("UPDATE ON inbox_items", 0)]
    {
        send(alice, change);
        let told = fail_at(bob, change, "inbox");
        assert_eq!(team.messages().len(), left);
        assert!((told + &bob.run("inbox").stdout).contains(change));
    }
    assert_eq!((notes(bob).len(), team.messages()), (3, vec![]));
}

#[test]
fn a_send_that_got_through_is_not_repeated_after_it_was_received() {
    let (hub, Pair { mut alice, mut bob }) = (Hub::start(), Pair::new());
    sign_in(&mut alice, &hub, "alice");
    sign_in(&mut bob, &hub, "bob");
    bob.json("inbox init --yes --invite alice");
    for change in ["INSERT ON inbox_attempts", "DELETE ON inbox_attempts"] {
        fail_at(&alice, change, "send --to bob --yes");
    }
    assert_eq!(outcomes(&bob.json("inbox")), ["received"]);
    alice.vars.insert("BATON_TEST_NOW", "2026-03-05T13:00:00Z".into());
    assert_eq!(alice.json("send --to bob --yes")["already_sent"], true);
    assert_eq!(bob.run("inbox").stdout, "");

    // Once it has been reported, the same again is a new message.
    assert_eq!(alice.json("send --to bob --yes")["already_sent"], false);
    assert_eq!(outcomes(&bob.json("inbox")), ["received"]);
}
