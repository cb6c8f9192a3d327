use std::fs;
use std::path::PathBuf;

use serde_json::json;

use super::checked;
use crate::support::{TestEnv, column, write_session};

fn chats(env: &TestEnv, root: &str) -> Vec<PathBuf> {
    let is_chat =
        |path: &PathBuf| path.starts_with(env.home.join(root)) && path.parent().unwrap().ends_with("chats");
    env.files().into_keys().filter(is_chat).collect()
}

#[test]
fn gemini_in_its_macos_sandbox_finds_a_copy_outside_and_inside() {
    let mut env = TestEnv::empty();
    env.install_agent("gemini");
    env.write(".gemini/settings.json", r#"{"tools":{"sandbox":"sandbox-exec"}}"#);
    write_session(&env, "The kiln overshoots");
    let copy = env.json("resume s1 --in gemini --no-launch")["id"].as_str().unwrap().to_owned();
    let (outside, inside) = (chats(&env, ".gemini"), chats(&env, ".cache/.gemini"));
    assert_eq!(fs::read(&outside[0]).unwrap(), fs::read(&inside[0]).unwrap());
    assert!(checked(&env, "limit").is_null(), "it has not been set up");

    let turn =
        json!({ "id": "t", "timestamp": "2026-03-05T13:00:00Z", "type": "user", "content": "Now the glaze" });
    fs::write(&inside[0], format!("{}{turn}\n", fs::read_to_string(&inside[0]).unwrap())).unwrap();
    assert_eq!(column(&env.json("list --agent gemini")["sessions"], "id"), [copy.as_str()]);
    assert!(env.run("search glaze").stdout.contains("Now the glaze"));
    assert_eq!(env.json("resume --in gemini --no-launch")["id"], copy);

    // Outside the sandbox, Gemini CLI would open the file that lacks that turn.
    env.write(".gemini/settings.json", "{}");
    assert_ne!(env.json("resume --in gemini --no-launch")["id"], copy);
}

#[test]
fn setup_writes_where_each_agent_reads() {
    let mut env = TestEnv::empty();
    env.vars.insert("OPENCODE_CONFIG_DIR", env.home.join("oc").display().to_string());
    env.write(".claude/.config.json", r#"{"theme":"dark"}"#);
    env.json("setup --yes --agents claude,opencode");
    assert!(
        env.read(".claude/.config.json").contains("mcpServers")
            && env.read("oc/opencode.json").contains("baton")
    );
    assert!(!env.home.join(".claude.json").exists() && !env.home.join(".config/opencode").exists());
    assert_eq!(env.json("doctor --agents claude,opencode")["ok"], true);
}

#[test]
fn codexs_database_is_read_from_its_own_home() {
    const THREAD: &str = "019c0000-0000-7000-8000-000000000001";
    let mut env = TestEnv::empty();
    let name =
        |day: u32| format!(".codex/sessions/2026/03/0{day}/rollout-2026-03-0{day}T10-00-00-{THREAD}.jsonl");
    for (day, prompt) in [(1, "The one in use"), (2, "A stray copy")] {
        let said = json!({ "type": "message", "role": "user", "content": [{ "type": "input_text", "text": prompt }] });
        let records =
            [("session_meta", json!({ "id": THREAD, "cwd": env.project })), ("response_item", said)];
        env.write(
            &name(day),
            records.map(|(kind, it)| format!("{}\n", json!({ "type": kind, "payload": it }))).concat(),
        );
    }
    let folder = env.add_to_path("databases");
    let database = rusqlite::Connection::open(folder.join("state_5.sqlite")).unwrap();
    let path = env.home.join(name(1)).display().to_string();
    database.execute("CREATE TABLE threads AS SELECT ? AS rollout_path", [path]).unwrap();
    env.vars.insert("CODEX_SQLITE_HOME", folder.display().to_string());
    assert!(env.run(&format!("show {THREAD}")).stdout.contains("The one in use"));
}

#[test]
fn powershell_commands_count_in_the_brief() {
    let env = TestEnv::empty();
    let mut messages = vec![("user", json!("Lower the gain"))];
    for (id, command, output) in [
        (
            "a",
            r"$env:CI = 1; .\.venv\Scripts\python.exe -m pytest -q 2>&1 | Select-Object -Last 5",
            "1 failed in 0.1s",
        ),
        ("b", r"Select-String -Path .\ramp.py -Pattern pytest", ""),
    ] {
        let call =
            json!({ "type": "tool_use", "id": id, "name": "PowerShell", "input": { "command": command } });
        let result = json!({ "type": "tool_result", "tool_use_id": id, "content": output, "is_error": true });
        messages.extend([("assistant", json!([call])), ("user", json!([result]))]);
    }
    let line = |(at, (role, content))| {
        format!(
            "{}\n",
            json!({ "type": role, "uuid": format!("r{at}"), "cwd": r"C:\kiln", "message": { "content": content } })
        )
    };
    env.write(
        ".claude/projects/C--kiln/s1.jsonl",
        messages.into_iter().enumerate().map(line).collect::<String>(),
    );
    let brief = env.run("brief s1").stdout;
    assert!(brief.contains("-m pytest -q") && !brief.contains("Select-String"), "{brief}");
}
