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
    ("claude", 3, 0x374325a14cd0d0d7),
    ("codex", 3, 0xc9f659bf67523cbf),
    ("opencode", 2, 0xfd417e42a61ce9d9),
    ("gemini", 2, 0x5d3b22a8edff2351),
    ("pi", 2, 0xf7fef8e7ac6fe171),
    ("copilot", 1, 0xd4cc60aefa1740b8),
    ("qwen", 1, 0x0b17f830c502f4fd),
    ("cursor", 1, 0x1b6df997e184d7de),
    ("vscode", 1, 0x5ef181f04371abff),
    ("cline", 1, 0x01714cffe16b72b8),
    ("antigravity", 1, 0x089c1572332156bc),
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
