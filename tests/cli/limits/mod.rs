//! Input that is past a limit is refused by name, with far less memory than it would fill.

mod memory;

use std::fs::{self, File};

use crate::bundles::with_git;
use crate::support::TestEnv;

const MEMORY_KIB: u64 = 700 << 10;

/// The exit code and stderr, where the heap is capped.
fn capped(env: &TestEnv, arguments: &str) -> (Option<i32>, String) {
    let line = format!("ulimit -d {MEMORY_KIB}; exec \"$0\" {arguments}");
    let output = env.command("sh").args(["-c", &line, env!("CARGO_BIN_EXE_baton")]).output().unwrap();
    (output.status.code(), String::from_utf8_lossy(&output.stderr).into_owned())
}

/// A sparse file of 4 GiB.
fn huge(env: &TestEnv, relative: &str, start: &str) {
    env.write(relative, start);
    File::options().write(true).open(env.home.join(relative)).unwrap().set_len(4 << 30).unwrap();
}

#[test]
#[cfg_attr(windows, ignore = "needs a POSIX shell")]
fn a_huge_file_is_refused() {
    let env = with_git(TestEnv::with_sessions());
    for (file, start, arguments, reason) in [
        (".config/baton/config.toml", "", "list", "1 MiB"),
        (".claude/settings.json", "{", "setup --yes --agents claude", "256 MiB"),
        ("kiln/log.txt", "user: hello\n", "show log.txt", "MiB"),
        ("kiln/export.json", "{\n\"messages\": [", "show export.json", "MiB"),
        ("kiln/card", "", "trust add bob card", "card"),
        ("kiln/fix.baton", "", "verify fix.baton", "neither compressed"),
    ] {
        huge(&env, file, start);
        let (code, said) = capped(&env, arguments);
        assert!(matches!(code, Some(1 | 2 | 6)) && said.contains(reason), "{arguments}: {code:?} {said}");
        fs::remove_file(env.home.join(file)).unwrap();
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs a POSIX shell")]
fn deep_nesting_is_refused() {
    let env = with_git(TestEnv::with_sessions());
    let deep = "[".repeat(200_000);
    for (file, text, arguments) in [
        (".config/baton/config.toml", format!("a = {deep}"), "list"),
        (".claude/settings.json", format!("{{\"a\": {deep}"), "setup --yes --agents claude"),
        (".codex/config.toml", format!("a = {deep}"), "setup --yes --agents codex"),
        ("kiln/log.json", format!("{{\"role\": \"user\", \"content\": {deep}"), "show log.json"),
    ] {
        env.write(file, text);
        let (code, said) = capped(&env, arguments);
        assert!(
            code == Some(1) && said.contains(file.rsplit('/').next().unwrap()),
            "{arguments}: {code:?} {said}"
        );
        fs::remove_file(env.home.join(file)).unwrap();
    }
    for pattern in ["(".repeat(5_000), "((a{999}){999}){999}".to_owned()] {
        assert_eq!(capped(&env, &format!("search --regex '{pattern}'")).0, Some(2));
    }
}
