//! The sessions of a second account, through the `roots` settings.

use std::time::{Duration, SystemTime};

use baton_testkit::{CLAUDE, CLAUDE_FILE};

use crate::support::{TestEnv, column};

/// The Claude Code fixture is in `~/work` alone.
fn with_second_account() -> TestEnv {
    let (env, fixtures) = (TestEnv::empty(), TestEnv::with_sessions());
    let session = fixtures.read(CLAUDE_FILE).replace("/work/kiln", &env.project_in_json());
    env.write(&CLAUDE_FILE.replace(".claude", "work"), session);
    env.write(".config/baton/config.toml", "roots.claude = ['~/work']\n");
    env
}

#[test]
fn each_session_is_found_once_whichever_account_is_in_use_and_is_not_indexed_again() {
    let mut env = with_second_account();
    assert_eq!(column(&env.json("search kiln")["hits"], "session/id"), [CLAUDE]);
    env.vars.insert("CLAUDE_CONFIG_DIR", "~/work".into());
    assert_eq!(column(&env.json("list")["sessions"], "id"), [CLAUDE]);
    assert_eq!(env.json("index")["read"], 0);
}

#[test]
fn a_session_is_reopened_in_its_own_account_and_copied_into_another() {
    let mut env = with_second_account();
    let copied = env.json("resume --no-launch");
    assert_eq!(copied["how"], "copied");
    assert!(copied["warnings"].to_string().contains("another account"));
    assert!(env.files().keys().any(|path| path.starts_with(env.home.join(".claude/projects"))));
    assert_eq!(env.json("resume --no-launch")["how"], "reused");
    env.vars.insert("CLAUDE_CONFIG_DIR", "~/work".into());
    assert_eq!(env.json("resume --no-launch")["id"], CLAUDE);
}

#[test]
fn of_one_session_in_both_accounts_the_one_that_went_on_is_read() {
    let env = with_second_account();
    let other = CLAUDE_FILE.replace(".claude", "work");
    env.write(CLAUDE_FILE, env.read(&other));
    baton_os::fs::set_modified(&env.home.join(CLAUDE_FILE), SystemTime::now() - Duration::from_secs(60))
        .unwrap();
    assert_eq!(env.json("resume --no-launch")["how"], "original");
    env.write(&other, env.read(&other).replace("kiln", "kiwifruit"));
    assert_eq!(column(&env.json("search kiwifruit")["hits"], "session/id"), [CLAUDE]);
    assert_eq!(column(&env.json("list")["sessions"], "id"), [CLAUDE]);
}

#[test]
fn a_folder_that_is_not_there_is_named() {
    let mut env = with_second_account();
    env.vars.insert("BATON_ROOTS_CODEX", "~/wrok".into());
    let listed = env.run("list");
    assert!(
        listed.stderr.contains("wrok is not a folder") && listed.stdout.contains(&CLAUDE[..8]),
        "{listed}"
    );
}
