//! Handoffs in the form that agents-handoff leaves them.

use super::*;

/// These logs show no test, so it cannot claim that the work is done.
const CONTRACT: &str = "RESULT: PARTIAL\nWHAT_CHANGED: the gain is 4\nVALIDATION: by eye\n\
                        EVIDENCE: it holds\nBLOCKERS: none\nRISKS: none\nFOLLOW_UP: glaze\n";
const HEADING: &str = "## Evidence contract (by hand)";
const AFTER_REBUILD: &str = "\n- contract sha256: 00 (the gate reads this section)";

/// `source` is from the home. `section` follows the contract's heading.
pub fn write(env: &TestEnv, id: &str, source: &str, turns: &[(&str, &str)], section: &str) -> PathBuf {
    let turn = |(seq, (class, text)): (usize, &(&str, &str))| json!({ "seq": seq, "ts": "", "class": class, "text": text });
    let timeline: Vec<Value> = turns.iter().enumerate().map(turn).collect();
    let mut manifest = json!({
        "session": id, "project": "pots", "harness": "unknown", "model": "", "created_at": "2026-01-01T00:00:00.000Z",
        "source_paths": [env.home.join(source)], "watermark": turns.len() - 1, "raw_sha256": sha256(env.read(source)),
        "revisions": 1, "updated_at": "2026-01-01T00:00:00.000Z", "turn_count": turns.len(), "counts": {},
        "manifest_sha256": "", "ticket": "窑/7",
    });
    manifest["manifest_sha256"] = self_hash(&manifest, "manifest_sha256").into();
    let payload = json!({ "objective": turns[0].1, "provenance": {}, "timeline": timeline });
    let brief = format!(
        "# Handoff: {id}\n\n## State\n\n```\n{}\n```\n\n{HEADING}\n\n{section}",
        turns[turns.len() - 1].1
    );
    let dir = format!("{STORE}/projects/pots/{id}");
    env.write(&format!("{dir}/manifest.json"), format!("{manifest:#}"));
    env.write(&format!("{dir}/timeline.jsonl"), lines(&timeline));
    env.write(&format!("{dir}/HANDOFF.llm.json"), payload.to_string());
    env.write(&format!("{dir}/HANDOFF.md"), brief);
    env.home.join(dir)
}

fn of_log(env: &TestEnv, id: &str, reply: &str, section: &str) -> PathBuf {
    let source = format!("kiln/{id}.txt");
    env.write(&source, format!("user: Fire.\nai: {reply}\n"));
    write(env, id, &source, &[("USER", "Fire."), ("AGENT", &format!("{reply}\n"))], section)
}

#[test]
fn it_verifies_as_unsigned_and_is_extended_as_it_is() {
    let env = home();
    let dir = of_log(&env, "log", "Yes.", &format!("{CONTRACT}{AFTER_REBUILD}"));
    let before = files_in(&env, &dir);
    assert!(fails(&env, 0, "verify log").stdout.ends_with(" / unsigned\n"));
    exits(&env, 0, "verify-gate log");
    assert_eq!(exits(&env, 0, "build --source log.txt")["built"], false);
    assert_eq!(files_in(&env, &dir), before);

    append(env.project.join("log.txt"), "user: Fire.\n");
    assert_eq!(said(&build(&env, "log.txt")), ["Fire.", "Yes.", "Fire."]);
    assert_eq!(document(dir.join("manifest.json"))["ticket"], "窑/7");
    assert!(read(dir.join("HANDOFF.md")).ends_with(&format!("\n\n{CONTRACT}")));
    assert_eq!(exits(&env, 0, "verify log")["signer"]["is_you"], true);
    assert_old_tool_accepts(&dir);
}

#[test]
fn an_edited_timeline_and_an_empty_payload_fail_even_unsigned() {
    let env = home();
    replace(of_log(&env, "edited", "Yes.", "").join("timeline.jsonl"), "Yes", "No");
    fs::write(of_log(&env, "emptied", "Yes.", "").join("HANDOFF.llm.json"), "{}").unwrap();
    fails(&env, 1, "verify edited");
    fails(&env, 1, "verify emptied");
}

#[test]
fn half_a_surrogate_pair_is_read_and_not_written() {
    let env = home();
    let dir = of_log(&env, "log", "Yes.", "");
    replace(dir.join("HANDOFF.llm.json"), r#""objective":"Fire.""#, r#""objective":"Fire.\ud83d""#);
    exits(&env, 0, "retitle log whole");
    assert_eq!(document(dir.with_file_name("whole").join("HANDOFF.llm.json"))["objective"], "Fire.");
}

#[test]
fn an_agents_session_is_not_repeated_even_after_a_rename() {
    for first in ["verify fire", "rename fire moved"] {
        let env = home();
        let script = Script::new(&env).shell("pytest", "3 passed", false);
        // It took the call for a reply, and the result for a prompt.
        let turns =
            [("USER", "Lower the gain of the ramp."), ("AGENT", "tool_use Bash"), ("USER", "3 passed")];
        write(&env, ID, Script::FILE, &turns, "");
        exits(&env, 0, first);
        let script = script.reply("Good.");
        script.build();
        assert_eq!(said(&script.prompt("Thanks.").build())[2..], ["3 passed", "Good.", "Thanks."], "{first}");
    }
}

#[test]
fn a_contract_that_it_took_from_the_transcript_does_not_count() {
    let env = home();
    let own = CONTRACT.replace("glaze", "my own");
    // The reply, and what a rebuild carries over from it.
    let cases = [
        (format!("So:\n{CONTRACT}"), format!("{CONTRACT}```\n")),
        (format!("So:\n```\n{CONTRACT}```"), format!("{CONTRACT}```\n```\n")),
        (format!("So:\n{CONTRACT}## Notes"), CONTRACT.to_owned()),
        (format!("So:\n{HEADING}\n{CONTRACT}"), String::new()),
    ];
    for (n, (reply, carried)) in cases.iter().enumerate() {
        let (id, section) = (format!("log{n}"), format!("{carried}{AFTER_REBUILD}"));
        let dir = of_log(&env, &id, reply, &section);
        assert_eq!(exits(&env, 6, &format!("verify-gate {id}"))["checks"]["contract"], false, "{reply}");
        append(dir.join("HANDOFF.md"), CONTRACT);
        exits(&env, 0, &format!("verify-gate {id}"));
        of_log(&env, &id, reply, &format!("{carried}{own}{AFTER_REBUILD}"));
        exits(&env, 0, &format!("promote {id}"));
        assert!(read(dir.join("HANDOFF.md")).ends_with(&format!("contract\n\n{own}")));
    }
}

#[test]
fn a_handoff_directly_under_the_root_is_moved_into_its_project() {
    let env = home();
    let dir = of_log(&env, "log", "Yes.", "");
    fs::rename(&dir, env.home.join(STORE).join("log")).unwrap();
    assert_eq!(build(&env, "log.txt"), dir);
}
