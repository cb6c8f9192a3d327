//! `setup`, `service` and `doctor`.

mod doctor;
mod editing;
mod service;

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::{TestEnv, column};

const BATON: &str = env!("CARGO_BIN_EXE_baton");

fn shown(output: impl fmt::Display) -> String {
    output.to_string().replace(std::path::absolute(BATON).unwrap().to_str().unwrap(), "$BATON")
}

fn succeed(env: &TestEnv, arguments: &str) {
    let run = env.run(arguments);
    assert_eq!(run.code, Some(0), "{run}");
}

fn json_in(env: &TestEnv, relative: &str) -> Value {
    serde_json::from_str(&env.read(relative)).unwrap()
}

/// Every file but baton's own settings, records and backups.
fn user_files(env: &TestEnv) -> BTreeMap<PathBuf, Vec<u8>> {
    let own = [".local/state", ".config/baton"].map(|folder| env.home.join(folder));
    env.files().into_iter().filter(|(path, _)| !own.iter().any(|folder| path.starts_with(folder))).collect()
}

/// Makes baton go by a link in `folder`, as if it had been installed there.
fn install_in(env: &mut TestEnv, folder: &str) -> PathBuf {
    let folder = env.add_to_path(folder);
    let program = folder.join("baton").with_extension(std::env::consts::EXE_EXTENSION);
    if cfg!(windows) {
        fs::copy(BATON, &program).unwrap();
        env.program = program.clone();
    } else {
        baton_os::fs::symlink(BATON, &program).unwrap();
    }
    program
}

/// Types `answers` ahead, on a terminal.
#[cfg(unix)]
pub fn answer(env: &TestEnv, arguments: &[&str], answers: &str) -> Option<i32> {
    let (mut pty, pts) = pty_process::blocking::open().unwrap();
    let command = pty_process::blocking::Command::new(BATON).args(arguments).env_clear().envs(&env.vars);
    let mut child = command.stdout(std::process::Stdio::null()).spawn(pts).unwrap();
    pty.write_all(answers.as_bytes()).unwrap();
    child.wait().unwrap().code()
}

#[test]
#[cfg(unix)]
fn every_agent_is_set_up_once_and_restored() {
    let env = TestEnv::empty();
    assert_snapshot!("all_agents", shown(env.run("setup --yes --agents claude,codex,opencode,gemini,pi")));
    let files = [
        ".claude.json",
        ".claude/settings.json",
        ".codex/config.toml",
        ".codex/hooks.json",
        ".config/opencode/opencode.json",
        ".gemini/settings.json",
    ];
    let written = files.map(|file| format!("--- {file}\n{}", env.read(file))).concat();
    assert_snapshot!("written", shown(written).replace(env.home.to_str().unwrap(), "$HOME"));
    assert_snapshot!("list", env.run("setup --list"));

    let once = env.files();
    assert_eq!(env.json("setup")["changes"], json!([]));
    assert_eq!(env.files(), once);

    succeed(&env, "setup --remove --yes");
    assert_eq!(user_files(&env).into_keys().collect::<Vec<_>>(), [] as [PathBuf; 0]);
}

#[test]
#[cfg(unix)]
fn nothing_is_written_without_a_yes() {
    let env = TestEnv::empty();
    assert_snapshot!("no_terminal", shown(env.run("setup --agents pi --archive")));
    let planned = env.json("setup --agents claude --dry-run --yes");
    assert_eq!(
        (column(&planned["changes"], "action"), &planned["applied"]),
        (vec!["create".into(); 7], &json!(false))
    );
    assert_eq!(answer(&env, &["setup", "--agents", "pi", "--no-service"], "y\n\n\nn\n"), Some(1));
    assert!(env.files().is_empty());
}

#[test]
#[cfg(unix)]
fn three_answers_set_up_every_agent_that_is_there() {
    let mut env = TestEnv::empty();
    env.vars.remove("PATH");
    assert_eq!(env.run("setup --yes").code, Some(4));
    env.write(".gemini/settings.json", "{}");
    env.write(".pi/agent/models.json", "{}");
    env.write(".config/baton/config.toml", "[archive]\nenabled = false # for now\n");

    // A slip; the archive; every project's history; go ahead.
    assert_eq!(answer(&env, &["setup"], "maybe\ny\n确认\n确定\n"), Some(0));
    assert!(env.read(".gemini/settings.json").contains("mcpServers"));
    assert!(env.read(".pi/agent/skills/baton/SKILL.md").starts_with("---\nname: baton\n"));
    assert_eq!(
        env.read(".config/baton/config.toml"),
        "[archive]\nenabled = false # for now\nbefore_cleanup = true\n\n[security]\nagent_history = \"all\"\n"
    );
}

#[test]
fn rhizomes_flags_name_the_host_and_the_network() {
    let (env, name) = (TestEnv::empty(), "h".repeat(64));
    assert_eq!(env.run(&format!("setup --yes --hostname {name}h")).code, Some(2));
    succeed(&env, &format!("setup --yes --plain --hostname {name} --gateway-mode off"));
    assert_eq!(
        env.read(".config/baton/config.toml"),
        format!("[network]\nmode = \"local\"\nname = \"{name}\"\n")
    );
    assert_eq!(env.json("setup --agents all --dry-run"), env.json("setup --dry-run"));
}

#[test]
#[cfg(unix)]
fn any_path_stays_one_word_in_a_hook() {
    let mut env = TestEnv::empty();
    let link = install_in(&mut env, "it's \"a\" $HOME `b`=c; 商店");
    let codex = env.home.join("my $codex\nhome");
    env.vars.insert("CODEX_HOME", codex.to_str().unwrap().to_owned());
    succeed(&env, "setup --yes --agents claude");
    assert_eq!(env.json("setup --agents claude")["changes"], json!([]));

    fs::remove_file(&link).unwrap();
    std::os::unix::fs::symlink(Path::new(crate::support::ROOT).join("tests/cli/setup/report"), &link)
        .unwrap();
    let settings = json_in(&env, ".claude/settings.json");
    let command = settings["hooks"]["SessionStart"][0]["hooks"][0]["command"].as_str().unwrap();
    let output = env.command("/bin/sh").env_clear().args(["-c", command]).output().unwrap();
    let state = env.home.join(".local/state");
    let expected = format!("{}|hook --agent claude|{}|{}", link.display(), state.display(), codex.display());
    assert_eq!(String::from_utf8(output.stdout).unwrap(), expected);
}
