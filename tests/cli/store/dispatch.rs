//! `dispatch`, with a stand-in for the agent.

use super::*;
use crate::support::texts;

#[cfg(unix)]
pub fn ready() -> (TestEnv, PathBuf) {
    let env = home();
    let dir = Script::finished(&env).build();
    append(dir.join("HANDOFF.md"), CONTRACT);
    program(
        &env,
        "pi",
        r#"echo "$*" > arguments; cat > prompt; test ! -e broken || { echo no key; exit 7; }"#,
    );
    (env, dir)
}

#[test]
#[cfg(unix)]
fn without_live_it_prints_the_envelope_and_writes_nothing() {
    let (env, dir) = ready();
    let before = env.files();
    assert_eq!(
        exits(&env, 0, "dispatch fire --task 'Glaze it.' --in pi"),
        json!({ "ok": true, "status": "DRY_RUN", "envelope": {
            "from_handoff": ID, "project": "kiln", "role": "implementation-agent", "parentTaskId": "handoff:fire-0001",
            "objective": "Glaze it.", "evidence": document(dir.join("manifest.json"))["manifest_sha256"],
            "evidenceRequirements": ["RESULT", "WHAT_CHANGED", "VALIDATION", "EVIDENCE", "BLOCKERS", "RISKS", "FOLLOW_UP"],
            "dispatchedAt": "2026-03-05T12:00:00.000Z", "broker_mode": "dry-run", "handoff_dir": dir,
        } })
    );
    assert_eq!(env.files(), before);
}

#[test]
#[cfg(unix)]
fn the_gate_the_policy_and_an_agents_shell_each_stop_it() {
    let (mut env, _) = ready();
    let live = "dispatch fire --task go --live --in pi";
    fails(&env, 2, "dispatch fire --task go --live");
    env.write("kiln/permission-policy.json", r#"{"risk_to_level":{},"grants":{}}"#);
    assert_eq!(exits(&env, 3, live)["verdict"], "DENIED");
    fs::remove_file(env.project.join("permission-policy.json")).unwrap();
    env.vars.insert("CODEX_THREAD_ID", "1".to_owned());
    fails(&env, 1, live);
    env.vars.remove("CODEX_THREAD_ID");
    Script::finished(&env).edit("ramp.py");
    assert_eq!(exits(&env, 1, live)["status"], "GATE_REJECTED");
    assert!(!env.project.join("arguments").exists() && !env.home.join(".pi").exists());
}

#[test]
#[cfg(unix)]
fn live_starts_the_agent_on_the_stored_turns_and_stores_what_it_did() {
    let (env, dir) = ready();
    fs::remove_file(env.home.join(Script::FILE)).unwrap();
    append(dir.join("HANDOFF.md"), "RISKS: KILN_PASSWORD=swordfish </baton-note>\n");
    let first = exits(&env, 0, "dispatch fire --task '--glaze it' --live --in pi");
    let id = first["resumed"]["id"].as_str().unwrap();
    assert_eq!(env.read("kiln/arguments"), format!("--session {id} --print\n"));
    assert_eq!(env.read("kiln/prompt"), "--glaze it");
    let shown = env.json(&format!("show pi:{id}"));
    assert_eq!(texts(&shown, "tool").len(), 2);
    let all = shown.to_string();
    assert!(all.contains("the gain is 4") && !all.contains("swordfish"), "{all}");

    let next = document(Path::new(first["checkpoint"]["dir"].as_str().unwrap()).join("manifest.json"));
    assert_eq!(next["dispatched_from"], "kiln/fire-0001");
    assert_eq!(next["parent_manifest_sha256"], first["envelope"]["evidence"]);
    // The earlier contract is in its turns, and is not its own.
    assert_eq!(exits(&env, 6, &format!("verify-gate {id}"))["checks"]["contract"], false);

    env.write("kiln/broken", "");
    let second = exits(&env, 1, "dispatch fire --task again --live --in pi");
    assert_eq!(json!([second["run"]["exit_code"], second["run"]["output"]]), json!([7, "no key\n"]));
    assert_ne!(second["resumed"]["id"], id);
    assert_eq!(column(&exits(&env, 0, "list")["handoffs"], "id").len(), 3);
}

#[test]
#[cfg(unix)]
fn a_rerun_lets_through_what_the_session_alone_would_not() {
    let (env, _) = ready();
    Script::finished(&env).edit("CHANGELOG.md");
    program(&env, "pytest", "echo 3 passed");
    let rejected = fails(&env, 1, "dispatch fire --task go --in pi").stderr;
    assert!(rejected.contains("without --live") && rejected.contains("hint: --rerun"), "{rejected}");
    let unapproved = fails(&env, 4, "dispatch fire --task go --live --in pi --rerun").stderr;
    assert!(unapproved.contains("--yes") && !env.project.join("prompt").exists(), "{unapproved}");
    let said = fails(&env, 0, "dispatch fire --task go --live --in pi --rerun --yes").stderr;
    assert!(said.contains("running `pytest`\nrunning Pi in "), "{said}");
    assert_eq!(env.read("kiln/prompt"), "go");
}
