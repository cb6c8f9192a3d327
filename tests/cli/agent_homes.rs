//! What works for the sessions of every agent, also of one that baton can only read.

use std::fs;

use baton_testkit::BESIDE_SESSIONS;
use serde_json::{Value, json};

use crate::hooks::hook;
use crate::support::{TestEnv, column, texts};

fn home_of(agent: &str) -> TestEnv {
    let mut env = TestEnv::empty();
    env.vars.remove("BATON_TEST_NOW");
    baton_testkit::install_home(agent, &env.home);
    env
}

#[test]
fn a_session_is_found_packed_handed_off_and_outlives_its_store() {
    for agent in baton_testkit::homes() {
        let env = home_of(&agent);
        let own_files = env.files();
        let ids = column(&env.json("list")["sessions"], "id");
        let show = |id: &String| env.json(&format!("show {agent}:{id}"))["events"].take();
        let before: Vec<Value> = ids.iter().map(show).collect();
        let hit = env.json("search overshoots")["hits"][0]["session"]["id"].as_str().unwrap().to_owned();
        assert!(ids.contains(&hit), "{agent}");

        let prompts = texts(&env.json(&format!("show {hit}")), "prompt");
        env.json(&format!("pack {hit} --no-code -o ../task.baton"));
        assert_eq!(texts(&env.json("show ../task.baton"), "prompt"), prompts, "{agent}");
        let copy = env.json(&format!("resume {hit} --in claude --cwd . --no-launch"));
        assert_eq!(
            texts(&env.json(&format!("show {}", copy["id"].as_str().unwrap())), "prompt"),
            prompts,
            "{agent}"
        );

        env.json(&format!("store build --source {agent}:{hit}"));
        env.json("archive");
        assert!(own_files.iter().all(|(path, bytes)| fs::read(path).unwrap() == *bytes), "{agent}");
        own_files.keys().for_each(|path| fs::remove_file(path).unwrap());
        assert_eq!(ids.iter().map(show).collect::<Vec<_>>(), before, "{agent}");
        assert_eq!(env.json(&format!("search {BESIDE_SESSIONS} --exact"))["hits"], json!([]));
        assert!(env.files().values().all(|bytes| !String::from_utf8_lossy(bytes).contains(BESIDE_SESSIONS)));
    }
}

#[test]
fn a_copy_says_that_a_result_was_not_recorded_and_claims_none() {
    let env = home_of("cursor");
    let copy = env.json("resume cursor:c5000000-0000-4000-8000-000000000004 --in claude --cwd . --no-launch");
    assert_eq!((&copy["carried"]["tool_calls"], &copy["carried"]["tool_results"]), (&json!(2), &json!(0)));
    let id = copy["id"].as_str().unwrap();
    let written =
        fs::read_to_string(env.json(&format!("show {id}"))["session"]["path"].as_str().unwrap()).unwrap();
    assert!(
        written.contains("did not record this call's result") && !written.contains("interrupted"),
        "{written}"
    );
    assert_eq!(env.run(&format!("show {id}")).stdout.matches("result not recorded").count(), 2);
    assert!(!env.run(&format!("brief {id}")).stdout.contains("passed"));
}

