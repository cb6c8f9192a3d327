//! Arguments that are unusual, or in an unusual place.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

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
