//! Nothing is lost, and nothing is kept too long.

use std::time::{Duration, SystemTime};

use super::*;

/// A session that was last written so many days before the tests' present.
fn write_aged(env: &TestEnv, id: &str, days: u64, prompt: &str) {
    write_session(env, id, 9, &[prompt, "Done"]);
    let now: jiff::Timestamp = env.vars["BATON_TEST_NOW"].parse().unwrap();
    let modified =
        SystemTime::UNIX_EPOCH + Duration::from_secs(now.as_second().cast_unsigned() - days * 86_400);
    baton_os::fs::set_modified(&transcript(env, id), modified).unwrap();
}

fn is_found(env: &TestEnv, word: &str) -> bool {
    env.run(&format!("search {word}")).stdout.contains(word)
}

#[test]
fn after_setup_a_session_outlives_the_clean_up_but_not_its_deletion() {
    let env = TestEnv::empty();
    write_aged(&env, &id(1), 31, "thermocouple");
    write_aged(&env, &id(2), 2, "diagnosis");
    assert!(succeeds(env.run("setup --yes --agents claude")).stdout.contains("after 30 days"));
    [1, 2].into_iter().for_each(|number| fs::remove_file(transcript(&env, &id(number))).unwrap());
    assert_eq!([is_found(&env, "thermocouple"), is_found(&env, "diagnosis")], [true, false]);
    env.json("archive --before-cleanup");
    assert_eq!(column(&env.json("archive list")["sessions"], "id"), [id(1)]);
}

#[test]
fn a_copy_that_the_user_asked_for_outlives_a_deletion() {
    let env = TestEnv::empty();
    write_aged(&env, &id(1), 2, "thermocouple");
    env.json("setup --yes --agents claude");
    env.json(&format!("archive {}", id(1)));
    fs::remove_file(transcript(&env, &id(1))).unwrap();
    assert!(is_found(&env, "thermocouple"));
}

#[test]
fn a_deleted_sessions_words_leave_the_index_file() {
    let env = TestEnv::empty();
    (2..20).for_each(|number| write_session(&env, &id(number), 9, &[format!("Ordinary work {number}")]));
    write_session(&env, &id(1), 9, &["my diagnosis is xylophagia"]);
    env.json("index");
    assert!(!holders(&env, "ylophagia").is_empty());
    fs::remove_file(transcript(&env, &id(1))).unwrap();
    env.json("index");
    assert_eq!(holders(&env, "ylophagia"), [] as [PathBuf; 0]);
}

#[test]
fn only_the_last_backups_of_a_settings_file_are_kept() {
    let env = TestEnv::empty();
    for round in 0..5 {
        env.write(".claude/settings.json", json!({ "env": { "KEY": format!("key-{round}") } }).to_string());
        env.json("setup --yes --agents claude");
        env.json("setup --yes --agents claude --remove");
    }
    assert_eq!(["key-0", "key-2", "key-4"].map(|key| holders(&env, key).is_empty()), [true, true, false]);
}

#[test]
fn removal_names_batons_folders_and_a_purge_asks_before_it_takes_them() {
    let env = TestEnv::empty();
    write_aged(&env, &id(1), 2, "thermocouple");
    let before = env.files();
    ["setup --yes --agents claude,codex", "index", "id"]
        .into_iter()
        .for_each(|command| drop(env.json(command)));
    assert!(succeeds(env.run("setup --remove --yes")).to_string().contains(".local/share/baton"));
    assert_eq!(env.run("setup --remove --purge").code, Some(2));
    assert_ne!(env.files(), before);
    succeeds(env.run("setup --remove --purge --yes"));
    assert_eq!(env.files(), before);
}

#[test]
fn a_damaged_state_database_stops_no_hand_off() {
    let env = TestEnv::empty();
    write_session(&env, &id(1), 9, &["Fix the kiln", "Done"]);
    env.json("resume --in pi --no-launch");
    let database = env.files().into_keys().find(|path| path.ends_with("state.sqlite")).unwrap();
    fs::write(database, "not a database, and long enough to be taken for one".repeat(100)).unwrap();
    for command in ["list", "search kiln", "resume --in codex --no-launch"] {
        succeeds(env.run(command));
    }
}

#[test]
fn a_damaged_transfer_record_costs_only_its_transfer() {
    let home = Home(TestEnv::empty());
    write_session(&home.0, &id(1), 9, &["Fix the kiln"]);
    let [first, second] = ["one", "two"].map(|name| {
        home.0.write(&format!("kiln/{name}"), name);
        home.0.json(&format!("files send {name} --to {}", id(1)))["id"].as_str().unwrap().to_owned()
    });
    home.0.write(&format!(".local/share/baton/files/in/{first}.json"), "{\"form");
    succeeds(home.0.run(&format!("files accept {second}")));
}

#[test]
#[cfg_attr(windows, ignore = "a working directory cannot be deleted")]
fn a_deleted_working_directory_stops_nothing_that_does_not_need_it() {
    let env = TestEnv::empty();
    write_session(&env, &id(1), 9, &["Fix the kiln"]);
    let script = "mkdir gone && cd gone && rmdir ../gone && exec \"$0\" search kiln";
    let mut shell = env.command("/bin/sh");
    let output = shell
        .env("PATH", "/usr/bin:/bin")
        .args(["-c", script, env!("CARGO_BIN_EXE_baton")])
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("Fix the kiln"), "{output:?}");
}

#[test]
fn the_archive_names_a_project_as_the_list_does() {
    let mut env = TestEnv::empty();
    env.write("kiln/.git/HEAD", "ref: refs/heads/main\n");
    env.write("kiln/src/lib.rs", "");
    env.project.push("src");
    write_session(&env, &id(1), 9, &["Fix the kiln", "Done"]);
    env.json("archive");
    for command in ["list", "archive list"] {
        assert_eq!(column(&env.json(command)["sessions"], "project"), ["kiln"], "{command}");
    }
}
