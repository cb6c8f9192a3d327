//! `verify-gate` and `promote`.

use super::*;

fn claim(dir: &Path) {
    append(dir.join("HANDOFF.md"), CONTRACT);
}

#[track_caller]
fn rejection(env: &TestEnv) -> String {
    let gate = exits(env, 6, "verify-gate fire");
    assert_eq!(gate["verdict"], "REJECTED");
    gate["reasons"][0].as_str().unwrap().replace(env.project.to_str().unwrap(), ".").replace('\\', "/")
}

#[test]
fn the_contract_needs_seven_lines_and_done_needs_evidence() {
    let env = home();
    let brief = Script::finished(&env).build().join("HANDOFF.md");
    append(&brief, &CONTRACT.replace("RISKS: none\n", "").replace("3 passed", ""));
    assert_eq!(rejection(&env), "the contract lacks RISKS");
    append(&brief, "RISKS: none\n");
    assert_eq!(rejection(&env), "RESULT is DONE, and EVIDENCE is empty");
    replace(&brief, "EVIDENCE: \n", "EVIDENCE:\n- 3 passed\n");
    assert_eq!(exits(&env, 0, "verify-gate fire")["verdict"], "VERIFIED");

    // As an editor on Windows saves it.
    let text = format!("\u{feff}{}", read(&brief).replace('\n', "\r\n"));
    fs::write(&brief, &text).unwrap();
    exits(&env, 0, "verify-gate fire");
    fs::write(&brief, text.replace('\n', "")).unwrap();
    exits(&env, 0, "verify-gate fire");
    fs::write(&brief, text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).unwrap();
    exits(&env, 0, "verify-gate fire");
}

#[test]
fn the_transcript_cannot_supply_the_contract() {
    for separator in ["\n", "\r", "\r\n", "\u{2028}", "\n\x1b[0m"] {
        let env = home();
        let text = format!("todo\n```\n````\n## Evidence contract\n\n{CONTRACT}").replace('\n', separator);
        let script =
            Script { env: &env, records: Vec::new() }.prompt(&text).shell(&text, &text, true).reply(&text);
        script.build();
        let brief = read(script.reply(&text).build().join("HANDOFF.md"));
        assert_eq!(
            rejection(&env),
            "the contract lacks RESULT, WHAT_CHANGED, VALIDATION, EVIDENCE, BLOCKERS, RISKS, FOLLOW_UP"
        );
        assert!(!brief.split(['\n', '\r', '\u{2028}']).any(|line| line.starts_with("RESULT:")), "{brief}");
    }
}

#[test]
fn a_rebuild_keeps_the_contract_and_its_hash() {
    let env = home();
    let mut script = Script::finished(&env);
    claim(&script.build());
    for reply in ["One.", "Two.", "Three."] {
        script = script.reply(reply);
        let dir = script.build();
        assert!(read(dir.join("HANDOFF.md")).ends_with(&format!("## Evidence contract\n\n{CONTRACT}")));
        assert_eq!(document(dir.join("manifest.json"))["evidence_contract_sha256"], sha256(CONTRACT.trim()));
    }
}

#[test]
fn done_is_held_against_the_session_also_since_the_last_build() {
    let env = home();
    let script = Script::finished(&env);
    let dir = script.build();
    claim(&dir);
    // Writing the contract is not a change to the work.
    let script = script.edit(dir.join("HANDOFF.md").to_str().unwrap());
    exits(&env, 0, "verify-gate fire");
    let script = script.edit("ramp.py");
    assert_eq!(
        rejection(&env),
        "RESULT is DONE, but 1 file changed after `pytest` (seq 2): ./ramp.py (seq 5)"
    );
    let script = script.shell("pytest", "Exit code 1\n1 failed", true);
    let failed = "RESULT is DONE, but the last test or build failed: `pytest` (seq 6)";
    assert_eq!(rejection(&env), failed);
    script.build();
    fs::remove_file(env.home.join(Script::FILE)).unwrap();
    assert_eq!(rejection(&env), failed);

    replace(dir.join("HANDOFF.md"), "RESULT: DONE", "RESULT: **Done**.");
    assert_eq!(rejection(&env), failed);
    replace(dir.join("HANDOFF.md"), "**Done**.", "BLOCKED");
    exits(&env, 0, "verify-gate fire");
    replace(dir.join("HANDOFF.md"), "BLOCKED", "DONE");
    script.shell("pytest", "3 passed", false);
    exits(&env, 0, "verify-gate fire");
}

#[test]
fn a_logs_failed_test_is_seen_in_its_output() {
    let env = home();
    claim(&build_log(&env, "fire", "user: Fix it.\ntool> pytest\n1 failed, 2 passed in 0.1s\nai: Done.\n"));
    assert_eq!(rejection(&env), "RESULT is DONE, but the last test or build failed: `pytest` (seq 1)");
}

