//! Other systems, other versions of git, proxies, and the agents' less usual set-ups.

mod agents;
#[cfg(unix)]
mod git;
#[cfg(target_os = "linux")]
mod packages;
mod proxies;
#[cfg(target_os = "linux")]
mod two_systems;
#[cfg(windows)]
mod windows;

use serde_json::Value;

use crate::support::TestEnv;

/// What `doctor` says of baton's own `check`.
fn checked(env: &TestEnv, check: &str) -> Value {
    let report: Value = serde_json::from_str(&env.run("doctor --json").stdout).unwrap();
    report["checks"].as_array().unwrap().iter().find(|it| it["check"] == check).cloned().unwrap_or_default()
}
