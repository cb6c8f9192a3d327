//! The made-up session of `baton demo`.

use baton_os::{FileError, fs};
use baton_state::Env;

/// Names it, once it is written.
pub const REFERENCE: &str = "claude:7c1e5a90";
/// The agent that it is handed to. Its writer needs no program.
pub const TARGET: &str = "codex";

const PATH: &str = ".claude/projects/-home-you-tides/7c1e5a90-3b2d-4f6a-9e41-d08b52c7f3a6.jsonl";

/// Puts it where its agent would have, in a home that was made for it.
pub fn write(env: &Env) -> Result<(), FileError> {
    fs::write_new(&env.home().join(PATH), include_bytes!("sample.jsonl"))
}