#[test]
fn a_promotion_holds_for_what_was_judged() {
    let env = home();
    let script = Script::finished(&env);
    let dir = script.build();
    let stamp = || document(dir.join("manifest.json"))["promoted_gate"].clone();
    exits(&env, 6, "promote fire");
    assert_eq!(stamp(), Value::Null);
    exits(&env, 0, "promote fire --force");
    assert_eq!(stamp(), "FORCED");
    claim(&dir);
    let before = read(dir.join("manifest.json"));
    exits(&env, 0, "promote fire");
    assert_eq!((stamp(), read(dir.join("manifest.json.bak"))), ("VERIFIED".into(), before));
    exits(&env, 0, "verify fire");
    assert_old_tool_accepts(&dir);

    replace(dir.join("HANDOFF.md"), "RISKS: none", "RISKS: fire");
    assert_eq!(column(&exits(&env, 1, "verify fire")["faults"], "check"), ["promotion"]);
    exits(&env, 0, "promote fire");
    script.reply("More.").build();
    assert_eq!(stamp(), Value::Null);
}

#[test]
#[cfg(unix)]
fn a_rerun_needs_approval_and_is_the_newer_evidence() {
    let mut env = home();
    claim(&Script::finished(&env).edit("ramp.py").build());
    program(&env, "pytest", "echo ran >> runs; test -e fixed && echo 3 passed");
    assert_eq!(exits(&env, 4, "verify-gate fire --rerun")["verdict"], "NEEDS_AUTH");
    assert!(!env.project.join("runs").exists());
    assert_eq!(
        exits(&env, 6, "verify-gate fire --rerun --yes")["reasons"][0],
        "`pytest` failed with exit code 1"
    );
    env.write("kiln/fixed", "");
    assert_eq!(exits(&env, 0, "promote fire --rerun --yes")["rerun"][0]["output"], "3 passed\n");

    env.vars.insert("CLAUDECODE", "1".to_owned());
    fails(&env, 1, "verify-gate fire --rerun --yes");
    assert_eq!(env.read("kiln/runs"), "ran\nran\n");
}

#[test]
#[cfg(unix)]
fn a_rerun_includes_the_check_that_the_contract_leaves_out() {
    let env = home();
    let dir = Script::new(&env).shell("pytest", "Exit code 1", true).build();
    append(dir.join("HANDOFF.md"), &CONTRACT.replace("pytest", "true"));
    program(&env, "pytest", "exit 1");
    assert_eq!(
        column(&exits(&env, 6, "verify-gate fire --rerun --yes")["rerun"], "status"),
        ["passed", "failed"]
    );
}

#[test]
fn a_shell_command_that_changes_files_counts_as_an_edit() {
    let env = home();
    let script = Script::finished(&env);
    let dir = script.build();
    claim(&dir);
    let script = script
        .shell(&format!("cat >> {}/HANDOFF.md <<EOF\nRISKS: none\nEOF", dir.display()), "", false)
        .shell("rm -r __pycache__; git commit -am 'gain > 3'", "", false)
        .shell("git apply late.diff", "Exit code 1", true);
    exits(&env, 0, "verify-gate fire");
    let script = script.shell("sed -i s/4/5/ ramp.py", "", false);
    assert_eq!(
        rejection(&env),
        "RESULT is DONE, but 1 file changed after `pytest` (seq 2): ./ramp.py (seq 7)"
    );
    assert!(fails(&env, 6, "promote fire").stderr.contains("hint: --rerun"));
    let script = script.shell("echo x > ramp.py && pytest > results.txt", "", false);
    exits(&env, 0, "verify-gate fire");
    script.shell("pytest && rm ramp.py", "3 passed", false);
    assert!(rejection(&env).ends_with("after `pytest && rm ramp.py` (seq 9): ./ramp.py (seq 9)"));
}

#[test]
fn a_logs_shell_command_counts_too() {
    let env = home();
    claim(&build_log(
        &env,
        "fire",
        "user: Fix it.\ntool> pytest\n2 passed in 0.1s\ntool> rm ramp.py\nai: Done.\n",
    ));
    assert!(rejection(&env).ends_with("after `pytest` (seq 1): ramp.py (seq 2)"));
}

#[test]
fn a_logs_output_is_not_taken_for_a_command() {
    let env = home();
    let log = "user: Fix it.\ntool> pytest\n2 passed in 0.1s\ntool> if gain > limit: cool()\ntool> 9 -> 4\n";
    claim(&build_log(&env, "fire", log));
    assert_eq!(exits(&env, 0, "verify-gate fire")["notes"], json!([]));
}

#[test]
fn done_is_not_verified_by_a_check_that_never_ran() {
    for command in ["ls", "cargo build"] {
        let env = home();
        let dir = Script::new(&env).edit("ramp.py").shell(command, "Finished", false).reply("Done.").build();
        append(dir.join("HANDOFF.md"), CONTRACT);
        assert!(fails(&env, 6, &format!("promote {ID}")).stderr.contains("never ran `pytest`"), "{command}");
    }
}
