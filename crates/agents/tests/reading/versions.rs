//! The search index keeps what a reader gave until that reader's version is raised.

use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use baton_agents::{Agent, Source};
use baton_session::Change;
use baton_session::text::hash;
use baton_state::Env;
use serde_json::{Value, json};

use crate::Home;

/// Each reader's version, with a hash of what that version makes of the fixtures.
const RECORDED: &[(&str, u32, u64)] = &[
    ("claude", 3, 0xd4542e487eebb2a2),
    ("codex", 3, 0x42f8af48bec08bf0),
    ("opencode", 2, 0xe684fdba5150d9e6),
    ("gemini", 2, 0x12018e2f86e520f1),
    ("pi", 2, 0x4773032985507df5),
    ("copilot", 1, 0x920c2db8798afe3d),
    ("qwen", 1, 0xf891ff3d902c9def),
    ("cursor", 1, 0x01718822449239d8),
    ("vscode", 1, 0xfa9171ba06442e71),
    ("cline", 1, 0x33166bd1338bea28),
    ("antigravity", 1, 0x639ba5a4a37e5a65),
];

#[test]
#[cfg_attr(windows, ignore = "the hashes cover paths")]
fn a_reader_whose_output_changes_gets_a_new_version() {
    let home = Home::new();
    baton_testkit::homes().iter().for_each(|agent| baton_testkit::install_home(agent, home.0.path()));
    // A session with no times of its own takes that of its file.
    let june_2026 = UNIX_EPOCH + Duration::from_secs(1_780_300_000);
    set_times(home.0.path(), june_2026);
    let faults: Vec<String> = Agent::ALL.iter().filter_map(|agent| fault(&home, *agent)).collect();
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

fn set_times(dir: &Path, time: SystemTime) {
    for path in dir.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        baton_os::fs::set_modified(&path, time).unwrap();
        if path.is_dir() {
            set_times(&path, time);
        }
    }
}

fn fault(home: &Home, agent: Agent) -> Option<String> {
    let sources = agent.discover(&Env::isolated(home.0.path())).sources;
    let output = Value::from_iter(sources.iter().map(output)).to_string();
    let (name, version) = (agent.name(), agent.reader_version());
    let digest = hash(output.replace(home.0.path().to_str().unwrap(), "~"));
    match RECORDED.iter().find(|recorded| (recorded.0, recorded.1) == (name, version)) {
        Some(recorded) if recorded.2 == digest => None,
        Some(_) => Some(format!(
            "The {name} reader's output has changed. Raise `version` in src/{name}/mod.rs to {}. If only the \
             fixtures have changed, record the hash {digest:#018x} instead.",
            version + 1
        )),
        None => Some(format!("Put ({name:?}, {version}, {digest:#018x}) in RECORDED.")),
    }
}

fn output(source: &Source) -> Value {
    let mut changes = Vec::new();
    let reading = source.read(None, &mut |change| {
        changes.push(match change {
            Change::Add { id, place, event } => json!(["add", id, place, event]),
            Change::Replace { id, place, event } => json!(["replace", id, place, event]),
            Change::Finish { id, place, result } => json!(["finish", id, place, result]),
            other => json!(format!("{other:?}")),
        });
    });
    let reading = reading.unwrap();
    json!([reading.summary, reading.calls, changes])
}
