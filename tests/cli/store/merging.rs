//! `merge` and `federated-merge`.

use super::*;

const LOG: &str = "user: Fire.\nai: Yes.\n";

fn take(env: &TestEnv, other: &TestEnv, code: i32, flags: &str) -> Value {
    exits(env, code, &format!("federated-merge --from {} {flags}", other.home.join(STORE).display()))
}

#[test]
fn a_merged_handoff_is_in_order_of_time_and_verifies() {
    let env = home();
    let turn = |ts, text| json!({ "ts": ts, "role": "user", "text": text });
    env.write(
        "kiln/a.jsonl",
        lines(&[turn("2026-01-01T11:00:00+02:00", "1"), turn("2026-01-01T11:00:00Z", "3")]),
    );
    env.write("kiln/b.jsonl", lines(&[turn("2026-01-01T10:00:00Z", "2")]));
    let (_, second) = (build(&env, "a.jsonl"), build(&env, "b.jsonl"));
    let dir = PathBuf::from(exits(&env, 0, "merge a b")["dir"].as_str().unwrap());
    assert_eq!(said(&dir), ["1", "2", "3"]);
    assert_eq!(document(dir.join("manifest.json"))["merged_from"], json!(["a", "b"]));
    exits(&env, 0, "verify a+merge+b");
    assert_old_tool_accepts(&dir);

    fails(&env, 2, "merge a a");
    replace(second.join("timeline.jsonl"), "\"2\"", "\"7\"");
    fails(&env, 1, "merge a b");
    assert_eq!(said(&dir), ["1", "2", "3"]);
}

#[test]
fn a_federated_merge_takes_only_what_verifies() {
    let (env, other) = (home(), home());
    build_log(&other, "good", LOG);
    replace(build_log(&other, "edited", LOG).join("timeline.jsonl"), "Yes", "No");
    let unsigned = old_tool::write(&other, "unsigned", "kiln/good.txt", &[("USER", "Fire.")], "");
    replace(unsigned.join("manifest.json"), "unknown", "forged");
    let theirs = other.files();

    assert_eq!(column(&take(&env, &other, 1, "--dry-run")["imported"], "id"), ["good"]);
    assert!(!env.home.join(STORE).exists());
    assert_eq!(column(&take(&env, &other, 1, "")["failed"], "id"), ["unsigned", "edited"]);
    assert_eq!(column(&exits(&env, 0, "list")["handoffs"], "id"), ["good"]);
    exits(&env, 0, "verify good");
    assert_eq!(column(&take(&env, &other, 1, "")["skipped"], "reason"), ["it is already here"]);
    assert_eq!(other.files(), theirs);
    fails(&env, 2, "federated-merge --from .");
}

#[test]
fn a_federated_merge_never_replaces_newer_work() {
    let (env, mut other) = (home(), home());
    // A later clock proves nothing.
    other.vars.insert("BATON_TEST_NOW", "2030-01-01T00:00:00Z".to_owned());
    let (here, there) = (format!("{LOG}user: Here.\n"), format!("{LOG}user: There.\n"));
    let cases =
        [("ahead", &*here, LOG), ("behind", LOG, &there), ("forked", &here, &there), ("noted", LOG, LOG)];
    let dirs = cases.map(|(id, ours, theirs)| (build_log(&env, id, ours), build_log(&other, id, theirs)));
    append(dirs[3].0.join("HANDOFF.md"), "RESULT: mine\n");
    append(dirs[3].1.join("HANDOFF.md"), "RESULT: theirs\n");

    let report = take(&env, &other, 0, "");
    assert_eq!(column(&report["imported"], "id"), ["behind"]);
    assert_eq!(
        column(&report["skipped"], "reason"),
        ["the one here is ahead", "each has turns that the other lacks", "the contract here is newer"]
    );
    assert_eq!(
        dirs.each_ref().map(|(dir, _)| said(dir).pop().unwrap()),
        ["Here.", "There.", "Here.", "Yes."]
    );
    assert!(read(dirs[3].0.join("HANDOFF.md")).ends_with("RESULT: mine\n"));
}
