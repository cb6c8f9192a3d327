use std::fs;
use std::io::Write;

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::service::Stopper;
use super::{install_in, json_in, shown, succeed};
use crate::support::TestEnv;

/// Each as `check: detail`.
fn faults(env: &TestEnv, agents: &str) -> Vec<String> {
    let run = env.run(&format!("doctor --json --agents {agents}"));
    let report: Value = serde_json::from_str(&run.stdout).unwrap();
    let checks = report["checks"].as_array().unwrap().iter().filter(|check| check["ok"] == false);
    let text = |check: &Value, key: &str| check[key].as_str().unwrap().to_owned();
    let faults: Vec<_> = checks.map(|it| format!("{}: {}", text(it, "check"), text(it, "detail"))).collect();
    assert_eq!((run.code, &report["ok"]), (Some(i32::from(!faults.is_empty())), &json!(faults.is_empty())));
    faults
}

fn ready(mut env: TestEnv) -> TestEnv {
    install_in(&mut env, "bin");
    succeed(&env, "setup --yes --agents claude");
    env
}

#[test]
fn a_sound_machine_passes_and_is_left_as_it_is() {
    let env = ready(TestEnv::with_sessions());
    succeed(&env, "index");
    let before = env.files();
    assert_eq!(faults(&env, "claude"), [""; 0]);
    assert_eq!(env.files(), before);

    let _stopper = Stopper(&env);
    succeed(&env, "service start");
    assert_eq!(faults(&env, "claude"), [""; 0]);
}

#[test]
fn each_fault_comes_with_its_remedy() {
    let mut env = TestEnv::empty();
    let old = install_in(&mut env, "old");
    succeed(&env, "setup --yes --agents claude,codex,gemini");
    fs::remove_file(old).unwrap();
    env.program = super::BATON.into();
    env.write(".claude.json", "{}");
    let mut settings = json_in(&env, ".claude/settings.json");
    (settings["disableAllHooks"], settings["crossSessionInbound"]) = (json!(true), json!("refuse"));
    env.write(".claude/settings.json", settings.to_string());
    env.write(".gemini/settings.json", "{\n\"a\": ");
    env.write(".config/baton/config.toml", "[archive");
    env.write(".local/state/baton/state.sqlite", "not a database, though long enough to have a header");
    let report = shown(env.run("doctor")).replace("baton.exe", "baton");
    // Only Windows has the note on waking.
    let lines: Vec<_> = report.lines().filter(|line| !line.contains("cannot wake it on Windows")).collect();
    assert_snapshot!(lines.join("\n"));
}

#[test]
fn codex_trusts_a_hook_by_its_position_and_content() {
    let env = TestEnv::empty();
    let hook = json!({ "type": "command", "command": "baton hook --agent codex", "timeout": 3 });
    env.write(".codex/hooks.json", json!({ "hooks": { "PostToolUse": [{ "hooks": [hook] }] } }).to_string());
    // As Codex 0.177.3 reports it in `hooks/list`.
    let trusted = "trusted_hash = 'sha256:14ce40b35b9ab214cbd685c818cb64df22c3319aee3a07094c76107ba2ce833c'";
    let problems = |position: &str, state: &str| -> Vec<String> {
        let key =
            format!("{}:post_tool_use:{position}", env.home.join(".codex").join("hooks.json").display());
        env.write(".codex/config.toml", format!("[hooks.state.'{key}']\n{state}\n"));
        faults(&env, "codex").into_iter().filter(|fault| fault.starts_with("settings")).collect()
    };
    let untrusted = ["settings: baton's hooks are not trusted yet (PostToolUse)"];
    assert_eq!(problems("0:0", trusted), [""; 0]);
    assert_eq!(problems("1:0", trusted), untrusted);
    assert_eq!(problems("0:0", "trusted_hash = 'sha256:00'"), untrusted);
    assert_eq!(problems("0:0", "enabled = false"), ["settings: baton's hooks are turned off (PostToolUse)"]);
}

#[test]
fn a_damaged_index_is_reported_and_the_remedy_works() {
    let env = ready(TestEnv::with_sessions());
    succeed(&env, "index");
    let is_index = |path: &std::path::Path| {
        path.starts_with(env.home.join(".cache")) && path.extension().is_some_and(|it| it == "sqlite")
    };
    let (path, mut bytes) = env.files().into_iter().find(|(path, _)| is_index(path)).unwrap();
    bytes[4096..].fill(7);
    fs::write(&path, &bytes).unwrap();

    let found = faults(&env, "claude");
    assert!(
        matches!(&found[..], [fault] if fault.starts_with("index:") && fault.contains("damaged")),
        "{found:?}"
    );
    assert_eq!(fs::read(&path).unwrap(), bytes);
    succeed(&env, "index --rebuild");
    assert_eq!(faults(&env, "claude"), [""; 0]);
}

#[test]
fn a_daemon_that_is_silent_or_of_another_version_is_a_fault() {
    let env = ready(TestEnv::empty());
    let _lock = baton_os::lock::exclusive(&env.home.join(".local/state/baton/daemon.lock")).unwrap();
    assert_eq!(faults(&env, "claude"), ["daemon: it is running, but does not answer"]);

    let socket = env.home.join("socket");
    let listener = baton_os::ipc::Listener::bind(&socket).unwrap();
    env.write(".local/state/baton/daemon.address", socket.to_str().unwrap());
    let greeting = json!({ "protocol": 99, "version": "9.0.0", "pid": 1 });
    std::thread::spawn(move || writeln!(listener.incoming().next().unwrap().unwrap(), "{greeting}").unwrap());
    let found = faults(&env, "claude");
    assert!(matches!(&found[..], [fault] if fault.contains("speaks version 99")), "{found:?}");
}

#[test]
fn an_agent_that_was_never_set_up_is_a_fault_only_if_it_is_named() {
    let mut env = TestEnv::empty();
    assert_eq!(env.json("doctor")["ok"], true);
    assert_eq!(faults(&env, "claude"), ["set-up: not set up"]);
    env.vars.remove("PATH");
    let run = env.run("doctor");
    assert!(run.code == Some(1) && run.stdout.contains("no agent was found"), "{run}");
}
