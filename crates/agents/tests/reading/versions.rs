//! The search index keeps what a reader gave until that reader's version is raised.

use std::fs::File;
use std::time::{Duration, UNIX_EPOCH};

use baton_agents::{Agent, Source};
use baton_session::Change;
use baton_session::text::hash;
use baton_state::Env;
use serde_json::{Value, json};

use crate::Home;

/// Each reader's version, with a hash of what that version makes of the fixtures.
const RECORDED: &[(&str, u32, u64)] = &[
    ("claude", 2, 0xd4542e487eebb2a2),
    ("codex", 2, 0x42f8af48bec08bf0),
    ("opencode", 2, 0xe684fdba5150d9e6),
    ("gemini", 2, 0x12018e2f86e520f1),
    ("pi", 2, 0x4773032985507df5),
];

#[test]
fn a_reader_whose_output_changes_gets_a_new_version() {
    let home = Home::new();
    // A session with no times of its own takes that of its file.
    let june_2026 = UNIX_EPOCH + Duration::from_secs(1_780_300_000);
    for source in home.sources() {
        File::open(source.path()).unwrap().set_modified(june_2026).unwrap();
    }
    let faults: Vec<String> = Agent::ALL.iter().filter_map(|agent| fault(&home, *agent)).collect();
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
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
