//! Sessions of every agent, for the other crates' tests.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod claude_log;

use std::fs;
use std::path::Path;

pub use claude_log::ClaudeLog;

pub const CLAUDE: &str = "3f2a9c1e-0000-4000-8000-00000000c1a0";
pub const CLAUDE_FILE: &str = ".claude/projects/-work-kiln/3f2a9c1e-0000-4000-8000-00000000c1a0.jsonl";
pub const OPENCODE_DB: &str = ".local/share/opencode/opencode.db";

pub const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures");

/// It is in everything that lies beside a session and is no part of it, such as a sign-in token.
pub const BESIDE_SESSIONS: &str = "NeverLeavesItsStore";

/// The agents that have a folder in `fixtures/homes`.
pub fn homes() -> Vec<String> {
    let folders = fs::read_dir(Path::new(FIXTURES).join("homes")).unwrap();
    let mut names: Vec<String> = folders.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// Copies one of [`homes`] into `home`. A file `NAME.sql` becomes the database `NAME`.
pub fn install_home(agent: &str, home: &Path) {
    copy(&Path::new(FIXTURES).join("homes").join(agent), home);
}

/// Puts the sessions that most tests share where their agents keep them in `home`.
pub fn install(home: &Path) {
    let fixtures = Path::new(FIXTURES);
    for (from, to) in [
        ("claude", ".claude"),
        ("codex", ".codex"),
        ("gemini", ".gemini"),
        ("pi", ".pi"),
        ("opencode", ".local/share/opencode"),
    ] {
        copy(&fixtures.join(from), &home.join(to));
    }
    // This layout has no times of its own.
    let oldest = fs::read_dir(home.join(".codex/archived_sessions")).unwrap().next().unwrap().unwrap();
    let august_2025 = std::time::UNIX_EPOCH + std::time::Duration::from_secs(1_754_046_000);
    baton_os::fs::set_modified(&oldest.path(), august_2025).unwrap();

    let database = rusqlite::Connection::open(home.join(OPENCODE_DB)).unwrap();
    let statements = fs::read_to_string(fixtures.join("opencode.sql")).unwrap();
    database
        .execute_batch(&format!("PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL; {statements}"))
        .unwrap();
}

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        if entry.path().is_dir() {
            copy(&entry.path(), &to.join(entry.file_name()));
        } else if let Some(name) = entry.file_name().to_str().unwrap().strip_suffix(".sql") {
            let statements = fs::read_to_string(entry.path()).unwrap();
            let database = rusqlite::Connection::open(to.join(name)).unwrap();
            database.execute_batch(&format!("PRAGMA synchronous = OFF; {statements}")).unwrap();
        } else {
            fs::write(to.join(entry.file_name()), fs::read(entry.path()).unwrap()).unwrap();
        }
    }
}
