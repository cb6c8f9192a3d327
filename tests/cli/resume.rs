use std::fs;

use baton_testkit::{CLAUDE, CLAUDE_FILE};
use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::{TestEnv, column, texts};

/// The Claude Code fixture, as if it had been started in the test's project.
fn started_here() -> TestEnv {
    let env = TestEnv::with_sessions();
    env.write(CLAUDE_FILE, env.read(CLAUDE_FILE).replace("/work/kiln", &env.project_in_json()));
    env
}

fn hand_off(env: &TestEnv, session: &str, agent: &str) -> String {
    let resumed = env.json(&format!("resume {session} --in {agent} --cwd . --no-launch"));
    resumed["id"].as_str().unwrap().to_owned()
}

fn calls(shown: &Value) -> Vec<&str> {
    shown["events"].as_array().unwrap().iter().filter_map(|event| event["name"].as_str()).collect()
}

#[test]
fn demo_needs_no_agent_and_leaves_nothing() {
    let env = TestEnv::empty();
    assert_snapshot!("demo", env.run("demo"));
    assert_eq!(env.files().len(), 0);
}

#[test]
fn the_newest_task_is_handed_over_and_left_as_it_was() {
    let env = started_here();
    let before = env.files();
    assert_snapshot!(env.run("resume --in pi --no-launch"));
    let after = env.files();
    assert!(before.iter().all(|(path, bytes)| after[path] == *bytes));
    for (path, _) in after.iter().filter(|(path, _)| !before.contains_key(*path)) {
        assert!(baton_os::fs::is_private(path.as_ref()).unwrap(), "{path:?}");
    }
    assert_eq!(env.json("resume --in pi --no-launch")["source"]["id"], CLAUDE);
}

#[test]
fn calls_arrive_in_each_targets_own_tools() {
    for (agent, expected) in [
        ("claude", ["Bash", "Read", "Edit", "Bash", "Agent"]),
        ("codex", ["exec_command", "exec_command", "apply_patch", "exec_command", "spawn_agent"]),
        ("gemini", ["run_shell_command", "read_file", "replace", "run_shell_command", "invoke_agent"]),
        ("pi", ["bash", "read", "edit", "bash", "Agent"]),
    ] {
        let env = TestEnv::with_sessions();
        let copy = env.json(&format!("show {}", hand_off(&env, CLAUDE, agent)));
        assert_eq!(calls(&copy), expected);
        assert_eq!(copy["session"]["title"], "Tame the ramp (from Claude Code)");
        assert_eq!(copy["events"][0]["images"][0]["media_type"], "image/png");
        assert_eq!(
            copy["events"][1]["result"],
            json!({ "text": "1 failed", "outcome": "failed", "exit_code": 1 })
        );
        assert_eq!(copy["files_changed"], json!([env.project.join("ramp.py")]));
        assert_eq!(texts(&copy, "reasoning"), [""; 0]);
    }
}

#[test]
#[cfg(unix)]
fn the_agent_is_started_in_the_directory_without_a_shell() {
    let env = started_here();
    fs::create_dir(env.home.join("a b; $(c)")).unwrap();
    let runs = ["resume", "resume 0025 --in claude --cwd '../a b; $(c)'"]
        .map(|command| env.run_in_terminal(command).to_string());
    assert_snapshot!(runs.concat());
}

#[test]
fn a_dry_run_writes_nothing_and_predicts_the_real_one() {
    let env = started_here();
    let before = env.files();
    let dry = env.json("resume --in gemini --dry-run");
    assert_eq!((env.files(), &dry["id"]), (before, &Value::Null));
    let real = env.json("resume --in gemini --no-launch");
    assert_eq!((&dry["carried"], &dry["omitted"]), (&real["carried"], &real["omitted"]));
}

#[test]
fn a_copy_is_reused_until_either_side_changes() {
    let env = TestEnv::with_sessions();
    let first = hand_off(&env, CLAUDE, "pi");
    assert_eq!(hand_off(&env, CLAUDE, "pi"), first);

    let path = env.json(&format!("show {first}"))["session"]["path"].as_str().unwrap().to_owned();
    env.write(&path, env.read(&path) + "{\"type\":\"thinking_level_change\",\"id\":\"t\"}\n");
    assert_eq!(hand_off(&env, CLAUDE, "pi"), first);
    env.write(
        &path,
        env.read(&path) + "{\"type\":\"message\",\"message\":{\"role\":\"user\",\"content\":\"Go on.\"}}\n",
    );
    let second = hand_off(&env, CLAUDE, "pi");
    assert_ne!(second, first);

    env.write(CLAUDE_FILE, env.read(CLAUDE_FILE).replace("Use Celsius.", "Use kelvins."));
    let third = hand_off(&env, CLAUDE, "pi");
    assert_eq!(column(&env.json("show c1a0")["lineage"]["copies"], "id"), [third.as_str(), &second, &first]);
    assert_eq!(
        env.json(&format!("show {third}"))["lineage"]["origin"],
        json!({ "agent": "claude", "id": CLAUDE })
    );
}

