//! Arguments that are unusual, or in an unusual place.

#[cfg(target_os = "linux")]
use std::{ffi::OsStr, os::unix::ffi::OsStrExt};

use crate::bundles::Pair;
use crate::support::TestEnv;

#[test]
#[cfg(target_os = "linux")]
fn a_path_that_is_not_utf8_is_taken() {
    let pair @ Pair { alice, bob } = &Pair::new();
    pair.send("");
    for (env, command) in [(alice, "pack --json -o"), (bob, "resume ../fix.baton --dry-run --worktree")] {
        let output = env.baton(command).arg(OsStr::from_bytes(b"../caf\xe9")).output().unwrap();
        assert_eq!(output.status.code(), Some(0), "{output:?}");
    }
}

#[test]
fn a_global_flag_can_come_before_a_subcommand() {
    let env = TestEnv::with_sessions();
    env.json("archive --agent pi");
    assert_eq!(env.run("archive --json list").stdout, env.run("archive list --json").stdout);
    assert_eq!(env.run("archive --agent claude list").code, Some(2));
}

#[test]
fn what_cannot_be_done_is_said_at_once() {
    let mut pair = Pair::new();
    pair.send("");
    assert!(pair.bob.run("pack inbox:3f2a -o a.baton").stderr.contains("resume it and send your own"));
    pair.bob.vars.insert("CLAUDECODE", "1".into());
    assert!(pair.bob.run("resume ../fix.baton --apply --no-launch").stderr.contains("does not run inside"));
}
