//! Standard tools accept what baton writes. These need `ssh-keygen`, `ssh-agent`, `age`, `tar` and `zstd`:
//! run them with `cargo test --test cli real_tools -- --ignored`.

mod bundles;
mod identity;

use std::process::Command;

use crate::support::TestEnv;

/// A home in which the machine's programs can be found.
fn home() -> TestEnv {
    let mut env = TestEnv::empty();
    env.vars.insert("PATH", std::env::var("PATH").unwrap());
    env
}

/// The arguments are split as a shell would split them.
fn tool(env: &TestEnv, line: &str) -> Command {
    let words = shlex::split(line).unwrap();
    let mut command = env.command(&words[0]);
    command.args(&words[1..]);
    command
}

/// What a command that must succeed printed.
fn output(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
