//! What `verify` finds.

use super::*;

const HASH: &str = "manifest_sha256";

#[track_caller]
fn failed_checks(env: &TestEnv) -> Vec<String> {
    column(&exits(env, 1, "verify fire")["faults"], "check")
}

#[test]
fn an_edit_to_any_file_fails() {
    let env = home();
    let dir = Script::finished(&env).build();
    insta::assert_snapshot!(fails(&env, 0, "verify fire"), @"PASS fire-0001 [kiln]: manifest sha ok / timeline=4 turns / llm json parses / signed by you");
    for (name, word, check) in [
        ("timeline.jsonl", "gain", "counts"),
        ("HANDOFF.llm.json", "gain", "payload"),
        ("HANDOFF.summary.json", "gain", "payload"),
        ("HANDOFF.md", "gain", "payload"),
        ("TOOLS.md", "passed", "payload"),
        ("manifest.json", "claude", "sha"),
        ("manifest.sig", "SSH", "signature"),
    ] {
        let (path, original) = (dir.join(name), read(dir.join(name)));
        replace(&path, word, "loss");
        assert_eq!(failed_checks(&env)[0], check, "{name}");
        fs::write(&path, "{}").unwrap();
        fails(&env, 1, "verify fire");
        fs::remove_file(&path).unwrap();
        fails(&env, 1, "verify fire");
        fs::write(&path, original).unwrap();
        exits(&env, 0, "verify fire");
    }
}

#[test]
fn working_the_hashes_out_again_does_not_help_and_nothing_signs_the_edit() {
    let env = home();
    let script = Script::finished(&env);
    let dir = script.build();
    append(dir.join("HANDOFF.md"), CONTRACT);
    replace(dir.join("timeline.jsonl"), "3 passed", "9 passed");
    let timeline = sha256(read(dir.join("timeline.jsonl")));
    reseal(dir.join("manifest.json"), HASH, |it| it["baton"]["files"]["timeline.jsonl"] = timeline.into());
    assert_eq!(failed_checks(&env)[0], "signature");

    script.reply("More.");
    let before = files_in(&env, &dir);
    for (code, verb) in [
        (1, "build --source fire"),
        (1, "rename fire other"),
        (1, "retitle fire other"),
        (6, "promote fire --force"),
        (1, "dispatch fire --task go"),
        (1, "job --session fire --yes"),
    ] {
        fails(&env, code, verb);
    }
    assert_eq!(files_in(&env, &dir), before);
}

#[test]
fn a_handoff_that_was_signed_cannot_pass_for_an_unsigned_one() {
    let env = home();
    let dir = Script::finished(&env).build();
    fs::remove_file(dir.join("manifest.sig")).unwrap();
    reseal(dir.join("manifest.json"), HASH, |it| drop(it.as_object_mut().unwrap().shift_remove("baton")));
    assert_eq!(failed_checks(&env), ["signature"]);
    fs::rename(&dir, dir.with_file_name("fire-moved")).unwrap();
    assert_eq!(failed_checks(&env), ["signature"]);

    // Only the machine that signed it can know.
    let other = home();
    copy(&env.home.join(STORE), &other.home.join(STORE));
    assert_eq!(exits(&other, 0, "verify fire")["signed"], false);
}

#[test]
fn another_signer_is_named_and_cannot_replace_you() {
    let (env, other) = (home(), home());
    let theirs = Script::finished(&other).build();
    let dir = Script::finished(&env).build();
    copy(&theirs, &dir);
    assert_eq!(failed_checks(&env), ["signature"]);
    env.json(&format!("trust add alice '{}'", other.json("id")["card"].as_str().unwrap()));
    assert!(fails(&env, 0, "verify fire").stdout.ends_with("signed by alice\n"));
}

#[test]
fn a_build_renders_an_edited_payload_again_and_says_so() {
    let env = home();
    let dir = Script::finished(&env).build();
    fs::write(dir.join("HANDOFF.llm.json"), "{}").unwrap();
    assert!(
        fails(&env, 0, "build --source fire")
            .stderr
            .contains("HANDOFF.llm.json is missing or has been edited")
    );
    exits(&env, 0, "verify fire");
}

#[test]
fn show_warns_of_a_brief_that_was_edited() {
    let env = home();
    let dir = Script::finished(&env).build();
    assert_eq!(fails(&env, 0, "show fire").stderr, "");
    replace(dir.join("HANDOFF.md"), "Lower", "Raise");
    assert!(fails(&env, 0, "show fire").stderr.contains("does not verify: HANDOFF.md"));
}
