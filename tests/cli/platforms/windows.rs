use std::fs;
use std::os::windows::fs::OpenOptionsExt;

use baton_os::shell::Shell;
use serde_json::{Value, json};

use super::checked;
use crate::bundles::{Pair, git, with_git};
use crate::live::until;
use crate::support::programs::put_script;
use crate::support::{TestEnv, column, write_session};

#[test]
fn arguments_reach_an_agent_from_npm_as_they_were_given() {
    let mut env = TestEnv::empty();
    let record = "require('fs').writeFileSync(process.env.USERPROFILE + '/words', JSON.stringify(process.argv.slice(2)))";
    put_script(&env.add_to_path("my & tools"), "pi", record);
    let words = ["%PATH% \"a\" & echo ^! > b", "two\nlines", r"C:\dir\", "é商"];
    let output = env.baton("run pi --headless --prompt hello --").args(words).output().unwrap();
    let given: Vec<String> =
        serde_json::from_str(&env.read("words")).unwrap_or_else(|_| panic!("{output:?}"));
    assert!(given.windows(words.len()).any(|window| window == words), "{given:?}");
}

#[test]
fn a_program_in_the_project_is_never_taken_for_an_agent() {
    let env = TestEnv::empty();
    put_script(&env.project, "pi", "");
    assert!(env.run("run pi --headless --prompt hello").stderr.contains("not installed"));
}

#[test]
fn a_run_moves_on_when_an_agent_meets_its_limit() {
    let mut env = TestEnv::empty();
    env.vars.remove("BATON_TEST_NOW");
    env.install_agent("pi");
    let claude = r#"
        const fs = require("fs"), id = process.argv[process.argv.indexOf("--session-id") + 1];
        const folder = `${process.env.USERPROFILE}/.claude/projects/kiln`;
        const record = (type, content, more) =>
            JSON.stringify({ type, uuid: type, timestamp: new Date(), cwd: process.cwd(), message: { content }, ...more });
        const quotaLimits = { status: "rejected", resetsAt: Math.floor(Date.now() / 1000) + 7200 };
        const limit = { isApiErrorMessage: true, error: "rate_limit", quotaLimits };
        fs.mkdirSync(folder, { recursive: true });
        fs.writeFileSync(`${folder}/${id}.jsonl`, `${record("user", "Fix it")}\n${record("assistant", "Limit", limit)}\n`);
        process.exit(1);"#;
    put_script(&env.add_to_path("bin"), "claude", claude);
    let run = env.run("run claude --then pi --json --headless --prompt fix");
    let legs = &serde_json::from_str::<Value>(&run.stdout).unwrap_or_else(|_| panic!("{run}"))["legs"];
    assert_eq!(column(legs, "agent"), ["claude", "pi"], "{run}");
    assert!(run.stderr.contains(&format!("pi started in {}", env.project.display())), "{run}");
}

#[test]
fn each_hook_is_written_for_the_shell_that_runs_it() {
    let mut env = TestEnv::empty();
    let hook = |env: &TestEnv, file: &str, event: &str| {
        serde_json::from_str::<Value>(&env.read(file)).unwrap()["hooks"][event][0]["hooks"][0].take()
    };
    let said = env.run("setup --yes --agents claude,codex,gemini,qwen,copilot").to_string();
    assert!(said.contains("cannot wake it on Windows") && !checked(&env, "limit").is_null(), "{said}");
    for (file, event, shell) in [
        (".claude/settings.json", "SessionStart", json!("powershell")),
        (".qwen/settings.json", "SessionStart", json!("powershell")),
        (".codex/hooks.json", "PostToolUse", Value::Null),
        (".gemini/settings.json", "BeforeAgent", Value::Null),
    ] {
        let hook = hook(&env, file, event);
        let line = hook["command"].as_str().unwrap();
        assert!(line.starts_with("${env:XDG_CONFIG_HOME}='") && hook["shell"] == shell, "{hook}");
        assert_eq!(std::path::Path::new(&Shell::parse_line(line).unwrap().words[0]), env.program);
    }

    env.add_to_path(r"Git\cmd");
    ["Git/cmd/git.exe", "Git/bin/bash.exe"].iter().for_each(|file| env.write(file, ""));
    assert_eq!(column(&env.json("setup --yes --agents claude")["changes"], "action"), ["edit"]);
    let hook = hook(&env, ".claude/settings.json", "SessionStart");
    assert!(
        hook["command"].as_str().unwrap().starts_with("XDG_CONFIG_HOME='") && hook["shell"] == "bash",
        "{hook}"
    );
    env.json("setup --remove --yes");
    assert!(!env.home.join(".claude/settings.json").exists());
}

#[test]
fn the_script_in_the_startup_folder_starts_the_daemon() {
    let mut env = TestEnv::empty();
    env.vars.insert("XDG_STATE_HOME", env.home.join("100% R&D").display().to_string());
    env.json("service install");
    env.json("service stop");
    let script = env.home.join(r"AppData\Roaming\Microsoft\Windows\Start Menu\Programs\Startup\baton.cmd");
    let cmd = std::env::var("ComSpec").unwrap();
    assert!(
        env.command(cmd)
            .env_remove("XDG_STATE_HOME")
            .arg("/c")
            .arg(&script)
            .output()
            .unwrap()
            .status
            .success()
    );
    until("it runs", || env.json("service status")["running"] == true);
    env.json("service uninstall");
    assert!(!script.exists() && env.json("service status")["running"] == false);
}

#[test]
fn sessions_are_read_from_windows_folders_while_their_agents_have_them_open() {
    let mut env = TestEnv::empty();
    baton_testkit::install_home("vscode", &env.home);
    fs::rename(env.home.join(".config"), env.home.join("Roaming")).unwrap();
    env.vars.insert("AppData", env.home.join("Roaming").display().to_string());
    // Git Bash sets it, and the agents do not read it.
    env.vars.insert("HOME", r"C:\elsewhere".into());
    write_session(&env, "The kiln overshoots");
    let path = env.home.join(r".claude\projects\-kiln\s1.jsonl");
    let _agent = fs::File::options().append(true).share_mode(1).open(&path).unwrap();
    let found = env.json("search overshoots").to_string();
    assert!(found.contains(r#""vscode""#) && found.contains(&json!(path).to_string()), "{found}");
    let elsewhere = env.project.display().to_string().to_uppercase();
    assert_eq!(column(&env.json(&format!("list --project {elsewhere}"))["sessions"], "id"), ["s1"]);
}

#[test]
fn a_bundle_is_private_and_applies_to_a_checkout_with_crlf() {
    let pair @ Pair { alice, bob } = &Pair::new();
    git(bob, "config core.autocrlf true");
    pair.send("");
    assert!(baton_os::fs::is_private(&alice.home.join("fix.baton")).unwrap());
    bob.json("resume ../fix.baton --apply --yes --in claude --no-launch");
    assert_eq!(bob.read("kiln/ramp.py"), "gain = 4\r\n");
    assert_eq!(git(bob, "status --short"), "A  hold.py\n M ramp.py\n?? curve.bin\n");
    assert_eq!(checked(&with_git(TestEnv::empty()), "git")["ok"], true);
}