#[test]
fn going_round_every_agent_piles_nothing_up() {
    let env = TestEnv::with_sessions();
    let first = hand_off(&env, CLAUDE, "codex");
    let last = ["gemini", "pi", "claude", "codex"]
        .iter()
        .fold(first.clone(), |id, agent| hand_off(&env, &id, agent));
    let (first, last) = (env.json(&format!("show {first}")), env.json(&format!("show {last}")));
    assert_eq!(column(&last["events"], "kind"), column(&first["events"], "kind"));
    assert_eq!(texts(&last, "prompt"), texts(&first, "prompt"));
    assert_eq!(texts(&last, "notice")[0], "From glaze: The sensor moved.");
    assert_eq!(last["session"]["title"], "Tame the ramp (from Claude Code, copy 5)");
}

#[test]
fn secrets_stay_behind_unless_asked_for() {
    let env = TestEnv::empty();
    env.write("kiln/log.txt", "user: Log in with DB_PASSWORD=swordfish\nassistant: Done.");
    let has_secret = || {
        env.files().iter().any(|(path, bytes)| {
            !path.ends_with("log.txt") && String::from_utf8_lossy(bytes).contains("sword")
        })
    };
    assert_eq!(env.json("resume log.txt --in codex --no-launch")["omitted"]["secrets"], 1);
    assert!(!has_secret());
    assert_eq!(env.json("resume log.txt --in codex --no-launch --no-redact")["omitted"]["secrets"], 0);
    assert!(has_secret());
}

#[test]
fn a_session_that_its_agent_cannot_open_is_copied_for_it() {
    let env = TestEnv::with_sessions();
    let resumed = env.json("resume 0025 --cwd . --no-launch");
    assert_eq!((&resumed["agent"], &resumed["how"]), (&json!("codex"), &json!("copied")));
}

#[test]
fn codex_gets_the_users_own_provider() {
    let env = TestEnv::with_sessions();
    env.write(
        ".codex/config.toml",
        "model_provider = 'a'\nprofile = 'work'\n[profiles.work]\nmodel_provider = 'b'\n",
    );
    let copy = env.json(&format!("show {}", hand_off(&env, CLAUDE, "codex")));
    assert!(env.read(copy["session"]["path"].as_str().unwrap()).contains(r#""model_provider":"b""#));
}

#[test]
fn gemini_projects_of_one_name_get_a_folder_each() {
    let env = TestEnv::with_sessions();
    hand_off(&env, CLAUDE, "gemini");
    assert_eq!(env.read(".gemini/tmp/kiln/.project_root"), "/work/kiln");
    let project = env.project.to_str().unwrap();
    let marked = if cfg!(windows) { project.to_lowercase() } else { project.to_owned() };
    assert_eq!(env.read(".gemini/tmp/kiln-1/.project_root"), marked);
}

#[test]
#[cfg(unix)]
fn what_is_missing_is_named_and_nothing_is_written() {
    let mut env = TestEnv::with_sessions();
    env.write("kiln/log.txt", "user: Hi");
    let before = env.files();
    let commands = [
        "resume c1a0 --in pi --cwd .",
        "resume c1a0",
        "resume c1a0 --cwd gone",
        "resume --in claude",
        "resume log.txt",
        "resume e3b0 --in claude",
    ];
    let mut all = commands.map(|command| env.run_in_terminal(command).to_string()).concat();
    assert_eq!(env.files(), before);

    env.vars.insert("FAKE_FAILURE", "Nothing to import".into());
    let failed = env.run("resume c1a0 --in opencode --cwd .").to_string();
    all +=
        &regex::Regex::new(r"baton-import-\w+\.tmp/session\.json").unwrap().replace(&failed, "export.json");
    assert_snapshot!(all);
}

#[test]
fn gemini_gets_no_gif() {
    let env = TestEnv::empty();
    let source = json!({ "type": "base64", "media_type": "image/gif", "data": "R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==" });
    let content = json!([{ "type": "text", "text": "Look." }, { "type": "image", "source": source }]);
    env.write(
        CLAUDE_FILE,
        json!({ "type": "user", "uuid": "1", "message": { "content": content } }).to_string(),
    );
    let images = |agent: &str| {
        env.json(&format!("resume {CLAUDE} --in {agent} --dry-run"))["carried"]["images"].take()
    };
    assert_eq!((images("pi"), images("gemini")), (json!(1), json!(0)));
}
