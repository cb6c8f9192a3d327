//! `store capabilities`.

use super::*;

fn registry(env: &TestEnv, capabilities: Value) {
    env.write("kiln/capability-registry.json", json!({ "capabilities": capabilities }).to_string());
}

#[track_caller]
fn health(env: &TestEnv, code: i32, arguments: &str) -> String {
    column(&exits(env, code, &format!("capabilities {arguments}"))["capabilities"], "status").join(" ")
}

#[test]
#[cfg(unix)]
fn each_kind_is_probed_and_a_command_only_once_approved() {
    let env = home();
    program(&env, "kilnctl", "touch ran; exit \"$1\"");
    registry(
        &env,
        json!([
            { "id": "file", "kind": "file-exists", "target": "capability-registry.json" },
            { "id": "dir", "kind": "dir-writable", "target": "." },
            { "id": "tool", "kind": "command", "command": "kilnctl", "args": ["0"] },
            { "id": "broken", "kind": "command", "command": "kilnctl", "args": ["3"], "required": false },
            { "id": "absent", "kind": "file-exists", "target": "absent", "required": false },
        ]),
    );
    assert_eq!(health(&env, 0, "list"), ["unknown"; 5].join(" "));
    assert_eq!(health(&env, 1, "check"), "healthy healthy unknown unknown unhealthy");
    assert!(!env.project.join("ran").exists());
    let probed = "healthy healthy healthy unhealthy unhealthy";
    assert_eq!([health(&env, 0, "check --yes"), health(&env, 0, "list")], [probed; 2]);
    assert_eq!(health(&env, 0, "check dir"), "healthy");
    fails(&env, 4, "capabilities check nothing");
    let log = env.read(&format!("{STORE}/.agents-handoff/executions/log.jsonl"));
    assert!(log.contains("kilnctl 3") && log.contains("probe dir-writable"), "{log}");
}

#[test]
#[cfg(unix)]
fn the_old_tools_node_and_its_missing_folder_are_healthy() {
    let env = home();
    program(&env, "node", "exit 0");
    let node = json!({ "id": "node", "kind": "command", "command": "<node>", "args": ["--version"] });
    registry(&env, json!([node, { "id": "dir", "kind": "dir-writable", "target": "not/yet" }]));
    assert_eq!(health(&env, 0, "check --yes"), "healthy healthy");
    assert!(!env.project.join("not").exists());
}

#[test]
fn unknown_is_never_healthy() {
    let env = home();
    fails(&env, 2, "capabilities check");
    registry(&env, json!([{ "id": "a", "kind": "dir-writable", "target": "." }]));
    assert_eq!(health(&env, 0, "check"), "healthy");
    for changed in [
        json!({ "id": "a", "kind": "telepathy", "target": "." }),
        json!({ "id": "a", "kind": "file-exists" }),
        json!({ "id": "a", "kind": "dir-writable", "target": "~/Documents" }),
    ] {
        registry(&env, json!([changed]));
        assert_eq!([health(&env, 0, "list"), health(&env, 1, "check --yes")], ["unknown"; 2]);
    }
    registry(&env, json!([{ "id": "a" }, { "id": "a" }]));
    fails(&env, 2, "capabilities check");
}

#[test]
#[cfg(unix)]
fn a_handoff_needs_what_its_session_and_its_contract_run() {
    let env = home();
    let dir = Script::new(&env).shell("kilnctl fire", "ok", false).build();
    append(dir.join("HANDOFF.md"), "VALIDATION: `glazecheck --all`\n");
    program(&env, "kilnctl", "touch ran");
    let checked = exits(&env, 1, "capabilities check --handoff fire");
    assert_eq!(column(&checked["capabilities"], "id"), ["program:glazecheck", "program:kilnctl"]);
    program(&env, "glazecheck", "touch ran");
    assert_eq!(health(&env, 0, "check --handoff fire"), "healthy healthy");
    assert!(!env.project.join("ran").exists());
}

#[test]
fn a_tool_is_not_taken_for_a_server_by_another_agents_naming() {
    let env = home();
    let script = Script::new(&env).call("write_stdin", json!({})).result("ok", false);
    let dir = script.call("mcp__kiln__fire", json!({})).result("ok", false).build();
    assert_eq!(document(dir.join("HANDOFF.summary.json"))["needs"]["mcp_servers"], json!(["kiln"]));
}

#[test]
#[cfg(unix)]
fn all_commands_are_shown_before_any_runs_and_a_denied_one_holds_up_no_other() {
    let env = home();
    program(&env, "kilnctl", "wc -l < asked >> seen");
    let entry = |id: &str| json!({ "id": id, "kind": "command", "command": "kilnctl", "args": [id] });
    registry(&env, json!([entry("a"), entry("../.ssh/id"), entry("b")]));
    let mut command = env.baton("store capabilities check --yes");
    command.stderr(fs::File::create(env.project.join("asked")).unwrap()).output().unwrap();
    assert_eq!(env.read("kiln/seen").split_whitespace().collect::<Vec<_>>(), ["2", "2"]);
    assert_eq!(health(&env, 0, "list"), "healthy unknown healthy");
}
