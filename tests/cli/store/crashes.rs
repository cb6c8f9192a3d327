//! Kills, and several writers at once.

use std::process::Stdio;

use super::*;

#[test]
fn a_kill_at_any_moment_leaves_a_handoff_that_verifies_and_no_lock() {
    let (env, mut log) = (home(), "user: Start.\n".to_owned());
    let (dir, staging) = (build_log(&env, "log", &log), env.home.join(STORE).join(".staging"));
    // Each is there for a moment of the write.
    let moments = ["", "files/timeline.jsonl", "files/HANDOFF.md", "files/manifest.sig", "commit.json"];
    for (round, moment) in moments.iter().cycle().take(10).enumerate() {
        log += &format!("ai: This is round {round}.\n");
        env.write("kiln/log.txt", &log);
        let mut child = env.baton("store build --source log.txt").stdout(Stdio::null()).spawn().unwrap();
        while !staging.join(moment).exists() && child.try_wait().unwrap().is_none() {}
        child.kill().unwrap();
        child.wait().unwrap();
        exits(&env, 0, "verify log");
        build(&env, "log.txt");
    }
    assert_eq!(said(&dir).len(), 11);
    assert!(!staging.exists());
}

#[test]
fn a_write_that_was_committed_is_finished_by_the_next_reader() {
    let env = home();
    let dir = build_log(&env, "log", "user: One.\n");
    let (earlier, staging) = (env.home.join("earlier"), env.home.join(STORE).join(".staging"));
    copy(&dir, &earlier);
    build_log(&env, "log", "user: One.\nai: Two.\n");
    // Only the timeline had been moved into place.
    copy(&dir, &staging.join("files"));
    copy(&earlier, &dir);
    fs::rename(staging.join("files/timeline.jsonl"), dir.join("timeline.jsonl")).unwrap();
    let note = json!({ "to": { "project": "unsorted", "folder": "log" } });
    fs::write(staging.join("commit.json"), note.to_string()).unwrap();
    assert_eq!(exits(&env, 0, "verify log")["turns"], 2);
}

#[test]
fn builds_at_once_lose_nothing() {
    let env = home();
    env.write("kiln/log.txt", "user: One.\nai: Two.\n");
    let start = |n: usize| {
        let mut command = env.baton(&format!("store build --source log.txt --session s{}", n % 3));
        command.stdout(Stdio::null()).spawn().unwrap()
    };
    let children: Vec<_> = (0..6).map(start).collect();
    assert!(children.into_iter().all(|mut child| child.wait().unwrap().success()));
    let index = document(env.home.join(STORE).join("INDEX.json"));
    assert_eq!(column(&index, "id"), ["s0", "s1", "s2"]);
    assert!(index.as_array().unwrap().iter().all(|row| row["turns"] == 2 && row["revisions"] == 1));
}
