//! What must neither leak nor be lost when nobody has changed a setting.

mod agents;
mod keeping;
mod messages;
mod odd_input;
mod secrets;

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::mcp::{Client, Home, id, show_in_claude, write_session};
use crate::support::{Run, TestEnv, column};

/// It has no provider's prefix, so only its name gives it away.
const PASSWORD: &str = concat!("Zq8v", "Lm3X", "t7Rk", "p9Wn");

fn transcript(env: &TestEnv, id: &str) -> PathBuf {
    env.home.join(format!(".claude/projects/-kiln/{id}.jsonl"))
}

/// A session of a project beside the test's own.
fn write_elsewhere(env: &TestEnv, id: &str, texts: &[&str]) {
    write_session(env, id, 8, texts);
    let (path, other) = (transcript(env, id), env.home.join("bank"));
    fs::create_dir_all(&other).unwrap();
    let moved = fs::read_to_string(&path)
        .unwrap()
        .replace(&json!(env.project).to_string(), &json!(other).to_string());
    fs::write(path, moved).unwrap();
}

/// baton's own files that hold `text` as it is.
fn holders(env: &TestEnv, text: &str) -> Vec<PathBuf> {
    let is_own = |path: &PathBuf| path.components().any(|name| name.as_os_str() == "baton");
    let files = env.files().into_iter().filter(|(path, _)| is_own(path));
    files.filter(|(_, bytes)| String::from_utf8_lossy(bytes).contains(text)).map(|(path, _)| path).collect()
}

#[track_caller]
fn succeeds(run: Run) -> Run {
    assert_eq!(run.code, Some(0), "{run}");
    run
}
