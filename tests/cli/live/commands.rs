use std::io::{BufRead, BufReader};
use std::process::Stdio;

use insta::assert_snapshot;
use regex::Regex;

use super::*;

fn transcript(world: &World, commands: &[&str]) -> String {
    let all: String =
        commands.iter().map(|each| format!("$ baton {each}\n{}", world.test.run(each))).collect();
    Regex::new("bm_[0-9a-f]{16}").unwrap().replace_all(&all, "bm_ID").into_owned()
}

/// Runs a command that never ends, does something once it has printed a line, and takes more lines.
fn watch(world: &World, arguments: &str, act: impl FnOnce(), lines: usize) -> String {
    let (reader, writer) = std::io::pipe().unwrap();
    let (out, err) = (Stdio::from(writer.try_clone().unwrap()), writer);
    let mut child = world.test.baton(arguments).stdout(out).stderr(err).spawn().unwrap();
    let mut printed = BufReader::new(reader).lines().map(|line| line.unwrap() + "\n");
    let first = printed.next().unwrap();
    act();
    let rest: String = printed.by_ref().take(lines).collect();
    child.kill().unwrap();
    child.wait().unwrap();
    first + &rest
}

#[test]
fn live_says_how_each_session_is_reached() {
    let world = World::new("");
    let empty = transcript(&world, &["live"]);
    let [a, b] = world.open();
    // Only the first is recent. The time of the second is in the future, so the clock has gone back since.
    let now = std::time::UNIX_EPOCH + Duration::from_secs(world.env.now().as_second().cast_unsigned());
    for (number, modified) in [(3, now), (4, now + Duration::from_secs(86_400))] {
        let session = world.unborn(number);
        session.prompt("Add a helper");
        baton_os::fs::set_modified(&session.path, modified).unwrap();
    }
    let _listener = world.client.listen(announcement(&a.key)).unwrap();
    world.client.set_name(&b.key, "reviewer").unwrap();
    world.send(&a, &b, "hello").unwrap();
    world.client.set_private(&b.key, true).unwrap();
    assert_snapshot!(empty + &transcript(&world, &["live", "live --json"]));
}

#[test]
fn live_watch_prints_a_line_at_each_change() {
    let world = World::new("");
    let key = world.unborn(1).key;
    let printed =
        watch(&world, "live --watch --json", || world.client.announce(announcement(&key)).unwrap(), 1);
    let count = |line| serde_json::from_str::<Value>(line).unwrap()["sessions"].as_array().unwrap().len();
    assert_eq!(printed.lines().map(count).collect::<Vec<_>>(), [0, 1]);
}

#[test]
fn tell_takes_an_id_a_part_of_one_or_a_name() {
    let mut world = World::new("");
    let [a, b] = world.open();
    world.client.set_name(&b.key, "reviewer").unwrap();
    world.client.set_name(&a.key, "author").unwrap();
    a.reply("so that it is listed first");
    let secret = format!("tell Reviewer {SECRET}");
    let mut all = transcript(&world, &["tell 00000002 look at this", &secret]).replace(SECRET, "SECRET");
    all += &transcript(&world, &["tell 0000000 x", "tell nobody x", "tell author ' '", "tell --status bm_0"]);
    all += &transcript(&world, &["tell reviewer --wait=0 now", "tell reviewer --json again"]);
    all += &world.feed(&b);
    all += &transcript(&world, &["tell --status"]);
    world.test.vars.insert("CLAUDECODE", "1".into());
    assert_snapshot!(all + &transcript(&world, &["tell reviewer x"]));
}

#[test]
fn follow_prints_replies_and_tools() {
    let world = World::new("");
    let [a] = world.open();
    let act = || {
        a.prompt("a prompt");
        a.tool("Bash");
        a.reply(&format!("Done.\nThe key was {SECRET}"));
        world.client.leave(&a.key).unwrap();
    };
    assert_snapshot!(watch(&world, &format!("follow {}", a.key.id), act, 5));
    until("the follower is forgotten", || world.client.health().unwrap().followed == 0);
}

#[test]
fn follow_says_which_of_several_sessions_replied() {
    let world = World::new("");
    let [a, b] = world.open();
    world.client.set_name(&b.key, "reviewer").unwrap();
    let act = || {
        until("both are followed", || world.client.health().unwrap().followed == 2);
        a.reply("The cart is fixed.");
        b.reply("It looks right.");
    };
    let printed = watch(&world, &format!("follow {} reviewer", a.key.id), act, 3);
    for (session, reply) in [(&a, "The cart is fixed."), (&b, "It looks right.")] {
        let is_its_own = |line: &str| line.contains(&session.key.id[..8]) && line.ends_with(reply);
        assert!(printed.lines().any(is_its_own), "{printed}");
    }
}

#[test]
fn tell_says_that_there_is_no_status_to_give() {
    let run = World::new("").test.run("tell --status");
    assert_eq!(
        (run.code, run.stdout.as_str(), run.stderr.as_str()),
        (Some(0), "", "No message has been sent from a terminal lately.\n")
    );
}