#[test]
fn a_session_is_reopened_where_its_program_can_and_otherwise_needs_a_target() {
    let (cli, editor) = ("c5000000-0000-4000-8000-000000000003", "c5000000-0000-4000-8000-000000000001");
    let mut env = home_of("cursor");
    env.write(&format!(".cursor/chats/f0/{cli}/meta.json"), json!({ "cwd": env.project }).to_string());
    let reopened = env.json(&format!("resume {cli}"));
    assert_eq!(
        (&reopened["how"], &reopened["command"]),
        (&json!("original"), &json!(["cursor-agent", "--resume", cli]))
    );

    for arguments in [format!("resume {editor} --cwd ."), format!("resume {cli} --budget 9000")] {
        let refused = env.run(&arguments);
        assert_eq!(refused.code, Some(2), "{refused}");
        assert!(
            refused.stderr.contains("cannot reopen this session in Cursor")
                && refused.stderr.contains("--in")
        );
    }
    assert!(env.run(&format!("resume {editor}")).stderr.contains("--cwd"), "its directory is gone");
    assert_eq!(env.run(&format!("resume {cli} --in cursor")).code, Some(2));

    baton_testkit::install_home("cline", &env.home);
    env.install_agent("cline");
    let history = json!([{ "id": "1772704800001", "cwdOnTaskInitialization": env.project }]);
    env.write(".cline/data/state/taskHistory.json", history.to_string());
    env.vars.insert("FAKE_VERSION", "2.18.0".into());
    assert_eq!(env.json("resume 1772704800001")["command"], json!(["cline", "-T", "1772704800001"]));
    env.vars.insert("FAKE_VERSION", "3.0.76".into());
    assert_eq!(env.run("resume 1772704800001").code, Some(2));
}

#[test]
#[cfg(unix)]
fn a_terminal_is_asked_for_the_target() {
    let env = home_of("vscode");
    let arguments = ["resume", "05c0de00-0000-4000-8000-000000000001", "--cwd", "/", "--no-launch"];
    assert_eq!(crate::setup::answer(&env, &arguments, "9\n"), Some(2));
    assert_eq!(crate::setup::answer(&env, &arguments, "\n"), Some(0));
    assert!(column(&env.json("list")["sessions"], "agent").contains(&"claude".to_owned()));
}

#[test]
fn run_does_not_take_an_agent_that_is_only_read_for_its_first_choice() {
    let refused = home_of("cline").run("run --resume 1772704800001 --headless --prompt Go");
    assert!(refused.stderr.contains("name the agent to start"), "{refused}");
}

#[test]
fn doctor_names_the_agents_that_it_found_and_the_records_that_it_does_not_understand() {
    let env = TestEnv::with_sessions();
    baton_testkit::install_home("vscode", &env.home);
    let file = baton_testkit::CLAUDE_FILE;
    env.write(file, env.read(file) + "{\"type\":\"telepathy\",\"uuid\":\"z\"}\n");
    let checks = env.json("doctor")["checks"].take();
    let details = |subject: &str, check: &str| {
        let found =
            checks.as_array().unwrap().iter().filter(|it| it["subject"] == subject && it["check"] == check);
        found.map(|it| it["detail"].as_str().unwrap()).collect::<String>()
    };
    assert!(details("claude", "records").contains("telepathy"), "{checks:#}");
    assert!(
        details("vscode", "records").contains("hologram")
            && details("vscode", "sessions").starts_with("found")
    );
    assert!(!column(&checks, "subject").contains(&"cursor".to_owned()));
}

#[test]
fn an_editor_that_runs_claude_codes_hooks_is_not_taken_for_it() {
    let env = TestEnv::empty();
    let before = env.files();
    for (field, value) in
        [("cursor_version", "3.1.0"), ("transcript_path", "/u/GitHub.copilot-chat/transcripts/a.jsonl")]
    {
        let input = json!({ "hook_event_name": "UserPromptSubmit", "session_id": "one", "prompt": "Go", field: value });
        assert_eq!(hook(&env, "claude", &input), Value::Null);
    }
    assert_eq!(env.files(), before, "a hook that announces a session starts the daemon");
}

#[test]
fn a_setting_for_an_agent_that_does_not_exist_is_refused() {
    let env = TestEnv::empty();
    env.write(".config/baton/config.toml", "args.qwen = ['--yolo']\nroots.copilot = ['~/other']\n");
    assert!(env.run("config").stdout.contains(r#"args.qwen = ["--yolo"]"#));
    env.write(".config/baton/config.toml", "args.qwem = ['--yolo']\n");
    let refused = env.run("list");
    assert!(
        refused.stderr.contains("unknown setting args.qwem") && refused.stderr.contains("args.qwen"),
        "{refused}"
    );
}
