//! `baton run` with stand-ins: `claude` beside this file, and a Pi that prints its arguments and exits with 7.
//! `real_agents/run.rs` has the same with the agents themselves.
#![cfg(target_os = "linux")]

mod headless;
mod terminal;

use std::os::unix::fs::symlink;

use crate::support::{ROOT, TestEnv};

/// Each act is what one start of Claude Code does.
fn with_acts(acts: &[&str]) -> TestEnv {
    let mut env = TestEnv::empty();
    env.write("acts", acts.join("\n") + "\n");
    std::fs::create_dir(env.home.join("bin")).unwrap();
    symlink(format!("{ROOT}/tests/cli/run/claude"), env.home.join("bin/claude")).unwrap();
    symlink(format!("{ROOT}/tests/cli/bin/agent"), env.home.join("bin/pi")).unwrap();
    env.vars.insert("PATH", env.home.join("bin").display().to_string());
    env.vars.remove("BATON_TEST_NOW");
    env
}
