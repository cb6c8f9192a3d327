//! A secret that a session names once is removed wherever the session's text goes.

use super::*;
use crate::bundles::{Pair, git};
#[cfg(unix)]
use crate::inbox::Team;

/// The password stands bare at first, and is named only at the end.
fn with_late_naming(env: &TestEnv) {
    let (bare, named) = (format!("I generated {PASSWORD} for you"), format!("DB_PASSWORD={PASSWORD}"));
    write_session(env, &id(1), 9, &["Make one up", &bare, "Store it", &named]);
}

#[test]
fn it_goes_from_the_events_before_its_naming() {
    let (env, session) = (TestEnv::empty(), id(1));
    with_late_naming(&env);
    let mut client = Client::pi(&env, "me");
    let copy = env.json("resume --in pi --no-launch")["id"].take();
    let stored = env.json(&format!("store build --source {session}"))["dir"].take();
    for shown in [
        env.run(&format!("show {session} --redact --events 2")).stdout,
        env.run(&format!("show {}", copy.as_str().unwrap())).stdout,
        env.run(&format!("pack {session} --no-code --dry-run")).stdout,
        fs::read_to_string(PathBuf::from(stored.as_str().unwrap()).join("timeline.jsonl")).unwrap(),
        client.text("read_session_history", json!({ "session_id": session, "limit": 2 })).0,
        client.text("search_sessions", json!({ "session_id": session, "query": "generated" })).0,
    ] {
        assert!(shown.contains("generated") && !shown.contains(PASSWORD), "{shown}");
    }
}

#[test]
fn it_goes_from_the_sessions_messages() {
    let home = Home(TestEnv::empty());
    with_late_naming(&home.0);
    show_in_claude(&home.0, &id(1));
    let (mut sender, mut reader) = (Client::start(&home.0, "claude"), Client::pi(&home.0, "reader"));
    reader.call("list_sessions", json!({}));
    sender.call("send", json!({ "session_id": "reader", "text": format!("Log in with {PASSWORD}") }));
    let read = reader.text("read_messages", json!({})).0;
    assert!(read.contains("Log in with [REDACTED") && !read.contains(PASSWORD), "{read}");
}

#[test]
fn a_file_with_a_secret_travels_when_the_user_names_it() {
    let pair = Pair::new();
    pair.alice.json("pack -o earlier.baton --no-code");
    pair.send("--include .env");
    pair.bob.json("resume ../fix.baton --in pi --no-launch --apply --yes");
    assert_eq!(pair.bob.read("kiln/.env"), pair.alice.read("kiln/.env"));
    assert!(!pair.bob.project.join("earlier.baton").exists());
}

#[test]
fn include_takes_a_path_as_it_was_printed_or_from_the_current_folder() {
    let Pair { mut alice, .. } = Pair::new();
    alice.write("kiln/src/settings.py", format!("DB_PASSWORD = '{PASSWORD}'\n"));
    alice.project.push("src");
    let run = alice.run("pack s1 --dry-run");
    assert!(run.stdout.contains("left out: src/settings.py"), "{run}");
    for path in ["src/settings.py", "settings.py"] {
        let run = succeeds(alice.run(&format!("--json pack s1 --dry-run --include {path}")));
        let report: Value = serde_json::from_str(&run.stdout).unwrap();
        assert_eq!(report["manifest"]["code"]["included"], json!(["src/settings.py"]));
        assert!(!run.stderr.contains("names no file"), "{run}");
    }
    // A file of the current folder wins over its namesake at the root.
    alice.write("kiln/src/.env", format!("DB_PASSWORD={PASSWORD}\n"));
    let report = alice.json("pack s1 --dry-run --include .env");
    assert_eq!(report["manifest"]["code"]["included"], json!(["src/.env"]));
}

#[test]
#[cfg(unix)]
fn send_also_takes_a_path_to_include_as_it_was_printed() {
    let mut team = Team::new();
    team.alice.write("kiln/src/settings.py", format!("DB_PASSWORD = '{PASSWORD}'\n"));
    for line in ["init -qb main", "commit -q --allow-empty --no-gpg-sign -m Start"] {
        git(&team.alice, line);
    }
    team.alice.project.push("src");
    let report = team.alice.json("send s1 --to bob --dry-run --include src/settings.py");
    assert_eq!(report["manifest"]["code"]["included"], json!(["src/settings.py"]));
}

#[test]
fn a_secret_far_into_a_file_stops_its_offer() {
    let home = Home(TestEnv::empty());
    write_session(&home.0, &id(1), 9, &["Fix the kiln"]);
    home.0.write("kiln/dump.sql", "-- nothing\n".repeat(200_000) + &format!("DB_PASSWORD={PASSWORD}\n"));
    let refused = home.0.run(&format!("files send dump.sql --to {}", id(1)));
    assert!(refused.code != Some(0) && refused.stderr.contains("line 200001"), "{refused}");
    let arguments = json!({ "session_id": id(1), "path": home.0.project.join("dump.sql") });
    assert_eq!(Client::pi(&home.0, "me").refusal("send_file", arguments), "POLICY_DENIED");
    assert_eq!(home.0.json("files")["transfers"], json!([]));
}
